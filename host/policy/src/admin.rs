//! The administrator's policy. Its doc comments are the descriptions in its JSON Schema.

use std::collections::BTreeMap;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::command::Parsed;
use crate::{Action, Host, HostPattern, Need, Pattern, Profile};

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

impl Policy {
    /// The key under which it refuses an action, if it does.
    pub(crate) fn against(&self, action: Action<'_>, parsed: &Parsed) -> Option<&'static str> {
        let restrict = &self.restrict;
        let left_out = |host| restrict.hosts.as_ref().is_some_and(|hosts| !HostPattern::any(hosts, host));
        Some(match (action, action.host()) {
            (Action::Call(tool), _) if Pattern::leave_out(&restrict.tools, tool) => "restrict.tools",
            (Action::Call(tool), _) if restrict.blocked_tools.iter().any(|name| name.matches_name(tool)) => {
                "restrict.blocked_tools"
            }
            (Action::Hook(name), _) if Pattern::leave_out(&restrict.hooks, name) => "restrict.hooks",
            (Action::McpServer(name), _) if Pattern::leave_out(&restrict.mcp_servers, name) => {
                "restrict.mcp_servers"
            }
            (Action::Sign(_), _) if !self.allow.git_signing => "allow.git_signing",
            (Action::Proxied(_), _) if !self.allow.credential_proxy => "allow.credential_proxy",
            (_, Some(host)) if left_out(host) => "restrict.hosts",
            (_, Some(host)) if restrict.offline && !HostPattern::any(&restrict.intranet, host) => {
                "restrict.offline"
            }
            (Action::Measure | Action::Look | Action::Input(_), _) if !self.allow.desktop => "allow.desktop",
            (Action::Outside(_) | Action::Input(_), _) if restrict.offline => "restrict.offline",
            _ if parsed.matching(&restrict.denied_commands).is_some() => "restrict.denied_commands",
            _ => self.allow.against(&action.need()?)?,
        })
    }

    /// The key under which it refuses a proxy that the user has set, if it does.
    pub fn against_proxy(&self, host: Option<&Host>) -> Option<&'static str> {
        let Restrictions { proxies, endpoints, hosts, offline, .. } = &self.restrict;
        let limited = proxies.is_some() || endpoints.is_some() || hosts.is_some() || *offline;
        (limited && host.is_none_or(|host| !HostPattern::any(proxies.as_deref().unwrap_or_default(), host)))
            .then_some("restrict.proxies")
    }

    /// The key under which it refuses a model's provider or address, if it does.
    pub fn against_model(&self, provider: &str, host: Option<&Host>) -> Option<&'static str> {
        if Pattern::leave_out(&self.restrict.providers, provider) {
            return Some("restrict.providers");
        }
        let endpoints = self.restrict.endpoints.as_ref()?;
        host.is_none_or(|host| !HostPattern::any(endpoints, host)).then_some("restrict.endpoints")
    }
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
    /// Open no connection but to the model and to `intranet`, and run nothing outside the sandbox.
    pub offline: bool,
    /// The hosts that can still be allowed when offline.
    pub intranet: Vec<HostPattern>,
    /// The proxies that users can set, besides the one in `defaults.environment`. Where `endpoints`,
    /// `hosts` or `offline` is set there are no others, as a proxy gets all the traffic.
    pub proxies: Option<Vec<HostPattern>>,
    /// The only tools that may run.
    pub tools: Option<Vec<Pattern>>,
    /// Tools that may not run.
    pub blocked_tools: Vec<Pattern>,
    /// Commands that may not run, by their first words.
    pub denied_commands: Vec<Pattern>,
    /// The only hooks that may run, by name.
    pub hooks: Option<Vec<Pattern>>,
    /// The only MCP servers that may be used, by name.
    pub mcp_servers: Option<Vec<Pattern>>,
    /// The only connectors that may be used, by name.
    pub connectors: Option<Vec<Pattern>>,
    /// Minisign public keys. A plugin or skill that is not bundled must be signed by one of them.
    pub plugin_signers: Option<Vec<String>>,
    /// The SHA-256 digests of plugins and skills that may not be installed or loaded.
    pub revoked_plugins: Vec<String>,
    /// The widest profile.
    pub max_profile: Option<Profile>,
    /// The weakest sandbox that commands may run in.
    pub sandbox: Option<Level>,
    /// Keep review mode on: users accept each of the model's changes, and each command that can write.
    pub review: bool,
}

macro_rules! switches {
    ($($(#[$about:meta])* $name:ident,)*) => {
        /// The ways out of the fence. Each is on unless it is set to false.
        #[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct Switches { $($(#[$about])* pub $name: bool,)* }

        impl Default for Switches {
            fn default() -> Self { Self { $($name: true,)* } }
        }
    };
}

switches! {
    /// Approving one run of a command with no sandbox, or input to the desktop, which can start one.
    run_outside,
    /// Screenshots, the mouse and the keyboard, for users who turn them on.
    desktop,
    /// Granting a secret file, such as `.env`.
    secret_files,
    /// Letting commands read more paths outside the workspace.
    read_outside,
    /// Passing more of the user's variables to commands.
    pass_variables,
    /// Granting a port on this machine.
    local_ports,
    /// Granting a Unix socket.
    sockets,
    /// Granting a host on a private or link-local network.
    private_hosts,
    /// Commands listening on loopback, as test and dev servers do.
    listeners,
    /// Installing or loading a plugin or skill that is neither bundled nor in `defaults.plugin_set`.
    plugins,
    /// The same, for skills alone.
    skills,
    /// Installing from a private source with the user's ssh or credential helper, which run outside the sandbox.
    source_logins,
    /// Fetching and pushing with the user's ssh or credential helper, which run outside the sandbox.
    git_remotes,
    /// Signing commits with the user's gpg or ssh-keygen, which run outside the sandbox.
    git_signing,
    /// Offering to run the system's package manager for a program that a skill needs.
    install_programs,
    /// Commands using secrets through the credential proxy, which listens on loopback.
    credential_proxy,
    /// Giving a secret's value to a plugin.
    reveal_secrets,
    /// Getting a secret from a program, which runs outside the sandbox.
    secret_commands,
    /// Trusting a folder, so that its config can do more than narrow.
    trusted_folders,
    /// Adding further folders to a session.
    further_folders,
    /// Letting a connector change its service.
    connector_writes,
    /// Listening for the web console and its API, or for MCP over HTTP.
    serve,
    /// The same, on an address that other machines can reach.
    serve_remotely,
    /// Lending the tools to another agent, whose model this policy does not cover.
    mcp_serve,
    /// Sending tasks to a team's queue, or taking them from one.
    team_queue,
    /// Running automations.
    automations,
    /// Sending telemetry to a collector that the user names.
    telemetry,
}

impl Switches {
    /// The switch that is off for this need, if one is.
    fn against(&self, need: &Need) -> Option<&'static str> {
        let (on, key) = match need {
            Need::Host(_) | Need::NewHost(_) | Need::ExposedHost(_) | Need::Change { .. } => return None,
            Need::Command(_) | Need::Destruction { .. } | Need::Unreviewed(_) => return None,
            Need::Review(_) | Need::Note(_) | Need::Onward(_) | Need::Own { .. } => return None,
            Need::Announced { .. } => (self.connector_writes, "allow.connector_writes"),
            Need::Disclosure { .. } => (self.reveal_secrets, "allow.reveal_secrets"),
            Need::PrivateHost(_) => (self.private_hosts, "allow.private_hosts"),
            Need::Transfer(_) => (self.git_remotes, "allow.git_remotes"),
            Need::Port(_) => (self.local_ports, "allow.local_ports"),
            Need::Socket(_) => (self.sockets, "allow.sockets"),
            Need::Secret(_) => (self.secret_files, "allow.secret_files"),
            Need::Read(_) => (self.read_outside, "allow.read_outside"),
            Need::Look => (self.desktop, "allow.desktop"),
            Need::Outside(_) | Need::Input(_) => (self.run_outside, "allow.run_outside"),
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
    /// Hosts where a session that has read untrusted text can change things with no approval.
    pub change_hosts: Vec<HostPattern>,
    /// A folder from `palisade plugin export`, which only root can change. Every user gets its plugins and
    /// skills, with the grants in its lock file.
    pub plugin_set: Option<std::path::PathBuf>,
    /// Index files for `search`, as paths or addresses.
    pub plugin_indexes: Vec<String>,
    /// Variables, such as `HTTPS_PROXY`, `SSL_CERT_FILE` and `PIP_INDEX_URL`. Commands get them too,
    /// but for the proxy's and `*_API_KEY`.
    pub environment: BTreeMap<String, String>,
}

/// How strong a sandbox is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    /// Landlock and seccomp.
    Basic,
    /// Those, and namespaces.
    Full,
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = |level: &Self| name.eq_ignore_ascii_case(&level.to_string());
        [Self::Basic, Self::Full].into_iter().find(named).ok_or("the levels are full and basic")
    }
}
