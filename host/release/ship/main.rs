//! `cargo packages`, `cargo source-bundle` and `cargo static-binary`. Each prints the paths of what it has made.

mod binary;
mod contents;
mod packages;
mod programs;
mod source;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const NAME: &str = concat!("palisade-", env!("CARGO_PKG_VERSION"));

#[derive(Parser)]
#[command(bin_name = "cargo")]
enum Wanted {
    /// Make this system's release files: on Linux the static binary, a .deb and an .rpm
    Packages(packages::Arguments),
    /// Make an archive that builds with no network
    SourceBundle,
    /// Make the one file that needs no library but the system's own
    StaticBinary,
}

fn main() -> Result<()> {
    let wanted = Wanted::parse();
    let target = std::env::var_os("CARGO_TARGET_DIR").map(std::path::absolute).transpose()?;
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;
    let target = target.unwrap_or(std::path::absolute("target")?);
    let out = target.join("dist");
    fs::create_dir_all(&out)?;
    let made = match wanted {
        Wanted::Packages(arguments) => packages::make(arguments, &target, out)?,
        Wanted::SourceBundle => vec![source::bundle(&out)?],
        Wanted::StaticBinary => vec![binary::build(&target, &out)?],
    };
    made.iter().for_each(|path| println!("{}", path.display()));
    Ok(())
}

/// As a flag's value: the folder changes before it is used.
fn absolute(path: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(path)
}

/// Makes the folder anew, without what a run that was cut short has left there.
fn empty(folder: &Path) -> Result<()> {
    let removed = if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) };
    removed
        .and_then(|()| fs::create_dir_all(folder))
        .with_context(|| format!("cannot write {}", folder.display()))
}
