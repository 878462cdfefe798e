//! Whether the user sees changes to files before they are made, and what they are shown.

use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// When a file tool's write reaches the disk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(try_from = "String")]
#[strum(serialize_all = "lowercase")]
pub enum Review {
    /// At once.
    #[default]
    Off,
    /// Once the user has accepted it, which its call waits for.
    Each,
    /// With the others, which the user is shown when the model has finished or needs them on disk.
    Set,
}

/// A change to one file that waits for the user.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Proposal {
    /// Relative to the workspace, or absolute in a further folder.
    pub path: PathBuf,
    /// What the file holds, unless it is new.
    #[serde(skip)]
    pub before: Option<Vec<u8>>,
    /// What it would hold.
    #[serde(skip)]
    pub after: Vec<u8>,
    /// Whether it would be gone instead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removes: bool,
}

impl FromStr for Review {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = |mode: &Self| name.eq_ignore_ascii_case(&mode.to_string());
        [Self::Off, Self::Each, Self::Set].into_iter().find(named).ok_or("review is off, each or set")
    }
}

impl TryFrom<String> for Review {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}
