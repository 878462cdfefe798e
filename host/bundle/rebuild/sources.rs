//! One hash of all that the components are built from, so that a machine with no Wasm target can
//! still tell that they are stale.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use palisade_store::Digest;
use serde::Deserialize;

const FOLDERS: [&str; 5] = ["wit", "sdk", "plugins", "tests/plugins", "host/markup"];
const KINDS: [&str; 5] = ["js", "rs", "sh", "toml", "wit"];

#[derive(Deserialize)]
struct Lock {
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    version: String,
    #[serde(default)]
    dependencies: Vec<String>,
}

pub(crate) fn digest(root: &Path, packages: &[String]) -> Result<Digest> {
    let mut facts = BTreeSet::new();
    for folder in FOLDERS {
        add_files(root, Path::new(folder), &mut facts)?;
    }

    let lock: Lock = toml::from_str(&std::fs::read_to_string(root.join("Cargo.lock"))?)?;
    let mut pending: Vec<&String> = packages.iter().collect();
    while let Some(wanted) = pending.pop() {
        for Locked { name, version, dependencies } in &lock.package {
            // The lock file adds a version only where a name has several.
            let versioned = format!("{name} {version}");
            if (wanted == name || *wanted == versioned) && facts.insert(versioned) {
                pending.extend(dependencies);
            }
        }
    }

    let manifest: toml::Table = std::fs::read_to_string(root.join("Cargo.toml"))?.parse()?;
    facts.insert(manifest["profile"]["plugin"].to_string());
    facts.insert(crate::toolchain::VERSION.to_owned());
    Ok(Digest::of(Vec::from_iter(facts).join("\n").as_bytes()))
}

fn add_files(root: &Path, folder: &Path, facts: &mut BTreeSet<String>) -> Result<()> {
    for entry in std::fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            add_files(root, &path, facts)?;
        } else if path.extension().is_some_and(|kind| KINDS.iter().any(|own| kind == *own)) {
            facts.insert(format!("{} {}", path.display(), Digest::of(&std::fs::read(entry.path())?)));
        }
    }
    Ok(())
}
