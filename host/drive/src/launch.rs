//! What a session is started with.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use palisade_conversation::Mode;
use palisade_policy::{Effect, Effects, Profile};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Editor;

/// Something that a user's sessions may do. The policy decides within these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Read the workspace.
    Read,
    /// Change it, and change a service.
    Write,
    /// Run programs, in the sandbox.
    Shell,
    /// Reach other hosts.
    Network,
    /// Use the browser, which takes `shell` and `network` too.
    Browser,
    /// See the owner's screen and use its mouse and keyboard, which can do all that the owner can.
    Desktop,
}

/// Those of one user.
pub type Roles = BTreeSet<Role>;

impl Role {
    /// Every one but `desktop`, which is given only by name, and never to a task.
    pub const ALL: [Self; 5] = [Self::Read, Self::Write, Self::Shell, Self::Network, Self::Browser];

    /// Those of whoever runs Palisade.
    pub fn owners() -> Roles {
        Self::ALL.into_iter().chain([Self::Desktop]).collect()
    }

    /// The effects that no call gets, where a user has only these.
    pub fn withheld(roles: &Roles) -> Effects {
        let effect = |role| match role {
            Self::Read => Some(Effect::Read),
            Self::Write => Some(Effect::Write),
            Self::Shell => Some(Effect::Execute),
            Self::Network => Some(Effect::External),
            Self::Browser | Self::Desktop => None,
        };
        Self::ALL.into_iter().filter(|role| !roles.contains(role)).filter_map(effect).collect()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Role {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = |role: &Self| name.trim().eq_ignore_ascii_case(&role.to_string());
        Self::owners()
            .into_iter()
            .find(named)
            .ok_or("the roles are read, write, shell, network, browser and desktop")
    }
}

/// What a user can choose for a session. What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Choice {
    /// As `/model` takes it.
    pub model: Option<String>,
    /// As `--reasoning` takes it, or `default` for what the flags and the config give.
    pub effort: Option<String>,
    /// `agent`, `ask` or `plan`.
    #[schema(value_type = Option<String>)]
    pub mode: Option<Mode>,
    /// `off`, `each` or `set`.
    pub review: Option<String>,
    /// `restricted`, `standard` or `trusted`. It is never wider than the one that the flags and the config give.
    #[schema(value_type = Option<String>)]
    pub profile: Option<Profile>,
    /// What the model is to answer in, as a tag such as `de`. Without it, that is the config's or the locale's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

impl Choice {
    /// Takes what it leaves open from `under`.
    pub fn over(self, under: Self) -> Self {
        Self {
            model: self.model.or(under.model),
            effort: self.effort.or(under.effort),
            mode: self.mode.or(under.mode),
            review: self.review.or(under.review),
            profile: self.profile.or(under.profile),
            language: self.language.or(under.language),
        }
    }
}

/// A session to start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    /// Its workspace.
    pub folder: PathBuf,
    /// The front end, for the audit log.
    pub door: String,
    /// Who has asked for it, where a front end has more than one user.
    pub user: Option<String>,
    /// The most that it may do.
    pub roles: Roles,
    /// The id of a session to go on with.
    pub resume: Option<String>,
    /// Whether somebody can answer its questions.
    pub attended: bool,
    /// For a worktree, the project whose trust, approvals and package caches it has.
    pub origin: Option<PathBuf>,
    /// Laid over the flags and the config.
    pub choice: Choice,
    /// More MCP servers, by name, each as in `mcp.json`.
    pub mcp_servers: Map<String, Value>,
    /// If the front end is an editor, what it can do. Its session is opened by `open_for_editor`.
    pub editor: Option<Editor>,
}

impl Launch {
    /// A new, attended session with every role.
    pub fn new(door: &str, folder: impl Into<PathBuf>) -> Self {
        let (user, resume, origin, choice, mcp_servers, editor) = Default::default();
        let (door, folder, roles) = (door.to_owned(), folder.into(), Role::owners());
        Self { folder, door, user, roles, resume, attended: true, origin, choice, mcp_servers, editor }
    }
}
