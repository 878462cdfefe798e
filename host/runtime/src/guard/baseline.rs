//! The unwritable files as they were before commands ran, and putting them back that way.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use palisade_platform::fs::{MetadataExt, cap, link_status, set_file_mode};
use palisade_policy::git_config;
use serde::{Deserialize, Serialize};

use super::index::Index;
use super::{Stamp, read_small};
use crate::causes;

const MAX_FILES: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Content {
    File {
        bytes: Vec<u8>,
        mode: u32,
    },
    Link(PathBuf),
    /// Too large to keep, or no regular file: its inode, size and time.
    Other(u64, u64, i64, i64),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    /// What the triggers name in turn: included configs, folders of hooks, and the targets of links.
    pub(super) named: Vec<PathBuf>,
    /// Where mounts keep commands out, so that any change is the user's.
    pub(super) covered: Vec<PathBuf>,
    files: Vec<(PathBuf, Content)>,
}

/// Reads the triggers, and again only those that have changed.
#[derive(Default)]
pub(super) struct Reader(BTreeMap<PathBuf, (Option<Stamp>, Content)>);

impl Reader {
    fn read(&mut self, index: &Index, named: &[PathBuf]) -> BTreeMap<PathBuf, Content> {
        let mut pending: Vec<PathBuf> = index.triggers().chain(named).cloned().collect();
        let mut earlier = std::mem::take(&mut self.0);
        while let Some(path) = pending.pop().filter(|_| self.0.len() < MAX_FILES) {
            // Git runs none of the hooks that it comes with.
            if path.extension().is_some_and(|extension| extension == "sample") {
                continue;
            }
            let Ok(metadata) = link_status(&path) else { continue };
            if metadata.is_dir() {
                pending.extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
                continue;
            }
            let stamp = Stamp::of(&metadata);
            let entry = earlier
                .remove(&path)
                .filter(|(then, _)| stamp.is_some() && *then == stamp)
                .unwrap_or_else(|| {
                    let file = || {
                        read_small(&path).map(|bytes| Content::File { bytes, mode: metadata.mode() & 0o7777 })
                    };
                    let other = Content::Other(
                        metadata.ino(),
                        metadata.len(),
                        metadata.ctime(),
                        metadata.ctime_nsec(),
                    );
                    (stamp, path.read_link().map(Content::Link).or_else(|_| file()).unwrap_or(other))
                });
            self.0.insert(path, entry);
        }
        self.0.iter().map(|(path, (_, content))| (path.clone(), content.clone())).collect()
    }
}

pub(super) fn is_git_config(index: &Index, path: &Path) -> bool {
    let in_git = path.parent().is_some_and(|folder| index.is_git(folder));
    in_git && (path.ends_with("config") || path.ends_with("config.worktree"))
}

impl Baseline {
    pub(super) fn take(index: &Index, reader: &mut Reader, roots: &[PathBuf]) -> Self {
        let mut files = reader.read(index, &[]);
        let named = Self::named_in(&files, index, roots);
        if !named.is_empty() {
            files = reader.read(index, &named);
        }
        Self { files: Vec::from_iter(files), named, covered: Vec::new() }
    }

    pub(super) fn named(index: &Index, reader: &mut Reader, roots: &[PathBuf]) -> Vec<PathBuf> {
        Self::named_in(&reader.read(index, &[]), index, roots)
    }

    fn named_in(files: &BTreeMap<PathBuf, Content>, index: &Index, roots: &[PathBuf]) -> Vec<PathBuf> {
        let mut named = Vec::new();
        for (path, content) in files {
            match content {
                Content::Link(_) => named.push(path.clone()),
                Content::File { bytes, .. } if is_git_config(index, path) => {
                    let (hooks, included) = git_config::references(bytes);
                    named.extend(hooks.and_then(|hooks| Some(path.parent()?.parent()?.join(hooks))));
                    named.extend(included.into_iter().map(|file| path.with_file_name(file)));
                }
                Content::File { .. } | Content::Other(..) => {}
            }
        }
        let mut named: Vec<_> =
            named.iter().filter_map(|path| crate::workspace::follow("/".as_ref(), path).ok()).collect();
        named.retain(|path| roots.iter().any(|root| path.starts_with(root) && path != root));
        named
    }

    pub(super) fn accept(&mut self, path: PathBuf, bytes: Option<Vec<u8>>) {
        let mode = link_status(&path).map_or(0o600, |metadata| metadata.mode() & 0o7777);
        self.files.retain(|(known, _)| *known != path);
        self.files.extend(bytes.map(|bytes| (path, Content::File { bytes, mode })));
    }

    /// Undoes what commands may not change, and returns what to tell the user.
    pub(super) fn restore(&self, index: &Index, reader: &mut Reader, mender: &Mender<'_>) -> Vec<String> {
        let (before, now): (BTreeMap<_, _>, _) = (
            self.files.iter().map(|(path, content)| (path, content)).collect(),
            reader.read(index, &self.named),
        );
        let by_user = |path: &Path| self.covered.iter().any(|covered| path.starts_with(covered));
        let mut notices = Vec::new();
        for (path, content) in
            now.iter().filter(|&(path, content)| before.get(path) != Some(&content) && !by_user(path))
        {
            let old = before.get(path).copied();
            // A folder has been moved or copied, with what was in it.
            let moved = || {
                before.iter().any(|(other, known)| *known == content && other.file_name() == path.file_name())
            };
            let wanted = match (content, old) {
                (Content::File { bytes, mode }, None | Some(Content::File { .. }))
                    if is_git_config(index, path) =>
                {
                    let old = if let Some(Content::File { bytes, .. }) = old { &bytes[..] } else { &[] };
                    Some(Content::File { bytes: harmless(old, bytes), mode: *mode })
                }
                (Content::File { bytes, .. }, None) if points_at_git_folder(index, path, bytes) => continue,
                (_, None) if moved() => continue,
                (_, old) => old.cloned(),
            };
            if wanted.as_ref() != Some(content) {
                notices.push(mender.replace(path, wanted.as_ref()));
            }
        }
        for (path, content) in before.iter().filter(|&(&path, _)| !now.contains_key(path) && !by_user(path)) {
            // Removing a whole repository, or the whole folder around a trigger, leaves nothing to run.
            let is_trigger = |part: &&Path| {
                part.file_name().is_some_and(|name| {
                    name == "hooks" || palisade_policy::protected::is_trigger(&name.to_string_lossy())
                })
            };
            if path.ancestors().filter(is_trigger).last().unwrap_or(path).parent().is_some_and(Path::is_dir) {
                notices.push(mender.replace(path, Some(content)));
            }
        }
        notices
    }
}

/// `new`, less what it may not change in `old`.
pub(super) fn harmless(old: &[u8], new: &[u8]) -> Vec<u8> {
    match str::from_utf8(old).ok().zip(str::from_utf8(new).ok()) {
        Some((old, new)) => git_config::harmless_part(old, new).into_bytes(),
        None => old.to_vec(),
    }
}

/// A worktree's `.git` or `commondir` is harmless if the config that it leads to is watched too.
fn points_at_git_folder(index: &Index, path: &Path, bytes: &[u8]) -> bool {
    let target = str::from_utf8(bytes).ok().and_then(|text| match path.file_name()?.to_str()? {
        ".git" => text.strip_prefix("gitdir: "),
        "commondir" if path.parent()?.parent()?.ends_with("worktrees") => {
            Some(text).filter(|text| *text == "../..\n")
        }
        _ => None,
    });
    let target = target.and_then(|target| {
        crate::workspace::follow(path.parent()?, target.trim_end_matches('\n').as_ref()).ok()
    });
    target.is_some_and(|target| index.is_git(&target))
}

/// Changes files under the roots, and keeps what it takes away.
pub(super) struct Mender<'a> {
    pub(super) roots: &'a [PathBuf],
    pub(super) aside: &'a Path,
}

impl Mender<'_> {
    /// Commands can have left symlinks on the way, so all goes through cap-std.
    fn open<'p>(&self, path: &'p Path) -> io::Result<(Dir, &'p Path)> {
        let (root, rest) = self
            .roots
            .iter()
            .find_map(|root| Some((root, path.strip_prefix(root).ok()?)))
            .ok_or(io::ErrorKind::NotFound)?;
        Ok((Dir::open_ambient_dir(root, cap_std::ambient_authority())?, rest))
    }

    pub(super) fn name(&self, path: &Path) -> String {
        self.roots.first().and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path).display().to_string()
    }

    pub(super) fn keep(&self, path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kept = self.aside.join(format!("{:.12}-{name}", palisade_store::Digest::of(bytes)));
        palisade_store::replace_file(&kept, bytes)
            .map(|()| kept)
            .map_err(|error| io::Error::other(causes(&error)))
    }

    /// Keeps the file, and so the mounts that running commands have on it.
    pub(super) fn overwrite(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.open(path).and_then(|(root, rest)| root.write(rest, bytes))
    }

    pub(super) fn write(&self, path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
        let (root, rest) = self.open(path)?;
        let parent = Path::new(".").join(rest.parent().ok_or(io::ErrorKind::NotFound)?);
        root.create_dir_all(&parent)?;
        let folder = root.open_dir(parent)?;
        let mut file = cap_tempfile::TempFile::new(&folder)?;
        set_file_mode(file.as_file(), mode)?;
        file.write_all(bytes)?;
        file.replace(rest.file_name().ok_or(io::ErrorKind::NotFound)?)
    }

    fn replace(&self, path: &Path, wanted: Option<&Content>) -> String {
        let replace = || {
            let (root, rest) = self.open(path)?;
            let mut kept = None;
            if let Ok(found) = root.symlink_metadata(rest) {
                let parent = Path::new(".").join(rest.parent().ok_or(io::ErrorKind::NotFound)?);
                let mode = cap::MetadataExt::mode(&root.metadata(&parent)?);
                // A command can have locked the folder behind it.
                if mode & 0o700 != 0o700 {
                    cap::set_mode(&root, &parent, mode | 0o700)?;
                }
                match read_small(path).ok().filter(|_| found.is_file()) {
                    Some(bytes) => {
                        kept = Some(
                            self.keep(path, &bytes).and_then(|kept| root.remove_file(rest).map(|()| kept))?,
                        )
                    }
                    None if found.is_symlink() => root.remove_file(rest)?,
                    None => {
                        // Too large to copy. Git takes a hook with this ending for an example.
                        root.rename(rest, &root, rest.with_added_extension("set-aside.sample"))?;
                        kept = Some(path.with_added_extension("set-aside.sample"));
                    }
                }
            }
            match wanted {
                Some(Content::File { bytes, mode }) => self.write(path, bytes, *mode)?,
                Some(Content::Link(target)) => cap::symlink(&root, target, rest)?,
                Some(Content::Other(..)) => {
                    return Err(io::Error::other("it was too large to keep a copy of"));
                }
                None => {}
            }
            Ok(kept)
        };
        match replace() {
            Ok(kept) => undone(&self.name(path), kept),
            Err(error) => format!(
                "A command changed {}, which can run outside the sandbox, and that cannot be undone: {error}. Check it now.",
                self.name(path)
            ),
        }
    }
}

pub(super) fn undone(name: &str, kept: Option<PathBuf>) -> String {
    let kept = kept.map(|kept| format!(" The changed version is in {}.", kept.display())).unwrap_or_default();
    format!("{name} changed while a command ran. It can run outside the sandbox, so that is undone.{kept}")
}
