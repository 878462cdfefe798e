//! The only way that a session's text gets into telemetry: if it is asked for, scrubbed, and then cut.

use std::sync::Arc;

use opentelemetry::KeyValue;
use palisade_model::Item;
use palisade_runtime::Surroundings;
use serde_json::{Value, json};

/// Of one text, or of one call's arguments.
const MAX_BYTES: usize = 8 << 10;
/// In one attribute: messages, or the parts of one.
pub(crate) const MAX_PIECES: usize = 32;
/// The least that an argument takes of the limit, so that thousands of short ones are cut too.
const VALUE_BYTES: usize = 32;

/// There is one only if the user has asked for content.
pub(crate) struct Content(pub(crate) Arc<Surroundings>);

pub(crate) fn cut(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate(text.floor_char_boundary(bytes));
        text.push_str("[cut]");
    }
    text
}

impl Content {
    /// Scrubbed first, as the front half of a secret would not be recognised.
    fn within(&self, text: &str, bytes: usize) -> String {
        cut(self.0.scrub_output(text), bytes)
    }

    pub(crate) fn text(&self, text: &str) -> String {
        self.within(text, MAX_BYTES)
    }

    pub(crate) fn arguments(&self, arguments: &Value) -> Value {
        self.fit(arguments, &mut { MAX_BYTES })
    }

    /// String by string, as JSON's escapes would hide a secret, and a cut would leave no JSON.
    fn fit(&self, value: &Value, left: &mut usize) -> Value {
        let take = |text: &str, left: &mut usize| {
            // No one string takes it all, so that a file's text leaves room for its path.
            let text = self.within(text, *left - *left / 4);
            *left = left.saturating_sub(text.len());
            text
        };
        *left = left.saturating_sub(VALUE_BYTES);
        match value {
            Value::String(text) => take(text, left).into(),
            Value::Array(all) => {
                all.iter().map_while(|one| (*left > 0).then(|| self.fit(one, left))).collect()
            }
            Value::Object(all) => all
                .iter()
                .map_while(|(name, one)| (*left > 0).then(|| (take(name, left), self.fit(one, left))))
                .collect(),
            plain => plain.clone(),
        }
    }

    pub(crate) fn text_part(&self, text: &str) -> Value {
        json!({"type": "text", "content": self.text(text)})
    }

    pub(crate) fn prompt(&self, text: &str) -> KeyValue {
        input(vec![json!({"role": "user", "parts": [self.text_part(text)]})])
    }

    /// What a request has after the last reply. The rest is in the spans before it.
    pub(crate) fn additions(&self, items: &[Item]) -> KeyValue {
        let message = |item: &Item| {
            let (role, part) = match item {
                Item::Assistant(_) => return None,
                Item::User { text } => ("user", self.text_part(text)),
                Item::Image(image) => ("user", self.text_part(&format!("[image: {}]", image.name))),
                Item::Tool { id, text, .. } => (
                    "tool",
                    json!({"type": "tool_call_response", "id": self.text(id), "response": self.text(text)}),
                ),
            };
            Some(json!({"role": role, "parts": [part]}))
        };
        let mut messages = Vec::from_iter(items.iter().rev().take(MAX_PIECES).map_while(message));
        messages.reverse();
        input(messages)
    }
}

fn input(messages: Vec<Value>) -> KeyValue {
    KeyValue::new("gen_ai.input.messages", Value::from(messages).to_string())
}

pub(crate) fn output(parts: &[Value], reason: &str) -> KeyValue {
    let messages = json!([{"role": "assistant", "parts": parts, "finish_reason": reason}]);
    KeyValue::new("gen_ai.output.messages", messages.to_string())
}
