//! A question that waits for a person, and who may give which answer.

use jiff::Timestamp;
use palisade_drive::{Proposed, Question, Reply};
use palisade_policy::Need;
use serde::Serialize;
use utoipa::ToSchema;

use crate::User;
use crate::error::{Error, Result};

/// What a call in a session or a task waits for.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub(crate) struct Approval {
    pub(crate) id: String,
    pub(crate) session: Option<String>,
    pub(crate) task: Option<String>,
    pub(crate) time: Timestamp,
    /// The id of the call that waits.
    pub(crate) call: String,
    /// What would be allowed. Parts of it are a model's or a plugin's words.
    text: String,
    /// The same as data, to word in another language. Its one key is its kind, and more kinds can be added. A review has none.
    #[schema(value_type = Option<Value>)]
    need: Option<Need>,
    /// Whether `always` is an answer.
    can_last: bool,
    /// The command, if `edit` is an answer.
    command: Option<String>,
    /// Whether anybody else can only reject it.
    owner_only: bool,
    /// The changes, if it is a review, to which `files` is an answer.
    files: Vec<ProposedFile>,
    #[serde(skip)]
    pub(crate) number: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
struct ProposedFile {
    path: String,
    change: Change,
    /// Unified hunks, unless it is binary or huge.
    diff: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Change {
    Added,
    Changed,
    Removed,
}

/// Whether allowing it stays inside the sandbox and the session's roles, and lends nothing of the owner's: their
/// machine's ports and files, secrets, keys, connections or notes. A kind that is not listed here is the owner's.
fn is_confined(need: &Need) -> bool {
    match need {
        Need::Host(_) | Need::NewHost(_) | Need::Review(_) | Need::Onward(_) => true,
        Need::Command(_) | Need::Destruction { .. } | Need::Unreviewed(_) => true,
        Need::Own { need, .. } => is_confined(need),
        _ => false,
    }
}

impl Approval {
    pub(crate) fn new(id: String, question: Question, need: Option<Need>) -> Self {
        let Question { number, call, text, can_last, command, files } = question;
        // A task's review comes without its need.
        let confined = need.as_ref().map_or(!files.is_empty(), is_confined);
        let file = |Proposed { path, before, after, diff }| {
            let change = match (before, after) {
                (None, Some(_)) => Change::Added,
                (Some(_), None) => Change::Removed,
                _ => Change::Changed,
            };
            ProposedFile { path, change, diff }
        };
        let (files, time) = (files.into_iter().map(file).collect(), Timestamp::now());
        Self {
            id,
            session: None,
            task: None,
            time,
            call,
            text,
            // That has the files' bytes, unscrubbed.
            need: need.filter(|need| !matches!(need, Need::Review(_))),
            can_last,
            command,
            owner_only: !confined,
            files,
            number,
        }
    }

    /// Fails unless the answer fits, and is this user's to give.
    pub(crate) fn admit(&self, user: &User, reply: &Reply) -> Result<()> {
        let unfit = |cause: &str| Err(Error::Invalid(cause.to_owned()));
        match reply {
            Reply::Reject { .. } => Ok(()),
            _ if self.owner_only && !user.is_owner() => {
                Err(Error::Forbidden("only the owner can allow that; you can reject it".to_owned()))
            }
            Reply::Always if !user.is_owner() => {
                Err(Error::Forbidden("only the owner can allow something for good; answer `once`".to_owned()))
            }
            Reply::Always if !self.can_last => unfit("that cannot be allowed for good; answer `once`"),
            Reply::Edit { .. } if self.command.is_none() => unfit("there is no command to edit"),
            Reply::Edit { command } if command.trim().is_empty() => unfit("the command is empty"),
            Reply::Files { .. } if self.files.is_empty() => {
                unfit("`files` answers a review, and this is none")
            }
            Reply::Files { accept, .. }
                if !accept.iter().all(|path| self.files.iter().any(|file| file.path == *path)) =>
            {
                unfit("`accept` names a file that is not in the review")
            }
            Reply::Once | Reply::Always | Reply::Edit { .. } | Reply::Files { .. } => Ok(()),
        }
    }
}

/// Its kind, without any of the user's text.
pub(crate) fn word(reply: &Reply) -> &'static str {
    match reply {
        Reply::Once => "once",
        Reply::Always => "always",
        Reply::Reject { .. } => "reject",
        Reply::Edit { .. } => "edit",
        Reply::Files { .. } => "files",
    }
}
