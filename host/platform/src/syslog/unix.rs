//! Sending lines to syslog.

use std::io;

/// Facility `authpriv`, level `info`.
const PRIORITY: u8 = 10 * 8 + 6;
const MAX_BYTES: usize = 8000;
const WAIT: std::time::Duration = std::time::Duration::from_secs(2);

/// A connection to a syslog socket.
pub struct Syslog(std::os::unix::net::UnixDatagram);

impl Syslog {
    /// Fails unless something listens there.
    pub fn connect(path: &str) -> io::Result<Self> {
        let socket = std::os::unix::net::UnixDatagram::unbound()?;
        socket.connect(path).and(socket.set_write_timeout(Some(WAIT))).map(|()| Self(socket))
    }

    /// Sends a line, or as much of it as fits in a message.
    pub fn send(&self, line: &[u8]) -> io::Result<()> {
        let text = String::from_utf8_lossy(line.trim_ascii_end());
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        self.0.send(format!("<{PRIORITY}>palisade[{}]: {text}", std::process::id()).as_bytes()).map(drop)
    }
}
