//! The workspace's paths, and those that a few letters stand for.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use palisade_platform::path::slashed;
use palisade_policy::protected::may_be_secret;
use palisade_runtime::{Surroundings, Workspace};
use unicode_normalization::UnicodeNormalization;

const MAX_PATHS: usize = 200_000;
/// Of the one folder that is named, where the tree has more than that.
const MAX_CHILDREN: usize = 5000;
const FIRST_WAIT: Duration = Duration::from_millis(100);

struct Entry {
    /// A folder's ends with a slash.
    path: String,
    /// As it is compared.
    folded: String,
}

/// The tree is walked when it is first needed, on another thread, and is used as far as it has got.
pub(super) struct Files {
    surroundings: Arc<Surroundings>,
    walk: Option<Receiver<Entry>>,
    entries: Vec<Entry>,
    /// The last query. While it only grows, those that lack its letters are not looked at again.
    query: String,
    set_aside: Vec<Entry>,
}

impl Files {
    pub(super) fn new(surroundings: &Arc<Surroundings>) -> Self {
        let (walk, entries, query, set_aside) = Default::default();
        Self { surroundings: Arc::clone(surroundings), walk, entries, query, set_aside }
    }

    /// The files may have changed.
    pub(super) fn forget(&mut self) {
        *self = Self::new(&self.surroundings);
    }

    /// The best first.
    pub(super) fn matching(&mut self, typed: &str, most: usize, patience: Duration) -> Vec<String> {
        let (typed, is_whole) = (typed.strip_prefix("./").unwrap_or(typed), self.catch_up(patience));
        let folder = Path::new(typed.rsplit_once('/').map_or("", |(folder, _)| folder));
        let children = match is_whole || folder.is_absolute() || typed.contains("..") {
            true => Vec::new(),
            false => walk(&self.surroundings.workspace, folder, Some(1)).take(MAX_CHILDREN).collect(),
        };
        let query = fold(typed);
        if !query.starts_with(&std::mem::replace(&mut self.query, query.clone())) {
            self.entries.append(&mut self.set_aside);
        }
        self.set_aside.extend(self.entries.extract_if(.., |entry| !has_letters(&entry.folded, &query)));
        let ranked = self.entries.iter().chain(&children).filter_map(|Entry { path, folded }| {
            // What a folder holds is listed by name, and other matches with the shortest first.
            rank(folded, &query).map(|rank| (rank, if rank < 2 { 0 } else { path.len() }, path))
        });
        let mut ranked = Vec::from_iter(ranked);
        if ranked.len() > most {
            ranked.select_nth_unstable(most);
            ranked.truncate(most);
        }
        ranked.sort_unstable();
        ranked.dedup();
        ranked.into_iter().map(|(_, _, path)| path.clone()).collect()
    }

    /// Returns whether all of the tree is known.
    fn catch_up(&mut self, patience: Duration) -> bool {
        let deadline = Instant::now() + if self.walk.is_none() { patience.max(FIRST_WAIT) } else { patience };
        let found = self.walk.get_or_insert_with(|| {
            let ((sender, found), surroundings) = (mpsc::channel(), Arc::clone(&self.surroundings));
            let run = move || {
                let mut entries = walk(&surroundings.workspace, Path::new(""), None).take(MAX_PATHS);
                entries.try_for_each(|entry| sender.send(entry)).is_ok()
            };
            if let Err(error) = std::thread::Builder::new().spawn(run) {
                tracing::warn!("paths are not completed: {error}");
            }
            found
        });
        loop {
            match found.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(entry) => self.entries.push(entry),
                Err(RecvTimeoutError::Timeout) => return false,
                Err(RecvTimeoutError::Disconnected) => {
                    return self.entries.len() + self.set_aside.len() < MAX_PATHS;
                }
            }
        }
    }
}

fn walk<'a>(
    workspace: &'a Workspace,
    folder: &Path,
    depth: Option<usize>,
) -> impl Iterator<Item = Entry> + use<'a> {
    let (root, reserved) = (workspace.root(), workspace.reserved().to_vec());
    let veil = workspace.veil.map(|make| make(root));
    let mut walker = ignore::WalkBuilder::new(root.join(folder));
    walker
        .hidden(false)
        .require_git(root.ancestors().any(|folder| folder.join(".git").exists()))
        .filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            entry.file_name() != ".git"
                && !reserved.iter().any(|own| entry.path() == own)
                && veil.as_ref().is_none_or(|veil| veil.hides(entry.path(), is_folder).is_none())
        });
    walker.max_depth(depth).build().flatten().filter(|entry| entry.depth() > 0).filter_map(move |entry| {
        let (path, is_folder) =
            (entry.path().strip_prefix(root).ok()?.to_str()?, entry.file_type()?.is_dir());
        let is_secret = !is_folder && may_be_secret(entry.file_name().to_str()?);
        let path = format!("{}{}", slashed(path.as_ref()), if is_folder { "/" } else { "" });
        // One that the screen cannot show as it is could not be typed either.
        let is_plain = path.is_ascii() || crate::draw::clean(&path) == path;
        (!is_secret && is_plain && !path.contains(char::is_control))
            .then(|| Entry { folded: fold(&path), path })
    })
}

/// In lower case, with each accent after its letter: keyboards and file systems differ on that. A
/// name is then found without its accents too.
fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfd().collect() }
}

/// In order, with any others between them.
fn has_letters(text: &str, query: &str) -> bool {
    query.chars().try_fold(text, |rest, wanted| Some(rest.split_once(wanted)?.1)).is_some()
}

/// Lower is better.
fn rank(path: &str, query: &str) -> Option<u8> {
    let bare = path.trim_end_matches('/');
    let name = bare.rsplit('/').next().unwrap_or(bare);
    Some(match bare.strip_prefix(query) {
        Some(rest) if !rest.contains('/') => u8::from(rest.starts_with('.') && rest == name),
        _ if query.is_empty() || path == query || !has_letters(path, query) => return None,
        Some(_) if query.ends_with('/') => return None,
        _ if name.starts_with(query) => 2,
        _ if name.contains(query) => 3,
        _ if path.contains(query) => 4,
        _ if query.ends_with('/') => return None,
        _ if has_letters(name, query) => 5,
        _ => 6,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_s_own_entries_come_first_then_names_then_scattered_letters() {
        let paths =
            ["m/a/i/n", "my_train.rs", "main/x", "domain.rs", "src/main.rs", "main/", ".hidden", "other"];
        let best = |query| {
            let mut found = Vec::from_iter(paths.iter().filter_map(|path| Some((rank(path, query)?, *path))));
            found.sort_unstable();
            Vec::from_iter(found.into_iter().map(|(_, path)| path))
        };
        assert_eq!(best("main"), ["main/", "src/main.rs", "domain.rs", "main/x", "my_train.rs", "m/a/i/n"]);
        assert_eq!(best("main/"), ["main/x"]);
        assert_eq!(best(""), ["domain.rs", "main/", "my_train.rs", "other", ".hidden"]);
    }
}
