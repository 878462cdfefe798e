//! What the user has allowed for good in one project.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Document, Result};

/// A set in a JSON file.
#[derive(Debug)]
pub struct Grants<T> {
    document: Document,
    known: Mutex<BTreeSet<T>>,
}

impl<T: Clone + Ord + Serialize + DeserializeOwned> Grants<T> {
    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        let document = Document { path, field: "grants" };
        Ok(Self { known: Mutex::new(document.read()?), document })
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
        let grants = self.document.change(|grants| {
            change(grants);
            Ok(())
        })?;
        *self.known.lock().unwrap_or_else(PoisonError::into_inner) = grants;
        Ok(())
    }
}
