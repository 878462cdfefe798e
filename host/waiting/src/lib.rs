//! A session's writes that wait for review. They are kept in the store alone, so a crash loses none.
//!
//! Nothing here touches the workspace. Before the runtime makes one of these writes, it shows the user
//! the content and judges the path again.

mod report;

use std::collections::BTreeMap;
use std::error::Error as _;
use std::path::{Path, PathBuf};

use palisade_store::{Digest, Document, Project, SessionId};
use serde::{Deserialize, Serialize};

pub use report::{Report, Reviewed};

/// In a session's folder under `Project::waiting_path`, for as long as any of its writes wait.
pub const WAITING_LIST: &str = "set.json";
const MAX_FILES: usize = 500;
const MAX_MIB: usize = 64;

/// Why a write cannot wait, or cannot be found again.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("{0}. Move its folder away to go on.")]
    Unreadable(String),
    #[error("what waited is missing from the store, or damaged")]
    Missing,
    #[error("{} waits for review, and a file cannot be a folder too.", .0.display())]
    Nested(PathBuf),
    #[error(
        "At most {MAX_FILES} files and {MAX_MIB} MiB wait for review. End your reply, so that they get it."
    )]
    Full,
    #[error(transparent)]
    Store(#[from] palisade_store::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What a write does besides giving a file its content.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    /// Nothing.
    #[default]
    Plain,
    /// Gives a file that is new this mode.
    Mode(u32),
    /// Removes the file instead.
    Removal,
}

impl Manner {
    /// What is there afterwards.
    pub fn leaves<T>(self, content: T) -> Option<T> {
        (self != Self::Removal).then_some(content)
    }
}

/// What waits for one file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Write {
    /// The version on disk that it was made from, unless the file is new.
    pub before: Option<Digest>,
    /// The hash of its content.
    pub after: Digest,
    /// The size of that.
    pub bytes: usize,
    /// What else it does.
    #[serde(default)]
    pub manner: Manner,
}

/// A folder with a list of them, and each one's content under its hash. It is there only while some wait.
pub struct Waiting(PathBuf);

impl Waiting {
    /// One session's.
    pub fn of(project: &Project, session: &SessionId) -> Self {
        Self(project.waiting_path().join(session.to_string()))
    }

    fn list(&self) -> Document {
        Document { path: self.0.join(WAITING_LIST), field: "writes" }
    }

    /// By the name of each one's file.
    pub fn all(&self) -> Result<BTreeMap<PathBuf, Write>, Error> {
        self.list().read().map_err(|error| {
            Error::Unreadable(error.source().map_or(error.to_string(), |cause| format!("{error}: {cause}")))
        })
    }

    /// Where one's content is.
    pub fn stored(&self, write: &Write) -> PathBuf {
        self.0.join(write.after.as_str())
    }

    /// That content, if it still has its hash.
    pub fn content(&self, write: &Write) -> Result<Vec<u8>, Error> {
        let content = std::fs::read(self.stored(write)).ok();
        content.filter(|found| Digest::of(found) == write.after).ok_or(Error::Missing)
    }

    /// Adds one. What is `on_disk` counts only for the first write to a file.
    pub fn put(
        &self,
        path: &Path,
        on_disk: Option<Digest>,
        content: &[u8],
        new: Manner,
    ) -> Result<(), Error> {
        let mut all = self.all()?;
        let stays = |earlier: &Manner| new == Manner::Plain && *earlier != Manner::Removal;
        let manner = all.get(path).map(|earlier| earlier.manner).filter(stays).unwrap_or(new);
        let before = all.remove(path).map_or(on_disk, |earlier| earlier.before);
        if let Some(other) = all.keys().find(|other| other.starts_with(path) || path.starts_with(other)) {
            return Err(Error::Nested(other.clone()));
        }
        let bytes = all.values().map(|other| other.bytes).sum::<usize>() + content.len();
        if all.len() >= MAX_FILES || bytes > MAX_MIB << 20 {
            return Err(Error::Full);
        }
        let write = Write { before, after: Digest::of(content), bytes: content.len(), manner };
        if write.before.as_ref() != manner.leaves(&write.after) {
            palisade_store::replace_file(&self.stored(&write), content)?;
            all.insert(path.to_owned(), write);
        }
        self.keep(&all)
    }

    /// Forgets all but these.
    pub fn keep(&self, all: &BTreeMap<PathBuf, Write>) -> Result<(), Error> {
        let list = self.list();
        if !all.is_empty() {
            palisade_store::replace_file(&list.path, list.text(all)?.as_bytes())?;
        } else if list.path.exists() {
            std::fs::remove_file(&list.path)?;
        }
        let needed = |path: &PathBuf| {
            *path == list.path || all.values().any(|write| path.ends_with(write.after.as_str()))
        };
        for path in self.0.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            // One that stays is tried again at the next change.
            drop((!needed(&path)).then(|| std::fs::remove_file(path)));
        }
        drop(all.is_empty().then(|| std::fs::remove_dir(&self.0)));
        Ok(())
    }
}
