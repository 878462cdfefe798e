//! Asks the `checks` plugin what a project's check is, and what a failure's output shows.

use std::sync::Arc;

use palisade_agent::Desk;
use palisade_runtime::{Invocation, Outcome, Resolved, Runtime, Scope, ToolResult, causes};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

const PLUGIN: &str = "checks";

/// Whose calls they are. Each passes the gate, and nobody is asked.
pub struct Adviser<'a> {
    /// What runs them.
    pub runtime: &'a Runtime,
    /// Their authority.
    pub scope: &'a Arc<Scope>,
    /// For the audit log.
    pub turn: u64,
    /// Stops them.
    pub cancel: &'a CancellationToken,
}

#[derive(Deserialize)]
pub(crate) struct Failure {
    pub(crate) kind: String,
    /// Of the output.
    pub(crate) line: String,
    /// For the model.
    pub(crate) advice: String,
}

impl Failure {
    /// All that can be said of a result without the plugin.
    pub(crate) fn unread(result: &ToolResult) -> Self {
        let last = result.text.trim_end().lines().next_back().unwrap_or_default();
        let advice = "Find the cause in the output, and fix it.".to_owned();
        Self { kind: "other".to_owned(), line: format!("{last:.200}"), advice }
    }
}

fn failed(error: impl std::error::Error) -> ToolResult {
    ToolResult::new(Outcome::Failed, causes(&error))
}

impl<'a> Adviser<'a> {
    pub(crate) fn at(desk: &'a Desk) -> Self {
        Self {
            runtime: &desk.parts.runtime,
            scope: &desk.scope,
            turn: desk.events.turn,
            cancel: &desk.cancel,
        }
    }

    /// In a toolbox of its own, where the model cannot call it.
    async fn ask<T: DeserializeOwned>(&self, tool: &str, arguments: Value) -> Result<T, ToolResult> {
        let (plugin, toolbox) =
            (palisade_bundle::apart(PLUGIN).map_err(failed)?, palisade_catalogue::toolbox());
        let grant = plugin.manifest().requested().map_err(failed)?;
        toolbox.put(plugin.granted(grant)).map_err(failed)?;
        let result = match toolbox.resolve(&format!("{PLUGIN}.{tool}"), arguments) {
            Resolved::Answered(result) => result,
            Resolved::Run(tool, arguments) => {
                let (turn, id) = (self.turn, PLUGIN.to_owned());
                let invocation = Invocation { tool, arguments, turn, id, observer: Arc::new(drop) };
                self.runtime.call(self.scope, invocation, self.cancel).await
            }
        };
        if result.outcome != Outcome::Ok {
            return Err(result);
        }
        // The host's own remarks follow the plugin's one line.
        serde_json::from_str(result.text.lines().next().unwrap_or_default()).map_err(failed)
    }

    /// The project's check command, if the files at its top tell.
    pub async fn guess(&self) -> Result<Option<String>, ToolResult> {
        self.ask("guess_command", json!({})).await
    }

    pub(crate) async fn classify(&self, check: &ToolResult) -> Result<Failure, ToolResult> {
        self.ask("classify", json!({"outcome": check.outcome, "output": check.text})).await
    }
}
