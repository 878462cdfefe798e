//! The binary that needs no library but the system's own.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::NAME;
use crate::programs::{cargo, is_installed, run};

pub(crate) fn build(target: &Path, out: &Path) -> Result<PathBuf> {
    let musl = format!("{ARCH}-unknown-linux-musl");
    let triple = if OS == "linux" && can_build_for(&musl)? { musl } else { host()? };
    let mut build = cargo(&["build", "--release", "--package", "palisade", "--target", &triple]);
    // macOS has no static C library, and `.cargo/config.toml` has Windows' flags.
    if OS == "linux" {
        // With a target named, the flag leaves alone the macros, which have to be shared libraries.
        let flags = std::env::var("RUSTFLAGS").unwrap_or_default() + " -C target-feature=+crt-static";
        build.env("RUSTFLAGS", flags).env_remove("CARGO_ENCODED_RUSTFLAGS");
    }
    run(build.env("CARGO_TARGET_DIR", target))?;
    let binary = out.join(format!("{NAME}-{triple}{EXE_SUFFIX}"));
    fs::copy(target.join(&triple).join(format!("release/palisade{EXE_SUFFIX}")), &binary)?;
    Ok(binary)
}

pub(crate) fn host() -> Result<String> {
    run(Command::new("rustc").args(["--print", "host-tuple"]))
}

fn can_build_for(musl: &str) -> Result<bool> {
    let library = run(Command::new("rustc").args(["--print", "target-libdir", "--target", musl]))?;
    Ok(Path::new(&library).is_dir()
        && (is_installed("musl-gcc") || is_installed(&format!("{ARCH}-linux-musl-gcc"))))
}
