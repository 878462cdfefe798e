//! Lists the files of a scaffold. All but the templates come from the checkout, so none can go stale.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use toml::{Table, Value};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each folder, the scaffolds that get its files, and where they go there.
const FOLDERS: [(&str, &str, &str); 10] = [
    ("host/author/templates/all", "all", ""),
    ("host/author/templates/script", "script", ""),
    ("host/author/templates/rust", "rust", ""),
    ("host/author/templates/python", "python", ""),
    ("host/author/templates/js", "js", ""),
    ("wit", "all", "wit"),
    ("sdk/src", "rust", "sdk/src"),
    ("sdk/macros/src", "rust", "sdk/macros/src"),
    ("sdk/python", "python", ""),
    ("sdk/js", "js", ""),
];

fn read(path: &str) -> Result<Table> {
    println!("cargo::rerun-if-changed=../../{path}");
    Ok(fs::read_to_string(format!("../../{path}"))?.parse()?)
}

fn files(from: &Path, to: &Path) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // What editors, linters and Python leave behind.
        if name.starts_with('.') || name == "__pycache__" {
            continue;
        }
        // Under their own names, these would mean something to git and cargo in this checkout.
        let name = name.trim_end_matches(".in").replace("gitignore", ".gitignore");
        if entry.file_type()?.is_dir() {
            found.extend(files(&entry.path(), &to.join(name))?);
        } else {
            found.push((to.join(name).display().to_string(), fs::read_to_string(entry.path())?));
        }
    }
    Ok(found)
}

/// Writes out what a manifest inherits from the workspace.
fn inherit(table: &mut Table, shared: &Value, workspace: &Value) {
    for (name, value) in table {
        let Value::Table(inner) = value else { continue };
        if inner.contains_key("workspace") {
            *value = shared[name].clone();
            if let Some(Value::String(path)) = value.get_mut("path") {
                *path = path.trim_start_matches("sdk/").to_owned();
            }
        } else {
            inherit(inner, &workspace[if name == "package" { "package" } else { "dependencies" }], workspace);
        }
    }
}

/// The part of our lock file that the SDK can need. Cargo drops the rest of it on the first build.
fn lock() -> Result<String> {
    let mut lock = read("Cargo.lock")?;
    let packages = lock.get_mut("package").and_then(Value::as_array_mut).ok_or("no packages")?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let versioned = |package: &Value| format!("{} {}", text(&package["name"]), text(&package["version"]));
    let (mut pending, mut needed) = (vec!["palisade-sdk".to_owned()], BTreeSet::new());
    while let Some(wanted) = pending.pop() {
        // The lock file adds a version only where a name has several.
        for package in packages.iter().filter(|it| text(&it["name"]) == wanted || versioned(it) == wanted) {
            if needed.insert(versioned(package)) {
                pending.extend(
                    package.get("dependencies").and_then(Value::as_array).into_iter().flatten().map(text),
                );
            }
        }
    }
    packages.retain(|package| needed.contains(&versioned(package)));
    Ok(toml::to_string(&lock)?)
}

fn main() -> Result<()> {
    let mut all = vec![("rust", "Cargo.lock".to_owned(), lock()?)];
    for (from, group, to) in FOLDERS {
        println!("cargo::rerun-if-changed=../../{from}");
        let found = files(&Path::new("../..").join(from), to.as_ref())?;
        all.extend(found.into_iter().map(|(path, text)| (group, path, text)));
    }
    let workspace = &read("Cargo.toml")?["workspace"];
    for path in ["sdk/Cargo.toml", "sdk/macros/Cargo.toml"] {
        let mut manifest = read(path)?;
        manifest.retain(|name, _| !["dev-dependencies", "lints"].contains(&name));
        inherit(&mut manifest, workspace, workspace);
        all.push(("rust", path.to_owned(), toml::to_string(&manifest)?));
    }
    all.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("&{all:?}"))?)
}
