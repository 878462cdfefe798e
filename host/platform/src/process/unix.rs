//! Sessions, terminals and limits on Linux and macOS.

use std::io;
use std::path::PathBuf;

use rustix::process::{self, Resource};
pub use tokio::net::unix::pipe::{Receiver, Sender};

/// Between fork and exec: starts a session, which gets the input as its terminal if that is one.
pub fn lead_session() -> io::Result<()> {
    process::setsid()?;
    process::ioctl_tiocsctty(rustix::stdio::stdin()).or(Ok(()))
}

/// Where the foreground program is now of the terminal that this writes to, if the system tells.
pub fn foreground_folder(terminal: &Sender) -> Option<PathBuf> {
    let group = rustix::termios::tcgetpgrp(terminal).ok()?.as_raw_nonzero();
    std::fs::read_link(format!("/proc/{group}/cwd")).ok()
}

/// Whether this process has a limit on its address space, as by `ulimit -v`.
pub fn has_address_limit() -> bool {
    process::getrlimit(Resource::As).current.is_some()
}
