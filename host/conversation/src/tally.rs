//! How a turn stands: whether the model is asked again, and how its end is worded.

use std::collections::BTreeSet;

use palisade_model::{Model, Stop, Usage};
use palisade_policy::Need;
use palisade_runtime::{Outcome, causes};

use crate::Ending;

/// The share of the spending limit from which a cheaper model is suggested.
pub const NEAR_LIMIT: f64 = 0.8;
/// Parts the needs in the cause of a refused turn.
pub const NEXT_NEED: &str = ".\nAlso, ";
const MAX_CUT_REPLIES: u32 = 3;
const MAX_REMINDERS: u32 = 2;

/// Why a turn ended before the model had finished.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Halt {
    #[error("the user interrupted the turn")]
    Interrupted,
    #[error(
        "the session has cost ${spent:.2}, and its limit is ${limit:.2}; go on with a free model, or --continue with a higher --spending-limit"
    )]
    Spent { spent: f64, limit: f64 },
    #[error(
        "the reply was cut off at the model's output limit, or at the end of its context; tell it to go on"
    )]
    Length,
    #[error("the provider refused to go on with the reply")]
    Withheld,
    #[error("the model gave an empty reply")]
    Empty,
    #[error(
        "the model keeps writing tool calls in a form that cannot be read; try another, or its native calls"
    )]
    Garbled,
    #[error("{1}")]
    Advised(Ending, String),
    #[error(transparent)]
    Model(#[from] palisade_model::Error),
    #[error("the session cannot be saved")]
    Store(#[from] palisade_store::Error),
}

impl Halt {
    fn ending(&self) -> Ending {
        match self {
            Self::Advised(ending, _) => *ending,
            Self::Interrupted => Ending::Interrupted,
            Self::Spent { .. } | Self::Length => Ending::Limit,
            Self::Withheld | Self::Empty | Self::Garbled | Self::Model(_) | Self::Store(_) => Ending::Failed,
        }
    }
}

/// What follows a reply and its calls.
pub enum Next {
    /// Another request.
    Ask,
    /// The same, after this message on how to write a call.
    Remind(&'static str),
    /// The model has given its answer.
    Finish,
}

/// What is known of a turn so far.
#[derive(Default)]
pub struct Tally {
    /// By its requests.
    pub usage: Usage,
    /// The text of the reply that is being streamed.
    pub streamed: String,
    has_called: bool,
    /// The tools that the fence refused, and that have not succeeded since.
    refused: BTreeSet<String>,
    cut_in_a_row: u32,
    reminded: u32,
}

impl Tally {
    /// Counts a call that has ended.
    pub fn note(&mut self, tool: &str, outcome: Outcome) {
        self.has_called = true;
        match outcome {
            Outcome::Ok => drop(self.refused.remove(tool)),
            Outcome::Denied | Outcome::Blocked => drop(self.refused.insert(tool.to_owned())),
            Outcome::Failed | Outcome::TimedOut | Outcome::Limit | Outcome::Interrupted => {}
        }
    }

    /// Once a reply's calls have run.
    pub fn after_reply(
        &mut self,
        stop: Stop,
        reminder: Option<&'static str>,
        is_empty: bool,
        calls: usize,
    ) -> Result<Next, Halt> {
        self.cut_in_a_row = if stop == Stop::Length { self.cut_in_a_row + 1 } else { 0 };
        self.reminded = if reminder.is_some() { self.reminded + 1 } else { 0 };
        match stop {
            Stop::Finished if self.reminded > MAX_REMINDERS => Err(Halt::Garbled),
            Stop::Finished if let Some(reminder) = reminder => Ok(Next::Remind(reminder)),
            Stop::Refused => Err(Halt::Withheld),
            Stop::Length if calls == 0 || self.cut_in_a_row == MAX_CUT_REPLIES => Err(Halt::Length),
            // After work, models often have nothing to add. In place of any, it is a failure.
            Stop::Finished if is_empty && !self.has_called => Err(Halt::Empty),
            Stop::Finished if calls == 0 => Ok(Next::Finish),
            Stop::Finished | Stop::Length | Stop::Dropped => Ok(Next::Ask),
        }
    }

    /// What closes, in the model's place, a turn that has stopped short.
    pub fn last_words(&self, halt: &Halt) -> String {
        let why = if let Halt::Model(_) = halt { "the request failed".to_owned() } else { halt.to_string() };
        format!("{}\n[Stopped: {why}.]", self.streamed).trim_start().to_owned()
    }

    /// How the turn has ended, and why. `unasked` is all that nobody was there to approve.
    pub fn ending(&self, halt: Option<Halt>, unasked: BTreeSet<Need>) -> (Ending, Option<String>) {
        match halt {
            Some(halt) => (halt.ending(), Some(causes(&halt))),
            None if !unasked.is_empty() => {
                let needs = unasked.iter().map(|need| format!("{need} needs approval; {}", need.way_out()));
                (Ending::Refused, Some(Vec::from_iter(needs).join(NEXT_NEED)))
            }
            None if self.refused.is_empty() => (Ending::Done, None),
            None => {
                let tools = Vec::from_iter(self.refused.iter().cloned()).join(", ");
                let cause = format!("{tools} was denied or blocked, and did not succeed afterwards");
                (Ending::Refused, Some(cause))
            }
        }
    }
}

/// What to tell the user, if a session that has spent so much is near its limit.
pub fn spending_warning(spent: Usage, model: &Model) -> Option<String> {
    let (spent, limit) = spent.cost_usd.zip(model.spending_limit())?;
    (NEAR_LIMIT * limit..limit).contains(&spent).then(|| {
        let cheaper = model.cheaper().map(|name| format!(" `/model {name}` costs less."));
        format!(
            "This session has cost ${spent:.2} of its limit of ${limit:.2}.{}",
            cheaper.unwrap_or_default()
        )
    })
}
