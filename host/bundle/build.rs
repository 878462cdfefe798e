//! Lists the committed components and the connectors' skills, for `include_bytes!` and `include_str!`, and
//! compiles the core tools, which spares each machine the time and the memory of that.

#[path = "src/names.rs"]
mod names;

use std::io::Read;
use std::path::PathBuf;
use std::{env, fs, io};

const BUILT: &str = "../../plugins/built";
const SKILLS: &str = "../../skills/connectors";

fn out(file: &str) -> io::Result<PathBuf> {
    Ok(PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?).join(file))
}

fn include(kind: &str, path: String) -> String {
    format!("include_{kind}!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {:?}))", format!("/{path}"))
}

/// Writes a slice with one entry for each component in a folder.
fn list(file: &str, folder: &str, entry: impl Fn(&str) -> String) -> io::Result<()> {
    let mut entries = Vec::new();
    for found in fs::read_dir(folder)? {
        if let Some(name) = found?.file_name().to_str().and_then(|name| name.strip_suffix(".wasm.gz")) {
            entries.push(format!(
                "({name:?}, {}, {})",
                include("bytes", format!("{folder}/{name}.wasm.gz")),
                entry(name)
            ));
        }
    }
    entries.sort();
    fs::write(out(file)?, format!("&[{}]", entries.join(",")))
}

/// Writes each core tool's native code, and gives the entries of a slice of them.
fn precompile() -> wasmtime::Result<String> {
    // This Cranelift knows one kind of processor.
    if env::var("CARGO_CFG_TARGET_ARCH")? != env::consts::ARCH {
        return Ok(String::new());
    }
    // As in the runtime's engine. Naming the target keeps out the extensions of this machine's processor.
    let mut config = wasmtime::Config::new();
    config.target(&env::var("TARGET")?)?.epoch_interruption(true).generate_address_map(false);
    let (engine, mut entries) = (wasmtime::Engine::new(&config)?, String::new());
    for name in names::CORE {
        let (packed, mut component) = (fs::File::open(format!("{BUILT}/{name}.wasm.gz"))?, Vec::new());
        flate2::read::GzDecoder::new(packed).read_to_end(&mut component)?;
        fs::write(out(name)?, engine.precompile_component(&component)?)?;
        entries += &format!("({name:?}, include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}\"))),");
    }
    Ok(entries)
}

fn main() -> wasmtime::Result<()> {
    println!("cargo::rerun-if-changed={BUILT}");
    fs::write(out("native.rs")?, format!("&[{}]", precompile()?))?;
    list("components.rs", BUILT, |_| String::new())?;
    list("connectors.rs", &format!("{BUILT}/connectors"), |name| {
        let entry = include("str", format!("{BUILT}/connectors/{name}.json"));
        format!("{entry}, {}", include("str", format!("{SKILLS}/{name}/SKILL.md")))
    })?;
    Ok(())
}
