//! `cargo plugins`: rebuilds the committed components. With `--check`, fails if any would change.

mod sources;
mod toolchain;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use palisade_bundle::{DESKTOP, Entry, Index};
use palisade_runtime::Manifest;
use palisade_store::Digest;

use toolchain::Toolchain;

/// In the order that the model sees them.
const BUNDLED: &[&str] = &[
    "read",
    "write",
    "edit",
    "list",
    "search",
    "shell",
    "patch",
    "think",
    "tasks",
    "terminal",
    "skill",
    "agents",
    "git",
    "code",
    "context",
    "review",
    "docs",
    "memory",
    "memory-sync",
    "chores",
    "checks",
    "lsp",
    "debug",
    "map",
    "api",
    "report",
    "web",
    "browser",
    DESKTOP,
];
const FIXTURES: [&str; 5] = ["inquirer", "keeper", "plain", "traveller", "unruly"];
/// The web console's plain module, which runs in the browser.
const MARKUP: &str = "palisade-markup";

fn root() -> Result<PathBuf> {
    Ok(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?)
}

fn package(plugin: &str) -> String {
    if FIXTURES.contains(&plugin) { plugin.to_owned() } else { format!("palisade-plugin-{plugin}") }
}

/// The bundled plugins, the fixtures, and each folder of `plugins/connectors`.
fn names() -> Result<Vec<String>> {
    let mut connectors = Vec::new();
    for entry in root()?.join("plugins/connectors").read_dir()? {
        connectors.push(entry?.file_name().to_string_lossy().into_owned());
    }
    connectors.sort();
    Ok(BUNDLED.iter().copied().chain(FIXTURES).map(str::to_owned).chain(connectors).collect())
}

fn packages() -> Result<Vec<String>> {
    Ok(names()?.iter().map(|name| package(name)).chain([MARKUP.to_owned()]).collect())
}

fn settle(path: &Path, value: &impl serde::Serialize, check: bool) -> Result<()> {
    let text = serde_json::to_string_pretty(value)? + "\n";
    if std::fs::read_to_string(path).ok().as_ref() != Some(&text) {
        ensure!(!check, "{} does not match the components; run `cargo plugins`", path.display());
        std::fs::write(path, text)?;
    }
    Ok(())
}

fn settle_wasm(path: &Path, wasm: &[u8], check: bool) -> Result<()> {
    let committed = std::fs::read(path).and_then(|packed| palisade_bundle::unpack(&packed));
    if committed.ok().as_deref() != Some(wasm) {
        ensure!(!check, "{} does not match its source; run `cargo plugins`", path.display());
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        packed.write_all(wasm)?;
        std::fs::write(path, packed.finish()?)?;
    }
    Ok(())
}

#[tokio::main]
async fn main() -> Result<()> {
    let check = match std::env::args().nth(1).as_deref() {
        None => false,
        Some("--check") => true,
        Some(other) => bail!("unknown argument {other}; the only one is --check"),
    };
    let root = root()?;
    let modules = Toolchain::find()?.build(&root, &packages()?)?;

    let mut plugins = Vec::new();
    for name in names()?.iter().map(String::as_str) {
        let module = std::fs::read(modules.join(package(name).replace('-', "_")).with_extension("wasm"))?;
        let component = if name == "plain" {
            palisade_packages::wrap(&module)
        } else {
            palisade_packages::pack(&module).await
        };
        let component = component.with_context(|| format!("cannot pack {name}"))?;
        let folder = match name {
            _ if FIXTURES.contains(&name) => "tests/plugins/built",
            _ if BUNDLED.contains(&name) => "plugins/built",
            _ => "plugins/built/connectors",
        };
        settle_wasm(&root.join(folder).join(format!("{name}.wasm.gz")), &component, check)?;
        println!("{name}: {} bytes", component.len());
        let entry =
            || anyhow::Ok(Entry { digest: Digest::of(&component), manifest: Manifest::of(&component)? });
        if BUNDLED.contains(&name) {
            plugins.extend((name != DESKTOP).then(entry).transpose()?);
        } else if !FIXTURES.contains(&name) {
            settle(&root.join(folder).join(format!("{name}.json")), &entry()?, check)?;
        }
    }

    let markup = std::fs::read(modules.join(MARKUP.replace('-', "_")).with_extension("wasm"))?;
    settle_wasm(&root.join("host/console/web/markup.wasm.gz"), &markup, check)?;

    let index = Index { sources: sources::digest(&root, &packages()?)?, plugins };
    settle(&root.join("plugins/built/index.json"), &index, check)
}

#[test]
fn the_committed_components_were_built_from_the_present_sources() -> Result<()> {
    let present = sources::digest(&root()?, &packages()?)?;
    assert_eq!(palisade_bundle::index()?.sources, present, "the components are stale; run `cargo plugins`");
    Ok(())
}
