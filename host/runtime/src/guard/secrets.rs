//! Which of the files that are named like secrets really are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use palisade_platform::fs::{MetadataExt, Stat};
use palisade_platform::path::Canonical;
use palisade_policy::protected;
use sha1::{Digest, Sha1};

use super::{Stamp, read_small};

#[derive(Clone)]
pub(crate) struct Secret {
    /// With symlinks followed.
    pub(crate) path: PathBuf,
    /// Its device and inode, which its hard links share.
    pub(crate) file: (u64, u64),
    /// Git has this very content, so a command could get it from there.
    pub(super) committed: bool,
}

#[derive(Default)]
pub(super) struct Secrets {
    judged: BTreeMap<PathBuf, (Option<Stamp>, Option<Secret>)>,
    /// Of every secret seen so far.
    pub(super) values: BTreeSet<String>,
}

impl Secrets {
    pub(super) fn among<'a>(
        &mut self,
        root: &Path,
        candidates: impl Iterator<Item = &'a PathBuf>,
    ) -> Vec<Secret> {
        let mut earlier = std::mem::take(&mut self.judged);
        for path in candidates {
            let stamp = path.status().ok().as_ref().and_then(Stamp::of);
            let unchanged = earlier.remove(path).filter(|(then, _)| stamp.is_some() && *then == stamp);
            let judged = unchanged.unwrap_or_else(|| (stamp, self.judge(root, path)));
            self.judged.insert(path.clone(), judged);
        }
        self.judged.values().filter_map(|(_, secret)| secret.clone()).collect()
    }

    fn judge(&mut self, root: &Path, named: &Path) -> Option<Secret> {
        let path = named.canonical().ok().filter(|path| path.starts_with(root))?;
        let metadata = path.status().ok().filter(|found| found.is_file())?;
        let file = (metadata.dev(), metadata.ino());
        // One that cannot be read now could be after a `chmod`.
        let Ok(content) = read_small(&path) else { return Some(Secret { path, file, committed: false }) };
        if !protected::holds_secret(&named.file_name()?.to_string_lossy(), &content) {
            return None;
        }
        let committed = is_in_index(named, &content);
        if committed && protected::is_fixture(named.strip_prefix(root).ok()?) {
            return None;
        }
        self.values.extend(protected::values(&protected::text_of(&content)).into_iter().map(str::to_owned));
        Some(Secret { path, file, committed })
    }
}

/// Git's index holds each file's hash as it is. Nobody can put it there without knowing the content,
/// so finding those bytes is proof enough, and git need not run.
fn is_in_index(path: &Path, content: &[u8]) -> bool {
    let index = || {
        let git = path.ancestors().skip(1).map(|folder| folder.join(".git")).find(|git| git.exists())?;
        let pointer =
            read_small(&git).ok().map(|text| String::from_utf8_lossy(&text).trim().replace("gitdir: ", ""));
        let index = pointer.map_or(git.clone(), |pointer| git.with_file_name(pointer)).join("index");
        index.is_file().then(|| std::fs::read(index).ok())?
    };
    let hash = Sha1::new().chain_update(format!("blob {}\0", content.len())).chain_update(content).finalize();
    index().is_some_and(|index| memchr::memmem::find(&index, &hash).is_some())
}
