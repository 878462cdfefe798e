//! A conversation and its log. Each item is on disk before anything acts on it.

use std::path::PathBuf;

use palisade_conversation::prompt::Terms;
use palisade_conversation::record::{FORMAT, Record};
use palisade_conversation::{Thread, damage};
use palisade_model::{Item, Usage};
use palisade_policy::{Exposure, Profile};
use palisade_runtime::Shown;
use palisade_store::{Contents, Log, Project, Result, SessionId};

use crate::Mode;

/// A new or resumed session, which dereferences to its conversation. It holds the lock on its log.
pub struct Session {
    pub(crate) id: SessionId,
    pub(crate) thread: Thread,
    pub(crate) exposure: Exposure,
    pub(crate) terms: Terms,
    pub(crate) spent: Usage,
    pub(crate) warned_of_spending: bool,
    log: Log,
    /// What could not be read when it was resumed.
    pub notices: Vec<String>,
}

impl std::ops::Deref for Session {
    type Target = Thread;

    fn deref(&self) -> &Thread {
        &self.thread
    }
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
        let mut session = Self::fresh(project);
        session.thread.turn = turn.saturating_sub(1);
        session
    }

    /// Takes a session up where it stopped.
    pub fn open(project: &Project, id: SessionId) -> Result<Self> {
        let (log, Contents { records, damaged }) = Log::open(project.session_path(&id), FORMAT)?;
        let mut session = Self::with(id, log);
        session.notices.extend(damage(session.log.path(), &damaged));
        session.replay(records);
        if !damaged.is_empty() {
            session.exposure.mark.get_or_insert("a damaged log, which may have lost its mark".to_owned());
        }
        Ok(session)
    }

    fn with(id: SessionId, log: Log) -> Self {
        let (thread, exposure, terms, spent, notices) = Default::default();
        Self { id, thread, exposure, terms, spent, warned_of_spending: false, log, notices }
    }

    fn replay(&mut self, records: Vec<Record>) {
        (self.terms, self.spent) = Default::default();
        self.thread.clear();
        standing(records).into_iter().for_each(|record| self.apply(record.settled()));
    }

    /// What it is stored under.
    pub fn id(&self) -> &SessionId {
        &self.id
    }

    /// The profile that it had last.
    pub fn profile(&self) -> Profile {
        self.terms.profile
    }

    /// The mode that it had last.
    pub fn mode(&self) -> Mode {
        self.terms.mode
    }

    /// The further folders that it had last.
    pub fn folders(&self) -> &[PathBuf] {
        &self.terms.folders
    }

    /// Keeps something to tell the model with the next message.
    pub fn tell(&mut self, text: String) -> Result<()> {
        if self.turn == 0 {
            self.thread.notes.push(text);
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
            Record::Profile { profile } => self.terms.profile = profile,
            Record::Mode { mode } => self.terms.mode = mode,
            Record::Folders { paths } => self.terms.folders = paths,
            Record::Exposure(exposure) => self.exposure = exposure,
            Record::Spent(usage) => self.spent += usage,
            other => self.thread.apply(other, &self.terms),
        }
    }
}

/// The records that still count. A rewind does not give money back, widen a profile or make a stranger's text unread.
fn standing(records: Vec<Record>) -> Vec<Record> {
    let outlasts_rewind = |record: &Record| {
        !matches!(
            record,
            Record::Item { .. }
                | Record::Typed { .. }
                | Record::Note { .. }
                | Record::Shortened
                | Record::Compacted(_)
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
