//! Git's ignore rules, in or out of a repository, kept by folder so that one path is cheap to judge.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::reach;

const MAX_BYTES: u64 = 1 << 20;

pub(crate) struct Rules {
    /// By absolute path, each with whether it is the top of a repository, above which none apply.
    folders: HashMap<PathBuf, (Gitignore, bool)>,
    global: Gitignore,
}

impl Rules {
    /// Reads those from outside the workspace.
    pub(crate) fn new(root: &Path) -> Self {
        let top = palisade_sandbox::repository(root).unwrap_or(root);
        let mut rules = Self { folders: HashMap::new(), global: GitignoreBuilder::new(top).build_global().0 };
        for path in root.ancestors().skip(1).take_while(|path| path.starts_with(top)) {
            if let Ok(folder) = reach::root(path) {
                rules.load(path.to_owned(), &folder);
            }
        }
        rules
    }

    pub(crate) fn load(&mut self, path: PathBuf, folder: &Dir) {
        let is_top = folder.symlink_metadata(".git").is_ok();
        // The later lines win. As in git, one that cannot be read counts for nothing.
        let files = [".git/info/exclude", ".gitignore"].into_iter().skip(usize::from(!is_top));
        let texts: Vec<_> =
            files.filter_map(|file| reach::read(folder, file.as_ref(), MAX_BYTES).ok()).collect();
        if texts.is_empty() && !is_top {
            self.folders.remove(&path);
            return;
        }
        let mut builder = GitignoreBuilder::new(&path);
        for text in texts {
            for line in encoding_rs::UTF_8.decode_with_bom_removal(&text).0.lines() {
                if let Err(error) = builder.add_line(None, line) {
                    tracing::debug!("undo skips an ignore rule in {}: {error}", path.display());
                }
            }
        }
        self.folders.insert(path, (builder.build().unwrap_or_else(|_| Gitignore::empty()), is_top));
    }

    pub(crate) fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        for (rules, is_top) in path.ancestors().skip(1).filter_map(|folder| self.folders.get(folder)) {
            let verdict = rules.matched(path, is_folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
            if *is_top {
                break;
            }
        }
        self.global.matched(path, is_folder).is_ignore()
    }
}
