//! What a front end tells the agent.

use std::path::PathBuf;

use palisade_history::window::Context;
use palisade_model::Image;
use palisade_policy::{Profile, Review};
use palisade_runtime::Answer;
use tokio::sync::mpsc;

use crate::Mode;

/// What a front end can ask.
#[derive(Clone, Debug)]
pub enum Command {
    /// Run a turn. During one, it waits.
    Prompt {
        /// What the model is sent.
        text: String,
        /// The command that the user typed, where the text stands for one.
        typed: Option<String>,
    },
    /// Change the session's ceiling. During a turn, it waits.
    SetProfile(Profile),
    /// Change the mode, which starts as `Agent`. During a turn, it waits.
    SetMode(Mode),
    /// Send a picture with the next prompt.
    Attach(Image),
    /// Tell the model this with the next prompt. No event follows.
    Tell(String),
    /// Change when writes reach the disk. No event follows.
    SetReview(Review),
    /// Ask about the changes that wait, as after a turn that stopped short. During a turn, it waits.
    Review {
        /// Even if the user has left that very question unanswered.
        again: bool,
    },
    /// Give the session these further folders, which its surroundings have opened, and tell the model. No event follows.
    SetFolders(Vec<PathBuf>),
    /// Take the conversation back to before this turn. During a turn, it waits.
    Rewind {
        /// The first turn to go.
        turn: u64,
    },
    /// Summarise all but the last reply. During a turn, it waits.
    Compact,
    /// Send what the model's window holds. During a turn, it waits.
    Measure(mpsc::UnboundedSender<Context>),
    /// Answer an `ApprovalNeeded`.
    Answer(u64, Answer),
    /// Stop the turn, and forget the prompts that wait.
    Cancel,
    /// Stop the turn, and end.
    Close,
}
