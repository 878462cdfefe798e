//! The messages typed in this folder, in a file that its REPLs share. Each locks it to add one.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use palisade_runtime::Surroundings;
use rustyline::history::{FileHistory, History as _};

pub(super) const ENTRIES: usize = 1000;
/// A longer one is recalled only by the REPL that it was typed in.
const MAX_ENTRY_BYTES: usize = 8 << 10;

pub(super) struct History {
    surroundings: Arc<Surroundings>,
    path: PathBuf,
    entries: FileHistory,
}

impl History {
    pub(super) fn open(surroundings: &Arc<Surroundings>) -> Result<Self> {
        let config = rustyline::Config::builder().max_history_size(ENTRIES)?.history_ignore_space(true);
        let (path, mut entries) =
            (surroundings.project.path("history"), FileHistory::with_config(&config.build()));
        if let Err(error) = entries.load(&path) {
            tracing::debug!("no earlier prompts: {error}");
        }
        Ok(Self { surroundings: Arc::clone(surroundings), path, entries })
    }

    /// The oldest first.
    pub(super) fn entries(&self) -> impl Iterator<Item = &String> {
        self.entries.iter()
    }

    /// Known secrets are taken out, and a message that seems to hold another is not kept.
    pub(super) fn add(&mut self, message: &str) -> Result<()> {
        let message = self.surroundings.scrub_output(message);
        if message.len() <= MAX_ENTRY_BYTES
            && crate::config::line_with_key(&message).is_none()
            && self.entries.add(&message)?
        {
            self.path.parent().map(palisade_store::create_folder).transpose()?;
            self.entries.append(&self.path)?;
        }
        Ok(())
    }
}
