//! The calls on files, processes and terminals that differ between systems.
//!
//! It holds mechanisms, and decides nothing. It needs no C compiler, so it can be checked for every
//! system from any of them.

pub mod admin;
pub mod beneath;
pub mod browser;
pub mod changes;
pub mod child;
pub mod fs;
#[cfg(target_os = "linux")]
pub mod linux;
pub mod names;
pub mod path;
pub mod pipe;
pub mod places;
pub mod process;
pub mod program;
pub mod shell;
pub mod signals;
pub mod socket;
#[cfg_attr(unix, path = "syslog/unix.rs")]
#[cfg_attr(windows, path = "syslog/windows.rs")]
pub mod syslog;
pub mod terminal;
#[cfg_attr(target_os = "linux", path = "watch/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "watch/none.rs")]
pub mod watch;
#[cfg(windows)]
mod win32;

/// Whether this build is for Linux.
pub const LINUX: bool = cfg!(target_os = "linux");
/// Whether it is for macOS.
pub const MACOS: bool = cfg!(target_os = "macos");
/// Whether it is for Windows.
pub const WINDOWS: bool = cfg!(windows);
