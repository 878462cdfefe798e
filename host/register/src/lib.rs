//! Registers Palisade's MCP server with another agent, and tells that agent to use it.
//!
//! The files are that agent's and its user's, so every byte that is not Palisade's own stays as it is.

mod block;
mod edit;
mod entry;
mod error;
mod json;
mod places;
mod toml;

use std::path::Path;

pub use edit::Edit;
pub use entry::{Entry, serves};
pub use error::Error;
use error::Result;
use places::Places;
pub use places::{Client, program};

/// What the clients call the server.
pub const NAME: &str = "palisade";

/// The changes that set a client up with this entry and this advice, or with no entry take both out. They are to a
/// `project`'s files, or else the user's own. All are worked out first, so that one broken file leaves the others alone.
pub fn plan(
    client: Client,
    project: Option<&Path>,
    entry: Option<&Entry>,
    advice: &str,
) -> Result<Vec<Edit>> {
    let Places { config, instructions } = client.places(project)?;
    let register = if client == Client::Codex { toml::edit } else { json::edit };
    let mut edits = vec![Edit::plan(config, project, |text| register(text, entry))?];
    for path in instructions.into_iter().take(if entry.is_some() { 1 } else { usize::MAX }) {
        edits.push(Edit::plan(path, project, |text| block::edit(text, entry.map(|_| advice)))?);
    }
    edits.retain(Edit::changes);
    Ok(edits)
}

/// The line ending that a text has.
fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}
