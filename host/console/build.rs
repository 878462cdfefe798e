//! Lists the files under `web/`, so that they are embedded without a list to keep by hand.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=web");
    let web = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("web");
    let mut list = String::from("&[\n");
    for entry in WalkDir::new(&web).sort_by_file_name() {
        let entry = entry?;
        // An editor's leftovers are not the console's, and the page is served in a language.
        let Some(media_type) = media_type(entry.path()) else { continue };
        let path = format!("/{}", entry.path().strip_prefix(&web)?.display()).replace('\\', "/");
        let bytes = format!("include_bytes!({:?})", entry.path());
        writeln!(list, "File {{ path: {path:?}, media_type: {media_type:?}, bytes: {bytes} }},")?;
    }
    list.push(']');
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), list)?)
}

fn media_type(path: &Path) -> Option<&'static str> {
    Some(match path.extension()?.to_str()? {
        "css" => "text/css; charset=utf-8",
        "gz" => "application/gzip",
        "js" => "text/javascript; charset=utf-8",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        _ => return None,
    })
}
