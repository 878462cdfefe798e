//! Any body on any wire. An input is a wire and a syntax, and then the body.

use palisade_model::{Addressee, Item, Progress, Reading, Request, Response, Stop, Syntax, ToolSchema, Wire};
use serde_json::{Value, json};

use crate::{parts, pick};

pub(crate) const WIRES: [Wire; 8] = [
    Wire::Chat,
    Wire::Responses,
    Wire::Anthropic,
    Wire::Gemini,
    Wire::Ollama,
    Wire::Bedrock,
    Wire::Sap,
    Wire::VertexAnthropic,
];
pub(crate) const SYNTAXES: [Syntax; 4] = [Syntax::Native, Syntax::Json, Syntax::Xml, Syntax::Caret];
pub(crate) const MODEL: &str = "claude";

pub(crate) fn tools() -> [ToolSchema; 1] {
    let properties = json!({"path": {"type": "string"}, "content": {"type": "string"}, "any": {}});
    [ToolSchema {
        name: "write".into(),
        description: String::new(),
        parameters: json!({"properties": properties}),
    }]
}

/// All that comes of a body.
#[derive(Debug, PartialEq)]
pub(crate) struct Heard {
    pub(crate) response: Result<Response, String>,
    pub(crate) shown: String,
}

pub(crate) fn read(wire: Wire, syntax: Syntax, body: &[u8], chunk_bytes: usize) -> Heard {
    let (tools, mut shown) = (tools(), String::new());
    let request = Request { system: "", tools: &tools, items: &[] };
    let mut reading = Reading::new(&Addressee::new(wire, syntax, MODEL), request);
    let mut observer = |progress: Progress<'_>| {
        if let Progress::Text(text) = progress {
            shown += text;
        }
    };
    let fed = body.chunks(chunk_bytes).try_for_each(|chunk| reading.feed(chunk, &mut observer));
    let response = fed.and_then(|()| reading.finish(&mut observer)).map_err(|error| error.to_string());
    Heard { response, shown }
}

pub(crate) fn sent(wire: Wire, syntax: Syntax, items: &[Item]) -> Value {
    let body = Addressee::new(wire, syntax, MODEL).encode(Request { system: "", tools: &tools(), items });
    serde_json::from_slice(&body.unwrap()).unwrap()
}

/// One event of an AWS event stream.
pub(crate) fn frame(kind: &[u8], payload: &[u8]) -> Vec<u8> {
    let seal = |mut bytes: Vec<u8>| {
        let mut crc = flate2::Crc::new();
        crc.update(&bytes);
        bytes.extend(crc.sum().to_be_bytes());
        bytes
    };
    let name: &[u8] =
        if kind.ends_with(b"Exception") { b"\x0f:exception-type\x07" } else { b"\x0b:event-type\x07" };
    let headers = [name, &(kind.len() as u16).to_be_bytes(), kind].concat();
    let lengths =
        [16 + headers.len() + payload.len(), headers.len()].map(|length| (length as u32).to_be_bytes());
    seal([&seal(lengths.concat())[..], &headers, payload].concat())
}

/// No mutation finds a checksum, so each line like `KIND PAYLOAD` becomes a frame. Others stay as they are.
fn framed(body: &[u8]) -> Vec<u8> {
    let line = |line: &[u8]| match line.iter().position(|&byte| byte == b' ') {
        Some(at) => frame(&line[..at], &line[at..]),
        None => line.to_vec(),
    };
    body.split(|&byte| byte == b'\n').flat_map(line).collect()
}

/// Chunks change nothing, no call runs that should not, and the reply can be sent on.
pub(crate) fn split(input: &[u8]) {
    let [choices, body] = parts(input);
    let (wire, syntax) = (pick(&WIRES, choices, 0), pick(&SYNTAXES, choices, 1));
    let body = if wire == Wire::Bedrock { framed(body) } else { body.to_vec() };
    let heard = read(wire, syntax, &body, usize::MAX);
    assert_eq!(read(wire, syntax, &body, pick(&[1, 2, 7, 61], choices, 2)), heard);

    let Ok(Response { reply, stop, .. }) = heard.response else { return };
    for call in reply.calls() {
        assert!(call.arguments.parse::<Value>().unwrap().is_object(), "{call:?}");
        assert!(call.fault.is_some() || stop != Stop::Refused, "{call:?}");
        assert!(call.written.is_none() || syntax != Syntax::Native, "{call:?}");
    }
    let mut items = vec![Item::User { text: "First.".into() }, Item::Assistant(reply)];
    palisade_history::repair(&mut items);
    let logged = serde_json::to_string(&items).unwrap();
    assert_eq!(serde_json::from_str::<Vec<Item>>(&logged).unwrap().len(), items.len());
    items.push(Item::User { text: "Next.".into() });
    for wire in [wire, pick(&WIRES, choices, 3)] {
        assert!(sent(wire, syntax, &items).to_string().contains("Next."));
    }
}

#[test]
fn damage_after_the_last_frame_is_ignored_and_before_it_is_a_cut() {
    let heard = |lines: &[&str]| {
        read(Wire::Bedrock, Syntax::Native, &framed(lines.join("\n").as_bytes()), usize::MAX)
    };
    let (stop, end, damage) = (r#"messageStop {"stopReason":"end_turn"}"#, "metadata {}", "\0damaged-bytes");
    assert_eq!(heard(&[stop, end, damage]).response.map(|response| response.stop), Ok(Stop::Finished));
    assert_eq!(heard(&[stop, damage, end]).response, Err("the reply broke off".to_owned()));
}
