//! Choosing files by ripgrep's ignore rules, and listing them.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};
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
    start: PathBuf,
    max_depth: Option<usize>,
    /// Each with whether it keeps what it matches.
    globs: Vec<(Gitignore, bool)>,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(
        workspace: &'a Workspace,
        path: &Path,
        selection: &Selection,
        stop: &'a CancellationToken,
    ) -> Result<Self, Error> {
        workspace.open_path(path).map_err(|error| problem(path, &error))?;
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
        let start = workspace.root.join(path).components().collect();
        Ok(Self { workspace, stop, secrets: Vec::new(), start, max_depth: selection.max_depth, globs })
    }

    pub(super) fn walker(&self) -> WalkBuilder {
        let reserved = self.workspace.reserved.clone();
        let in_repository = self.workspace.root.ancestors().any(|folder| folder.join(".git").exists());
        let mut walker = WalkBuilder::new(&self.start);
        walker
            .hidden(false)
            // In a repository, this stops the rules of the folders above it from applying.
            .require_git(in_repository)
            .add_custom_ignore_filename(".rgignore")
            .max_depth(self.max_depth)
            .filter_entry(move |entry| {
                entry.file_name() != ".git" && !reserved.iter().any(|own| entry.path() == own)
            });
        walker
    }

    /// The entry's path in the workspace, if the globs keep it. They are applied here, as the
    /// walker's own would bring ignored files back.
    pub(super) fn chosen<'e>(&self, entry: &'e DirEntry) -> Option<&'e Path> {
        let relative = entry.path().strip_prefix(&self.workspace.root).ok()?;
        // People write a glob from the workspace or from the folder that they name.
        let forms = [relative, entry.path().strip_prefix(&self.start).ok()?];
        let matches = |glob: &Gitignore| {
            forms.iter().any(|path| glob.matched_path_or_any_parents(path, false).is_ignore())
        };
        let mut keeping = self.globs.iter().filter(|&&(_, keeps)| keeps).peekable();
        let kept = keeping.peek().is_none() || keeping.any(|(glob, _)| matches(glob));
        (kept && !self.globs.iter().any(|(glob, keeps)| !keeps && matches(glob))).then_some(relative)
    }

    pub(super) fn note(&self, problems: &mut Vec<String>, problem: &str) {
        if problems.len() < MAX_PROBLEMS {
            problems.push(problem.replace(&format!("{}/", self.workspace.root.display()), ""));
        } else if problems.len() == MAX_PROBLEMS {
            problems.push("and more".to_owned());
        }
    }

    pub(crate) fn list(&self, limit: u32) -> Listing {
        let mut listing = Listing { entries: Vec::new(), more: false, problems: Vec::new() };
        for entry in
            self.walker().sort_by_file_name(Ord::cmp).build().take_while(|_| !self.stop.is_cancelled())
        {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.note(&mut listing.problems, &error.to_string());
                    continue;
                }
            };
            let kind = match entry.file_type() {
                Some(kind) if kind.is_file() => EntryKind::File,
                Some(kind) if kind.is_dir() => EntryKind::Folder,
                Some(kind) if kind.is_symlink() => EntryKind::Symlink,
                _ => EntryKind::Other,
            };
            let unwanted = kind == EntryKind::Folder && (entry.depth() == 0 || !self.globs.is_empty());
            let Some(path) = self.chosen(&entry).filter(|_| !unwanted) else { continue };
            if listing.entries.len() >= limit.min(MAX_ENTRIES) as usize {
                listing.more = true;
                break;
            }
            let size = entry.metadata().map_or(0, |metadata| metadata.len());
            listing.entries.push(Entry { path: path.display().to_string(), kind, size });
        }
        listing
    }
}
