//! What a plugin can ask the host to do. The audit log records these as they are.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use crate::{Capability, Effect};

/// Where a path leads once its symlinks are followed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// In the workspace, at this relative path.
    Path(#[serde(serialize_with = "lossy")] PathBuf),
    /// In the workspace, but among Palisade's own config, data or cache.
    Reserved(#[serde(serialize_with = "lossy")] PathBuf),
    /// Out of the workspace. This is the path as it was given.
    Outside(String),
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// One use of a capability.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action<'a> {
    /// Open a file for reading.
    Read(&'a Target),
    /// Create or replace a file.
    Write(&'a Target),
    /// List a folder's tree.
    Walk(&'a Target),
    /// Search the files under a path.
    Search(&'a Target),
    /// Start a program: its name, then its arguments.
    Spawn(&'a [String]),
    /// Keep a process past the call, under this name.
    Keep(&'a str),
    /// Take up a kept process.
    Attach {
        /// What it was kept as.
        name: &'a str,
        /// Whether the call has all the authority that the process has.
        covered: bool,
    },
    /// List the kept processes.
    ListKept,
}

impl Action<'_> {
    pub(crate) fn needs(self) -> (Capability, Effect) {
        match self {
            Self::Read(_) | Self::Walk(_) | Self::Search(_) => (Capability::Workspace, Effect::Read),
            Self::Write(_) => (Capability::Workspace, Effect::Write),
            Self::Spawn(_) | Self::Keep(_) | Self::Attach { .. } | Self::ListKept => {
                (Capability::Process, Effect::Execute)
            }
        }
    }
}
