//! What goes with the binary: its man page and completions, the manual, the licences and a sample policy.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::programs::{cargo, run};

pub(crate) const SBOM: &str = "sbom.cdx.json";
pub(crate) const LICENCES: &str = "third-party-licences.txt";
/// The files that are the packages' alone.
pub(crate) const PACKAGE: &str = "host/release/package";

pub(crate) fn metadata() -> Result<String> {
    run(&mut cargo(&["metadata", "--format-version=1"]))
}

pub(crate) fn sbom(metadata: &str) -> Result<Vec<u8>> {
    let (lock, index) = (fs::read_to_string("Cargo.lock")?, fs::read_to_string("plugins/built/index.json")?);
    Ok(serde_json::to_vec_pretty(&palisade_release::sbom(metadata, &lock, &index)?)?)
}

pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, bytes)).with_context(|| format!("cannot write {}", path.display()))
}

/// Fills a prefix, such as `usr`, with all that every Unix system gets.
pub(crate) fn lay_out(binary: &Path, prefix: &Path, metadata: &str, licences: &str) -> Result<()> {
    fs::create_dir_all(prefix.join("bin"))?;
    fs::copy(binary, prefix.join("bin/palisade"))
        .with_context(|| format!("cannot copy {}", binary.display()))?;
    let share = prefix.join("share");
    for (path, arguments) in [
        ("man/man1/palisade.1", &["man"][..]),
        ("bash-completion/completions/palisade", &["completions", "bash"]),
        ("fish/vendor_completions.d/palisade.fish", &["completions", "fish"]),
        ("zsh/site-functions/_palisade", &["completions", "zsh"]),
    ] {
        write(&share.join(path), run(Command::new(binary).args(arguments))? + "\n")?;
    }
    run(Command::new("gzip").arg("-9n").arg(share.join("man/man1/palisade.1")))?;

    let doc = share.join("doc/palisade");
    for entry in walkdir::WalkDir::new("docs") {
        let entry = entry?;
        if entry.file_type().is_file() {
            write(&doc.join(entry.path()), fs::read(entry.path())?)?;
        }
    }
    for name in ["README.md", "LICENSE"] {
        write(&doc.join(name), fs::read(name)?)?;
    }
    write(&doc.join("examples/policy.toml"), fs::read(Path::new(PACKAGE).join("policy.toml"))?)?;
    write(&doc.join(SBOM), sbom(metadata)?)?;
    write(&doc.join(LICENCES), licences)
}
