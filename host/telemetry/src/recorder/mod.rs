//! Turns one agent's events into spans, measurements and log records.

mod calls;
mod requests;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::SystemTime;

use opentelemetry::logs::{AnyValue, LogRecord, Logger, Severity};
use opentelemetry::trace::{Span as _, SpanContext, SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue, Value};
use opentelemetry_sdk::trace::Span;
use palisade_agent::{Ending, Event, Kind, Parts};
use palisade_model::{Role, Usage};
use palisade_runtime::{Surroundings, Toolbox};
use serde::Serialize;

use crate::chat::{self, Answered, Chat, count};
use crate::content::{self, Content};
use crate::{Signal, Telemetry};
use calls::{Call, Question};

/// Where an agent stands among others.
pub(crate) struct Place {
    /// A subagent's.
    pub(crate) role: Option<String>,
    /// On all its spans and records: the conversation, and the user.
    pub(crate) marks: Vec<KeyValue>,
    /// What its turns are a part of.
    pub(crate) parent: Context,
}

struct Turn {
    span: Span,
    began: SystemTime,
    /// The last reply's text and finish reason, if content is sent.
    answer: Option<KeyValue>,
}

pub(crate) struct Recorder {
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) place: Place,
    /// Weak, so that a session's things are let go when they would be without it. A lent call has none.
    parts: Weak<Parts>,
    surroundings: Weak<Surroundings>,
    turn: Option<Turn>,
    chat: Option<Chat>,
    answered: Option<Answered>,
    calls: Vec<Call>,
    questions: BTreeMap<u64, Question>,
}

/// The name of an enum's case as the JSON events have it, and nothing of what it holds.
fn case(value: &impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        Ok(serde_json::Value::Object(fields)) => fields.into_iter().map(|(name, _)| name).collect(),
        _ => "_OTHER".to_owned(),
    }
}

/// The clock can be set back.
fn seconds(from: SystemTime, to: SystemTime) -> f64 {
    to.duration_since(from).unwrap_or_default().as_secs_f64()
}

fn under(span: &Span) -> Context {
    Context::new().with_remote_span_context(span.span_context().clone())
}

fn has(toolbox: &Toolbox, name: &str) -> bool {
    toolbox.tools().iter().any(|tool| tool.name == name)
        || toolbox.offers().iter().any(|offer| offer.name == name)
}

impl Recorder {
    pub(crate) fn new(
        telemetry: Arc<Telemetry>,
        place: Place,
        parts: Weak<Parts>,
        surroundings: &Arc<Surroundings>,
    ) -> Self {
        let (turn, chat, answered, calls, questions) = Default::default();
        let surroundings = Arc::downgrade(surroundings);
        Self { telemetry, place, parts, surroundings, turn, chat, answered, calls, questions }
    }

    /// For a subagent that starts now.
    pub(crate) fn place_for(&self, role: &str) -> Place {
        let parent = self.running_call().or(self.turn_span()).map_or_else(Context::new, under);
        Place { role: Some(role.to_owned()), marks: self.place.marks.clone(), parent }
    }

    pub(crate) fn is_lead(&self) -> bool {
        self.place.role.is_none()
    }

    fn agent(&self) -> String {
        self.place.role.as_deref().unwrap_or("palisade").to_owned()
    }

    fn content(&self) -> Option<Content> {
        self.surroundings.upgrade().filter(|_| self.telemetry.content).map(Content)
    }

    /// Text that can quote anything, such as the cause of a failure.
    fn detail(&self, text: &str) -> Option<KeyValue> {
        Some(KeyValue::new("palisade.detail", self.content()?.text(text)))
    }

    fn turn_span(&self) -> Option<&Span> {
        self.turn.as_ref().map(|turn| &turn.span)
    }

    fn open(&self, name: String, kind: SpanKind, attributes: Vec<KeyValue>, at: SystemTime) -> Span {
        let tracer = &self.telemetry.tracer;
        let builder = tracer.span_builder(name).with_kind(kind).with_start_time(at);
        let parent = self.turn_span().map_or_else(|| self.place.parent.clone(), under);
        let span = builder
            .with_attributes([attributes, self.place.marks.clone()].concat())
            .start_with_context(tracer, &parent);
        if span.span_context().is_sampled() {
            self.telemetry.expect(Signal::Traces);
        }
        span
    }

    fn fail(&self, span: &mut Span, cause: Option<&str>) {
        let description = self.content().zip(cause).map(|(content, cause)| content.text(cause));
        span.set_status(Status::error(description.unwrap_or_default()));
    }

    fn log(&self, name: &'static str, severity: Severity, span: Option<&Span>, attributes: &[KeyValue]) {
        let mut record = self.telemetry.logger.create_log_record();
        record.set_event_name(name);
        // Many stores show only the body.
        record.set_body(name.into());
        record.set_timestamp(SystemTime::now());
        record.set_severity_number(severity);
        record.set_severity_text(severity.name());
        if let Some(context) = span.map(Span::span_context).filter(|context| SpanContext::is_sampled(context))
        {
            record.set_trace_context(context.trace_id(), context.span_id(), Some(context.trace_flags()));
        }
        for KeyValue { key, value, .. } in attributes.iter().chain(&self.place.marks) {
            let value = match value {
                Value::Bool(truth) => AnyValue::from(*truth),
                Value::I64(number) => AnyValue::from(*number),
                Value::F64(number) => AnyValue::from(*number),
                text => AnyValue::from(text.to_string()),
            };
            record.add_attribute(key.clone(), value);
        }
        self.telemetry.expect(Signal::Logs);
        self.telemetry.logger.emit(record);
    }

    pub(crate) fn hear(&mut self, event: &Event) {
        let at = SystemTime::now();
        match &event.kind {
            Kind::SessionStarted { resumed, profile, .. } if self.is_lead() => {
                let facts = [
                    KeyValue::new("palisade.resumed", *resumed),
                    KeyValue::new("palisade.profile", case(profile)),
                ];
                self.log("palisade.session.started", Severity::Info, None, &facts);
            }
            Kind::TurnStarted { prompt } => self.begin_turn(event.turn, prompt, at),
            Kind::Text { .. } | Kind::Reasoning { .. } | Kind::Calling { .. } | Kind::Argument(_) => {
                self.chat.iter_mut().for_each(|chat| chat.first_chunk = chat.first_chunk.or(Some(at)));
            }
            Kind::Retry { attempt, delay_ms, cause } => self.retry(*attempt, *delay_ms, cause, at),
            Kind::Failover { to, cause, .. } => self.fail_over(to, cause, at),
            Kind::Reply { text, calls, stop, usage } => self.reply(text, *calls, *stop, *usage, at),
            Kind::Summarising => self.request_summary(at),
            Kind::Summarised { stop, usage } => self.reply("", 0, *stop, *usage, at),
            Kind::ToolStarted { id, tool, arguments } => {
                // A name that the model has made up is its text, and would be a new series each time.
                let is_known = self.parts.upgrade().is_some_and(|parts| has(&parts.toolbox, tool));
                self.begin_call(id, if is_known { tool } else { "unknown" }, arguments, at);
            }
            Kind::ToolFinished { id, outcome, text, .. } => self.end_call(id, *outcome, text, at),
            // A subagent's questions and notices reach the user through its parent, and are recorded there.
            Kind::ApprovalNeeded { id, question, need, text } if self.is_lead() => {
                let attended = self.parts.upgrade().is_some_and(|parts| parts.attended);
                self.question(*question, id, need, text, attended);
            }
            Kind::Notice { text } if self.is_lead() => {
                if let Some(text) = self.detail(text) {
                    self.log("palisade.notice", Severity::Info, self.turn_span(), &[text]);
                }
            }
            Kind::Compacted { before, after, asked } => {
                // `/compact` gives the cause of a failure only in a notice.
                self.abandon_chat(if *asked { "_OTHER" } else { "rejected" }.to_owned(), None, at);
                let sizes =
                    [count("palisade.tokens.before", *before), count("palisade.tokens.after", *after)];
                self.log("palisade.compacted", Severity::Info, self.turn_span(), &sizes);
            }
            Kind::TurnFinished { outcome, cause, usage, .. } => {
                self.end_turn(*outcome, cause.as_deref(), *usage)
            }
            _ => {}
        }
    }

    fn begin_turn(&mut self, number: u64, prompt: &str, at: SystemTime) {
        let mut attributes = vec![
            KeyValue::new("gen_ai.operation.name", "invoke_agent"),
            KeyValue::new("gen_ai.agent.name", self.agent()),
            count("palisade.turn", number),
        ];
        attributes.extend(
            self.parts.upgrade().iter().flat_map(|parts| chat::model(&parts.model.current(Role::Main))),
        );
        attributes.extend(self.content().map(|content| content.prompt(prompt)));
        let span = self.open(format!("invoke_agent {}", self.agent()), SpanKind::Internal, attributes, at);
        self.turn = Some(Turn { span, began: at, answer: None });
    }

    /// Ends all that is still open, too.
    pub(crate) fn end_turn(&mut self, ending: Ending, cause: Option<&str>, usage: Usage) {
        let (at, outcome) = (SystemTime::now(), case(&ending));
        let failure = cause.filter(|_| ending == Ending::Failed).map_or(outcome.clone(), chat::error_type);
        self.abandon_chat(failure, cause, at);
        self.answered.take().into_iter().for_each(Answered::end);
        self.abandon_calls(at);
        let Some(Turn { mut span, began, answer }) = self.turn.take() else { return };

        let mut labels = vec![
            KeyValue::new("gen_ai.agent.name", self.agent()),
            KeyValue::new("palisade.outcome", outcome.clone()),
        ];
        // That the user stops a turn, or that the fence holds, is no failure of the agent's.
        let severity = match ending {
            Ending::Done | Ending::Interrupted => Severity::Info,
            Ending::Refused => Severity::Warn,
            Ending::Failed | Ending::Limit => {
                labels.push(KeyValue::new("error.type", outcome));
                self.fail(&mut span, cause);
                Severity::Error
            }
        };
        self.telemetry.instruments.turns.record(seconds(began, at), &labels);
        let mut facts = [labels, chat::usage(usage)].concat();
        span.set_attributes(facts.iter().skip(1).cloned().chain(answer));
        facts.extend(cause.and_then(|cause| self.detail(cause)));
        self.log("palisade.turn.finished", severity, Some(&span), &facts);
        span.end_with_timestamp(at);
    }

    fn keep_answer(&mut self, parts: &[serde_json::Value], reason: &str) {
        self.turn.iter_mut().for_each(|turn| turn.answer = Some(content::output(parts, reason)));
    }
}
