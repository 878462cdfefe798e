//! The `search` tool: lines that match a regular expression.

use palisade_nearby::suggest;
use palisade_sdk::text::counted;
use palisade_sdk::tree::Selection;
use palisade_sdk::{Result, plugin, tool};

const MAX_LINES: u32 = 100;

plugin!(name: "search", tools: [search], capabilities: [workspace]);

/// Search inside files, without those that git ignores. Returns path:line:text.
#[tool(read)]
fn search(
    /// A regular expression, as for ripgrep. (?i) ignores case.
    pattern: String,
    /// A folder or file. Default: the whole workspace.
    path: Option<String>,
    /// Only matching files, such as *.py.
    glob: Option<String>,
) -> Result<String> {
    let path = path.as_deref().unwrap_or(".");
    let selection = Selection::new(path);
    if let Some(glob) = glob.filter(|glob| !glob.is_empty()) {
        selection.glob(&glob);
    }
    let found = selection.search(&pattern, MAX_LINES).map_err(|error| suggest(path, error))?;

    let mut lines: Vec<String> =
        found.hits.iter().map(|hit| format!("{}:{}:{}", hit.path, hit.line, hit.text)).collect();
    if lines.is_empty() {
        lines.push("No matches.".to_owned());
        if !pattern.is_ascii() {
            lines.push(
                "[It would miss text that stores accents apart from their letters, or is not UTF-8.]"
                    .to_owned(),
            );
        }
    } else if found.total_lines > lines.len() as u64 {
        lines.push(format!(
            "[The first {} of {} lines in {}. Narrow `pattern`, `path` or `glob`.]",
            lines.len(),
            found.total_lines,
            counted(found.total_files, "file")
        ));
    }
    lines.extend(found.problems.iter().map(|problem| format!("[Skipped: {problem}]")));
    Ok(lines.join("\n"))
}
