//! What the agent tells a front end. `run --json` prints these as they are.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use palisade_model::{Argument, Progress, Stop, Usage};
use palisade_policy::{Need, Profile};
use palisade_runtime::{Outcome, causes};
use palisade_store::SessionId;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::Mode;

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// What.
    #[serde(flatten)]
    pub kind: Kind,
    /// Counts this agent's events from 1, with no gaps.
    pub seq: u64,
    /// Counts the session's turns from 1. Between turns, it is the last one.
    pub turn: u64,
}

/// The kinds of event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs, reason = "docs/cli.md describes each field")]
pub enum Kind {
    /// Always first.
    SessionStarted { session: SessionId, resumed: bool, model: String, profile: Profile },
    /// The user has asked something.
    TurnStarted { prompt: String },
    /// What the user has sent during the turn goes to the model now.
    Steered { text: String },
    /// More of a reply.
    Text { text: String },
    /// More of the model's reasoning.
    Reasoning { text: String },
    /// The model is writing calls.
    Calling { bytes: usize },
    /// More of one of their arguments.
    Argument(Argument),
    /// The model has been silent for this long.
    Waiting { seconds: u64 },
    /// A request failed and will be sent again. The text since the last `Reply` is void.
    Retry { attempt: u32, delay_ms: u64, cause: String },
    /// A model has failed, and the next is asked. The text since the last `Reply` is void.
    Failover { from: String, to: String, cause: String },
    /// A whole reply.
    Reply { text: String, calls: usize, stop: Stop, usage: Usage },
    /// A call begins, or is about to be refused.
    ToolStarted { id: String, tool: String, arguments: Value },
    /// Live text from a call.
    ToolOutput { id: String, text: String },
    /// A call has written a file.
    FileChanged { id: String, path: String, diff: Option<String> },
    /// A call waits for `Command::Answer` with this `question`. Headless, it is refused at once.
    ApprovalNeeded { id: String, question: u64, need: Need, text: String },
    /// Every call that starts finishes, in the order in which they started.
    ToolFinished { id: String, tool: String, outcome: Outcome, text: String },
    /// The next request does not extend the last one, so the provider's cache will miss.
    PrefixReset { reason: Cow<'static, str> },
    /// A compaction asks for a summary. It can take several.
    Summarising,
    /// That request has its reply.
    Summarised { stop: Stop, usage: Usage },
    /// The history has been made smaller, by these estimates of its tokens. `Command::Compact` ends with one that is `asked`.
    Compacted { before: u64, after: u64, asked: bool },
    /// The changes that waited have been put to the user, if anybody is there. `Command::Review` ends with one that is `asked`.
    Reviewed { written: Vec<String>, waiting: usize, asked: bool },
    /// `Command::Rewind` has ended. There is no turn if it failed.
    Rewound { to: Option<u64> },
    /// The session's ceiling has changed.
    ProfileChanged { profile: Profile },
    /// So has its mode.
    ModeChanged { mode: Mode },
    /// A command that checks the work has ended. It has passed if there is no `failure`.
    Checked {
        by: Cow<'static, str>,
        command: String,
        failure: Option<Cow<'static, str>>,
        detail: Option<String>,
        tests_changed: Vec<String>,
        tests_removed: Vec<String>,
    },
    /// Something that the user should know.
    Notice { text: String },
    /// Every turn that starts finishes.
    TurnFinished { outcome: Ending, cause: Option<String>, usage: Usage, session_usage: Usage },
}

impl From<Progress<'_>> for Kind {
    fn from(progress: Progress<'_>) -> Self {
        match progress {
            Progress::Text(text) => Self::Text { text: text.to_owned() },
            Progress::Reasoning(text) => Self::Reasoning { text: text.to_owned() },
            Progress::Calling(bytes) => Self::Calling { bytes },
            Progress::Argument(argument, _) => Self::Argument(argument),
            Progress::Silent(time) => Self::Waiting { seconds: time.as_secs() },
            Progress::Notice(text) => Self::Notice { text: text.to_owned() },
            Progress::Failover { from, to, cause } => {
                Self::Failover { from: from.to_owned(), to: to.to_owned(), cause: causes(cause) }
            }
            Progress::Retry { attempt, delay, cause } => {
                Self::Retry { attempt, delay_ms: delay.as_millis() as u64, cause: causes(cause) }
            }
        }
    }
}

/// The name of the argument that says most about a call, if it has one.
pub fn subject(arguments: &Value) -> Option<&'static str> {
    ["command", "pattern", "query", "path", "url"].into_iter().find(|name| arguments[name].is_string())
}

/// The ways that a turn can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The model gave its answer.
    Done,
    /// The model or the session log failed.
    Failed,
    /// The model gave its answer, but the fence refused a tool that did not succeed afterwards.
    Refused,
    /// A limit stopped the work.
    Limit,
    /// The user did.
    Interrupted,
}

/// Numbers events and sends them, from any task.
#[derive(Clone)]
pub struct Emitter {
    /// The turn that they belong to.
    pub turn: u64,
    outlet: Arc<Mutex<(u64, mpsc::UnboundedSender<Event>)>>,
}

impl Emitter {
    /// It and its clones count from 1 together.
    pub fn new(turn: u64, sender: mpsc::UnboundedSender<Event>) -> Self {
        Self { turn, outlet: Arc::new(Mutex::new((0, sender))) }
    }

    /// Sends a `Notice`.
    pub fn notice(&self, text: impl Into<String>) {
        self.emit(Kind::Notice { text: text.into() });
    }

    /// Sends the next event.
    pub fn emit(&self, kind: Kind) {
        let (seq, sender) = &mut *self.outlet.lock().unwrap_or_else(PoisonError::into_inner);
        *seq += 1;
        // A front end that has gone has also closed the commands, which ends the turn.
        drop(sender.send(Event { kind, seq: *seq, turn: self.turn }));
    }
}
