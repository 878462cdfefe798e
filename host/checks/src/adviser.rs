//! Asks the `checks` plugin what a project's check is, and what a failure's output shows.

use std::sync::{Arc, OnceLock};

use palisade_runtime::{Caller, ToolResult, Toolbox};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const PLUGIN: &str = "checks";

/// The plugin, which is loaded at its first use and then belongs to that caller's runtime.
#[derive(Default)]
pub struct Adviser(OnceLock<Result<Toolbox, ToolResult>>);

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

fn load() -> Result<Toolbox, ToolResult> {
    let plugin = palisade_bundle::apart(PLUGIN).map_err(ToolResult::failed)?;
    let grant = plugin.manifest().requested().map_err(ToolResult::failed)?;
    palisade_catalogue::alone(plugin.granted(grant)).map_err(ToolResult::failed)
}

impl Adviser {
    /// Nobody is asked to approve it.
    async fn ask<T: DeserializeOwned>(
        &self,
        caller: Caller<'_>,
        tool: &str,
        arguments: Value,
    ) -> Result<T, ToolResult> {
        let resolved = self.0.get_or_init(load).clone()?.resolve(&format!("{PLUGIN}.{tool}"), arguments);
        let text = caller.run(PLUGIN, resolved, Arc::new(drop)).await.into_text()?;
        // The host's own remarks follow the plugin's one line.
        serde_json::from_str(text.lines().next().unwrap_or_default()).map_err(ToolResult::failed)
    }

    /// The project's check command, if the files at its top tell.
    pub async fn guess(&self, caller: Caller<'_>) -> Result<Option<String>, ToolResult> {
        self.ask(caller, "guess_command", json!({})).await
    }

    pub(crate) async fn classify(
        &self,
        caller: Caller<'_>,
        check: &ToolResult,
    ) -> Result<Failure, ToolResult> {
        self.ask(caller, "classify", json!({"outcome": check.outcome, "output": check.text})).await
    }
}
