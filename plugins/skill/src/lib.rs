//! Serves any one skill. The host gives each skill its own name, files and grant.

use palisade_sdk::{Error, ErrorKind, Result, assets, plugin, tool};

const PAGE_BYTES: usize = 48 << 10;
const MAX_LISTED: usize = 200;

plugin!(name: "skill", tools: [read, run], capabilities: [process]);

/// Read the skill's instructions.
#[tool()]
fn read(
    /// Another of the skill's files. Leave it out to get the instructions.
    file: Option<String>,
    page: Option<usize>,
) -> Result<String> {
    let file = file.filter(|file| !file.trim().is_empty()).unwrap_or("SKILL.md".to_owned());
    let name = file.trim_start_matches("$SKILL_DIR/").trim_start_matches("./");
    let Some(bytes) = assets::read(name)? else {
        let mut names = assets::names()?;
        if names.len() > MAX_LISTED {
            names.splice(MAX_LISTED.., ["and more".to_owned()]);
        }
        let message = format!(
            "The skill has no file {name}. Leave `file` out to get its instructions. Its files are: {}.",
            names.join(", ")
        );
        return Err(Error::new(ErrorKind::NotFound, message));
    };
    if bytes.contains(&0) {
        return Err(Error::invalid(format!("{name} is not text. A command finds it at $SKILL_DIR/{name}.")));
    }
    let (text, page) = (String::from_utf8_lossy(&bytes), page.unwrap_or(1).max(1));
    let edge = |pages: usize| text.floor_char_boundary(pages.saturating_mul(PAGE_BYTES));
    match (&text[edge(page - 1)..edge(page)], text.len().div_ceil(PAGE_BYTES).max(1)) {
        (_, pages) if page > pages => Err(Error::invalid(format!("{name} ends on page {pages}."))),
        (part, 1) => Ok(part.to_owned()),
        (part, pages) => Ok(format!("{part}\n[Page {page} of {pages}. Set `page` for another.]")),
    }
}

/// Run a bash command with the skill's files, in $SKILL_DIR, and its grants. It starts in the workspace.
#[tool(read, write, execute, external)]
fn run(
    command: String,
    /// Seconds. Default 120.
    timeout_s: Option<u32>,
) -> Result<String> {
    palisade_bash::run(command, timeout_s)
}
