//! Finds how the files differ from a snapshot, and saves the new contents. The snapshot itself
//! changes only once that is logged, so a failure here loses nothing.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, Metadata};
use palisade_platform::beneath;
use palisade_platform::fs::cap::MetadataExt;
use palisade_store::Result;
use serde::{Deserialize, Serialize};

use crate::entry::{self, Entry, Name, Why};
use crate::objects::Objects;
use crate::rules::Rules;
use crate::watch::{Ears, Heard};
use crate::{Folder, bytes, failed, reach};

/// The coarsest clock that file systems have.
const TICK_SECONDS: i64 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Known {
    pub(crate) entry: Entry,
    pub(crate) inode: u64,
    /// Of a saved file.
    pub(crate) size: u64,
    /// Its ctime, unless that was so recent that another write could get the same.
    pub(crate) changed: Option<i64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) linked: bool,
    /// When a file that has just been read was made, if its file system says.
    #[serde(skip)]
    pub(crate) born: Option<std::time::SystemTime>,
}

/// By path in the workspace, whose own is empty.
pub(crate) type Files = BTreeMap<PathBuf, Known>;
pub(crate) type Updates = BTreeMap<PathBuf, Option<Known>>;

pub(crate) fn below<'a, T>(
    map: &'a BTreeMap<PathBuf, T>,
    folder: &'a Path,
) -> impl Iterator<Item = (&'a PathBuf, &'a T)> {
    map.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded))
        .take_while(move |(path, _)| path.starts_with(folder))
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) files: u64,
    pub(crate) bytes: u64,
}

pub(crate) struct Scan<'a> {
    pub(crate) folder: &'a Folder,
    pub(crate) root: &'a Dir,
    pub(crate) files: &'a Files,
    pub(crate) rules: &'a mut Rules,
    pub(crate) ears: &'a mut Ears,
    pub(crate) heard: Heard,
    /// Whether what was covered stays so, and what was not stays out. Otherwise a command that
    /// changes `.gitignore` would seem to create or remove all that it names.
    pub(crate) steady: bool,
    /// Whether what has a copy stays covered in any case. A later command can still change it.
    pub(crate) keeps: bool,
    pub(crate) tally: Tally,
    pub(crate) updates: Updates,
}

impl Scan<'_> {
    /// Looks at what was heard of.
    pub(crate) fn run(&mut self) -> Result<()> {
        let heard: Vec<_> = self.heard.iter().map(|(path, &deep)| (path.clone(), deep)).collect();
        for (parent, _) in
            heard.iter().map(|(path, _)| reach::split(path)).filter(|(_, name)| sets_rules(name))
        {
            if let Ok(folder) = reach::folder(self.root, parent) {
                self.rules.load(self.folder.root.join(parent), &folder);
            }
        }
        self.look_at(heard)?;

        // The kernel reports a write only under the name that was used.
        let versions =
            self.updates.iter().flat_map(|(path, new)| [self.files.get(path), new.as_ref()]).flatten();
        let shared: HashSet<u64> = versions.filter(|known| known.linked).map(|known| known.inode).collect();
        if !shared.is_empty() {
            let twins = self
                .files
                .iter()
                .filter(|(path, known)| shared.contains(&known.inode) && !self.updates.contains_key(*path));
            self.look_at(twins.map(|(path, _)| (path.clone(), false)).collect())?;
        }
        Ok(())
    }

    fn look_at(&mut self, paths: Vec<(PathBuf, bool)>) -> Result<()> {
        let (mut pending, mut last_listed) = (VecDeque::new(), None::<PathBuf>);
        for (path, deep) in paths {
            let (parent, name) = reach::split(&path);
            let is_covered =
                path == parent || matches!(self.get(parent), Some(Known { entry: Entry::Folder { .. }, .. }));
            if !is_covered || last_listed.as_ref().is_some_and(|folder| path.starts_with(folder)) {
                continue;
            }
            let was_folder = matches!(self.get(&path), Some(Known { entry: Entry::Folder { .. }, .. }));
            // A folder that has gone or closed has an event of its own.
            let Some(folder) = self.open(parent)? else { continue };
            if self.visit(&folder, name, &path)? && (deep || !was_folder) {
                pending.push_back(path.clone());
                last_listed = Some(path);
            }
        }
        // Level by level, so that the limits leave out the deepest.
        while let Some(path) = pending.pop_front() {
            pending.extend(self.list(&path)?);
        }
        Ok(())
    }

    fn open(&self, path: &Path) -> Result<Option<Dir>> {
        self.readable(reach::folder(self.root, path), path)
    }

    /// `None` for what is gone or closed. Any other failure must not pass for a deletion.
    fn readable<T>(&self, found: io::Result<T>, path: &Path) -> Result<Option<T>> {
        match reach::present(found) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
            found => found.map_err(|error| failed("read", &self.folder.root.join(path))(error)),
        }
    }

    fn get(&self, path: &Path) -> Option<&Known> {
        self.updates.get(path).map_or_else(|| self.files.get(path), Option::as_ref)
    }

    fn set(&mut self, path: &Path, new: Option<Known>) {
        if self.get(path) == new.as_ref() {
            return;
        }
        let mut gone = Vec::new();
        if !matches!(new, Some(Known { entry: Entry::Folder { .. }, .. })) {
            gone.extend(below(self.files, path).map(|(inner, _)| (inner.clone(), None)));
            gone.extend(below(&self.updates, path).map(|(inner, _)| (inner.clone(), None)));
        }
        for (path, new) in gone.into_iter().chain([(path.to_owned(), new)]) {
            let weight = |known: Option<&Known>| known.map_or((0, 0), |known| (1, known.size));
            let (old, added) = (weight(self.get(&path)), weight(new.as_ref()));
            self.tally = Tally {
                files: self.tally.files + added.0 - old.0,
                bytes: self.tally.bytes + added.1 - old.1,
            };
            self.updates.insert(path, new);
        }
    }

    /// Visits all that a folder holds, and returns the folders among it.
    fn list(&mut self, path: &Path) -> Result<Vec<PathBuf>> {
        let Some(folder) = self.open(path)? else { return Ok(Vec::new()) };
        // First, or what comes between the two would never be heard of.
        self.ears.add(&folder, path);
        let Some(names) = self.readable(reach::names(&folder), path)? else { return Ok(Vec::new()) };
        let is_new = !matches!(self.files.get(path), Some(Known { entry: Entry::Folder { .. }, .. }));
        if is_new
            && path.parent().is_some()
            && self.tally.files + names.len() as u64 > self.folder.settings.max_files.into()
        {
            let found = self.readable(folder.dir_metadata(), path)?;
            self.set(path, found.map(|found| bare(Entry::unsaved(Why::Full, &found), &found)));
            return Ok(Vec::new());
        }
        self.rules.load(self.folder.root.join(path), &folder);
        let mut names = BTreeSet::from_iter(names);
        let known = below(self.files, path).map(|(inner, _)| reach::split(inner));
        names.extend(
            known
                .filter(|(parent, _)| parent.as_os_str().len() == path.as_os_str().len())
                .map(|(_, name)| name.to_owned()),
        );

        let mut inner = Vec::new();
        for name in names {
            let path = path.join(&name);
            if self.visit(&folder, &name, &path)? {
                inner.push(path);
            }
        }
        Ok(inner)
    }

    /// Brings one entry up to date, and returns whether it is a folder that is covered.
    fn visit(&mut self, folder: &Dir, name: &OsStr, path: &Path) -> Result<bool> {
        let absolute = self.folder.root.join(path);
        let found = self.readable(folder.symlink_metadata(name), path)?;
        let known = match found.filter(|_| !self.folder.reserved.contains(&absolute)) {
            None => None,
            Some(found) => match self.left_out(folder, name, path, &absolute, &found) {
                Some(why) => Some(bare(Entry::unsaved(why, &found), &found)),
                None if found.is_dir() => Some(bare(Entry::Folder { mode: entry::mode(&found) }, &found)),
                None if found.is_symlink() => {
                    folder.read_link_contents(name).ok().map(|to| bare(Entry::Link(Name(to)), &found))
                }
                None => self.save(folder, name, path, &found)?,
            },
        };
        let is_folder = matches!(known, Some(Known { entry: Entry::Folder { .. }, .. }));
        self.set(path, known);
        Ok(is_folder)
    }

    fn left_out(
        &self,
        folder: &Dir,
        name: &OsStr,
        path: &Path,
        absolute: &Path,
        found: &Metadata,
    ) -> Option<Why> {
        let (old, settings) = (self.files.get(path), &self.folder.settings);
        let steady = old.map(|old| &old.entry).filter(|old| self.steady && old.is_folder() == found.is_dir());
        let is_full = self.tally.files >= settings.max_files.into()
            || self.tally.bytes + found.len() > bytes(settings.max_snapshot_mb);
        let is_kept = self.keeps
            && old.is_some_and(|old| old.entry.why().is_none() && old.entry.is_folder() == found.is_dir());
        if name.eq_ignore_ascii_case(".git") {
            Some(Why::Git)
        } else if let Some(why @ (Why::Ignored | Why::Full)) = steady.and_then(Entry::why) {
            Some(why)
        } else if steady.is_none() && !is_kept && name != "." && self.rules.ignores(absolute, found.is_dir())
        {
            Some(Why::Ignored)
        } else if found.is_dir() {
            let is_virtual = || beneath::folder(folder, name).is_ok_and(|inner| beneath::is_virtual(&inner));
            let is_mount = folder.dir_metadata().is_ok_and(|outer| outer.dev() != found.dev());
            match beneath::can_list(folder, name) {
                true => (is_mount && is_virtual()).then_some(Why::Special),
                false => Some(Why::Unreadable),
            }
        } else if found.is_symlink() {
            None
        } else if !found.is_file() {
            Some(Why::Special)
        } else if found.len() > bytes(settings.max_file_mb) {
            Some(Why::Large)
        } else {
            (is_full && old.is_none_or(|old| old.entry.digest().is_none())).then_some(Why::Full)
        }
    }

    fn save(&self, folder: &Dir, name: &OsStr, path: &Path, found: &Metadata) -> Result<Option<Known>> {
        let changed = found.ctime().wrapping_mul(1_000_000_000).wrapping_add(found.ctime_nsec());
        let is_same =
            |old: &&Known| (old.inode, old.size, old.changed) == (found.ino(), found.len(), Some(changed));
        if let Some(old) = self.get(path).filter(is_same).filter(|_| !self.heard.contains_key(path)) {
            return Ok(Some(old.clone()));
        }
        let is_settled = jiff::Timestamp::now().as_second() - found.ctime() > TICK_SECONDS;
        let content = reach::file(folder, name)
            .and_then(|file| reach::all_of(file, bytes(self.folder.settings.max_file_mb)));
        Ok(match reach::present(content) {
            Ok(None) => None,
            Ok(Some(content)) => Some(Known {
                entry: Entry::File {
                    digest: Objects::of(&self.folder.project).put(&content)?,
                    mode: entry::mode(found),
                },
                inode: found.ino(),
                size: content.len() as u64,
                changed: is_settled.then_some(changed),
                linked: found.nlink() > 1,
                born: found.created().ok().map(|time| time.into_std()),
            }),
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                Some(bare(Entry::unsaved(Why::Large, found), found))
            }
            Err(_) => Some(bare(Entry::unsaved(Why::Unreadable, found), found)),
        })
    }
}

fn bare(entry: Entry, found: &Metadata) -> Known {
    Known {
        entry,
        inode: found.ino(),
        size: 0,
        changed: None,
        linked: found.is_file() && found.nlink() > 1,
        born: None,
    }
}

/// Whether an entry with this name decides what is ignored beside and below it.
pub(crate) fn sets_rules(name: &OsStr) -> bool {
    name == ".gitignore" || name == ".git"
}
