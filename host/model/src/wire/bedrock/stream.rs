//! Reads Converse events as the Messages events that they were modelled on.

use serde_json::{Value, json};

use crate::Error;
use crate::wire::{Decoded, Decoder, Gathered, Observer, anthropic, trimmed, values};

#[derive(Default)]
pub(in crate::wire) struct Stream {
    messages: anthropic::Stream,
    /// The indexes and types of the blocks so far. Only a call's start is announced.
    started: Vec<(Value, Value)>,
}

impl Decoder for Stream {
    fn event(&mut self, event: &Value, observer: Observer<'_>) -> Result<bool, Error> {
        let streamed = [("contentBlockStart", "start"), ("contentBlockDelta", "delta")];
        let streamed =
            streamed.map(|(kind, part)| (event[kind]["contentBlockIndex"].clone(), &event[kind][part]));
        let whole = event["output"]["message"]["content"].as_array().into_iter().flatten().enumerate();
        for (index, part) in streamed.into_iter().chain(whole.map(|(index, part)| (index.into(), part))) {
            let Some(block) = block(part) else { continue };
            let place = (index.clone(), block["type"].clone());
            let translated = if block.get("name").is_none()
                && block.get("data").is_none()
                && self.started.contains(&place)
            {
                json!({"type": "content_block_delta", "index": index, "delta": block})
            } else {
                self.started.push(place);
                json!({"type": "content_block_start", "index": index, "content_block": block})
            };
            self.messages.event(&translated, observer)?;
        }
        let reason =
            event.get("messageStop").unwrap_or(event)["stopReason"].as_str().map(|reason| match reason {
                "guardrail_intervened" | "content_filtered" => "refusal",
                "malformed_tool_use" | "malformed_model_output" => "tool_use",
                other => other,
            });
        let usage = &event.get("metadata").unwrap_or(event)["usage"];
        let usage = json!({
            "input_tokens": usage["inputTokens"],
            "output_tokens": usage["outputTokens"],
            "cache_read_input_tokens": usage["cacheReadInputTokens"],
            "cache_creation_input_tokens": usage["cacheWriteInputTokens"],
        });
        self.messages.event(
            &json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
            observer,
        )?;
        Ok(event.get("metadata").is_some() && self.gathered().stop.is_some())
    }

    fn gathered(&self) -> Gathered {
        self.messages.gathered()
    }

    fn calls(&self) -> Vec<(&str, &str)> {
        self.messages.calls()
    }

    fn kept(&self) -> usize {
        self.messages.kept() + self.started.iter().map(|(index, _)| values::of(index)).sum::<usize>()
    }

    fn finish(self: Box<Self>) -> Decoded {
        Box::new(self.messages).finish()
    }
}

/// A block, or a piece of one.
fn block(part: &Value) -> Option<Value> {
    let block = if let Some(text) = part.get("text") {
        json!({"type": "text", "text": text})
    } else if let Some(call) = part.get("toolUse") {
        let input = if call["input"].is_string() { "partial_json" } else { "input" };
        json!({"type": "tool_use", "id": call["toolUseId"], "name": call["name"], input: call["input"]})
    } else if let Some(data) = part["reasoningContent"].get("redactedContent") {
        json!({"type": "redacted_thinking", "data": data})
    } else {
        let reasoning = part.get("reasoningContent")?;
        let reasoning = reasoning.get("reasoningText").unwrap_or(reasoning);
        json!({"type": "thinking", "thinking": reasoning["text"], "signature": reasoning["signature"]})
    };
    Some(trimmed(block))
}
