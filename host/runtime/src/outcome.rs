//! How a tool call ended, and the text that goes with it.

use derive_more::Display;
use serde::{Deserialize, Serialize};

use crate::Shown;
use crate::bindings::palisade::plugin::types::Part;
use crate::bindings::{Error, ErrorKind};

/// The ways that a call can end. The model, the user and the exit status tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It did what was asked.
    #[display("Done")]
    Ok,
    /// It did not, for a reason of its own.
    Failed,
    /// Policy refused.
    #[display("Denied by policy")]
    Denied,
    /// Policy let a command start, and the sandbox stopped it.
    #[display("Blocked by the sandbox")]
    Blocked,
    /// Its time ran out.
    #[display("Timed out")]
    TimedOut,
    /// It reached a limit of size, count or memory.
    #[display("Stopped by a limit")]
    Limit,
    /// The user stopped it.
    Interrupted,
}

/// What a call came to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolResult {
    /// How it ended.
    pub outcome: Outcome,
    /// Its output, or the cause.
    pub text: String,
    /// The versions of files that the model knows through this call.
    pub shown: Shown,
    /// What the tool says are pictures, unchecked.
    pub images: Vec<Vec<u8>>,
}

impl ToolResult {
    /// A result that shows no file.
    pub fn new(outcome: Outcome, text: impl Into<String>) -> Self {
        Self { outcome, text: text.into(), shown: Shown::new(), images: Vec::new() }
    }

    /// A failure, with all its causes.
    pub fn failed(error: impl std::error::Error) -> Self {
        Self::new(Outcome::Failed, causes(&error))
    }

    /// Its text, unless it has not gone well.
    pub fn into_text(self) -> Result<String, Self> {
        if self.outcome == Outcome::Ok { Ok(self.text) } else { Err(self) }
    }

    pub(crate) fn returned(returned: Result<Vec<Part>, Error>) -> Self {
        match returned {
            Ok(parts) => {
                let text = parts.iter().map(text_of).collect::<Vec<_>>().join("\n");
                let images = parts.into_iter().filter(|part| part.media_type.starts_with("image/"));
                Self { images: images.map(|part| part.data).collect(), ..Self::new(Outcome::Ok, text) }
            }
            Err(Error { kind, message, code }) => {
                let outcome = match kind {
                    ErrorKind::Denied if code.as_deref() == Some("sandbox") => Outcome::Blocked,
                    ErrorKind::Denied => Outcome::Denied,
                    ErrorKind::TimedOut => Outcome::TimedOut,
                    ErrorKind::Limit => Outcome::Limit,
                    ErrorKind::Cancelled => Outcome::Interrupted,
                    ErrorKind::NotFound
                    | ErrorKind::Invalid
                    | ErrorKind::Conflict
                    | ErrorKind::Unauthenticated
                    | ErrorKind::RateLimited
                    | ErrorKind::Failed => Outcome::Failed,
                };
                Self::new(outcome, message)
            }
        }
    }

    pub(crate) fn cut_to(mut self, bytes: usize) -> Self {
        let whole = self.text.len();
        if whole > bytes {
            self.text.truncate(self.text.floor_char_boundary(bytes));
            self.text += &format!("\n[Cut: the result has {whole} bytes, and the limit is {bytes}.]");
        }
        self
    }
}

impl From<Error> for ToolResult {
    fn from(error: Error) -> Self {
        Self::returned(Err(error))
    }
}

fn text_of(Part { media_type, data }: &Part) -> String {
    if media_type.starts_with("text/") || media_type == "application/json" {
        String::from_utf8_lossy(data).into_owned()
    } else if media_type.starts_with("image/") {
        format!("[{} bytes of {media_type}.]", data.len())
    } else {
        format!("[{} bytes of {media_type}, which cannot be shown.]", data.len())
    }
}

/// An error and the whole chain of its causes, on one line.
pub fn causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
