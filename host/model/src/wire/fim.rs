//! Fill-in-the-middle: each API's route, request and answer.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{count, trimmed};
use crate::{Error, Usage};

const OPEN: &str = "<fill>";
const CLOSE: &str = "</fill>";
const CURSOR: &str = "<cursor/>";

pub(crate) const INSTRUCTIONS: &str = "You complete code in an editor. You get part of a file, with <cursor/> \
    where its author is typing. Answer with <fill>, the exact characters to insert there, and </fill>. White space \
    counts. Repeat nothing that is before or after the cursor, and stop at the end of the statement or block. \
    If nothing is missing, answer <fill></fill>. Write nothing else.";

/// How a model is asked for the text between two others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fim {
    /// OpenAI's Completions, with `suffix`.
    Completions,
    /// The same under `/beta`.
    Deepseek,
    /// Mistral's own.
    Mistral,
    /// Ollama's `/api/generate`.
    Ollama,
    /// llama.cpp's `/infill`.
    #[serde(rename = "llama.cpp")]
    LlamaCpp,
    /// A message on the provider's usual wire.
    Chat,
}

/// A place in a file that a model is to fill.
#[derive(Clone, Copy, Debug)]
pub struct Gap<'a> {
    /// The file's name, which only chat has room for.
    pub name: &'a str,
    /// What leads up to it.
    pub before: &'a str,
    /// What follows.
    pub after: &'a str,
}

/// What a model has put in a gap.
#[derive(Clone, Debug, PartialEq)]
pub struct Filling {
    /// As it came.
    pub text: String,
    /// Whether the output limit ended it.
    pub is_cut: bool,
    /// What it cost.
    pub usage: Usage,
}

/// The settings of one request.
pub(crate) struct Sampling<'a> {
    pub(crate) model: &'a str,
    pub(crate) max_tokens: Option<u32>,
    pub(crate) temperature: f64,
    pub(crate) window: Option<u32>,
}

impl Fim {
    /// The route after a base URL with this path, and the body. Chat has neither of its own.
    pub(crate) fn encode(self, path: &str, with: &Sampling<'_>, gap: Gap<'_>) -> Option<(String, Value)> {
        let (Sampling { model, max_tokens, temperature, window }, Gap { before, after, .. }) = (with, gap);
        let top = if path.ends_with("/v1") || path.ends_with("/beta") { "/.." } else { "" };
        let usual = || {
            json!({"model": model, "prompt": before, "suffix": after, "max_tokens": max_tokens,
                "temperature": temperature})
        };
        let (route, body) = match self {
            Self::Completions => ("/completions".to_owned(), usual()),
            Self::Deepseek => (format!("{top}/beta/completions"), usual()),
            Self::Mistral => ("/fim/completions".to_owned(), usual()),
            Self::Ollama => {
                let options =
                    json!({"num_ctx": window, "num_predict": max_tokens, "temperature": temperature});
                // With no prompt it only loads the model, and with no suffix it chats.
                let [before, after] = [before, after].map(|text| if text.is_empty() { "\n" } else { text });
                let body = json!({"model": model, "prompt": before, "suffix": after, "stream": false,
                    "options": trimmed(options)});
                (format!("{top}/api/generate"), body)
            }
            Self::LlamaCpp => {
                let body = json!({"model": model, "input_prefix": before, "input_suffix": after,
                    "n_predict": max_tokens, "temperature": temperature, "cache_prompt": true});
                (format!("{top}/infill"), body)
            }
            Self::Chat => return None,
        };
        Some((route, trimmed(body)))
    }

    pub(crate) fn decode(self, answer: &Value) -> Result<Filling, Error> {
        if let Some(error) = answer.get("error").filter(|error| !error.is_null()) {
            return Err(Error::reported(error));
        }
        let [text, stop, input, output] = match self {
            Self::Ollama => ["/response", "/done_reason", "/prompt_eval_count", "/eval_count"],
            Self::LlamaCpp => ["/content", "/stop_type", "/tokens_evaluated", "/tokens_predicted"],
            Self::Completions | Self::Deepseek | Self::Mistral | Self::Chat => [
                if self == Self::Mistral { "/choices/0/message/content" } else { "/choices/0/text" },
                "/choices/0/finish_reason",
                "/usage/prompt_tokens",
                "/usage/completion_tokens",
            ],
        };
        let at = |pointer| answer.pointer(pointer).unwrap_or(&Value::Null);
        let text = at(text).as_str().ok_or_else(|| Error::malformed(&answer.to_string()))?.to_owned();
        let [input, cached, output] = [input, "/usage/prompt_cache_hit_tokens", output].map(at).map(count);
        let is_cut = matches!(at(stop).as_str(), Some("length" | "model_length" | "limit"));
        Ok(Filling { text, is_cut, usage: Usage { input, cached, output, ..Usage::default() } })
    }
}

impl Gap<'_> {
    pub(crate) fn as_message(&self) -> String {
        format!("{}\n\n{}{CURSOR}{}", self.name, self.before, self.after)
    }
}

/// The code in a chat model's answer. Small ones leave out the tags, fence it, or only repeat the question.
pub(crate) fn from_chat(answer: &str) -> &str {
    let answer = answer.strip_prefix("<think>").map_or(answer, |thought| {
        thought.split_once("</think>").map_or("", |(_, rest)| rest.trim_start_matches('\n'))
    });
    let code = match (answer.split_once(OPEN), answer.split_once("```")) {
        (Some((_, rest)), _) => rest.rsplit_once(CLOSE).map_or(rest, |(code, _)| code),
        (None, Some((_, fenced))) => {
            let code = fenced.split_once('\n').map_or("", |(_, code)| code);
            code.split_once("\n```").map_or(code, |(code, _)| code)
        }
        (None, None) => answer.strip_suffix(CLOSE).unwrap_or(answer),
    };
    if code.contains(CURSOR) { "" } else { code }
}

#[test]
fn a_chat_models_code_is_found_however_it_is_wrapped() {
    for (answer, code) in [
        ("Here: <fill> a\n  b</fill> Done.", " a\n  b"),
        ("<fill>cut of", "cut of"),
        ("Try:\n```rust\na\n```\nIt adds.", "a"),
        ("<think><fill>no</fill></think>\n\nyes", "yes"),
        ("<think>and so on", ""),
        ("a + b", "a + b"),
        ("a.py\n\nreturn<cursor/>", ""),
    ] {
        assert_eq!(from_chat(answer), code);
    }
}
