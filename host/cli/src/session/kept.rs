//! One project's stored sessions: finding, naming, copying and deleting them.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use palisade_agent::Transcript;
use palisade_model::Usage;
use palisade_runtime::Site;
use palisade_store::{Document, Project, SessionId};
use serde::Serialize;

use crate::home::Home;
use crate::status::usage;

const MAX_NAME_CHARACTERS: usize = 80;

/// Each name by its session's id.
type Names = BTreeMap<String, String>;

#[derive(Serialize)]
pub(crate) struct Summary {
    pub(super) id: SessionId,
    /// Its id, if it has none.
    pub(super) name: String,
    pub(super) used: Timestamp,
    pub(super) turns: usize,
    pub(super) usage: Usage,
    /// The start of its first message, or why it cannot be read.
    pub(super) about: String,
}

pub(crate) struct Kept<'a>(pub(crate) &'a Project);

/// What a folder holds. One that is not there holds nothing.
pub(super) fn inside(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
    };
    listed.with_context(|| format!("cannot list {}", folder.display()))
}

/// Removes a file or a folder, if it is there.
pub(super) fn remove(path: &Path) -> Result<()> {
    let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
    match if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

impl Kept<'_> {
    fn document(&self) -> Document {
        Document { path: self.0.path("names.json"), field: "names" }
    }

    pub(super) fn names(&self) -> Result<Names> {
        Ok(self.document().read()?)
    }

    pub(super) fn used(&self, id: &SessionId) -> Result<Timestamp> {
        Ok(self.0.session_path(id).metadata()?.modified()?.try_into()?)
    }

    pub(super) fn list(&self) -> Result<Vec<Summary>> {
        let mut names = self.names()?;
        let summary = |id: SessionId| {
            let (turns, about, usage) = match Transcript::read(self.0, &id) {
                Ok(Transcript { turns, spent, .. }) => {
                    let first = turns.first().and_then(|(_, message)| message.lines().next());
                    (turns.len(), format!("{:.60}", first.unwrap_or_default()), spent)
                }
                Err(error) => (0, palisade_runtime::causes(&error), Usage::default()),
            };
            let name = names.remove(&id.to_string()).unwrap_or(id.to_string());
            // It may have been deleted since it was listed.
            Some(Summary { used: self.used(&id).ok()?, id, name, turns, about, usage })
        };
        Ok(self.0.sessions()?.into_iter().filter_map(summary).collect())
    }

    pub(crate) fn find(&self, wanted: &str) -> Result<SessionId> {
        let (mut ids, names) = (self.0.sessions()?, self.names()?);
        let is_named = |id: &SessionId| names.get(&id.to_string()).is_some_and(|name| same(name, wanted));
        // Or whoever can name one session could pass it off as another.
        if let Some(whole) = ids.iter().find(|id| id.to_string() == wanted) {
            return Ok(whole.clone());
        } else if ids.iter().any(is_named) {
            ids.retain(is_named);
        } else {
            let is_part = |id: String| !wanted.is_empty() && (id.starts_with(wanted) || id.ends_with(wanted));
            ids.retain(|id| is_part(id.to_string()));
        }
        match <[_; 1]>::try_from(ids) {
            Ok([only]) => Ok(only),
            Err(ids) if ids.is_empty() => Err(usage(anyhow!(
                "this folder has no session {wanted:?}; `palisade session list` shows them"
            ))),
            Err(ids) => Err(usage(anyhow!("{} sessions match {wanted:?}; give more of the id", ids.len()))),
        }
    }

    pub(crate) fn rename(&self, id: &SessionId, name: &str) -> Result<()> {
        let name = name.trim();
        if !(1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(usage(anyhow!("a name is one line of up to {MAX_NAME_CHARACTERS} characters")));
        }
        let mut holder = None;
        self.document().change(|names: &mut Names| {
            let other = names.iter().find(|(other, taken)| **other != id.to_string() && same(taken, name));
            holder = other.map(|(other, _)| other.clone());
            names.extend(holder.is_none().then(|| (id.to_string(), name.to_owned())));
            Ok(())
        })?;
        holder.map_or(Ok(()), |other| {
            Err(usage(anyhow!("{other} is called {name} already; choose another name")))
        })
    }

    /// It can be in use. The copy has its conversation, its mark and its plugins' state, and none of its changes to files.
    pub(crate) fn fork(&self, id: &SessionId, name: Option<&str>) -> Result<SessionId> {
        let (copy, path) = (SessionId::fresh(), self.0.session_path(id));
        let mut log = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        log.truncate(log.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1));
        name.map_or(Ok(()), |name| self.rename(&copy, name))?;
        let write = || {
            for file in inside(&self.state(id))? {
                let name = file.file_name().unwrap_or_default();
                palisade_store::replace_file(&self.state(&copy).join(name), &fs::read(&file)?)?;
            }
            Ok(palisade_store::replace_file(&self.0.session_path(&copy), &log)?)
        };
        write().or_else(|error| self.forget(&copy).and(Err(error))).map(|()| copy)
    }

    fn state(&self, id: &SessionId) -> PathBuf {
        self.0.state_path().join(id.to_string())
    }

    /// While the file is open, nobody can resume it. `None` if somebody has.
    pub(super) fn hold(&self, id: &SessionId) -> Result<Option<File>> {
        // NFS locks only what is open for writing.
        let file = File::options().read(true).append(true).open(self.0.session_path(id))?;
        match palisade_platform::fs::try_lock(&file) {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// `sweep` then frees what its journal kept.
    pub(super) fn delete(&self, id: &SessionId) -> Result<()> {
        let Some(_held) = self.hold(id)? else { bail!("{id} is open in another Palisade; close that first") };
        self.forget(id)
    }

    pub(super) fn forget(&self, id: &SessionId) -> Result<()> {
        remove(&self.state(id))?;
        remove(&self.0.subagents_path().join(id.to_string()))?;
        remove(&self.0.waiting_path().join(id.to_string()))?;
        self.journalled()?.iter().try_for_each(|project| palisade_undo::forget(project, id))?;
        remove(&self.0.session_path(id))?;
        remove(&palisade_serve::served_path(self.0, id))?;
        if self.names()?.contains_key(&id.to_string()) {
            self.document().change(|names: &mut Names| {
                names.remove(&id.to_string());
                io::Result::Ok(())
            })?;
        }
        Ok(())
    }

    /// Removes the contents that no journal refers to.
    pub(super) fn sweep(&self) -> Result<()> {
        Ok(self.journalled()?.iter().try_for_each(palisade_undo::sweep)?)
    }

    /// Where its sessions have journals: in it, and in the further folders that they have had.
    fn journalled(&self) -> Result<Vec<Project>> {
        let mut projects = vec![self.0.clone()];
        for root in Site::added_to(self.0) {
            projects.push(Project::new(&Home::find()?.data, &root));
        }
        Ok(projects)
    }
}

fn same(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.trim().to_lowercase()
}
