//! Why a request came to nothing, which says whether it is safe to send again.

use std::time::Duration;

use palisade_runtime::{Outcome, ToolResult, causes};
use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

use crate::Invalid;

pub(crate) type HttpError = StreamableHttpError<reqwest::Error>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// The host would not do it.
    #[error("{1}")]
    Refused(Outcome, String),
    /// The server cannot have acted on it.
    #[error("{0}")]
    Unsent(String),
    /// Its program ended before it said anything, and would again.
    #[error(
        "{0}\n[In the sandbox it has only its `grants`; `palisade mcp list --json` shows them. \
         If its code is outside the project, add that folder to `grants.read`, or use `mcp add --read`.]"
    )]
    Unstartable(String),
    /// The server may have acted on it.
    #[error("{0}")]
    Lost(String),
    /// The server cannot take it just now, with this status. Only a 429 means that it did nothing.
    #[error("it answered HTTP {0}")]
    Busy(u16),
    /// The server is there, and says no.
    #[error("{0}")]
    Declined(String),
    /// With its `WWW-Authenticate`, if it sent one.
    #[error("it does not accept the login")]
    Unauthorized(Option<String>),
    #[error("it gave no sign for {} s (`timeoutSeconds`)", .0.as_secs_f32())]
    TimedOut(Duration),
    #[error("it sent a message of more than {} MiB", .0 >> 20)]
    TooLarge(usize),
}

impl Failure {
    pub(crate) fn outcome(&self) -> Outcome {
        match self {
            Self::Refused(outcome, _) => *outcome,
            Self::TimedOut(_) => Outcome::TimedOut,
            Self::TooLarge(_) => Outcome::Limit,
            Self::Unsent(_)
            | Self::Unstartable(_)
            | Self::Lost(_)
            | Self::Busy(_)
            | Self::Declined(_)
            | Self::Unauthorized(_) => Outcome::Failed,
        }
    }

    pub(crate) fn failed(cause: impl ToString) -> Self {
        Self::Refused(Outcome::Failed, cause.to_string())
    }
}

impl From<ToolResult> for Failure {
    fn from(refusal: ToolResult) -> Self {
        Self::Refused(refusal.outcome, refusal.text)
    }
}

impl From<Invalid> for Failure {
    fn from(cause: Invalid) -> Self {
        Self::failed(cause)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        // The address can hold a key.
        let (sent, status, cause) = (!error.is_connect(), error.status(), causes(&error.without_url()));
        match status {
            Some(http::StatusCode::UNAUTHORIZED) => Self::Unauthorized(None),
            Some(_) => Self::Declined(cause),
            None if sent => Self::Lost(cause),
            None => Self::Unsent(cause),
        }
    }
}

impl From<HttpError> for Failure {
    fn from(error: HttpError) -> Self {
        match error {
            HttpError::Client(error) => error.into(),
            HttpError::AuthRequired(_) | HttpError::InsufficientScope(_) => {
                Self::Unauthorized(error.auth_challenge().map(str::to_owned))
            }
            HttpError::HttpStatus(answer) => match &answer.retry_after {
                Some(wait) => Self::Declined(format!("it answered {answer}, with Retry-After: {wait}")),
                None => Self::Busy(answer.status),
            },
            HttpError::UnexpectedServerResponse(text) => match text.get(..6) {
                _ if text.starts_with("HTTP 401") => Self::Unauthorized(None),
                Some("HTTP 3") => Self::Declined(format!("it answered {text:.40}; no redirect is followed")),
                _ => Self::Declined(format!("it answered {text:.300}")),
            },
            HttpError::ResponseBodyTooLarge { max_size } => Self::TooLarge(max_size),
            HttpError::UnexpectedContentType(_) | HttpError::ServerDoesNotSupportSse => {
                Self::Declined(error.to_string())
            }
            _ => Self::Lost(error.to_string()),
        }
    }
}

impl From<DynamicTransportError> for Failure {
    fn from(DynamicTransportError { error, .. }: DynamicTransportError) -> Self {
        match error.downcast::<HttpError>() {
            Ok(error) => (*error).into(),
            Err(_) => Self::Lost("it closed the connection".to_owned()),
        }
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::McpError(error) => {
                let data = error.data.filter(|data| !data.is_null()).map(|data| format!(": {data}"));
                Self::Declined(format!(
                    "{} (error {}){}",
                    error.message,
                    error.code.0,
                    data.unwrap_or_default()
                ))
            }
            ServiceError::TransportSend(error) => error.into(),
            ServiceError::TransportClosed => Self::Lost("it closed the connection".to_owned()),
            ServiceError::ResponseTooLarge { max_line_length } => Self::TooLarge(max_line_length),
            _ => Self::Declined(error.to_string()),
        }
    }
}

impl From<ClientInitializeError> for Failure {
    fn from(error: ClientInitializeError) -> Self {
        match error {
            ClientInitializeError::TransportError { error, .. } => error.into(),
            ClientInitializeError::ConnectionClosed(_) => ServiceError::TransportClosed.into(),
            _ => Self::Declined(format!("{:.300}", error.to_string())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_cannot_start_is_followed_by_the_grant_that_opens_its_code() {
        let said = Failure::Unstartable("EACCES".to_owned()).to_string();
        assert!(said.starts_with("EACCES\n[") && said.contains("add that folder to `grants.read`"), "{said}");
    }
}
