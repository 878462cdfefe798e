//! A conversation in no provider's terms. Session logs store these types as they are.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Error;
use crate::wire::lenient::Lenient;
use crate::wire::values;

/// One entry of the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Item {
    /// What the user said.
    User {
        /// The message.
        text: String,
    },
    /// A picture. It follows the user's message, or the last result of a reply's calls.
    Image(Image),
    /// What the model said and called.
    Assistant(Reply),
    /// What one call came to.
    Tool {
        /// The call's id.
        id: String,
        /// What the model is told.
        text: String,
        /// Whether the call did not do what was asked.
        failed: bool,
    },
}

/// A picture for the model to see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// Where it is from, such as its path.
    pub name: String,
    /// `image/png`, `image/jpeg`, `image/gif` or `image/webp`.
    pub media_type: String,
    /// Its bytes, in base64.
    pub data: String,
}

/// One message from a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The provider and model that made it. Only they get its private parts back.
    pub origin: String,
    /// Its parts, in order.
    pub blocks: Vec<Block>,
}

impl Reply {
    /// The tools that it calls.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.blocks.iter().filter_map(|block| if let Block::Call(call) = block { Some(call) } else { None })
    }

    /// What it says to the user.
    pub fn text(&self) -> String {
        let texts = self
            .blocks
            .iter()
            .filter_map(|block| if let Block::Text { text } = block { Some(text) } else { None });
        texts.map(String::as_str).collect()
    }
}

/// One part of a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    /// For the user.
    Text {
        /// Markdown.
        text: String,
    },
    /// For a tool.
    Call(Call),
    /// For the model's later self: reasoning, signatures and whatever else its provider sent.
    Private {
        /// As it came.
        data: Map<String, Value>,
    },
}

/// A request to run a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// What its result answers to. Providers can leave it empty, or repeat one.
    pub id: String,
    /// The tool.
    pub name: String,
    /// A JSON object, as the model wrote it. If there is a fault, it has little or nothing in it.
    pub arguments: String,
    /// Why it must not run, in words for the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// The call as the model wrote it, if it came as text. It goes back the same way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
    /// The provider's other fields.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub private: Map<String, Value>,
}

impl Call {
    /// Makes `arguments` a JSON object, or records why they are not one.
    pub fn settle(&mut self) {
        let text = if self.arguments.trim().is_empty() { "null" } else { &self.arguments };
        if let Some(fault) = values::fault(values::in_text(text)) {
            return self.refuse(fault);
        }
        match serde_json::from_str(text) {
            Ok(Value::Object(_)) => {}
            Ok(Value::Null) => self.arguments = "{}".to_owned(),
            // Some servers encode them twice.
            Ok(Value::String(inner)) if inner.trim_start().starts_with('{') => {
                self.arguments = inner;
                self.settle();
            }
            Ok(_) => self.refuse("Its arguments must be a JSON object.".to_owned()),
            Err(error) => match Lenient::mended(text).filter(|mended| mended != text) {
                Some(mended) => {
                    self.arguments = mended;
                    self.settle();
                }
                None => self.refuse(format!("Its arguments are not valid JSON: {error}. Send it again.")),
            },
        }
    }

    pub(crate) fn refuse(&mut self, fault: String) {
        (self.arguments, self.fault) = ("{}".to_owned(), Some(fault));
    }
}

/// A tool as a model is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolSchema {
    /// What to call.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

/// All that a model is sent.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The standing instructions.
    pub system: &'a str,
    /// What it can call.
    pub tools: &'a [ToolSchema],
    /// The history. Every call in it is followed by its result.
    pub items: &'a [Item],
}

/// All that a model answered.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// The message.
    pub reply: Reply,
    /// Why it ended.
    pub stop: Stop,
    /// What it cost, as far as the provider says.
    pub usage: Usage,
    /// What to tell a model that seems to have meant a call, and made none.
    pub reminder: Option<&'static str>,
}

/// Why a reply ended. Whether it calls tools is read from the reply, as servers misreport that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The model had finished.
    Finished,
    /// It reached its output limit, or the end of its context window.
    Length,
    /// The provider withheld the rest.
    Refused,
    /// The rest was not waited for, as its last call could only fail.
    Dropped,
}

/// Tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// In the request, cached or not.
    pub input: u64,
    /// Of those, the ones that came from the provider's cache.
    pub cached: u64,
    /// Of those, the ones that were written to it.
    #[serde(default)]
    pub cache_written: u64,
    /// In the reply.
    pub output: u64,
    /// What they cost in US dollars, as far as prices are known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.cached = self.cached.saturating_add(more.cached);
        self.cache_written = self.cache_written.saturating_add(more.cache_written);
        self.output = self.output.saturating_add(more.output);
        self.cost_usd = self.cost_usd.into_iter().chain(more.cost_usd).reduce(|sum, cost| sum + cost);
    }
}

/// A piece of one value in a call that is being written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    /// Counts the reply's calls from 0.
    pub call: usize,
    /// As the model names it.
    pub tool: String,
    /// The keys and indexes that lead to the value, joined with dots.
    pub name: String,
    /// More of a string's own text, or any other value as it is written.
    pub text: String,
    /// Whether the value ends here.
    pub done: bool,
}

/// What is known of a call before its reply has ended.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    /// As the model names it.
    pub tool: String,
    /// Those of its arguments that are short strings, and have ended.
    pub values: Map<String, Value>,
}

/// The chance to end a reply within its last call.
#[derive(Debug)]
pub struct Veto<'a> {
    /// The reply's calls. All but the last are whole, and stay in it.
    pub calls: &'a [Sketch],
    /// If this is set, the stream is dropped, and the last call gets it as its fault.
    pub fault: &'a mut Option<String>,
}

/// What happens while a reply is awaited.
#[derive(Debug)]
pub enum Progress<'a> {
    /// More of its text.
    Text(&'a str),
    /// More of its reasoning.
    Reasoning(&'a str),
    /// It is writing calls, and this many bytes of them have come.
    Calling(usize),
    /// More of a call's arguments, and sometimes a chance to drop the reply there.
    Argument(Argument, Option<Veto<'a>>),
    /// Nothing has come for this long.
    Silent(Duration),
    /// Something that the user should know.
    Notice(&'a str),
    /// A model failed, and the next is asked. What it had streamed is void.
    Failover {
        /// The origin of the one that failed.
        from: &'a str,
        /// That of the next.
        to: &'a str,
        /// What went wrong.
        cause: &'a Error,
    },
    /// An attempt failed. What it had streamed is void.
    Retry {
        /// The number of the retry to come, from 1.
        attempt: u32,
        /// The wait before it.
        delay: Duration,
        /// What went wrong.
        cause: &'a Error,
    },
}
