//! A conversation and its log. Each item is on disk before anything acts on it.

use palisade_model::{Block, Item};
use palisade_policy::Profile;
use palisade_runtime::Shown;
use palisade_store::{Format, Log, Project, Result, SessionId};
use serde::{Deserialize, Serialize};

use crate::prompt::Prefix;

const FORMAT: Format = Format { name: "palisade-session", version: 1 };

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Record {
    /// What requests start with from here on.
    Prefix(Prefix),
    /// The model has been told of this profile.
    Profile { profile: Profile },
    Item {
        turn: u64,
        item: Item,
        #[serde(default, skip_serializing_if = "Shown::is_empty")]
        shown: Shown,
    },
}

/// A new or resumed session. It holds the lock on its log.
pub struct Session {
    pub(crate) id: SessionId,
    pub(crate) turn: u64,
    pub(crate) items: Vec<Item>,
    pub(crate) shown: Shown,
    pub(crate) prefix: Option<Prefix>,
    pub(crate) profile: Profile,
    log: Log,
    damaged: Vec<usize>,
}

impl Session {
    /// An empty session. Nothing is stored until its first turn.
    pub fn fresh(project: &Project) -> Self {
        let id = SessionId::fresh();
        let log = Log::new(project.session_path(&id), FORMAT);
        Self::with(id, log, Vec::new())
    }

    /// The session that was used last in this project, if there is one.
    pub fn latest(project: &Project) -> Result<Option<Self>> {
        let Some(id) = project.latest_session()? else { return Ok(None) };
        let (log, contents) = Log::open(project.session_path(&id), FORMAT)?;
        let mut session = Self::with(id, log, contents.damaged);
        for mut record in contents.records {
            if let Record::Item { item: Item::Assistant(reply), .. } = &mut record {
                for block in &mut reply.blocks {
                    if let Block::Call(call) = block {
                        call.settle();
                    }
                }
            }
            session.apply(record);
        }
        Ok(Some(session))
    }

    fn with(id: SessionId, log: Log, damaged: Vec<usize>) -> Self {
        let (items, shown) = Default::default();
        Self { id, turn: 0, items, shown, prefix: None, profile: Profile::default(), log, damaged }
    }

    /// The conversation so far.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The profile that its last turn ran under.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    pub(crate) fn damage(&self) -> Option<String> {
        let first = self.damaged.first()?;
        let more = match self.damaged.len() {
            1 => String::new(),
            count => format!(", and {} more,", count - 1),
        };
        Some(format!(
            "Line {first}{more} of {} could not be read; the session goes on without.",
            self.log.path().display()
        ))
    }

    pub(crate) fn record(&mut self, record: Record) -> Result<()> {
        self.log.append(&record)?;
        self.apply(record);
        Ok(())
    }

    pub(crate) fn push(&mut self, item: Item) -> Result<()> {
        self.record(Record::Item { turn: self.turn, item, shown: Shown::new() })
    }

    fn apply(&mut self, record: Record) {
        match record {
            Record::Prefix(prefix) => self.prefix = Some(prefix),
            Record::Profile { profile } => self.profile = profile,
            Record::Item { turn, item, shown } => {
                self.turn = self.turn.max(turn);
                self.items.push(item);
                self.shown.extend(shown);
            }
        }
    }
}
