//! A language server: inline completion and code actions.
//!
//! It keeps the editor's buffers and speaks the protocol, on one thread. Its [`Host`] says what may be sent, and
//! reaches the models.

mod action;
mod completion;
mod document;
mod editor;
mod excerpt;
mod greeting;
mod server;
mod transport;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use greeting::Greeting;
pub use server::{Parting, serve};

/// Why the server cannot go on.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("cannot talk to the editor")]
    Io(#[from] io::Error),
    #[error("the input is not the Language Server Protocol: {0}. This command is for an editor to start")]
    Framing(&'static str),
    #[error("the editor has sent a message of more than {} MiB", transport::MAX_MESSAGE_BYTES >> 20)]
    TooLarge,
}

/// What the user has set for completion.
#[derive(Clone, Copy, Debug)]
pub struct Completing {
    /// How long a request waits for a newer one.
    pub debounce: Duration,
    /// Whether suggestions go in the completion menu too. By default they do if the editor has no inline ones.
    pub menu: Option<bool>,
}

/// A model's text for a cursor.
#[derive(Debug)]
pub struct Suggestion {
    /// As it came.
    pub text: String,
    /// Whether the output limit ended it.
    pub is_cut: bool,
    /// What the user should be told, each once.
    pub notices: Vec<String>,
}

/// What the agent says while it works.
#[derive(Debug)]
pub enum Step {
    /// It has called this tool.
    Call(String),
    /// Something that the user should know.
    Notice(String),
}

/// The policy and the models. Each error is a sentence for the user, and dropping a future stops its work.
pub trait Host: 'static {
    /// The name in the workspace of a file whose text may go to a model, or why it may not.
    fn admit(&self, path: &Path) -> Result<String, String>;

    /// Takes the values of secrets out of text.
    fn scrub(&self, text: &str) -> String;

    /// Asks the completion model what belongs between two texts in the file with that name.
    fn fill(&self, name: &str, before: &str, after: &str)
    -> impl Future<Output = Result<Suggestion, String>>;

    /// Has an agent that can only read answer a prompt, which can be a `/command`. `context` follows it as it is.
    fn ask(
        &self,
        prompt: &str,
        context: String,
        hear: impl Fn(Step),
    ) -> impl Future<Output = Result<String, String>>;

    /// Saves Markdown for the editor to open.
    fn keep(&self, kind: &str, text: &str) -> Result<PathBuf, String>;
}
