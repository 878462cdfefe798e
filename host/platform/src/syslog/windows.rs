//! Stands in for syslog, so that a policy that requires it lets nothing run.

use std::io;

/// Windows has none.
pub enum Syslog {}

impl Syslog {
    /// Always fails.
    pub fn connect(_path: &str) -> io::Result<Self> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "Windows has no syslog socket"))
    }

    /// There is none to call this on.
    pub fn send(&self, _line: &[u8]) -> io::Result<()> {
        match *self {}
    }
}
