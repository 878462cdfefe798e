//! The change journal: what each write replaced, kept by content hash outside the workspace.

use std::fs::File;
use std::path::{Path, PathBuf};

use palisade_platform::fs::OpenOptionsExt;
use serde::{Deserialize, Serialize};

use crate::{Contents, Digest, Error, Format, Log, Result, SessionId, files};

const FORMAT: Format = Format { name: "palisade-journal", version: 1 };

/// One session's changes. The contents are shared with the project's other sessions.
#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
    log: Log,
}

/// A write that is about to happen.
#[derive(Debug, Serialize)]
pub struct Change<'a> {
    /// The turn that makes it.
    pub turn: u64,
    /// The tool call that makes it.
    pub call: &'a str,
    /// Relative to the workspace, with symlinks resolved.
    pub path: &'a Path,
    /// What is there now, if anything.
    pub before: Option<&'a Previous>,
    /// The hash of what will be there, unless it is removed.
    pub after: Option<&'a Digest>,
    /// The folders that will be created for it, outermost first.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub folders: &'a [&'a Path],
}

/// A file as it is before a change.
#[derive(Debug, Serialize, Deserialize)]
pub struct Previous {
    /// Its bytes.
    #[serde(skip)]
    pub content: Vec<u8>,
    /// Their hash.
    pub digest: Digest,
    /// Its permission bits.
    pub mode: u32,
}

impl Journal {
    pub(crate) fn new(folder: &Path, session: &SessionId) -> Self {
        Self { folder: folder.to_owned(), log: Log::new(folder.join(format!("{session}.jsonl")), FORMAT) }
    }

    /// While the file is open, no journal in this folder comes to refer to another object.
    pub fn pause(folder: &Path) -> Result<File> {
        lock(folder.join("objects.lock"), File::lock)
    }

    /// While the file is open, no object in this folder is removed.
    pub fn hold(folder: &Path) -> Result<File> {
        lock(folder.join("objects.lock"), File::lock_shared)
    }

    /// The changes in a journal that may be in use.
    pub fn read<R: serde::de::DeserializeOwned>(log: &Path) -> Result<Contents<R>> {
        Log::read(log.to_owned(), FORMAT)
    }

    /// Saves what a write will replace. The write must wait for this to succeed.
    pub fn record(&mut self, change: &Change<'_>) -> Result<()> {
        let _held = change.before.map(|_| Self::hold(&self.folder)).transpose()?;
        if let Some(Previous { content, digest, .. }) = change.before {
            let object = self.folder.join("objects").join(digest.as_str());
            // A power cut can leave an object short.
            if !object.metadata().is_ok_and(|saved| saved.len() == content.len() as u64) {
                files::replace_file(&object, content)?;
            }
        }
        self.log.append(change).map(drop)
    }
}

fn lock(path: PathBuf, how: fn(&File) -> std::io::Result<()>) -> Result<File> {
    files::create_parent(&path)?;
    let file = File::options().read(true).append(true).create(true).mode(0o600).open(&path);
    file.and_then(|file| how(&file).map(|()| file)).map_err(Error::io("lock", &path))
}
