//! What can go wrong for an author, and reading their files so that it says which.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// For a manifest, a file of cases or a WIT file.
const MAX_TEXT_BYTES: usize = 1 << 20;

/// What this crate's functions return.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a plugin was not made, built or tested.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("{0:?} is no name: use up to 48 lower-case letters, digits, `_` and `-`, with a letter first")]
    Name(String),
    #[error("{0} is there already; choose another name")]
    Exists(PathBuf),
    #[error("{0} has no Cargo.toml, plugin.py or plugin.js; `palisade plugin new` makes a plugin's folder")]
    NoProject(PathBuf),
    #[error("{0} is only for Rust")]
    OnlyRust(&'static str),
    #[error("{what} is not installed; run `{install}`")]
    Missing { what: String, install: String },
    #[error("{0} failed")]
    Failed(String),
    #[error("{path}: {cause}")]
    Invalid { path: PathBuf, cause: String },
    #[error("cannot use {0}")]
    Io(PathBuf, #[source] io::Error),
}

impl Error {
    pub(crate) fn io(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Io(path.as_ref().to_owned(), error)
    }

    pub(crate) fn invalid(path: &Path, cause: impl ToString) -> Self {
        Self::Invalid { path: path.to_owned(), cause: cause.to_string().trim_end().to_owned() }
    }
}

pub(crate) fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(Error::io(path))?;
    file.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Error::invalid(path, format!("it is larger than {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    Ok(palisade_store::utf8(&bytes).map_err(|error| Error::invalid(path, error))?.replace("\r\n", "\n"))
}

/// Its `format` is the version of its keys, and 1 if it has none.
pub(crate) fn read_toml<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read(path)?;
    match text.parse::<toml::Table>().ok().and_then(|table| table.get("format")?.as_integer()) {
        Some(found @ 2..) => {
            Err(Error::invalid(path, format!("it has format {found}, which needs a newer Palisade")))
        }
        _ => toml::from_str(&text).map_err(|error| Error::invalid(path, error)),
    }
}

/// Makes its folders too.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| std::fs::write(path, text)).map_err(Error::io(path))
}
