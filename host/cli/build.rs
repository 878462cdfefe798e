//! Has the linker make a release build cheap to bring into memory. docs/performance.md has the figures.

use std::env::var;
use std::path::Path;
use std::process::Command;

const HOT: &str = include_str!("hot.txt");

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=host/cli/hot.txt");
    let is = |name: &str, value: &str| var(name).is_ok_and(|found| found == value);
    // Other linkers may not know these options, and mold reads no such script.
    let chosen_linker = var("RUSTC_LINKER").or(var("MOLD_PATH")).is_ok()
        || var("CARGO_ENCODED_RUSTFLAGS")
            .is_ok_and(|flags| flags.contains("use-ld") || flags.contains("linker"));
    let native = ["HOST", "TARGET"].iter().all(|name| is(name, "x86_64-unknown-linux-gnu"));
    if !is("PROFILE", "release") || !native || chosen_linker {
        return Ok(());
    }

    let path = Path::new(&var("OUT_DIR").map_err(std::io::Error::other)?).join("hot.ld");
    std::fs::write(&path, script())?;
    println!("cargo::rustc-link-arg-bins=-T{}", path.display());
    if glibc_minor().is_some_and(|minor| minor >= 36) {
        // Each start reads the relocations, which this makes a hundredth of their size. An older glibc cannot.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    Ok(())
}

/// Puts the functions that a session runs side by side. A name that matches nothing does no harm.
fn script() -> String {
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in HOT.lines().filter(|line| !line.starts_with('#')) {
        match (line.strip_prefix(' '), files.last_mut()) {
            (Some(function), Some((_, sections))) => *sections += &format!(".text.{function}*\n"),
            _ => files.push((line, String::new())),
        }
    }
    let rules: String = files.iter().map(|(file, sections)| format!("*/{file}-*({sections})\n")).collect();
    format!("SECTIONS {{ .text.hot : {{\n{rules}}} }} INSERT BEFORE .text;\n")
}

fn glibc_minor() -> Option<u32> {
    let said = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    str::from_utf8(&said).ok()?.trim().split('.').nth(1)?.parse().ok()
}
