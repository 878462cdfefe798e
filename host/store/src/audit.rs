//! The audit log: a chain per process, each record holding the hash of the line before it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use palisade_platform::syslog::Syslog;
use serde::Serialize;

use crate::{Digest, Error, Format, Log, Result, files, project};

const FORMAT: Format = Format { name: "palisade-audit", version: 1 };
/// Past this, the chain goes on in a new file.
const ROTATE_BYTES: usize = 16 << 20;

/// This process's audit log.
#[derive(Debug)]
pub struct Audit {
    /// Its files are this, with `.0000.jsonl` and so on.
    stem: PathBuf,
    rotate_bytes: usize,
    chain: Mutex<Chain>,
}

#[derive(Debug)]
struct Chain {
    log: Log,
    part: u32,
    bytes: usize,
    previous: Option<Digest>,
}

#[derive(Serialize)]
struct Link<E> {
    previous: Option<Digest>,
    #[serde(flatten)]
    event: E,
}

fn part(stem: &Path, number: u32) -> Log {
    Log::new(stem.with_extension(format!("{number:04}.jsonl")), FORMAT)
}

impl Audit {
    /// A new log in the data folder.
    pub fn new(data: &Path) -> Self {
        let stem = data.join("audit").join(project::unique_name());
        let chain = Mutex::new(Chain { log: part(&stem, 0), part: 0, bytes: 0, previous: None });
        Self { stem, rotate_bytes: ROTATE_BYTES, chain }
    }

    /// Records an event, here and with each syslog socket. What it describes must not happen unless
    /// this succeeds.
    pub fn record<'a>(
        &self,
        event: &impl Serialize,
        syslogs: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let mut chain = self.chain.lock().unwrap_or_else(PoisonError::into_inner);
        // Before the record, so that the log never shows as allowed what syslog's absence stopped.
        let connect = |path: &'a str| {
            let socket = Syslog::connect(path);
            socket.map(|socket| (socket, path)).map_err(Error::io("reach syslog at", path.as_ref()))
        };
        let sockets = syslogs.into_iter().map(connect).collect::<Result<Vec<_>>>()?;
        if chain.bytes >= self.rotate_bytes {
            (chain.log, chain.part, chain.bytes) = (part(&self.stem, chain.part + 1), chain.part + 1, 0);
        }
        let link = Link { previous: chain.previous.clone(), event };
        let line = chain.log.append(&link)?;
        (chain.previous, chain.bytes) = (Some(Digest::of(&line)), chain.bytes + line.len());

        for (socket, path) in sockets {
            socket.send(&line).map_err(Error::io("reach syslog at", path.as_ref()))?;
        }
        Ok(())
    }

    /// Ends the chain, if there is one. Without this last record, a removed tail would not show.
    pub fn close(&self) -> Result<()> {
        let started = self.chain.lock().unwrap_or_else(PoisonError::into_inner).previous.is_some();
        if started { self.record(&serde_json::json!({"end": true}), []) } else { Ok(()) }
    }

    /// The files of every chain in the data folder, the oldest first.
    pub fn chains(data: &Path) -> Result<Vec<Vec<PathBuf>>> {
        let mut files = files::logs_in(&data.join("audit"))?;
        files.sort();
        Ok(files.chunk_by(|a, b| a.file_prefix() == b.file_prefix()).map(<[_]>::to_vec).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_goes_on_through_its_files() {
        let data = tempfile::tempdir().unwrap();
        let audit = Audit { rotate_bytes: 200, ..Audit::new(data.path()) };
        (0..6).for_each(|n| audit.record(&serde_json::json!({"n": n}), []).unwrap());
        audit.close().unwrap();
        drop(audit);

        let [files] = Audit::chains(data.path()).unwrap().try_into().unwrap();
        assert!(files.len() > 2);
        let texts = Vec::from_iter(files.iter().map(|file| std::fs::read_to_string(file).unwrap()));
        let lines = Vec::from_iter(texts.iter().flat_map(|text| text.split_inclusive('\n').skip(1)));
        assert_eq!(lines.len(), 7);
        for pair in lines.windows(2) {
            let next: serde_json::Value = serde_json::from_str(pair[1]).unwrap();
            assert_eq!(next["previous"], Digest::of(pair[0].as_bytes()).as_str());
        }
    }
}
