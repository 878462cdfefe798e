//! Where the protected files are. One scan finds them, and a watch says which folders to look at
//! again, so a command costs the same in a large workspace as in a small one.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use palisade_platform::watch::Watch;
use palisade_policy::protected::{self, GIT_TRIGGERS};

pub(super) const MAX_FOLDERS: usize = 100_000;
/// What builds and package managers fill. They are huge, and nobody works in them.
const BULKY: [&str; 8] =
    [".gradle", ".mypy_cache", ".tox", ".venv", "__pycache__", "node_modules", "target", "venv"];
/// How long a scan with no watch holds. A command that runs has a wider gap than that, for a file made meanwhile.
const GLANCE: Duration = Duration::from_secs(1);
const GIT_SIGNS: [&str; 3] = ["HEAD", "objects", ".git"];

/// What one folder holds.
#[derive(Default, PartialEq)]
pub(super) struct Found {
    pub(super) maybe_secrets: Vec<PathBuf>,
    pub(super) triggers: Vec<PathBuf>,
    pub(super) is_git: bool,
    pub(super) manifests: Vec<&'static str>,
}

#[derive(Default)]
pub(super) struct Index {
    /// What commands can write.
    roots: Vec<PathBuf>,
    /// What they can read around the first of those, where only secrets matter.
    around: PathBuf,
    skipped: Vec<PathBuf>,
    /// Without it, every refresh is a whole scan.
    watch: Option<Watch>,
    /// Whether the next scan is for a run so short that a watch would cost more than it spares.
    pub(super) is_brief: bool,
    /// When such a scan ended.
    glanced: Option<Instant>,
    /// As bytes, which compare several times as fast as paths.
    known: BTreeSet<OsString>,
    pub(super) notable: BTreeMap<PathBuf, Found>,
}

/// Each one's entries, with whether they are folders. Many are shared between two threads.
fn read_all(folders: &[PathBuf]) -> Vec<Vec<(OsString, bool)>> {
    let entry =
        |entry: std::fs::DirEntry| (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let read = |folder: &PathBuf| folder.read_dir().into_iter().flatten().flatten().map(entry).collect();
    let (mine, others) = folders.split_at(folders.len() / 2);
    let rest = || Vec::from_iter(others.iter().map(read));
    std::thread::scope(|scope| {
        let helper = (mine.len() > 32).then(|| std::thread::Builder::new().spawn_scoped(scope, rest));
        let mut all = Vec::from_iter(mine.iter().map(read));
        all.extend(helper.and_then(|helper| helper.ok()?.join().ok()).unwrap_or_else(rest));
        all
    })
}

impl Index {
    pub(super) fn new(roots: Vec<PathBuf>, around: PathBuf, skipped: Vec<PathBuf>) -> Self {
        Self { roots, around, skipped, ..Self::default() }
    }

    pub(super) fn around(&self) -> &Path {
        &self.around
    }

    pub(super) fn triggers(&self) -> impl Iterator<Item = &PathBuf> {
        self.notable.values().flat_map(|found| &found.triggers)
    }

    pub(super) fn is_git(&self, folder: &Path) -> bool {
        self.notable.get(folder).is_some_and(|found| found.is_git)
    }

    pub(super) fn is_partial(&self) -> bool {
        self.known.len() >= MAX_FOLDERS
    }

    pub(super) fn refresh(&mut self) {
        if self.glanced.is_some_and(|then| then.elapsed() < GLANCE) {
            return;
        }
        let is_brief = std::mem::take(&mut self.is_brief) && self.watch.is_none();
        let mut pending = match self.changed() {
            Some(folders) => Vec::from_iter(folders),
            None => {
                *self = Self::new(self.roots.clone(), self.around.clone(), self.skipped.clone());
                self.watch = if is_brief { None } else { Watch::new() };
                Vec::from_iter(BTreeSet::from_iter(self.roots.iter().chain([&self.around]).cloned()))
            }
        };
        // Level by level, so that the limit leaves out the deepest.
        while !pending.is_empty() {
            pending.retain(|folder| self.enter(folder));
            let read = pending.iter().zip(read_all(&pending));
            pending = read.flat_map(|(folder, entries)| self.note(folder, &entries)).collect();
        }
        self.glanced = is_brief.then(Instant::now);
    }

    /// The folders to scan again, or `None` if there is no telling.
    fn changed(&mut self) -> Option<BTreeSet<PathBuf>> {
        let mut changed = BTreeSet::new();
        self.watch.as_mut()?.drain(|folder, name, is_folder| {
            if is_folder {
                let gone = folder.join(name).into_os_string();
                // `0` is the byte after `/`.
                let below = gone.clone()..OsString::from_iter([&*gone, "0".as_ref()]);
                for path in self.known.extract_if(below, |path| Path::new(path).starts_with(&gone)) {
                    self.notable.remove(Path::new(&path));
                }
            }
            let name = name.to_string_lossy();
            let in_git = GIT_SIGNS
                .iter()
                .chain(&GIT_TRIGGERS)
                .chain(&palisade_sandbox::MANIFESTS)
                .any(|sign| *sign == name);
            if is_folder || in_git || protected::is_trigger(&name) || protected::may_be_secret(&name) {
                changed.insert(folder.to_owned());
            }
        })?;
        // The others have moved or gone, and their parents' scans find them anew.
        changed.retain(|folder| self.known.contains(folder.as_os_str()));
        Some(changed)
    }

    /// Watches a folder that is about to be read, unless the limit leaves it out.
    fn enter(&mut self, folder: &Path) -> bool {
        if self.is_partial() && !self.known.contains(folder.as_os_str()) {
            return false;
        }
        self.watch.take_if(|watch| !watch.add(folder));
        self.known.insert(folder.into());
        true
    }

    /// Notes what a folder holds, and returns the folders in it that are new.
    fn note(&mut self, folder: &Path, entries: &[(OsString, bool)]) -> Vec<PathBuf> {
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let is_git = folder.ends_with(".git") || has("HEAD") && (has("objects") || has("commondir"));
        let in_git = is_git && folder.iter().any(|part| part.as_encoded_bytes().ends_with(b".git"));
        let manifests = palisade_sandbox::MANIFESTS.into_iter().filter(|name| has(name)).collect();
        let (mut found, mut inner) = (Found { is_git, manifests, ..Found::default() }, Vec::new());
        for (name, is_folder) in entries {
            let text = name.to_string_lossy();
            if protected::is_trigger(&text)
                || is_git && GIT_TRIGGERS.contains(&&*text)
                || text == ".git" && !is_folder
            {
                found.triggers.push(folder.join(name));
            } else if *is_folder {
                let wanted =
                    if in_git { text == "modules" || text == "worktrees" } else { !BULKY.contains(&&*text) };
                inner.extend(wanted.then(|| folder.join(name)));
            } else if protected::may_be_secret(&text) {
                found.maybe_secrets.push(folder.join(name));
            }
        }
        if !self.roots.iter().any(|root| folder.starts_with(root)) {
            (found.triggers, found.is_git) = (Vec::new(), false);
        }
        if found == Found::default() {
            self.notable.remove(folder);
        } else {
            self.notable.insert(folder.to_owned(), found);
        }
        inner.retain(|path| !self.known.contains(path.as_os_str()) && !self.skipped.contains(path));
        inner
    }
}
