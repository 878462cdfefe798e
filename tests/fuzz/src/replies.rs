//! A well-formed reply with one call, ended early. An input is choices, a path and a file's content.

use palisade_model::{Block, Call, Item, Reply, Syntax, Wire};
use serde_json::{Value, json};

use crate::streams::{SYNTAXES, WIRES, frame, read, sent};
use crate::{parts, pick, text};

/// The events for these pieces of text, or of a native call's arguments.
fn events(wire: Wire, pieces: &[String], is_native: bool, at_limit: bool) -> Vec<Value> {
    let reason = |limit: &'static str, usual: &'static str| if at_limit { limit } else { usual };
    // These wires have only whole calls, so their servers close the JSON.
    let whole = pieces.concat().parse().unwrap_or(json!({}));
    let (start, piece, end): (Value, fn(&str) -> Value, Value) = match wire {
        Wire::Chat | Wire::Sap => (
            json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "a", "function": {"name": "write"}}]}}]}),
            if is_native {
                |more| json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"arguments": more}}]}}]})
            } else {
                |more| json!({"choices": [{"delta": {"content": more}}]})
            },
            json!({"choices": [{"finish_reason": reason("length", "stop")}]}),
        ),
        Wire::Responses => (
            json!({"type": "response.output_item.added", "item": {"type": "function_call", "name": "write"}}),
            if is_native {
                |more| json!({"type": "response.function_call_arguments.delta", "delta": more})
            } else {
                |more| json!({"type": "response.output_text.delta", "delta": more})
            },
            json!({"type": "response.done", "response": {"status": reason("incomplete", "completed")}}),
        ),
        Wire::Anthropic | Wire::VertexAnthropic => (
            json!({"type": "content_block_start", "content_block": {"type": "tool_use", "name": "write", "input": {}}}),
            if is_native {
                |more| json!({"type": "content_block_delta", "delta": {"partial_json": more}})
            } else {
                |more| json!({"type": "content_block_delta", "delta": {"text": more}})
            },
            json!({"type": "message_delta", "delta": {"stop_reason": reason("max_tokens", "end_turn")}}),
        ),
        Wire::Bedrock => (
            json!({"contentBlockStart": {"start": {"toolUse": {"name": "write"}}}}),
            if is_native {
                |more| json!({"contentBlockDelta": {"delta": {"toolUse": {"input": more}}}})
            } else {
                |more| json!({"contentBlockDelta": {"delta": {"text": more}}})
            },
            json!({"messageStop": {"stopReason": reason("max_tokens", "end_turn")}}),
        ),
        Wire::Gemini => (
            json!({"candidates": [{"content": {"parts": [{"functionCall": {"name": "write", "args": whole}}]}}]}),
            |more| json!({"candidates": [{"content": {"parts": [{"text": more}]}}]}),
            json!({"candidates": [{"finishReason": reason("MAX_TOKENS", "STOP")}]}),
        ),
        Wire::Ollama => (
            json!({"message": {"tool_calls": [{"function": {"name": "write", "arguments": whole}}]}, "done": false}),
            |more| json!({"message": {"content": more}, "done": false}),
            json!({"done": true, "done_reason": reason("length", "stop")}),
        ),
    };
    let streamed = pieces.iter().filter(|_| !is_native || !matches!(wire, Wire::Gemini | Wire::Ollama));
    is_native.then_some(start).into_iter().chain(streamed.map(|more| piece(more))).chain([end]).collect()
}

pub(crate) fn body(wire: Wire, pieces: &[String], is_native: bool, at_limit: bool) -> Vec<u8> {
    let spelt = |event: Value| match wire {
        Wire::Ollama => format!("{event}\n").into_bytes(),
        Wire::Sap => format!("data: {}\n\n", json!({"final_result": event})).into_bytes(),
        Wire::Bedrock => {
            let (kind, payload) = event.as_object().unwrap().iter().next().unwrap();
            frame(kind.as_bytes(), payload.to_string().as_bytes())
        }
        _ => format!("data: {event}\n\n").into_bytes(),
    };
    events(wire, pieces, is_native, at_limit).into_iter().flat_map(spelt).collect()
}

/// A call as a model that has to use this syntax is shown it.
fn written(syntax: Syntax, arguments: &Value) -> String {
    let call = Call { name: "write".into(), arguments: arguments.to_string(), ..Call::default() };
    match syntax {
        Syntax::Native => call.arguments,
        Syntax::Json => {
            format!("<tool_call>{}</tool_call>", json!({"name": "write", "arguments": arguments}))
        }
        Syntax::Xml | Syntax::Caret => {
            let items = [Item::Assistant(Reply { origin: String::new(), blocks: vec![Block::Call(call)] })];
            sent(Wire::Chat, syntax, &items)["messages"][1]["content"].as_str().unwrap().to_owned()
        }
    }
}

/// The whole call is read back as it was written. None runs if the connection or the output limit cuts it.
pub(crate) fn cut(input: &[u8]) {
    let [choices, path, content, any] = parts(input);
    let (wire, syntax) = (pick(&WIRES, choices, 0), pick(&SYNTAXES, choices, 1));
    let arguments = json!({"path": text(path), "content": text(content), "any": text(any)});
    let characters = Vec::from_iter(written(syntax, &arguments).chars());
    let body = |characters: &[char], at_limit| {
        let pieces =
            Vec::from_iter(characters.chunks(pick(&[50, 9, 500], choices, 2)).map(String::from_iter));
        body(wire, &pieces, syntax == Syntax::Native, at_limit)
    };
    let runnable = |body: &[u8]| -> Result<Vec<Value>, String> {
        let reply = read(wire, syntax, body, usize::MAX).response?.reply;
        Ok(reply
            .calls()
            .filter(|call| call.fault.is_none())
            .map(|call| call.arguments.parse().unwrap())
            .collect())
    };
    let within = |length: usize| usize::from(choices.get(3).copied().unwrap_or(0)) * length / 256;

    let whole = body(&characters, false);
    assert_eq!(runnable(&whole), Ok(vec![arguments.clone()]));
    assert_eq!(runnable(&body(&characters[..within(characters.len())], true)), Ok(Vec::new()));
    // Only the blank line after the last event can be spared.
    let broken = runnable(&whole[..within(whole.len() - 2)]);
    assert!(broken.is_err(), "{broken:?}");
}

#[test]
fn every_syntax_is_read_and_cut_on_every_wire() {
    for (wire, syntax) in
        (0..WIRES.len()).flat_map(|wire| (0..SYNTAXES.len()).map(move |syntax| (wire, syntax)))
    {
        cut(format!("{wire}{syntax}1~¦a.txt¦one\n</content>\n--- content\n¦[1]").as_bytes());
    }
}
