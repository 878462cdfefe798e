//! Builds a reply from Messages events.

use serde_json::{Map, Value};

use crate::wire::{Decoded, Decoder, Gathered, Observer, check_blocks, values};
use crate::{Block, Call, Error, Progress, Stop, Usage};

#[derive(Default)]
pub(in crate::wire) struct Stream {
    parts: Vec<Part>,
    gathered: Gathered,
    announced_call: bool,
    /// Later events repeat some of the counts, and leave out others.
    counts: Map<String, Value>,
}

struct Part {
    index: Option<u64>,
    fields: Map<String, Value>,
    input: String,
}

impl Decoder for Stream {
    fn event(&mut self, event: &Value, observer: Observer<'_>) -> Result<bool, Error> {
        let index = event["index"].as_u64();
        match event["type"].as_str() {
            Some("message") => self.message(event, observer),
            Some("message_start") => self.message(&event["message"], observer),
            Some("content_block_start") => self.start(index, &event["content_block"], observer),
            Some("content_block_delta") => self.extend(index, &event["delta"], observer),
            Some("message_delta") => self.summary(&event["delta"], &event["usage"]),
            Some("message_stop") => return Ok(true),
            _ => {}
        }
        check_blocks(self.parts.len())?;
        Ok(false)
    }

    fn gathered(&self) -> Gathered {
        self.gathered
    }

    fn calls(&self) -> Vec<(&str, &str)> {
        let calls =
            self.parts.iter().filter(|part| part.fields.get("type").is_some_and(|kind| kind == "tool_use"));
        calls
            .map(|part| (part.fields.get("name").and_then(Value::as_str).unwrap_or_default(), &*part.input))
            .collect()
    }

    fn kept(&self) -> usize {
        self.parts.iter().map(|part| &part.fields).chain([&self.counts]).map(values::in_fields).sum()
    }

    fn finish(self: Box<Self>) -> Decoded {
        let count = |name| self.counts.get(name).and_then(Value::as_u64).unwrap_or(0);
        let (cached, cache_written) =
            (count("cache_read_input_tokens"), count("cache_creation_input_tokens"));
        let input = count("input_tokens").saturating_add(cache_written).saturating_add(cached);
        let usage = Usage { input, cached, cache_written, output: count("output_tokens"), cost_usd: None };
        let blocks = self.parts.into_iter().filter_map(Part::finish).collect();
        Decoded { blocks, usage, announced_call: self.announced_call }
    }
}

impl Stream {
    fn message(&mut self, message: &Value, observer: Observer<'_>) {
        for block in message["content"].as_array().into_iter().flatten() {
            self.start(None, block, observer);
        }
        self.summary(message, &message["usage"]);
    }

    fn summary(&mut self, message: &Value, usage: &Value) {
        let counts = usage.as_object().into_iter().flatten().filter(|(_, count)| count.is_u64());
        self.counts.extend(counts.map(|(name, count)| (name.clone(), count.clone())));
        let stop = message["stop_reason"].as_str().map(|reason| match reason {
            "max_tokens" | "model_context_window_exceeded" => Stop::Length,
            "refusal" => Stop::Refused,
            _ => Stop::Finished,
        });
        self.gathered.stop = stop.or(self.gathered.stop);
        self.announced_call |= message["stop_reason"] == "tool_use";
    }

    fn start(&mut self, index: Option<u64>, block: &Value, observer: Observer<'_>) {
        show(block, &mut self.gathered, observer);
        self.parts.push(Part {
            index,
            fields: block.as_object().cloned().unwrap_or_default(),
            input: String::new(),
        });
    }

    fn extend(&mut self, index: Option<u64>, delta: &Value, observer: Observer<'_>) {
        let found = self.parts.iter().rposition(|part| index.is_none() || part.index == index);
        let Some(part) = found.map(|found| &mut self.parts[found]) else {
            // Text with no block around it is still text.
            return self.start(index, &serde_json::json!({"type": "text", "text": delta["text"]}), observer);
        };
        show(delta, &mut self.gathered, observer);
        part.input += delta["partial_json"].as_str().unwrap_or_default();
        for field in ["text", "thinking", "signature"] {
            match (delta[field].as_str(), part.fields.get_mut(field)) {
                (Some(more), Some(Value::String(text))) => *text += more,
                (Some(first), _) => drop(part.fields.insert(field.to_owned(), first.into())),
                (None, _) => {}
            }
        }
    }
}

fn show(piece: &Value, gathered: &mut Gathered, observer: Observer<'_>) {
    let text = |field: &str| piece[field].as_str().filter(|text| !text.is_empty());
    let bytes = |fields: &[&str]| fields.iter().filter_map(|field| text(field)).map(str::len).sum::<usize>();
    gathered.text_bytes += bytes(&["text", "thinking", "signature", "data"]);
    gathered.call_bytes += bytes(&["name", "partial_json"]);
    text("text")
        .map(Progress::Text)
        .or(text("thinking").map(Progress::Reasoning))
        .into_iter()
        .for_each(observer);
}

impl Part {
    fn finish(self) -> Option<Block> {
        let Self { mut fields, input, .. } = self;
        let text = |field| fields.get(field).and_then(Value::as_str).unwrap_or_default().to_owned();
        match text("type").as_str() {
            "" => None,
            "text" => Some(Block::Text { text: text("text") }),
            // Cut off before it was signed, it would be refused in every later request.
            "thinking" if text("signature").is_empty() => None,
            "tool_use" => {
                let (id, name) = (text("id"), text("name"));
                let arguments = if input.is_empty() {
                    fields.get("input").unwrap_or_default().to_string()
                } else {
                    input
                };
                fields.retain(|field, _| !["type", "id", "name", "input"].contains(&field.as_str()));
                Some(Block::Call(Call { id, name, arguments, private: fields, ..Call::default() }))
            }
            _ => Some(Block::Private { data: fields }),
        }
    }
}
