//! What the host says to the launcher and to a keeper, and they to it: one JSON value a line.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;

use palisade_policy::{Confinement, Level};
use serde::{Deserialize, Serialize};

/// How many descriptors come with a request to the launcher: the keeper's socket, then the
/// program's input, output and error output.
#[cfg(unix)]
pub(crate) const DESCRIPTORS: usize = 4;

/// What the launcher found to work, by setting it up. It is the launcher's first and only message.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Abilities {
    /// What confines commands, or why nothing does.
    pub mechanism: Result<Mechanism, String>,
    /// Whether paths can be closed inside open ones, which on Linux takes namespaces and mounts.
    pub namespaces: Result<(), String>,
    /// Whether files can move between folders, which Landlock's first ABI refuses.
    pub moves: bool,
    /// Whether connections can be supervised. If not, commands have no network.
    pub supervisor: Result<(), String>,
}

/// What the kernel confines a process with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mechanism {
    /// Landlock, with its ABI, and seccomp.
    Landlock(i32),
    /// macOS's own. It can close a path inside an open one, so it needs no namespaces to be `full`.
    Seatbelt,
}

impl Abilities {
    /// The level that commands run at, if they can be confined at all.
    pub fn level(&self) -> Option<Level> {
        self.mechanism.is_ok().then_some(if self.namespaces.is_ok() { Level::Full } else { Level::Basic })
    }
}

/// What to run, and within which bounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    /// The program's name, then its arguments.
    pub command: Vec<String>,
    /// Where it starts.
    pub folder: PathBuf,
    /// Its whole environment.
    pub environment: Vec<(String, OsString)>,
    /// `None` for a run outside the sandbox.
    pub bounds: Option<Bounds>,
}

impl Program {
    /// For one of the host's own helpers, which alone run unasked on a system that has no sandbox.
    #[must_use]
    pub fn for_helper(self) -> Self {
        Self { bounds: self.bounds.filter(|_| !palisade_platform::WINDOWS), ..self }
    }
}

/// What a confined program gets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bounds {
    /// Its files.
    pub confinement: Confinement,
    /// The programs that it shares servers and signals with.
    pub group: Group,
    /// The egress proxy's port on loopback.
    pub proxy: Option<u16>,
    /// Whether it may listen on loopback.
    pub listen: bool,
    /// Whether every port on loopback is open to it, where its own cannot be told from the rest.
    pub loopback: bool,
}

/// Programs with the same authority.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Group {
    /// Their `TMPDIR`.
    pub temp: PathBuf,
    /// Their `/dev/shm`, at the full level.
    pub(crate) shared_memory: PathBuf,
    /// Where keepers note the group's listeners and background programs. No program can write it.
    pub register: PathBuf,
}

/// Where a program wants to connect, other than to the proxy or its own group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Destination {
    /// A port on this machine.
    Port(u16),
    /// A Unix socket, by its canonical path.
    Socket(PathBuf),
    /// Another machine. Whatever the host answers, only the proxy goes there.
    Remote(SocketAddr),
    /// Not a connection: it has tried to listen, which its bounds refuse whatever the host answers.
    Listener,
}

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    /// By itself, with this status.
    Code(i32),
    /// By this signal.
    Signal(i32),
}

impl Exit {
    /// By `SIGKILL`.
    pub(crate) const KILLED: Self = Self::Signal(9);
}

/// From the keeper. It closes the socket once nothing that the program started is left.
#[cfg(unix)]
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Report {
    Started,
    Failed(String),
    Denied(String),
    /// The host answers with one byte, 1 to allow it. Only one question is open at a time.
    Wants(Destination),
    Exited {
        exit: Exit,
        left_others: bool,
    },
}

#[cfg(unix)]
pub(crate) fn send(mut socket: impl std::io::Write, message: &impl Serialize) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    socket.write_all(&line)
}
