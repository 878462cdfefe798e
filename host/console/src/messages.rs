//! A language's Fluent messages, parsed into the shape that `web/messages.js` formats.
//!
//! That shape has text, variables, string literals and choices by a variable. A test refuses the rest of Fluent.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement, VariantKey};
use fluent_syntax::parser::parse_runtime;
use fluent_syntax::unicode::unescape_unicode_to_string;
use palisade_words::Language;
use serde_json::{Value, json};

/// The console's own, and what it shares with the REPL: what an approval asks, and notices.
const AREAS: [&str; 3] = ["console", "need", "said"];

/// Each message's parts, by its id.
pub(crate) type Shapes = BTreeMap<&'static str, Vec<Value>>;

/// A JavaScript module, whose default export is a `Catalogue` of `web/types.d.ts`.
pub fn messages(language: Language) -> String {
    let (mut messages, mut sentences) = (shapes(Language::ENGLISH), Vec::new());
    if language == Language::ENGLISH {
        messages.retain(|id, _| !is_sentence(id));
    } else {
        let has_choice = |parts: &[Value]| parts.iter().any(|part| part.get(1).is_some());
        sentences.extend(
            messages
                .clone()
                .into_iter()
                .filter(|(id, parts)| (is_sentence(id) || id.starts_with("need-")) && !has_choice(parts)),
        );
        messages.extend(shapes(language));
    }
    // Those with the most text of their own are the more particular.
    sentences.sort_by_key(|(_, parts)| {
        Reverse(parts.iter().filter_map(Value::as_str).map(str::len).sum::<usize>())
    });
    let names = BTreeMap::from_iter(Language::all().map(|one| (one.tag(), one.name())));
    format!("export default {};\n", json!({"names": names, "messages": messages, "sentences": sentences}))
}

/// Whether it is found by its English text, which the server sends, and not by its id.
pub(crate) fn is_sentence(id: &str) -> bool {
    id.trim_start_matches("console-").starts_with("said-")
}

pub(crate) fn shapes(language: Language) -> Shapes {
    sources(language).flat_map(entries).filter_map(|entry| shape(&entry)).collect()
}

fn sources(language: Language) -> impl Iterator<Item = &'static str> {
    AREAS.into_iter().flat_map(move |area| language.sources(area))
}

/// What does not parse is among them, as junk.
fn entries(source: &str) -> Vec<Entry<&str>> {
    parse_runtime(source).unwrap_or_else(|(rest, _)| rest).body
}

fn shape<'a>(entry: &Entry<&'a str>) -> Option<(&'a str, Vec<Value>)> {
    match entry {
        Entry::Message(message) if message.attributes.is_empty() => {
            Some((message.id.name, parts(message.value.as_ref()?)?))
        }
        _ => None,
    }
}

fn parts(pattern: &Pattern<&str>) -> Option<Vec<Value>> {
    let mut parts = Vec::new();
    for element in &pattern.elements {
        let next = match element {
            PatternElement::TextElement { value } => json!(value),
            PatternElement::Placeable { expression } => placeable(expression)?,
        };
        match (parts.last_mut(), next) {
            (Some(Value::String(last)), Value::String(text)) => last.push_str(&text),
            (_, next) => parts.push(next),
        }
    }
    Some(parts)
}

fn placeable(expression: &Expression<&str>) -> Option<Value> {
    match expression {
        Expression::Inline(InlineExpression::StringLiteral { value }) => {
            Some(json!(unescape_unicode_to_string(value)))
        }
        Expression::Inline(InlineExpression::VariableReference { id }) => Some(json!([id.name])),
        Expression::Select { selector: InlineExpression::VariableReference { id }, variants } => {
            let shaped = variants.iter().map(|variant| {
                let (VariantKey::Identifier { name: key } | VariantKey::NumberLiteral { value: key }) =
                    variant.key;
                Some(json!([key, parts(&variant.value)?]))
            });
            let usual = variants.iter().position(|variant| variant.default)?;
            Some(json!([id.name, shaped.collect::<Option<Vec<_>>>()?, usual]))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_message_of_every_language_has_a_shape() {
        for language in Language::all() {
            let odd = sources(language).flat_map(entries).filter(|entry| shape(entry).is_none());
            assert_eq!(Vec::from_iter(odd), [], "{language:?} has more of Fluent than the console formats");
            assert!(
                shapes(language).keys().eq(shapes(Language::ENGLISH).keys()),
                "{language:?} has other ids"
            );
        }
    }

    #[test]
    fn text_is_joined_and_a_choice_keeps_its_order_and_its_default() {
        let source = "a = {\"\\u007B\"}x\n  y { $count ->\n [0] none\n *[other] { $count } of { $all }\n [one] one\n }\n";
        let variants = json!([["0", ["none"]], ["other", [["count"], " of ", ["all"]]], ["one", ["one"]]]);
        assert_eq!(
            shape(&entries(source)[0]),
            Some(("a", vec![json!("{x\ny "), json!(["count", variants, 1])]))
        );
    }

    #[test]
    fn the_rest_of_fluent_has_no_shape() {
        let choice = "a = { $n ->\n *[other] { b }\n }";
        let others = [
            "-term = x",
            "a = { -term }",
            "a = { b }",
            "a = { NUMBER($n) }",
            "a = { 1 }",
            "a = x\n .b = y",
            "a = {",
        ];
        for source in others.into_iter().chain([choice]) {
            assert_eq!(Vec::from_iter(entries(source).iter().map(shape)), [None], "{source}");
        }
    }
}
