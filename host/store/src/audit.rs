//! The audit log: one file per process, each record holding the hash of the line before it.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use crate::{Digest, Format, Log, Result, project};

const FORMAT: Format = Format { name: "palisade-audit", version: 1 };

/// This process's audit log.
#[derive(Debug)]
pub struct Audit {
    chain: Mutex<(Log, Option<Digest>)>,
}

#[derive(Serialize)]
struct Link<'a, E> {
    previous: &'a Option<Digest>,
    #[serde(flatten)]
    event: &'a E,
}

impl Audit {
    /// A new log in the data folder.
    pub fn new(data: &Path) -> Self {
        let path = data.join("audit").join(format!("{}.jsonl", project::unique_name()));
        Self { chain: Mutex::new((Log::new(path, FORMAT), None)) }
    }

    /// Records an event. What it describes must not happen unless this succeeds.
    pub fn record(&self, event: &impl Serialize) -> Result<()> {
        let (log, previous) = &mut *self.chain.lock().unwrap_or_else(PoisonError::into_inner);
        let line = log.append(&Link { previous, event })?;
        *previous = Some(Digest::of(&line));
        Ok(())
    }
}
