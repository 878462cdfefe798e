//! Who a request is for, and all that shapes it besides the conversation.

use std::fmt;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::Wire;

/// One model, as an encoder needs to know it.
#[derive(Clone, Copy, Debug)]
pub struct Addressee<'a> {
    pub(crate) wire: Wire,
    pub(crate) model: &'a str,
    pub(crate) origin: &'a str,
    pub(crate) max_output_tokens: Option<u32>,
    pub(crate) temperature: Option<f64>,
    pub(crate) reasoning: Option<Reasoning>,
    /// Ollama loads a model with the window that the request names.
    pub(crate) context_tokens: Option<u32>,
    pub(crate) sees_images: bool,
    pub(crate) syntax: Syntax,
    pub(crate) quirks: Quirks,
}

impl<'a> Addressee<'a> {
    /// A model with no settings, whose replies are marked with its name.
    pub fn new(wire: Wire, syntax: Syntax, model: &'a str) -> Self {
        let (max_output_tokens, temperature, reasoning, context_tokens, quirks) = Default::default();
        let (origin, sees_images) = (model, true);
        Self {
            wire,
            model,
            origin,
            max_output_tokens,
            temperature,
            reasoning,
            context_tokens,
            sees_images,
            syntax,
            quirks,
        }
    }
}

/// How a model is told of tools, and calls them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Syntax {
    /// The wire's own. Text is never a call.
    Native,
    /// The wire's own, but JSON in `<tool_call>` tags counts until the model makes a native call.
    Json,
    /// Tags in the text, described in the system prompt.
    Xml,
    /// Blocks fenced by `^^^` in the text, described in the system prompt.
    Caret,
}

impl FromStr for Syntax {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.to_lowercase().into_deserializer())
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(to)
    }
}

/// How much a model thinks before it answers. Each wire gets the nearest setting that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the efforts are named as the providers name them")]
pub enum Reasoning {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
    /// At most this many tokens.
    Budget(u32),
}

/// Each effort, its name, and the budget that stands for it.
const EFFORTS: [(Reasoning, &str, u32); 7] = [
    (Reasoning::None, "none", 0),
    (Reasoning::Minimal, "minimal", 1024),
    (Reasoning::Low, "low", 2048),
    (Reasoning::Medium, "medium", 8192),
    (Reasoning::High, "high", 16_384),
    (Reasoning::Xhigh, "xhigh", 24_576),
    (Reasoning::Max, "max", 24_576),
];

impl Reasoning {
    pub(super) fn effort(self) -> &'static str {
        match self {
            Self::Budget(..=4096) => "low",
            Self::Budget(..=12_288) => "medium",
            _ => EFFORTS.iter().find(|row| row.0 == self).map_or("high", |row| row.1),
        }
    }

    /// For servers that know only low, medium and high.
    pub(super) fn common_effort(self) -> &'static str {
        match self {
            Self::None | Self::Minimal => "low",
            Self::Xhigh | Self::Max => "high",
            _ => self.effort(),
        }
    }

    pub(super) fn budget(self) -> u32 {
        match self {
            Self::Budget(tokens) => tokens,
            _ => EFFORTS.iter().find(|row| row.0 == self).map_or(0, |row| row.2),
        }
    }
}

impl FromStr for Reasoning {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(0) => Ok(Self::None),
            Ok(tokens) => Ok(Self::Budget(tokens)),
            Err(_) => {
                EFFORTS.iter().find(|row| row.1.eq_ignore_ascii_case(text)).map(|row| row.0).ok_or_else(
                    || {
                        let names = EFFORTS.map(|row| row.1).join(", ");
                        format!("reasoning is one of {names}, or a number of tokens, not {text:?}")
                    },
                )
            }
        }
    }
}

impl fmt::Display for Reasoning {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Budget(tokens) => write!(to, "{tokens}"),
            _ => to.write_str(self.effort()),
        }
    }
}

impl Serialize for Reasoning {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Budget(tokens) => to.serialize_u32(tokens),
            _ => to.serialize_str(self.effort()),
        }
    }
}

impl<'de> Deserialize<'de> for Reasoning {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(from)?;
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(serde::de::Error::custom)
    }
}

/// Where a server's Chat Completions differ from OpenAI's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Quirks {
    pub(super) limit_field: LimitField,
    /// Whether usage has to be asked for.
    pub(super) stream_options: bool,
    pub(super) reasoning_back: ReasoningBack,
    pub(super) reasoning_field: ReasoningField,
    /// Whether a call's id has to be nine letters and digits.
    pub(super) short_ids: bool,
    /// Whether the user may not speak straight after a result.
    pub(super) strict_order: bool,
    /// Whether Claude models get Anthropic's `cache_control`.
    pub(super) cache_control: bool,
    /// Whether it takes `prompt_cache_key`.
    pub(super) cache_key: bool,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            limit_field: LimitField::MaxCompletionTokens,
            stream_options: true,
            reasoning_back: ReasoningBack::AsSent,
            reasoning_field: ReasoningField::Effort,
            short_ids: false,
            strict_order: false,
            cache_control: false,
            cache_key: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LimitField {
    MaxTokens,
    MaxCompletionTokens,
}

/// What becomes of a model's own reasoning in later requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ReasoningBack {
    AsSent,
    Never,
    /// Every reply has `reasoning_content`, even if it is empty or another model's.
    Always,
}

/// How reasoning is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ReasoningField {
    Effort,
    Thinking,
    EnableThinking,
    Openrouter,
    Template,
    None,
}
