//! The baseline on disk, for as long as commands may be running, so that the next start can repair
//! what a killed Palisade could not.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use palisade_platform::fs::FileExt;
use serde::{Deserialize, Serialize};

use super::baseline::Baseline;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    baseline: Baseline,
}

/// `NAME.busy` while commands may be running, and `NAME.idle` otherwise. Its owner holds its lock.
pub(super) struct Marker {
    file: File,
    path: PathBuf,
    written: Vec<u8>,
}

impl Marker {
    pub(super) fn create(folder: &Path) -> io::Result<Self> {
        palisade_store::create_folder(folder).map_err(io::Error::other)?;
        let path = folder.join(format!("{}.idle", palisade_store::SessionId::fresh()));
        let file = File::create_new(&path)?;
        file.lock()?;
        Ok(Self { file, path, written: Vec::new() })
    }

    pub(super) fn set(&mut self, busy_with: Option<&Baseline>) -> io::Result<()> {
        if let Some(baseline) = busy_with {
            let text = serde_json::to_vec(&Stored { version: VERSION, baseline: baseline.clone() })?;
            if text != self.written {
                self.file.write_all_at(&text, 0)?;
                self.file.set_len(text.len() as u64)?;
                self.written = text;
            }
        }
        let path = self.path.with_extension(if busy_with.is_some() { "busy" } else { "idle" });
        fs::rename(&self.path, &path)?;
        self.path = path;
        Ok(())
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        if self.path.extension().is_some_and(|state| state == "idle") {
            // The next start removes it otherwise.
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// The baselines of processes that died while busy. Their files are removed, but for a newer Palisade's.
pub(super) fn abandoned(folder: &Path) -> Vec<palisade_store::Result<Baseline>> {
    let take = |path: PathBuf| {
        let busy = path.extension().filter(|&state| state == "busy" || state == "idle")? == "busy";
        let file = File::open(&path).ok().filter(|file| file.try_lock().is_ok())?;
        let text = if busy { io::read_to_string(&file).unwrap_or_default() } else { String::new() };
        if let Some(found) = palisade_store::newer_version(&text, VERSION) {
            return Some(Err(palisade_store::Error::Newer { path, found }));
        }
        fs::remove_file(&path).ok()?;
        let stored = serde_json::from_str::<Stored>(&text).ok();
        stored.filter(|stored| stored.version == VERSION).map(|stored| Ok(stored.baseline))
    };
    folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| take(entry.path())).collect()
}
