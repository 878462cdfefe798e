//! The conversation that a session's records add up to. The session itself keeps those that bear on
//! authority: its profile, mode, folders, mark and spending.

use std::path::Path;

use palisade_history as history;
use palisade_model::{Block, Item};
use palisade_runtime::Shown;

use crate::prompt::{Prefix, Terms};
use crate::record::Record;

/// What the model has been sent, and what it is about to be.
#[derive(Default)]
pub struct Thread {
    /// The number of its last turn, which is 0 before the first.
    pub turn: u64,
    /// The conversation, as it is sent.
    pub items: Vec<Item>,
    /// The message that began the last turn.
    pub request: String,
    typed: Option<String>,
    asked_in: u64,
    /// The versions of files that the model has seen.
    pub shown: Shown,
    /// What the last request started with.
    pub prefix: Option<Prefix>,
    /// The terms that the model knows of.
    pub told: Terms,
    /// What goes with the next message.
    pub notes: Vec<String>,
}

impl Thread {
    /// The conversation, as it is sent.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The message that began its last turn, as the user typed it.
    pub fn typed(&self) -> &str {
        self.typed.as_ref().unwrap_or(&self.request)
    }

    /// The origin of the model that it had last.
    pub fn model(&self) -> Option<&str> {
        self.prefix.as_ref().map(|prefix| prefix.model.as_str())
    }

    /// Before its records are applied anew. No turn's number is used again.
    pub fn clear(&mut self) {
        *self = Self { turn: self.turn, prefix: self.prefix.take(), ..Self::default() };
    }

    /// A message of the user's, and after it all that the model has yet to hear of.
    pub fn with_news(&self, mut text: String, terms: &Terms) -> String {
        let notes = self.notes.iter().map(|note| format!("[{note}]"));
        text.extend(terms.news(&self.told).chain(notes).map(|note| format!("\n\n{note}")));
        text
    }

    /// Takes in a record that was made under these terms.
    pub fn apply(&mut self, record: Record, terms: &Terms) {
        match record {
            Record::Prefix(prefix) => self.prefix = Some(prefix),
            Record::Note { text } => self.notes.push(text),
            Record::Typed { text, .. } => self.typed = Some(text),
            Record::Rewound { last, .. } => self.turn = self.turn.max(last),
            Record::Shortened => history::shorten_additions(&mut self.items, history::SHORTENED_BYTES),
            Record::Compacted(step) => {
                // As it was when the step was chosen.
                history::repair(&mut self.items);
                step.apply(&mut self.items);
            }
            Record::Item { turn, item, shown } => {
                if let (Item::User { text }, true) = (&item, turn > self.asked_in) {
                    (self.request, self.asked_in, self.told) = (text.clone(), turn, terms.clone());
                    self.typed = None;
                    self.notes.clear();
                }
                self.turn = self.turn.max(turn);
                self.items.push(item);
                self.shown.extend(shown);
            }
            Record::Profile { .. } | Record::Mode { .. } | Record::Folders { .. } => {}
            Record::Exposure(_) | Record::Spent(_) => {}
        }
    }
}

impl Record {
    /// One from a log, with any calls in it made fit to be sent again.
    #[must_use]
    pub fn settled(mut self) -> Self {
        if let Self::Item { item: Item::Assistant(reply), .. } = &mut self {
            for block in &mut reply.blocks {
                if let Block::Call(call) = block {
                    call.settle();
                }
            }
        }
        self
    }
}

/// What to tell the user, if any lines of a log could not be read.
pub fn damage(log: &Path, lines: &[usize]) -> Option<String> {
    let first = lines.first()?;
    let more = match lines.len() {
        1 => String::new(),
        count => format!(", and {} more,", count - 1),
    };
    Some(format!("Line {first}{more} of {} could not be read; the session goes on without.", log.display()))
}
