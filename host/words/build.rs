//! Finds `locales/LANGUAGE/*.ftl`, so that nobody keeps a list of languages or of files.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=locales");
    let mut tags = names(Path::new("locales"))?;
    tags.sort_by_key(|tag| tag != "en");
    let (mut areas, mut count) = (String::new(), 0);
    for (language, tag) in tags.iter().enumerate() {
        let mut files = BTreeMap::<_, String>::new();
        for name in names(&Path::new("locales").join(tag))?.iter().filter(|name| name.ends_with(".ftl")) {
            let path = format!("/locales/{tag}/{name}");
            let sources = files.entry(name.split(['-', '.']).next().unwrap_or(name).to_owned()).or_default();
            write!(sources, "include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?})),")?;
        }
        for (name, sources) in files {
            writeln!(areas, "Area {{ language: {language}, name: {name:?}, sources: &[{sources}] }},")?;
            count += 1;
        }
    }
    let table = format!(
        "/// English comes first.\npub(crate) const TAGS: &[&str] = &{tags:?};\n\
         static AREAS: [Area; {count}] = [{areas}];\n"
    );
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("areas.rs"), table)?)
}

/// In order, and without what an editor or a file manager hides there.
fn names(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}
