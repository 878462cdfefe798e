//! Answers a guessed path with the files that there are, which saves the model a step and a second guess.

use palisade_sdk::tree::{Entry, EntryKind, Selection};
use palisade_sdk::{Error, ErrorKind};

const MAX_ENTRIES: u32 = 40;
/// Keeps a miss quick in a huge tree.
const MAX_DEPTH: u32 = 8;

/// An error about `path`, with what was perhaps meant if nothing is there. Any other error stays as it is.
pub fn suggest(path: &str, error: Error) -> Error {
    let found = (error.kind == ErrorKind::NotFound).then(|| namesakes(path).or_else(|| neighbours(path)));
    match found.flatten() {
        Some(files) => Error { message: format!("{path} does not exist. {files}"), ..error },
        None => error,
    }
}

fn namesakes(path: &str) -> Option<String> {
    let is_plain = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let name =
        path.rsplit(['/', '\\']).next().filter(|name| !name.is_empty() && name.chars().all(is_plain))?;
    let selection = Selection::new(".");
    selection.glob(name);
    selection.max_depth(MAX_DEPTH);
    let listing = selection.walk(MAX_ENTRIES).ok().filter(|listing| !listing.more)?;
    lines(listing.entries.iter()).map(|lines| format!("These may be what you mean:{lines}"))
}

/// All the files of the nearest folder that exists or, if they are many, its own entries.
fn neighbours(path: &str) -> Option<String> {
    let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain(["."]);
    let (folder, whole) =
        folders.find_map(|folder| Some((folder, Selection::new(folder).walk(MAX_ENTRIES).ok()?)))?;
    let lines = if whole.more {
        let selection = Selection::new(folder);
        selection.max_depth(1);
        lines(selection.walk(MAX_ENTRIES).ok().filter(|listing| !listing.more)?.entries.iter())
    } else {
        lines(whole.entries.iter().filter(|entry| entry.kind != EntryKind::Folder))
    };
    Some(format!("{} has:{}", if folder == "." { "The workspace" } else { folder }, lines?))
}

fn lines<'a>(entries: impl Iterator<Item = &'a Entry>) -> Option<String> {
    let line =
        |entry: &Entry| format!("\n{}{}", entry.path, if entry.kind == EntryKind::Folder { "/" } else { "" });
    Some(entries.map(line).collect::<String>()).filter(|lines| !lines.is_empty())
}
