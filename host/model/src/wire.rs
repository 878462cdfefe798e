//! What the wire formats have in common.

use std::borrow::Cow;

use serde_json::Value;

use crate::{Block, Error, Progress, Reply, Request, Response, Stop, ToolSchema, Usage, anthropic, chat};

const NATIVE_REMINDER: &str =
    "No tool was called, and nothing has happened. If you meant to call one, call it now.";
const MAX_NAME_CHARACTERS: usize = 64;
/// In one reply.
const MAX_BLOCKS: usize = 1024;

pub(crate) type Observer<'a> = &'a mut (dyn FnMut(Progress<'_>) + Send);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wire {
    /// OpenAI Chat Completions.
    Chat,
    /// Anthropic Messages.
    Anthropic,
}

/// Who a request is for.
pub(crate) struct Addressee<'a> {
    pub(crate) model: &'a str,
    pub(crate) origin: &'a str,
    pub(crate) max_output_tokens: Option<u32>,
}

/// Builds a reply from events, or from one whole message if the server did not stream.
pub(crate) trait Decoder: Send {
    /// Returns whether the reply is over.
    fn event(&mut self, event: &Value, observer: Observer<'_>) -> Result<bool, Error>;

    fn gathered(&self) -> Gathered;

    fn finish(self: Box<Self>, observer: Observer<'_>) -> Decoded;
}

/// How far a reply has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Gathered {
    pub(crate) text_bytes: usize,
    pub(crate) call_bytes: usize,
    pub(crate) stop: Option<Stop>,
}

pub(crate) struct Decoded {
    pub(crate) blocks: Vec<Block>,
    pub(crate) usage: Usage,
    /// Whether the server or the text announced a call.
    pub(crate) announced_call: bool,
}

impl Wire {
    pub(crate) fn route(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Anthropic => "/messages",
        }
    }

    pub(crate) fn encode(self, to: &Addressee<'_>, request: Request<'_>) -> serde_json::Result<Vec<u8>> {
        match self {
            Self::Chat => chat::encode(to, request),
            Self::Anthropic => anthropic::encode(to, request),
        }
    }

    /// `written` are the tools that can be called in text.
    pub(crate) fn decoder(self, written: &[ToolSchema]) -> Box<dyn Decoder> {
        match self {
            Self::Chat => Box::new(chat::Stream::new(written)),
            Self::Anthropic => Box::new(anthropic::Stream::default()),
        }
    }
}

pub(crate) fn check_blocks(count: usize) -> Result<(), Error> {
    if count > MAX_BLOCKS {
        return Err(Error::Malformed(format!("a reply has more than {MAX_BLOCKS} parts")));
    }
    Ok(())
}

/// Marks the calls that must not run.
pub(crate) fn response(
    origin: &str,
    decoded: Decoded,
    stop: Stop,
    tools: &[ToolSchema],
    native: bool,
) -> Response {
    let Decoded { mut blocks, usage, announced_call } = decoded;
    let last = blocks.len().saturating_sub(1);
    for (index, block) in blocks.iter_mut().enumerate() {
        let Block::Call(call) = block else { continue };
        call.settle();
        match stop {
            // Even if its arguments parse: some servers close the JSON for the model.
            Stop::Length if index == last => {
                call.refuse("It was cut off at the output limit. Do the work in smaller steps.".to_owned());
            }
            Stop::Refused => call.refuse("The provider withheld part of the reply.".to_owned()),
            Stop::Length | Stop::Finished => {}
        }
    }
    let reply = Reply { origin: origin.to_owned(), blocks };
    let missed = reply.calls().next().is_none()
        && (announced_call || chat::imitates_call(&reply.text(), if native { &[] } else { tools }));
    let reminder = missed.then_some(if native { NATIVE_REMINDER } else { chat::REMINDER });
    Response { reply, stop, usage, reminder }
}

/// A name or id as providers accept them. The history can hold whatever a model made up.
pub(crate) fn plain(name: &str) -> Cow<'_, str> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    match name.len() {
        0 => "unnamed".into(),
        ..=MAX_NAME_CHARACTERS if name.chars().all(allowed) => name.into(),
        // The end is kept, as that is where ids differ.
        _ => {
            let excess = name.chars().count().saturating_sub(MAX_NAME_CHARACTERS);
            name.chars().skip(excess).map(|c| if allowed(c) { c } else { '_' }).collect()
        }
    }
}
