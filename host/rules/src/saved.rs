//! Small text files, as editors on any system save them.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use palisade_platform::fs::{MetadataExt, Stat, Status};

const MAX_BYTES: u64 = 1 << 20;

/// Why a file is not used.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Unusable {
    #[error("it is larger than 1 MiB")]
    Large,
    #[error("it is not a plain file")]
    Special,
    #[error("it is a folder, where a file is wanted or no more folders are entered")]
    Folder,
    #[error("it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8")]
    Binary,
    #[error("it leads out of the project")]
    Outside,
    #[error("it leads to a secret file")]
    Secret,
    #[error("{0}")]
    Other(String),
}

impl From<io::Error> for Unusable {
    fn from(error: io::Error) -> Self {
        Self::Other(error.to_string())
    }
}

/// All of a plain file of up to 1 MiB.
pub fn bytes(file: File) -> Result<Vec<u8>, Unusable> {
    let kind = file.metadata()?.file_type();
    if !kind.is_file() {
        return Err(if kind.is_dir() { Unusable::Folder } else { Unusable::Special });
    }
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES { Err(Unusable::Large) } else { Ok(bytes) }
}

/// With line feeds alone. A byte-order mark selects UTF-16, and what is not valid becomes U+FFFD.
pub fn text(file: File) -> Result<String, Unusable> {
    let text = encoding_rs::UTF_8.decode(&bytes(file)?).0.replace("\r\n", "\n").replace('\r', "\n");
    if text.contains('\0') { Err(Unusable::Binary) } else { Ok(text) }
}

#[derive(PartialEq)]
struct Stamp([u64; 3], [i64; 2]);

impl Stamp {
    /// `None` for a file so new that a second change could get the same time.
    fn of(found: &Status) -> Option<Self> {
        let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(found.ctime().try_into().ok()?);
        let stamp = Self([found.dev(), found.ino(), found.len()], [found.ctime(), found.ctime_nsec()]);
        (changed.elapsed().ok()? > Duration::from_secs(2)).then_some(stamp)
    }
}

/// What has been made of files or folders, for as long as they stay as they are.
pub(crate) struct Memo<T>(HashMap<PathBuf, (Stamp, T)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Clone> Memo<T> {
    pub(crate) fn get(&mut self, path: &Path, make: impl FnOnce() -> T) -> T {
        let Some(stamp) = path.status().ok().as_ref().and_then(Stamp::of) else { return make() };
        match self.0.get(path) {
            Some((kept, made)) if *kept == stamp => made.clone(),
            _ => {
                let made = make();
                self.0.insert(path.to_owned(), (stamp, made.clone()));
                made
            }
        }
    }
}
