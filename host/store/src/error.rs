//! What can go wrong with stored files.

use std::io;
use std::path::{Path, PathBuf};

/// The result of anything that touches the store.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with the file that it concerns.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("cannot {verb} {}", path.display())]
    Io { verb: &'static str, path: PathBuf, source: io::Error },
    #[error("{} is in use by another Palisade; close that one, or start a new session", .0.display())]
    InUse(PathBuf),
    #[error("{} does not start like a {format} log", path.display())]
    Foreign { path: PathBuf, format: &'static str },
    #[error("{} has format version {found}, which needs a newer Palisade", path.display())]
    Newer { path: PathBuf, found: u32 },
    #[error("{} has a line of more than {} MiB; remove that line, or the file", .0.display(), crate::log::MAX_LINE_BYTES >> 20)]
    LongLine(PathBuf),
}

impl Error {
    pub(crate) fn io(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { verb, path: path.to_owned(), source }
    }
}
