//! Replies in each wire format.

use serde_json::{Value, json};

use super::Answer;

/// One Chat Completions chunk.
pub(crate) fn chunk(delta: Value, finish: Option<&str>) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
}

fn chat(deltas: impl IntoIterator<Item = Value>, finish: &str) -> Answer {
    let usage = json!({"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 2}});
    let chunks =
        deltas.into_iter().map(|delta| chunk(delta, None)).chain([chunk(json!({}), Some(finish)), usage]);
    Answer::events(chunks.map(|chunk| chunk.to_string()).chain(["[DONE]".to_owned()]))
}

pub(crate) fn say(text: &str) -> Answer {
    chat(text.split_inclusive(' ').map(|word| json!({"content": word})), "stop")
}

pub(crate) fn call(name: &str, arguments: Value) -> Answer {
    calls([(name, arguments)])
}

/// Its ids start again in every reply, as some servers' do.
pub(crate) fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Answer {
    let deltas = calls.into_iter().enumerate().flat_map(|(index, (name, arguments))| {
        let start = json!({"index": index, "id": format!("c{index}"), "type": "function", "function": {"name": name}});
        let rest = json!({"index": index, "function": {"arguments": arguments.to_string()}});
        [start, rest].map(|piece| json!({"tool_calls": [piece]}))
    });
    chat(deltas, "tool_calls")
}

/// A Messages stream. Each block is its start and its deltas.
pub(crate) fn anthropic(blocks: &[(Value, &[Value])], stop: &str) -> Answer {
    let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 7, "output_tokens": 1});
    let mut events = vec![
        json!({"type": "message_start", "message": {"content": [], "usage": usage}}),
        json!({"type": "ping"}),
    ];
    for (index, (start, deltas)) in blocks.iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.extend(
            deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 5}}),
    );
    events.push(json!({"type": "message_stop"}));
    Answer::events(events)
}
