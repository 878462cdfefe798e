//! What a walk or a search gets of the workspace. `palisade_walk` chooses among that.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use palisade_platform::fs::{MetadataExt, Stat};

use super::{Veil, Workspace, problem};
use crate::bindings::Error;
use crate::guard::Secret;

impl Workspace {
    /// Walks what is not ignored, veiled or reserved under a canonical path.
    pub fn walker(&self, start: &Path, veil: Option<Arc<dyn Veil>>) -> WalkBuilder {
        let mut walker = WalkBuilder::new(start);
        let reserved = Vec::from_iter(self.reserved.iter().filter(|own| own.starts_with(start)).cloned());
        walker
            .hidden(false)
            // In a repository, this stops the rules of the folders above it from applying.
            .require_git(self.root.ancestors().any(|folder| folder.join(".git").exists()))
            .add_custom_ignore_filename(".rgignore")
            .filter_entry(move |entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                entry.file_name() != ".git"
                    && !reserved.iter().any(|own| entry.path() == own)
                    && veil.as_ref().is_none_or(|veil| veil.hides(entry.path(), is_folder).is_none())
            });
        walker
    }

    /// Where a walk begins, which may be there only in the writes that wait.
    pub(crate) fn start(&self, path: &Path, waiting: &BTreeMap<PathBuf, PathBuf>) -> Result<PathBuf, Error> {
        let start: PathBuf = self.root.join(path).components().collect();
        if !waiting.keys().any(|file| file.starts_with(&start)) || start.symlink_metadata().is_ok() {
            self.open_path(path).map_err(|error| problem(path, &error))?;
        }
        Ok(start)
    }

    /// Opens a file that a walk has found, or what waits in its place, unless it is one of these.
    pub(crate) fn open_found(
        &self,
        path: &Path,
        waits: Option<&PathBuf>,
        not: &[Secret],
    ) -> io::Result<File> {
        let file = self.open_beneath(path);
        if let (Ok(file), [_, ..]) = (&file, not) {
            let status = file.status()?;
            if not.iter().any(|secret| secret.file == (status.dev(), status.ino())) {
                return Err(io::Error::other("a secret file"));
            }
        }
        waits.map_or(file, File::open)
    }
}
