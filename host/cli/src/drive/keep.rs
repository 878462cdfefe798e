//! Keeps the last few files of a kind where the user can open them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use palisade_store::SessionId;

/// Under a new name each time, as editors do not reload a file that they have open. `count` files are left.
pub(crate) fn keep(folder: &Path, name: &str, text: &str, count: usize) -> Result<PathBuf> {
    // The names sort by time.
    let path = folder.join(format!("{}-{name:.40}", SessionId::fresh()));
    palisade_store::replace_file(&path, text.as_bytes())?;
    let mut older = Vec::from_iter(folder.read_dir()?.flatten().map(|entry| entry.path()));
    older.retain(|other| *other != path);
    older.sort();
    for old in older.iter().rev().skip(count - 1) {
        std::fs::remove_file(old).unwrap_or_else(|error| tracing::warn!("{}: {error}", old.display()));
    }
    Ok(path)
}
