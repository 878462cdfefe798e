//! The lines of a session's log.

use std::path::PathBuf;

use palisade_history::window::Step;
use palisade_model::{Item, Usage};
use palisade_policy::{Exposure, Profile};
use palisade_runtime::Shown;
use palisade_store::Format;
use serde::{Deserialize, Serialize};

use crate::Mode;
use crate::prompt::Prefix;

/// What a log starts with.
pub const FORMAT: Format = Format { name: "palisade-session", version: 1 };

/// One line.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each case documents its fields")]
pub enum Record {
    /// What requests start with from here on.
    Prefix(Prefix),
    /// The profile from here on. The next message tells the model.
    Profile { profile: Profile },
    /// The mode from here on. The next message tells the model.
    Mode { mode: Mode },
    /// The further folders from here on. The next message tells the model.
    Folders { paths: Vec<PathBuf> },
    /// The mark against prompt injection from here on. It comes before the result that set it.
    Exposure(Exposure),
    /// One request was answered.
    Spent(Usage),
    /// This goes to the model with the next message.
    Note { text: String },
    /// What the user typed for the turn that has just begun, where the model is sent something else.
    Typed { turn: u64, text: String },
    /// What has been added since the last reply was too long, and only its start is sent.
    Shortened,
    /// Less of the history is sent from here on.
    Compacted(Step),
    /// The conversation is as it was before turn `to`. No turn up to `last` has its number used again.
    Rewound { to: u64, last: u64 },
    /// One more of the conversation, with the versions of the files that it shows.
    Item {
        turn: u64,
        item: Item,
        #[serde(default, skip_serializing_if = "Shown::is_empty")]
        shown: Shown,
    },
}
