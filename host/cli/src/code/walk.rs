//! Finds the workspace's source files, by the file tools' rules.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use cap_std::fs::Dir;
use ignore::{DirEntry, WalkState};
use palisade_index::protocol::Stamp;
use palisade_platform::fs::{MetadataExt, Status, link_status};
use palisade_platform::path::slashed;
use palisade_runtime::{Veil, Workspace};
use palisade_undo::Watch;

use super::locked;

const MAX_FILES: usize = 200_000;
/// Other people's code, and output, even where nothing ignores them.
const FOREIGN: [&str; 7] = [
    ".mypy_cache",
    ".tox",
    "__pycache__",
    "bower_components",
    "graphify-out",
    "node_modules",
    "site-packages",
];
/// The same, where the file in it shows what it is.
const MARKED: [(&str, &str); 4] =
    [(".venv", "pyvenv.cfg"), ("env", "pyvenv.cfg"), ("target", "CACHEDIR.TAG"), ("venv", "pyvenv.cfg")];

/// A file's device and inode, which its hard links share.
pub(super) type Identity = (u64, u64);

pub(super) fn identity(file: &Status) -> Identity {
    (file.dev(), file.ino())
}

#[derive(Default)]
pub(super) struct Found {
    /// The secret ones too.
    pub(super) files: Vec<(String, Stamp, Identity)>,
    /// Of all these folders, unless the system has refused one.
    pub(super) watch: Option<Watch>,
    pub(super) folders: BTreeSet<PathBuf>,
    /// Those that were not entered, maybe for a file in them.
    pub(super) closed: Vec<PathBuf>,
    /// The first that was met.
    problem: Option<String>,
}

impl Found {
    pub(super) fn of(files: Vec<(String, Stamp, Identity)>) -> Self {
        Self { files, ..Self::default() }
    }

    /// What the user should know.
    pub(super) fn notes(&self) -> Vec<String> {
        let cut = (self.files.len() >= MAX_FILES).then(|| {
            format!("The index has only {MAX_FILES} of this folder's files. Name what it can do without in .palisadeignore.")
        });
        self.problem.iter().map(|problem| format!("The index leaves out {problem}.")).chain(cut).collect()
    }
}

/// The file that would show a folder to be foreign.
pub(super) fn mark(folder: &Path) -> Option<&'static str> {
    MARKED.iter().find(|(marked, _)| folder.ends_with(marked)).map(|&(_, mark)| mark)
}

/// Notes the folders that a veil hides.
struct Noting(Arc<dyn Veil>, Mutex<Vec<PathBuf>>);

impl Veil for Noting {
    fn hides(&self, path: &Path, is_folder: bool) -> Option<String> {
        self.0.hides(path, is_folder).inspect(|_| locked(&self.1).extend(is_folder.then(|| path.to_owned())))
    }

    fn remarks(&self) -> Vec<String> {
        self.0.remarks()
    }
}

pub(super) fn all(workspace: &Workspace, watched: bool) -> Found {
    walk(workspace, workspace.root(), None, watched.then(Watch::new).and_then(Result::ok))
}

/// Of a folder that is named from the workspace.
pub(super) fn one_level(workspace: &Workspace, folder: &Path) -> Found {
    walk(workspace, &PathBuf::from_iter(workspace.root().join(folder).components()), Some(1), None)
}

fn walk(workspace: &Workspace, start: &Path, depth: Option<usize>, watch: Option<Watch>) -> Found {
    let root = workspace.root();
    let (is_watched, found) = (watch.is_some(), Mutex::new(Found { watch, ..Found::default() }));
    let visit = |entry: Result<DirEntry, ignore::Error>| {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                locked(&found).problem.get_or_insert(error.to_string());
                return WalkState::Continue;
            }
        };
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            if entry.depth() > 0 && FOREIGN.iter().any(|foreign| entry.file_name() == *foreign) {
                return WalkState::Skip;
            }
            if mark(path).is_some_and(|mark| entry.path().join(mark).exists()) {
                locked(&found).closed.push(path.to_owned());
                return WalkState::Skip;
            }
            let open = || Dir::open_ambient_dir(entry.path(), cap_std::ambient_authority()).ok();
            let (folder, mut found) = (is_watched.then(open).flatten(), locked(&found));
            found.watch.take_if(|watch| folder.is_some_and(|folder| watch.add(&folder, path).is_err()));
            found.folders.insert(path.to_owned());
        } else if palisade_index::is_wanted(&slashed(path))
            && let Some(file) = link_status(entry.path()).ok().filter(|it| it.is_file())
        {
            let (stamp, mut found) = (Stamp::of(&file), locked(&found));
            match path.to_str() {
                Some(_) if found.files.len() >= MAX_FILES => return WalkState::Quit,
                Some(_) => found.files.push((slashed(path).into_owned(), stamp, identity(&file))),
                None => {
                    found.problem =
                        found.problem.take().or(Some(format!("{}: its name is not UTF-8", path.display())))
                }
            }
        }
        WalkState::Continue
    };
    let veil = workspace.veil.map(|make| Arc::new(Noting(make(root), Mutex::default())));
    let mut walker = workspace.walker(start, veil.clone().map(|veil| veil as Arc<dyn Veil>));
    if depth.is_some() {
        walker.max_depth(depth).build().for_each(|entry| _ = visit(entry));
    } else {
        walker.build_parallel().run(|| Box::new(&visit));
    }
    let mut found = std::mem::take(&mut *locked(&found));
    let veiled = veil.map(|veil| std::mem::take(&mut *locked(&veil.1))).unwrap_or_default();
    found.closed.extend(veiled.iter().filter_map(|path| Some(path.strip_prefix(root).ok()?.to_owned())));
    found
}
