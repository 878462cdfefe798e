//! What can be at a path, as snapshots and logs hold it.

use std::path::{Path, PathBuf};

use cap_std::fs::Metadata;
use palisade_platform::beneath::is_own;
use palisade_platform::fs::cap::MetadataExt;
use palisade_platform::path;
use palisade_store::Digest;
use serde::{Deserialize, Serialize};

/// In place of a mode that a file tool left to the umask.
pub(crate) const ANY_MODE: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    File {
        digest: Digest,
        mode: u32,
    },
    Folder {
        mode: u32,
    },
    Link(Name),
    /// The value of one of git's refs.
    Ref(String),
    /// Something of which there is no copy. Its `identity` survives a rename, and no write.
    Unsaved {
        why: Why,
        folder: bool,
        identity: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Why {
    Ignored,
    Git,
    Large,
    Full,
    Unreadable,
    Special,
}

impl Why {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::Git => "git's own",
            Self::Large => "over undo.max_file_mb",
            Self::Full => "past the snapshot's limits",
            Self::Unreadable => "unreadable",
            Self::Special => "no regular file",
        }
    }
}

impl Entry {
    pub(crate) fn unsaved(why: Why, found: &Metadata) -> Self {
        Self::Unsaved { why, folder: found.is_dir(), identity: identity(found) }
    }

    pub(crate) fn digest(&self) -> Option<&Digest> {
        if let Self::File { digest, .. } = self { Some(digest) } else { None }
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. } | Self::Unsaved { folder: true, .. })
    }

    pub(crate) fn why(&self) -> Option<Why> {
        if let Self::Unsaved { why, .. } = self { Some(*why) } else { None }
    }
}

/// Whether two states are one, as far as both are known.
pub(crate) fn same(one: Option<&Entry>, other: Option<&Entry>) -> bool {
    let modes = |a: &u32, b: &u32| a == b || *a == ANY_MODE || *b == ANY_MODE;
    match (one, other) {
        (Some(Entry::File { digest: x, mode: a }), Some(Entry::File { digest: y, mode: b })) => {
            x == y && modes(a, b)
        }
        (Some(Entry::Folder { mode: a }), Some(Entry::Folder { mode: b })) => modes(a, b),
        (Some(Entry::Unsaved { identity: x, .. }), Some(Entry::Unsaved { identity: y, .. })) => x == y,
        _ => one == other,
    }
}

/// An inode's number alone would not do, as the next new file gets that of one just removed.
pub(crate) fn identity(found: &Metadata) -> String {
    let nanoseconds = |time: cap_std::time::SystemTime| {
        time.into_std().duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_nanos())
    };
    match found.is_dir() {
        true => format!("{:x}-{:x}", found.ino(), found.created().map_or(0, nanoseconds)),
        false => format!("{:x}-{:x}-{:x}", found.ino(), found.modified().map_or(0, nanoseconds), found.len()),
    }
}

/// A restored file is the user's, so another's does not come back set-user-id.
pub(crate) fn mode(found: &Metadata) -> u32 {
    let foreign = found.is_file() && found.mode() & 0o6000 != 0 && !is_own(found);
    found.mode() & if foreign { 0o1777 } else { 0o7777 }
}

/// A path that is stored as text, or as an array of bytes if it is not UTF-8.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub(crate) struct Name(pub(crate) PathBuf);

/// Paths would take `a/` and `a` for the same target of a link.
impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_os_str() == other.0.as_os_str()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Name> for Spelling {
    fn from(name: Name) -> Self {
        name.0
            .into_os_string()
            .into_string()
            .map_or_else(|raw| Self::Bytes(path::bytes(&raw).to_vec()), Self::Text)
    }
}

impl From<Spelling> for Name {
    fn from(spelling: Spelling) -> Self {
        Self(match spelling {
            Spelling::Text(text) => text.into(),
            Spelling::Bytes(bytes) => path::from_bytes(&bytes).into_owned().into(),
        })
    }
}

/// On one line, with control characters and stray bytes spelled out.
pub(crate) fn shown(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path::bytes(path.as_os_str()).utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() { text.extend(c.escape_default()) } else { text.push(c) }
        }
        text += &chunk.invalid().escape_ascii().to_string();
    }
    if text.is_empty() { ".".to_owned() } else { text }
}
