//! Why the desktop was not seen, or not given input.

use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Each is a sentence or two for the model, or for the user.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no display that can be driven.
    #[error("{0}")]
    Unavailable(String),
    /// The request is wrong.
    #[error("{0}")]
    Invalid(String),
    /// The desktop is not as it was when the user was asked.
    #[error("{0}")]
    Changed(String),
    /// Input there could answer a question, or give a command.
    #[error("That window is the one that Palisade runs in, which never gets input. Click another one first.")]
    Own,
    /// The caller has asked for that.
    #[error("It was stopped.")]
    Stopped,
    /// The server has refused a request, or has gone.
    #[error("The X server has failed: {0}.")]
    Server(String),
}

impl From<ConnectionError> for Error {
    fn from(error: ConnectionError) -> Self {
        Self::Server(error.to_string())
    }
}

impl From<ReplyError> for Error {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<ReplyOrIdError> for Error {
    fn from(error: ReplyOrIdError) -> Self {
        match error {
            ReplyOrIdError::X11Error(error) if error.error_kind == x11rb::protocol::ErrorKind::Window => {
                Self::Changed("The window has closed. Take a screenshot, and click another.".to_owned())
            }
            ReplyOrIdError::X11Error(error) => Self::Server(format!(
                "{:?} in {}",
                error.error_kind,
                error.request_name.unwrap_or("a request")
            )),
            other => Self::Server(other.to_string()),
        }
    }
}
