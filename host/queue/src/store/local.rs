//! The embedded store: a log of records, of which each task's last counts, and a folder of parts for each task.
//!
//! Any process appends, under a lock, and each reads only what is new to it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use palisade_platform::fs::{MetadataExt, OpenOptionsExt, Stat, Status};
use palisade_platform::places;
use palisade_store::{Format, Log, Project};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Entry;
use crate::record::{Record, VERSION};
use crate::{Error, Result, Setup};

/// Under the project's.
pub(crate) const FOLDER: &str = "tasks";
const FORMAT: Format = Format { name: "palisade-queue", version: VERSION };
/// So many lines that no longer count are let stand, besides one for each task.
const SLACK: usize = 64;

#[derive(Serialize, Deserialize)]
struct Line<R> {
    revision: u64,
    record: R,
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

pub(crate) struct Local {
    setup: Arc<Setup>,
    folder: PathBuf,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// It stays open, so that no other file gets its inode's number.
    file: Option<File>,
    length: u64,
    lines: usize,
    /// Each with its line.
    entries: BTreeMap<String, (Entry, Vec<u8>)>,
    damaged: Vec<Vec<u8>>,
}

/// One to lock, among a project's tasks.
pub(crate) fn lock_file(project: &Project, name: &str) -> Result<File> {
    let path = project.path(FOLDER).join(name);
    palisade_store::create_folder(&project.path(FOLDER))?;
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .mode(0o600)
        .open(&path)
        .map_err(Error::io("open", &path))
}

fn absent<T: Default>(found: io::Result<T>) -> io::Result<T> {
    found.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}

/// A file or a folder, and its name in the folder above.
fn sync(path: &Path) -> Result<()> {
    path.ancestors().take(2).try_for_each(places::sync).map_err(Error::io("sync", path))
}

/// A power cut leaves all of the old or all of the new.
fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let draft = path.with_extension("new");
    let write = || {
        let mut file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
        file.write_all(content).and_then(|()| file.sync_all())?;
        fs::rename(&draft, path)?;
        places::sync(&path.with_file_name("."))
    };
    write().map_err(Error::io("write", path))
}

impl Local {
    pub(super) fn new(setup: Arc<Setup>) -> Self {
        Self { folder: setup.folder.project.path(FOLDER), setup, seen: Mutex::default() }
    }

    fn log(&self) -> PathBuf {
        self.folder.join("queue.jsonl")
    }

    /// The log as it is, and a lock that keeps it so.
    fn look(&self, lock: fn(&File) -> io::Result<()>) -> Result<(MutexGuard<'_, Seen>, File)> {
        let (mut seen, path) = (self.seen.lock().unwrap_or_else(PoisonError::into_inner), self.log());
        let held = lock_file(&self.setup.folder.project, "queue.lock")?;
        lock(&held).map_err(Error::io("lock", &path))?;
        let inode = |found: io::Result<Status>| found.ok().map(|found| found.ino());
        if seen.file.as_ref().is_none_or(|file| inode(file.status()) != inode(path.status())) {
            let file = absent(File::open(&path).map(Some)).map_err(Error::io("open", &path))?;
            *seen = Seen { file, ..Seen::default() };
        }
        let mut new = Vec::new();
        if let Some(mut file) = seen.file.as_ref() {
            file.seek(SeekFrom::Start(seen.length)).map_err(Error::io("read", &path))?;
            new = palisade_store::lines(file, &path).collect::<palisade_store::Result<Vec<_>>>()?;
        }
        // A last line with no end counts if it is whole, as it will once the next writer has ended it.
        for line in &new {
            self.take(&mut seen, line)?;
            if line.ends_with(b"\n") {
                (seen.length, seen.lines) = (seen.length + line.len() as u64, seen.lines + 1);
            }
        }
        Ok((seen, held))
    }

    fn take(&self, seen: &mut Seen, line: &[u8]) -> Result<()> {
        let (path, is_whole, line) = (self.log(), line.ends_with(b"\n"), line.trim_ascii());
        if seen.lines == 0 {
            return match serde_json::from_slice(line) {
                Ok(Header { version, .. }) if version > VERSION => {
                    Err(palisade_store::Error::Newer { path, found: version }.into())
                }
                Ok(Header { format, .. }) if format == FORMAT.name => Ok(()),
                _ => Err(palisade_store::Error::Foreign { path, format: FORMAT.name }.into()),
            };
        }
        let read = || -> Result<Entry> {
            let Line { revision, record }: Line<&RawValue> = serde_json::from_slice(line)?;
            Ok(Entry { revision, record: Arc::new(Record::parse(record.get().as_bytes())?) })
        };
        match read() {
            Ok(entry) => drop(seen.entries.insert(entry.record.task.id.clone(), (entry, line.to_owned()))),
            Err(error) if is_whole && !line.is_empty() => {
                let number = seen.lines + 1;
                self.setup.host.tell(format!("Line {number} of {} is left out: {error}.", path.display()));
                seen.damaged.push(line.to_owned());
            }
            Err(_) => {}
        }
        Ok(())
    }

    pub(super) fn all(&self) -> Result<Vec<Entry>> {
        // Merely to look must leave nothing behind.
        if !self.log().exists() {
            return Ok(Vec::new());
        }
        Ok(self.look(File::lock_shared)?.0.entries.values().map(|(entry, _)| entry.clone()).collect())
    }

    pub(super) fn one(&self, id: &str) -> Result<Option<Entry>> {
        if !self.log().exists() {
            return Ok(None);
        }
        Ok(self.look(File::lock_shared)?.0.entries.get(id).map(|(entry, _)| entry.clone()))
    }

    pub(super) fn swap(&self, revision: u64, record: Arc<Record>) -> Result<bool> {
        let (mut seen, _held) = self.look(File::lock)?;
        if seen.entries.get(&record.task.id).map_or(0, |(entry, _)| entry.revision) != revision {
            return Ok(false);
        }
        if seen.lines > 2 * seen.entries.len() + SLACK {
            self.compact(&mut seen)?;
        }
        Log::new(self.log(), FORMAT).append(&Line { revision: revision + 1, record: &*record })?;
        if seen.lines == 0 {
            self.folder.ancestors().take(2).try_for_each(sync)?;
        }
        sync(&self.log()).map(|()| true)
    }

    /// Leaves one line for each task. Damaged lines go to a file of their own.
    fn compact(&self, seen: &mut Seen) -> Result<()> {
        if !seen.damaged.is_empty() {
            replace(
                &self.folder.join(format!("damaged-{}", jiff::Timestamp::now().as_millisecond())),
                &seen.damaged.join(&b'\n'),
            )?;
        }
        let mut text = serde_json::to_vec(&FORMAT)?;
        for (_, line) in seen.entries.values() {
            text.push(b'\n');
            text.extend_from_slice(line);
        }
        text.push(b'\n');
        let path = self.log();
        let replaced =
            replace(&path, &text).and_then(|()| File::open(&path).map_err(Error::io("open", &path)));
        let file = replaced.inspect_err(|_| *seen = Seen::default())?;
        let (length, lines, entries) =
            (text.len() as u64, seen.entries.len() + 1, std::mem::take(&mut seen.entries));
        *seen = Seen { file: Some(file), length, lines, entries, damaged: Vec::new() };
        Ok(())
    }

    pub(super) fn delete(&self, id: &str, revision: u64) -> Result<bool> {
        let (mut seen, _held) = self.look(File::lock)?;
        if seen.entries.get(id).is_none_or(|(entry, _)| entry.revision != revision) {
            return Ok(false);
        }
        // First, so that a kill leaves nothing that no command can reach.
        absent(fs::remove_dir_all(self.folder.join(id)))
            .map_err(Error::io("remove", &self.folder.join(id)))?;
        let mut rest = std::mem::take(&mut *seen);
        rest.entries.remove(id);
        self.compact(&mut rest)?;
        *seen = rest;
        Ok(true)
    }

    pub(super) fn put(&self, id: &str, name: &str, content: &[u8]) -> Result<()> {
        palisade_store::create_folder(&self.folder.join(id))?;
        replace(&self.folder.join(id).join(name), content)
    }

    pub(super) fn get(&self, id: &str, name: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let (path, mut content) = (self.folder.join(id).join(name), Vec::new());
        let read = File::open(&path).and_then(|file| file.take(max_bytes).read_to_end(&mut content));
        read.map(|_| content).map_err(Error::io("read", &path))
    }

    pub(super) fn names(&self, id: &str) -> Result<Vec<String>> {
        let path = self.folder.join(id);
        let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
        absent(path.read_dir().and_then(|entries| entries.map(name).collect()))
            .map_err(Error::io("list", &path))
    }

    pub(super) fn remove(&self, id: &str, name: &str) -> Result<()> {
        let path = self.folder.join(id).join(name);
        absent(fs::remove_file(&path)).map_err(Error::io("remove", &path))
    }
}
