//! Builds and tests a Rust plugin with cargo.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::program::Program;
use crate::{Error, Result};

/// Names a toolchain's folder, where rustup does not have it.
const TOOLCHAIN: &str = "PALISADE_WASM_TOOLCHAIN";
const INSTALL: &str = "rustup default stable";
const CARGO: Program = Program { name: "cargo", install: INSTALL };
const RUSTC: Program = Program { name: "rustc", install: INSTALL };

/// What a Rust plugin is compiled for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// Its imports are exactly its capabilities.
    #[default]
    Unknown,
    /// Its standard library has WASI's clock, random numbers and files.
    Wasip2,
}

impl Target {
    fn triple(self) -> &'static str {
        match self {
            Self::Unknown => "wasm32-unknown-unknown",
            Self::Wasip2 => "wasm32-wasip2",
        }
    }
}

/// One line of cargo's JSON.
#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

fn command(program: &Program, folder: &Path) -> Result<Command> {
    let Some(toolchain) = std::env::var_os(TOOLCHAIN).filter(|value| !value.is_empty()) else {
        return Ok(program.command(folder, None::<&str>));
    };
    let tools = std::path::absolute(&toolchain).map_err(Error::io(&toolchain))?.join("bin");
    if palisade_platform::program::at(tools.join(program.name)).is_none() {
        return Err(Error::invalid(&tools, format!("it has no {}; check {TOOLCHAIN}", program.name)));
    }
    let mut command = program.command(folder, Some(&tools));
    command.env("RUSTC", tools.join("rustc")).env("RUSTDOC", tools.join("rustdoc"));
    Ok(command)
}

fn cargo(folder: &Path, verb: &str, offline: bool) -> Result<Command> {
    let mut command = command(&CARGO, folder)?;
    command.arg(verb).args(offline.then_some("--offline"));
    Ok(command)
}

/// Returns the path of the module.
pub(crate) fn build(folder: &Path, target: Target, offline: bool) -> Result<PathBuf> {
    let triple = target.triple();
    // Cargo would say so too, but only among many errors, after compiling the macros.
    let library =
        RUSTC.run(command(&RUSTC, folder)?.args(["--print", "target-libdir", "--target", triple]))?;
    if !Path::new(library.trim()).is_dir() {
        return Err(Error::Missing {
            what: format!("Rust's {triple}"),
            install: format!("rustup target add {triple}"),
        });
    }
    let arguments = ["--release", "--lib", "--target", triple, "--message-format=json-render-diagnostics"];
    let messages = CARGO.run(cargo(folder, "build", offline)?.args(arguments))?;
    let manifest = folder.join("Cargo.toml");
    let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok());
    let mut files =
        artifacts.filter(|built| built.manifest_path == manifest).flat_map(|built| built.filenames);
    files
        .find(|file| file.extension().is_some_and(|kind| kind == "wasm"))
        .ok_or_else(|| Error::invalid(&manifest, r#"it needs `crate-type = ["cdylib"]` under [lib]"#))
}

pub(crate) fn test(folder: &Path, offline: bool) -> Result<()> {
    CARGO.run(cargo(folder, "test", offline)?.stdout(std::io::stderr())).map(drop)
}
