//! Translates notices and causes where they are shown. They stay English in events and logs, and
//! for the model, so each English message in `said*.ftl` is a pattern that such a text can match.

use std::sync::LazyLock;

use fluent_syntax::ast::{Entry, Expression, InlineExpression, PatternElement};

use crate::{Language, Value};

/// Causes within causes are followed so far.
const DEPTH: usize = 6;

struct Sentence {
    id: &'static str,
    start: String,
    /// Each variable, and the text after it.
    rest: Vec<(&'static str, String)>,
}

/// Those with the most text of their own come first, as they are the more particular.
static SENTENCES: LazyLock<Vec<Sentence>> = LazyLock::new(|| {
    let parse = |source: &'static str| {
        fluent_syntax::parser::parse_runtime(source).unwrap_or_else(|(rest, _)| rest).body
    };
    let sources = Language::ENGLISH.sources("said").chain(Language::ENGLISH.sources("need"));
    let mut all = Vec::from_iter(sources.flat_map(parse).filter_map(Sentence::of));
    all.sort_by_key(|sentence| std::cmp::Reverse(sentence.fixed_bytes()));
    all
});

impl Sentence {
    fn of(entry: Entry<&'static str>) -> Option<Self> {
        let Entry::Message(message) = entry else { return None };
        let mut sentence = Self { id: message.id.name, start: String::new(), rest: Vec::new() };
        for element in message.value?.elements {
            let text = match element {
                PatternElement::TextElement { value } => value,
                PatternElement::Placeable { expression: Expression::Inline(inner) } => match inner {
                    InlineExpression::StringLiteral { value } => value,
                    InlineExpression::VariableReference { id } => {
                        sentence.rest.push((id.name, String::new()));
                        continue;
                    }
                    _ => return None,
                },
                PatternElement::Placeable { .. } => return None,
            };
            sentence.rest.last_mut().map_or(&mut sentence.start, |(_, after)| after).push_str(text);
        }
        Some(sentence)
    }

    fn fixed_bytes(&self) -> usize {
        self.start.len() + self.rest.iter().map(|(_, after)| after.len()).sum::<usize>()
    }

    /// What each variable stands for, if the whole text matches. So no part of it is dropped.
    fn read<'a>(&self, text: &'a str) -> Option<Vec<(&'static str, &'a str)>> {
        let (mut left, mut found) = (text.strip_prefix(self.start.as_str())?, Vec::new());
        for (index, (name, after)) in self.rest.iter().enumerate() {
            let value;
            (value, left) = match index + 1 == self.rest.len() {
                true => (left.strip_suffix(after.as_str())?, ""),
                false => left.split_once(after.as_str())?,
            };
            found.push((*name, value));
        }
        left.is_empty().then_some(found)
    }
}

impl Language {
    /// `None` if no sentence matches. A need is too short a phrase to be known but as a `$part`.
    pub(crate) fn retell(self, english: &str, depth: usize, is_part: bool) -> Option<String> {
        if self == Self::ENGLISH || depth > DEPTH {
            return None;
        }
        SENTENCES.iter().filter(|known| is_part || known.id.starts_with("said-")).find_map(|known| {
            let argument =
                |(name, text): (&'static str, &str)| Some((name, self.argument(name, text, depth + 1)?));
            let arguments: Option<Vec<_>> = known.read(english)?.into_iter().map(argument).collect();
            Some(self.message(known.id, &arguments?))
        })
    }

    /// A variable's name says what it can stand for.
    fn argument(self, name: &str, text: &str, depth: usize) -> Option<Value> {
        let retold = |text: &str| self.retell(text, depth, false).unwrap_or_else(|| text.to_owned());
        Some(Value::Text(match name {
            "count" => {
                let count = text.parse::<u32>().ok().filter(|count| count.to_string() == text)?;
                return Some(Value::Number(count.into()));
            }
            "word" if text.contains(char::is_whitespace) => return None,
            "part" => self.retell(text, depth, true)?,
            "cause" | "loss" => retold(text),
            "list" => Vec::from_iter(text.split(", ").map(retold)).join(", "),
            _ => text.to_owned(),
        }))
    }
}
