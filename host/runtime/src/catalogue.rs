//! How the model reaches tools outside the core, without the tool list ever changing.

use std::collections::BTreeSet;
use std::sync::Arc;

use rust_stemmers::{Algorithm, Stemmer};
use serde_json::json;

use crate::{Offer, Tool};

pub(crate) const FIND: &str = "find_tools";
pub(crate) const CALL: &str = "call_tool";
const MAX_BYTES: usize = 4000;
const MAX_FOUND: usize = 5;
/// Descriptions seldom have these, so they would pass for rare and telling words.
const FILLERS: &str = "a about an and any are as at be by can do does for from have how i in is it me my need of on or \
    our please s some that the there these this to us want we what when which with you your";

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

/// The most detailed list that fits: each tool, or else each plugin, with less and less said of it.
pub(crate) fn text(tools: &[Arc<Tool>]) -> Option<String> {
    let head = format!("Other tools, to use through {FIND} and {CALL}:");
    let line = |name: &str, about: &str, width: usize| {
        let about = about.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
        format!("\n- {name}{}{}", if width > 0 { ":" } else { "" }, about.take(width).collect::<String>())
    };
    let each_tool = |width| -> Lines<'_> {
        Box::new(tools.iter().map(move |tool| line(&tool.name, &tool.manifest().description, width)))
    };
    let each_plugin = |width| -> Lines<'_> {
        let plugins = tools.chunk_by(|one, other| Arc::ptr_eq(&one.plugin, &other.plugin));
        Box::new(plugins.map(move |tools| match (tools, &tools[0].plugin.manifest) {
            ([only], _) => line(&only.name, &only.manifest().description, width),
            (_, plugin) => line(&format!("{}.*", plugin.name), &plugin.summary, width),
        }))
    };
    let mut text = String::new();
    for mut lines in [1025, 300, 100].map(each_tool).into_iter().chain([200, 60, 0].map(each_plugin)) {
        text.clone_from(&head);
        let fits = |line: String| (text.len() + line.len() <= MAX_BYTES).then(|| text += &line).is_some();
        if lines.all(fits) {
            return (!tools.is_empty()).then_some(text);
        }
    }
    Some(format!("{text}\n- and more, which {FIND} finds"))
}

type Lines<'a> = Box<dyn Iterator<Item = String> + 'a>;

/// The stems of a text's words, with `camelCase` taken apart.
fn stems(text: &str) -> Vec<String> {
    let (mut spaced, mut before) = (String::new(), ' ');
    for letter in text.chars() {
        spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        before = letter;
    }
    let stemmer = Stemmer::create(Algorithm::English);
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty() && !FILLERS.split(' ').any(|filler| filler == *word));
    words.map(|word| stemmer.stem(word).into_owned()).collect()
}

/// The best tools for a query by BM25, one JSON object a line. A name counts twice.
pub(crate) fn find(tools: &[Arc<Tool>], query: &str) -> String {
    let words = |tool: &Arc<Tool>| {
        let (name, own, plugin) = (&tool.name, &tool.manifest().description, &tool.plugin.manifest.summary);
        stems(&format!("{name} {name} {own:.2000} {:.200}", if plugin == own { "" } else { plugin }))
    };
    let texts: Vec<_> = tools.iter().map(words).collect();
    let (count, wanted) = (texts.len() as f32, BTreeSet::from_iter(stems(&format!("{query:.1000}"))));
    let usual_length = texts.iter().map(Vec::len).sum::<usize>() as f32 / count;
    let mut found: Vec<_> = tools.iter().map(|tool| (0.0, tool)).collect();
    for word in &wanted {
        let hits =
            Vec::from_iter(texts.iter().map(|text| text.iter().filter(|own| *own == word).count() as f32));
        let having = hits.iter().filter(|&&hits| hits > 0.0).count() as f32;
        let rarity = (1.0 + (count - having + 0.5) / (having + 0.5)).ln();
        for (((score, _), hits), text) in found.iter_mut().zip(hits).zip(&texts) {
            *score += rarity * hits / (hits + 1.2 * (0.5 + 0.5 * text.len() as f32 / usual_length));
        }
    }
    found.retain(|&(score, _)| score > 0.0 || wanted.is_empty());
    found.sort_by(|(one, _), (other, _)| other.total_cmp(one));

    let mut lines: Vec<_> =
        found.iter().take(MAX_FOUND).map(|(_, tool)| json!(tool.offer()).to_string()).collect();
    match found.len() {
        0 => lines.push("No tool matches. Try other words.".to_owned()),
        count if count > MAX_FOUND => lines.push(format!("[The best {MAX_FOUND} of {count}.]")),
        _ => {}
    }
    lines.join("\n")
}
