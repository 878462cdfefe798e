//! The `chat` spans: from the moment that a request is made to its reply or its failure.

use std::time::{Duration, SystemTime};

use opentelemetry::KeyValue;
use opentelemetry::logs::Severity;
use opentelemetry::trace::{Span as _, SpanKind};
use palisade_model::{Cast, Client, Item, Role, Stop, Usage};

use super::{Recorder, seconds};
use crate::chat::{self, Answered, Chat, count};

impl Recorder {
    /// These items are about to be sent.
    pub(crate) fn request(&mut self, items: &[Item]) {
        let at = SystemTime::now();
        // The agent asks again with no event between only if the server would not take the size or an image.
        self.abandon_chat("rejected".to_owned(), None, at);
        if let Some(parts) = self.parts.upgrade() {
            let input = self.content().map(|content| content.additions(items));
            self.begin_chat(&parts.model.current(Role::Main), input, false, at);
        }
    }

    /// A compaction is about to ask for a summary.
    pub(super) fn request_summary(&mut self, at: SystemTime) {
        self.abandon_chat("rejected".to_owned(), None, at);
        if let Some(parts) = self.parts.upgrade() {
            self.begin_chat(&parts.model.current(Role::Summary), None, true, at);
        }
    }

    fn begin_chat(&mut self, client: &Client, input: Option<KeyValue>, summarises: bool, at: SystemTime) {
        let labels = chat::labels(client);
        let attributes =
            labels.iter().chain(&input).cloned().chain([KeyValue::new("gen_ai.request.stream", true)]);
        let attributes =
            attributes.chain(summarises.then(|| KeyValue::new("palisade.purpose", "compaction")));
        let span = self.open(format!("chat {}", client.model), SpanKind::Client, attributes.collect(), at);
        let identity = client.identity();
        self.chat = Some(Chat {
            span,
            labels,
            model: chat::model(client),
            summarises,
            identity,
            input,
            began: at,
            sent: at,
            first_chunk: None,
        });
    }

    pub(super) fn retry(&mut self, attempt: u32, delay_ms: u64, cause: &str, at: SystemTime) {
        let mut facts = vec![
            KeyValue::new("error.type", chat::error_type(cause)),
            count("palisade.attempt", attempt.into()),
        ];
        facts.extend(self.detail(cause));
        let span = self.chat.as_ref().map(|chat| &chat.span);
        self.log("palisade.request.retried", Severity::Warn, span, &facts);
        if let Some(chat) = &mut self.chat {
            chat.span.add_event_with_timestamp("palisade.request.retried", at, facts);
            chat.sent = at.checked_add(Duration::from_millis(delay_ms)).unwrap_or(at);
            chat.first_chunk = None;
        }
    }

    pub(super) fn fail_over(&mut self, to: &str, cause: &str, at: SystemTime) {
        let (Some(failed), Some(parts)) = (&self.chat, self.parts.upgrade()) else { return };
        let (Cast { main, failover, .. }, input) = (parts.model.cast(), failed.input.clone());
        let summarises = failed.summarises;
        let next = [main]
            .into_iter()
            .chain(failover)
            .find(|next| next.origin == to && next.identity() != failed.identity);
        self.abandon_chat(chat::error_type(cause), Some(cause), at);
        next.iter().for_each(|next| self.begin_chat(next, input.clone(), summarises, at));
    }

    pub(super) fn abandon_chat(&mut self, error: String, cause: Option<&str>, at: SystemTime) {
        let Some(Chat { mut span, mut labels, began, .. }) = self.chat.take() else { return };
        let error = KeyValue::new("error.type", error);
        span.set_attribute(error.clone());
        self.fail(&mut span, cause);
        labels.push(error);
        self.telemetry.instruments.requests.record(seconds(began, at), &labels);
        labels.extend(cause.and_then(|cause| self.detail(cause)));
        self.log("palisade.request.failed", Severity::Warn, Some(&span), &labels);
        span.end_with_timestamp(at);
    }

    pub(super) fn reply(&mut self, text: &str, calls: usize, stop: Stop, usage: Usage, at: SystemTime) {
        let Some(Chat { mut span, labels, model, began, sent, first_chunk, summarises, .. }) =
            self.chat.take()
        else {
            return;
        };
        let (instruments, reason) = (&self.telemetry.instruments, chat::finish_reason(stop, calls));
        instruments.requests.record(seconds(began, at), &labels);
        // No event has a summary's text.
        if let Some(wait) = first_chunk.filter(|_| !summarises).map(|first| seconds(sent, first)) {
            instruments.first_chunks.record(wait, &labels);
            span.set_attribute(KeyValue::new("gen_ai.response.time_to_first_chunk", wait));
        }
        for (kind, tokens) in
            [("input", usage.input), ("output", usage.output)].into_iter().filter(|_| usage.input > 0)
        {
            instruments
                .tokens
                .record(tokens, &[&labels[..], &[KeyValue::new("gen_ai.token.type", kind)]].concat());
        }
        if let Some(dollars) = usage.cost_usd {
            instruments.cost.add(dollars, &model);
        }
        span.set_attributes(chat::usage(usage).into_iter().chain([chat::finish_reasons(reason)]));
        self.log(
            "palisade.request.finished",
            Severity::Info,
            Some(&span),
            &[labels, chat::usage(usage)].concat(),
        );

        let Some(content) = self.content().filter(|_| !summarises) else {
            return span.end_with_timestamp(at);
        };
        let parts = Vec::from_iter((!text.is_empty()).then(|| content.text_part(text)));
        self.keep_answer(&parts, reason);
        let answered = Answered { span, ended: at, reason, parts, awaited: calls };
        if calls == 0 { answered.end() } else { self.answered = Some(answered) }
    }
}
