//! The log of steps: what each command, and each undo, changed.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use palisade_store::{Contents, Digest, Format, Journal, Log, Previous, Project, Result};
use serde::{Deserialize, Serialize};

use crate::entry::{ANY_MODE, Entry, Name};
use crate::failed;

pub(crate) const FORMAT: Format = Format { name: "palisade-steps", version: 1 };
pub(crate) const STEPS: &str = "steps";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    /// A file tool. These come from its own journal.
    Tool,
    Command,
    /// A command whose end was not seen, so that later changes are mixed with its own.
    Interrupted,
    /// Anything at all, between calls, while a command's process was still running.
    Background,
    /// These two are logged before they act, and the next two once they are complete.
    Undo {
        id: u64,
        turns: Vec<u64>,
    },
    Redo {
        id: u64,
    },
    Undone {
        id: u64,
        turns: Vec<u64>,
    },
    Redone {
        id: u64,
    },
}

/// Whose changes they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) session: String,
    pub(crate) turn: u64,
    pub(crate) call: String,
    pub(crate) cause: Cause,
    pub(crate) started: Timestamp,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The log adds it.
    #[serde(skip_serializing)]
    pub(crate) time: Timestamp,
    pub(crate) step: Step,
    pub(crate) changes: Vec<Change>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Change {
    /// For a ref, the git folder that `path` is in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) git: Option<Name>,
    pub(crate) path: Name,
    pub(crate) before: Option<Entry>,
    pub(crate) after: Option<Entry>,
    /// The file's other hard links, before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) twins: Vec<Name>,
    /// The file is older than the step, and came from somewhere that is not covered.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) arrived: bool,
}

impl Change {
    pub(crate) fn new(path: PathBuf, before: Option<Entry>, after: Option<Entry>) -> Self {
        Self { git: None, path: Name(path), before, after, twins: Vec::new(), arrived: false }
    }
}

/// A name for a log that no other process has.
pub(crate) fn fresh_log(folder: &Path, prefix: &str) -> PathBuf {
    folder.join(format!("{prefix}{:016x}.jsonl", fastrand::u64(..)))
}

/// Each process has a log of its own for a session, so that none waits for another's lock.
pub(crate) struct Writer {
    folder: PathBuf,
    open: Option<(String, Log)>,
}

impl Writer {
    pub(crate) fn new(project: &Project) -> Self {
        Self { folder: project.journal_path().join(STEPS), open: None }
    }

    pub(crate) fn append(&mut self, step: Step, changes: Vec<Change>) -> Result<()> {
        self.open.take_if(|(session, log)| *session != step.session || !log.path().exists());
        let (_, log) = self.open.get_or_insert_with(|| {
            (step.session.clone(), Log::new(fresh_log(&self.folder, &format!("{}.", step.session)), FORMAT))
        });
        log.append(&Record { time: Timestamp::now(), step, changes }).map(drop)
    }
}

/// All that a folder of the store holds. One that is not there holds nothing.
pub(crate) fn inside(folder: &Path) -> Result<Vec<PathBuf>> {
    match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .map_err(failed("list", folder)),
    }
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    crate::reach::present(std::fs::remove_file(path)).map(drop).map_err(failed("remove", path))
}

/// The file tools' journals and the logs of steps, each with its session.
pub(crate) fn logs(project: &Project) -> Result<Vec<(String, PathBuf)>> {
    let folder = project.journal_path();
    let named = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_suffix(".jsonl")?;
        Some((name.split('.').next()?.to_owned(), path))
    };
    Ok([inside(&folder)?, inside(&folder.join(STEPS))?].concat().into_iter().filter_map(named).collect())
}

/// A file tool's write.
#[derive(Deserialize)]
struct Written {
    time: Timestamp,
    turn: u64,
    call: String,
    path: PathBuf,
    before: Option<Previous>,
    after: Option<Digest>,
    #[serde(default)]
    folders: Vec<PathBuf>,
}

pub(crate) fn read(session: &str, log: &Path) -> Result<Contents<Record>> {
    if log.parent().is_some_and(|folder| folder.ends_with(STEPS)) {
        return Log::read(log.to_owned(), FORMAT);
    }
    let record = |Written { time, turn, call, path, before, after, folders }| {
        let mode = before.as_ref().map_or(ANY_MODE, |before| before.mode);
        let before = before.map(|Previous { digest, mode, .. }| Entry::File { digest, mode });
        let made = folders
            .into_iter()
            .map(|folder| Change::new(folder, None, Some(Entry::Folder { mode: ANY_MODE })));
        let changes = made
            .chain([Change::new(path, before, after.map(|digest| Entry::File { digest, mode }))])
            .collect();
        Record {
            time,
            step: Step { session: session.to_owned(), turn, call, cause: Cause::Tool, started: time },
            changes,
        }
    };
    let Contents { records, damaged } = Journal::read(log)?;
    Ok(Contents { records: records.into_iter().map(record).collect(), damaged })
}
