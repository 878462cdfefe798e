//! Why a model gave no reply, and what to do about it.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

const MESSAGE_BYTES: usize = 600;

/// A failed request.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("{0:?} is not an http:// or https:// address, such as http://localhost:8080/v1")]
    Address(String),
    #[error("the API key holds a character that cannot be sent, such as a line break")]
    Key,
    #[error("cannot set up the HTTP client")]
    Client(#[source] palisade_http::Error),
    #[error("cannot reach {url}")]
    Unreachable { url: String, source: reqwest::Error },
    #[error("the certificate of {url} is not trusted; for a private CA, set SSL_CERT_FILE to its file")]
    Certificate { url: String, source: reqwest::Error },
    #[error("{url} answered {status}: {message}{}", advice(*status, message))]
    Status { url: String, status: StatusCode, message: String, retry_after: Option<Duration> },
    #[error("the model sent nothing for {0:?}; if it is just slow, raise `timeout_s` in config.toml")]
    Silent(Duration),
    #[error("the reply broke off")]
    Cut(#[source] Option<reqwest::Error>),
    #[error("the server reported an error: {message}{}", advice(StatusCode::OK, message))]
    Reported { message: String, passing: bool },
    #[error("the server's answer is not in the provider's format; check the provider and base URL: {0}")]
    Malformed(String),
    #[error("the reply is larger than {0} MiB")]
    TooLarge(usize),
}

impl Error {
    /// Whether the request was refused for its size.
    pub fn is_too_long(&self) -> bool {
        match self {
            Self::Status { status, message, .. } => says_too_long(*status, message),
            Self::Reported { message, .. } => says_too_long(StatusCode::OK, message),
            _ => false,
        }
    }

    pub(crate) fn unsent(url: String, error: reqwest::Error) -> Self {
        let source = error.without_url();
        let mut chain = std::iter::successors(std::error::Error::source(&source), |cause| cause.source());
        if chain.any(|cause| cause.to_string().contains("invalid peer certificate")) {
            Self::Certificate { url, source }
        } else {
            Self::Unreachable { url, source }
        }
    }

    /// An error that came inside a reply with status 200.
    pub(crate) fn reported(error: &Value) -> Self {
        let lasting_code =
            error["code"].as_u64().is_some_and(|code| (400..500).contains(&code) && code != 429);
        let kind = error["type"].as_str().unwrap_or_default();
        let lasting = lasting_code
            || ["invalid", "auth", "permission", "exceed"].iter().any(|word| kind.contains(word));
        Self::Reported { message: excerpt(&message_in(error)), passing: !lasting }
    }

    pub(crate) fn malformed(data: &str) -> Self {
        Self::Malformed(excerpt(data))
    }

    /// Servers quote a key that they reject.
    pub(crate) fn hide(&mut self, key: &str) {
        if let Self::Status { message, .. } | Self::Reported { message, .. } | Self::Malformed(message) = self
        {
            *message = message.replace(key, "[key]");
        }
    }
}

/// The explanation in the body of an error response.
pub(crate) fn explanation(body: &str) -> String {
    excerpt(&serde_json::from_str(body).map_or_else(|_| body.to_owned(), |value| message_in(&value)))
}

fn message_in(value: &Value) -> String {
    match ["error", "message", "detail"].iter().find_map(|key| value.get(key)).or(value.get(0)) {
        Some(inner) => message_in(inner),
        None => value.as_str().map_or_else(|| value.to_string(), str::to_owned),
    }
}

fn excerpt(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MESSAGE_BYTES)];
    let words = start.split_whitespace().collect::<Vec<_>>().join(" ");
    if words.is_empty() { "(no message)".to_owned() } else { words }
}

fn says_too_long(status: StatusCode, message: &str) -> bool {
    let signs = ["context length", "context size", "context window", "prompt is too long"];
    status == StatusCode::PAYLOAD_TOO_LARGE || signs.iter().any(|sign| message.to_lowercase().contains(sign))
}

fn advice(status: StatusCode, message: &str) -> &'static str {
    match status.as_u16() {
        _ if says_too_long(status, message) => " (start a new session, or give the model a larger context)",
        300..=399 => {
            " (redirects are not followed, as they would take the key along; set the final base URL)"
        }
        401 | 403 => " (check the API key)",
        404 => " (check the base URL and the model's name)",
        _ => "",
    }
}
