//! The `list` tool: the files under a folder, as deep as fits in one result.

use palisade_nearby::suggest;
use palisade_sdk::tree::{EntryKind, Listing, Selection};
use palisade_sdk::{Result, plugin, tool};

const MAX_ENTRIES: u32 = 300;

plugin!(name: "list", tools: [list], capabilities: [workspace]);

/// List the files under a folder, without those that git ignores.
#[tool(read)]
fn list(
    /// Default: the whole workspace.
    path: Option<String>,
    /// Only matching files, such as *.py or src/**/test_*.
    glob: Option<String>,
) -> Result<String> {
    let path = path.as_deref().unwrap_or(".");
    let selection = Selection::new(path);
    let glob = glob.filter(|glob| !glob.is_empty());
    if let Some(glob) = &glob {
        selection.glob(glob);
    }
    let mut listing = selection.walk(MAX_ENTRIES).map_err(|error| suggest(path, error))?;
    let mut note = listing.more.then(|| format!("[Only the first {MAX_ENTRIES}. Narrow `path` or `glob`.]"));
    if listing.more
        && glob.is_none()
        && let Some((depth, overview)) = deepest_that_fits(&selection)?
    {
        listing = overview;
        note = Some(format!("[Too many files: shown to depth {depth}. List a folder to see more.]"));
    }

    let entries = &listing.entries;
    let mut lines: Vec<String> = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        match entry.kind {
            EntryKind::Folder => {
                // A folder's name already shows in the paths of what it holds.
                let folder = format!("{}/", entry.path);
                if !entries.get(index + 1).is_some_and(|next| next.path.starts_with(&folder)) {
                    lines.push(folder);
                }
            }
            EntryKind::Symlink => lines.push(format!("{} (symlink)", entry.path)),
            EntryKind::File | EntryKind::Other => lines.push(entry.path.clone()),
        }
    }
    if lines.is_empty() {
        lines.push(glob.map_or("No files.".to_owned(), |glob| format!("No file matches {glob}.")));
    }
    lines.extend(note);
    lines.extend(listing.problems.iter().map(|problem| format!("[Skipped: {problem}]")));
    Ok(lines.join("\n"))
}

/// The whole of the top levels tells more about a large tree than its first few branches.
fn deepest_that_fits(selection: &Selection) -> Result<Option<(u32, Listing)>> {
    let mut best = None;
    for depth in 1..=MAX_ENTRIES {
        selection.max_depth(depth);
        let listing = selection.walk(MAX_ENTRIES)?;
        if listing.more {
            break;
        }
        best = Some((depth, listing));
    }
    Ok(best)
}
