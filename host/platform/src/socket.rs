//! Giving up on a peer that takes nothing.

use std::io;
use std::time::Duration;

use tokio::net::TcpStream;

/// Ends the connection once what was sent has gone unacknowledged for this long.
#[cfg(target_os = "linux")]
pub fn limit_stall(stream: &TcpStream, time: Duration) -> io::Result<()> {
    let milliseconds = time.as_millis().try_into().map_err(io::Error::other)?;
    Ok(rustix::net::sockopt::set_tcp_user_timeout(stream, milliseconds)?)
}

/// Ends the connection once what was sent has gone unacknowledged for this long.
#[cfg(not(target_os = "linux"))]
#[allow(unsafe_code, reason = "no library has these options")]
pub fn limit_stall(stream: &TcpStream, time: Duration) -> io::Result<()> {
    let seconds: i32 = time.as_secs().try_into().map_err(io::Error::other)?;
    let value = &raw const seconds;
    #[cfg(target_os = "macos")]
    let failed = {
        /// From `netinet/tcp.h`.
        const TCP_RXT_CONNDROPTIME: i32 = 0x80;
        let socket = std::os::fd::AsRawFd::as_raw_fd(stream);
        // SAFETY: the socket is open, and the value has those four bytes.
        unsafe { libc::setsockopt(socket, libc::IPPROTO_TCP, TCP_RXT_CONNDROPTIME, value.cast(), 4) }
    };
    #[cfg(windows)]
    let failed = {
        use windows_sys::Win32::Networking::WinSock::{IPPROTO_TCP, TCP_MAXRT, setsockopt};
        let socket = std::os::windows::io::AsRawSocket::as_raw_socket(stream) as usize;
        // SAFETY: the socket is open, and the value has those four bytes.
        unsafe { setsockopt(socket, IPPROTO_TCP, TCP_MAXRT, value.cast(), 4) }
    };
    if failed == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
