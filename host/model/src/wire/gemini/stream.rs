//! Builds a reply from Gemini's chunks. Text comes in pieces, and each call whole.

use serde_json::{Value, json};

use super::{PRIVATE, SIGNATURE};
use crate::wire::{Decoded, Decoder, Gathered, Observer, check_blocks, count, trimmed, under, values};
use crate::{Block, Call, Error, Progress, Stop, Usage};

#[derive(Default)]
pub(in crate::wire) struct Stream {
    decoded: Decoded,
    gathered: Gathered,
}

impl Decoder for Stream {
    fn event(&mut self, event: &Value, observer: Observer<'_>) -> Result<bool, Error> {
        let (candidate, usage) = (&event["candidates"][0], &event["usageMetadata"]);
        for part in candidate["content"]["parts"].as_array().into_iter().flatten() {
            self.part(part, observer);
        }
        check_blocks(self.decoded.blocks.len())?;
        if let Some(input) = usage["promptTokenCount"].as_u64() {
            let output =
                count(&usage["candidatesTokenCount"]).saturating_add(count(&usage["thoughtsTokenCount"]));
            self.decoded.usage =
                Usage { input, cached: count(&usage["cachedContentTokenCount"]), output, ..Usage::default() };
        }
        self.gathered.stop = match candidate["finishReason"].as_str() {
            _ if event["promptFeedback"]["blockReason"].is_string() => Some(Stop::Refused),
            None | Some("" | "FINISH_REASON_UNSPECIFIED") => self.gathered.stop,
            Some("STOP") => self.gathered.stop.or(Some(Stop::Finished)),
            Some("MAX_TOKENS" | "CONTINUATION") => Some(Stop::Length),
            Some("MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL") => {
                self.decoded.announced_call = true;
                Some(Stop::Finished)
            }
            Some("OTHER" | "MALFORMED_RESPONSE") => return Err(Error::Cut(None)),
            Some(reason @ ("MISSING_THOUGHT_SIGNATURE" | "TOO_MANY_TOOL_CALLS")) => {
                return Err(Error::reported(&json!({"code": 400, "message": reason})));
            }
            // All the others are kinds of filter.
            Some(_) => Some(Stop::Refused),
        };
        // Only the end of the body says that no more usage comes.
        Ok(false)
    }

    fn gathered(&self) -> Gathered {
        self.gathered
    }

    fn calls(&self) -> Vec<(&str, &str)> {
        let calls = self.decoded.blocks.iter().filter_map(|block| match block {
            Block::Call(call) => Some((&*call.name, &*call.arguments)),
            Block::Text { .. } | Block::Private { .. } => None,
        });
        calls.collect()
    }

    fn kept(&self) -> usize {
        let fields = self.decoded.blocks.iter().filter_map(|block| match block {
            Block::Call(Call { private: data, .. }) | Block::Private { data } => Some(data),
            Block::Text { .. } => None,
        });
        fields.map(values::in_fields).sum()
    }

    fn finish(self: Box<Self>) -> Decoded {
        self.decoded
    }
}

impl Stream {
    fn part(&mut self, part: &Value, observer: Observer<'_>) {
        let (blocks, function) = (&mut self.decoded.blocks, &part["functionCall"]);
        let private = under(PRIVATE, trimmed(json!({"id": function["id"], SIGNATURE: part[SIGNATURE]})));
        if function.is_object() {
            let [id, name] =
                ["id", "name"].map(|field| function[field].as_str().unwrap_or_default().to_owned());
            let arguments = function["args"].to_string();
            self.gathered.call_bytes += name.len() + arguments.len();
            return blocks.push(Block::Call(Call { id, name, arguments, private, ..Call::default() }));
        }
        let more = part["text"].as_str().unwrap_or_default();
        self.gathered.text_bytes += more.len();
        match blocks.last_mut() {
            _ if more.is_empty() => {}
            _ if part["thought"] == true => observer(Progress::Reasoning(more)),
            last => {
                observer(Progress::Text(more));
                match last {
                    Some(Block::Text { text }) => *text += more,
                    _ => blocks.push(Block::Text { text: more.to_owned() }),
                }
            }
        }
        if part[SIGNATURE].is_string() {
            blocks.push(Block::Private { data: private });
        }
    }
}
