//! Replacing one file atomically, with its mode, owner and attributes as they were.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use cap_std::fs::Dir;
use cap_tempfile::TempFile;
use palisade_platform::fs::{MetadataExt, Status, copy_metadata, set_file_mode};
use palisade_store::{Digest, Previous};
use palisade_waiting::Manner;

use super::{MAX_FILE_BYTES, Workspace, problem};
use crate::bindings::{Error, ErrorKind};

/// A write that has been checked, and has changed nothing yet.
pub(crate) struct Replacement<'a> {
    workspace: &'a Workspace,
    /// From the root of its folder.
    pub(crate) path: &'a Path,
    pub(crate) content: &'a [u8],
    pub(crate) manner: Manner,
    old: Option<(File, Status, Previous)>,
}

impl Workspace {
    pub(crate) fn prepare<'a>(
        &'a self,
        path: &'a Path,
        content: &'a [u8],
        manner: Manner,
    ) -> Result<Replacement<'a>, Error> {
        let old = match self.open_regular(path) {
            Err(error) if error.kind == ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        if old.as_ref().map_or(0, |(_, metadata)| metadata.len()).max(content.len() as u64) > MAX_FILE_BYTES {
            let message = format!("Tools write files of up to {MAX_FILE_BYTES} bytes. Use the shell.");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let old = old.map(|(file, metadata)| {
            // A rename would succeed, but somebody meant this file to stay as it is.
            if metadata.permissions().readonly() {
                let message =
                    format!("{} is read-only. If it should change, `chmod u+w` it first.", path.display());
                return Err(Error::new(ErrorKind::Failed, message));
            }
            let mut content = Vec::with_capacity(metadata.len() as usize + 1);
            (&file).take(MAX_FILE_BYTES).read_to_end(&mut content).map_err(|error| problem(path, &error))?;
            let previous = Previous { digest: Digest::of(&content), content, mode: metadata.mode() & 0o7777 };
            Ok((file, metadata, previous))
        });
        let path = super::beneath(path, &self.root);
        Ok(Replacement { workspace: self, path, content, manner, old: old.transpose()? })
    }
}

impl Replacement<'_> {
    pub(crate) fn previous(&self) -> Option<&Previous> {
        self.old.as_ref().map(|(_, _, previous)| previous)
    }

    /// The folders that the file needs, outermost first.
    pub(crate) fn new_folders(&self) -> Vec<&Path> {
        let missing =
            |folder: &&Path| !folder.as_os_str().is_empty() && !self.workspace.folder.exists(folder);
        let mut folders: Vec<_> = self.path.ancestors().skip(1).take_while(missing).collect();
        folders.reverse();
        folders
    }

    pub(crate) fn commit(&self) -> Result<(), Error> {
        let write = || {
            let parent = Path::new(".").join(self.path.parent().ok_or(io::ErrorKind::IsADirectory)?);
            if self.old.is_none() {
                self.workspace.folder.create_dir_all(&parent)?;
            }
            let folder = Dir::from_std_file(self.workspace.open_path(&parent)?);
            let name = self.path.file_name().ok_or(io::ErrorKind::IsADirectory)?;
            if self.manner == Manner::Removal {
                return folder.remove_file(name);
            }
            let mut new = TempFile::new(&folder)?;
            if let Some((old, metadata, _)) = &self.old {
                // First, so that a private file's new content is never readable by others.
                copy_metadata(old, metadata, new.as_file())?;
            } else if let Manner::Mode(mode) = self.manner {
                set_file_mode(new.as_file(), mode & 0o777)?;
            }
            new.write_all(self.content)?;
            new.replace(name)
        };
        write().map_err(|error| {
            Error::new(ErrorKind::Failed, format!("Cannot write {}: {error}", self.path.display()))
        })
    }
}
