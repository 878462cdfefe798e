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
    #[error("set {0}")]
    Unset(String),
    #[error("a variable is written ${{NAME}} or ${{NAME:-default}}, up to 8 deep, and $${{ is a plain ${{")]
    Template,
    #[error("{0}")]
    Setting(String),
    #[error("cannot get a token: {0}")]
    Token(String),
    #[error(
        "{url} wants a client certificate that it trusts; set the provider's `client_cert` and `client_key`"
    )]
    Unwelcome { url: String, source: reqwest::Error },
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

    /// Whether the server cannot offer a model tools. Each says so in its own words.
    pub(crate) fn refuses_tools(&self) -> bool {
        let Self::Status { status, message, .. } = self else { return false };
        let says = |signs: &[&str]| signs.iter().any(|sign| message.to_lowercase().contains(sign));
        matches!(status.as_u16(), 400 | 404 | 422 | 500 | 501)
            && says(&["tool", "function call"])
            && says(&[
                "support",
                "requires --",
                "not enabled",
                "not allowed",
                "not permitted",
                "unrecognized",
                "unknown",
            ])
    }

    /// Whether the server, or the model on it, cannot fill in the middle.
    pub(crate) fn refuses_fim(&self) -> bool {
        let Self::Status { status, message, .. } = self else { return false };
        let signs = ["fim ", "infill", "support insert", "suffix", "chat model"];
        let says = signs.iter().any(|sign| message.to_lowercase().contains(sign));
        self.lacks_route() || says && matches!(status.as_u16(), 400 | 404 | 422 | 500 | 501)
    }

    /// Whether the server has no such route, as against no such model.
    pub(crate) fn lacks_route(&self) -> bool {
        matches!(self, Self::Status { status, message, .. }
            if matches!(status.as_u16(), 404 | 405) && !message.to_lowercase().contains("model"))
    }

    pub(crate) fn unsent(url: String, error: reqwest::Error) -> Self {
        let source = error.without_url();
        let chain = std::iter::successors(std::error::Error::source(&source), |cause| cause.source());
        let causes: String = chain.map(ToString::to_string).collect();
        let alerts = [
            "CertificateRequired",
            "BadCertificate",
            "UnknownCA",
            "CertificateExpired",
            "CertificateUnknown",
        ];
        if causes.contains("invalid peer certificate") {
            Self::Certificate { url, source }
        } else if alerts.iter().any(|alert| causes.contains(&format!("alert: {alert}"))) {
            Self::Unwelcome { url, source }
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
    pub(crate) fn hiding(mut self, secrets: &[String]) -> Self {
        if let Self::Reported { message, .. } | Self::Malformed(message) = &mut self {
            *message = without(message, secrets);
        }
        self
    }
}

pub(crate) fn without(text: &str, secrets: &[String]) -> String {
    // Local servers get dummy keys such as "x", which would be found everywhere.
    let secrets = secrets.iter().filter(|secret| secret.len() >= 8);
    secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[key]"))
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
    let signs = [
        "context length",
        "context size",
        "context window",
        "prompt is too long",
        "input is too long",
        "exceeds the maximum number of tokens",
        "too many total text bytes",
        "reduce the length",
        "prompt exceeds max length",
        "maximum prompt length",
        "range of input length",
    ];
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
