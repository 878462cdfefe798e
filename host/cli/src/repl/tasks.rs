//! `/tasks`.

use anstyle::Style;
use anyhow::{Context, Result, bail};
use palisade_words::{retold, t};
use serde_json::{Value, json};

use super::Repl;
use super::terminal::say;

impl Repl {
    pub(super) async fn tasks(&self, rest: &str) -> Result<()> {
        let answer = self.call(&self.agent.scope, request(rest)?, |_| false).await?;
        Ok(say(Style::new(), &Vec::from_iter(answer.lines().map(worded)).join("\n"))?)
    }
}

/// A line of the plugin's, which writes for the model. A task's own line starts with `#`, and its notes with a space.
fn worded(line: &str) -> String {
    match line.split_once(' ') {
        _ if line.starts_with(['#', ' ']) => line.to_owned(),
        Some(("Added", task)) => t!("repl-tasks-added", task),
        Some(("Updated", task)) => t!("repl-tasks-updated", task),
        Some(("Removed", task)) => t!("repl-tasks-removed", task),
        _ => retold(line),
    }
}

fn request(rest: &str) -> Result<(&'static str, Value)> {
    let (verb, subject) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    let id = || {
        let id = subject.trim().trim_start_matches('#').parse::<u64>().ok();
        id.with_context(|| t!("repl-tasks-number", verb))
    };
    Ok(match (verb, subject) {
        ("" | "all", "") => ("tasks.list", json!({"all": verb == "all"})),
        ("add", title) if !title.is_empty() => ("tasks.add", json!({"title": title})),
        ("done", _) => ("tasks.update", json!({"id": id()?, "status": "done"})),
        ("remove", _) => ("tasks.remove", json!({"id": id()?})),
        _ => bail!(t!("repl-tasks-usage")),
    })
}
