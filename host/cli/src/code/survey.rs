//! The last walk, kept on disk for the commands that run alone and so have no watch. Asking each folder and
//! ignore file whether it has changed takes a fifth of the time of reading them all.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use palisade_index::protocol::Stamp;
use palisade_platform::fs::{MetadataExt, Stat, Status, link_status};
use palisade_runtime::Workspace;
use serde::{Deserialize, Serialize};

use super::walk::{self, Found, identity};

const FILE: &str = "listing";
/// Another version can want other files, so its listing is not read.
const VERSION: &str = concat!("1-", env!("CARGO_PKG_VERSION"));
/// With more folders changed, one walk is quicker than reading each.
const MAX_CHANGED: usize = 32;
const GIT_RULES: [&str; 5] = [".git", ".git/info/exclude", ".gitignore", ".ignore", ".rgignore"];

/// A file that decides what is listed, as it was.
type Rule = (PathBuf, Stamp);

#[derive(Serialize, Deserialize)]
struct Folder {
    path: String,
    /// None if it changed while it was read.
    stamp: Option<Stamp>,
    /// Otherwise only its rules matter, as they may be why it was not.
    is_entered: bool,
    rules: Vec<Rule>,
}

#[derive(Serialize, Deserialize)]
struct Survey {
    version: String,
    outer_rules: Vec<Rule>,
    folders: Vec<Folder>,
    files: Vec<String>,
}

fn rule(path: PathBuf) -> Option<Rule> {
    // A link counts even while it leads nowhere.
    let about = link_status(&path).ok().map(|own| path.status().unwrap_or(own))?;
    // Git writes in its folder all the time, and it only matters that there is one.
    Some((path, if about.is_dir() { Stamp::default() } else { Stamp::of(&about) }))
}

fn rules_in(folder: &Path) -> Vec<Rule> {
    let names = GIT_RULES.iter().chain(palisade_rules::Ignores::NAMES).copied().chain(walk::mark(folder));
    names.filter_map(|name| rule(folder.join(name))).collect()
}

fn rules_around(root: &Path) -> Vec<Rule> {
    let shared =
        root.ancestors().filter_map(palisade_sandbox::git_folder).map(|git| git.join("info/exclude"));
    let elsewhere = shared.chain(ignore::gitignore::gitconfig_excludes_path()).filter_map(rule);
    root.ancestors().skip(1).flat_map(rules_in).chain(elsewhere).collect()
}

/// Whether a walk that started then has certainly seen it as it is.
fn is_older(about: &Status, start: SystemTime) -> bool {
    let start = start.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
    start - about.ctime().saturating_mul(1_000_000_000) - about.ctime_nsec() > Stamp::tick(about)
}

impl Survey {
    fn of(root: &Path, found: &Found, start: SystemTime) -> Option<Self> {
        let folder = |(path, is_entered): (&PathBuf, bool)| {
            let whole = root.join(path);
            let about = link_status(&whole).ok().filter(|about| is_older(about, start));
            let (stamp, rules) = (about.as_ref().map(Stamp::of), rules_in(&whole));
            Some(Folder { path: path.to_str()?.to_owned(), stamp, is_entered, rules })
        };
        let entered = found.folders.iter().map(|path| (path, true));
        let folders = entered.chain(found.closed.iter().map(|path| (path, false))).map(folder);
        let survey = Self {
            version: VERSION.to_owned(),
            outer_rules: rules_around(root),
            folders: folders.collect::<Option<_>>()?,
            files: found.files.iter().map(|(path, ..)| path.clone()).collect(),
        };
        let is_settled =
            |(path, _): &Rule| path.status().is_ok_and(|about| about.is_dir() || is_older(&about, start));
        let mut rules = survey.folders.iter().flat_map(|folder| &folder.rules).chain(&survey.outer_rules);
        (rules.all(is_settled) && found.notes().is_empty()).then_some(survey)
    }

    /// Whether a folder holds the same files and folders as before. Most editors change it whenever they save.
    fn has_same_entries(&self, workspace: &Workspace, folder: &Path) -> bool {
        let before = self.folders.iter().map(|inner| &inner.path).chain(&self.files).map(Path::new);
        let now = walk::one_level(workspace, folder);
        let files = now.files.iter().map(|(path, ..)| Path::new(path));
        let all = now.folders.iter().chain(&now.closed).map(PathBuf::as_path).chain(files);
        let is_inside = |path: &&Path| path.parent() == Some(folder);
        now.notes().is_empty()
            && BTreeSet::from_iter(before.filter(is_inside)) == all.filter(is_inside).collect()
    }

    fn holds(&self, workspace: &Workspace) -> Option<()> {
        let (root, mut changed) = (workspace.root(), 0);
        (self.version == VERSION && self.outer_rules == rules_around(root)).then_some(())?;
        for Folder { path, stamp, is_entered, rules } in &self.folders {
            let whole = root.join(path);
            let about = link_status(&whole).ok().filter(|it| it.is_dir())?;
            let is_same = if *stamp == Some(Stamp::of(&about)) {
                rules.is_empty() || rules_in(&whole) == *rules
            } else {
                changed += 1;
                changed <= MAX_CHANGED
                    && rules_in(&whole) == *rules
                    && (!is_entered || self.has_same_entries(workspace, path.as_ref()))
            };
            is_same.then_some(())?;
        }
        Some(())
    }

    fn recall(workspace: &Workspace, stored: &Path) -> Option<Found> {
        let survey: Self =
            postcard::from_bytes(&std::fs::read(stored.is_file().then_some(stored)?).ok()?).ok()?;
        survey.holds(workspace)?;
        let file = |path: String| {
            let about = link_status(&workspace.root().join(&path)).ok().filter(|it| it.is_file())?;
            Some((path, Stamp::of(&about), identity(&about)))
        };
        Some(Found::of(survey.files.into_iter().map(file).collect::<Option<_>>()?))
    }
}

/// What a walk would find, with the help of what the index's own folder holds.
pub(super) fn files(workspace: &Workspace, own: &Path) -> Found {
    let stored = own.join(FILE);
    Survey::recall(workspace, &stored).unwrap_or_else(|| {
        let (start, found) = (SystemTime::now(), walk::all(workspace, false));
        let bytes =
            Survey::of(workspace.root(), &found, start).and_then(|new| postcard::to_allocvec(&new).ok());
        // Without it, the next command walks too.
        if let Some(Err(error)) = bytes.map(|bytes| palisade_store::replace_file(&stored, &bytes)) {
            tracing::warn!("the listing was not stored: {error}");
        }
        found
    })
}

/// Makes the next command walk.
pub(super) fn discard(own: &Path) -> std::io::Result<()> {
    if own.join(FILE).exists() { std::fs::remove_file(own.join(FILE)) } else { Ok(()) }
}
