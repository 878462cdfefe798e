//! The `execute_tool` spans, and the approvals that calls wait for.

use std::time::SystemTime;

use opentelemetry::KeyValue;
use opentelemetry::logs::Severity;
use opentelemetry::trace::{Span as _, SpanKind};
use opentelemetry_sdk::trace::Span;
use palisade_policy::Need;
use palisade_runtime::{Answer, Outcome};
use serde_json::{Value, json};

use super::{Recorder, case, seconds};
use crate::chat::Answered;
use crate::content::cut;

const MAX_ID_BYTES: usize = 128;

pub(super) struct Call {
    id: String,
    tool: KeyValue,
    span: Span,
    began: SystemTime,
    /// Calls that run together are reported in their order, and so some of them late.
    ended: Option<SystemTime>,
}

pub(super) struct Question {
    call: String,
    need: String,
    detail: Option<KeyValue>,
    asked: SystemTime,
}

impl Recorder {
    pub(super) fn running_call(&self) -> Option<&Span> {
        self.calls.iter().rfind(|call| call.ended.is_none()).map(|call| &call.span)
    }

    pub(crate) fn begin_call(&mut self, id: &str, name: &str, arguments: &Value, at: SystemTime) {
        let (tool, shown_id) =
            (KeyValue::new("gen_ai.tool.name", name.to_owned()), cut(id.to_owned(), MAX_ID_BYTES));
        let mut attributes = vec![
            KeyValue::new("gen_ai.operation.name", "execute_tool"),
            tool.clone(),
            KeyValue::new("gen_ai.tool.type", "function"),
            KeyValue::new("gen_ai.tool.call.id", shown_id.clone()),
        ];
        if let Some(arguments) = self.content().map(|content| content.arguments(arguments)) {
            attributes.push(KeyValue::new("gen_ai.tool.call.arguments", arguments.to_string()));
            if let Some(answered) = &mut self.answered {
                answered
                    .parts
                    .push(json!({"type": "tool_call", "id": shown_id, "name": name, "arguments": arguments}));
                answered.awaited = answered.awaited.saturating_sub(1);
            }
            self.answered.take_if(|answered| answered.awaited == 0).into_iter().for_each(Answered::end);
        }
        let span = self.open(format!("execute_tool {name}"), SpanKind::Internal, attributes, at);
        self.calls.push(Call { id: id.to_owned(), tool, span, began: at, ended: None });
    }

    /// The call has its result, which an event will bring.
    pub(crate) fn call_returned(&mut self, id: &str) {
        self.calls
            .iter_mut()
            .filter(|call| call.id == id)
            .for_each(|call| call.ended = Some(SystemTime::now()));
    }

    pub(crate) fn end_call(&mut self, id: &str, outcome: Outcome, text: &str, at: SystemTime) {
        let Some(index) = self.calls.iter().position(|call| call.id == id) else { return };
        let Call { tool, mut span, began, ended, .. } = self.calls.remove(index);
        let (ended, mut labels) =
            (ended.unwrap_or(at), vec![KeyValue::new("palisade.outcome", case(&outcome))]);
        if outcome == Outcome::Ok {
            span.set_attributes(
                self.content().map(|content| KeyValue::new("gen_ai.tool.call.result", content.text(text))),
            );
        } else {
            labels.push(KeyValue::new("error.type", case(&outcome)));
            self.fail(&mut span, Some(text));
        }
        span.set_attributes(labels.clone());
        labels.push(tool);
        self.telemetry.instruments.calls.record(seconds(began, ended), &labels);
        let severity = if outcome == Outcome::Ok { Severity::Info } else { Severity::Warn };
        self.log("palisade.tool.finished", severity, Some(&span), &labels);
        span.end_with_timestamp(ended);
    }

    pub(super) fn abandon_calls(&mut self, at: SystemTime) {
        while let Some((_, question)) = self.questions.pop_first() {
            self.decide(question, "unanswered");
        }
        while let Some(id) = self.calls.first().map(|call| call.id.clone()) {
            self.end_call(&id, Outcome::Interrupted, "", at);
        }
    }

    pub(crate) fn question(&mut self, number: u64, call: &str, need: &Need, text: &str, attended: bool) {
        let (call, need) = (call.to_owned(), case(need));
        let question = Question { call, need, detail: self.detail(text), asked: SystemTime::now() };
        if attended {
            self.questions.insert(number, question);
        } else {
            self.decide(question, "unattended");
        }
    }

    pub(crate) fn answer(&mut self, number: u64, answer: Option<&Answer>) {
        let decision = match answer {
            Some(Answer::Once) => "once",
            Some(Answer::Always) => "always",
            Some(Answer::Edit(_)) => "edited",
            Some(Answer::Reject(_)) => "rejected",
            Some(Answer::Rulings(_)) => "by_file",
            None => "unanswered",
        };
        if let Some(question) = self.questions.remove(&number) {
            self.decide(question, decision);
        }
    }

    fn decide(&mut self, Question { call, need, detail, asked }: Question, decision: &'static str) {
        let mut facts = vec![
            KeyValue::new("palisade.approval.need", need),
            KeyValue::new("palisade.approval.decision", decision),
        ];
        self.telemetry.instruments.approvals.add(1, &facts);
        facts.push(KeyValue::new("palisade.approval.wait", seconds(asked, SystemTime::now())));
        facts.extend(detail);
        let index = self.calls.iter().position(|open| open.id == call);
        let span = index.map(|index| &self.calls[index].span).or(self.turn_span());
        self.log("palisade.approval", Severity::Info, span, &facts);
        let span =
            index.map(|index| &mut self.calls[index].span).or(self.turn.as_mut().map(|turn| &mut turn.span));
        if let Some(span) = span {
            span.add_event("palisade.approval", facts);
        }
    }
}
