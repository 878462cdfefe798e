//! All that can be wrong with the catalogue. The files are read as they are on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fluent_syntax::ast::{Entry, Expression, InlineExpression, Message, Pattern, PatternElement};
use walkdir::WalkDir;

use super::calls::{Strings, calls};

/// The console's JavaScript uses these, and its own test covers that. `language` is this crate's.
const NOT_THROUGH_THE_MACRO: [&str; 3] = ["console-", "language-", "said-"];
/// Above a sentence whose English no one string has.
const ASSEMBLED: &str = "Assembled.";

/// By `LANGUAGE/NAME.ftl`.
type Files = BTreeMap<String, String>;

fn faults(files: &Files, rust: &[String]) -> Vec<String> {
    let (mut faults, mut languages) = (Vec::new(), BTreeMap::<_, BTreeMap<_, _>>::new());
    for (path, text) in files {
        let (language, name) = path.split_once('/').unwrap();
        let messages = languages.entry(language).or_default();
        for message in read(path, text, &mut faults) {
            let (id, area) = (message.id.name, name.split(['-', '.']).next().unwrap());
            if id.split('-').next() != Some(area) {
                faults.push(format!("{path}: {id} does not start with {area}-"));
            }
            if messages.insert(id, message).is_some() {
                faults.push(format!("{path}: {id} is there twice"));
            }
        }
    }
    let english = &languages["en"];
    for (language, messages) in &languages {
        let missing = english.keys().filter(|id| !messages.contains_key(*id));
        faults.extend(missing.map(|id| format!("{language}: {id} is missing")));
        for (id, message) in messages {
            match english.get(id).map(variables) {
                None => faults.push(format!("{language}: {id} is not in English")),
                Some(wanted) if wanted != variables(message) => {
                    faults.push(format!("{language}: {id} has {:?}, and not {wanted:?}", variables(message)));
                }
                Some(_) => {}
            }
        }
    }
    faults.extend(against_rust(english, rust));
    faults
}

fn read<'a>(path: &str, text: &'a str, faults: &mut Vec<String>) -> Vec<Message<&'a str>> {
    for (index, _) in text.lines().enumerate().filter(|(_, line)| !unicode_normalization::is_nfc(line)) {
        faults.push(format!("{path}:{}: not in NFC", index + 1));
    }
    let (resource, errors) = fluent_syntax::parser::parse(text).map_or_else(|both| both, |all| (all, vec![]));
    for error in errors {
        let line = text.as_bytes()[..error.pos.start].iter().filter(|byte| **byte == b'\n').count() + 1;
        faults.push(format!("{path}:{line}: not Fluent"));
    }
    let message = |entry| match entry {
        Entry::Message(message @ Message { value: Some(_), .. }) if message.attributes.is_empty() => {
            Some(message)
        }
        Entry::Message(Message { id, .. }) | Entry::Term(fluent_syntax::ast::Term { id, .. }) => {
            faults.push(format!("{path}: {} is a term or has attributes, which nothing reads", id.name));
            None
        }
        _ => None,
    };
    resource.body.into_iter().filter_map(message).collect()
}

fn against_rust(english: &BTreeMap<&str, Message<&str>>, rust: &[String]) -> Vec<String> {
    let (mut faults, used) = (Vec::new(), Vec::from_iter(rust.iter().flat_map(|source| calls(source))));
    for (id, given) in &used {
        match english.get(id.as_str()).map(variables) {
            None => faults.push(format!("{id} is used, and not defined")),
            Some(wanted) if wanted != *given => {
                faults.push(format!("{id} is given {given:?}, and not {wanted:?}"))
            }
            Some(_) => {}
        }
    }
    let (used, strings) = (BTreeSet::from_iter(used.iter().map(|(id, _)| id.as_str())), Strings::of(rust));
    for (id, message) in english {
        if !used.contains(id) && !NOT_THROUGH_THE_MACRO.iter().any(|start| id.starts_with(start)) {
            faults.push(format!("{id} is not used"));
        }
        let is_assembled =
            message.comment.iter().flat_map(|comment| &comment.content).any(|line| *line == ASSEMBLED);
        for element in
            message.value.iter().filter(|_| id.starts_with("said-")).flat_map(|value| &value.elements)
        {
            match element {
                PatternElement::TextElement { value } if !is_assembled && !strings.have(value) => {
                    faults.push(format!("{id}: no Rust says {value:?}"));
                }
                PatternElement::Placeable { expression: Expression::Select { .. } } => {
                    faults.push(format!("{id} has a selector, which no sentence can match"));
                }
                _ => {}
            }
        }
    }
    faults
}

/// What is neither a variable nor a literal cannot be resolved, and counts as one that nobody gives.
fn variables(message: &Message<&str>) -> BTreeSet<String> {
    fn of_pattern(pattern: &Pattern<&str>, found: &mut BTreeSet<String>) {
        for element in &pattern.elements {
            let PatternElement::Placeable { expression } = element else { continue };
            let inner = match expression {
                Expression::Inline(inner) => inner,
                Expression::Select { selector, variants } => {
                    variants.iter().for_each(|variant| of_pattern(&variant.value, found));
                    selector
                }
            };
            found.extend(match inner {
                InlineExpression::VariableReference { id } => Some(id.name.to_owned()),
                InlineExpression::StringLiteral { .. } | InlineExpression::NumberLiteral { .. } => None,
                _ => Some("a reference or a function".to_owned()),
            });
        }
    }
    let mut found = BTreeSet::new();
    message.value.iter().for_each(|value| of_pattern(value, &mut found));
    found
}

/// The files below a folder that end so, by their paths within it.
fn below(folder: &Path, ending: &str) -> Files {
    let paths = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let file = |path: std::path::PathBuf| {
        let name = path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
        (name, std::fs::read_to_string(&path).unwrap())
    };
    paths.filter(|path| path.extension().is_some_and(|own| own == ending)).map(file).collect()
}

#[test]
fn every_language_has_every_message_that_is_used_and_no_other() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = below(&own.join("locales"), "ftl");
    let mut rust = below(own.parent().unwrap(), "rs");
    rust.retain(|path, _| !path.starts_with("words/"));
    let languages = BTreeSet::from_iter(files.keys().filter_map(|path| path.split('/').next()));
    assert!(languages.is_superset(&["de", "en", "es", "fr", "ja", "yo", "zh-CN"].into()), "{languages:?}");
    let faults = faults(&files, &Vec::from_iter(rust.into_values()));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_kind_of_fault_is_named() {
    const GOOD: [(&str, &str); 5] = [
        ("en/a.ftl", "a-one = { $count } files\n"),
        ("yo/a.ftl", "a-one = { $count ->\n *[other] fáìlì { $count }\n }\n"),
        ("en/said.ftl", "said-it = The disk { $disk } is full.\n"),
        ("yo/said.ftl", "said-it = { $disk } ti kún.\n"),
        ("rust", "t!(\n\"a-one\", count = f(a, \"\\\",)\", ')'),); print!(\"The disk {} is \\\n  full.\");"),
    ];
    let with = |file: &str, old: &str, new: &str| {
        let mut files = Files::from_iter(GOOD.map(|(name, text)| (name.to_owned(), text.to_owned())));
        files.entry(file.to_owned()).and_modify(|text| *text = text.replacen(old, new, 1));
        let rust = files.remove("rust").unwrap();
        faults(&files, &[rust]).join("; ")
    };
    assert_eq!(with("rust", "", ""), "");
    let cases = [
        (with("yo/said.ftl", "said-it", "# said-it"), "yo: said-it is missing"),
        (with("yo/a.ftl", "", "a-two = x\n"), "yo: a-two is not in English"),
        (with("yo/said.ftl", "$disk", "$dísk"), "yo/said.ftl:1: not Fluent; yo: said-it is missing"),
        (with("yo/said.ftl", "$disk", "$drive"), r#"yo: said-it has {"drive"}, and not {"disk"}"#),
        (with("yo/said.ftl", "", "said-it = x\n"), "yo/said.ftl: said-it is there twice"),
        (with("yo/said.ftl", "ú", "u\u{301}"), "yo/said.ftl:1: not in NFC"),
        (
            with("yo/a.ftl", "", "-term = x\n"),
            "yo/a.ftl: term is a term or has attributes, which nothing reads",
        ),
        (
            with("yo/a.ftl", "", "b-two = x\n"),
            "yo/a.ftl: b-two does not start with a-; yo: b-two is not in English",
        ),
        (with("rust", "t!(", "print!("), "a-one is not used"),
        (with("rust", "", "t!(\"a-new\");"), "a-new is used, and not defined"),
        (with("rust", "count =", "number ="), r#"a-one is given {"number"}, and not {"count"}"#),
        (with("rust", "The disk", "The drive"), r#"said-it: no Rust says "The disk ""#),
    ];
    for (found, expected) in cases {
        assert_eq!(found, expected);
    }
}
