//! Stands between one agent and its front end, so that each event is recorded when it happens, however late it is read.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, ready};

use futures_util::future::BoxFuture;
use opentelemetry::{Context, KeyValue};
use palisade_agent::{Advice, Aide, Command, Desk, Ending, Event, Handle, Parts, Planned};
use palisade_model::{Item, Usage};
use palisade_runtime::ToolResult;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::Telemetry;
use crate::recorder::{Place, Recorder};

/// Follows one agent. It is an aide too, as no event says when a request is made.
pub struct Watch(Mutex<State>);

struct State {
    recorder: Recorder,
    /// From the agent, and on to the front end.
    line: Option<(UnboundedReceiver<Event>, UnboundedSender<Event>)>,
}

impl State {
    fn pass(&mut self, event: Event) {
        self.recorder.hear(&event);
        if let Some((_, onward)) = &self.line {
            // A front end that has gone has closed the commands too, which ends the agent.
            drop(onward.send(event));
        }
    }
}

impl Watch {
    /// For the agent that the user talks to. Its turns are children of `parent`, if that has a span.
    pub fn lead(
        telemetry: &Arc<Telemetry>,
        parts: &Arc<Parts>,
        session: String,
        user: Option<String>,
        parent: Context,
    ) -> Arc<Self> {
        let mut marks = vec![KeyValue::new("gen_ai.conversation.id", session)];
        marks.extend(user.map(|user| KeyValue::new("user.name", user)));
        Self::new(telemetry, Place { role: None, marks, parent }, parts)
    }

    /// For a subagent that the call which is running now starts.
    pub fn subagent(&self, role: &str, parts: &Arc<Parts>) -> Arc<Self> {
        let (telemetry, place) = {
            let recorder = &self.caught_up().recorder;
            (Arc::clone(&recorder.telemetry), recorder.place_for(role))
        };
        Self::new(&telemetry, place, parts)
    }

    fn new(telemetry: &Arc<Telemetry>, place: Place, parts: &Arc<Parts>) -> Arc<Self> {
        let recorder =
            Recorder::new(Arc::clone(telemetry), place, Arc::downgrade(parts), &parts.surroundings);
        let watch = Arc::new(Self(Mutex::new(State { recorder, line: None })));
        telemetry.enrol(&watch);
        watch
    }

    /// Starts the agent with these aides and this one, and puts itself in both of its channels.
    pub fn tap(
        self: Arc<Self>,
        mut aides: Vec<Arc<dyn Aide>>,
        start: impl FnOnce(Vec<Arc<dyn Aide>>) -> Handle,
    ) -> Handle {
        // Last, so that nothing comes between it and a request.
        aides.push(self.clone());
        let mut agent = start(aides);
        let ((onward, events), (commands, orders)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        self.state().line = Some((std::mem::replace(&mut agent.events, events), onward));
        tokio::spawn(
            Arc::clone(&self).carry_commands(orders, std::mem::replace(&mut agent.commands, commands)),
        );
        tokio::spawn(poll_fn(move |context| self.carry_events(context)));
        agent
    }

    fn carry_events(&self, context: &mut std::task::Context<'_>) -> Poll<()> {
        let mut state = self.state();
        while let Some((events, _)) = &mut state.line {
            match ready!(events.poll_recv(context)) {
                Some(event) => state.pass(event),
                None => state.line = None,
            }
        }
        Poll::Ready(())
    }

    /// No event has the answer to a question.
    async fn carry_commands(
        self: Arc<Self>,
        mut orders: UnboundedReceiver<Command>,
        agent: UnboundedSender<Command>,
    ) {
        while let Some(command) = orders.recv().await {
            if let Command::Answer(question, answer) = &command {
                self.caught_up().recorder.answer(*question, Some(answer));
            }
            if agent.send(command).is_err() {
                return;
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// With all the events so far recorded. The agent can go a long way before the task that carries them runs.
    fn caught_up(&self) -> MutexGuard<'_, State> {
        let mut state = self.state();
        while let Some(event) = state.line.as_mut().and_then(|(events, _)| events.try_recv().ok()) {
            state.pass(event);
        }
        state
    }

    /// The process is ending.
    pub(crate) fn finish(&self) {
        self.caught_up().recorder.end_turn(Ending::Interrupted, None, Usage::default());
    }
}

impl Aide for Watch {
    fn begin(&self, desk: &Desk) {
        let recorder = &self.caught_up().recorder;
        // Here and not as it happens, when it would land in the middle of what the user is typing.
        if let Some(text) = recorder.is_lead().then(|| recorder.telemetry.complaint()).flatten() {
            desk.events.notice(text);
        }
    }

    fn before_request<'a>(&'a self, desk: &'a Desk, items: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        if !desk.cancel.is_cancelled() {
            self.caught_up().recorder.request(items);
        }
        Box::pin(async { None })
    }

    fn before_call<'a>(&'a self, _: &'a Desk, _: &'a Planned) -> BoxFuture<'a, Option<ToolResult>> {
        drop(self.caught_up());
        Box::pin(async { None })
    }

    fn after_call<'a>(
        &'a self,
        _: &'a Desk,
        call: &'a Planned,
        _: &'a [String],
        _: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        self.caught_up().recorder.call_returned(&call.id);
        Box::pin(async {})
    }
}
