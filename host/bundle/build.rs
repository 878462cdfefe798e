//! Lists the committed components, for `include_bytes!`.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    const BUILT: &str = "../../plugins/built";
    println!("cargo::rerun-if-changed={BUILT}");
    let mut entries = Vec::new();
    for entry in fs::read_dir(BUILT)? {
        if let Some(name) = entry?.file_name().to_str().and_then(|name| name.strip_suffix(".wasm.gz")) {
            let path = format!("/{BUILT}/{name}.wasm.gz");
            entries
                .push(format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?})))"));
        }
    }
    entries.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(out.join("components.rs"), format!("&[{}]", entries.join(",")))
}
