//! The ceilings that a call's authority is cut from.

use std::collections::BTreeSet;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use crate::{HostPattern, Pattern, Sent};

/// A kind of thing that a tool can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Effect {
    /// Reads files or services.
    Read,
    /// Changes files in the workspace, or services.
    Write,
    /// Starts processes.
    Execute,
    /// Reaches other machines, or this one's servers.
    External,
}

/// The most that a tool can do, as it declares.
pub type Effects = BTreeSet<Effect>;

/// A WIT package that the host lends to plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Capability {
    /// The project's files.
    Workspace,
    /// Sandboxed programs.
    Process,
    /// The user's git remotes and signing key.
    Git,
    /// Requests to granted hosts.
    Http,
    /// TCP to granted hosts.
    Net,
    /// The memory's files.
    Notes,
    /// The user's secrets, by name.
    Secrets,
    /// The plugin's own keys.
    State,
    /// Subagents.
    Agent,
    /// The index of the project's code.
    Code,
    /// The service that the user has connected.
    Service,
    /// The screen, the mouse and the keyboard.
    Desktop,
}

impl Capability {
    /// Its package's name under `palisade:`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The capability with that name, if this version has it.
    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }
}

/// What one plugin has been given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grant {
    /// The capabilities that it may use.
    pub capabilities: BTreeSet<Capability>,
    /// The effects that its tools do not get, whatever they declare.
    pub withheld: Effects,
    /// Whether a subagent makes the call, and its role has withheld effects too.
    pub delegated: bool,
    /// The only folder of the workspace that it gets.
    pub folder: Option<std::path::PathBuf>,
    /// The hosts that it may contact.
    pub hosts: Vec<HostPattern>,
    /// The ports on this machine that it may connect to.
    pub ports: BTreeSet<u16>,
    /// Whether it may ask the user for any other.
    pub any_host: bool,
    /// The paths where a POST only reads.
    pub read_routes: Vec<Pattern>,
    /// The secrets that go in its requests.
    pub secrets: BTreeSet<String>,
    /// The secrets whose values it may ask the user for.
    pub disclosable: BTreeSet<String>,
    /// A connector's.
    pub connection: Option<std::sync::Arc<crate::Connection>>,
}

impl Grant {
    /// Keeps it to this folder too. Two that are apart leave it no files.
    pub fn narrow_to(&mut self, folder: Option<&std::path::Path>) {
        match (&self.folder, folder) {
            (Some(own), Some(other)) if own.starts_with(other) => {}
            (Some(own), Some(other)) if !other.starts_with(own) => {
                self.withheld.extend([Effect::Read, Effect::Write])
            }
            (_, other) => self.folder = other.map(Into::into).or(self.folder.take()),
        }
    }

    /// Whether a request can change a service.
    pub(crate) fn changes(&self, sent: &Sent) -> bool {
        match sent.method.as_str() {
            "GET" | "HEAD" => false,
            // A server can decode an escape into a separator, and so find another route.
            "POST" => {
                sent.path.contains(['%', ';'])
                    || !self.read_routes.iter().any(|route| route.matches(&sent.path))
            }
            _ => true,
        }
    }
}

/// The user's ceiling for a whole session.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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

impl FromStr for Profile {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        [Self::Restricted, Self::Standard, Self::Trusted]
            .into_iter()
            .find(|profile| name.eq_ignore_ascii_case(&profile.to_string()))
            .ok_or("the profiles are restricted, standard and trusted")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_folders_leave_the_inner_one_or_no_files() {
        for (own, other, left) in [
            (None, Some("a"), Some("a")),
            (Some("a"), None, Some("a")),
            (Some("a"), Some("a/b"), Some("a/b")),
            (Some("a/b"), Some("a"), Some("a/b")),
            (Some("a"), Some("ab"), None),
        ] {
            let mut grant = Grant { folder: own.map(Into::into), ..Grant::default() };
            grant.narrow_to(other.map(AsRef::as_ref));
            assert_eq!(grant.folder.filter(|_| grant.withheld.is_empty()), left.map(Into::into));
        }
    }
}
