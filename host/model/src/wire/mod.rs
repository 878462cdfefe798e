//! The wire formats. [`Addressee::encode`] makes a request's body, and [`Reading`] turns the bytes
//! of the answer into a reply. Neither does any I/O.

mod addressee;
mod anthropic;
mod arrivals;
mod bedrock;
mod chat;
pub(crate) mod fim;
mod gemini;
pub(crate) mod lenient;
mod ollama;
mod partial;
mod prompt;
mod reading;
mod responses;
mod sap;
mod sse;
mod syntax;
pub(crate) mod values;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Block, Error, Progress, Request, Stop, Usage};
pub use addressee::{Addressee, Quirks, Reasoning, Syntax};
pub use reading::Reading;
use values::MAX as MAX_VALUES;

const CUT_OFF: &str = "It was cut off at the output limit. Do the work in smaller steps.";
/// In one reply.
const MAX_BLOCKS: usize = 1024;
/// Of one event, and of a reply's text and calls. Each byte of those is held several times over.
const MAX_CONTENT_MIB: usize = 16;

pub(crate) type Observer<'a> = &'a mut (dyn FnMut(Progress<'_>) + Send);

/// A format of requests and replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wire {
    /// OpenAI Chat Completions.
    Chat,
    /// OpenAI Responses.
    Responses,
    /// Anthropic Messages.
    Anthropic,
    /// Anthropic Messages, as Vertex AI serves them.
    VertexAnthropic,
    /// Gemini, from its own API or from Vertex AI.
    Gemini,
    /// Ollama's own.
    Ollama,
    /// Amazon Bedrock Converse.
    Bedrock,
    /// SAP AI Core's orchestration service.
    Sap,
}

/// Builds a reply from events, or from one whole message if the server did not stream.
/// All of its text goes to the observer.
trait Decoder: Send {
    /// Returns whether the reply is over.
    fn event(&mut self, event: &Value, observer: Observer<'_>) -> Result<bool, Error>;

    fn gathered(&self) -> Gathered;

    /// Each call's name, and its arguments so far.
    fn calls(&self) -> Vec<(&str, &str)>;

    /// How many JSON values it keeps of the provider's own fields.
    fn kept(&self) -> usize;

    fn finish(self: Box<Self>) -> Decoded;
}

/// How far a reply has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Gathered {
    pub(crate) text_bytes: usize,
    pub(crate) call_bytes: usize,
    pub(crate) stop: Option<Stop>,
}

#[derive(Default)]
struct Decoded {
    blocks: Vec<Block>,
    usage: Usage,
    /// Whether the server announced a call.
    announced_call: bool,
}

impl Wire {
    /// What follows the base URL: an encoded path, and maybe a query.
    pub(crate) fn route(self, model: &str) -> String {
        let segment = |name: &str| -> String {
            let kept = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
            let kept = |byte| kept(byte) || byte == b'@' && self != Self::Bedrock;
            name.bytes()
                .map(|byte| if kept(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
                .collect()
        };
        match self {
            Self::Chat => "/chat/completions".to_owned(),
            Self::Responses => "/responses".to_owned(),
            Self::Anthropic => "/messages".to_owned(),
            Self::VertexAnthropic => format!("/models/{}:streamRawPredict", segment(model)),
            Self::Gemini => {
                format!(
                    "/models/{}:streamGenerateContent?alt=sse",
                    segment(model.trim_start_matches("models/"))
                )
            }
            Self::Ollama => "/api/chat".to_owned(),
            Self::Bedrock => format!("/model/{}/converse-stream", segment(model)),
            Self::Sap => "/v2/completion".to_owned(),
        }
    }
}

impl Addressee<'_> {
    /// The body of the request, which is JSON.
    pub fn encode(&self, request: Request<'_>) -> Result<Vec<u8>, Error> {
        let prompt = prompt::Prompt::new(self, request);
        let body = match self.wire {
            Wire::Chat => chat::encode(self, &prompt),
            Wire::Sap => sap::encode(self, &prompt),
            Wire::Responses => serde_json::to_vec(&responses::encode(self, &prompt)),
            Wire::Anthropic | Wire::VertexAnthropic => serde_json::to_vec(&anthropic::encode(self, &prompt)),
            Wire::Gemini => serde_json::to_vec(&gemini::encode(self, &prompt)),
            Wire::Ollama => serde_json::to_vec(&ollama::encode(self, &prompt)),
            Wire::Bedrock => serde_json::to_vec(&bedrock::encode(self, &prompt)),
        };
        body.map_err(|error| Error::Malformed(error.to_string()))
    }
}

fn check_blocks(count: usize) -> Result<(), Error> {
    if count > MAX_BLOCKS {
        return Err(Error::Malformed(format!("a reply has more than {MAX_BLOCKS} parts")));
    }
    Ok(())
}

fn check_content(bytes: usize) -> Result<(), Error> {
    if bytes > MAX_CONTENT_MIB << 20 { Err(Error::TooLarge(MAX_CONTENT_MIB)) } else { Ok(()) }
}

/// Refuses JSON that is too large to parse.
fn check_event(json: &[u8]) -> Result<(), Error> {
    check_content(json.len())?;
    if json.len() > MAX_VALUES && values::in_text(json) > MAX_VALUES {
        return Err(Error::Malformed(format!("an event has more than {MAX_VALUES} values")));
    }
    Ok(())
}

fn count(tokens: &Value) -> u64 {
    tokens.as_u64().unwrap_or(0)
}

fn under(name: &str, value: Value) -> Map<String, Value> {
    Map::from_iter([(name.to_owned(), value)])
}

/// An object without its fields that are null, `[]` or `{}`, each of which some server refuses.
fn trimmed(mut object: Value) -> Value {
    let says_something = |_: &String, value: &mut Value| match value {
        Value::Null => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => true,
    };
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(says_something));
    object
}

fn message(role: &str, field: &str, parts: impl IntoIterator<Item = Value>) -> Value {
    Value::from_iter([("role", role.into()), (field, Value::from_iter(parts))])
}

/// A body with the history last, so that its bytes extend the previous one's.
fn ending_with(head: Value, field: &str, history: Vec<Value>) -> Value {
    let mut body = trimmed(head);
    body[field] = history.into();
    body
}

#[test]
fn an_event_has_a_limit_on_its_values_and_on_its_bytes_but_not_on_its_commas() {
    let list = |count: usize| format!("[{}0]", "0,".repeat(count - 1));
    let events = [
        list(MAX_VALUES),
        list(MAX_VALUES + 1),
        format!(r#""\"{}""#, list(MAX_VALUES + 1)),
        " ".repeat(17 << 20),
    ];
    assert_eq!(events.map(|event| check_event(event.as_bytes()).is_ok()), [true, false, true, false]);
}
