//! Holds the project to `.ci/budget.toml`.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

#[derive(Deserialize)]
struct Budget {
    lock_crates: usize,
    component_bytes: usize,
    catalogue_component_bytes: usize,
    connector_bytes: usize,
    reader_bytes: usize,
    core: Core,
}

#[derive(Deserialize)]
struct Core {
    lines: usize,
    other_systems: Vec<String>,
    dependencies: BTreeMap<String, BTreeSet<String>>,
}

fn load<T: serde::de::DeserializeOwned>(path: &str) -> T {
    toml::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn budget() -> Budget {
    load(".ci/budget.toml")
}

/// The files at or under a path, each up to its test module, which clippy keeps code from following.
fn sources(path: &Path) -> BTreeMap<PathBuf, String> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    [(path.to_owned(), text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())].into()
}

/// The first name after each `prefix::`, or all the names in the list that is there.
fn named<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
    let names = |rest: &'a str| match rest.strip_prefix("::") {
        Some(list) if list.starts_with('{') => list.split(';').next().unwrap().split(is_apart).collect(),
        Some(path) if !path.starts_with('*') => Vec::from_iter(path.split(is_apart).next()),
        _ => panic!("`{prefix}{rest:.20}` hides which modules are used"),
    };
    let uses = text.split(prefix).skip(1);
    // In the platform crate, `crate` is also in `pub(crate)` and in comments.
    uses.filter(|rest| prefix != "crate" || rest.starts_with("::"))
        .flat_map(names)
        .filter(|name| !name.is_empty())
        .collect()
}

/// The files of the platform crate that these name, and that those name in turn.
fn platform_files(core: &BTreeMap<PathBuf, String>, other_systems: &[String]) -> BTreeMap<PathBuf, String> {
    let root = Path::new("host/platform/src");
    let mut all = sources(root);
    for file in other_systems {
        assert!(all.remove(&root.join(file)).is_some(), "there is no {file}");
    }
    let mut pending = Vec::from_iter(core.values().flat_map(|text| named(text, "palisade_platform")));
    pending.push("lib");
    let mut used = BTreeMap::new();
    while let Some(module) = pending.pop() {
        let folder = root.join(module);
        for (path, text) in all.iter().filter(|(path, _)| path.with_extension("").starts_with(&folder)) {
            if used.insert(path.clone(), text.clone()).is_none() {
                pending.extend(named(text, "crate"));
            }
        }
    }
    used
}

/// The names in every table of dependencies but the tests', those for one platform included.
fn dependencies(manifest: &toml::Table) -> BTreeSet<String> {
    let table = |name| manifest.get(name).and_then(toml::Value::as_table).into_iter().flatten();
    let own = table("dependencies").chain(table("build-dependencies")).map(|(name, _)| name.clone());
    own.chain(table("target").flat_map(|(_, target)| dependencies(target.as_table().unwrap()))).collect()
}

#[test]
fn the_trusted_core_stays_small_enough_to_audit() {
    let Core { lines: most, other_systems, dependencies } = budget().core;
    let core = dependencies.keys().flat_map(|name| sources(format!("host/{name}/src").as_ref())).collect();
    let platform = platform_files(&core, &other_systems);
    let lines = |files: &BTreeMap<_, String>| files.values().map(|text| text.lines().count()).sum::<usize>();
    let found = lines(&core) + lines(&platform);
    println!("{found} lines, of which {} are in {:?}", lines(&platform), platform.keys());
    assert!(found <= most && most <= 15_000, "{found} lines, and the budget is {most}");
}

#[test]
fn a_platform_module_is_counted_once_the_core_names_it() {
    let counted = |text: &str| {
        let files = platform_files(&[(PathBuf::new(), text.to_owned())].into(), &["names.rs".to_owned()]);
        Vec::from_iter(files.keys().map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()))
    };
    assert_eq!(counted("palisade_platform::WINDOWS"), ["lib.rs"]);
    assert_eq!(counted("use palisade_platform::{browser, signals};"), ["browser.rs", "lib.rs", "signals.rs"]);
    assert_eq!(counted("palisade_platform::child::Apart"), ["child.rs", "lib.rs", "signals.rs", "win32.rs"]);
}

#[test]
fn the_trusted_core_depends_on_exactly_what_is_listed() {
    for (name, allowed) in budget().core.dependencies {
        assert_eq!(dependencies(&load(&format!("host/{name}/Cargo.toml"))), allowed, "{name}");
    }
}

#[test]
fn the_lock_file_stays_within_its_count() {
    let found = load::<toml::Table>("Cargo.lock")["package"].as_array().unwrap().len();
    assert!(found <= budget().lock_crates, "{found} crates");
}

#[test]
fn each_component_stays_within_its_size() {
    for entry in palisade_bundle::index().unwrap().plugins {
        let packed = fs::read(format!("plugins/built/{}.wasm.gz", entry.manifest.name)).unwrap();
        let found = palisade_bundle::unpack(&packed).unwrap().len();
        let most = match entry.manifest.name.as_str() {
            name if palisade_bundle::CORE.contains(&name) => budget().component_bytes,
            "web" => budget().reader_bytes,
            _ => budget().catalogue_component_bytes,
        };
        assert!(found <= most, "{} has {found} bytes", entry.manifest.name);
    }
    for name in palisade_bundle::connectors() {
        let packed = fs::read(format!("plugins/built/connectors/{name}.wasm.gz")).unwrap();
        let found = palisade_bundle::unpack(&packed).unwrap().len();
        assert!(found <= budget().connector_bytes, "{name} has {found} bytes");
    }
}
