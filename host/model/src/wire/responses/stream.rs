//! Builds a reply from Responses events. An item can come in pieces, whole when it is done, whole
//! at the end, or all three.

use serde_json::{Map, Value, json};

use super::PRIVATE;
use crate::wire::{Decoded, Decoder, Gathered, Observer, check_blocks, count, under, values};
use crate::{Block, Call, Error, Progress, Stop, Usage};

#[derive(Default)]
pub(in crate::wire) struct Stream {
    items: Vec<Output>,
    gathered: Gathered,
    usage: Usage,
}

struct Output {
    index: Option<u64>,
    /// Without what is in `text`.
    fields: Map<String, Value>,
    /// A message's text, a call's arguments, or the reasoning that has been shown.
    text: String,
    done: bool,
}

impl Decoder for Stream {
    fn event(&mut self, event: &Value, observer: Observer<'_>) -> Result<bool, Error> {
        let index = event["output_index"].as_u64();
        let kind = match event["type"].as_str().unwrap_or_default().trim_start_matches("response.") {
            "error" => return Err(failure(event)),
            "failed" => return Err(failure(&event["response"]["error"])),
            "completed" | "incomplete" | "done" => return self.end(&event["response"], observer),
            "" if event["output"].is_array() => return self.end(event, observer),
            stage @ ("output_item.added" | "output_item.done") => {
                return self.whole(index, &event["item"], stage.ends_with("done"), observer).map(|()| false);
            }
            "reasoning_summary_part.added" if event["summary_index"] != 0 => {
                observer(Progress::Reasoning("\n\n"));
                return Ok(false);
            }
            "output_text.delta" | "refusal.delta" => "message",
            "reasoning_summary_text.delta" | "reasoning_text.delta" => "reasoning",
            "function_call_arguments.delta" => "function_call",
            _ => return Ok(false),
        };
        let slot = self.slot(kind, index, &event["item_id"], true)?;
        self.extend(slot, event["delta"].as_str().unwrap_or_default(), observer);
        Ok(false)
    }

    fn gathered(&self) -> Gathered {
        self.gathered
    }

    fn calls(&self) -> Vec<(&str, &str)> {
        let calls = self.items.iter().filter(|item| item.kind() == "function_call");
        calls
            .map(|item| (item.fields.get("name").and_then(Value::as_str).unwrap_or_default(), &*item.text))
            .collect()
    }

    fn kept(&self) -> usize {
        self.items.iter().map(|item| values::in_fields(&item.fields)).sum()
    }

    fn finish(mut self: Box<Self>) -> Decoded {
        // Reasoning that nothing follows would be refused in every later request.
        self.items.retain(|item| item.kind() != "message" || !item.text.is_empty());
        while self.items.pop_if(|item| item.kind() == "reasoning").is_some() {}
        let blocks = self.items.into_iter().flat_map(Output::finish).collect();
        Decoded { blocks, usage: self.usage, announced_call: false }
    }
}

impl Stream {
    /// Finds an item by its id, or else as the last of its kind in its place, or else starts one.
    fn slot(&mut self, kind: &str, index: Option<u64>, id: &Value, goes_on: bool) -> Result<usize, Error> {
        let in_place = |item: &Output| {
            item.kind() == kind && (index.is_none() || item.index.is_none() || item.index == index)
        };
        let by_id = self
            .items
            .iter()
            .rposition(|item| in_place(item) && id.is_string() && item.fields.get("id") == Some(id));
        let found = by_id.or_else(|| self.items.iter().rposition(|item| in_place(item) && !item.done));
        if let Some(slot) = found.filter(|_| goes_on) {
            return Ok(slot);
        }
        self.items.push(Output {
            index,
            fields: under("type", kind.into()),
            text: String::new(),
            done: false,
        });
        check_blocks(self.items.len()).map(|()| self.items.len() - 1)
    }

    fn extend(&mut self, slot: usize, more: &str, observer: Observer<'_>) {
        let item = &mut self.items[slot];
        item.text += more;
        match item.kind() {
            _ if more.is_empty() => return,
            "function_call" => return self.gathered.call_bytes += more.len(),
            "message" => observer(Progress::Text(more)),
            _ => observer(Progress::Reasoning(more)),
        }
        self.gathered.text_bytes += more.len();
    }

    fn whole(
        &mut self,
        index: Option<u64>,
        item: &Value,
        done: bool,
        observer: Observer<'_>,
    ) -> Result<(), Error> {
        let Some(kind) = item["type"].as_str() else { return Ok(()) };
        let slot = self.slot(kind, index, &item["id"], done)?;
        self.fill(slot, item, done, observer);
        Ok(())
    }

    fn fill(&mut self, slot: usize, item: &Value, done: bool, observer: Observer<'_>) {
        let text: String = match &item["arguments"] {
            Value::Null => {
                let parts =
                    ["content", "summary"].into_iter().filter_map(|field| item[field].as_array()).flatten();
                parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str())).collect()
            }
            Value::String(text) => text.clone(),
            object => object.to_string(),
        };
        let held = &mut self.items[slot];
        let fields = item.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        held.fields.extend(fields.map(|(name, value)| (name.clone(), value.clone())));
        // An item that starts or ends is a sign of life, even if it is reasoning that stays hidden.
        self.gathered.text_bytes += usize::from(!held.done);
        held.done = done;
        match text.strip_prefix(&held.text) {
            _ if !done || text.is_empty() => {}
            Some(rest) => self.extend(slot, rest, observer),
            None if held.kind() == "function_call" => held.text = text,
            None => {}
        }
    }

    fn end(&mut self, response: &Value, observer: Observer<'_>) -> Result<bool, Error> {
        let mut seen: Vec<&str> = Vec::new();
        for item in response["output"].as_array().into_iter().flatten() {
            // By their order among their kind, as some gateways give them new ids here.
            let Some(kind) = item["type"].as_str() else { continue };
            let before = seen.iter().filter(|&&seen| seen == kind).count();
            seen.push(kind);
            let slot = match (0..self.items.len()).filter(|&slot| self.items[slot].kind() == kind).nth(before)
            {
                Some(slot) if self.items[slot].done => continue,
                Some(slot) => slot,
                None => self.slot(kind, None, &Value::Null, false)?,
            };
            self.fill(slot, item, true, observer);
        }
        let usage = &response["usage"];
        self.usage = Usage {
            input: count(&usage["input_tokens"]),
            cached: count(&usage["input_tokens_details"]["cached_tokens"]),
            cache_written: count(&usage["input_tokens_details"]["cache_write_tokens"]),
            output: count(&usage["output_tokens"]),
            cost_usd: None,
        };
        self.gathered.stop = Some(match response["incomplete_details"]["reason"].as_str() {
            Some("content_filter") => Stop::Refused,
            Some(_) => Stop::Length,
            None if response["status"] == "incomplete" => Stop::Length,
            None => Stop::Finished,
        });
        Ok(true)
    }
}

fn failure(error: &Value) -> Error {
    let code = match error["code"].as_str() {
        Some("rate_limit_exceeded" | "slow_down") => 429,
        Some(code) if !code.contains("server") && !code.contains("timeout") => 400,
        _ => 500,
    };
    Error::reported(&json!({"code": code, "message": error["message"].as_str().unwrap_or_default()}))
}

impl Output {
    fn kind(&self) -> &str {
        self.fields.get("type").and_then(Value::as_str).unwrap_or_default()
    }

    fn finish(mut self) -> Vec<Block> {
        let cut = self.fields.shift_remove("status").is_some_and(|status| status == "incomplete");
        let has = |name| self.fields.get(name).is_some_and(|value| *value != json!([]));
        let private = |fields: Map<String, Value>| under(PRIVATE, fields.into());
        match self.kind() {
            "message" if !has("id") => vec![Block::Text { text: self.text }],
            "message" => {
                self.fields.shift_remove("content");
                vec![Block::Private { data: private(self.fields) }, Block::Text { text: self.text }]
            }
            "function_call" => {
                let [id, name, _] = ["call_id", "name", "arguments"].map(|name| {
                    self.fields
                        .shift_remove(name)
                        .as_ref()
                        .and_then(Value::as_str)
                        .unwrap_or_default()
                        .to_owned()
                });
                let mut call =
                    Call { id, name, arguments: self.text, private: private(self.fields), ..Call::default() };
                if cut {
                    call.refuse(crate::wire::CUT_OFF.to_owned());
                }
                vec![Block::Call(call)]
            }
            // Its id alone would name something that the server has not stored.
            "reasoning" if !has("encrypted_content") && !has("content") => Vec::new(),
            _ => vec![Block::Private { data: private(self.fields) }],
        }
    }
}
