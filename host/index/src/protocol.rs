//! What the host and the index's process say to each other. The records are those of `wit/code.wit`, which
//! documents their fields.

#![allow(missing_docs, reason = "the WIT documents the records")]

use std::collections::BTreeMap;
use std::time::SystemTime;

use palisade_platform::fs::{MetadataExt, Status};
pub use palisade_syntax::Capture;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::search::meaning::{Embedded, Embedding};
pub use crate::search::settings::{Count, Fraction};

/// The most results that a query can ask for.
pub const MAX_LIMIT: u32 = 10_000;

/// One line of JSON to the process.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// These are all the files that there are, sorted by path.
    Update(Vec<(String, Stamp)>),
    /// Of those, these have changed.
    Touch(Vec<(String, Stamp)>),
    Ask(Query, Settings),
    Embed(Embedding),
}

/// One line of JSON from it. Any number of `Progress` come before the reply that ends a request.
#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Progress { done: u32, total: u32 },
    Updated(Updated),
    Answer(Value),
    Embedded(Embedded),
    Refusal(Refusal),
}

/// What an update came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Updated {
    pub files: u32,
    /// How many it had to parse.
    pub parsed: u32,
    pub symbols: u64,
    /// How many files each has.
    pub languages: BTreeMap<String, u32>,
    /// The paths that have each.
    pub flaws: BTreeMap<String, Vec<String>>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// Why a query has no answer. Each message names the way out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Limit(String),
    #[error("{0}")]
    Failed(String),
}

/// Differs if a file has been written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp(pub u64);

impl Stamp {
    /// In nanoseconds, how far apart two changes must be to get different times on its file system.
    pub fn tick(file: &Status) -> i64 {
        if file.ctime_nsec() == 0 { 2_000_000_000 } else { 10_000_000 }
    }

    /// One that is so new that a second write could get the same time has another stamp each time.
    pub fn of(file: &Status) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64;
        let changed = file.ctime().wrapping_mul(1_000_000_000).wrapping_add(file.ctime_nsec());
        let unsure = if now.abs_diff(changed) < Self::tick(file).unsigned_abs() { now } else { 0 };
        let parts = [file.ino() as i64, file.size() as i64, file.mtime(), file.mtime_nsec(), changed, unsure];
        Self(xxhash_rust::xxh3::xxh3_64(parts.map(i64::to_le_bytes).as_flattened()))
    }
}

/// The user's, from `[index]` in the config.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The REPL does not build it in the background.
    pub on_demand: bool,
    pub graph: Grapher,
    /// How many symbols a search returns, unless it asks for a number.
    pub results: Count,
    pub words_weight: Fraction,
    pub meaning_weight: Fraction,
    /// How much of a result's worth is its relevance, and not its difference from those before it.
    pub mmr: Fraction,
    /// A folder, a name on the model hub, or with a provider one of its models.
    pub embedding_model: Option<String>,
    pub embedding_provider: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            graph: Grapher::default(),
            on_demand: false,
            results: Count(10),
            words_weight: Fraction(0.6),
            meaning_weight: Fraction(0.4),
            mmr: Fraction(0.8),
            embedding_model: None,
            embedding_provider: None,
        }
    }
}

/// Whose graph answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grapher {
    #[default]
    Palisade,
    Graphify,
}

/// The functions of `wit/code.wit`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    Sources {},
    Outline { path: String, content: Option<String> },
    Find { name: String, limit: u32 },
    Incoming { symbol: Place, limit: u32 },
    Outgoing { symbol: Place, limit: u32 },
    Tests { symbol: Place, limit: u32 },
    Dependencies { path: Option<String>, content: Option<String> },
    Search { query: String, limit: Option<u32> },
    Leads { question: String, limit: u32 },
    Occurrences { language: String, query: String, needles: Vec<String>, limit: u32 },
}

/// The part of a [`Symbol`] that identifies it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub line: u32,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    pub language: String,
    pub lines: u32,
    pub test: bool,
    pub flaw: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub path: String,
    pub line: u32,
    pub name: String,
    pub qualified: String,
    pub kind: String,
    pub first_line: u32,
    pub last_line: u32,
    pub signature: String,
    pub summary: String,
    pub test: bool,
    pub attributes: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub symbol: Symbol,
    pub relation: String,
    pub line: u32,
    pub guess: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependency {
    pub path: String,
    pub line: u32,
    pub name: String,
    pub target: Option<String>,
    pub guess: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub symbol: Symbol,
    pub score: f32,
    pub reasons: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    pub path: String,
    pub score: f32,
    pub reasons: Vec<String>,
    pub symbols: Vec<Hit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occurrence {
    pub path: String,
    pub pattern: u32,
    pub captures: Vec<Capture>,
}
