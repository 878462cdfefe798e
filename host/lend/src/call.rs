//! Runs one call of a guest's, between the user's hooks, and words its result.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use palisade_agent::Planned;
use palisade_model::Image;
use palisade_policy::{Effect, Review};
use palisade_runtime::{Answer, Invocation, Note, Observer, Outcome, Resolved, Scope, Tool, ToolResult};
use palisade_workflow::hooks::Station;
use rmcp::model::{CallToolResult, ContentBlock, MetaObject};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use crate::{Lender, listing};

const MAX_IMAGES: usize = 8;
const NO_REVIEWER: &str = "Changes need the user's review, and this client cannot ask for one. Use a client with \
    elicitation, without --never-ask; or `palisade mcp serve --review off`, if the admin policy allows that.";

/// One call's means.
pub(crate) struct Call {
    pub(crate) lender: Arc<Lender>,
    pub(crate) scope: Arc<Scope>,
    pub(crate) turn: u64,
    pub(crate) observer: Arc<Observer>,
    pub(crate) cancel: CancellationToken,
    pub(crate) can_ask: bool,
}

impl Call {
    pub(crate) async fn run(self, tool: Arc<Tool>, arguments: Map<String, Value>) -> ToolResult {
        let lender = &self.lender;
        let _working = lender.working.read().await;
        let (tool, arguments) = match lender.toolbox.resolve(&tool.name, arguments.into()) {
            Resolved::Run(tool, arguments) => (tool, arguments),
            Resolved::Answered(result) => return result,
        };
        let reviewed =
            self.scope.reviewing() != Review::Off && tool.manifest().effects.contains(&Effect::Write);
        if reviewed && !self.can_ask {
            return ToolResult::new(Outcome::Denied, NO_REVIEWER);
        }
        // A hook can write around any call.
        let changes = !listing::only_looks(&tool) || tool.runs_programs() || !lender.terms.hooks.is_empty();
        let _alone =
            if changes { self.cancel.run_until_cancelled(lender.changing.lock()).await } else { None };

        let (id, name) = (format!("mcp-{}", self.turn), tool.name.clone());
        let planned =
            Planned { id, tool: name, resolved: Some(Arc::clone(&tool)), arguments: arguments.clone() };
        if let Some(refusal) = lender.hooks.before(&self, &planned).await {
            return refusal;
        }
        let (inner, (sender, written)) = (Arc::clone(&self.observer), std::sync::mpsc::channel());
        let observer = Arc::new(move |note| {
            match &note {
                Note::Changed { path, .. } if !reviewed => drop(sender.send(vec![path.clone()])),
                Note::Reviewed(reviewed) => drop(sender.send(reviewed.written.clone())),
                _ => {}
            }
            inner(note);
        });
        let invocation = Invocation { tool, arguments, turn: self.turn, id: planned.id.clone(), observer };
        let mut result = lender.runtime.call(&self.scope, invocation, &self.cancel).await;
        let written = Vec::from_iter(written.try_iter().flatten());
        if reviewed && let Some(report) = self.discard_unreviewed().await {
            (result.outcome, result.text) = (Outcome::Denied, report);
        }
        lender.hooks.after(&self, &planned, &written, &mut result).await;
        result
    }

    /// Nobody can resume this session, so what its call has left waiting would wait for ever.
    async fn discard_unreviewed(&self) -> Option<String> {
        let reject = |note| {
            if let Note::Question { reply, .. } = note {
                drop(reply.send(Answer::Reject("[gave no answer]".to_owned())));
            }
        };
        self.scope.review(self.turn, true, &reject, &CancellationToken::new()).await.report
    }
}

impl Station for Call {
    fn scope(&self) -> &Scope {
        &self.scope
    }

    fn turn(&self) -> u64 {
        self.turn
    }

    fn notice(&self, text: String) {
        (self.observer)(Note::Notice(text));
    }

    fn call<'a>(&'a self, id: &'a str, resolved: Resolved) -> BoxFuture<'a, ToolResult> {
        Box::pin(async move {
            match resolved {
                Resolved::Answered(result) => result,
                Resolved::Run(tool, arguments) => {
                    let (id, observer) = (id.to_owned(), Arc::clone(&self.observer));
                    let invocation = Invocation { tool, arguments, turn: self.turn, id, observer };
                    self.lender.runtime.call(&self.scope, invocation, &self.cancel).await
                }
            }
        })
    }
}

/// The text starts with how the call ended unless it went well, for the model. `_meta` has that for programs.
pub(crate) fn reply(mut result: ToolResult) -> CallToolResult {
    let mut images = Vec::new();
    for (index, bytes) in std::mem::take(&mut result.images).iter().enumerate() {
        match Image::checked("", bytes) {
            _ if index == MAX_IMAGES => {
                result.text += &format!("\n[Images after the first {MAX_IMAGES} are left out.]");
                break;
            }
            Ok(Image { data, media_type, .. }) => images.push(ContentBlock::image(data, media_type)),
            Err(cause) => result.text += &format!("\n[An image is left out, as {cause}.]"),
        }
    }
    let content = [ContentBlock::text(palisade_conversation::result_text(&result))].into_iter().chain(images);
    let ended = if result.outcome == Outcome::Ok { CallToolResult::success } else { CallToolResult::error };
    let meta = Map::from_iter([("palisade/outcome".to_owned(), json!(result.outcome))]);
    ended(content.collect()).with_meta(Some(MetaObject(meta)))
}
