//! A program's streams, and ending it with all that it has started.

#[cfg(unix)]
mod group;
#[cfg(windows)]
mod job;
mod lookup;
#[cfg(unix)]
mod pipes;
mod run;

#[cfg(unix)]
pub use group::{Tree, lead_session};
#[cfg(windows)]
pub use job::Tree;
#[cfg(windows)]
pub(crate) use lookup::ENDINGS;
pub use lookup::command;
pub(crate) use lookup::find_on;
#[cfg(unix)]
pub use pipes::{Ends, Pipes, drain};
pub use run::{Event, Lifeline, Running, run};
#[cfg(unix)]
pub use tokio::net::unix::pipe::{Receiver, Sender};
#[cfg(windows)]
pub use tokio::process::{ChildStdin as Sender, ChildStdout as Receiver};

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

/// Where the foreground program is now of the terminal that this writes to, if the system tells.
pub fn foreground_folder(terminal: &Sender) -> Option<std::path::PathBuf> {
    #[cfg(unix)]
    return std::fs::read_link(format!(
        "/proc/{}/cwd",
        rustix::termios::tcgetpgrp(terminal).ok()?.as_raw_nonzero()
    ))
    .ok();
    #[cfg(windows)]
    {
        let _ = terminal;
        None
    }
}

/// This process's variables, but for those whose names are not Unicode. Windows ignores the case of a
/// name, so there they are all in upper case.
pub fn variables() -> impl Iterator<Item = (String, std::ffi::OsString)> {
    std::env::vars_os().filter_map(|(name, value)| {
        let name = if crate::WINDOWS { name.to_ascii_uppercase() } else { name };
        Some((name.into_string().ok()?, value))
    })
}

/// Whether this process has a limit on its address space, as by `ulimit -v`.
pub fn has_address_limit() -> bool {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current.is_some();
    #[cfg(windows)]
    false
}
