//! Holds an interface to the list of what earlier releases had, in `tests/samples/promised/`.

use std::collections::BTreeSet;

use serde_json::Value;

/// Each line of the list must be a fact, or a fact's first words. With `PALISADE_FREEZE` set, new facts are then added.
#[track_caller]
pub(crate) fn assert_kept(list: &str, facts: impl IntoIterator<Item = String>) {
    let (path, mut facts) = (format!("tests/samples/promised/{list}.txt"), BTreeSet::from_iter(facts));
    let promised = Vec::from_iter(std::fs::read_to_string(&path).unwrap().lines().map(str::to_owned));
    let is_kept = |line: &String| {
        let next = facts.range(line.clone()..).next();
        next.is_some_and(|fact| fact == line || fact.starts_with(&format!("{line} ")))
    };
    let lost = Vec::from_iter(promised.iter().filter(|line| !is_kept(line)));
    assert!(lost.is_empty(), "{path} has these from a release, and they are gone: {lost:#?}");
    if std::env::var_os("PALISADE_FREEZE").is_some() {
        facts.extend(promised);
        std::fs::write(&path, String::from_iter(facts.iter().map(|fact| format!("{fact}\n")))).unwrap();
    } else {
        assert!(!promised.is_empty(), "{path} is empty");
    }
}

/// The path of each value at any depth, with its type unless it is null. What is in a tool's `schema` is left out.
pub(crate) fn fields(path: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(all) if !path.ends_with(".schema") => {
            let inner = all.iter().flat_map(|(name, field)| fields(&format!("{path}.{name}"), field));
            inner.chain([format!("{path} object")]).collect()
        }
        Value::Array(all) => {
            let items = all.iter().flat_map(|item| fields(&format!("{path}[]"), item));
            items.chain([format!("{path} array")]).collect()
        }
        Value::Object(_) => vec![format!("{path} object")],
        Value::String(_) => vec![format!("{path} string")],
        Value::Number(_) => vec![format!("{path} number")],
        Value::Bool(_) => vec![format!("{path} boolean")],
        Value::Null => vec![path.to_owned()],
    }
}
