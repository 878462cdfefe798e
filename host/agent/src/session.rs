//! A conversation and its log. Each item is on disk before anything acts on it.

use std::path::PathBuf;

use palisade_conversation::prompt::{Prefix, Terms};
use palisade_conversation::record::{FORMAT, Record};
use palisade_history as history;
use palisade_model::{Block, Item, Usage};
use palisade_policy::{Exposure, Profile};
use palisade_runtime::Shown;
use palisade_store::{Contents, Log, Project, Result, SessionId};

use crate::Mode;

/// A new or resumed session. It holds the lock on its log.
pub struct Session {
    pub(crate) id: SessionId,
    /// The number of its last turn, which is 0 before the first.
    pub turn: u64,
    pub(crate) items: Vec<Item>,
    /// The message that began the last turn.
    pub(crate) request: String,
    asked_in: u64,
    pub(crate) shown: Shown,
    pub(crate) prefix: Option<Prefix>,
    pub(crate) exposure: Exposure,
    pub(crate) terms: Terms,
    /// Those that the model knows of.
    pub(crate) told: Terms,
    /// What goes with the next message.
    pub(crate) notes: Vec<String>,
    pub(crate) spent: Usage,
    pub(crate) warned_of_spending: bool,
    log: Log,
    /// What could not be read when it was resumed.
    pub notices: Vec<String>,
}

impl Session {
    /// An empty session. Nothing is stored until its first turn.
    pub fn fresh(project: &Project) -> Self {
        let id = SessionId::fresh();
        let log = Log::new(project.session_path(&id), FORMAT);
        Self::with(id, log)
    }

    /// A subagent's, whose one turn has the number of its parent's.
    pub fn within(project: &Project, turn: u64) -> Self {
        Self { turn: turn.saturating_sub(1), ..Self::fresh(project) }
    }

    /// Takes a session up where it stopped.
    pub fn open(project: &Project, id: SessionId) -> Result<Self> {
        let (log, Contents { records, damaged }) = Log::open(project.session_path(&id), FORMAT)?;
        let mut session = Self::with(id, log);
        session.notices.extend(session.damage(&damaged));
        session.replay(records);
        if !damaged.is_empty() {
            session.exposure.mark.get_or_insert("a damaged log, which may have lost its mark".to_owned());
        }
        Ok(session)
    }

    fn with(id: SessionId, log: Log) -> Self {
        let (turn, items, request, asked_in, shown, prefix) = Default::default();
        let (exposure, terms, told, notes, spent, notices) = Default::default();
        Self {
            id,
            turn,
            items,
            request,
            asked_in,
            shown,
            prefix,
            exposure,
            terms,
            told,
            notes,
            spent,
            warned_of_spending: false,
            log,
            notices,
        }
    }

    fn replay(&mut self, records: Vec<Record>) {
        (self.items, self.request, self.asked_in, self.shown) = Default::default();
        (self.terms, self.told, self.notes, self.spent) = Default::default();
        for mut record in standing(records) {
            if let Record::Item { item: Item::Assistant(reply), .. } = &mut record {
                for block in &mut reply.blocks {
                    if let Block::Call(call) = block {
                        call.settle();
                    }
                }
            }
            self.apply(record);
        }
    }

    /// What it is stored under.
    pub fn id(&self) -> &SessionId {
        &self.id
    }

    /// The conversation, as it is sent.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The message that began its last turn.
    pub fn request(&self) -> &str {
        &self.request
    }

    /// The profile that it had last.
    pub fn profile(&self) -> Profile {
        self.terms.profile
    }

    /// The mode that it had last.
    pub fn mode(&self) -> Mode {
        self.terms.mode
    }

    /// The origin of the model that it had last.
    pub fn model(&self) -> Option<&str> {
        self.prefix.as_ref().map(|prefix| prefix.model.as_str())
    }

    /// The further folders that it had last.
    pub fn folders(&self) -> &[PathBuf] {
        &self.terms.folders
    }

    /// Keeps something to tell the model with the next message.
    pub fn tell(&mut self, text: String) -> Result<()> {
        if self.turn == 0 {
            self.notes.push(text);
            return Ok(());
        }
        self.record(Record::Note { text })
    }

    /// It reads the log again, as what was compacted since that turn comes back.
    pub(crate) fn rewind(&mut self, to: u64) -> Result<()> {
        let mut records = Log::read(self.log.path().to_owned(), FORMAT)?.records;
        let (record, exposure) = (Record::Rewound { to, last: self.turn }, self.exposure.clone());
        self.log.append(&record)?;
        records.push(record);
        self.replay(records);
        self.exposure = exposure;
        Ok(())
    }

    fn damage(&self, lines: &[usize]) -> Option<String> {
        let first = lines.first()?;
        let more = match lines.len() {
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

    /// Before its first turn, there is no log to put them in.
    pub(crate) fn set_terms(&mut self, Terms { profile, mode, folders }: Terms) -> Result<()> {
        if self.turn > 0 && profile != self.terms.profile {
            self.record(Record::Profile { profile })?;
        }
        if self.turn > 0 && mode != self.terms.mode {
            self.record(Record::Mode { mode })?;
        }
        if self.turn > 0 && folders != self.terms.folders {
            self.record(Record::Folders { paths: folders })?;
        }
        Ok(())
    }

    pub(crate) fn set_exposure(&mut self, exposure: Exposure) -> Result<()> {
        if exposure == self.exposure { Ok(()) } else { self.record(Record::Exposure(exposure)) }
    }

    pub(crate) fn push(&mut self, item: Item) -> Result<()> {
        self.record(Record::Item { turn: self.turn, item, shown: Shown::new() })
    }

    fn apply(&mut self, record: Record) {
        match record {
            Record::Prefix(prefix) => self.prefix = Some(prefix),
            Record::Profile { profile } => self.terms.profile = profile,
            Record::Mode { mode } => self.terms.mode = mode,
            Record::Folders { paths } => self.terms.folders = paths,
            Record::Exposure(exposure) => self.exposure = exposure,
            Record::Spent(usage) => self.spent += usage,
            Record::Note { text } => self.notes.push(text),
            Record::Rewound { last, .. } => self.turn = self.turn.max(last),
            Record::Shortened => history::shorten_additions(&mut self.items, history::SHORTENED_BYTES),
            Record::Compacted(step) => {
                // As it was when the step was chosen.
                history::repair(&mut self.items);
                step.apply(&mut self.items);
            }
            Record::Item { turn, item, shown } => {
                if let (Item::User { text }, true) = (&item, turn > self.asked_in) {
                    (self.request, self.asked_in, self.told) = (text.clone(), turn, self.terms.clone());
                    self.notes.clear();
                }
                self.turn = self.turn.max(turn);
                self.items.push(item);
                self.shown.extend(shown);
            }
        }
    }
}

/// The records that still count. A rewind does not give money back, widen a profile or make a stranger's text unread.
fn standing(records: Vec<Record>) -> Vec<Record> {
    let outlasts_rewind = |record: &Record| {
        !matches!(
            record,
            Record::Item { .. } | Record::Note { .. } | Record::Shortened | Record::Compacted(_)
        )
    };
    let mut kept: Vec<Record> = Vec::with_capacity(records.len());
    for record in records {
        if let Record::Rewound { to, .. } = record
            && let Some(at) =
                kept.iter().position(|one| matches!(one, Record::Item { turn, .. } if *turn >= to))
        {
            let later = kept.split_off(at);
            kept.extend(later.into_iter().filter(outlasts_rewind));
        }
        kept.push(record);
    }
    kept
}
