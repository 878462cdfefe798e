//! The calls on files, processes and terminals that differ between systems.
//!
//! It holds mechanisms, and decides nothing. It needs no C compiler, so it can be checked for every
//! system from any of them.

pub mod fs;
#[cfg(target_os = "linux")]
pub mod linux;
pub mod names;
pub mod path;
pub mod process;
pub mod shell;
pub mod syslog;
pub mod watch;

/// Whether this build is for Linux.
pub const LINUX: bool = cfg!(target_os = "linux");
/// Whether it is for macOS.
pub const MACOS: bool = cfg!(target_os = "macos");
/// Whether it is for Windows.
pub const WINDOWS: bool = cfg!(windows);
