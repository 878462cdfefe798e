//! An event as clients get it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use palisade_drive::Kind;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

/// One thing that has happened in a session or a task. Its other fields depend on its type; docs/serve.md lists them.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Event {
    /// Rises through the whole session or task, from 1.
    pub(crate) seq: u64,
    pub(crate) time: Timestamp,
    pub(crate) turn: u64,
    /// More types can be added.
    #[serde(rename = "type")]
    pub(crate) kind: String,
    #[serde(flatten)]
    pub(crate) fields: BTreeMap<String, Value>,
}

impl Event {
    /// One that happens now. Its log gives it a number.
    pub(crate) fn new(turn: u64, kind: &str, fields: Value) -> Self {
        let fields =
            if let Value::Object(fields) = fields { fields.into_iter().collect() } else { BTreeMap::new() };
        Self { seq: 0, time: Timestamp::now(), turn, kind: kind.to_owned(), fields }
    }

    pub(crate) fn of(turn: u64, kind: &Kind) -> Self {
        let mut event = Self::new(turn, "", json!(kind));
        if let Some(Value::String(kind)) = event.fields.remove("type") {
            event.kind = kind;
        }
        event
    }

    pub(crate) fn with(mut self, field: &str, value: impl Serialize) -> Self {
        self.fields.insert(field.to_owned(), json!(value));
        self
    }
}

/// Whether events of this type are pieces of something that a later one has whole.
pub(crate) fn is_delta(kind: &str) -> bool {
    matches!(kind, "text" | "reasoning" | "calling" | "waiting" | "tool_output")
}

/// What requests to models have used.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub(crate) struct Usage {
    /// Tokens sent, cached or not.
    input: u64,
    /// Of those, the ones that came from the provider's cache.
    cached: u64,
    /// Of those, the ones that were written to it.
    cache_written: u64,
    /// Tokens in the replies.
    output: u64,
    /// In US dollars, as far as prices are known.
    cost_usd: Option<f64>,
}

impl From<palisade_model::Usage> for Usage {
    fn from(
        palisade_model::Usage { input, cached, cache_written, output, cost_usd }: palisade_model::Usage,
    ) -> Self {
        Self { input, cached, cache_written, output, cost_usd }
    }
}
