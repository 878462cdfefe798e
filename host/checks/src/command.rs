//! Runs a check as the model's own command would run: sandboxed, under the session's authority, audited, and
//! within undo's reach. Also reads how any command has ended.

use palisade_agent::{Desk, Kind, Planned};
use palisade_runtime::{Outcome, ToolResult};
use serde_json::{Value, json};

const TOOL: &str = "shell";
const IN_TERMINAL: &str = "terminal.send";

/// A command line for bash, in the workspace.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Command<'a> {
    /// Its text. Whatever is put into it must be quoted first.
    pub(crate) line: &'a str,
    /// At most 3600.
    pub(crate) timeout_s: u32,
}

impl Command<'_> {
    fn arguments(self) -> Value {
        json!({"command": self.line, "timeout_s": self.timeout_s})
    }

    /// As an aide would be told of it.
    pub(crate) fn planned(self, id: &str) -> Planned {
        Planned { id: id.to_owned(), tool: TOOL.to_owned(), arguments: self.arguments(), resolved: None }
    }

    /// Runs it as a call of its own, which front ends draw like one of the model's.
    pub(crate) async fn show(self, desk: &Desk, id: &str) -> ToolResult {
        let (tool, arguments) = (TOOL.to_owned(), self.arguments());
        desk.events.emit(Kind::ToolStarted { id: id.to_owned(), tool: tool.clone(), arguments });
        let resolved = desk.parts.toolbox.whole().resolve(TOOL, self.arguments());
        let result = desk.caller().run(id, resolved, desk.observer(id)).await;
        let (outcome, text) = (result.outcome, result.text.clone());
        desk.events.emit(Kind::ToolFinished { id: id.to_owned(), tool, outcome, text });
        result
    }
}

/// A result's output, and the exit status if the command ran to its end.
pub fn ending(result: &ToolResult) -> (&str, Option<i32>) {
    ending_of(&result.text)
}

/// The same, from the result's text.
pub fn ending_of(text: &str) -> (&str, Option<i32>) {
    let split = text
        .rsplit_once("[Exit status ")
        .and_then(|(output, rest)| Some((output, Some(rest.split_once(']')?.0.parse().ok()?))));
    split.unwrap_or((text, None))
}

/// The line that a call runs, in the shell or in a terminal.
pub fn line(call: &Planned) -> Option<&str> {
    match call.tool.as_str() {
        TOOL => call.arguments["command"].as_str(),
        IN_TERMINAL => call.arguments["text"].as_str(),
        _ => None,
    }
}

/// `None` unless the call has run a line to its end.
pub fn has_passed(call: &Planned, result: &ToolResult) -> Option<bool> {
    match (call.tool.as_str(), result.outcome) {
        (TOOL, Outcome::Ok | Outcome::Failed) => Some(result.outcome == Outcome::Ok),
        (IN_TERMINAL, _) => Some(result.text.rsplit_once("[Exit status ")?.1.starts_with("0.")),
        _ => None,
    }
}
