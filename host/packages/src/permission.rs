//! What a plugin asks for, in the pieces that a user can grant one by one.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use palisade_policy::{Capability, Effect, Grant, HostPattern};
use palisade_runtime::{LoadError, Manifest};
use serde::{Deserialize, Serialize};

/// One thing that a plugin may do. Its text is how users type it and how it is stored.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Permission {
    /// `read`, `write`, `execute` or `external`.
    Effect(Effect),
    /// `host:PATTERN`.
    Host(String),
    /// `host:*`.
    AnyHost,
    /// `post:PATH`, where a POST counts as reading.
    ReadRoute(String),
    /// `secret:NAME`.
    Secret(String),
    /// `reveal:NAME`.
    Reveal(String),
    /// `port:NUMBER`, on this machine.
    Port(u16),
    /// `state`.
    State,
    /// `subagents`.
    Subagents,
    /// `git`.
    Git,
    /// `notes`.
    Notes,
    /// `desktop`, which is granted only by name.
    Desktop,
}

const EFFECTS: [Effect; 4] = [Effect::Read, Effect::Write, Effect::Execute, Effect::External];

impl Permission {
    /// All that a manifest asks for. An effect that none of its capabilities could have is left out.
    pub fn asked_by(manifest: &Manifest) -> Result<BTreeSet<Self>, LoadError> {
        let Grant { capabilities, hosts, any_host, read_routes, secrets, disclosable, ports, .. } =
            manifest.requested()?;
        let [files, commands, http] = [Capability::Workspace, Capability::Process, Capability::Http]
            .map(|one| capabilities.contains(&one));
        let agents = capabilities.contains(&Capability::Agent);
        let (http, notes) =
            (http || capabilities.contains(&Capability::Net), capabilities.contains(&Capability::Notes));
        let desktop = capabilities.contains(&Capability::Desktop);
        let usable = |effect: &Effect| match effect {
            Effect::Read => files || commands || agents || notes || capabilities.contains(&Capability::Code),
            Effect::Write => files || commands || http || agents || notes || desktop,
            Effect::Execute => commands || agents,
            Effect::External => commands || http || desktop,
        };
        let effects =
            manifest.tools.iter().flat_map(|tool| &tool.effects).copied().filter(usable).map(Self::Effect);
        let hosts =
            hosts.iter().map(|host| Self::Host(host.to_string())).chain(any_host.then_some(Self::AnyHost));
        let routes = read_routes.into_iter().map(|route| Self::ReadRoute(route.0));
        let secrets = secrets.into_iter().map(Self::Secret).chain(disclosable.into_iter().map(Self::Reveal));
        let state = capabilities.contains(&Capability::State).then_some(Self::State);
        Ok(effects
            .chain(hosts)
            .chain(routes)
            .chain(secrets)
            .chain(ports.into_iter().map(Self::Port))
            .chain(state)
            .chain(notes.then_some(Self::Notes))
            .chain(desktop.then_some(Self::Desktop))
            .chain(agents.then_some(Self::Subagents))
            .chain(capabilities.contains(&Capability::Git).then_some(Self::Git))
            .collect())
    }

    /// What it gets by being installed.
    pub fn given_to(manifest: &Manifest) -> Result<BTreeSet<Self>, LoadError> {
        Ok(&Self::asked_by(manifest)? - &[Self::Desktop].into())
    }

    /// The grant that these make of a manifest's capabilities.
    pub fn grant(granted: &BTreeSet<Self>, manifest: &Manifest) -> Grant {
        let mut grant =
            Grant { capabilities: manifest.capabilities(), withheld: EFFECTS.into(), ..Grant::default() };
        grant.capabilities.retain(|one| {
            ![Capability::State, Capability::Agent, Capability::Git, Capability::Notes, Capability::Desktop]
                .contains(one)
        });
        for permission in granted.iter().cloned() {
            match permission {
                Self::Effect(effect) => drop(grant.withheld.remove(&effect)),
                Self::Host(host) => grant.hosts.extend(HostPattern::try_from(host)),
                Self::AnyHost => grant.any_host = true,
                Self::ReadRoute(route) => grant.read_routes.push(palisade_policy::Pattern(route)),
                Self::Secret(name) => grant.secrets.extend([name]),
                Self::Reveal(name) => grant.disclosable.extend([name]),
                Self::Port(port) => grant.ports.extend([port]),
                Self::Git => grant.capabilities.extend([Capability::Git]),
                Self::Notes => grant.capabilities.extend([Capability::Notes]),
                Self::Desktop => grant.capabilities.extend([Capability::Desktop]),
                Self::State => grant.capabilities.extend([Capability::State]),
                Self::Subagents => grant.capabilities.extend([Capability::Agent]),
            }
        }
        grant
    }

    /// Whether this is one of those asked for, or a host inside a wildcard among them.
    pub fn is_within(&self, asked: &BTreeSet<Self>) -> bool {
        let inside = |host: &str, other: &Self| match other {
            Self::AnyHost => true,
            Self::Host(wider) => wider.strip_prefix('*').is_some_and(|ending| host.ends_with(ending)),
            _ => false,
        };
        asked.contains(self)
            || matches!(self, Self::Host(host) if asked.iter().any(|other| inside(host, other)))
    }

    /// Whether the user can give it to a plugin that does not ask for it by name.
    pub fn is_a_setting_of(&self, manifest: &Manifest) -> bool {
        matches!(self, Self::Reveal(name) if palisade_runtime::is_secret_name(name))
            && crate::plain::is_configured(manifest)
    }

    /// What it lets this plugin do, in plain words.
    pub fn meaning(&self, manifest: &Manifest) -> String {
        let has = |capability| manifest.capabilities().contains(&capability);
        let files = [Capability::Workspace, Capability::Process, Capability::Agent].into_iter().any(has);
        let http = has(Capability::Http) || has(Capability::Net);
        match self {
            Self::Effect(Effect::Read) if !files && has(Capability::Notes) => "Read your notes".to_owned(),
            Self::Effect(Effect::Read) => "Read the project's files, but not its secret ones".to_owned(),
            Self::Effect(Effect::Write) if files && http && !crate::plain::is_plain(manifest) => {
                "Change the project's files, and things at the hosts that it reaches".to_owned()
            }
            Self::Effect(Effect::Write) if http => "Change things at the hosts that it reaches".to_owned(),
            Self::Effect(Effect::Write) if !files && has(Capability::Notes) => {
                "Ask you to change your notes".to_owned()
            }
            Self::Effect(Effect::Write) if !files && has(Capability::Desktop) => {
                "With `desktop`, use the mouse and the keyboard".to_owned()
            }
            Self::Effect(Effect::Write) => "Change the project's files".to_owned(),
            Self::Effect(Effect::Execute) => "Run programs in the sandbox".to_owned(),
            Self::Effect(Effect::External) if has(Capability::Process) => {
                "Use the network; its programs can also reach the hosts that you allow commands".to_owned()
            }
            Self::Effect(Effect::External) if has(Capability::Net) => {
                "Connect to the hosts listed here and send them anything, changes too".to_owned()
            }
            Self::Effect(Effect::External) if !http && has(Capability::Desktop) => {
                "With `desktop`, reach the screen".to_owned()
            }
            Self::Effect(Effect::External) => {
                "Use the network, for the hosts and secrets listed here".to_owned()
            }
            Self::Host(host) => format!("Contact {host}"),
            Self::AnyHost => "Ask you for any other host, and use those that you allow commands".to_owned(),
            Self::ReadRoute(route) => {
                format!("POST to {route} without `write`, as it says that this only reads")
            }
            Self::Secret(name) => format!("Use your secret `{name}` at its origin, without seeing it"),
            Self::Reveal(name) => format!("Ask you for the value of your secret `{name}`"),
            Self::Port(port) => format!("Connect to port {port} on this machine"),
            Self::Git => "Sign commits as you, and ask you to fetch and push with your git login".to_owned(),
            Self::Notes => "Use your memory, and the project's".to_owned(),
            Self::Desktop => format!(
                "Ask to see all of your screen, and to click and type as you, outside the sandbox. Only `palisade plugin grant {} desktop` gives it this",
                manifest.name
            ),
            Self::State => "Keep data of its own between calls, and across your projects".to_owned(),
            Self::Subagents => {
                "Give tasks to your model, at your cost, with the tools that need no more than is listed here"
                    .to_owned()
            }
        }
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Effect(effect) => write!(f, "{effect}"),
            Self::Host(host) => write!(f, "host:{host}"),
            Self::AnyHost => write!(f, "host:*"),
            Self::ReadRoute(route) => write!(f, "post:{route}"),
            Self::Secret(name) => write!(f, "secret:{name}"),
            Self::Reveal(name) => write!(f, "reveal:{name}"),
            Self::Port(port) => write!(f, "port:{port}"),
            Self::Git => write!(f, "git"),
            Self::Notes => write!(f, "notes"),
            Self::Desktop => write!(f, "desktop"),
            Self::State => write!(f, "state"),
            Self::Subagents => write!(f, "subagents"),
        }
    }
}

impl FromStr for Permission {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text.split_once(':') {
            Some(("host", "*")) => Self::AnyHost,
            Some(("host", host)) => Self::Host(HostPattern::try_from(host.to_owned())?.to_string()),
            Some(("post", route)) => Self::ReadRoute(route.to_owned()),
            Some(("secret", name)) => Self::Secret(name.to_owned()),
            Some(("reveal", name)) => Self::Reveal(name.to_owned()),
            Some(("port", port)) => Self::Port(port.parse().map_err(|_| format!("{port:?} is no port"))?),
            None if text == "state" => Self::State,
            None if text == "subagents" => Self::Subagents,
            None if text == "notes" => Self::Notes,
            None if text == "desktop" => Self::Desktop,
            None if text == "git" => Self::Git,
            _ => Self::Effect(EFFECTS.into_iter().find(|effect| effect.to_string() == text).ok_or(
                "the permissions are read, write, execute, external, state, subagents, git, notes, desktop, host:HOST, port:NUMBER, post:PATH, secret:NAME and reveal:NAME",
            )?),
        })
    }
}

impl From<Permission> for String {
    fn from(permission: Permission) -> Self {
        permission.to_string()
    }
}

impl TryFrom<String> for Permission {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
