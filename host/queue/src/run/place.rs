//! The folder of one attempt, and clearing away all that its session has stored.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use palisade_git::Checkout;
use palisade_platform::fs::{MetadataExt, Stat, set_mode, truncate, try_lock};
use palisade_platform::path::Canonical;
use palisade_store::Project;

use crate::record::{ID_DIGITS, is_hex};
use crate::store::Store;
use crate::{Error, ErrorKind, Result, Setup, Task};

/// Under the cache, what holds every project's. No workspace can be in the data folder.
pub const WORKTREES: &str = "worktrees";
const LOCK: &str = "lock";
/// In place of a lock, for one that stays as long as its task.
const KEPT: &str = "kept";

/// The file beside it is locked while it is in use, and has the name of its session's project.
pub(super) struct Place {
    pub(super) path: PathBuf,
    lock: File,
}

fn folder(setup: &Setup) -> PathBuf {
    setup.cache.join(WORKTREES).join(setup.folder.project.name())
}

/// Where a project's go. Canonical.
pub(crate) fn worktrees(setup: &Setup, checkout: &Checkout) -> Result<PathBuf> {
    let folder = folder(setup);
    palisade_store::create_folder(&folder)?;
    let folder = folder.canonical().map_err(Error::io("open", &folder))?;
    if folder.starts_with(&checkout.top) {
        return Err(ErrorKind::Invalid.because(format!(
            "tasks' worktrees would be in this repository, at {}; set PALISADE_HOME to a folder outside it",
            folder.display()
        )));
    }
    Ok(folder)
}

/// Removes a file or a folder, if it is there, even with read-only folders in it, as Go's module cache has.
pub fn remove_tree(path: &Path) -> Result<()> {
    let remove = || match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        found => {
            if found?.is_dir() {
                fs::remove_dir_all(path)
            } else {
                fs::remove_file(path)
            }
        }
    };
    let again = |_| {
        // Each is opened up before it is listed.
        let mut paths = vec![path.to_owned()];
        while let Some(path) = paths.pop() {
            if path.symlink_metadata()?.is_dir() {
                set_mode(&path, 0o700)?;
                paths.extend(path.read_dir()?.flatten().map(|entry| entry.path()));
            }
        }
        remove()
    };
    remove().or_else(again).map_err(Error::io("remove", path))
}

impl Place {
    /// Every round's first attempt has the same path, which the model's instructions name.
    pub(super) fn take(setup: &Setup, checkout: &Checkout, task: &Task) -> Result<Self> {
        let folder = worktrees(setup, checkout)?;
        // The session of an attempt that was cut off can still be stopping.
        for number in (task.attempts..).take(100) {
            let path = folder.join(format!("{}-{number}", task.id));
            if !path.with_extension(KEPT).exists()
                && let Some(place) = Self::hold(path)?
            {
                place.empty(setup)?;
                palisade_store::create_folder(&place.path)?;
                return Ok(place);
            }
        }
        Err(ErrorKind::Failed.because(format!("{} has too many of this task's worktrees", folder.display())))
    }

    fn hold(path: PathBuf) -> Result<Option<Self>> {
        let name = path.with_extension(LOCK);
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&name)
            .map_err(Error::io("open", &name))?;
        // Whoever held it last may have removed it.
        let is_held = try_lock(&lock).is_ok() && lock.status().is_ok_and(|file| file.nlink() > 0);
        Ok(is_held.then_some(Self { path, lock }))
    }

    /// Where the session in this workspace stores what it does.
    pub(super) fn project(&mut self, setup: &Setup, workspace: &Path) -> Result<Project> {
        let project = Project::new(&setup.data, workspace);
        self.lock.write_all(project.name().as_encoded_bytes()).map_err(Error::io("write", &self.path))?;
        Ok(project)
    }

    fn forget_session(&self, setup: &Setup) -> Result<()> {
        let name =
            fs::read_to_string(self.path.with_extension(LOCK)).map_err(Error::io("read", &self.path))?;
        if is_hex(&name, 32) {
            remove_tree(&setup.data.join(Project::FOLDER).join(&name))?;
            remove_tree(&setup.cache.join("index").join(&name))?;
        }
        truncate(&self.lock, &self.path.with_extension(LOCK), 0).map_err(Error::io("write", &self.path))
    }

    fn empty(&self, setup: &Setup) -> Result<()> {
        remove_tree(&self.path).and_then(|()| self.forget_session(setup))
    }

    pub(super) fn clear(self, setup: &Setup) -> Result<()> {
        self.empty(setup).and_then(|()| remove_tree(&self.path.with_extension(LOCK)))
    }

    /// For changes of which there is no other copy.
    pub(super) fn keep(self, setup: &Setup) -> Result<()> {
        self.forget_session(setup)?;
        fs::rename(self.path.with_extension(LOCK), self.path.with_extension(KEPT))
            .map_err(Error::io("keep", &self.path))
    }
}

/// Clears away what killed attempts have left, and what was kept for tasks that are gone.
pub(crate) async fn sweep(setup: &Setup, store: &Store) -> Result<()> {
    let folder = folder(setup);
    let paths = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    for path in paths {
        let id = path
            .file_name()
            .and_then(|name| name.to_str()?.get(..ID_DIGITS))
            .filter(|id| is_hex(id, ID_DIGITS));
        match (id, path.extension().and_then(|ending| ending.to_str())) {
            (Some(_), Some(LOCK)) => {
                Place::hold(path.with_extension(""))?.map_or(Ok(()), |place| place.clear(setup))?
            }
            (Some(id), Some(KEPT))
                if store.one(id).await.is_err_and(|error| error.kind() == ErrorKind::NotFound) =>
            {
                remove_tree(&path.with_extension("")).and_then(|()| remove_tree(&path))?;
            }
            _ => {}
        }
    }
    Ok(())
}
