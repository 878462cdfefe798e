//! Why a client's files are left as they are.

use std::io;
use std::path::PathBuf;

use crate::NAME;
use crate::block::{BEGIN, END};
use crate::edit::MAX_BYTES;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a client's files are left as they are. "It" is the file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum Error {
    #[error("there is no home folder; set HOME")]
    NoHome,
    #[error("Claude Desktop reads no project's files; leave out --project")]
    NoProjectFiles,
    #[error("nothing is changed, as {} cannot be used", path.display())]
    Unusable { path: PathBuf, source: Box<Self> },
    #[error("it leads out of this project")]
    Outside,
    #[error("it is not a file")]
    NoFile,
    #[error("it is larger than {} MiB", MAX_BYTES >> 20)]
    Large,
    #[error("it is not UTF-8; save it as that")]
    NotUtf8,
    #[error("it is not JSON")]
    NotJson(#[from] jsonc_parser::errors::ParseError),
    #[error("it is not TOML: line {line}: {cause}")]
    NotToml { line: usize, cause: String },
    #[error("it must hold an object")]
    NoTopObject,
    #[error("`{0}` must be an object")]
    NoObject(String),
    #[error("{0} must be a table")]
    NoTable(&'static str),
    #[error("it has a server named {} that is not `palisade mcp serve`; rename or remove that one", NAME)]
    Foreign,
    #[error("it must have one `{}` and then one `{}`, or neither; mend that by hand", BEGIN, END)]
    Marks,
    #[error("its layout cannot be kept; `codex mcp add` rewrites it")]
    Layout,
    #[error("it is read-only")]
    ReadOnly,
    #[error("it belongs to another user")]
    AnotherUsers,
    #[error("another program has just changed it; run this again")]
    Changed,
    #[error(transparent)]
    Io(#[from] io::Error),
}
