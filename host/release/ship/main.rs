//! `cargo source-bundle` and `cargo static-binary`. Each prints the path of what it has made.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

const NAME: &str = concat!("palisade-", env!("CARGO_PKG_VERSION"));
const VENDORED: &str = r#"
[source.crates-io]
replace-with = "vendored"

[source.vendored]
directory = "vendor"

[net]
offline = true
"#;

fn run(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments).arg("--locked");
    command
}

fn main() -> Result<()> {
    let target = std::env::var_os("CARGO_TARGET_DIR").map(std::path::absolute).transpose()?;
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;
    let target = target.unwrap_or(std::path::absolute("target")?);
    fs::create_dir_all(target.join("dist"))?;
    let made = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [what] if what == "source" => source_bundle(&target.join("dist"))?,
        [what] if what == "static" => static_binary(&target)?,
        _ => bail!("`cargo source-bundle` and `cargo static-binary` take no arguments"),
    };
    println!("{}", made.display());
    Ok(())
}

fn source_bundle(out: &Path) -> Result<PathBuf> {
    let git = |arguments: &[&str]| run(Command::new("git").args(arguments));
    let changed = git(&["status", "--porcelain", "--untracked-files=no"])
        .context("a bundle is made from a git checkout")?;
    ensure!(changed.is_empty(), "a bundle holds the last commit; commit or stash these first:\n{changed}");
    let (tree, archive) = (out.join(NAME), out.join(format!("{NAME}-source.tar.gz")));
    if tree.exists() {
        fs::remove_dir_all(&tree)?;
    }
    git(&["checkout-index", "--all", &format!("--prefix={}/", tree.display())])?;
    run(
        cargo(&["vendor", "--quiet", "--versioned-dirs", "--respect-source-config"]).arg(tree.join("vendor"))
    )?;
    fs::write(tree.join(".cargo/config.toml"), fs::read_to_string(".cargo/config.toml")? + VENDORED)?;
    fs::copy("docs/air-gap.md", tree.join("BUILDING.md"))?;

    let metadata = run(&mut cargo(&["metadata", "--format-version=1"]))?;
    let (lock, index) = (fs::read_to_string("Cargo.lock")?, fs::read_to_string("plugins/built/index.json")?);
    fs::write(
        tree.join("sbom.cdx.json"),
        serde_json::to_vec_pretty(&palisade_release::sbom(&metadata, &lock, &index)?)?,
    )?;

    // So that a commit gives the same bytes every time.
    let time = format!("--mtime=@{}", git(&["log", "-1", "--format=%ct"])?);
    let same = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--mode=go=rX", &time];
    run(Command::new("tar").args(same).arg("-czf").arg(&archive).arg("-C").arg(out).arg(NAME))?;
    fs::remove_dir_all(tree)?;
    Ok(archive)
}

fn static_binary(target: &Path) -> Result<PathBuf> {
    let architecture = std::env::consts::ARCH;
    ensure!(cfg!(target_os = "linux"), "a static binary is built on Linux");
    let musl = format!("{architecture}-unknown-linux-musl");
    let library = run(Command::new("rustc").args(["--print", "target-libdir", "--target", &musl]))?;
    let has_compiler = ["musl-gcc".to_owned(), format!("{architecture}-linux-musl-gcc")]
        .iter()
        .any(|name| Command::new(name).arg("--version").output().is_ok());
    let triple = if Path::new(&library).is_dir() && has_compiler {
        musl
    } else {
        format!("{architecture}-unknown-linux-gnu")
    };

    // With a target named, the flag leaves alone the macros, which have to be shared libraries.
    let flags = std::env::var("RUSTFLAGS").unwrap_or_default() + " -C target-feature=+crt-static";
    let mut build = cargo(&["build", "--release", "--package", "palisade", "--target", &triple]);
    run(build.env("RUSTFLAGS", flags).env_remove("CARGO_ENCODED_RUSTFLAGS").env("CARGO_TARGET_DIR", target))?;
    let binary = target.join(format!("dist/{NAME}-{triple}"));
    fs::copy(target.join(&triple).join("release/palisade"), &binary)?;
    Ok(binary)
}
