//! Chooses files by globs, and lists or searches them. The runtime has already decided what may be
//! seen: this walks only with its walker, and opens files only through it.

mod list;
mod search;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tokio_util::sync::CancellationToken;

pub use list::{Entry, Kind, Listing};
pub use search::{Findings, Hit};

const MAX_GLOBS: usize = 64;
const MAX_GLOB_BYTES: usize = 1024;
const MAX_PROBLEMS: usize = 10;

/// The files that a plugin has asked for.
#[derive(Clone)]
pub struct Selection {
    /// A folder or a file, as it was given.
    pub path: String,
    /// In `.gitignore` syntax. One with a leading `!` drops what it matches.
    pub globs: Vec<String>,
    /// 1 is the folder's own entries.
    pub max_depth: Option<usize>,
}

/// What the runtime lends. Every path is canonical.
pub struct Files<'a> {
    /// The workspace, or a further folder.
    pub root: &'a Path,
    /// Where the selection's path leads.
    pub start: &'a Path,
    /// From there.
    pub walker: WalkBuilder,
    /// What tools call a path.
    pub name: &'a (dyn Fn(&Path) -> &Path + Sync),
    /// Opens a file to search it.
    pub open: &'a (dyn Fn(&Path) -> io::Result<File> + Sync),
    /// Where the content is of each file that waits for review.
    pub waiting: &'a BTreeMap<PathBuf, PathBuf>,
    /// Set once nobody wants the result.
    pub stop: &'a CancellationToken,
}

/// What is wrong with a selection or a pattern.
#[derive(Debug)]
pub enum Fault {
    /// There is too much of it.
    Limit(String),
    /// It cannot be read.
    Invalid(String),
}

/// A selection among some files.
pub struct Tree<'a> {
    files: Files<'a>,
    max_depth: Option<usize>,
    /// Each with whether it keeps what it matches.
    globs: Vec<(Gitignore, bool)>,
}

impl<'a> Tree<'a> {
    /// Reads nothing yet.
    pub fn new(files: Files<'a>, Selection { globs, max_depth, .. }: &Selection) -> Result<Self, Fault> {
        if globs.len() > MAX_GLOBS || globs.iter().any(|glob| glob.len() > MAX_GLOB_BYTES) {
            let message = format!("Use at most {MAX_GLOBS} globs, of at most {MAX_GLOB_BYTES} bytes each.");
            return Err(Fault::Limit(message));
        }
        let compile = |glob: &String| {
            let pattern = glob.trim_start_matches('!').trim_start_matches("./");
            Ok((GitignoreBuilder::new(".").add_line(None, pattern)?.build()?, !glob.starts_with('!')))
        };
        let globs = globs.iter().map(compile).collect::<Result<_, ignore::Error>>();
        let globs = globs.map_err(|error| Fault::Invalid(error.to_string()))?;
        Ok(Self { files, max_depth: *max_depth, globs })
    }

    /// The files and folders that are there only in writes that wait.
    fn unwritten(&self) -> BTreeSet<&Path> {
        let depth = |path: &Path| path.strip_prefix(self.files.start).map(|rest| rest.iter().count());
        let near =
            |path: &&Path| depth(path).is_ok_and(|depth| self.max_depth.is_none_or(|most| depth <= most));
        let paths = self.files.waiting.keys().flat_map(|file| file.ancestors()).filter(near);
        paths.filter(|path| path.symlink_metadata().is_err()).collect()
    }

    /// `None` if the start is unwritten too.
    fn walker(&self) -> Option<WalkBuilder> {
        let mut walker = self.files.walker.clone();
        walker.max_depth(self.max_depth);
        self.files.start.exists().then_some(walker)
    }

    /// Whether the globs keep an entry. They are applied here, as the walker's own would bring ignored files back.
    fn keeps(&self, entry: &Path) -> bool {
        let matches = |glob: &Gitignore| {
            // People write a glob from the workspace or from the folder that they name.
            let mut forms =
                [self.files.root, self.files.start].into_iter().flat_map(|top| entry.strip_prefix(top));
            forms.any(|path| glob.matched_path_or_any_parents(path, false).is_ignore())
        };
        let mut keeping = self.globs.iter().filter(|&&(_, keeps)| keeps).peekable();
        let kept = keeping.peek().is_none() || keeping.any(|(glob, _)| matches(glob));
        kept && !self.globs.iter().any(|(glob, keeps)| !keeps && matches(glob))
    }

    fn note(&self, problems: &mut Vec<String>, problem: &str) {
        if problems.len() < MAX_PROBLEMS {
            problems.push(problem.replace(&format!("{}/", self.files.root.display()), ""));
        } else if problems.len() == MAX_PROBLEMS {
            problems.push("and more".to_owned());
        }
    }
}
