//! What the user has allowed for good in one project.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, files};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<G> {
    version: u32,
    grants: G,
}

/// A set in a JSON file.
#[derive(Debug)]
pub struct Grants<T> {
    path: PathBuf,
    known: Mutex<BTreeSet<T>>,
}

fn read<T: Ord + DeserializeOwned>(path: &Path) -> Result<BTreeSet<T>> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeSet::new()),
        read => read.map_err(Error::io("read", path))?,
    };
    let unreadable = |error: serde_json::Error| Error::io("read", path)(error.into());
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    match serde_json::from_slice::<Stored<serde_json::Value>>(text).map_err(unreadable)? {
        Stored { version, .. } if version > VERSION => {
            Err(Error::Newer { path: path.to_owned(), found: version })
        }
        Stored { grants, .. } => serde_json::from_value(grants).map_err(unreadable),
    }
}

impl<T: Clone + Ord + Serialize + DeserializeOwned> Grants<T> {
    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        Ok(Self { known: Mutex::new(read(&path)?), path })
    }

    /// All of them.
    pub fn all(&self) -> BTreeSet<T> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Adds one.
    pub fn add(&self, grant: T) -> Result<()> {
        self.change(|grants| grants.extend([grant]))
    }

    /// Changes the file as it is now, since another Palisade may have added to it.
    pub fn change(&self, change: impl FnOnce(&mut BTreeSet<T>)) -> Result<()> {
        let mut grants = read(&self.path)?;
        change(&mut grants);
        let text = serde_json::to_vec_pretty(&Stored { version: VERSION, grants: &grants });
        files::replace_file(
            &self.path,
            &text.map_err(|error| Error::io("write", &self.path)(error.into()))?,
        )?;
        *self.known.lock().unwrap_or_else(PoisonError::into_inner) = grants;
        Ok(())
    }
}
