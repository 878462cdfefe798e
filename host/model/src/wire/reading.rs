//! From the bytes of a response to a reply, whether or not the server streams.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::arrivals::Arrivals;
use super::syntax::Scanner;
use super::{Addressee, CUT_OFF, Decoded, Decoder, Gathered, Observer, Syntax, Wire};
use super::{
    anthropic, bedrock, chat, check_blocks, check_content, check_event, gemini, ollama, responses, sap, sse,
    values,
};
use crate::{Block, Call, Error, Item, Progress, Reply, Request, Response, Sketch, Stop, ToolSchema};

const MAX_REPLY_MIB: usize = 64;
/// How often a call that is being written is reported.
const CALL_STEP_BYTES: usize = 128;

/// One response, as far as it has come.
pub struct Reading<'a> {
    wire: Wire,
    origin: &'a str,
    tools: &'a [ToolSchema],
    syntax: Syntax,
    framing: Framing,
    decoder: Box<dyn Decoder>,
    scanner: Scanner<'a>,
    /// The native calls. The scanner follows those in text.
    arrivals: Arrivals,
    /// The call that the reply was dropped in, and its fault.
    dropped: Option<(Sketch, String)>,
    /// The body so far, until it turns out to be a stream.
    whole: Option<Vec<u8>>,
    bytes: usize,
    /// The bytes of the events since the decoder's values were last counted.
    uncounted: usize,
    /// The first half of a character, as the escape that an event ended with.
    surrogate: Option<String>,
    pub(crate) over: bool,
}

enum Framing {
    Events(sse::Events),
    Lines(sse::Lines),
    Frames(bedrock::Frames),
}

impl<'a> Reading<'a> {
    /// For the response to this request.
    pub fn new(to: &Addressee<'a>, request: Request<'a>) -> Self {
        // Once a model's calls are known to come apart from its text, that never holds one.
        let is_native = |item: &Item| matches!(item, Item::Assistant(reply) if reply.origin == to.origin && reply.calls().any(|call| call.written.is_none()));
        let syntax = if to.syntax == Syntax::Json && request.items.iter().any(is_native) {
            Syntax::Native
        } else {
            to.syntax
        };
        Self {
            wire: to.wire,
            origin: to.origin,
            tools: request.tools,
            syntax,
            framing: match to.wire {
                Wire::Ollama => Framing::Lines(sse::Lines::default()),
                Wire::Bedrock => Framing::Frames(bedrock::Frames::default()),
                _ => Framing::Events(sse::Events::default()),
            },
            decoder: match to.wire {
                Wire::Chat | Wire::Ollama | Wire::Sap => Box::new(chat::Stream::default()),
                Wire::Responses => Box::new(responses::Stream::default()),
                Wire::Anthropic | Wire::VertexAnthropic => Box::new(anthropic::Stream::default()),
                Wire::Gemini => Box::new(gemini::Stream::default()),
                Wire::Bedrock => Box::new(bedrock::Stream::default()),
            },
            scanner: Scanner::new(syntax, request.tools),
            arrivals: Arrivals::default(),
            dropped: None,
            whole: Some(Vec::new()),
            bytes: 0,
            uncounted: 0,
            surrogate: None,
            over: false,
        }
    }

    pub(crate) fn gathered(&self) -> Gathered {
        let gathered = self.decoder.gathered();
        Gathered { call_bytes: gathered.call_bytes + self.scanner.call_bytes, ..gathered }
    }

    /// Takes more of the body, which can be split anywhere.
    pub fn feed(&mut self, chunk: &[u8], observer: Observer<'_>) -> Result<(), Error> {
        self.bytes += chunk.len();
        if self.bytes > MAX_REPLY_MIB << 20 {
            return Err(Error::TooLarge(MAX_REPLY_MIB));
        }
        self.whole.iter_mut().for_each(|whole| whole.extend_from_slice(chunk));
        let before = self.gathered().call_bytes.div_ceil(CALL_STEP_BYTES);
        let (mut events, mut framed) = (Vec::new(), Ok(()));
        match &mut self.framing {
            Framing::Events(framing) => events = framing.feed(chunk),
            Framing::Lines(framing) => events = framing.feed(chunk),
            Framing::Frames(framing) => framed = framing.feed(chunk, &mut events),
        }
        for data in events {
            self.whole = None;
            self.take(data, observer)?;
        }
        // Damage after the reply's end is none of the reply's, even in the same chunk.
        if !self.over {
            framed?;
        }
        let Gathered { call_bytes, .. } = self.gathered();
        if call_bytes.div_ceil(CALL_STEP_BYTES) > before {
            observer(Progress::Calling(call_bytes));
        }
        Ok(())
    }

    /// The body has ended.
    pub fn finish(mut self, observer: Observer<'_>) -> Result<Response, Error> {
        let rest = match &mut self.framing {
            Framing::Events(events) => events.finish(),
            Framing::Lines(lines) => lines.feed(b"\n"),
            Framing::Frames(_) => Vec::new(),
        };
        for data in rest {
            self.whole = None;
            // An event that the end of the stream cut in half is no more than a cut stream.
            if data == "[DONE]" || serde_json::from_str::<IgnoredAny>(&data).is_ok() {
                self.take(data, observer)?;
            }
        }
        if let Some(whole) = self.whole.take() {
            self.over = true;
            self.take_whole(encoding_rs::UTF_8.decode_with_bom_removal(&whole).0.trim(), observer)?;
        }
        self.check_kept()?;
        let dropped = self.dropped.as_ref().map(|_| Stop::Dropped);
        let stop = dropped
            .or(self.gathered().stop)
            .or(self.over.then_some(Stop::Finished))
            .ok_or(Error::Cut(None))?;
        let Decoded { mut blocks, usage, announced_call } = self.decoder.finish();
        if let Some((sketch, fault)) = self.dropped {
            let arguments = Value::from(sketch.values).to_string();
            match blocks.iter_mut().rfind(|block| matches!(block, Block::Call(_))) {
                Some(Block::Call(call)) => (call.arguments, call.fault) = (arguments, Some(fault)),
                _ => self.scanner.abandon(Call {
                    name: sketch.tool,
                    arguments,
                    fault: Some(fault),
                    ..Call::default()
                }),
            }
        }
        let (rest, written) = self.scanner.finish();
        if !rest.is_empty() {
            observer(Progress::Text(&rest));
        }
        if self.scanner.called {
            blocks = with_written(blocks, written);
        }
        settle(&mut blocks, stop);
        let reply = Reply { origin: self.origin.to_owned(), blocks };
        let missed = reply.calls().next().is_none()
            && (announced_call
                || self.scanner.saw_tag
                || self.syntax.is_imitated_by(&reply.text(), self.tools));
        Ok(Response { reply, stop, usage, reminder: missed.then(|| self.syntax.reminder()) })
    }

    /// A body in which no event came.
    fn take_whole(&mut self, body: &str, observer: Observer<'_>) -> Result<(), Error> {
        check_event(body.as_bytes())?;
        match serde_json::from_str(body) {
            // Gemini streams a list if a gateway drops the query.
            Ok(Value::Array(events)) => {
                events.into_iter().try_for_each(|event| self.decode(event, observer))?
            }
            Ok(event) => self.decode(event, observer)?,
            Err(error)
                if error.is_eof()
                    || ["\0", ":", "data:", "event:"].iter().any(|start| body.starts_with(start)) =>
            {
                return Err(Error::Cut(None));
            }
            Err(_) => {}
        }
        if self.gathered() == Gathered::default() { Err(Error::malformed(body)) } else { Ok(()) }
    }

    fn take(&mut self, mut data: String, observer: Observer<'_>) -> Result<(), Error> {
        self.over |= data == "[DONE]";
        // What is not an object is a keep-alive.
        if self.over || !data.starts_with('{') {
            return Ok(());
        }
        check_event(data.as_bytes())?;
        let event = serde_json::from_str(&data).or_else(|_| {
            self.join_surrogates(&mut data);
            serde_json::from_str(&data).map_err(|_| Error::malformed(&data))
        })?;
        self.decode(event, observer)?;
        // Counting them at every event would take quadratic time. Fewer bytes hold fewer values than the limit.
        self.uncounted += data.len();
        if self.uncounted < values::MAX { Ok(()) } else { self.check_kept() }
    }

    fn check_kept(&mut self) -> Result<(), Error> {
        self.uncounted = 0;
        if self.decoder.kept() > values::MAX {
            return Err(Error::Malformed(format!("a reply has more than {} values", values::MAX)));
        }
        Ok(())
    }

    fn decode(&mut self, event: Value, observer: Observer<'_>) -> Result<(), Error> {
        if let Some(error) = event.get("error").filter(|error| !error.is_null()) {
            return Err(Error::reported(error.get(0).unwrap_or(error)));
        }
        let event = match self.wire {
            Wire::Ollama => ollama::as_chat(event),
            Wire::Sap => sap::as_chat(event),
            _ => event,
        };
        let scanner = &mut self.scanner;
        let ended = self.decoder.event(&event, &mut |progress| match progress {
            Progress::Text(text) => {
                let shown = scanner.feed(text);
                if !shown.is_empty() {
                    observer(Progress::Text(&shown));
                }
            }
            other => observer(other),
        })?;
        self.over |= ended || self.scanner.overran;
        let Gathered { text_bytes, call_bytes, .. } = self.decoder.gathered();
        check_content(text_bytes + call_bytes)?;
        self.report_arguments(observer);
        check_blocks(self.scanner.blocks())
    }

    fn report_arguments(&mut self, observer: Observer<'_>) {
        let calls = self.decoder.calls();
        for (call, (tool, so_far)) in calls.iter().enumerate() {
            self.arrivals.native(call, tool, so_far);
        }
        let goes_on = !self.over && self.gathered().stop.is_none();
        let written = self.scanner.arrivals.report(goes_on && calls.is_empty(), observer);
        if let Some(dropped) = written.or(self.arrivals.report(goes_on, observer)) {
            (self.dropped, self.over) = (Some(dropped), true);
        }
    }

    /// Servers that count in UTF-16 can end one event with half a character, and start the next
    /// with the rest.
    fn join_surrogates(&mut self, data: &mut String) {
        let escapes = |data: &str, digits: &str| -> Vec<usize> {
            let lower = data.to_ascii_lowercase();
            let starts = lower.match_indices("\\ud").map(|(at, _)| at);
            starts
                .filter(|&at| lower.get(at + 3..at + 4).is_some_and(|digit| digits.contains(digit)))
                .collect()
        };
        let opening = escapes(data, "cdef").into_iter().find(|&at| data[..at].ends_with('"'));
        if let Some((at, first_half)) = opening.zip(self.surrogate.take()) {
            data.insert_str(at, &first_half);
        }
        if let Some(at) = escapes(data, "89ab").into_iter().find(|&at| data.get(at + 6..at + 7) == Some("\""))
        {
            self.surrogate = Some(data.drain(at..at + 6).collect());
        }
    }
}

/// Puts the text that has been split into talk and calls where the decoder has the last of it.
fn with_written(mut blocks: Vec<Block>, mut written: Vec<Block>) -> Vec<Block> {
    // A server that has parsed the calls can leave their text in as well.
    if blocks.iter().any(|block| matches!(block, Block::Call(_))) {
        written.retain(|block| !matches!(block, Block::Call(_)));
    }
    let is_text = |block: &Block| matches!(block, Block::Text { .. });
    let after = blocks.split_off(blocks.iter().rposition(is_text).map_or(0, |last| last + 1));
    blocks.into_iter().filter(|block| !is_text(block)).chain(written).chain(after).collect()
}

/// Marks the calls that must not run.
fn settle(blocks: &mut [Block], stop: Stop) {
    let last = blocks.iter().rposition(|block| !matches!(block, Block::Private { .. }));
    let mut count = 0;
    for (index, block) in blocks.iter_mut().enumerate() {
        let Block::Call(call) = block else { continue };
        call.settle();
        // A request holds the calls parsed, all at once.
        count += values::in_text(&call.arguments);
        if let Some(fault) = values::fault(count) {
            call.refuse(fault);
        }
        match stop {
            // Even if its arguments parse: some servers close the JSON for the model.
            Stop::Length if Some(index) == last => call.refuse(CUT_OFF.to_owned()),
            Stop::Refused => call.refuse("The provider withheld part of the reply.".to_owned()),
            Stop::Length | Stop::Finished | Stop::Dropped => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIRES: [Wire; 7] = [
        Wire::Chat,
        Wire::Responses,
        Wire::VertexAnthropic,
        Wire::Gemini,
        Wire::Ollama,
        Wire::Bedrock,
        Wire::Sap,
    ];
    /// A whole reply on each wire, with every kind of part.
    const REPLIES: [&str; 5] = [
        r#"{"choices":[{"message":{"content":"a","reasoning_details":[{"text":"b"},{"signature":"s"}],
            "tool_calls":[{"id":"i","function":{"name":"n","arguments":"{}"},"x":1}]},"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}"#,
        r#"{"output":[{"type":"reasoning","id":"r","encrypted_content":"e","summary":[{"text":"b"}]},
            {"type":"message","id":"m","content":[{"text":"a"}]},{"type":"function_call","call_id":"i","name":"n","arguments":"{}"}]}"#,
        r#"{"type":"message","content":[{"type":"thinking","thinking":"b","signature":"s"},{"type":"text","text":"a"},
            {"type":"tool_use","id":"i","name":"n","input":{}}],"stop_reason":"end_turn","usage":{"input_tokens":1}}"#,
        r#"{"candidates":[{"content":{"parts":[{"text":"a","thoughtSignature":"s"},{"functionCall":{"id":"i","name":"n","args":{}}}]},
            "finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":1,"thoughtsTokenCount":1}}"#,
        r#"{"output":{"message":{"content":[{"reasoningContent":{"redactedContent":"e"}},{"text":"a"},
            {"toolUse":{"toolUseId":"i","name":"n","input":{}}}]}},"stopReason":"tool_use"}"#,
    ];

    /// Of a stream of these events.
    fn reply_to(wire: Wire, syntax: Syntax, events: &[String]) -> Result<Reply, Error> {
        let tools =
            [ToolSchema { name: "n".to_owned(), description: String::new(), parameters: Value::Null }];
        let mut reading = Reading::new(
            &Addressee::new(wire, syntax, "m"),
            Request { system: "", tools: &tools, items: &[] },
        );
        for event in events.iter().map(String::as_str).chain(["[DONE]"]) {
            reading.feed(format!("data: {event}\n\n").as_bytes(), &mut |_| {})?;
        }
        reading.finish(&mut |_| {}).map(|response| response.reply)
    }

    fn list(count: usize) -> String {
        format!("[{}0]", "0,".repeat(count - 1))
    }

    #[test]
    fn the_values_that_are_kept_of_many_events_have_a_limit() {
        for (wire, event) in [
            (Wire::Chat, r#"{"choices":[{"delta":{"reasoning_details":LIST}}]}"#),
            (Wire::Responses, r#"{"type":"response.output_item.added","item":{"type":"x","x":LIST}}"#),
            (Wire::Anthropic, r#"{"type":"content_block_start","content_block":{"type":"x","x":LIST}}"#),
            (Wire::Gemini, r#"{"candidates":[{"content":{"parts":[{"functionCall":{"id":LIST}}]}}]}"#),
        ] {
            let events = vec![event.replace("LIST", &list(values::MAX / 2 + 1)); 2];
            assert!(reply_to(wire, Syntax::Native, &events[..1]).is_ok(), "{wire:?}");
            let error = reply_to(wire, Syntax::Native, &events).unwrap_err().to_string();
            assert!(error.contains("a reply has more than 262144 values"), "{error}");
        }
    }

    #[test]
    fn the_call_that_takes_a_reply_past_its_values_is_refused_in_every_form() {
        let refused = |syntax, deltas: &[Value]| {
            let events =
                deltas.iter().map(|delta| serde_json::json!({"choices": [{"delta": delta}]}).to_string());
            let reply = reply_to(Wire::Chat, syntax, &Vec::from_iter(events)).unwrap();
            let says = |call: &Call| call.fault.as_ref().map(|fault| fault.contains("262144 JSON values"));
            Vec::from_iter(reply.calls().map(says))
        };
        let native = |index: usize, count| {
            let function = serde_json::json!({"name": "n", "arguments": format!("{{'a':{}}}", list(count))});
            serde_json::json!({"tool_calls": [{"index": index, "function": function}]})
        };
        let halves = [0, 1].map(|index| native(index, values::MAX / 2));
        assert_eq!(refused(Syntax::Native, &halves), [None, Some(true)]);
        assert_eq!(refused(Syntax::Native, &[native(0, values::MAX)]), [Some(true)]);
        for (syntax, call) in [
            (Syntax::Json, r#"<tool_call>{"name":"n","arguments":{"a":LIST}}</tool_call>"#),
            (Syntax::Caret, "^^^n\na: LIST\n^^^"),
        ] {
            let text = call.replace("LIST", &list(values::MAX + 1));
            assert_eq!(refused(syntax, &[serde_json::json!({"content": text})]), [Some(true)]);
        }
    }

    fn spoil(value: &mut Value, random: &mut fastrand::Rng) {
        let wrong = ["null", "\"\"", "\"é\"", "[]", "[1]", "{}", "-1", "18446744073709551615", "true"];
        match value {
            _ if random.u8(..14) == 0 => *value = wrong[random.usize(..wrong.len())].parse().unwrap(),
            Value::Array(items) => items.iter_mut().for_each(|item| spoil(item, random)),
            Value::Object(fields) => fields.values_mut().for_each(|field| spoil(field, random)),
            _ => {}
        }
    }

    #[test]
    fn a_reply_with_fields_of_any_wrong_kind_is_refused_or_can_be_sent_on_every_wire() {
        let to = |wire| Addressee::new(wire, Syntax::Native, "claude");
        let tools =
            [ToolSchema { name: "n".to_owned(), description: String::new(), parameters: Value::Null }];
        let (mut random, mut read) = (fastrand::Rng::with_seed(22), 0);
        for _ in 0..300 {
            for (wire, reply) in [Wire::Chat, Wire::Responses, Wire::Anthropic, Wire::Gemini, Wire::Bedrock]
                .into_iter()
                .zip(REPLIES)
            {
                let mut body: Value = reply.parse().unwrap();
                spoil(&mut body, &mut random);
                let mut reading = Reading::new(&to(wire), Request { system: "", tools: &tools, items: &[] });
                reading.feed(body.to_string().as_bytes(), &mut |_| {}).unwrap();
                let Ok(Response { reply, .. }) = reading.finish(&mut |_| {}) else { continue };
                read += 1;
                assert!(
                    reply.calls().all(|call| call.arguments.parse::<Value>().unwrap().is_object()),
                    "{body}"
                );
                let items = [Item::Assistant(reply), Item::User { text: "Next.".to_owned() }];
                for wire in WIRES {
                    let sent = to(wire).encode(Request { system: "", tools: &tools, items: &items }).unwrap();
                    assert!(String::from_utf8(sent).unwrap().contains("Next."), "{body}");
                }
            }
        }
        assert!(read > 1000, "{read}");
    }
}
