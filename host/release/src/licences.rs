//! The licences of the crates that are shipped, which most of them ask a binary to carry.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use anyhow::Result;
use walkdir::WalkDir;

use crate::crates::Crates;

const NAMES: [&str; 5] = ["COPYING", "COPYRIGHT", "LICEN", "NOTICE", "UNLICENSE"];

/// Each crate with its licence's name, and then each text once, under the crates that have it.
pub fn licences(metadata: &str) -> Result<String> {
    let Crates { packages, shipped, .. } = Crates::read(metadata)?;
    let mut out = "Palisade is built from these crates, unchanged. The source of each is in Palisade's source bundle.\n\n".to_owned();
    let mut texts = BTreeMap::<String, Vec<String>>::new();
    for package in
        packages.iter().filter(|package| package.source.is_some() && shipped.contains(&package.purl()))
    {
        let name = format!("{} {}", package.name, package.version);
        writeln!(out, "{name}: {}", package.license.as_deref().unwrap_or("see its text below"))?;
        // A crate that wraps a C library has that library's licence one folder down.
        for entry in WalkDir::new(package.manifest_path.with_file_name("")).max_depth(2) {
            let entry = entry?;
            let file = entry.file_name().to_string_lossy().to_uppercase();
            if entry.file_type().is_file()
                && !file.ends_with(".RS")
                && NAMES.iter().any(|start| file.starts_with(start))
            {
                let text = String::from_utf8_lossy(&fs::read(entry.path())?).trim().replace("\r\n", "\n");
                texts.entry(text).or_default().push(name.clone());
            }
        }
    }
    for (text, mut names) in texts {
        names.dedup();
        writeln!(out, "\n{:=<80}\n{}\n\n{text}", "", names.join("\n"))?;
    }
    Ok(out)
}
