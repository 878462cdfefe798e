//! The `shell` tool.

use palisade_sdk::{Result, plugin, tool};

plugin!(name: "shell", tools: [shell], capabilities: [process]);

/// Run a bash command. Each starts in the workspace, with no input, and can write only there and
/// in $TMPDIR. The user approves each host that it contacts.
#[tool(read, write, execute, external)]
fn shell(
    command: String,
    /// Seconds. Default 120.
    timeout_s: Option<u32>,
) -> Result<String> {
    palisade_bash::run(command, timeout_s)
}
