//! Why the queue has not done something.

use palisade_git::WorktreeError;
use palisade_runtime::causes;

/// The result of anything that the queue does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Its message has the whole chain of causes, and the way out.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What a front end picks a status by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request or the config is wrong.
    Invalid,
    /// There is no such task.
    NotFound,
    /// The task's state, or the user's files, do not allow it now.
    Conflict,
    /// A policy or a user's roles forbid it.
    Refused,
    /// The queue holds as much as it takes.
    Full,
    /// The team's server does not answer.
    Unavailable,
    /// Anything else.
    Failed,
}

impl ErrorKind {
    /// An error of this kind.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into() }
    }
}

impl Error {
    /// Which sort it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn failed(error: impl std::error::Error) -> Self {
        ErrorKind::Failed.because(causes(&error))
    }

    pub(crate) fn io(verb: &'static str, path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| palisade_store::Error::Io { verb, path: path.to_owned(), source }.into()
    }
}

impl From<palisade_store::Error> for Error {
    fn from(error: palisade_store::Error) -> Self {
        Self::failed(error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::failed(error)
    }
}

impl From<WorktreeError> for Error {
    fn from(error: WorktreeError) -> Self {
        let kind = match error {
            WorktreeError::NoRepository(_) | WorktreeError::NoCommit => ErrorKind::Invalid,
            WorktreeError::Conflict(_) => ErrorKind::Conflict,
            _ => ErrorKind::Failed,
        };
        kind.because(causes(&error))
    }
}
