//! Runs one call of a guest's, between the user's hooks, and words its result.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use palisade_agent::Planned;
use palisade_hooks::Station;
use palisade_model::Image;
use palisade_policy::{Effect, Need, Review};
use palisade_runtime::{
    Answer, Invocation, Moment, Note, Observer, Outcome, Resolved, Scope, Tool, ToolResult, causes,
};
use palisade_telemetry::LentCall;
use rmcp::model::{CallToolResult, ContentBlock, MetaObject};
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::floor::Floor;
use crate::guest::Session;
use crate::{Lender, Mark, listing};

const MAX_IMAGES: usize = 8;
const NO_REVIEWER: &str = "Changes need the user's review, and this client cannot ask for one. Use a client with \
    elicitation, without --never-ask; or `palisade mcp serve --review off`, if the admin policy allows that.";

/// One call's means.
pub(crate) struct Call {
    pub(crate) lender: Arc<Lender>,
    pub(crate) session: Arc<Session>,
    pub(crate) turn: u64,
    pub(crate) observer: Arc<Observer>,
    pub(crate) cancel: CancellationToken,
    pub(crate) can_ask: bool,
}

/// A call under way, with its hooks.
struct Errand<'a> {
    call: &'a Call,
    floor: Floor<'a>,
    trace: Option<LentCall>,
}

impl Call {
    pub(crate) async fn run(self, tool: Arc<Tool>, arguments: Map<String, Value>) -> ToolResult {
        let (lender, Session { scope, inherited, .. }) = (&self.lender, &*self.session);
        let _working = lender.working.read().await;
        let (id, arguments) = (format!("mcp-{}", self.turn), Value::from(arguments));
        let trace = lender.terms.telemetry.as_ref().map(|telemetry| {
            let session = scope.session().to_string();
            LentCall::begin(telemetry, &lender.surroundings, session, id.clone(), &tool.name, &arguments)
        });
        let errand = Errand { call: &self, floor: Floor::default(), trace };
        let mut result = match lender.toolbox.resolve(&tool.name, arguments) {
            Resolved::Run(tool, arguments) => errand.run(id, tool, arguments).await,
            Resolved::Answered(result) => result,
        };
        if let Some(source) = scope.exposure().mark
            && let Err(error) = Mark::of(&lender.surroundings.project).renew(source)
        {
            errand.notice(format!("The mark for untrusted text ends with this session: {}.", causes(&error)));
        }
        if let (Some(source), Outcome::Denied | Outcome::Blocked) = (inherited, result.outcome) {
            result.text += &format!(
                "\n[An earlier session read text from {source}, so more needs approval. If this is a new \
                 conversation, the user can run `palisade mcp unmark` and reconnect.]"
            );
        }
        errand.trace.iter().filter_map(|trace| trace.end(&result)).for_each(|text| errand.notice(text));
        result
    }
}

impl Errand<'_> {
    async fn run(&self, id: String, tool: Arc<Tool>, arguments: Value) -> ToolResult {
        let Call { lender, session, observer, cancel, can_ask, .. } = self.call;
        let reviewed =
            session.scope.reviewing() != Review::Off && tool.manifest().effects.contains(&Effect::Write);
        if reviewed && !can_ask {
            return ToolResult::new(Outcome::Denied, NO_REVIEWER);
        }
        let mut _alone = None;
        // A hook can write around any call.
        if !listing::only_looks(&tool) || tool.runs_programs() || !lender.terms.hooks.is_empty() {
            _alone = cancel.run_until_cancelled(session.changing.lock()).await;
            self.floor.take(self.call).await;
        }

        let name = tool.name.clone();
        let planned =
            Planned { id, tool: name, resolved: Some(Arc::clone(&tool)), arguments: arguments.clone() };
        if let Some(refusal) = lender.hooks.before(self, &planned).await {
            return refusal;
        }
        let (inner, (sender, written)) = (Arc::clone(observer), std::sync::mpsc::channel());
        let observer = Arc::new(move |note| {
            match &note {
                Note::Changed { path, .. } if !reviewed => drop(sender.send(vec![path.clone()])),
                Note::Reviewed(reviewed) => drop(sender.send(reviewed.written.clone())),
                _ => {}
            }
            inner(note);
        });
        let mut result = self.invoke(&planned.id, tool, arguments, observer).await;
        let written = Vec::from_iter(written.try_iter().flatten());
        if reviewed && let Some(report) = self.discard_unreviewed().await {
            (result.outcome, result.text) = (Outcome::Denied, report);
        }
        lender.hooks.after(self, &planned, &written, &mut result).await;
        result
    }

    /// Runs the tool or a hook, and stands between its questions and the client.
    async fn invoke(&self, id: &str, tool: Arc<Tool>, arguments: Value, inner: Arc<Observer>) -> ToolResult {
        let Call { lender, session, turn, cancel, .. } = self.call;
        let (sender, mut questions) = mpsc::unbounded_channel();
        let observer = Arc::new(move |note| match note {
            Note::Question { need, reply } => drop(sender.send((need, reply))),
            note => inner(note),
        });
        let moment = Moment { session: session.scope.session(), turn: *turn, call: id };
        let command = tool.runs_programs().then_some(moment);
        let asking = async {
            while let Some((need, reply)) = questions.recv().await {
                // A review comes before or after the programs.
                let command = command.filter(|_| !matches!(need, Need::Review(_)));
                self.ask(need, reply, command).await;
            }
            std::future::pending().await
        };
        let invocation = Invocation { tool, arguments, turn: *turn, id: id.to_owned(), observer };
        let result = tokio::select! {
            result = lender.runtime.call(&session.scope, invocation, cancel) => result,
            never = asking => never,
        };
        self.floor.regain(self.call).await;
        result
    }

    async fn ask(&self, need: Need, mut reply: oneshot::Sender<Answer>, command: Option<Moment<'_>>) {
        self.trace.iter().for_each(|trace| trace.ask(&need, self.call.can_ask));
        // Without a reply, the gate refuses and names the way out.
        if !self.call.can_ask {
            return;
        }
        let wait = async {
            let (own, answer) = oneshot::channel();
            (self.call.observer)(Note::Question { need, reply: own });
            let answer = tokio::select! {
                answer = answer => answer.ok(),
                () = reply.closed() => None,
            };
            self.trace.iter().for_each(|trace| trace.answer(answer.as_ref()));
            answer
        };
        let answer = self.floor.yield_for(self.call, command, wait).await;
        if let Some(answer) = answer.unwrap_or_else(|unrun| Some(Answer::Reject(format!("[{}]", unrun.text))))
        {
            // The call can have ended without it.
            drop(reply.send(answer));
        }
    }

    /// Nobody can resume this session, so what its call has left waiting would wait for ever.
    async fn discard_unreviewed(&self) -> Option<String> {
        let reject = |note| {
            if let Note::Question { reply, .. } = note {
                drop(reply.send(Answer::Reject("[gave no answer]".to_owned())));
            }
        };
        self.scope().review(self.call.turn, true, &reject, &CancellationToken::new()).await.report
    }
}

impl Station for Errand<'_> {
    fn scope(&self) -> &Scope {
        &self.call.session.scope
    }

    fn turn(&self) -> u64 {
        self.call.turn
    }

    fn notice(&self, text: String) {
        (self.call.observer)(Note::Notice(text));
    }

    fn call<'a>(&'a self, id: &'a str, resolved: Resolved) -> BoxFuture<'a, ToolResult> {
        Box::pin(async move {
            match resolved {
                Resolved::Answered(result) => result,
                Resolved::Run(tool, arguments) => {
                    self.invoke(id, tool, arguments, Arc::clone(&self.call.observer)).await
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
