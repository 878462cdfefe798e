//! The exit statuses, and what leads to each.

use palisade_agent::Ending;
use palisade_runtime::{ErrorKind, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Refused = 3,
    Limit = 4,
    Interrupted = 130,
}

/// Marks an error as one in the arguments or the config.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct Usage(anyhow::Error);

/// Marks an error as the admin policy's refusal.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct Refusal(anyhow::Error);

pub(crate) fn refusal(error: anyhow::Error) -> anyhow::Error {
    Refusal(error).into()
}

/// A denial is a refusal, and any other error of the runtime's is a failure.
pub(crate) fn of_runtime(
    palisade_runtime::Error { kind, message, .. }: palisade_runtime::Error,
) -> anyhow::Error {
    let error = anyhow::Error::msg(message);
    if kind == ErrorKind::Denied { refusal(error) } else { error }
}

pub(crate) fn usage(error: impl Into<anyhow::Error>) -> anyhow::Error {
    Usage(error.into()).into()
}

impl Status {
    pub(crate) fn of(error: &anyhow::Error) -> Self {
        match error {
            _ if error.is::<Usage>() => Self::Usage,
            _ if error.is::<Refusal>() => Self::Refused,
            _ => Self::Failed,
        }
    }
}

impl From<Ending> for Status {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Done => Self::Done,
            Ending::Failed => Self::Failed,
            Ending::Refused => Self::Refused,
            Ending::Limit => Self::Limit,
            Ending::Interrupted => Self::Interrupted,
        }
    }
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Ok => Self::Done,
            Outcome::Failed => Self::Failed,
            Outcome::Denied | Outcome::Blocked => Self::Refused,
            Outcome::TimedOut | Outcome::Limit => Self::Limit,
            Outcome::Interrupted => Self::Interrupted,
        }
    }
}
