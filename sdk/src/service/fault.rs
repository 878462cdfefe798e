//! A service's refusals, in the same words for every service.

use super::{one_line, reconnect};
use crate::{Error, ErrorKind, Result};

const MAX_SAID: usize = 600;

/// Why a service has not done something. Each has another way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// It does not accept the credential.
    Credential,
    /// It knows the credential, which may not do this.
    Permission,
    /// There is no such thing.
    Missing,
    /// The request is wrong.
    Invalid,
    /// The thing is not in a state for that.
    Conflict,
    /// Too many requests. It may say how many milliseconds to wait.
    Rate(Option<u64>),
    /// It has stopped the work, which took too long.
    Slow,
    /// It cannot answer for now, and may soon.
    Busy,
    /// Anything else.
    Other,
}

impl Cause {
    /// What an HTTP status usually means, unless it is a success.
    pub fn of(status: u16) -> Option<Self> {
        Some(match status {
            200..=299 => return None,
            401 => Self::Credential,
            403 => Self::Permission,
            404 | 410 => Self::Missing,
            409 | 412 => Self::Conflict,
            429 => Self::Rate(None),
            400..=499 => Self::Invalid,
            502..=504 => Self::Busy,
            _ => Self::Other,
        })
    }

    /// The `code` of its error.
    fn code(self) -> &'static str {
        match self {
            Self::Credential => "credential",
            Self::Permission => "permission",
            Self::Missing => "missing",
            Self::Invalid => "invalid",
            Self::Conflict => "conflict",
            Self::Rate(_) => "rate",
            Self::Slow => "slow",
            Self::Busy => "busy",
            Self::Other => "failed",
        }
    }

    /// With the service's own words.
    pub fn saying(self, said: impl Into<String>) -> Fault {
        Fault { cause: self, said: said.into() }
    }
}

/// One refusal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Its kind.
    pub cause: Cause,
    /// What the service has said.
    pub said: String,
}

impl Fault {
    /// For the model, from the service with this title.
    pub fn error(&self, title: &str) -> Error {
        let (kind, what, way_out) = match self.cause {
            Cause::Credential => (
                ErrorKind::Unauthenticated,
                "does not accept the credential, which is wrong, expired or revoked",
                format!(" The user can renew it with {}.", reconnect()),
            ),
            // `denied` is for Palisade's own refusals.
            Cause::Permission => (
                ErrorKind::Failed,
                "accepts the credential, but it lacks the permission for this",
                format!(" The user can widen it there, or give another with {}.", reconnect()),
            ),
            Cause::Missing => {
                (ErrorKind::NotFound, "has no such thing, or hides it from this credential", String::new())
            }
            Cause::Invalid => (ErrorKind::Invalid, "refuses the request", String::new()),
            Cause::Conflict => (ErrorKind::Conflict, "reports a conflict", String::new()),
            Cause::Rate(wait) => {
                let when = wait.map_or("later".to_owned(), |wait| format!("in {} s", wait.div_ceil(1000)));
                (ErrorKind::RateLimited, "is limiting requests", format!(" Try again {when}."))
            }
            Cause::Slow => {
                (ErrorKind::TimedOut, "has stopped it, as it took too long", " Ask for less.".to_owned())
            }
            Cause::Busy => (ErrorKind::Failed, "is not available", String::new()),
            Cause::Other => (ErrorKind::Failed, "has failed", String::new()),
        };
        let said = one_line(self.said.trim().trim_end_matches('.'), MAX_SAID);
        let colon = if said.is_empty() { "" } else { ": " };
        Error::new(kind, format!("{title} {what}{colon}{said}.{way_out}")).with_code(self.cause.code())
    }
}

impl Error {
    /// Whether it is a service's refusal for this cause. Any wait in a [`Cause::Rate`] is alike.
    pub fn is(&self, cause: Cause) -> bool {
        self.code.as_deref() == Some(cause.code())
    }

    /// The same, for one of several.
    pub fn is_any(&self, causes: &[Cause]) -> bool {
        causes.iter().any(|&cause| self.is(cause))
    }
}

/// Nothing in place of a refusal for one of these causes, for a part of a result that can be done without.
pub fn unless<T>(causes: &[Cause], result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_any(causes) => Ok(None),
        other => other.map(Some),
    }
}

/// Adds that a write whose answer was lost may have been made.
pub fn unsure(mut error: Error) -> Error {
    error.message += " The change may have been made all the same: look before you send it again.";
    error
}
