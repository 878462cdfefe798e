//! The audit log: a chain per process, each record holding the hash of the line before it.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use palisade_platform::syslog::Syslog;
use serde::{Deserialize, Serialize};

use crate::{Digest, Error, Format, Log, Result, project};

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

#[derive(Serialize, Deserialize)]
struct Link<E> {
    previous: Option<Digest>,
    #[serde(flatten)]
    event: E,
}

/// The last record, without which a removed tail would not show.
#[derive(Serialize, Deserialize)]
struct End {
    #[serde(default)]
    end: bool,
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

    /// Ends the chain, if there is one.
    pub fn close(&self) -> Result<()> {
        let started = self.chain.lock().unwrap_or_else(PoisonError::into_inner).previous.is_some();
        if started { self.record(&End { end: true }, []) } else { Ok(()) }
    }

    /// The files of every chain in the data folder, the oldest first.
    pub fn chains(data: &Path) -> Result<Vec<Vec<PathBuf>>> {
        let folder = data.join("audit");
        let mut files = match folder.read_dir() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            listed => listed
                .and_then(|list| list.map(|entry| Ok(entry?.path())).collect())
                .map_err(Error::io("list", &folder))?,
        };
        files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
        files.sort();
        Ok(files.chunk_by(|a, b| a.file_prefix() == b.file_prefix()).map(<[_]>::to_vec).collect())
    }

    /// Follows one chain.
    pub fn verify(files: &[PathBuf]) -> Result<Integrity> {
        let (mut previous, mut ended, mut running) = (None, false, false);
        for path in files {
            let file = std::fs::File::open(path).map_err(Error::io("open", path))?;
            running = file.try_lock_shared().is_err();
            for (line, number) in io::BufReader::new(file).split(b'\n').zip(1..).skip(1) {
                let line = [line.map_err(Error::io("read", path))?, vec![b'\n']].concat();
                match serde_json::from_slice::<Link<End>>(&line) {
                    Ok(link) if link.previous == previous && !ended => {
                        (previous, ended) = (Some(Digest::of(&line)), link.event.end)
                    }
                    _ => return Ok(Integrity::Broken { file: path.clone(), line: number }),
                }
            }
        }
        Ok(if ended || running { Integrity::Whole } else { Integrity::Unfinished })
    }
}

/// What following a chain has shown.
#[derive(Debug, PartialEq, Eq)]
pub enum Integrity {
    /// Every record follows from the one before, to the end, or as far as its process has come.
    Whole,
    /// It has no end: its process was killed, or its last records were removed.
    Unfinished,
    /// A record has been changed, removed, added or moved.
    Broken {
        /// Where.
        file: PathBuf,
        /// The first line that does not follow from the one before.
        line: usize,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_goes_on_through_its_files_and_misses_any_of_them() {
        let data = tempfile::tempdir().unwrap();
        let audit = Audit { rotate_bytes: 200, ..Audit::new(data.path()) };
        (0..6).for_each(|n| audit.record(&serde_json::json!({"n": n}), []).unwrap());
        audit.close().unwrap();
        drop(audit);

        let [files] = Audit::chains(data.path()).unwrap().try_into().unwrap();
        assert!(files.len() > 2);
        assert_eq!(Audit::verify(&files).unwrap(), Integrity::Whole);
        for missing in 0..files.len() {
            assert_ne!(
                Audit::verify(&[&files[..missing], &files[missing + 1..]].concat()).unwrap(),
                Integrity::Whole
            );
        }
    }
}
