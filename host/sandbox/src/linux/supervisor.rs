//! Makes a program's connections for it, through seccomp-notify.
//!
//! A program can change its memory and descriptors while it waits. So once any have been read, its
//! call never continues: the supervisor makes the call itself, on what it has checked.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use palisade_policy::Access;
use rustix::fs::{FileType, Mode, OFlags};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags};

use super::register::Register;
use super::tree;
use crate::Bounds;
use crate::protocol::{self, Destination, Report};

const MAX_WAITING_CALLS: usize = 256;
/// SSSD's, which only looks up users and groups. Directory accounts have no name without it.
const USER_LOOKUP: &str = "/var/lib/sss/pipes/nss";
/// The C library tries these on its own, and does without them.
const NOT_WORTH_ASKING: [&str; 3] = ["/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb"];

pub(crate) struct Supervisor {
    pub(crate) calls: OwnedFd,
    pub(crate) register: Register,
    host: Mutex<UnixStream>,
    bounds: Bounds,
}

/// Whether this process can take a descriptor from a child and read its memory. Some hardened
/// systems forbid that.
pub(crate) fn try_reaching(child: Pid) -> io::Result<()> {
    let reach = || {
        descriptor(child, 0)?;
        // A fork has this at the same address.
        memory(child.as_raw_pid(), USER_LOOKUP.as_ptr() as u64, 1)
    };
    reach().map(drop).map_err(|error| io::Error::other(format!("cannot reach into a child process: {error}")))
}

fn descriptor(process: Pid, number: u64) -> io::Result<OwnedFd> {
    let process = rustix::process::pidfd_open(process, PidfdFlags::empty())?;
    Ok(rustix::process::pidfd_getfd(process, number as i32, PidfdGetfdFlags::empty())?)
}

fn memory(thread: i32, address: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
    let theirs = libc::iovec { iov_base: address as *mut _, iov_len: length };
    // SAFETY: the kernel writes at most `length` bytes to `bytes`, and checks the other address.
    let read = unsafe { libc::process_vm_readv(thread, &ours, 1, &theirs, 1, 0) };
    if read == length as isize { Ok(bytes) } else { Err(io::Error::last_os_error()) }
}

/// A path as the thread would resolve it, held open, and where it really is.
fn resolve(thread: u32, path: &[u8], flags: OFlags) -> io::Result<(OwnedFd, PathBuf)> {
    let path = Path::new(&format!("/proc/{thread}/cwd")).join(OsStr::from_bytes(path));
    let file = rustix::fs::open(path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let place = std::fs::read_link(by_descriptor(&file))?;
    Ok((file, place))
}

fn by_descriptor(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn internet_address(bytes: &[u8]) -> Option<SocketAddr> {
    let port = u16::from_be_bytes(*bytes.get(2..)?.first_chunk()?);
    match i32::from(u16::from_ne_bytes(*bytes.first_chunk()?)) {
        libc::AF_INET => Some((Ipv4Addr::from(*bytes.get(4..)?.first_chunk::<4>()?), port).into()),
        libc::AF_INET6 => Some((Ipv6Addr::from(*bytes.get(8..)?.first_chunk::<16>()?), port).into()),
        _ => None,
    }
}

impl Supervisor {
    pub(crate) fn new(calls: OwnedFd, host: UnixStream, bounds: Bounds) -> Self {
        Self { calls, register: Register(bounds.group.register.clone()), host: Mutex::new(host), bounds }
    }

    /// Takes the call that is waiting.
    pub(crate) fn serve_next(self: &Arc<Self>) {
        // SAFETY: all zeros is a valid notification, and the kernel demands it.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the request fills exactly this structure. It fails if the caller has been killed.
        if unsafe { libc::ioctl(self.calls.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) } != 0 {
            return;
        }
        match call.data.nr.into() {
            libc::SYS_kill => self.answer(&call, self.signal(&call)),
            libc::SYS_listen => self.answer(&call, Some(self.listen(&call))),
            // Connecting can wait, for the other side or for the user.
            _ => {
                let supervisor = Arc::clone(self);
                let connect = move || supervisor.answer(&call, Some(supervisor.connect(&call)));
                if Arc::strong_count(self) > MAX_WAITING_CALLS
                    || std::thread::Builder::new().spawn(connect).is_err()
                {
                    self.answer(&call, Some(Err(Errno::AGAIN.into())));
                }
            }
        }
    }

    /// `None` lets the call go on, for Landlock to judge.
    fn answer(&self, call: &libc::seccomp_notif, result: Option<io::Result<()>>) {
        let flags = if result.is_none() { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 } else { 0 };
        let error =
            result.and_then(Result::err).map_or(0, |error| -error.raw_os_error().unwrap_or(libc::EINVAL));
        let answer = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: the request only reads this structure. It fails if the caller has been killed.
        unsafe { libc::ioctl(self.calls.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &answer) };
    }

    /// The socket in the call's first argument. Read all else first: this also checks that the
    /// caller still waits, and so that its id has not passed to another process.
    fn socket(&self, call: &libc::seccomp_notif) -> io::Result<OwnedFd> {
        let socket = descriptor(tree::process_of(call.pid).ok_or(Errno::SRCH)?, call.data.args[0])?;
        // SAFETY: the request only reads the id.
        match unsafe { libc::ioctl(self.calls.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &call.id) } {
            0 => Ok(socket),
            _ => Err(Errno::SRCH.into()),
        }
    }

    fn host_allows(&self, destination: Destination) -> io::Result<bool> {
        let (mut host, mut answer) = (self.host.lock().unwrap_or_else(PoisonError::into_inner), [0]);
        protocol::send(&*host, &Report::Wants(destination))?;
        host.read_exact(&mut answer).map(|()| answer == [1])
    }

    fn connect(&self, call: &libc::seccomp_notif) -> io::Result<()> {
        let length = (call.data.args[2] as u32 as usize).min(size_of::<libc::sockaddr_storage>());
        let bytes = memory(call.pid as i32, call.data.args[1], length)?;
        let socket = self.socket(call)?;
        if net::sockopt::socket_domain(&socket)? == AddressFamily::UNIX {
            let path = bytes.get(2..).and_then(|path| path.split(|&byte| byte == 0).next());
            // An abstract name has no file to tell whose it is.
            return self.connect_path(
                call,
                &socket,
                path.filter(|path| !path.is_empty()).ok_or(Errno::CONNREFUSED)?,
            );
        }

        let address = internet_address(&bytes).ok_or(Errno::AFNOSUPPORT)?;
        let (ip, port) = (address.ip().to_canonical(), address.port());
        if !ip.is_loopback() && !ip.is_unspecified() {
            self.host_allows(Destination::Remote(address))?;
            return Err(Errno::NETUNREACH.into());
        }
        let allowed = ip == Ipv4Addr::LOCALHOST && Some(port) == self.bounds.proxy
            || self.register.owns_port(port)?.ok_or(Errno::CONNREFUSED)?
            || self.host_allows(Destination::Port(port))?;
        if allowed { Ok(net::connect(socket, &address)?) } else { Err(Errno::ACCESS.into()) }
    }

    fn connect_path(&self, call: &libc::seccomp_notif, socket: &OwnedFd, path: &[u8]) -> io::Result<()> {
        let (file, place) = resolve(call.pid, path, OFlags::empty())?;
        let status = rustix::fs::fstat(&file)?;
        if FileType::from_raw_mode(status.st_mode) != FileType::Socket
            || NOT_WORTH_ASKING.iter().any(|known| place.starts_with(known))
        {
            return Err(Errno::CONNREFUSED.into());
        }
        if self.register.owns_path(&status)
            || place == Path::new(USER_LOOKUP)
            || self.host_allows(Destination::Socket(place))?
        {
            return Ok(net::connect(socket, &SocketAddrUnix::new(by_descriptor(&file))?)?);
        }
        Err(Errno::ACCESS.into())
    }

    fn listen(&self, call: &libc::seccomp_notif) -> io::Result<()> {
        let socket = self.socket(call)?;
        if let Ok(address) = SocketAddrUnix::try_from(net::getsockname(&socket)?) {
            let (file, place) =
                resolve(call.pid, address.path_bytes().ok_or(Errno::ACCESS)?, OFlags::NOFOLLOW)?;
            if self.bounds.confinement.access(&place) != Access::Write {
                return Err(Errno::ACCESS.into());
            }
            self.register.note_path(&rustix::fs::fstat(file)?)?;
        } else if self.bounds.listen {
            keep_to_loopback(&socket)?;
            self.register.note_listener(&socket)?;
        } else {
            self.host_allows(Destination::Listener)?;
            return Err(Errno::ACCESS.into());
        }
        Ok(net::listen(socket, call.data.args[1] as i32)?)
    }

    /// Landlock keeps each command's signals to itself, but one must be able to stop the server
    /// that an earlier one started. The arguments are registers, so this call can go on.
    fn signal(&self, call: &libc::seccomp_notif) -> Option<io::Result<()>> {
        let (target, signal) = (call.data.args[0] as i32, call.data.args[1] as i32);
        (target.unsigned_abs() > 1 && self.register.is_background(target.wrapping_abs())).then(|| {
            // SAFETY: takes no pointer.
            if unsafe { libc::kill(target, signal) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        })
    }
}

/// Servers listen on every address by default. Tied to `lo`, they still work, for this machine
/// alone, and only a privileged process could undo it.
fn keep_to_loopback(socket: &OwnedFd) -> io::Result<()> {
    let (mut device, mut length): (libc::c_int, _) = (0, size_of::<libc::c_int>() as libc::socklen_t);
    const LOOPBACK: libc::c_int = 1;
    const BIND_TO_INDEX: libc::c_int = 62;
    let socket = socket.as_raw_fd();
    // SAFETY: both calls get a valid `int` and its size.
    let tied = unsafe {
        libc::getsockopt(socket, libc::SOL_SOCKET, BIND_TO_INDEX, (&raw mut device).cast(), &mut length) == 0
            && (device == LOOPBACK
                || libc::setsockopt(
                    socket,
                    libc::SOL_SOCKET,
                    BIND_TO_INDEX,
                    std::ptr::from_ref(&LOOPBACK).cast(),
                    length,
                ) == 0)
    };
    if tied { Ok(()) } else { Err(io::Error::last_os_error()) }
}
