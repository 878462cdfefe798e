//! Reads a session's log without resuming it.

use palisade_model::{Item, Usage};
use palisade_store::{Contents, Log, Project, Result, SessionId};

use crate::record::{FORMAT, Record};

/// All that a session's log holds for people: what was compacted or rewound too.
#[derive(Default)]
pub struct Transcript {
    /// Each with its turn.
    pub items: Vec<(u64, Item)>,
    /// The turns that are still in the conversation, each with its message as the user typed it.
    pub turns: Vec<(u64, String)>,
    /// By all its requests.
    pub spent: Usage,
    /// The lines that cannot be read.
    pub damaged: Vec<usize>,
}

impl Transcript {
    /// The session may be in use.
    pub fn read(project: &Project, id: &SessionId) -> Result<Self> {
        let Contents { records, damaged } = Log::read(project.session_path(id), FORMAT)?;
        let (mut whole, mut last) = (Self { damaged, ..Self::default() }, 0);
        for record in records {
            match record {
                Record::Item { turn, item, .. } => {
                    if let (Item::User { text }, true) = (&item, turn > last) {
                        whole.turns.push((turn, text.clone()));
                        last = turn;
                    }
                    whole.items.push((turn, item));
                }
                Record::Typed { turn, text } if turn == last => {
                    whole.turns.pop();
                    whole.turns.push((turn, text));
                }
                Record::Rewound { to, .. } => whole.turns.retain(|(turn, _)| *turn < to),
                Record::Spent(usage) => whole.spent += usage,
                _ => {}
            }
        }
        Ok(whole)
    }
}
