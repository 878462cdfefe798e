//! The user's terminal: its size, its modes, and the keys that wait on the standard input.

#[cfg(any(windows, test))]
mod keys;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{Modes, arrives_within, discard_input, is_capable, mark_pastes, read, set_patience, size};
