//! How what goes on around the loop, such as the guard, rules, hooks and checks, takes part in a turn.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use palisade_model::{Image, Item, Sketch, Usage};
use palisade_policy::Need;
use palisade_runtime::{Answer, Caller, Note, Observer, Scope, Shown, Tool, ToolResult};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::calls::event_of;
use crate::questions::Questions;
use crate::{Emitter, Ending, Parts};

/// What an aide wants of the turn.
#[derive(Debug, PartialEq)]
pub enum Advice {
    /// Add this from the user, with the versions of the files in it and their pictures, and ask the model.
    Relay(String, Shown, Vec<Image>),
    /// Add this message, and ask the model.
    Tell(String),
    /// End the turn, for this cause.
    End(Ending, String),
}

/// One call, under its resolved name.
pub struct Planned {
    /// Its id in the session.
    pub id: String,
    /// The tool.
    pub tool: String,
    /// The same, unless the call is answered without one: it is faulty, unknown or a search of the catalogue.
    pub resolved: Option<Arc<Tool>>,
    /// A JSON object, if the model has sent one.
    pub arguments: Value,
}

impl Planned {
    /// Whether its tool can change anything.
    pub fn can_write(&self) -> bool {
        self.resolved.as_ref().is_some_and(|tool| !tool.only_reads())
    }
}

/// Takes part in one agent's turns. An aide that waits must stop when the desk's `cancel` is set.
#[allow(unused_variables, reason = "the names document the methods")]
pub trait Aide: Send + Sync {
    /// The user has sent a message.
    fn begin(&self, desk: &Desk) {}

    /// The user has added to the turn, and attached these files.
    fn steered(&self, desk: &Desk, files: &Shown) {}

    /// Before each request, which is to send these items.
    fn before_request<'a>(&'a self, desk: &'a Desk, items: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        Box::pin(async { None })
    }

    /// While the last of these is being written. If it is given a fault, the reply is dropped there.
    fn during_call(&self, desk: &Desk, calls: &[Sketch]) -> Option<String> {
        None
    }

    /// Before each of the model's calls. One that is given a result is not run.
    fn before_call<'a>(&'a self, desk: &'a Desk, call: &'a Planned) -> BoxFuture<'a, Option<ToolResult>> {
        Box::pin(async { None })
    }

    /// After each, with the files that it has written through `workspace`.
    fn after_call<'a>(
        &'a self,
        desk: &'a Desk,
        call: &'a Planned,
        written: &'a [String],
        result: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {})
    }

    /// The model has given its answer. The first advice holds, and with none the turn is done.
    fn after_answer<'a>(&'a self, desk: &'a Desk, items: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        Box::pin(async { None })
    }

    /// What its own requests to a model have used since it was last asked, which the session counts.
    fn take_spent(&self) -> Option<Usage> {
        None
    }
}

/// One turn's means.
#[derive(Clone)]
pub struct Desk {
    /// What the agent is made of.
    pub parts: Arc<Parts>,
    /// Its authority.
    pub scope: Arc<Scope>,
    /// To the front end.
    pub events: Emitter,
    /// Set when the user stops the turn.
    pub cancel: CancellationToken,
    pub(crate) questions: Questions,
}

impl Desk {
    /// Turns a call's notes into events.
    pub fn observer(&self, id: &str) -> Arc<Observer> {
        let (events, id, questions) = (self.events.clone(), id.to_owned(), self.questions.clone());
        Arc::new(move |note| events.emit(event_of(note, &id, &questions)))
    }

    /// Makes calls with the session's authority.
    pub fn caller(&self) -> Caller<'_> {
        let (runtime, turn) = (&*self.parts.runtime, self.events.turn);
        Caller { runtime, scope: &self.scope, turn, cancel: &self.cancel }
    }

    /// How many answers the user has given this agent, to anybody's questions.
    pub fn answers(&self) -> u64 {
        self.questions.answered()
    }

    /// Puts a question to the user. There is no answer if nobody is there, or the turn is stopped.
    pub async fn ask(&self, id: &str, need: Need) -> Option<Answer> {
        let (reply, answer) = oneshot::channel();
        self.observer(id)(Note::Question { need, reply });
        self.cancel.run_until_cancelled(answer).await?.ok()
    }
}
