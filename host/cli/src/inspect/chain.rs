//! Follows a chain of the audit log, to see whether anything in it has been changed.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};
use palisade_store::Digest;
use serde::Deserialize;

/// What following a chain has shown.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Integrity {
    /// Every record follows from the one before, to the end, or as far as its process has come.
    Whole,
    /// It has no end: its process was killed, or its last records were removed.
    Unfinished,
    /// A record has been changed, removed, added or moved. This is the first line that does not follow.
    Broken { file: PathBuf, line: usize },
}

#[derive(Deserialize)]
struct Link {
    previous: Option<Digest>,
    #[serde(default)]
    end: bool,
}

pub(super) fn verify(files: &[PathBuf]) -> Result<Integrity> {
    let (mut previous, mut ended, mut running) = (None, false, false);
    for path in files {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        running = file.try_lock_shared().is_err();
        for (line, number) in palisade_store::lines(file, path).zip(1..).skip(1) {
            let line = line?;
            match serde_json::from_slice::<Link>(&line) {
                Ok(link) if link.previous == previous && !ended => {
                    (previous, ended) = (Some(Digest::of(&line)), link.end)
                }
                _ => return Ok(Integrity::Broken { file: path.clone(), line: number }),
            }
        }
    }
    Ok(if ended || running { Integrity::Whole } else { Integrity::Unfinished })
}

#[cfg(test)]
mod tests {
    use palisade_store::Audit;

    use super::*;

    #[test]
    fn a_chain_in_several_files_misses_any_of_them() {
        let data = tempfile::tempdir().unwrap();
        let audit = Audit::new(data.path());
        (0..3).for_each(|n| audit.record(&serde_json::json!({"n": n}), []).unwrap());
        audit.close().unwrap();
        let text = std::fs::read_to_string(&Audit::chains(data.path()).unwrap()[0][0]).unwrap();
        let (header, records) = text.split_once('\n').unwrap();
        let files = Vec::from_iter(records.lines().enumerate().map(|(number, record)| {
            let file = data.path().join(number.to_string());
            std::fs::write(&file, format!("{header}\n{record}\n")).unwrap();
            file
        }));

        assert_eq!(verify(&files).unwrap(), Integrity::Whole);
        assert_eq!(verify(&files[..3]).unwrap(), Integrity::Unfinished);
        for missing in 0..3 {
            let left = [&files[..missing], &files[missing + 1..]].concat();
            let broken = Integrity::Broken { file: files[missing + 1].clone(), line: 2 };
            assert_eq!(verify(&left).unwrap(), broken);
        }
    }
}
