//! The system calls that a confined program does not get.

use std::collections::BTreeMap;

use landlock::ABI;
use seccompiler::{BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp};
use seccompiler::{SeccompCondition, SeccompFilter, SeccompRule, sock_filter};

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

const FORBIDDEN: [i64; 14] = [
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
    // Ways into the kernel that builds and tests do not need.
    libc::SYS_bpf,
    libc::SYS_open_by_handle_at,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
];

/// A filter has one error number, and programs report the right cause only if each has its own.
pub(crate) fn filters(abi: ABI) -> Result<Vec<BpfProgram>, BackendError> {
    let mut calls = refuse_x32().to_vec();
    calls.extend(compile(forbidden(abi)?, libc::EPERM)?);
    Ok(vec![calls, compile(sockets(abi)?, libc::ENETUNREACH)?])
}

fn forbidden(abi: ABI) -> Result<Rules, BackendError> {
    let mut rules: Rules = FORBIDDEN.into_iter().map(|call| (call, Vec::new())).collect();
    if abi < ABI::V3 {
        // Landlock does not yet cover truncating by path, or by opening for anything but writing.
        let truncating = |flags: u8| {
            let mask = SeccompCmpOp::MaskedEq((libc::O_TRUNC | libc::O_ACCMODE) as u64);
            let modes = [libc::O_RDONLY, libc::O_ACCMODE].into_iter();
            modes.map(|mode| when(flags, mask.clone(), libc::O_TRUNC | mode)).collect::<Result<_, _>>()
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

fn sockets(abi: ABI) -> Result<Rules, BackendError> {
    let not_unix = when(0, SeccompCmpOp::Ne, libc::AF_UNIX)?;
    if abi >= ABI::V9 {
        // Landlock keeps Unix sockets inside the fence.
        return Ok(
            [(libc::SYS_socket, vec![not_unix.clone()]), (libc::SYS_socketpair, vec![not_unix])].into()
        );
    }
    // Otherwise one could reach Docker or the ssh-agent. Connected pairs are safe, but a datagram
    // pair can still send to any address, and `SOCK_RAW` makes one too.
    let of_type = |kind| when(1, SeccompCmpOp::MaskedEq(0xf), kind);
    let pairs = vec![not_unix, of_type(libc::SOCK_DGRAM)?, of_type(libc::SOCK_RAW)?];
    Ok([(libc::SYS_socket, Vec::new()), (libc::SYS_socketpair, pairs)].into())
}

fn when(argument: u8, operator: SeccompCmpOp, value: i32) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, value as u64)?])
}

/// The program also kills a process that uses another architecture's numbering.
fn compile(rules: Rules, errno: i32) -> Result<BpfProgram, BackendError> {
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(errno as u32), architecture)?
        .try_into()
}

/// x32 calls pass for x86-64 but have other numbers, so they would match no rule.
fn refuse_x32() -> [sock_filter; 3] {
    const X32_BIT: u32 = 0x4000_0000;
    let instruction = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
    [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1, X32_BIT),
        instruction(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32),
    ]
}
