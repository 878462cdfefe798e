//! Keeps the line that is being typed on disk, so that it outlasts a closed terminal or a crash.

use std::fs::File;
use std::sync::Arc;

use anyhow::Result;
use palisade_platform::fs::{FileExt, OpenOptionsExt, try_lock};
use palisade_runtime::Surroundings;
use palisade_store::{Document, Error};

/// Each open REPL has a file of its own, and holds its lock.
pub(super) struct Draft {
    surroundings: Arc<Surroundings>,
    document: Document,
    file: File,
}

impl Draft {
    /// Takes a file that no REPL holds, one with text if there is any. Also returns that text.
    pub(super) fn take(surroundings: &Arc<Surroundings>) -> Result<(Self, String)> {
        let folder = surroundings.project.path("drafts");
        palisade_store::create_folder(&folder)?;
        let mut free = Vec::new();
        for number in 0.. {
            let document = Document { path: folder.join(format!("{number}.json")), field: "text" };
            if !free.is_empty() && !document.path.exists() {
                break;
            }
            let file =
                File::options().write(true).create(true).truncate(false).mode(0o600).open(&document.path)?;
            match try_lock(&file) {
                Ok(()) => match document.read::<String>() {
                    Err(error @ Error::Newer { .. }) => tracing::warn!("a draft is left alone: {error}"),
                    read => {
                        let draft = Self { surroundings: Arc::clone(surroundings), document, file };
                        free.push((draft, read.unwrap_or_default()));
                    }
                },
                Err(std::fs::TryLockError::WouldBlock) => {}
                Err(std::fs::TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        free.sort_by_key(|(_, text)| text.is_empty());
        Ok(free.swap_remove(0))
    }

    pub(super) fn save(&self, line: &str) {
        // As in the history, a space at the start keeps it off the disk.
        let line = if line.starts_with(' ') { String::new() } else { self.surroundings.scrub(line) };
        let write = || {
            let text = self.document.text(&line)?;
            self.file.write_all_at(text.as_bytes(), 0)?;
            anyhow::Ok(self.file.set_len(text.len() as u64)?)
        };
        if let Err(error) = write() {
            tracing::debug!("the draft is not saved: {error:#}");
        }
    }
}
