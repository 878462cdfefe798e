//! The system calls that a confined program does not get, and those that its keeper makes for it.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use landlock::ABI;
use seccompiler::{BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp};
use seccompiler::{SeccompCondition, SeccompFilter, SeccompRule, sock_filter};

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

/// From Linux 6.15, with this number on every architecture.
const OPEN_TREE_ATTR: i64 = 467;
const FORBIDDEN: [i64; 23] = [
    // io_uring does its work where seccomp cannot see it.
    libc::SYS_io_uring_setup,
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
    // Other processes' memory and descriptors.
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    // The user's keyrings.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // Mounts, with which a program could shed its covers. Landlock stops only some of these, and
    // an enclosure has no Landlock.
    libc::SYS_mount,
    libc::SYS_umount2,
    libc::SYS_pivot_root,
    libc::SYS_move_mount,
    libc::SYS_fspick,
    OPEN_TREE_ATTR,
    libc::SYS_fsopen,
    libc::SYS_mount_setattr,
    libc::SYS_open_tree,
    // Ways into the kernel that builds and tests do not need.
    libc::SYS_bpf,
    libc::SYS_open_by_handle_at,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
];
const SUPERVISED: [i64; 3] = [libc::SYS_connect, libc::SYS_listen, libc::SYS_kill];
const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;

/// One program with a part for each answer, as the kernel takes its time over every filter.
pub(crate) fn filter(abi: ABI, supervised: bool) -> Result<BpfProgram, BackendError> {
    let errno = |number: i32| libc::SECCOMP_RET_ERRNO | number as u32;
    let mut parts =
        vec![(forbidden(abi)?, errno(libc::EPERM)), (sockets(abi, supervised)?, errno(libc::ENETUNREACH))];
    if supervised {
        parts.push((SUPERVISED.map(|call| (call, Vec::new())).into(), libc::SECCOMP_RET_USER_NOTIF));
    }
    let mut program = refuse_x32().to_vec();
    for (rules, answer) in parts {
        // Each part also kills a process that uses another architecture's numbering.
        let architecture = std::env::consts::ARCH.try_into()?;
        let part: BpfProgram =
            SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Trap, architecture)?.try_into()?;
        let length = part.len();
        program.extend(part.into_iter().enumerate().map(|(at, step)| match (step.code, step.k) {
            (RETURN, libc::SECCOMP_RET_TRAP) => instruction(RETURN.into(), 0, answer),
            (RETURN, libc::SECCOMP_RET_ALLOW) => {
                instruction(libc::BPF_JMP | libc::BPF_JA, 0, (length - at - 1) as u32)
            }
            _ => step,
        }));
    }
    program.push(instruction(RETURN.into(), 0, libc::SECCOMP_RET_ALLOW));
    Ok(program)
}

/// Installs a filter for good. If it is supervised, returns what its calls arrive on.
pub(crate) fn install(filter: &BpfProgram, supervised: bool) -> io::Result<Option<OwnedFd>> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    // SAFETY: the kernel only reads the program, whose instructions have `sock_filter`'s layout.
    let install = |flags: libc::c_ulong| unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
    };
    let listener = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // From Linux 5.19, a signal does not make the program repeat a call that its keeper has made.
    let choices = if supervised {
        vec![listener | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, listener]
    } else {
        vec![0]
    };
    let installed =
        choices.into_iter().map(install).find(|&result| result >= 0).ok_or_else(io::Error::last_os_error)?;
    // SAFETY: with a listener asked for, the result is a new descriptor with no other owner.
    Ok(supervised.then(|| unsafe { OwnedFd::from_raw_fd(installed as i32) }))
}

fn forbidden(abi: ABI) -> Result<Rules, BackendError> {
    let mut rules: Rules = FORBIDDEN.into_iter().map(|call| (call, Vec::new())).collect();
    if abi < ABI::V3 {
        // Landlock does not yet cover truncating by path, or by opening for anything but writing.
        let truncating = |flags: u8| {
            let mask = SeccompCmpOp::MaskedEq((libc::O_TRUNC | libc::O_ACCMODE) as u64);
            let modes = [libc::O_RDONLY, libc::O_ACCMODE].into_iter();
            modes.map(|mode| when([(flags, mask.clone(), libc::O_TRUNC | mode)])).collect::<Result<_, _>>()
        };
        rules.insert(libc::SYS_truncate, Vec::new());
        rules.insert(libc::SYS_openat, truncating(2)?);
        #[cfg(target_arch = "x86_64")]
        rules.insert(libc::SYS_open, truncating(1)?);
        // Its flags are behind a pointer. Callers fall back on `openat`.
        rules.insert(libc::SYS_openat2, Vec::new());
    }
    Ok(rules)
}

/// Leaves only the sockets that can reach nothing without `connect` or `listen`.
fn sockets(abi: ABI, supervised: bool) -> Result<Rules, BackendError> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let of_type = |domain, kind| when([(0, Eq, domain), (1, MaskedEq(0xf), kind)]);
    let not_unix = when([(0, Ne, libc::AF_UNIX)])?;
    // Until Landlock covers Unix sockets, a datagram can be sent to any. `SOCK_RAW` makes one too.
    let datagrams = [libc::SOCK_DGRAM, libc::SOCK_RAW].into_iter().filter(|_| abi < ABI::V9);
    let datagrams: Vec<_> = datagrams.map(|kind| of_type(libc::AF_UNIX, kind)).collect::<Result<_, _>>()?;
    let mut rules: Rules =
        [(libc::SYS_socketpair, [vec![not_unix.clone()], datagrams.clone()].concat())].into();
    if !supervised {
        rules.insert(libc::SYS_socket, if abi >= ABI::V9 { vec![not_unix] } else { Vec::new() });
        return Ok(rules);
    }

    let mut refused = datagrams;
    refused.push(when(
        [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].map(|domain| (0, Ne, domain)),
    )?);
    // Servers list the network interfaces through this one.
    refused.push(when([(0, Eq, libc::AF_NETLINK), (2, Ne, libc::NETLINK_ROUTE)])?);
    for domain in [libc::AF_INET, libc::AF_INET6] {
        // `SOCK_STREAM` is 1, so any other type has a higher bit.
        for bit in [2, 4, 8] {
            refused.push(when([(0, Eq, domain), (1, MaskedEq(bit as u64), bit)])?);
        }
        refused.push(when([(0, Eq, domain), (2, Ne, 0), (2, Ne, libc::IPPROTO_TCP)])?);
    }
    rules.insert(libc::SYS_socket, refused);
    // TCP Fast Open connects by sending.
    for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
        rules.insert(call, vec![when([(flags, MaskedEq(libc::MSG_FASTOPEN as u64), libc::MSG_FASTOPEN)])?]);
    }
    Ok(rules)
}

fn when<const N: usize>(all: [(u8, SeccompCmpOp, i32); N]) -> Result<SeccompRule, BackendError> {
    let condition = |(argument, operator, value)| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, value as u64)
    };
    SeccompRule::new(all.into_iter().map(condition).collect::<Result<_, _>>()?)
}

fn instruction(code: u32, jf: u8, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf, k }
}

/// x32 calls pass for x86-64 but have other numbers, so they would match no rule.
fn refuse_x32() -> [sock_filter; 3] {
    const X32_BIT: u32 = 0x4000_0000;
    [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1, X32_BIT),
        instruction(RETURN.into(), 0, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32),
    ]
}
