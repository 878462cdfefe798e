//! A local model's files, as the Hugging Face hub lays them out, each read within a limit.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// One of a model's files.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// In the model's folder.
    pub name: &'static str,
    /// A larger one is refused.
    pub max_bytes: u64,
}

/// What kind of model it is, and its sizes.
pub const CONFIG: Part = Part { name: "config.json", max_bytes: 1 << 20 };
/// Its vocabulary.
pub const TOKENIZER: Part = Part { name: "tokenizer.json", max_bytes: 64 << 20 };

/// Why a model cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("cannot read {}: {}; a model's folder needs config.json, tokenizer.json and model.safetensors", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("{} is larger than {} MiB; use a smaller model", .0.name, .0.max_bytes >> 20)]
    TooLarge(Part),
    #[error("there is not enough memory for {}; use a smaller model", .0.name)]
    NoMemory(Part),
    #[error("{} is not valid ({}); download the model again", .0.name, .1)]
    Invalid(Part, String),
    #[error("its type is {found}, and only {kind} is supported, such as {example}")]
    Unsupported { found: Value, kind: &'static str, example: &'static str },
    #[error("the model failed: {0}")]
    Failed(String),
}

/// Without the backtrace that candle can add.
pub fn brief(error: impl Display) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}

impl Error {
    /// While it runs.
    pub fn failed(cause: impl Display) -> Self {
        Self::Failed(brief(cause))
    }
}

impl Part {
    /// No other format of them is read, as a pickle can hold a program.
    pub const fn weights(max_bytes: u64) -> Self {
        Self { name: "model.safetensors", max_bytes }
    }

    /// That it is not what it should be.
    pub fn invalid(self, cause: impl Display) -> Error {
        Error::Invalid(self, brief(cause))
    }

    /// With its size.
    pub fn open(self, folder: &Path) -> Result<(File, u64), Error> {
        let path = folder.join(self.name);
        let unreadable = |error| Error::Unreadable(path.clone(), error);
        // Opening a pipe would never end.
        match path.metadata().map_err(unreadable)? {
            about if !about.is_file() => Err(unreadable(io::Error::other("it is not a file"))),
            about if about.len() > self.max_bytes => Err(Error::TooLarge(self)),
            about => Ok((File::open(&path).map_err(unreadable)?, about.len())),
        }
    }

    /// All of it.
    pub fn read(self, folder: &Path) -> Result<Vec<u8>, Error> {
        let (file, size) = self.open(folder)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize + 1).map_err(|_| Error::NoMemory(self))?;
        let read = file.take(self.max_bytes).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|error| Error::Unreadable(folder.join(self.name), error))
    }

    /// Of one that is JSON.
    pub fn json<T: DeserializeOwned>(self, folder: &Path) -> Result<T, Error> {
        self.parse(&self.read(folder)?)
    }

    /// The same, of one that a model can lack.
    pub fn optional_json<T: DeserializeOwned>(self, folder: &Path) -> Result<Option<T>, Error> {
        folder.join(self.name).exists().then(|| self.json(folder)).transpose()
    }

    fn parse<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, Error> {
        serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).map_err(|error| self.invalid(error))
    }
}

/// The keys of a [`CONFIG`], unless it is of another `kind` of model. `example` names one that is of that.
pub fn config(bytes: &[u8], kind: &'static str, example: &'static str) -> Result<Map<String, Value>, Error> {
    let given: Map<String, Value> = CONFIG.parse(bytes)?;
    match given.get("model_type").filter(|found| *found != kind).cloned() {
        Some(found) => Err(Error::Unsupported { found, kind, example }),
        None => Ok(given),
    }
}

#[test]
fn a_part_is_read_up_to_its_limit_with_or_without_a_mark() {
    let (folder, part) = (tempfile::tempdir().unwrap(), Part { name: "a.json", max_bytes: 5 });
    assert!(part.optional_json::<u32>(folder.path()).unwrap().is_none());
    let saved = |text: &str| {
        std::fs::write(folder.path().join(part.name), text).unwrap();
        part.json::<u32>(folder.path())
    };
    assert_eq!((saved("12345").unwrap(), saved("\u{feff}12").unwrap()), (12345, 12));
    assert!(matches!(saved("123456"), Err(Error::TooLarge(_))));
    assert!(matches!(saved("one"), Err(Error::Invalid(..))));
}
