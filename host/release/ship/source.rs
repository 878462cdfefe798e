//! The source bundle: the last commit, with every crate that it needs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::contents::{SBOM, metadata, sbom};
use crate::programs::{cargo, git, run};
use crate::{NAME, empty};

const VENDORED: &str = r#"
[source.crates-io]
replace-with = "vendored"

[source.vendored]
directory = "vendor"

[net]
offline = true
"#;

pub(crate) fn bundle(out: &Path) -> Result<PathBuf> {
    let changed = git(&["status", "--porcelain", "--untracked-files=no"])
        .context("a bundle is made from a git checkout")?;
    ensure!(changed.is_empty(), "a bundle holds the last commit; commit or stash these first:\n{changed}");
    let (tree, archive) = (out.join(NAME), out.join(format!("{NAME}-source.tar.gz")));
    empty(&tree)?;
    git(&["checkout-index", "--all", &format!("--prefix={}/", tree.display())])?;
    run(
        cargo(&["vendor", "--quiet", "--versioned-dirs", "--respect-source-config"]).arg(tree.join("vendor"))
    )?;
    fs::write(tree.join(".cargo/config.toml"), fs::read_to_string(".cargo/config.toml")? + VENDORED)?;
    fs::copy("docs/air-gap.md", tree.join("BUILDING.md"))?;

    fs::write(tree.join(SBOM), sbom(&metadata()?)?)?;

    // So that a commit gives the same bytes every time.
    let time = format!("--mtime=@{}", git(&["log", "-1", "--format=%ct"])?);
    let same = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--mode=go=rX", &time];
    run(Command::new("tar").args(same).arg("-czf").arg(&archive).arg("-C").arg(out).arg(NAME))?;
    fs::remove_dir_all(tree)?;
    Ok(archive)
}
