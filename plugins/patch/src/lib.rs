//! The `patch` tool: changes several files, or none.
//!
//! Every section is applied in memory, and only then does anything reach the disk (`plan`).

mod plan;

use palisade_editing::patch::sections;
use palisade_sdk::{Error, ErrorKind, Result, plugin, tool};

use plan::Plan;

const MAX_BYTES: usize = 4 << 20;
const MAX_FILES: usize = 200;
const MAX_PROBLEMS: usize = 5;

plugin!(name: "patch", tools: [patch], capabilities: [workspace]);

/// Add, change, delete or move several files at once: all or none. Read the existing ones first.
#[tool(read, write)]
fn patch(
    /// A unified diff, or a `*** Begin Patch` block.
    #[serde(alias = "input", alias = "diff")]
    patch: String,
) -> Result<String> {
    let too_large = || {
        let message = format!("A patch has at most {MAX_BYTES} bytes and {MAX_FILES} files. Split it.");
        Error::new(ErrorKind::Limit, message)
    };
    if patch.len() > MAX_BYTES {
        return Err(too_large());
    }
    let sections = sections(&patch).map_err(unapplied)?;
    if sections.len() > MAX_FILES {
        return Err(too_large());
    }
    let (mut plan, mut done, mut problems) = (Plan::default(), Vec::new(), Vec::new());
    for section in &sections {
        match plan.add(section) {
            Ok(summary) => done.push(summary),
            Err(problem) => problems.push(problem),
        }
        if problems.len() == MAX_PROBLEMS {
            break;
        }
    }
    if let Some(first) = problems.first() {
        let all = Vec::from_iter(problems.iter().map(|problem| problem.message.trim_end())).join("\n");
        return Err(unapplied(Error::new(first.kind, all)));
    }
    plan.carry_out()?;
    Ok(format!("Patched: {}.", done.join("; ")))
}

fn unapplied(error: Error) -> Error {
    Error { message: format!("No file was changed. {}", error.message), ..error }
}
