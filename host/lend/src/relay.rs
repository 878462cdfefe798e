//! Carries a running call's output and questions to the client, and its answers back.
//!
//! Before protocol 2026-07-28 a question is a request of the server's. Since then it is the result of the
//! client's request, which the client repeats with the answer. The call goes on running meanwhile, parked, so
//! that nothing is done twice.

#![allow(deprecated, reason = "log messages are on their way out of MCP, and today's clients show them")]

use std::sync::Arc;
use std::time::Duration;

use palisade_runtime::{Answer, Note, Outcome, Scope, Tool, ToolResult};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, InputRequest,
    InputRequiredResult, InputResponses, LoggingLevel, LoggingMessageNotificationParam,
    ProgressNotificationParam, ProtocolVersion,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::{Map, Value};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_util::sync::DropGuard;

use crate::call::{self, Call};
use crate::guest::{Guest, MAX_CALLS};
use crate::{Lender, approval};

pub(crate) type Context = RequestContext<RoleServer>;

/// For an answer. The session's other changes wait meanwhile.
const PATIENCE: Duration = Duration::from_secs(300);
const QUESTION: &str = "approval";

/// The least level of log message that a client wants.
#[derive(Clone, Copy)]
pub(crate) struct Loudness(pub(crate) LoggingLevel);

impl Default for Loudness {
    fn default() -> Self {
        Self(LoggingLevel::Notice)
    }
}

/// A call under way. Dropping it stops the call.
struct Running {
    /// The runtime caps what a call can report.
    notes: mpsc::UnboundedReceiver<Note>,
    task: JoinHandle<ToolResult>,
    scope: Arc<Scope>,
    reports: u32,
    _stop: DropGuard,
}

/// One that waits for the client to come back with an answer.
pub(crate) struct Parked {
    running: Running,
    reply: oneshot::Sender<Answer>,
    /// Ends the timer.
    _claimed: oneshot::Sender<()>,
}

fn is_stateless(context: &Context) -> bool {
    context
        .protocol_version()
        .is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}

fn has_forms(context: &Context) -> bool {
    let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// Starts a call or takes up a parked one, and attends it until it ends or is parked.
pub(crate) async fn call(
    lender: &Arc<Lender>,
    guest: &Arc<Guest>,
    request: CallToolRequestParams,
    context: &Context,
) -> Result<CallToolResponse, ErrorData> {
    let Some(tool) = lender.listing.find(&request.name) else {
        let message = format!("There is no tool named {:.100} here; tools/list has the names.", request.name);
        return Err(ErrorData::invalid_params(message, None));
    };
    let running = match request.request_state {
        Some(token) => resume(guest, &token, request.input_responses.unwrap_or_default())?,
        None => match start(lender, guest, tool, request.arguments.unwrap_or_default(), context).await {
            Ok(running) => running,
            Err(unrun) => return Ok(call::reply(unrun).into()),
        },
    };
    let attended = context.ct.run_until_cancelled(running.attend(guest, context)).await;
    attended
        .unwrap_or_else(|| Ok(call::reply(ToolResult::new(Outcome::Interrupted, "It was cancelled.")).into()))
}

async fn start(
    lender: &Arc<Lender>,
    guest: &Guest,
    tool: &Arc<Tool>,
    arguments: Map<String, Value>,
    context: &Context,
) -> Result<Running, ToolResult> {
    lender.owner.permit().map_err(|cause| ToolResult::new(Outcome::Denied, cause))?;
    let place = Arc::clone(&guest.room).try_acquire_owned().map_err(|_| {
        ToolResult::new(Outcome::Limit, format!("{MAX_CALLS} calls are under way. Wait for one to end."))
    })?;
    let turn = guest.turn(lender, context.client_info()).await;
    let (session, turn) = turn.map_err(|cause| ToolResult::new(Outcome::Failed, cause))?;
    let scope = Arc::clone(&session.scope);
    let ((sender, notes), cancel) = (mpsc::unbounded_channel(), guest.gone.child_token());
    let (can_ask, _stop) = (lender.terms.asks && has_forms(context), cancel.clone().drop_guard());
    // With the client gone, a question's reply is dropped, which refuses it.
    let observer = Arc::new(move |note| drop(sender.send(note)));
    let call = Call { lender: Arc::clone(lender), session, turn, observer, cancel, can_ask };
    let tool = Arc::clone(tool);
    // A task of its own, as a stopped call still has processes to end and files to repair.
    let task = tokio::spawn(async move {
        let _place = place;
        call.run(tool, arguments).await
    });
    Ok(Running { notes, task, scope, reports: 0, _stop })
}

fn resume(guest: &Guest, token: &str, mut responses: InputResponses) -> Result<Running, ErrorData> {
    let Some(Parked { running, reply, .. }) = guest.state().parked.remove(token) else {
        let message = "That question has been answered, or has lapsed and its call was stopped. Call again.";
        return Err(ErrorData::invalid_params(message, None));
    };
    let result = responses.remove(QUESTION).and_then(|response| serde_json::from_value(response).ok());
    // The call can have ended without it.
    drop(reply.send(result.as_ref().map_or(Answer::Reject(String::new()), approval::answer)));
    Ok(running)
}

impl Running {
    async fn attend(mut self, guest: &Arc<Guest>, context: &Context) -> Result<CallToolResponse, ErrorData> {
        loop {
            let note = tokio::select! {
                biased;
                Some(note) = self.notes.recv() => note,
                ended = &mut self.task => {
                    let result = ended.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
                    return Ok(call::reply(result).into());
                }
            };
            match note {
                Note::Output(text) => self.report(LoggingLevel::Info, text, guest, context).await,
                Note::Notice(text) => self.report(LoggingLevel::Notice, text, guest, context).await,
                Note::Question { need, reply } => match approval::form(&need, &self.scope) {
                    Err(cause) => drop(reply.send(Answer::Reject(cause))),
                    Ok(form) if is_stateless(context) => return self.park(guest, form, reply),
                    Ok(form) => ask(form, reply, context).await,
                },
                Note::Changed { .. } | Note::Reviewed(_) => {}
            }
        }
    }

    async fn report(&mut self, level: LoggingLevel, text: String, guest: &Guest, context: &Context) {
        let least =
            if is_stateless(context) { context.meta.log_level() } else { Some(guest.state().loudness.0) };
        let mut sent = Ok(());
        if let Some(token) = context.meta.get_progress_token() {
            self.reports += 1;
            let progress = ProgressNotificationParam::new(token, self.reports.into()).with_message(&text);
            sent = context.peer.notify_progress(progress).await;
        }
        if least.is_some_and(|least| level as u8 >= least as u8) {
            let message = LoggingMessageNotificationParam::new(level, text.into()).with_logger("palisade");
            sent = sent.and(context.peer.notify_logging_message(message).await);
        }
        sent.unwrap_or_else(|error| tracing::debug!("the client missed some output: {error}"));
    }

    fn park(
        self,
        guest: &Arc<Guest>,
        form: ElicitRequestParams,
        reply: oneshot::Sender<Answer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let token = palisade_listen::token::fresh()
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let (_claimed, claim) = oneshot::channel();
        guest.state().parked.insert(token.clone(), Parked { running: self, reply, _claimed });
        let (owner, key) = (Arc::downgrade(guest), token.clone());
        tokio::spawn(async move {
            if let (Err(_), Some(guest)) = (tokio::time::timeout(PATIENCE, claim).await, owner.upgrade()) {
                guest.state().parked.remove(&key);
            }
        });
        let requests = [(QUESTION.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form)))];
        Ok(InputRequiredResult::new(Some(requests.into()), Some(token)).into())
    }
}

async fn ask(form: ElicitRequestParams, mut reply: oneshot::Sender<Answer>, context: &Context) {
    let asked = tokio::select! {
        asked = context.peer.create_elicitation_with_timeout(form, Some(PATIENCE)) => asked,
        () = reply.closed() => return,
    };
    match asked {
        Ok(result) => drop(reply.send(approval::answer(&result))),
        Err(error) => tracing::warn!("the client gave no answer to a question: {error}"),
    }
}
