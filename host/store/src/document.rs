//! One value in a versioned JSON file, which several processes can change.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::{Error, Result, files};

const VERSION: u32 = 1;

/// The `version` of a JSON object, if it is above the `known` one. The rest can have any shape.
pub fn newer_version(text: &str, known: u32) -> Option<u32> {
    let fields: BTreeMap<&str, &RawValue> = serde_json::from_str(text).ok()?;
    fields.get("version")?.get().parse().ok().filter(|&found| found > known)
}

/// A file that holds `{"version": 1, FIELD: VALUE}`.
#[derive(Clone, Debug)]
pub struct Document {
    /// Where it is.
    pub path: PathBuf,
    /// What its value is called.
    pub field: &'static str,
}

impl Document {
    /// The default if there is no file.
    pub fn read<T: Default + DeserializeOwned>(&self) -> Result<T> {
        let bytes = match std::fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(T::default()),
            read => read.map_err(Error::io("read", &self.path))?,
        };
        let text = files::utf8(&bytes).map_err(Error::io("read", &self.path))?;
        let unreadable = |error: serde_json::Error| Error::io("read", &self.path)(error.into());
        // As `text` wrote it, its version is known without a first pass over the whole.
        let own = text.strip_prefix(&self.opening()).and_then(|rest| rest.strip_suffix("}\n"));
        if let Some(Ok(value)) = own.map(serde_json::from_str) {
            return Ok(value);
        }
        let fields: BTreeMap<&str, &RawValue> = serde_json::from_str(&text).map_err(unreadable)?;
        let field = |name| fields.get(name).map_or("null", |value| value.get());
        match serde_json::from_str(field("version")).map_err(unreadable)? {
            found if found > VERSION => Err(Error::Newer { path: self.path.clone(), found }),
            _ => serde_json::from_str(field(self.field)).map_err(unreadable),
        }
    }

    /// Changes the value as it is now, while no other process does. An error leaves the file alone.
    pub fn change<T: Default + Serialize + DeserializeOwned>(
        &self,
        change: impl FnOnce(&mut T) -> io::Result<()>,
    ) -> Result<T> {
        files::create_parent(&self.path)?;
        let lock = std::fs::File::create(self.path.with_extension("lock"));
        let _held =
            lock.and_then(|file| file.lock().map(|()| file)).map_err(Error::io("lock", &self.path))?;
        let mut value = self.read()?;
        change(&mut value).map_err(Error::io("write", &self.path))?;
        files::replace_file(&self.path, self.text(&value)?.as_bytes()).map(|()| value)
    }

    /// What the file holds when it has this value.
    pub fn text(&self, value: &impl Serialize) -> Result<String> {
        let value =
            serde_json::to_string(value).map_err(|error| Error::io("write", &self.path)(error.into()))?;
        Ok(format!("{}{value}}}\n", self.opening()))
    }

    fn opening(&self) -> String {
        format!("{{\"version\":{VERSION},\"{}\":", self.field)
    }
}
