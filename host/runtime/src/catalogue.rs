//! How the model reaches tools outside the core, without the tool list ever changing.

use std::cmp::Reverse;

use serde_json::json;

use crate::{Offer, Tool};

pub(crate) const FIND: &str = "find_tools";
pub(crate) const CALL: &str = "call_tool";
const MAX_BYTES: usize = 4000;
const SUMMARY_CHARACTERS: usize = 100;
const MAX_FOUND: usize = 8;

pub(crate) fn offers() -> [Offer; 2] {
    let offer = |name: &str, description: &str, schema| Offer {
        name: name.into(),
        description: description.into(),
        schema,
    };
    [
        offer(
            FIND,
            "Search the other tools, and get their schemas.",
            json!({"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}),
        ),
        offer(
            CALL,
            "Call a tool that find_tools returned.",
            json!({
                "type": "object",
                "properties": {"name": {"type": "string"}, "arguments": {"type": "object"}},
                "required": ["name", "arguments"],
            }),
        ),
    ]
}

pub(crate) fn text(tools: &[&Tool]) -> Option<String> {
    let mut text = format!("Other tools, to use through {FIND} and {CALL}:");
    for (listed, tool) in tools.iter().enumerate() {
        let summary = tool.manifest().description.lines().next().unwrap_or_default();
        let line = format!("\n- {}: {summary:.SUMMARY_CHARACTERS$}", tool.name);
        if text.len() + line.len() > MAX_BYTES {
            text += &format!("\n- and {} more, which {FIND} finds", tools.len() - listed);
            break;
        }
        text += &line;
    }
    (!tools.is_empty()).then_some(text)
}

/// The tools that have the most of the query's words, one JSON object a line.
pub(crate) fn find(tools: &[&Tool], query: &str) -> String {
    let query = query.to_lowercase();
    let words: Vec<&str> =
        query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let score = |tool: &Tool| -> usize {
        let description = tool.manifest().description.to_lowercase();
        words
            .iter()
            .map(|word| 2 * usize::from(tool.name.contains(word)) + usize::from(description.contains(word)))
            .sum()
    };
    let mut found: Vec<_> = tools.iter().map(|tool| (score(tool), tool)).collect();
    found.retain(|&(score, _)| score > 0 || words.is_empty());
    found.sort_by_key(|&(score, _)| Reverse(score));

    let mut lines: Vec<_> =
        found.iter().take(MAX_FOUND).map(|(_, tool)| json!(tool.offer()).to_string()).collect();
    match found.len() {
        0 => lines.push("No tool matches. Try other words.".to_owned()),
        count if count > MAX_FOUND => lines.push(format!("[The best {MAX_FOUND} of {count}.]")),
        _ => {}
    }
    lines.join("\n")
}
