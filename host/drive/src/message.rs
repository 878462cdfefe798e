//! What a front end and a session say to each other.

use std::path::PathBuf;

use palisade_conversation::{Ending, Event, Kind, Mode};
use palisade_model::Image;
use palisade_policy::Profile;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Choice;

/// From a user.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    /// What they have typed. It can be a `/command`, and can name files with `@`.
    pub text: String,
    /// Text that goes after it, less any secret file's values, such as a selection or an attached file.
    pub context: Vec<String>,
    /// Checked when they arrive.
    pub images: Vec<Image>,
}

/// An answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "answer", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each case documents its fields")]
pub enum Reply {
    /// Allow it this time.
    Once,
    /// Allow it from now on in this project, if it can last.
    Always,
    /// Refuse it. The model is told the reason.
    Reject {
        #[serde(default)]
        reason: String,
    },
    /// Run this command in its place.
    Edit { command: String },
    /// In a review, write the files with these paths, and reject the others for the reason.
    Files {
        accept: Vec<String>,
        #[serde(default)]
        reason: String,
    },
}

/// What a call waits for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Question {
    /// What its answer names it by.
    pub number: u64,
    /// The id of the call that waits.
    pub call: String,
    /// What would be allowed, whole. Parts of it are a model's or a plugin's words.
    pub text: String,
    /// Whether `always` is an answer.
    pub can_last: bool,
    /// The command, if `edit` is an answer.
    pub command: Option<String>,
    /// The changes, if it is a review.
    pub files: Vec<Proposed>,
}

/// A change to one file, such as one that waits for review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Proposed {
    /// Relative to the workspace.
    pub path: String,
    /// What the file holds, unless it is new.
    pub before: Option<String>,
    /// What it would hold, unless it would be removed.
    pub after: Option<String>,
    /// Unified hunks, unless it is binary or huge.
    pub diff: Option<String>,
}

/// A `/command`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Verb {
    /// Without its slash.
    pub name: String,
    /// What can follow it.
    pub hint: String,
    /// What it does.
    pub about: String,
}

/// What is in force in a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Terms {
    /// As a choice would name it.
    pub model: String,
    /// The effort, if one has been chosen.
    pub effort: Option<String>,
    /// `agent`, `ask` or `plan`.
    #[schema(value_type = String)]
    pub mode: Mode,
    /// `off`, `each` or `set`.
    pub review: String,
    /// `restricted`, `standard` or `trusted`.
    #[schema(value_type = String)]
    pub profile: Profile,
}

/// A session that has started.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ready {
    /// What it is stored under, from its first turn on.
    pub id: String,
    /// As it starts.
    pub terms: Terms,
    /// What a message can start with.
    pub verbs: Vec<Verb>,
}

/// What is answered at once, even during a turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each case documents its fields")]
pub enum Ask {
    /// Gives the [`Terms`]. A mode, a profile or a review holds from the next turn.
    Choose(Choice),
    /// Adds a message's text to the turn that runs, and fails if none does.
    Steer(Message),
    /// Gives the conversation so far, as a list of [`Past`]. Turns that have been rewound are left out.
    History,
    /// Gives the names of the models that can be chosen, with the one in use first.
    Models,
    /// Gives the tokens that a request can have, or null.
    Window,
    /// Gives why the model is not to see the file at this absolute path, or null.
    Withheld(PathBuf),
}

/// One step of a stored conversation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Past {
    /// What the user wrote.
    Said(String),
    /// A picture that they sent with it.
    Shown(Image),
    /// A reply's text, or a call's start or end.
    Event(Kind),
}

/// Whether a stored message is rules, notes or files, which the model was given and no front end showed.
pub fn is_background(text: &str) -> bool {
    palisade_rules::is_rules(text)
        || palisade_workflow::starter::is_pack(text)
        || palisade_memory::is_notes(text)
        || text.starts_with(palisade_workflow::attach::OPENING)
}

/// From a front end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    /// Runs a turn or a command, after those that were sent before. Each has one [`Report::Ended`].
    Prompt(Message),
    /// Answers the question with this number.
    Answer(u64, Reply),
    /// Stops the turn, and the prompts that wait.
    Cancel,
    /// With a number for its [`Report::Told`].
    Ask(u64, Ask),
    /// Answers the [`Errand`](crate::Errand) with this number: with the buffer's text for a read, or with why it has failed.
    Ran(u64, Result<String, String>),
}

/// From a session.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each case documents its fields")]
pub enum Report {
    /// First, or else why there is no session, with the exit status for that. The driver takes it.
    Started(Result<Ready, (u8, String)>),
    /// The driver takes this too.
    Told(u64, Result<Value, String>),
    /// As `run --json` prints it.
    Event(Event),
    /// Follows an `approval_needed` event, if the session is attended. It lapses when its call or its prompt ends.
    Question(Question),
    /// What the host has to say outside the events.
    Notice(String),
    /// A prompt is over, after all its events. One that could not begin has no events, and its cause.
    Ended { ending: Ending, cause: Option<String> },
}
