//! Listing files in the order of their names.

use std::path::{Path, PathBuf};

use palisade_platform::path::slashed;

use crate::Tree;

const MAX_ENTRIES: u32 = 100_000;

/// What is at a path.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Kind {
    File,
    Folder,
    Symlink,
    Other,
}

/// One thing in a listing.
#[allow(missing_docs, reason = "`wit/workspace.wit` says what each is")]
pub struct Entry {
    pub path: String,
    pub kind: Kind,
    pub size: u64,
}

/// The start of a selection.
#[allow(missing_docs, reason = "`wit/workspace.wit` says what each is")]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub more: bool,
    pub problems: Vec<String>,
}

impl Tree<'_> {
    /// The first entries. With a glob, folders are left out.
    pub fn list(&self, limit: u32) -> Listing {
        let (limit, mut problems) = (limit.min(MAX_ENTRIES) as usize, Vec::new());
        let listed = |path: &Path, kind| {
            let unwanted = kind == Kind::Folder && (path == self.files.start || !self.globs.is_empty());
            let name =
                (!unwanted && self.keeps(path)).then(|| slashed((self.files.name)(path)).into_owned())?;
            let metadata = self.files.waiting.get(path).map_or(path, PathBuf::as_path).symlink_metadata();
            Some(Entry { path: name, kind, size: metadata.map_or(0, |metadata| metadata.len()) })
        };
        let walk =
            self.walker().into_iter().flat_map(|mut walker| walker.sort_by_file_name(Ord::cmp).build());
        let on_disk = walk.take_while(|_| !self.files.stop.is_cancelled()).filter_map(|entry| {
            let entry = entry.map_err(|error| self.note(&mut problems, &error.to_string())).ok()?;
            let kind = match entry.file_type() {
                Some(kind) if kind.is_file() => Kind::File,
                Some(kind) if kind.is_dir() => Kind::Folder,
                Some(kind) if kind.is_symlink() => Kind::Symlink,
                _ => Kind::Other,
            };
            listed(entry.path(), kind)
        });
        let mut entries: Vec<_> = on_disk.take(limit + 1).collect();
        let kind = |path| if self.files.waiting.contains_key(path) { Kind::File } else { Kind::Folder };
        entries.extend(self.unwritten().into_iter().filter_map(|path| listed(path, kind(path))));
        entries.sort_by(|one, other| Path::new(&one.path).cmp(other.path.as_ref()));
        let more = entries.len() > limit;
        entries.truncate(limit);
        Listing { entries, more, problems }
    }
}
