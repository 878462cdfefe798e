//! Making the errors that a tool returns.

use crate::{Error, ErrorKind};

/// What tools and capabilities return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error for the model to read. The message should name the cause and the way out.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), code: None }
    }

    /// The request is wrong, and would fail again.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// Adds a machine-readable cause.
    #[must_use]
    pub fn with_code(self, code: &str) -> Self {
        Self { code: Some(code.to_owned()), ..self }
    }
}
