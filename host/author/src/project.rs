//! A plugin's folder, whatever its language.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use palisade_platform::path::Canonical;
use palisade_runtime::MAX_COMPONENT_BYTES;

use crate::{Error, Result, Target, rust, script};

/// What a plugin is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are names")]
pub enum Language {
    Rust,
    Python,
    Js,
}

impl Language {
    /// The file that a scaffold's tools are in.
    pub fn source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::Python => "plugin.py",
            Self::Js => "plugin.js",
        }
    }
}

/// The sources of one plugin.
pub struct Project {
    folder: PathBuf,
    language: Language,
    offline: bool,
}

impl Project {
    /// `offline` keeps cargo from the network. The other tools never use it.
    pub fn open(folder: &Path, offline: bool) -> Result<Self> {
        let folder = folder.canonical().map_err(Error::io(folder))?;
        let signs =
            [("plugin.py", Language::Python), ("plugin.js", Language::Js), ("Cargo.toml", Language::Rust)];
        match signs.into_iter().find(|(file, _)| folder.join(file).is_file()) {
            Some((_, language)) => Ok(Self { folder, language, offline }),
            None => Err(Error::NoProject(folder)),
        }
    }

    /// Returns a module or component that is yet to be packed. The tools print to stderr.
    pub fn compile(&self, target: Target) -> Result<Vec<u8>> {
        let scratch = tempfile::tempdir().map_err(Error::io(std::env::temp_dir()))?;
        let mut output = scratch.path().join("built.wasm");
        match self.language {
            Language::Rust => output = rust::build(&self.folder, target, self.offline)?,
            _ if target != Target::default() => return Err(Error::OnlyRust("--wasip2")),
            Language::Python => script::build_python(&self.folder, scratch.path(), &output)?,
            Language::Js => script::build_js(&self.folder, scratch.path(), &output)?,
        }
        component(&output)
    }

    /// Runs the language's own tests, if there are any.
    pub fn test(&self) -> Result<()> {
        match self.language {
            Language::Rust => rust::test(&self.folder, self.offline),
            Language::Python => script::test_python(&self.folder),
            Language::Js => script::test_js(&self.folder),
        }
    }

    /// Writes `NAME.wasm`, so that a REPL that is watching it sees all of the old or all of the new.
    pub fn publish(&self, name: &str, packed: &[u8]) -> Result<()> {
        let path = self.folder.join(format!("{name}.wasm"));
        let write = || {
            // With the usual mode, and not a temp file's.
            let mut file = tempfile::Builder::new().make_in(&self.folder, |path| File::create_new(path))?;
            file.write_all(packed)?;
            Ok(file.persist(&path).map(drop)?)
        };
        write().map_err(Error::io(&path))
    }

    /// What the last build wrote.
    pub fn built(&self) -> Result<Vec<u8>> {
        let entries =
            self.folder.read_dir().map_err(Error::io(&self.folder))?.flatten().map(|entry| entry.path());
        match &Vec::from_iter(entries.filter(|path| path.extension().is_some_and(|kind| kind == "wasm")))[..]
        {
            [only] => component(only),
            [] => Err(Error::invalid(&self.folder, "it has no .wasm file; run `palisade plugin build`")),
            _ => Err(Error::invalid(
                &self.folder,
                "it has several .wasm files; remove those that are not NAME.wasm",
            )),
        }
    }
}

fn component(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_COMPONENT_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(Error::io(path))? > MAX_COMPONENT_BYTES {
        return Err(Error::invalid(path, format!("it is larger than {} MiB", MAX_COMPONENT_BYTES >> 20)));
    }
    Ok(bytes)
}
