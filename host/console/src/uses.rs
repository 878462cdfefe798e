//! Checks the scripts' uses of messages against the English ones.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use palisade_words::Language;
use regex_lite::Regex;
use serde_json::Value;
use walkdir::WalkDir;

use crate::FILES;
use crate::messages::{is_sentence, shapes};

/// An id, and the names of its values.
type Use = (String, BTreeSet<String>);

fn variables(parts: &[Value]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for part in parts.iter().filter(|part| part.is_array()) {
        names.insert(part[0].as_str().unwrap().to_owned());
        for variant in part[1].as_array().into_iter().flatten() {
            names.extend(variables(variant[1].as_array().unwrap()));
        }
    }
    names
}

/// Those of the object whose `{` comes just before this text.
fn keys(text: &str) -> BTreeSet<String> {
    let (mut outermost, mut depth) = (String::new(), 0);
    for character in text.chars() {
        match character {
            '}' if depth == 0 => break,
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ if depth == 0 => outermost.push(character),
            _ => {}
        }
    }
    let keys = outermost.split(',').map(|field| field.split(':').next().unwrap().trim().to_owned());
    keys.filter(|key| !key.is_empty()).collect()
}

/// A call whose id is not written out has the id `?`.
fn uses(source: &str) -> Vec<Use> {
    let call = Regex::new(r#"\bt!?\((?:"([\w-]+)"\s*(?:\)|(,\s*\{)))?"#).unwrap();
    let found = call.captures_iter(source).map(|call| {
        let names = call.get(2).map(|opening| keys(&source[opening.end()..]));
        (call.get(1).map_or("?", |id| id.as_str()).to_owned(), names.unwrap_or_default())
    });
    found.collect()
}

#[test]
fn a_use_is_read_with_the_names_of_its_values() {
    let source =
        r#"at(x); t("a"); t("b", { c, d: f(g, { h: t("e") }), i: j ? k : l }); t(id); t("m", values)"#;
    let found = uses(source).into_iter().map(|(id, names)| format!("{id} {}", String::from_iter(names)));
    assert_eq!(Vec::from_iter(found), ["a ", "b cdi", "e ", "? ", "? "]);
}

#[test]
fn the_scripts_use_the_english_messages_and_no_others_with_their_values() {
    let scripts = FILES.iter().filter(|file| file.path.ends_with(".js"));
    let sources = scripts.map(|file| str::from_utf8(file.bytes).unwrap()).chain([include_str!("page.rs")]);
    let used = BTreeSet::from_iter(sources.flat_map(uses));
    let english = shapes(Language::ENGLISH).into_iter().filter(|(id, _)| !is_sentence(id));
    let defined = BTreeSet::from_iter(english.map(|(id, parts)| (id.to_owned(), variables(&parts))));
    // Those two say less than an approval has to.
    let unused = defined.difference(&used).filter(|(id, _)| id != "need-announced" && id != "need-input");
    assert_eq!(Vec::from_iter(used.difference(&defined)), Vec::<&Use>::new(), "used, and not so in English");
    assert_eq!(Vec::from_iter(unused), Vec::<&Use>::new(), "in English, and not used");
}

#[test]
fn each_sentence_is_still_said_in_those_words() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = ["host/cli/src", "host/serve/src", "skills"]
        .into_iter()
        .flat_map(|folder| WalkDir::new(root.join(folder)));
    let all = String::from_iter(files.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()));
    // A Rust string can go on in the next line.
    let all = Regex::new(r"\\\n *").unwrap().replace_all(&all, "");
    let mut own = shapes(Language::ENGLISH);
    own.retain(|id, _| id.starts_with("console-said-"));
    assert!(!own.is_empty());
    own.retain(|_, parts| {
        !parts.iter().filter_map(Value::as_str).flat_map(str::lines).all(|text| all.contains(text))
    });
    assert_eq!(Vec::from_iter(own.into_keys()), [""; 0]);
}
