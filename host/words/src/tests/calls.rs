//! Finds the messages that Rust asks for, and the sentences that it words in English.

use std::collections::{BTreeSet, HashMap};

/// Each id with the names of its arguments.
pub(super) fn calls(source: &str) -> Vec<(String, BTreeSet<String>)> {
    let code = Vec::from_iter(source.lines().filter(|line| !line.trim_start().starts_with("//"))).join("\n");
    let macros = code.match_indices("t!(").filter(|(at, _)| !code[..*at].ends_with(char::is_alphanumeric));
    let call = |(at, start): (usize, &str)| {
        let (id, rest) = code[at + start.len()..].trim_start().strip_prefix('"')?.split_once('"')?;
        Some((id.to_owned(), arguments(rest)))
    };
    macros.filter_map(call).collect()
}

/// The name after each comma, up to the bracket that closes the call.
fn arguments(text: &str) -> BTreeSet<String> {
    let (mut names, mut depth, mut rest) = (BTreeSet::new(), 0, text.chars());
    while let Some(c) = rest.next() {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 0 => {
                let name =
                    rest.as_str().trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_');
                names.extend(Some(String::from_iter(name)).filter(|name| !name.is_empty()));
            }
            '"' => {
                while let Some(inner) = rest.next().filter(|inner| *inner != '"') {
                    rest.by_ref().take(usize::from(inner == '\\')).for_each(drop);
                }
            }
            '\'' if rest.as_str().starts_with('\\') => rest.by_ref().take(3).for_each(drop),
            '\'' if rest.clone().nth(1) == Some('\'') => rest.by_ref().take(2).for_each(drop),
            _ => {}
        }
    }
    names
}

/// The lines of Rust that have a string, by each of their words.
pub(super) struct Strings(HashMap<String, Vec<std::rc::Rc<str>>>);

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2)
}

impl Strings {
    pub(super) fn of(sources: &[String]) -> Self {
        let mut lines = HashMap::<_, Vec<_>>::new();
        for source in sources {
            let joined = String::from_iter(source.split("\\\n").map(str::trim_start));
            for line in joined.lines().filter(|line| line.contains('"')) {
                let line = std::rc::Rc::<str>::from(line.replace("\\\"", "\"").replace("\\n", "\n"));
                words(&line).for_each(|word| lines.entry(word.to_owned()).or_default().push(line.clone()));
            }
        }
        Self(lines)
    }

    pub(super) fn have(&self, text: &str) -> bool {
        text.lines().all(|piece| match words(piece).max_by_key(|word| word.len()) {
            Some(word) => self.0.get(word).is_some_and(|lines| lines.iter().any(|line| line.contains(piece))),
            None => true,
        })
    }
}
