//! A request to a model, in the conventions' terms.

use std::time::SystemTime;

use opentelemetry::trace::Span as _;
use opentelemetry::{Array, KeyValue, Value};
use opentelemetry_sdk::trace::Span;
use palisade_model::{Client, Stop, Usage};
use palisade_policy::Host;

use crate::content::{self, MAX_PIECES};

/// One that has no whole reply yet. Its span covers its retries, and a failover starts another.
pub(crate) struct Chat {
    pub(crate) span: Span,
    /// What its metrics are told apart by.
    pub(crate) labels: Vec<KeyValue>,
    /// And its cost.
    pub(crate) model: [KeyValue; 2],
    /// Whether it is a compaction's, whose reply is no part of the conversation.
    pub(crate) summarises: bool,
    pub(crate) identity: String,
    pub(crate) input: Option<KeyValue>,
    pub(crate) began: SystemTime,
    /// Of the last attempt.
    pub(crate) sent: SystemTime,
    pub(crate) first_chunk: Option<SystemTime>,
}

/// A reply whose span waits for its calls, which are known only as each one starts.
pub(crate) struct Answered {
    pub(crate) span: Span,
    pub(crate) ended: SystemTime,
    pub(crate) reason: &'static str,
    pub(crate) parts: Vec<serde_json::Value>,
    pub(crate) awaited: usize,
}

impl Answered {
    pub(crate) fn end(mut self) {
        self.parts.truncate(MAX_PIECES);
        self.span.set_attribute(content::output(&self.parts, self.reason));
        self.span.end_with_timestamp(self.ended);
    }
}

/// The provider and the model.
pub(crate) fn model(client: &Client) -> [KeyValue; 2] {
    let provider = match client.endpoint.name.as_str() {
        "azure" => "azure.ai.openai",
        "bedrock" => "aws.bedrock",
        "gemini" => "gcp.gemini",
        "mistral" => "mistral_ai",
        "vertex" => "gcp.vertex_ai",
        "xai" => "x_ai",
        // The conventions' name is the same, or they have none.
        other => other,
    };
    [
        KeyValue::new("gen_ai.provider.name", provider.to_owned()),
        KeyValue::new("gen_ai.request.model", client.model.clone()),
    ]
}

pub(crate) fn labels(client: &Client) -> Vec<KeyValue> {
    let mut labels = vec![KeyValue::new("gen_ai.operation.name", "chat")];
    labels.extend(model(client));
    if let Some(host) = Host::parse(&client.endpoint.address.host(), None) {
        labels.push(KeyValue::new("server.address", host.name().to_owned()));
        labels.push(KeyValue::new("server.port", i64::from(host.port())));
    }
    labels
}

pub(crate) fn count(name: &'static str, count: u64) -> KeyValue {
    KeyValue::new(name, i64::try_from(count).unwrap_or(i64::MAX))
}

/// A server that gives no counts has not used no tokens, so nothing is said of them.
pub(crate) fn usage(usage: Usage) -> Vec<KeyValue> {
    let tokens = [
        count("gen_ai.usage.input_tokens", usage.input),
        count("gen_ai.usage.output_tokens", usage.output),
        count("gen_ai.usage.cache_read.input_tokens", usage.cached),
        count("gen_ai.usage.cache_creation.input_tokens", usage.cache_written),
    ];
    let cost = usage.cost_usd.map(|cost| KeyValue::new("palisade.cost", cost));
    tokens.into_iter().filter(|_| usage.input > 0).chain(cost).collect()
}

pub(crate) fn finish_reason(stop: Stop, calls: usize) -> &'static str {
    match stop {
        Stop::Finished if calls > 0 => "tool_call",
        Stop::Finished => "stop",
        Stop::Length => "length",
        Stop::Refused => "content_filter",
        Stop::Dropped => "dropped",
    }
}

pub(crate) fn finish_reasons(reason: &'static str) -> KeyValue {
    KeyValue::new("gen_ai.response.finish_reasons", Value::Array(Array::String(vec![reason.into()])))
}

/// Events have a failure only as text, which can quote the request. Nothing of it passes but an HTTP status.
pub(crate) fn error_type(cause: &str) -> String {
    let starts = [
        ("cannot reach ", "unreachable"),
        ("the certificate of ", "certificate"),
        ("cannot get a token", "token"),
        ("the model sent nothing ", "timeout"),
        ("the reply broke off", "broken_stream"),
        ("the server reported an error", "server_error"),
        ("the server's answer is not ", "malformed"),
    ];
    let status = || match cause.splitn(4, ' ').collect::<Vec<_>>()[..] {
        [_, "answered", status, _] => status.parse::<http::StatusCode>().ok(),
        _ => None,
    };
    let named = starts.iter().find(|(start, _)| cause.starts_with(start)).map(|(_, name)| (*name).to_owned());
    named.or_else(|| Some(status()?.as_str().to_owned())).unwrap_or_else(|| "_OTHER".to_owned())
}
