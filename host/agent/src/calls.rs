//! Runs one reply's calls: neighbours that only read run together, and all others alone, in order.

use std::sync::Arc;
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use palisade_conversation::record::Record;
use palisade_conversation::{Halt, Ledger, Tally, result_text, take_images};
use palisade_model::{Call, Item};
use palisade_runtime::{Note, Outcome, Resolved, Reviewed, ToolResult};
use serde_json::Value;

use crate::agent::Agent;
use crate::questions::Questions;
use crate::{Aide, Desk, Kind, Planned};

const MAX_TOGETHER: usize = 8;

struct Step {
    call: Planned,
    resolved: Resolved,
}

impl Step {
    fn only_reads(&self) -> bool {
        !self.call.can_write()
    }

    async fn run(self, desk: &Desk, aides: &[Arc<dyn Aide>]) -> (Planned, ToolResult) {
        let (Self { call, mut resolved }, start) = (self, Instant::now());
        let (id, tool, arguments) = (call.id.clone(), call.tool.clone(), call.arguments.clone());
        desk.events.emit(Kind::ToolStarted { id, tool, arguments });
        for aide in aides {
            if let Some(result) = aide.before_call(desk, &call).await {
                resolved = Resolved::Answered(result);
                break;
            }
        }
        let (observer, (sender, written)) = (desk.observer(&call.id), std::sync::mpsc::channel());
        let observer = move |note| {
            if let Note::Changed { path, .. } = &note {
                drop(sender.send(path.clone()));
            }
            observer(note);
        };
        let mut result = desk.caller().run(&call.id, resolved, Arc::new(observer)).await;
        let written = Vec::from_iter(written.try_iter());
        for aide in aides {
            aide.after_call(desk, &call, &written, &mut result).await;
        }
        let Planned { id, tool, .. } = &call;
        tracing::info!(id, tool, outcome = ?result.outcome, elapsed = ?start.elapsed(), "call finished");
        (call, result)
    }
}

pub(crate) fn event_of(note: Note, call: &str, questions: &Questions) -> Kind {
    let id = call.to_owned();
    match note {
        Note::Output(text) => Kind::ToolOutput { id, text },
        Note::Notice(text) => Kind::Notice { text },
        Note::Question { need, reply } => {
            Kind::ApprovalNeeded { id, question: questions.open(&need, reply), text: need.to_string(), need }
        }
        Note::Changed { path, diff } => Kind::FileChanged { id, path, diff },
        Note::Reviewed(Reviewed { written, waiting, .. }) => {
            Kind::Reviewed { written, waiting, asked: false }
        }
    }
}

impl Agent {
    /// Every call gets a result, whatever stops the turn.
    pub(crate) async fn run_calls(
        &mut self,
        calls: &[Call],
        tally: &mut Tally,
        desk: &Desk,
    ) -> Result<(), Halt> {
        let steps: Vec<Step> = calls.iter().map(|call| self.plan(call)).collect();
        let (mut steps, mut images) = (steps.into_iter().peekable(), Vec::new());
        while let Some(first) = steps.next() {
            let company = if first.only_reads() { MAX_TOGETHER - 1 } else { 0 };
            let group = [first]
                .into_iter()
                .chain(std::iter::from_fn(|| steps.next_if(Step::only_reads)).take(company));
            let mut running = FuturesOrdered::new();
            for step in group {
                running.push_back(step.run(desk, &self.aides));
            }
            let mut saved = Ok(());
            while let Some((Planned { id, tool, arguments, .. }, mut result)) = running.next().await {
                let source = format!("{:.200}", arguments["path"].as_str().unwrap_or(&tool));
                take_images(&source, &mut result, &mut images);
                let failed = result.outcome != Outcome::Ok;
                let item = Item::Tool { id: id.clone(), text: result_text(&result), failed };
                let ToolResult { outcome, text, shown, .. } = result;
                saved = saved
                    .and_then(|()| self.session.set_exposure(self.scope.exposure()))
                    .and_then(|()| self.session.record(Record::Item { turn: self.events.turn, item, shown }));
                tally.note(&tool, outcome);
                self.events.emit(Kind::ToolFinished { id, tool, outcome, text });
            }
            saved?;
        }
        for usage in Vec::from_iter(self.aides.iter().filter_map(|aide| aide.take_spent())) {
            self.account(&mut tally.usage).spend(usage)?;
        }
        images.into_iter().try_for_each(|image| self.session.push(Item::Image(image)))?;
        if desk.cancel.is_cancelled() && !calls.is_empty() { Err(Halt::Interrupted) } else { Ok(()) }
    }

    fn plan(&self, call: &Call) -> Step {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let resolved = match &call.fault {
            Some(fault) => Resolved::Answered(ToolResult::new(
                Outcome::Failed,
                format!("This call was not run. {fault}"),
            )),
            None => self.parts.toolbox.resolve(&call.name, arguments.clone()),
        };
        let (tool, found, arguments) = match &resolved {
            Resolved::Run(tool, arguments) => (tool.name.clone(), Some(Arc::clone(tool)), arguments.clone()),
            Resolved::Answered(_) => (call.name.clone(), None, arguments),
        };
        Step { call: Planned { id: call.id.clone(), tool, resolved: found, arguments }, resolved }
    }
}
