//! `palisade map` and `palisade report`. Each calls a few bundled tools, with no model, and prints the results.

pub(crate) mod map;
pub(crate) mod report;

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use palisade_checks::Adviser;
use palisade_runtime::{Caller, Limits, Outcome, Runtime, Scope, Surroundings, ToolResult, Toolbox};
use palisade_store::SessionId;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::signals::Signals;
use crate::status::Status;
use crate::wiring::{self, Setting};
use crate::{code, draw};

/// The usual limit is there to spare a model's window.
const RESULT_BYTES: usize = 32 << 20;

/// One session, so that the calls share the index's process.
struct Surveyor {
    toolbox: Toolbox,
    runtime: Runtime,
    surroundings: Arc<Surroundings>,
    scope: Arc<Scope>,
    cancel: CancellationToken,
}

impl Surveyor {
    fn new(setting: &Setting) -> Result<Self> {
        let (profile, surroundings) = (setting.profile(None)?, setting.surroundings()?);
        let limits = Limits { result_bytes: RESULT_BYTES, ..setting.config.call_limits() };
        Ok(Self {
            toolbox: setting.toolbox()?,
            runtime: Runtime::new(&setting.home.cache, limits)?,
            scope: Arc::new(Scope::new(
                Arc::clone(&surroundings),
                SessionId::fresh(),
                profile,
                None,
                Default::default(),
            )),
            surroundings,
            cancel: Signals::all()?.cancelling(),
        })
    }

    fn caller(&self) -> Caller<'_> {
        Caller { runtime: &self.runtime, scope: &self.scope, turn: 1, cancel: &self.cancel }
    }

    async fn call(&self, name: &str, arguments: Value) -> ToolResult {
        self.caller().run(name, self.toolbox.resolve(name, arguments), Arc::new(code::tell)).await
    }

    /// The text of a call that has to succeed.
    async fn ask(&self, name: &str, arguments: Value) -> Result<String> {
        match self.call(name, arguments).await {
            ToolResult { outcome: Outcome::Ok, mut text, .. } => {
                // The host adds its remarks as lines in brackets. All but JSON ends with a line's end before them.
                let before_remarks = if text.starts_with("{\"") { "\n[" } else { "\n\n[" };
                let remarks = text.split_off(text.find(before_remarks).unwrap_or(text.len()));
                wiring::tell(remarks.lines().filter(|line| !line.is_empty()).map(str::to_owned));
                Ok(text)
            }
            ToolResult { outcome, text, .. } => Err(Stopped { outcome, text }.into()),
        }
    }

    /// The project's check command, if its files tell.
    async fn guess(&self) -> Result<Option<String>> {
        let guess = Adviser::default().guess(self.caller()).await;
        guess.map_err(|ToolResult { outcome, text, .. }| Stopped { outcome, text }.into())
    }

    /// Ends the session, and gives a call's failure its own status.
    fn close(self, result: Result<Status>) -> Result<Status> {
        wiring::tell(self.surroundings.close());
        result.or_else(|error| {
            let Stopped { outcome, text } = error.downcast()?;
            writeln!(io::stderr(), "palisade: {}", draw::clean(&text))?;
            Ok(outcome.into())
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{text}")]
struct Stopped {
    outcome: Outcome,
    text: String,
}

fn parsed(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| anyhow!("a tool's result is not JSON: {error}"))
}

fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", text.trim_end())?)
}
