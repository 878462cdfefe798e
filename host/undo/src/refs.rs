//! Git's refs, read and written as files. Git itself would obey a config that commands can reach.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};
use palisade_platform::path::{Canonical, slashed};

use crate::reach;

const MAX_REF_BYTES: u64 = 4096;
const MAX_PACKED_BYTES: u64 = 64 << 20;
const MAX_INDEX_BYTES: u64 = 1 << 30;
const PIECE_BYTES: u64 = 1 << 20;
const MAX_LOOSE: usize = 100_000;
const PACKED: &str = "packed-refs";

/// Each value is a hash, or `ref: ` and a name.
pub(crate) type Refs = BTreeMap<String, String>;

/// A git folder in the workspace, or by its absolute path that of a linked worktree.
pub(crate) fn open(root: &Dir, git: &Path) -> io::Result<Dir> {
    if git.is_absolute() { reach::root(git) } else { reach::folder(root, git) }
}

/// Whether a change at this path in a git folder can be to a ref.
pub(crate) fn concerns(path: &Path) -> bool {
    path.starts_with("refs") || path.ends_with("HEAD") || path == Path::new(PACKED)
}

fn is_name(name: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    name.starts_with("refs/")
        && name.split('/').all(is_part)
        && !name.contains(|c: char| c.is_control() || c == ' ')
}

fn name_of(path: &Path) -> Option<String> {
    path.to_str().map(|_| slashed(path).into_owned())
}

fn is_hash(value: &str) -> bool {
    matches!(value.len(), 40 | 64) && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn loose(git: &Dir, name: &Path) -> Option<String> {
    let text = String::from_utf8(reach::read(git, name, MAX_REF_BYTES).ok()?).ok()?;
    let value = text.trim_end();
    (is_hash(value) || value.strip_prefix("ref: ").is_some_and(is_name)).then(|| value.to_owned())
}

pub(crate) fn packed(git: &Dir) -> Refs {
    let bytes = reach::read(git, PACKED.as_ref(), MAX_PACKED_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    lines
        .filter(|(hash, name)| is_hash(hash) && is_name(name))
        .map(|(hash, name)| (name.to_owned(), hash.to_owned()))
        .collect()
}

pub(crate) fn value(git: &Dir, packed: &Refs, name: &Path) -> Option<String> {
    loose(git, name).or_else(|| packed.get(name.to_str()?).cloned())
}

/// All of a repository's refs and `head`. `watch` is given each folder before it is read.
pub(crate) fn read(git: &Dir, head: &Path, mut watch: impl FnMut(&Dir, &Path)) -> Refs {
    let own = reach::split(head).0;
    watch(git, "".as_ref());
    if let Ok(folder) = reach::folder(git, own) {
        watch(&folder, own);
    }
    let (mut refs, mut pending, mut count) = (packed(git), vec![PathBuf::from("refs")], 0);
    while let Some(path) = pending.pop().filter(|_| count < MAX_LOOSE) {
        count += 1;
        if let Ok(folder) = reach::folder(git, &path) {
            watch(&folder, &path);
            pending.extend(reach::names(&folder).unwrap_or_default().iter().map(|name| path.join(name)));
        } else if let Some((name, value)) = name_of(&path).filter(|name| is_name(name)).zip(loose(git, &path))
        {
            refs.insert(name, value);
        }
    }
    refs.extend(name_of(head).zip(loose(git, head)));
    refs
}

/// The branches that other worktrees are on. Whoever works there moves those.
pub(crate) fn checked_out_elsewhere(git: &Dir, head: &Path) -> Vec<String> {
    let linked =
        reach::folder(git, "worktrees".as_ref()).and_then(|folder| reach::names(&folder)).unwrap_or_default();
    let heads =
        linked.iter().map(|name| Path::new("worktrees").join(name).join("HEAD")).chain(["HEAD".into()]);
    heads
        .filter(|other| other != head)
        .filter_map(|other| Some(loose(git, &other)?.strip_prefix("ref: ")?.to_owned()))
        .collect()
}

/// Where a linked worktree or a submodule keeps its refs, and which `HEAD` there is its own.
pub(crate) fn outside(root: &Path, folder: &Dir) -> Option<(PathBuf, PathBuf)> {
    let git = palisade_sandbox::git_folder(root)?;
    let pointer = String::from_utf8(reach::read(folder, ".git".as_ref(), MAX_REF_BYTES).ok()?).ok()?;
    let own = root.join(pointer.strip_prefix("gitdir: ")?.trim()).canonical().ok()?;
    let head = own.strip_prefix(&git).ok()?.join("HEAD");
    Some((git, head))
}

/// False if git has pruned what a ref would point at, which would leave the repository broken.
pub(crate) fn has_object(git: &Dir, value: &str) -> bool {
    if !is_hash(value) {
        return true;
    }
    let exists = |path: String| git.symlink_metadata(path).is_ok();
    let raw: Vec<u8> = (0..value.len())
        .step_by(2)
        .filter_map(|at| u8::from_str_radix(&value[at..at + 2], 16).ok())
        .collect();
    let packs = Path::new("objects/pack");
    let indexes = reach::folder(git, packs).and_then(|folder| reach::names(&folder)).unwrap_or_default();
    let lists_it = |index: PathBuf| {
        index.extension().is_some_and(|kind| kind == "idx")
            && reach::open(git, &index)
                .and_then(|file| holds(file.take(MAX_INDEX_BYTES), &raw))
                .unwrap_or(false)
    };
    exists(format!("objects/{}/{}", &value[..2], &value[2..]))
        || exists("objects/info/alternates".to_owned())
        || indexes.iter().map(|name| packs.join(name)).any(lists_it)
}

/// A piece at a time, as a large repository's index has hundreds of megabytes.
fn holds(mut file: impl Read, wanted: &[u8]) -> io::Result<bool> {
    let mut piece = Vec::new();
    while (&mut file).take(PIECE_BYTES).read_to_end(&mut piece)? > 0 {
        if memchr::memmem::find(&piece, wanted).is_some() {
            return Ok(true);
        }
        piece.drain(..piece.len().saturating_sub(wanted.len()));
    }
    Ok(false)
}

/// Replaces or removes a file under the lock that git takes for it.
fn under_lock(
    git: &Dir,
    path: &Path,
    content: impl FnOnce() -> io::Result<Option<Vec<u8>>>,
) -> io::Result<()> {
    let (parent, name) = reach::split(path);
    let folder = parent.iter().try_fold(git.try_clone()?, |folder, name| {
        if reach::metadata(&folder, name)?.is_none() {
            folder.create_dir(name)?;
        }
        reach::folder(&folder, name.as_ref())
    })?;
    let lock = Path::new(name).with_added_extension("lock");
    let mut file = folder.open_with(&lock, OpenOptions::new().write(true).create_new(true)).map_err(
        |error| match error.kind() {
            io::ErrorKind::AlreadyExists => io::Error::other(format!(
                "git has it locked; if no git is running, remove {}.lock",
                path.display()
            )),
            _ => error,
        },
    )?;
    let placed = content().and_then(|content| match content {
        Some(bytes) => {
            file.write_all(&bytes).and_then(|()| folder.rename(&lock, &folder, name)).map(|()| true)
        }
        None => reach::present(folder.remove_file(name)).map(|_| false),
    });
    if matches!(placed, Ok(true)) { Ok(()) } else { placed.and(folder.remove_file(&lock)) }
}

pub(crate) fn write(git: &Dir, name: &Path, value: Option<&str>) -> io::Result<()> {
    if value.is_none() {
        let text = name.to_string_lossy();
        if packed(git).contains_key(&*text) {
            under_lock(git, PACKED.as_ref(), || {
                Ok(Some(without(&reach::read(git, PACKED.as_ref(), MAX_PACKED_BYTES)?, &text)))
            })?;
        }
        // As git does. HEAD's log still lists the commits.
        let log = Path::new("logs").join(name);
        let (parent, leaf) = reach::split(&log);
        reach::present(reach::folder(git, parent).and_then(|folder| folder.remove_file(leaf)))?;
    }
    under_lock(git, name, || Ok(value.map(|value| format!("{value}\n").into_bytes())))
}

/// Packed refs less one, and less the line after it that peels a tag.
fn without(packed: &[u8], name: &str) -> Vec<u8> {
    let (ending, mut dropping) = (format!(" {name}"), false);
    let lines = packed.split_inclusive(|&byte| byte == b'\n').filter(|line| {
        dropping = dropping && line.starts_with(b"^") || line.trim_ascii_end().ends_with(ending.as_bytes());
        !dropping
    });
    lines.flatten().copied().collect()
}

#[test]
fn an_id_is_found_across_the_pieces_that_an_index_is_read_in() {
    for before in PIECE_BYTES - 3..=PIECE_BYTES {
        let index = || io::repeat(0).take(before).chain(&b"abc"[..]);
        assert_eq!([b"abc", b"abd"].map(|id| holds(index(), id).unwrap()), [true, false]);
    }
}
