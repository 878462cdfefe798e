//! Tools that the user calls by a command, under the same policy as the model's calls.

use std::sync::Arc;

use anyhow::{Result, ensure};
use palisade_policy::Need;
use palisade_runtime::{Answer, Caller, Note, Outcome, Scope};
use serde_json::Value;

use super::terminal::say;
use super::{Repl, approval};
use crate::draw::DIM;
use crate::signals::Signals;

impl Repl {
    /// The result's text. The user is asked about what needs approval, unless their command has `meant` it.
    pub(super) async fn call(
        &self,
        scope: &Arc<Scope>,
        (tool, arguments): (&str, Value),
        meant: impl Fn(&Need) -> bool,
    ) -> Result<String> {
        let (sender, mut notes) = tokio::sync::mpsc::unbounded_channel();
        let observer = Arc::new(move |note| drop(sender.send(note)));
        let (mut signals, cancel) = (Signals::all()?, tokio_util::sync::CancellationToken::new());
        let caller = Caller { runtime: &self.parts.runtime, scope, turn: 0, cancel: &cancel };
        let mut work =
            std::pin::pin!(caller.run("direct", self.parts.toolbox.resolve(tool, arguments), observer));
        let hear = |note: Note| {
            match note {
                Note::Question { need, reply } => {
                    let answer = if meant(&need) { Some(Answer::Once) } else { approval::ask(&need)? };
                    answer.map_or_else(|| cancel.cancel(), |answer| drop(reply.send(answer)));
                }
                // What it says of another scope is not true of the session.
                Note::Notice(_) if !Arc::ptr_eq(scope, &self.agent.scope) => {}
                Note::Notice(text) => say(DIM, &palisade_words::retold(text.trim_end()))?,
                Note::Output(text) => say(DIM, text.trim_end())?,
                _ => {}
            }
            anyhow::Ok(())
        };
        let mut result = None;
        let result = loop {
            tokio::select! {
                ended = &mut work, if result.is_none() => result = Some(ended),
                () = signals.next() => cancel.cancel(),
                Some(note) = notes.recv() => hear(note)?,
            }
            if let Some(result) = result.take_if(|_| notes.is_empty()) {
                break result;
            }
        };
        ensure!(result.outcome == Outcome::Ok, "{}", result.text);
        Ok(result.text)
    }
}
