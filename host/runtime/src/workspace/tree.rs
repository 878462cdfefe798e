//! Choosing files by ripgrep's ignore rules, and listing them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use palisade_platform::path::slashed;
use tokio_util::sync::CancellationToken;

use super::{Workspace, problem};
use crate::bindings::palisade::workspace::tree::{Entry, EntryKind, Listing};
use crate::bindings::{Error, ErrorKind};

const MAX_ENTRIES: u32 = 100_000;
const MAX_GLOBS: usize = 64;
const MAX_GLOB_BYTES: usize = 1024;
const MAX_PROBLEMS: usize = 10;

/// The files that a plugin has asked for.
#[derive(Clone)]
pub struct Selection {
    pub(crate) path: String,
    pub(crate) globs: Vec<String>,
    pub(crate) max_depth: Option<usize>,
}

/// A selection that the policy has allowed.
pub(crate) struct Tree<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) stop: &'a CancellationToken,
    /// The files not to search, by device and inode.
    pub(crate) secrets: Vec<(u64, u64)>,
    pub(crate) veil: Option<std::sync::Arc<dyn super::Veil>>,
    /// Where the content is of the files under `start` that wait for review, by their canonical paths.
    pub(super) waiting: BTreeMap<PathBuf, PathBuf>,
    pub(super) start: PathBuf,
    max_depth: Option<usize>,
    /// Each with whether it keeps what it matches.
    globs: Vec<(Gitignore, bool)>,
}

impl Workspace {
    /// Walks what is not ignored, veiled or reserved under a canonical path.
    pub fn walker(&self, start: &Path, veil: Option<std::sync::Arc<dyn super::Veil>>) -> WalkBuilder {
        let (mut walker, reserved) = (WalkBuilder::new(start), self.reserved.clone());
        walker
            .hidden(false)
            // In a repository, this stops the rules of the folders above it from applying.
            .require_git(self.root.ancestors().any(|folder| folder.join(".git").exists()))
            .add_custom_ignore_filename(".rgignore")
            .filter_entry(move |entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                entry.file_name() != ".git"
                    && !reserved.iter().any(|own| entry.path() == own)
                    && veil.as_ref().is_none_or(|veil| veil.hides(entry.path(), is_folder).is_none())
            });
        walker
    }
}

impl<'a> Tree<'a> {
    pub(crate) fn new(
        workspace: &'a Workspace,
        path: &Path,
        selection: &Selection,
        stop: &'a CancellationToken,
        mut waiting: BTreeMap<PathBuf, PathBuf>,
    ) -> Result<Self, Error> {
        let start: PathBuf = workspace.root.join(path).components().collect();
        waiting.retain(|file, _| file.starts_with(&start));
        if waiting.is_empty() || start.symlink_metadata().is_ok() {
            workspace.open_path(path).map_err(|error| problem(path, &error))?;
        }
        if selection.globs.len() > MAX_GLOBS || selection.globs.iter().any(|glob| glob.len() > MAX_GLOB_BYTES)
        {
            let message = format!("Use at most {MAX_GLOBS} globs, of at most {MAX_GLOB_BYTES} bytes each.");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let compile = |glob: &String| {
            let pattern = glob.trim_start_matches('!').trim_start_matches("./");
            Ok((GitignoreBuilder::new(".").add_line(None, pattern)?.build()?, !glob.starts_with('!')))
        };
        let globs = selection.globs.iter().map(compile).collect::<Result<_, ignore::Error>>();
        let globs = globs.map_err(|error| Error::new(ErrorKind::Invalid, error.to_string()))?;
        Ok(Self {
            workspace,
            stop,
            secrets: Vec::new(),
            veil: None,
            waiting,
            start,
            max_depth: selection.max_depth,
            globs,
        })
    }

    /// The files and folders that are there only in writes that wait.
    pub(super) fn unwritten(&self) -> BTreeSet<&Path> {
        let depth = |path: &Path| path.strip_prefix(&self.start).map(|rest| rest.iter().count());
        let near =
            |path: &&Path| depth(path).is_ok_and(|depth| self.max_depth.is_none_or(|most| depth <= most));
        let paths = self.waiting.keys().flat_map(|file| file.ancestors()).filter(near);
        paths.filter(|path| path.symlink_metadata().is_err()).collect()
    }

    /// `None` if the start is unwritten too.
    pub(super) fn walker(&self) -> Option<WalkBuilder> {
        let mut walker = self.workspace.walker(&self.start, self.veil.clone());
        walker.max_depth(self.max_depth);
        self.start.exists().then_some(walker)
    }

    /// The entry's path in the workspace, if the globs keep it. They are applied here, as the
    /// walker's own would bring ignored files back.
    pub(super) fn chosen<'e>(&self, entry: &'e Path) -> Option<&'e Path> {
        // People write a glob from the workspace or from the folder that they name.
        let forms = [entry.strip_prefix(&self.workspace.root).ok()?, entry.strip_prefix(&self.start).ok()?];
        let matches = |glob: &Gitignore| {
            forms.iter().any(|path| glob.matched_path_or_any_parents(path, false).is_ignore())
        };
        let mut keeping = self.globs.iter().filter(|&&(_, keeps)| keeps).peekable();
        let kept = keeping.peek().is_none() || keeping.any(|(glob, _)| matches(glob));
        (kept && !self.globs.iter().any(|(glob, keeps)| !keeps && matches(glob)))
            .then(|| self.workspace.name(entry))
    }

    pub(super) fn note(&self, problems: &mut Vec<String>, problem: &str) {
        if problems.len() < MAX_PROBLEMS {
            problems.push(problem.replace(&format!("{}/", self.workspace.root.display()), ""));
        } else if problems.len() == MAX_PROBLEMS {
            problems.push("and more".to_owned());
        }
    }

    pub(crate) fn list(&self, limit: u32) -> Listing {
        let (limit, mut problems) = (limit.min(MAX_ENTRIES) as usize, Vec::new());
        let listed = |path: &Path, kind| {
            let unwanted = kind == EntryKind::Folder && (path == self.start || !self.globs.is_empty());
            let name = slashed(self.chosen(path).filter(|_| !unwanted)?).into_owned();
            let metadata = self.waiting.get(path).map_or(path, PathBuf::as_path).symlink_metadata();
            Some(Entry { path: name, kind, size: metadata.map_or(0, |metadata| metadata.len()) })
        };
        let walk =
            self.walker().into_iter().flat_map(|mut walker| walker.sort_by_file_name(Ord::cmp).build());
        let on_disk = walk.take_while(|_| !self.stop.is_cancelled()).filter_map(|entry| {
            let entry = entry.map_err(|error| self.note(&mut problems, &error.to_string())).ok()?;
            let kind = match entry.file_type() {
                Some(kind) if kind.is_file() => EntryKind::File,
                Some(kind) if kind.is_dir() => EntryKind::Folder,
                Some(kind) if kind.is_symlink() => EntryKind::Symlink,
                _ => EntryKind::Other,
            };
            listed(entry.path(), kind)
        });
        let mut entries: Vec<_> = on_disk.take(limit + 1).collect();
        let kind = |path| if self.waiting.contains_key(path) { EntryKind::File } else { EntryKind::Folder };
        entries.extend(self.unwritten().into_iter().filter_map(|path| listed(path, kind(path))));
        entries.sort_by(|one, other| Path::new(&one.path).cmp(other.path.as_ref()));
        let more = entries.len() > limit;
        entries.truncate(limit);
        Listing { entries, more, problems }
    }
}
