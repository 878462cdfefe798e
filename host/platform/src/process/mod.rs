//! A program's streams, and ending it with all that it has started.

mod command;
#[cfg(unix)]
mod pipes;
mod run;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg_attr(unix, path = "group.rs")]
#[cfg_attr(windows, path = "job.rs")]
mod tree;

pub use command::command;
#[cfg(unix)]
pub use pipes::{Ends, Pipes, drain};
pub use run::{Event, Lifeline, Running, run};
pub use system::*;
pub use tree::Tree;

/// How a program's standard streams are connected.
#[derive(Clone, Copy, Debug, Default)]
pub struct Streams {
    /// Its input is a pipe from the host, rather than empty.
    pub open_input: bool,
    /// Its error output joins its output.
    pub merge_output: bool,
    /// Its input and output are handed over as they are, so that no output is dropped.
    pub direct: bool,
    /// All three are one terminal.
    pub terminal: bool,
}

/// This process's variables, but for those whose names are not Unicode. Windows ignores the case of a
/// name, so there they are all in upper case.
pub fn variables() -> impl Iterator<Item = (String, std::ffi::OsString)> {
    std::env::vars_os().filter_map(|(name, value)| {
        let name = if crate::WINDOWS { name.to_ascii_uppercase() } else { name };
        Some((name.into_string().ok()?, value))
    })
}
