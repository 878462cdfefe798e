//! A plugin that keeps what it is told to.

use palisade_sdk::state::{self, Span};
use palisade_sdk::{Result, plugin, tool};

plugin!(name: "keeper", tools: [put, show], capabilities: [state]);

const SPANS: [Span; 3] = [Span::Session, Span::Project, Span::User];

/// Set a key in every span to a repeated text, or remove it.
#[tool]
fn put(key: String, text: Option<String>, times: Option<usize>) -> Result<String> {
    let value = text.map(|text| text.repeat(times.unwrap_or(1)));
    SPANS
        .into_iter()
        .try_for_each(|span| state::set(span, &key, value.as_deref()))
        .map(|()| "kept".to_owned())
}

/// Show the keys and values of each span.
#[tool]
fn show() -> Result<String> {
    let pair = |span, key: String| Ok(format!("{key}={}", state::get(span, &key)?.unwrap_or_default()));
    let all = |span| {
        Ok(state::keys(span)?.into_iter().map(|key| pair(span, key)).collect::<Result<Vec<_>>>()?.join(","))
    };
    Ok(SPANS.map(all).into_iter().collect::<Result<Vec<_>>>()?.join("|"))
}
