//! The administrator's policy. Its doc comments are the descriptions in its JSON Schema.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{HostPattern, Need, Pattern, Profile};

/// What Palisade may do on this machine. A key that this version does not know is an error.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    /// The version of this format: 1.
    pub version: u32,
    /// Record what this file would refuse, and refuse none of it.
    #[serde(default)]
    pub report_only: bool,
    /// Limits. What is left out is not limited.
    #[serde(default)]
    pub restrict: Restrictions,
    /// The ways out of the fence. Each is on unless it is set to false.
    #[serde(default)]
    pub allow: Switches,
    /// Where the audit log goes.
    #[serde(default)]
    pub audit: AuditRules,
    /// What users get if they set nothing.
    #[serde(default)]
    pub defaults: Defaults,
}

/// Limits. What is left out is not limited.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Restrictions {
    /// Who may run Palisade: user names, and groups as `%name`. Directory accounts count.
    pub users: Option<Vec<Pattern>>,
    /// The providers that may be used.
    pub providers: Option<Vec<Pattern>>,
    /// The hosts that a model may be on.
    pub endpoints: Option<Vec<HostPattern>>,
    /// The only hosts that tools and commands can ever be allowed.
    pub hosts: Option<Vec<HostPattern>>,
    /// Open no connection but to the model and to `intranet`.
    pub offline: bool,
    /// The hosts that can still be allowed when offline.
    pub intranet: Vec<HostPattern>,
    /// The only tools that may run.
    pub tools: Option<Vec<Pattern>>,
    /// Tools that may not run.
    pub blocked_tools: Vec<Pattern>,
    /// Commands that may not run, by their first words.
    pub denied_commands: Vec<Pattern>,
    /// The widest profile.
    pub max_profile: Option<Profile>,
    /// The weakest sandbox that commands may run in.
    pub sandbox: Option<Level>,
}

/// The ways out of the fence. Each is on unless it is set to false.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Switches {
    /// Approving one run of a command with no sandbox.
    pub run_outside: bool,
    /// Granting a secret file, such as `.env`.
    pub secret_files: bool,
    /// Letting commands read more paths outside the workspace.
    pub read_outside: bool,
    /// Passing more of the user's variables to commands.
    pub pass_variables: bool,
    /// Granting a port on this machine.
    pub local_ports: bool,
    /// Granting a Unix socket.
    pub sockets: bool,
    /// Granting a host on a private or link-local network.
    pub private_hosts: bool,
    /// Commands listening on loopback, as test and dev servers do.
    pub listeners: bool,
    /// Loading a plugin with `--plugin`.
    pub plugins: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self {
            run_outside: true,
            secret_files: true,
            read_outside: true,
            pass_variables: true,
            local_ports: true,
            sockets: true,
            private_hosts: true,
            listeners: true,
            plugins: true,
        }
    }
}

impl Switches {
    /// The switch that is off for this need, if one is.
    pub(crate) fn against(&self, need: &Need) -> Option<&'static str> {
        let (on, key) = match need {
            Need::Host(_) | Need::Command(_) => return None,
            Need::PrivateHost(_) => (self.private_hosts, "allow.private_hosts"),
            Need::Port(_) => (self.local_ports, "allow.local_ports"),
            Need::Socket(_) => (self.sockets, "allow.sockets"),
            Need::Secret(_) => (self.secret_files, "allow.secret_files"),
            Need::Read(_) => (self.read_outside, "allow.read_outside"),
            Need::Outside(_) => (self.run_outside, "allow.run_outside"),
        };
        (!on).then_some(key)
    }
}

/// Where the audit log goes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuditRules {
    /// A syslog socket, usually `/dev/log`, that must take every record too.
    pub syslog: Option<String>,
}

/// What users get if they set nothing.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Defaults {
    /// The provider.
    pub provider: Option<String>,
    /// The gateway's address.
    pub base_url: Option<String>,
    /// The model.
    pub model: Option<String>,
    /// Hosts that need no approval.
    pub hosts: Vec<HostPattern>,
    /// Hosts on a private network that need no approval.
    pub private_hosts: Vec<HostPattern>,
    /// Variables, such as `HTTPS_PROXY`, `SSL_CERT_FILE` and `PIP_INDEX_URL`. Commands get them too,
    /// but for the proxy's and `*_API_KEY`.
    pub environment: BTreeMap<String, String>,
}

/// How strong a sandbox is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Landlock and seccomp.
    Basic,
    /// Those, and namespaces.
    Full,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Full { "full" } else { "basic" })
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = |level: &Self| name.eq_ignore_ascii_case(&level.to_string());
        [Self::Basic, Self::Full].into_iter().find(named).ok_or("the levels are full and basic")
    }
}
