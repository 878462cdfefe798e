//! The host's side of `palisade:git`: fetching, pushing and signing with the user's keys.
//!
//! The git that talks to a remote runs in the sandbox, in an empty repository that borrows the project's
//! objects. So it has no hooks and none of the project's settings. The user's ssh, credential helper and
//! signing program run outside the sandbox, start in `/`, and are named by the user's own settings alone.
//!
//! A task's worktree is made, and its diff taken and merged, in such a repository too.

mod address;
mod attempt;
mod cell;
mod login;
mod only;
mod outside;
mod settings;
mod sign;
mod ssh;
mod transfer;
mod worktree;

use palisade_policy::Pattern;
use palisade_runtime::{Courier, Errand, Error, ErrorKind, Loan, Outcome, Running, ToolResult};

pub use settings::{UserFiles, VARIABLES};
pub use worktree::{Changes, Checkout, Counted, Head, Merged, Worktree, WorktreeError, borrowed_objects};

type Result<T> = std::result::Result<T, Error>;

/// Runs the errands of plugins that have the `git` capability.
pub struct Git {
    /// The branches that no push sets without a question.
    pub protected_branches: Vec<Pattern>,
}

impl Courier for Git {
    fn run<'a>(&'a self, mut loan: Loan<'a>, folder: String, errand: Errand) -> Running<'a> {
        Box::pin(async move {
            let repository = cell::Repository::around(&loan, &folder)?;
            match errand {
                Errand::Fetch { address, wanted } => {
                    transfer::fetch(&mut loan, &repository, &address, &wanted).await
                }
                Errand::Push { address, updates, secret_files } => {
                    let risk = transfer::risk(&self.protected_branches, &updates, &secret_files);
                    transfer::push(&mut loan, &repository, &address, &updates, risk).await
                }
                Errand::Sign(commit) => sign::sign(&mut loan, &repository, &commit).await,
            }
        })
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn failed(error: impl std::error::Error) -> Error {
    Error::failed(&error)
}

fn refused(ToolResult { outcome, text, .. }: ToolResult) -> Error {
    Error::new(if outcome == Outcome::Denied { ErrorKind::Denied } else { ErrorKind::Failed }, text)
}

/// Whether it is the whole id of one of git's objects.
pub fn is_object_id(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
