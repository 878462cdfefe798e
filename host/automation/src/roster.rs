//! What the user has switched on and set in one project, and how far each automation has got. It is in the data
//! folder, where no project's file and no tool can change it.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use palisade_store::{Digest, Document, Error, Project, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Schedule;

/// A clock that is put back by less than this repeats no run.
const DRIFT: SignedDuration = SignedDuration::from_hours(24);

/// One automation's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The source of the skill that is switched on. Another skill that takes its name is not.
    pub enabled: Option<String>,
    /// That skill as it was then. A bundled one has none, as it changes only with Palisade.
    pub digest: Option<Digest>,
    /// Its schedule's times up to this one are dealt with.
    pub since: Timestamp,
    /// When it last started.
    pub last: Option<Timestamp>,
    /// Whether that run has not reported.
    pub running: bool,
    /// The queued task whose answer is still to come.
    pub task: Option<String>,
    /// What the user has set here.
    pub options: Map<String, Value>,
}

impl Entry {
    /// Whether a time has come that is not dealt with.
    pub fn is_due(&self, schedule: &Schedule, now: &ZonedDateTime) -> bool {
        // A clock that was once far ahead must not put it off until then.
        let was_ahead = self.since.duration_since(now.timestamp()) > DRIFT;
        self.enabled.is_some() && (was_ahead || schedule.is_due(self.since, now))
    }
}

/// Any number of processes can use one at once.
#[derive(Clone, Debug)]
pub struct Roster {
    document: Document,
    locks: PathBuf,
}

impl Roster {
    /// It touches nothing yet.
    pub fn of(project: &Project) -> Self {
        let document = Document { path: project.path("automations.json"), field: "automations" };
        Self { document, locks: project.path("automations") }
    }

    /// By name.
    pub fn entries(&self) -> Result<BTreeMap<String, Entry>> {
        self.document.read()
    }

    /// The default if it has none.
    pub fn entry(&self, name: &str) -> Result<Entry> {
        Ok(self.entries()?.remove(name).unwrap_or_default())
    }

    /// Changes one as it is now.
    pub fn change(&self, name: &str, change: impl FnOnce(&mut Entry)) -> Result<()> {
        let change = |entries: &mut BTreeMap<String, Entry>| {
            change(entries.entry(name.to_owned()).or_default());
            Ok(())
        };
        self.document.change(change).map(drop)
    }

    /// While the file is open, no other process runs this one. `None` if one does.
    pub fn hold(&self, name: &str) -> Result<Option<File>> {
        palisade_store::create_folder(&self.locks)?;
        let path = self.locks.join(format!("{:.16}.lock", Digest::of(name.as_bytes())));
        let hold = || {
            let file = File::create(&path)?;
            match file.try_lock() {
                Ok(()) => Ok(Some(file)),
                Err(TryLockError::WouldBlock) => Ok(None),
                Err(TryLockError::Error(error)) => Err(error),
            }
        };
        hold().map_err(|source: io::Error| Error::Io { verb: "lock", path, source })
    }
}
