//! Where one workspace's sessions and journal are kept.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use derive_more::Display;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Digest, Grants, Journal, Result, files};

/// Names a session: when it began, in UTC, and a random part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(transparent)]
pub struct SessionId(String);

impl SessionId {
    /// The name for a session that begins now.
    pub fn fresh() -> Self {
        Self(unique_name())
    }
}

pub(crate) fn unique_name() -> String {
    format!("{}-{:08x}", Timestamp::now().strftime("%Y%m%d-%H%M%S"), fastrand::u32(..))
}

/// One workspace's folder in the store.
#[derive(Clone, Debug)]
pub struct Project {
    data: PathBuf,
    folder: PathBuf,
}

impl Project {
    /// Under the data folder, what holds them all.
    pub const FOLDER: &str = "projects";

    /// The folder for a canonical workspace path. It is named by a hash, as flattening a path into
    /// a name would make `a/b-c` and `a-b/c` the same project.
    pub fn new(data: &Path, workspace: &Path) -> Self {
        let digest = Digest::of(palisade_platform::path::bytes(workspace.as_os_str()));
        Self::named(data, format!("{digest:.32}").as_ref())
    }

    /// The one with this [`name`](Self::name).
    pub fn named(data: &Path, name: &std::ffi::OsStr) -> Self {
        Self { data: data.to_owned(), folder: data.join(Self::FOLDER).join(name) }
    }

    /// Where a front end keeps something of its own for this workspace.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Where its sessions' changes wait for review, in a folder named by each one's id.
    pub fn waiting_path(&self) -> PathBuf {
        self.folder.join("waiting")
    }

    /// Where its sessions' journals are.
    pub fn journal_path(&self) -> PathBuf {
        self.folder.join("journal")
    }

    /// Where a session's log is.
    pub fn session_path(&self, session: &SessionId) -> PathBuf {
        self.folder.join("sessions").join(format!("{session}.jsonl"))
    }

    /// Where its sessions' subagents have their logs, in a folder named by each session's id.
    pub fn subagents_path(&self) -> PathBuf {
        self.folder.join("subagents")
    }

    /// What a session's subagents have for a project, so that they are not listed with its sessions.
    pub fn subagents(&self, session: &SessionId) -> Self {
        Self { data: self.data.clone(), folder: self.subagents_path().join(session.to_string()) }
    }

    /// What the user has allowed here for good.
    pub fn grants<T: Clone + Ord + Serialize + serde::de::DeserializeOwned>(&self) -> Result<Grants<T>> {
        Grants::open(self.folder.join("grants.json"))
    }

    /// The digests of its config that the user has trusted.
    pub fn trust(&self) -> Result<Grants<Digest>> {
        Grants::open(self.folder.join("trust.json"))
    }

    /// Where protected files are remembered while commands run, and set aside afterwards.
    pub fn guard_path(&self) -> PathBuf {
        self.folder.join("guard")
    }

    /// Where plugins keep their keys for this workspace.
    pub fn state_path(&self) -> PathBuf {
        self.folder.join("state")
    }

    /// Where they keep those that every workspace shares.
    pub fn shared_state_path(&self) -> PathBuf {
        self.data.join("state")
    }

    /// A name for this project's folder elsewhere.
    pub fn name(&self) -> &std::ffi::OsStr {
        self.folder.file_name().unwrap_or_default()
    }

    /// A session's record of the files that it changed.
    pub fn journal(&self, session: &SessionId) -> Journal {
        Journal::new(&self.journal_path(), session)
    }

    /// Its sessions, the one that was written to last first.
    pub fn sessions(&self) -> Result<Vec<SessionId>> {
        // One that another Palisade has just deleted is left out, and hides none of the rest.
        let dated = |log: PathBuf| {
            Some((log.symlink_metadata().ok()?.modified().ok()?, log.file_stem()?.to_str()?.to_owned()))
        };
        let logs = files::logs_in(&self.folder.join("sessions"))?;
        let found = BTreeSet::from_iter(logs.into_iter().filter_map(dated));
        Ok(found.into_iter().rev().map(|(_, name)| SessionId(name)).collect())
    }
}
