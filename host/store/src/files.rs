//! Private folders and atomically replaced files.

use std::fs::DirBuilder;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use palisade_platform::fs::DirBuilderExt;

use crate::{Error, Result};

/// Creates a folder and its parents, for this user alone.
pub fn create_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(Error::io("create", path))
}

pub(crate) fn create_parent(path: &Path) -> Result<&Path> {
    let parent = path.parent().unwrap_or(path);
    create_folder(parent).map(|()| parent)
}

/// The logs in a folder, which need not exist.
pub(crate) fn logs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir().and_then(|list| list.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match paths {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        paths => paths.map_err(Error::io("list", folder))?,
    };
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    Ok(paths)
}

/// Writes a file that only this user can read. A reader sees all of the old or all of the new.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    let parent = create_parent(path)?;
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(parent)?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(Error::io("write", path))
}
