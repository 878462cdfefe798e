//! The `edit` tool: replaces text in a file and changes no other byte.

use palisade_editing::replace;
use palisade_nearby::suggest;
use palisade_sdk::files::File;
use palisade_sdk::{Error, Result, plugin, text, tool};

plugin!(name: "edit", tools: [edit], capabilities: [workspace]);

/// Replace text in a file. Read the file first, and copy `old` from it exactly.
#[tool(read, write)]
fn edit(
    /// Relative to the workspace.
    path: String,
    /// Text now in the file, without line numbers. It must occur once.
    old: String,
    /// Text to put in its place.
    new: String,
    /// Replace every occurrence.
    all: Option<bool>,
) -> Result<String> {
    let file = File::open(&path).map_err(|error| suggest(&path, error))?;
    let bytes = file.read_all()?;
    if text::is_binary(&bytes) {
        return Err(Error::invalid(format!("{path} is binary, not text.")));
    }
    file.check_shown()?;
    let edited = replace::apply(&bytes, &old, &new, all.unwrap_or(false))?;
    file.replace(&edited.bytes)?;
    Ok(format!("Edited {path} {}", edited.summary))
}
