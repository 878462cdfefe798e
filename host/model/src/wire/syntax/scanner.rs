//! Finds the calls that arrive as text, while it streams. JSON ones count in every syntax, as many
//! models were trained on them: `<tool_call>{"name": ..., "arguments": {...}}</tool_call>`.
//!
//! Only a call that starts its line counts, outside code fences and `<think>`. Anywhere else it may
//! be a quotation, and running that would let any file that the model repeats give commands.
//! The object alone counts only if nothing has been said before it, and it names a tool.

use serde_json::Value;

use super::{Opening, bare, caret, is_meant_as_json, xml};
use crate::wire::arrivals::Arrivals;
use crate::wire::lenient::Lenient;
use crate::wire::{Syntax, values};
use crate::{Block, Call, ToolSchema};

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";
/// Templates list the tools in the second pair, and small models take that for the way to call one.
const TAGS: [(&str, &str); 2] = [(OPEN, CLOSE), ("<tools>", "</tools>")];
/// Between a tag and its object.
const MAX_GAP_BYTES: usize = 100;
const REPEATED: &str =
    "It repeats the calls before it, so the reply was ended there. Go on from their results.";

pub(super) fn is_json(written: &str) -> bool {
    written.starts_with('{') || TAGS.iter().any(|(open, _)| written.starts_with(open))
}

/// Templates list each tool as `{"type": "function", "function": {...}}`, and small models wrap a call likewise.
fn unwrapped(mut value: Value) -> Value {
    let is_wrapped = value["type"] == "function" && value.as_object().is_some_and(|fields| fields.len() == 2);
    if is_wrapped && value["function"].is_object() { value["function"].take() } else { value }
}

pub(in crate::wire) struct Scanner<'a> {
    syntax: Syntax,
    tools: &'a [ToolSchema],
    /// Whether the model has gone on to talk after a call. Weak ones make up its result there, so
    /// the reply ends before that. It also ends with a call that repeats, or that may be a quotation.
    pub(in crate::wire) overran: bool,
    spoke: bool,
    pub(in crate::wire) called: bool,
    /// Whether a tag stood where one counts, whatever followed it.
    pub(in crate::wire) saw_tag: bool,
    /// How much of the text has been calls.
    pub(in crate::wire) call_bytes: usize,
    pub(in crate::wire) arrivals: Arrivals,
    /// The calls that have ended.
    calls: usize,
    blocks: Vec<Block>,
    /// What may be the start of a call, or the call so far.
    held: String,
    call: Option<Reader>,
    place: Place,
}

enum Reader {
    Json(Lenient),
    Xml(xml::Reader),
    Caret(caret::Reader),
}

/// Where the text so far ends.
#[derive(Default)]
struct Place {
    line: String,
    fence: Option<String>,
    thinking: bool,
}

impl Place {
    fn takes_call(&self) -> bool {
        // Four spaces start a code block.
        self.fence.is_none()
            && !self.thinking
            && self.line.len() < 4
            && self.line.trim_matches(' ').is_empty()
    }

    fn push(&mut self, c: char) {
        self.line.push(c);
        let is_blank = |before: &str| before.trim_end().is_empty();
        if self.fence.is_none() && self.line.strip_suffix("<think>").is_some_and(is_blank) {
            self.thinking = true;
        } else if self.thinking && self.line.ends_with("</think>") {
            *self = Self::default();
        } else if c == '\n' {
            let line = std::mem::take(&mut self.line);
            let text = line.trim();
            let run = |mark| {
                Some(&text[..text.len() - text.trim_start_matches(mark).len()]).filter(|run| run.len() >= 3)
            };
            match (&self.fence, run('`').or(run('~'))) {
                (None, Some(open)) if !text[open.len()..].contains('`') => self.fence = Some(open.to_owned()),
                (Some(open), Some(close)) if close == text && close.starts_with(open.as_str()) => {
                    self.fence = None
                }
                _ => {}
            }
        }
    }
}

impl<'a> Scanner<'a> {
    /// With the native syntax or no tools, it only notes tags.
    pub(in crate::wire) fn new(syntax: Syntax, tools: &'a [ToolSchema]) -> Self {
        Self {
            syntax: if tools.is_empty() { Syntax::Native } else { syntax },
            tools,
            overran: false,
            spoke: false,
            called: false,
            saw_tag: false,
            call_bytes: 0,
            arrivals: Arrivals::default(),
            calls: 0,
            blocks: Vec::new(),
            held: String::new(),
            call: None,
            place: Place::default(),
        }
    }

    pub(in crate::wire) fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// Returns the text that can now be shown.
    pub(in crate::wire) fn feed(&mut self, text: &str) -> String {
        let mut shown = String::new();
        text.chars().for_each(|c| self.push(c, &mut shown));
        self.follow();
        shown
    }

    fn follow(&mut self) {
        let (draft, open) = match &self.call {
            None => return,
            Some(Reader::Json(body)) => return self.arrivals.wrapped(self.calls, &body.json, self.tools),
            Some(Reader::Xml(reader)) => reader.so_far(&self.held),
            Some(Reader::Caret(reader)) => reader.so_far(&self.held),
        };
        self.arrivals.written(self.calls, &draft.name, &draft.values, open);
    }

    /// Puts this in place of the call that is being read, well formed, as the model learns from its own.
    pub(in crate::wire) fn abandon(&mut self, call: Call) {
        let syntax =
            if matches!(self.call.take(), Some(Reader::Json(_))) { Syntax::Json } else { self.syntax };
        self.held.clear();
        self.called = true;
        self.blocks
            .push(Block::Call(Call { written: Some(super::write(syntax, &call, self.tools)), ..call }));
    }

    /// Returns the text that was still held back, and all the blocks.
    pub(in crate::wire) fn finish(&mut self) -> (String, Vec<Block>) {
        let mut shown = String::new();
        self.end_call(&mut shown);
        self.release(&mut shown);
        (shown, std::mem::take(&mut self.blocks))
    }

    fn push(&mut self, c: char, shown: &mut String) {
        if self.overran {
            return;
        }
        self.held.push(c);
        if self.call.is_none() {
            match self.opening(c) {
                Opening::No => return self.release(shown),
                Opening::Maybe => return self.saw_tag |= self.held == OPEN,
                Opening::Yes(reader) => self.call = Some(reader),
            }
        }
        self.call_bytes += c.len_utf8();
        let ended = match &mut self.call {
            Some(Reader::Json(body)) => {
                body.push(c);
                let closed = || TAGS.iter().any(|(_, close)| self.held.ends_with(close));
                !body.in_string() && if self.held.starts_with('{') { body.depth == 0 } else { closed() }
            }
            Some(Reader::Xml(reader)) => reader.read(&self.held),
            Some(Reader::Caret(reader)) => reader.read(&self.held),
            None => false,
        };
        if ended {
            self.end_call(shown);
        }
    }

    /// What the held text is, now that it ends with `c`.
    fn opening(&self, c: char) -> Opening<Reader> {
        let (held, reads) = (self.held.as_str(), self.syntax != Syntax::Native);
        let gap = TAGS.iter().find_map(|(open, _)| held.strip_prefix(open));
        if reads && c == '{' && (gap.is_some() || held.len() == 1 && !self.spoke) {
            return Opening::Yes(Reader::Json(Lenient::default()));
        }
        if !self.place.takes_call() {
            return Opening::No;
        }
        if let Some(gap) = gap {
            return if gap.len() < MAX_GAP_BYTES && gap.trim().is_empty() {
                Opening::Maybe
            } else {
                Opening::No
            };
        }
        match self.syntax {
            _ if TAGS.iter().any(|(open, _)| open.starts_with(held)) => Opening::Maybe,
            Syntax::Xml => xml::opening(held, self.tools).map(Reader::Xml),
            Syntax::Caret => caret::opening(held).map(Reader::Caret),
            Syntax::Native | Syntax::Json => Opening::No,
        }
    }

    fn release(&mut self, shown: &mut String) {
        if !self.held.trim().is_empty() {
            (self.spoke, self.overran) = (true, self.called);
        }
        if self.overran {
            self.held.clear();
        }
        *shown += &self.held;
        self.held.chars().for_each(|c| self.place.push(c));
        match self.blocks.last_mut() {
            _ if self.held.is_empty() => {}
            Some(Block::Text { text }) => *text += &self.held,
            _ => self.blocks.push(Block::Text { text: self.held.clone() }),
        }
        self.held.clear();
    }

    fn end_call(&mut self, shown: &mut String) {
        self.follow();
        let call = match self.call.take() {
            None => return,
            Some(Reader::Json(body)) => self.json_call(&body.json),
            Some(Reader::Xml(reader)) => Some(reader.finish().finish(self.tools)),
            Some(Reader::Caret(reader)) => Some(reader.finish().finish(self.tools)),
        };
        self.arrivals.end(self.calls, call.is_some());
        let Some(mut call) = call else { return self.release(shown) };
        if self.is_repeating() {
            call.refuse(REPEATED.to_owned());
            self.overran = true;
        }
        (self.called, self.calls) = (true, self.calls + 1);
        self.blocks.push(Block::Call(Call { written: Some(std::mem::take(&mut self.held)), ..call }));
    }

    /// Whether the last call and the held one have come in a row before. Weak models go on so up to their limit.
    fn is_repeating(&self) -> bool {
        let made = Vec::from_iter(self.blocks.iter().filter_map(|block| match block {
            Block::Call(call) => call.written.as_ref(),
            Block::Text { .. } | Block::Private { .. } => None,
        }));
        made.last().is_some_and(|&last| made.windows(2).any(|pair| pair == [last, &self.held]))
    }

    fn json_call(&mut self, json: &str) -> Option<Call> {
        let json = TAGS.iter().fold(json.trim_end(), |json, (_, close)| json.trim_end_matches(close));
        let invalid = |error: serde_json::Error| {
            format!(
                r#"It is not valid JSON: {error}. Send it again as {OPEN}{{"name": "...", "arguments": {{...}}}}{CLOSE}."#
            )
        };
        let parsed = match values::fault(values::in_text(json)) {
            Some(fault) => Err(fault),
            None => serde_json::from_str(json).map(unwrapped).map_err(invalid),
        };
        let is_call = |value: &Value| {
            self.tools.iter().any(|tool| value["name"] == tool.name)
                && (value["arguments"].is_object()
                    || value["parameters"].is_object() && value["description"].is_null())
        };
        let counts = self.held.starts_with(OPEN) || parsed.as_ref().is_ok_and(is_call);
        let is_meant = counts || self.held.starts_with('{') && is_meant_as_json(&bare(json));
        if !is_meant {
            return None;
        }
        // What only looks like a call is answered with the cause. Neither it nor what follows it runs.
        self.overran = !counts;
        let mut call = Call::default();
        match parsed {
            Ok(_) if !counts => {
                let names = Vec::from_iter(self.tools.iter().map(|tool| tool.name.as_str())).join(", ");
                call.refuse(format!("It needs `arguments`, and the `name` of one of these tools: {names}."));
            }
            Ok(value) => {
                call.name = value["name"].as_str().unwrap_or_default().to_owned();
                call.arguments = value.get("arguments").unwrap_or(&value["parameters"]).to_string();
            }
            Err(fault) => call.refuse(fault),
        }
        Some(call)
    }
}
