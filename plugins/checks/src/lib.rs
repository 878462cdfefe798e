//! What is known of each language's build tools. The host calls these tools around a check, which it runs itself, and
//! the model is never offered them. Each result is one line of JSON.

mod failure;
mod guess;

use palisade_sdk::serde_json::json;
use palisade_sdk::{Result, plugin, tool};

plugin!(name: "checks", tools: [guess_command, classify], capabilities: [workspace]);

/// The project's check command, or null.
#[tool(read)]
fn guess_command() -> Result<String> {
    Ok(json!(guess::command()).to_string())
}

/// A failure's kind, the line that shows it, and advice.
#[tool]
fn classify(outcome: String, output: String) -> Result<String> {
    let failure::Failure { class, line } = failure::of(&outcome, &output);
    Ok(json!({"kind": class.name(), "line": line, "advice": class.advice()}).to_string())
}
