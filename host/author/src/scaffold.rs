//! Writes a new plugin's folder, with the SDK and the WIT that this binary carries.

use std::io::ErrorKind;
use std::path::Path;

use palisade_platform::path::Canonical;

use crate::error::write;
use crate::{Error, Language, Result};

/// Each with the scaffolds that get it, and its path there.
const FILES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// Makes the folder `name` in the current one. `vendor` is where cargo is to find every crate.
pub fn scaffold(name: &str, language: Language, vendor: Option<&Path>) -> Result<()> {
    // Cargo wants the letter, and the manifest the rest.
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
    if name.len() > 48
        || !name.starts_with(|first: char| first.is_ascii_lowercase())
        || !name.bytes().all(allowed)
    {
        return Err(Error::Name(name.to_owned()));
    }
    let (groups, sdk): (&[_], _) = match language {
        Language::Rust => (&["all", "rust"], "sdk/"),
        _ if vendor.is_some() => return Err(Error::OnlyRust("--vendor")),
        Language::Python => (&["all", "script", "python"], "palisade.py"),
        Language::Js => (&["all", "script", "js"], "palisade.js"),
    };
    let config = vendor.map(vendored).transpose()?;

    let folder = Path::new(name);
    std::fs::create_dir(folder).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Error::Exists(folder.to_owned()),
        _ => Error::io(folder)(error),
    })?;
    let files =
        FILES.iter().filter(|(group, ..)| groups.contains(group)).map(|&(_, path, text)| (path, text));
    let written = files.chain(config.as_deref().map(|text| (".cargo/config.toml", text))).try_for_each(
        |(path, text)| {
            let text = text.replace("PLUGIN_NAME", name).replace("PLUGIN_SOURCE", language.source());
            write(&folder.join(path), &text.replace("PLUGIN_SDK", sdk))
        },
    );
    // Half a folder would be in the way of the next try. The first cause is the one to report.
    written.inspect_err(|_| drop(std::fs::remove_dir_all(folder)))
}

fn vendored(folder: &Path) -> Result<String> {
    let real = folder.canonical().map_err(Error::io(folder))?;
    let mut entries = real.read_dir().map_err(Error::io(folder))?.flatten();
    if !entries.any(|entry| entry.path().join(".cargo-checksum.json").exists()) {
        return Err(Error::invalid(
            folder,
            "it has no crates; name the `vendor` folder of the source bundle",
        ));
    }
    let path = toml::Value::from(real.to_string_lossy().as_ref());
    Ok(format!("[source.crates-io]\nreplace-with = \"vendored\"\n\n[source.vendored]\ndirectory = {path}\n"))
}
