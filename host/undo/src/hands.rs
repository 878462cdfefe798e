//! Looks at and changes one path at a time, even in folders that a command has closed.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, Metadata, OpenOptions};
use palisade_platform::beneath::{self, set_mode};
use palisade_platform::fs;
use palisade_platform::fs::cap::{MetadataExt, OpenOptionsExt};
use palisade_store::Digest;

use crate::entry::{self, ANY_MODE, Entry, Name, Why};
use crate::refs::{self, Refs};
use crate::{Folder, bytes, reach};

/// Always the same, so that a second try clears away what a killed one left.
const TEMPORARY: &str = ".palisade-undo.tmp";
const TO_READ: u32 = 0o500;
const TO_WRITE: u32 = 0o700;

/// What is at a path now.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sight {
    pub(crate) entry: Option<Entry>,
    pub(crate) identity: Option<String>,
}

impl Sight {
    pub(crate) fn is(&self, recorded: Option<&Entry>) -> bool {
        match recorded {
            Some(Entry::Unsaved { identity, .. }) => self.identity.as_ref() == Some(identity),
            _ => entry::same(self.entry.as_ref(), recorded),
        }
    }
}

pub(crate) struct Hands {
    pub(crate) root: Dir,
    /// No copy is made of a larger file.
    max_bytes: u64,
    /// What folders' modes are to be at the end. Until then their owner can work in them.
    modes: BTreeMap<PathBuf, u32>,
    packed: HashMap<PathBuf, Refs>,
}

impl Hands {
    pub(crate) fn new(folder: &Folder) -> io::Result<Self> {
        let max_bytes = bytes(folder.settings.max_snapshot_mb);
        Ok(Self {
            root: reach::root(&folder.root)?,
            max_bytes,
            modes: BTreeMap::new(),
            packed: HashMap::new(),
        })
    }

    /// To write in it, it is made if it is missing.
    fn folder(&mut self, path: &Path, needed: u32) -> io::Result<Dir> {
        let (mut folder, mut reached) = (self.root.try_clone()?, PathBuf::new());
        for name in std::iter::once(OsStr::new(".")).chain(path) {
            reached.extend(Some(name).filter(|name| *name != "."));
            if needed == TO_WRITE && reach::metadata(&folder, name)?.is_none() {
                folder.create_dir(name)?;
            }
            let found = folder.symlink_metadata(name)?;
            if found.is_dir()
                && found.mode() & needed != needed
                && set_mode(&folder, name, entry::mode(&found) | TO_WRITE).is_ok()
            {
                self.modes.entry(reached.clone()).or_insert(entry::mode(&found));
            }
            if name != "." {
                folder = reach::folder(&folder, name.as_ref())?;
            }
        }
        Ok(folder)
    }

    pub(crate) fn open(&mut self, path: &Path) -> io::Result<File> {
        let (parent, name) = reach::split(path);
        let folder = self.folder(parent, TO_READ)?;
        match reach::file(&folder, name) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                let mode = entry::mode(&folder.symlink_metadata(name)?);
                set_mode(&folder, name, mode | 0o400)?;
                let file = reach::file(&folder, name);
                set_mode(&folder, name, mode).and(file)
            }
            file => file,
        }
    }

    fn metadata(&mut self, path: &Path) -> io::Result<Option<(Dir, Metadata)>> {
        let (parent, name) = reach::split(path);
        reach::present(
            self.folder(parent, TO_READ)
                .and_then(|folder| folder.symlink_metadata(name).map(|found| (folder, found))),
        )
    }

    pub(crate) fn look(&mut self, git: Option<&Path>, path: &Path) -> io::Result<Sight> {
        if let Some(git) = git {
            let folder = refs::open(&self.root, git)?;
            let packed = self.packed.entry(git.to_owned()).or_insert_with(|| refs::packed(&folder));
            return Ok(Sight { entry: refs::value(&folder, packed, path).map(Entry::Ref), identity: None });
        }
        let Some((folder, found)) = self.metadata(path)? else { return Ok(Sight::default()) };
        let entry = if found.is_dir() {
            Entry::Folder { mode: self.modes.get(path).copied().unwrap_or(entry::mode(&found)) }
        } else if found.is_symlink() {
            Entry::Link(Name(folder.read_link_contents(reach::split(path).1)?))
        } else if !found.is_file() {
            Entry::unsaved(Why::Special, &found)
        } else if found.len() > self.max_bytes {
            Entry::unsaved(Why::Large, &found)
        } else {
            Entry::File { digest: Digest::of_reader(self.open(path)?)?, mode: entry::mode(&found) }
        };
        Ok(Sight { entry: Some(entry), identity: Some(entry::identity(&found)) })
    }

    pub(crate) fn exists(&mut self, path: &Path) -> bool {
        matches!(self.metadata(path), Ok(Some(_)))
    }

    /// A folder has to be empty.
    pub(crate) fn remove(&mut self, path: &Path) -> io::Result<()> {
        let Some((_, found)) = self.metadata(path)? else { return Ok(()) };
        let (parent, name) = reach::split(path);
        let folder = self.folder(parent, TO_WRITE)?;
        if found.is_dir() { folder.remove_dir(name) } else { beneath::remove(&folder, name) }?;
        self.modes.remove(path);
        Ok(())
    }

    pub(crate) fn make_folder(&mut self, path: &Path, mode: u32) -> io::Result<()> {
        let was_there = self.exists(path);
        let folder = self.folder(path, TO_WRITE)?;
        if mode != ANY_MODE {
            self.modes.insert(path.to_owned(), mode);
        }
        if !was_there {
            give_to_owner(
                &folder.into_std_file(),
                &self.folder(reach::split(path).0, TO_READ)?.dir_metadata()?,
            );
        }
        Ok(())
    }

    /// False if the file has other names, whose mode would change with it.
    pub(crate) fn change_mode(&mut self, path: &Path, mode: u32) -> io::Result<bool> {
        match self.metadata(path)? {
            Some((folder, found)) if found.is_file() && found.nlink() == 1 => {
                set_mode(&folder, reach::split(path).1, mode).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// The path holds all of the old thing until it holds all of the new.
    fn replace(&mut self, path: &Path, make: impl FnOnce(&Dir) -> io::Result<()>) -> io::Result<()> {
        let (parent, name) = reach::split(path);
        let folder = self.folder(parent, TO_WRITE)?;
        let clear = || reach::present(beneath::remove(&folder, TEMPORARY.as_ref())).map(drop);
        clear()?;
        // A rename between two names of one file leaves both.
        make(&folder).and_then(|()| folder.rename(TEMPORARY, &folder, name)).and(clear())
    }

    pub(crate) fn write(&mut self, path: &Path, mut content: File, mode: u32) -> io::Result<()> {
        self.replace(path, |folder| {
            let first = if mode == ANY_MODE { 0o666 } else { 0o600 };
            let mut new = folder
                .open_with(TEMPORARY, OpenOptions::new().write(true).create_new(true).mode(first))?
                .into_std();
            io::copy(&mut content, &mut new)?;
            give_to_owner(
                &new,
                &folder.symlink_metadata(reach::split(path).1).or_else(|_| folder.dir_metadata())?,
            );
            if mode == ANY_MODE { Ok(()) } else { fs::set_file_mode(&new, mode) }
        })
    }

    pub(crate) fn symlink(&mut self, path: &Path, target: &Path) -> io::Result<()> {
        self.replace(path, |folder| fs::cap::symlink(folder, target, Path::new(TEMPORARY)))
    }

    pub(crate) fn hard_link(&mut self, path: &Path, twin: &Path) -> io::Result<()> {
        let (parent, name) = reach::split(twin);
        let from = self.folder(parent, TO_READ)?;
        self.replace(path, |folder| from.hard_link(name, folder, TEMPORARY))
    }

    /// Gives the folders their modes, the deepest first. Returns those that refused.
    pub(crate) fn finish(&mut self) -> Vec<(PathBuf, io::Error)> {
        let set = |(path, mode): (PathBuf, u32)| {
            let (parent, name) = reach::split(&path);
            let set = reach::folder(&self.root, parent).and_then(|folder| set_mode(&folder, name, mode));
            set.err().map(|error| (path, error))
        };
        std::mem::take(&mut self.modes).into_iter().rev().filter_map(set).collect()
    }
}

impl Drop for Hands {
    fn drop(&mut self) {
        for (path, error) in self.finish() {
            tracing::warn!("{} is left open to its owner: {error}", path.display());
        }
    }
}

/// Only root can, as in a container that works on a user's files. Anyone else keeps the group if they can.
fn give_to_owner(new: &File, like: &Metadata) {
    if let Err(error) = fs::keep_owner(new, like.uid(), like.gid()) {
        tracing::debug!("a restored file has a new owner: {error}");
    }
}
