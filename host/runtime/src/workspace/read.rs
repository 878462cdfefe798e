//! Opening and reading one file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use palisade_platform::fs::{MetadataExt, Stat, Status};
use palisade_store::Digest;
use palisade_waiting::{Manner, Write};

use super::{MAX_FILE_BYTES, Workspace, problem};
use crate::bindings::{Error, ErrorKind};

/// A regular file that a plugin holds.
pub struct OpenFile {
    file: File,
    pub(crate) path: PathBuf,
    pub(crate) size: u64,
    pub(crate) mode: u32,
    /// Taken before anything is read, so a change in between can only cause a conflict. A file
    /// too large to replace has none.
    pub(crate) digest: Option<Digest>,
}

impl Workspace {
    pub(super) fn open_regular(&self, path: &Path) -> Result<(File, Status), Error> {
        let file = self.open_path(path).map_err(|error| problem(path, &error))?;
        let metadata = file.status().map_err(|error| problem(path, &error))?;
        if metadata.is_file() {
            return Ok((file, metadata));
        }
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe, socket or device" };
        Err(Error::new(ErrorKind::Invalid, format!("{} is {kind}, not a file.", path.display())))
    }

    pub(crate) fn open_file(&self, path: &Path) -> Result<OpenFile, Error> {
        let (file, metadata) = self.open_regular(path)?;
        let copy = self.unsaved.lock().ok().and_then(|unsaved| unsaved.get(path).map(File::open));
        let file = copy.unwrap_or(Ok(file)).map_err(|error| problem(path, &error))?;
        let size = file.metadata().map_err(|error| problem(path, &error))?.len();
        let digest = (size <= MAX_FILE_BYTES).then(|| Digest::of_reader((&file).take(size)));
        let digest = digest.transpose().map_err(|error| problem(path, &error))?;
        Ok(OpenFile { file, path: path.to_owned(), size, mode: metadata.mode() & 0o777, digest })
    }

    /// A file as it will be after a write that waits.
    pub(crate) fn open_waiting(&self, path: &Path, stored: &Path, write: Write) -> Result<OpenFile, Error> {
        let mode = match write.manner {
            Manner::Plain => self.open_regular(path).map_or(0o644, |(_, metadata)| metadata.mode()),
            Manner::Mode(mode) => mode,
            Manner::Removal => return Err(problem(path, &std::io::ErrorKind::NotFound.into())),
        } & 0o777;
        let file = File::open(stored).map_err(|error| problem(stored, &error))?;
        let (size, digest) = (write.bytes as u64, Some(write.after));
        Ok(OpenFile { file, path: path.to_owned(), size, mode, digest })
    }
}

impl OpenFile {
    pub(crate) fn read(&self, offset: u64, length: u32) -> Result<Vec<u8>, Error> {
        let length = self.size.saturating_sub(offset).min(length.into()).min(MAX_FILE_BYTES);
        let (mut file, mut bytes) = (&self.file, Vec::with_capacity(length as usize));
        if length > 0 {
            let read =
                file.seek(SeekFrom::Start(offset)).and_then(|_| file.take(length).read_to_end(&mut bytes));
            read.map_err(|error| problem(&self.path, &error))?;
        }
        Ok(bytes)
    }
}
