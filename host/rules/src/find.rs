//! Where rules files are, and which of them hold for the work so far.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use palisade_platform::path::{Canonical, slashed};
use palisade_runtime::Site;

use super::file::{Rule, When};
use super::{Entry, Standing};
use crate::Ignores;
use crate::saved::{Memo, Unusable};

/// In any folder of a project, and in any letter case.
const NAMES: [&str; 6] =
    ["agents.md", "claude.md", "codebuddy.md", ".codebuddyrules", ".codebuddy", ".palisade"];
/// Strangers have written what is in these.
const DEPENDENCIES: [&str; 5] =
    ["bower_components", "node_modules", "site-packages", "third_party", "vendor"];
const BACKUPS: [&str; 5] = ["~", ".bak", ".orig", ".swp", ".tmp"];
const MAX_FILES: usize = 200;
const MAX_FOLDERS: usize = 2000;
/// Of folders in a folder of rules, and of imports in imports.
const MAX_DEPTH: usize = 4;

/// A folder whose rules are looked for.
struct Place<'a> {
    folder: PathBuf,
    site: &'a Site,
    /// Whether it is the user's config folder.
    own: bool,
    /// Whether it counts only since the agent has worked there.
    late: bool,
}

#[derive(Default)]
pub(super) struct Finder {
    /// Subfolders that have been worked in, and have rules or have yet to be looked at.
    active: BTreeSet<PathBuf>,
    /// Those that had none. They cost nothing until the next turn, or until they are worked in again.
    quiet: BTreeSet<PathBuf>,
    /// The paths that have been worked on since the last look.
    fresh: Vec<PathBuf>,
    /// The files with `paths` that one of those has matched, by name.
    pub(super) matched: BTreeSet<String>,
    /// Each name in lower case, and as it is.
    listings: Memo<Arc<[(String, OsString)]>>,
    rules: Memo<Result<Arc<Rule>, Unusable>>,
}

impl Finder {
    /// Notes work on a canonical path.
    pub(super) fn work_on(&mut self, sites: &[Arc<Site>], path: PathBuf) {
        self.work_in(sites, if path.is_dir() { &path } else { path.parent().unwrap_or(&path) });
        self.fresh.push(path);
    }

    pub(super) fn work_in(&mut self, sites: &[Arc<Site>], folder: &Path) {
        let Some(root) = sites.iter().map(|site| site.workspace.root()).find(|root| folder.starts_with(root))
        else {
            return;
        };
        self.active.extend(folder.ancestors().take_while(|above| *above != root).map(Path::to_owned));
    }

    pub(super) fn look_again(&mut self) {
        self.active.append(&mut self.quiet);
    }

    /// The entries of a folder whose names, in lower case, are wanted.
    fn list(&mut self, folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let read = || {
            let names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
            names.map(|name| (name.to_string_lossy().to_lowercase(), name)).collect()
        };
        let all = self.listings.get(folder, read);
        let found = all.iter().filter(|(lower, _)| wanted(lower)).map(|(lower, name)| {
            let path = folder.join(name);
            (NAMES.iter().position(|known| known == lower), path.is_dir(), lower, path)
        });
        BTreeSet::from_iter(found).into_iter().map(|(.., path)| path).collect()
    }

    /// A file, or all that are in a folder of rules. A folder that is not entered stays, to fail with a notice.
    fn gather(&mut self, path: PathBuf, bounds: Option<&Path>) -> Vec<PathBuf> {
        let (mut files, mut left, mut entered) = (Vec::new(), vec![(path, 0)], 0);
        while let Some((path, depth)) = left.pop().filter(|_| files.len() <= MAX_FILES) {
            let is_within = |bounds| path.canonical().is_ok_and(|real| real.starts_with(bounds));
            if path.is_dir() && depth < MAX_DEPTH && entered < MAX_FILES && bounds.is_none_or(is_within) {
                let inner = self.list(&path, |name| !name.starts_with('.') && !is_backup(name));
                left.extend(inner.into_iter().rev().map(|path| (path, depth + 1)));
                entered += 1;
            } else {
                files.push(path);
            }
        }
        files
    }

    fn files(&mut self, Place { folder, site, own, .. }: &Place<'_>) -> Vec<PathBuf> {
        let ours = |name: &str| ["rules.md", "rules"].contains(&name);
        let named = match own {
            true => self.list(folder, |name| ours(name) || name == NAMES[0]),
            false => self.list(folder, |name| NAMES.contains(&name)),
        };
        let (root, mut files) = (site.workspace.root(), Vec::new());
        for path in named {
            let inner = match path.file_name().unwrap_or_default().to_ascii_lowercase().to_str() {
                Some(".palisade") => self.list(&path, ours),
                Some(".codebuddy") => {
                    self.list(&path, |name| name == NAMES[2] || name.starts_with("rules") && !is_backup(name))
                }
                Some("rules" | ".codebuddyrules") => vec![path],
                _ => {
                    files.push(path);
                    continue;
                }
            };
            for path in inner {
                let bounds = (!own).then(|| palisade_sandbox::repository(root).unwrap_or(root));
                files.extend(self.gather(path, bounds));
            }
        }
        files
    }

    /// Every file that is found, from the most general to the most particular.
    pub(super) fn survey(&mut self, sites: &[Arc<Site>], own: &Path) -> Vec<Entry> {
        let Some(first) = sites.first() else { return Vec::new() };
        let mut places = vec![Place { folder: own.to_owned(), site: first, own: true, late: false }];
        let mut add =
            |folder: &Path, site, late| places.push(Place { folder: folder.into(), site, own: false, late });
        for site in sites {
            let root = site.workspace.root();
            let top = palisade_sandbox::repository(root).unwrap_or(root);
            let levels: Vec<_> = root.ancestors().take_while(|folder| folder.starts_with(top)).collect();
            levels.into_iter().rev().for_each(|folder| add(folder, &**site, false));
        }
        for folder in &self.active {
            if let Some(site) = sites.iter().find(|site| folder.starts_with(site.workspace.root())) {
                add(folder, site, true);
            }
        }

        let mut entries = Vec::new();
        for place in places {
            let files = self.files(&place);
            if files.is_empty() && self.active.remove(&place.folder) && self.quiet.len() < MAX_FOLDERS {
                self.quiet.insert(place.folder.clone());
            }
            self.enter(&place, files, first.workspace.root(), &mut entries);
        }
        self.fresh.clear();
        entries
    }

    fn enter(&mut self, place: &Place<'_>, files: Vec<PathBuf>, base: &Path, entries: &mut Vec<Entry>) {
        let name_of = |path: &Path| slashed(path.strip_prefix(base).unwrap_or(path)).into_owned();
        let folder =
            if place.own || base.starts_with(&place.folder) { String::new() } else { name_of(&place.folder) };
        let mut files: VecDeque<_> = files.into_iter().map(|path| (path, 0, String::new())).collect();
        while let Some((path, depth, inherited)) = files.pop_front() {
            let name = name_of(&path);
            if entries.len() > MAX_FILES
                || entries.iter().any(|entry| entry.name == name && entry.folder == folder)
            {
                continue;
            }
            let standing = Standing::Holds { whole: 0 };
            let (folder, late, text) = (folder.clone(), place.late, String::new());
            let mut entry = Entry { name, folder, paths: inherited, late, text, standing };
            match self.open(place, &path, depth, entries.len()) {
                Err(cause) => entry.standing = Standing::Skipped(cause.to_string()),
                Ok(rule) => {
                    let holds =
                        self.settle(place, &rule, &mut entry, path.starts_with(place.site.workspace.root()));
                    for import in rule.imports.iter().take(MAX_FILES).rev().filter(|_| holds) {
                        let named = path.with_file_name(import);
                        files.push_front((
                            named.canonical().unwrap_or(named),
                            depth + 1,
                            entry.paths.clone(),
                        ));
                    }
                }
            }
            entries.push(entry);
        }
    }

    fn open(
        &mut self,
        place: &Place<'_>,
        path: &Path,
        depth: usize,
        count: usize,
    ) -> Result<Arc<Rule>, Unusable> {
        let root = place.site.workspace.root();
        let skipped = |cause: String| Err(Unusable::Other(cause));
        if count == MAX_FILES {
            return skipped(format!("only the first {MAX_FILES} files are"));
        }
        if depth > MAX_DEPTH {
            return skipped(format!("imports nest only {MAX_DEPTH} deep"));
        }
        // The user's own are held to less, so what is known of one must not answer for a project's link to it.
        if place.own {
            return Rule::read(place.site, path, true).map(Arc::new);
        }
        let mut within =
            place.folder.strip_prefix(root).into_iter().flatten().filter_map(|part| part.to_str());
        if let Some(folder) = within.find(|part| DEPENDENCIES.contains(part)) {
            return skipped(format!("what is in {folder} is not the project's own"));
        }
        let real = path.canonical()?;
        if let Some(file) = Ignores::naming(root, &[path, &real]) {
            return skipped(format!("{file} names it"));
        }
        self.rules.get(&real, || Rule::read(place.site, path, false).map(Arc::new))
    }

    /// Fills an entry in, and returns whether all of its rule holds. `readable` is whether tools can read it.
    fn settle(&mut self, place: &Place<'_>, rule: &Rule, entry: &mut Entry, readable: bool) -> bool {
        match &rule.when {
            When::Never => entry.standing = Standing::Off,
            When::For(globs, said) => {
                let from = if place.own { place.site.workspace.root() } else { &place.folder };
                if self.fresh.iter().any(|path| path.strip_prefix(from).is_ok_and(|path| globs.cover(path))) {
                    self.matched.insert(entry.name.clone());
                }
                (entry.paths, entry.late) = (said.clone(), true);
                if !self.matched.contains(&entry.name) {
                    entry.standing = Standing::Waits;
                }
            }
            When::Wanted(description) if readable => {
                entry.text =
                    format!("Read this file when it bears on the work. {description}").trim_end().to_owned();
                entry.standing = Standing::Described;
            }
            When::Wanted(_) | When::Always => {}
        }
        let Standing::Holds { whole } = &mut entry.standing else { return false };
        (entry.text, *whole) = (rule.text.clone(), rule.text.len());
        true
    }
}

fn is_backup(name: &str) -> bool {
    BACKUPS.iter().any(|end| name.ends_with(end))
}
