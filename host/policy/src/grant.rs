//! The ceilings that a call's authority is cut from.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A kind of thing that a tool can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Reads files or services.
    Read,
    /// Changes files in the workspace.
    Write,
    /// Starts processes.
    Execute,
    /// Reaches other machines, or this one's servers.
    External,
}

/// The most that a tool can do, as it declares.
pub type Effects = BTreeSet<Effect>;

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Execute => "execute",
            Self::External => "external",
        })
    }
}

/// A WIT package that the host lends to plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Capability {
    /// The project's files.
    Workspace,
    /// Sandboxed programs.
    Process,
}

impl Capability {
    /// Its package's name under `palisade:`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Workspace => "workspace",
            Self::Process => "process",
        }
    }

    /// The capability with that name, if this version has it.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Workspace, Self::Process].into_iter().find(|capability| capability.name() == name)
    }
}

/// What one plugin has been given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grant {
    /// The capabilities that it may use.
    pub capabilities: BTreeSet<Capability>,
}

/// The user's ceiling for a whole session.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// Nothing in the workspace changes. Commands see it read-only, and have no network.
    Restricted,
    /// Edits and sandboxed commands in the workspace need no approval; each new host does.
    #[default]
    Standard,
    /// Nothing is asked. Hosts are open, and the rest of the fence stands.
    Trusted,
}

impl Profile {
    pub(crate) fn allows(self, effect: Effect) -> bool {
        match self {
            Self::Restricted => matches!(effect, Effect::Read | Effect::Execute),
            Self::Standard | Self::Trusted => true,
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Restricted => "restricted",
            Self::Standard => "standard",
            Self::Trusted => "trusted",
        })
    }
}

impl FromStr for Profile {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        [Self::Restricted, Self::Standard, Self::Trusted]
            .into_iter()
            .find(|profile| name.eq_ignore_ascii_case(&profile.to_string()))
            .ok_or("the profiles are restricted, standard and trusted")
    }
}
