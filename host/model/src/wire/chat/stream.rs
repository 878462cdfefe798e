//! Builds a reply from Chat Completions chunks, whose ids and indexes can be missing or repeat.

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::{EXTRA, REASONING};
use crate::wire::{Decoded, Decoder, Gathered, Observer, check_blocks, count, values};
use crate::{Block, Call, Error, Progress, Stop, Usage};

/// Where a part of the content or of the reasoning has its text.
const TEXT_FIELDS: [&str; 3] = ["text", "summary", "content"];

#[derive(Default)]
pub(in crate::wire) struct Stream {
    text: String,
    /// Each with the index that the server gave it.
    calls: Vec<(Option<u64>, Call)>,
    private: Map<String, Value>,
    gathered: Gathered,
    announced_call: bool,
    usage: Usage,
}

impl Decoder for Stream {
    fn event(&mut self, event: &Value, observer: Observer<'_>) -> Result<bool, Error> {
        self.usage =
            usage(&event["usage"]).or_else(|| usage(&event["x_groq"]["usage"])).unwrap_or(self.usage);
        let choice = &event["choices"][0];
        let delta = choice.get("delta").unwrap_or(&choice["message"]);

        // A server can send the same reasoning under two names. Mistral's is a part of the content.
        let parts = || delta["content"].as_array().into_iter().flatten();
        let thoughts =
            REASONING.iter().map(|&field| &delta[field]).chain(parts().map(|part| &part["thinking"]));
        if let Some(text) = thoughts.map(text_of).find(|text| !text.is_empty()) {
            self.gathered.text_bytes += text.len();
            observer(Progress::Reasoning(&text));
        }
        for field in REASONING.into_iter().chain([EXTRA]) {
            merge(&mut self.private, field, &delta[field]);
        }
        for text in [&delta["content"], &delta["refusal"]].map(text_of).iter().filter(|text| !text.is_empty())
        {
            self.text += text;
            self.gathered.text_bytes += text.len();
            observer(Progress::Text(text));
        }
        for piece in delta["tool_calls"].as_array().into_iter().flatten() {
            self.add_to_call(piece);
            check_blocks(self.calls.len())?;
        }

        match choice["finish_reason"].as_str() {
            None | Some("") => {}
            Some("length" | "model_length" | "max_tokens" | "model_context_window_exceeded") => {
                self.gathered.stop = Some(Stop::Length)
            }
            Some("content_filter" | "sensitive") => self.gathered.stop = Some(Stop::Refused),
            Some("error" | "network_error" | "insufficient_system_resource") => return Err(Error::Cut(None)),
            Some(reason) => {
                self.announced_call |= reason == "tool_calls";
                self.gathered.stop.get_or_insert(Stop::Finished);
            }
        }
        // The usage comes after the finish reason.
        Ok(false)
    }

    fn gathered(&self) -> Gathered {
        self.gathered
    }

    fn calls(&self) -> Vec<(&str, &str)> {
        self.calls.iter().map(|(_, call)| (&*call.name, &*call.arguments)).collect()
    }

    fn kept(&self) -> usize {
        let fields = self.calls.iter().map(|(_, call)| &call.private);
        fields.chain([&self.private]).map(values::in_fields).sum()
    }

    fn finish(self: Box<Self>) -> Decoded {
        let private = (!self.private.is_empty()).then_some(Block::Private { data: self.private });
        let text = (!self.text.is_empty()).then_some(Block::Text { text: self.text });
        let calls = self.calls.into_iter().map(|(_, call)| Block::Call(call));
        let blocks = private.into_iter().chain(text).chain(calls).collect();
        Decoded { blocks, usage: self.usage, announced_call: self.announced_call }
    }
}

/// A string, or the text in a list of parts.
fn text_of(value: &Value) -> String {
    let parts = value.as_array().into_iter().flatten();
    let texts = parts.filter_map(|part| TEXT_FIELDS.iter().find_map(|&field| part[field].as_str()));
    texts.chain(value.as_str()).collect()
}

fn usage(usage: &Value) -> Option<Usage> {
    let (input, details) = (usage["prompt_tokens"].as_u64()?, &usage["prompt_tokens_details"]);
    Some(Usage {
        input,
        cached: count(&details["cached_tokens"]).max(count(&usage["prompt_cache_hit_tokens"])),
        cache_written: count(&details["cache_write_tokens"]).max(count(&details["cache_creation_tokens"])),
        // xAI counts reasoning only in the total.
        output: count(&usage["completion_tokens"]).max(count(&usage["total_tokens"]).saturating_sub(input)),
        cost_usd: usage["cost"].as_f64().filter(|cost| *cost > 0.0),
    })
}

impl Stream {
    fn add_to_call(&mut self, piece: &Value) {
        let (index, id) = (piece["index"].as_u64(), piece["id"].as_str().unwrap_or_default());
        let name = piece["function"]["name"].as_str().unwrap_or_default();
        let arguments = match &piece["function"]["arguments"] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            whole => whole.to_string(),
        };

        let in_place = |(held, _): &(Option<u64>, Call)| index.is_none() || *held == index;
        let by_id = self.calls.iter().rposition(|slot| in_place(slot) && !id.is_empty() && slot.1.id == id);
        let slot = by_id.or_else(|| self.calls.iter().rposition(in_place)).filter(|&slot| {
            let call = &self.calls[slot].1;
            // Only a name starts a call. Under the call's own id, it can also be the rest of one.
            let same_id = !id.is_empty() && id == call.id;
            let same_call = same_id
                || (id.is_empty() || call.id.is_empty()) && (name == call.name || call.name.is_empty());
            // Parsing all of them again for each piece would take minutes over a large file.
            let is_open = call.arguments.starts_with('{') && !call.arguments.trim_end().ends_with('}');
            let unfinished = || is_open || serde_json::from_str::<IgnoredAny>(&call.arguments).is_err();
            name.is_empty()
                || same_call && (same_id && name == call.name && arguments.is_empty() || unfinished())
        });
        // With no name and a new index, this can only go on from the last call.
        let slot =
            slot.or_else(|| self.calls.len().checked_sub(1).filter(|_| name.is_empty() && id.is_empty()));
        let slot = slot.unwrap_or_else(|| {
            self.calls.push((index, Call::default()));
            self.calls.len() - 1
        });

        let call = &mut self.calls[slot].1;
        if call.id.is_empty() {
            call.id = id.to_owned();
        }
        if call.name != name {
            call.name += name;
            self.gathered.call_bytes += name.len();
        }
        self.gathered.call_bytes += arguments.len();
        call.arguments += &arguments;
        for (field, value) in piece.as_object().into_iter().flatten() {
            if !["index", "id", "type", "function"].contains(&field.as_str()) && !value.is_null() {
                call.private.insert(field.clone(), value.clone());
            }
        }
    }
}

fn merge(private: &mut Map<String, Value>, field: &str, more: &Value) {
    match (private.get_mut(field), more) {
        (_, Value::Null) => {}
        (Some(Value::String(text)), Value::String(more)) => *text += more,
        (Some(Value::Array(items)), Value::Array(more)) => more.iter().for_each(|part| join(items, part)),
        _ => drop(private.insert(field.to_owned(), more.clone())),
    }
}

/// A block of reasoning streams as many parts, and its signature is good only for the whole.
fn join(parts: &mut Vec<Value>, more: &Value) {
    let text = |part: &Value, field: &str| part[field].as_str().is_some_and(|text| !text.is_empty());
    let goes_on = |last: &&mut Value| {
        ["type", "index"].iter().all(|&field| last[field] == more[field])
            && !text(last, "signature")
            && !text(last, "data")
    };
    let Some((last, more)) =
        parts.last_mut().filter(goes_on).and_then(Value::as_object_mut).zip(more.as_object())
    else {
        return parts.push(more.clone());
    };
    for (field, value) in more.iter().filter(|(_, value)| !value.is_null()) {
        match (last.get_mut(field), value) {
            (Some(Value::String(text)), Value::String(more)) if TEXT_FIELDS.contains(&field.as_str()) => {
                *text += more
            }
            _ => drop(last.insert(field.clone(), value.clone())),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn piece(index: Option<u64>, id: Option<&str>, name: Option<&str>, arguments: impl Into<Value>) -> Value {
        json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments.into()}})
    }

    fn calls(pieces: &[Value]) -> Vec<(String, String)> {
        let mut stream = Stream::default();
        pieces.iter().for_each(|piece| stream.add_to_call(piece));
        stream.calls.into_iter().map(|(_, call)| (call.name, call.arguments)).collect()
    }

    #[test]
    fn two_calls_stay_two_whichever_ids_and_indexes_are_missing_or_repeated() {
        let expected = [
            ("read".to_owned(), r#"{"path":"a"}"#.to_owned()),
            ("read".to_owned(), r#"{"path":"b"}"#.to_owned()),
        ];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let indexes =
                [[Some(0), Some(1)], [Some(0), Some(0)], [None, None], [Some(3), Some(7)]][random.usize(..4)];
            let ids = [[Some("a"), Some("b")], [Some("a"), Some("a")], [None, None], [Some(""), Some("")]]
                [random.usize(..4)];
            let (repeat_id, repeat_name) = (random.bool(), random.bool());
            let mut pieces = Vec::new();
            for (call, (_, arguments)) in expected.iter().enumerate() {
                for (part, bytes) in arguments.as_bytes().chunks(random.usize(1..15)).enumerate() {
                    let id = ids[call].filter(|_| part == 0 || repeat_id);
                    let name = (part == 0 || repeat_name).then_some("read");
                    pieces.push(piece(indexes[call], id, name, str::from_utf8(bytes).unwrap()));
                }
            }
            assert_eq!(calls(&pieces), expected, "{pieces:?}");
        }
    }

    #[test]
    fn another_name_starts_another_call_even_after_one_with_no_arguments() {
        let pieces = [piece(Some(0), None, Some("list"), ""), piece(Some(0), None, Some("read"), "{}")];
        assert_eq!(calls(&pieces), [("list".into(), String::new()), ("read".into(), "{}".into())]);
    }

    #[test]
    fn calls_can_interleave_split_their_name_or_carry_an_object() {
        let pieces = [
            piece(Some(0), Some("a"), Some("re"), ""),
            piece(Some(1), Some("b"), Some("list"), json!({"path": "b"})),
            piece(Some(0), Some("a"), Some("ad"), "{"),
            piece(Some(0), Some("changed"), None, "}"),
        ];
        assert_eq!(calls(&pieces), [("read".into(), "{}".into()), ("list".into(), r#"{"path":"b"}"#.into())]);
    }
}
