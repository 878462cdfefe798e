//! What the host and a keeper say to each other: one JSON value a line, over the keeper's socket.

use std::ffi::OsString;
use std::path::PathBuf;

use palisade_policy::Confinement;
use serde::{Deserialize, Serialize};

/// How many descriptors come with a request to the launcher: the keeper's socket, then the
/// program's input, output and error output.
pub(crate) const DESCRIPTORS: usize = 4;

/// What to run, and within which bounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    /// The program's name, then its arguments.
    pub command: Vec<String>,
    /// Where it starts.
    pub folder: PathBuf,
    /// Its whole environment.
    pub environment: Vec<(String, OsString)>,
    /// The files that it gets.
    pub confinement: Confinement,
}

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    /// By itself, with this status.
    Code(i32),
    /// By this signal.
    Signal(i32),
}

/// From the keeper. It closes the socket once nothing that the program started is left.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Report {
    Started,
    Failed(String),
    Exited { exit: Exit, left_others: bool },
}
