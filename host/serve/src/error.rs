//! Why a request is not served, and the status that says so.

use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use palisade_automation::InboxError;
use palisade_listen::Problem;
use palisade_queue::ErrorKind;
use palisade_runtime::causes;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Each has a sentence for the user.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request is at fault.
    #[error("{0}")]
    Invalid(String),
    /// It has no token that counts.
    #[error("the token is missing, wrong or no longer valid; log in again")]
    Unauthenticated,
    /// The user's roles, or the policy, do not allow it.
    #[error("{0}")]
    Forbidden(String),
    /// There is no such thing, or it is somebody else's.
    #[error("{0}")]
    NotFound(String),
    /// It cannot be done in this state.
    #[error("{0}")]
    Conflict(String),
    /// A cap has been reached.
    #[error("{0}")]
    Full(String),
    /// The server is at fault.
    #[error("{0}")]
    Failed(String),
    /// One with a status of its own.
    #[error(transparent)]
    Other(#[from] Problem),
}

impl Error {
    /// For what one of Palisade's commands has said, by its exit status.
    pub(crate) fn of_status(status: Option<i32>, cause: String) -> Self {
        match status {
            Some(1) => Self::Conflict(cause),
            Some(2) => Self::Invalid(cause),
            Some(3) => Self::Forbidden(cause),
            _ => Self::Failed(cause),
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, code) = match &self {
            Self::Invalid(_) => (StatusCode::BAD_REQUEST, "invalid"),
            Self::Unauthenticated => (StatusCode::UNAUTHORIZED, "unauthenticated"),
            Self::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
            Self::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
            Self::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            Self::Full(_) => (StatusCode::TOO_MANY_REQUESTS, "full"),
            Self::Failed(cause) => {
                tracing::error!("a request has failed: {cause}");
                (StatusCode::INTERNAL_SERVER_ERROR, "failed")
            }
            Self::Other(problem) => return problem.clone().into_response(),
        };
        let mut response = Problem::new(status, code, self.to_string()).into_response();
        // For the audit log.
        response.extensions_mut().insert(self);
        response
    }
}

impl From<palisade_store::Error> for Error {
    fn from(error: palisade_store::Error) -> Self {
        match error {
            palisade_store::Error::Io { .. } => Self::Failed(causes(&error)),
            _ => Self::Conflict(error.to_string()),
        }
    }
}

impl From<palisade_drive::Error> for Error {
    fn from(error: palisade_drive::Error) -> Self {
        match error {
            palisade_drive::Error::Unready { status, cause } => Self::of_status(Some(status.into()), cause),
            palisade_drive::Error::Refused(cause) => Self::Invalid(cause),
            _ => Self::Failed(causes(&error)),
        }
    }
}

impl From<palisade_queue::Error> for Error {
    fn from(error: palisade_queue::Error) -> Self {
        let cause = error.to_string();
        match error.kind() {
            ErrorKind::Invalid => Self::Invalid(cause),
            ErrorKind::NotFound => Self::NotFound(cause),
            ErrorKind::Conflict => Self::Conflict(cause),
            ErrorKind::Refused => Self::Forbidden(cause),
            ErrorKind::Full => Self::Full(cause),
            ErrorKind::Unavailable => {
                Problem::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", cause).into()
            }
            ErrorKind::Failed => Self::Failed(cause),
        }
    }
}

impl From<InboxError> for Error {
    fn from(error: InboxError) -> Self {
        match error {
            InboxError::Unknown(_) => Self::NotFound(error.to_string()),
            _ => Self::Failed(causes(&error)),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Failed(causes(&error))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Failed(error.to_string())
    }
}

/// Runs what can wait on a disk, or take long, away from the one thread that serves every connection.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

/// One request's panic does not fail all that come after.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
