//! What the user can be asked to allow.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Exposure, Host, Input, Proposal, Transfer};

/// The narrowest way on from something that the fence stops.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// One host and port, through the proxy.
    Host(Host),
    /// The same, where it is on a private or link-local network.
    PrivateHost(Host),
    /// A port on this machine that the session did not open.
    Port(u16),
    /// A Unix socket that the session did not open.
    Socket(PathBuf),
    /// A secret file in the workspace.
    Secret(PathBuf),
    /// Reading one path outside the workspace.
    Read(PathBuf),
    /// A command that a rule says to ask about.
    Command(String),
    /// One run of a command that destroys what undo cannot bring back.
    Destruction {
        /// As a shell would take it.
        command: String,
        /// What would be lost.
        loss: String,
    },
    /// A command or a kept program that can write, in review mode.
    Unreviewed(String),
    /// The writes that wait for review.
    Review(Vec<Proposal>),
    /// One run of a command with no sandbox.
    Outside(String),
    /// A host that is new to a session that has read untrusted text. It includes `Host`.
    NewHost(Host),
    /// A host for a command that can read a secret file. It includes `NewHost`.
    ExposedHost(Host),
    /// A request that can change a service, in such a session.
    Change {
        /// Where it goes.
        host: Host,
        /// Its method and path.
        request: String,
    },
    /// One change by a connector.
    Announced {
        /// The connection's name.
        service: String,
        /// In the connector's words.
        change: String,
    },
    /// A fetch or a push.
    Transfer(Transfer),
    /// Giving a secret's value to a plugin.
    Disclosure {
        /// The secret's name.
        secret: String,
        /// The plugin's.
        plugin: String,
    },
    /// One change to the memory, in words.
    Note(String),
    /// Going on with a turn that the guard has paused, for this cause.
    Onward(String),
    /// A screenshot.
    Look,
    /// One use of the mouse or the keyboard.
    Input(Input),
    /// Another of these, as it is remembered for one plugin that is not a core one.
    Own {
        /// The plugin's identity.
        plugin: String,
        /// What it may do.
        need: Box<Need>,
    },
}

impl Need {
    /// Whether it can be allowed for good.
    pub fn can_last(&self) -> bool {
        !matches!(self, Self::Outside(_) | Self::Destruction { .. } | Self::Review(_) | Self::Onward(_))
            && !self.is_risky()
            && !matches!(self, Self::Note(_) | Self::Announced { .. } | Self::Input(_))
    }

    /// Whether it is asked for in every profile, whatever has been granted.
    pub(crate) fn is_risky(&self) -> bool {
        matches!(self, Self::Transfer(Transfer { risk: Some(_), .. }))
    }

    /// What a lasting approval comes to for the plugin with this identity.
    pub fn held_by(self, holder: &str) -> Option<Self> {
        match self {
            Self::Own { plugin, need } => (plugin == holder).then_some(*need),
            shared => Some(shared),
        }
    }

    /// Whether allowing this allows that too.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::NewHost(own) | Self::ExposedHost(own), Self::Host(host) | Self::NewHost(host)) => {
                own == host
            }
            (Self::Command(own), Self::Unreviewed(command)) => own == command,
            _ => self == other,
        }
    }

    pub(crate) fn host(&self) -> Option<&Host> {
        match self {
            Self::Host(host)
            | Self::PrivateHost(host)
            | Self::NewHost(host)
            | Self::ExposedHost(host)
            | Self::Change { host, .. } => Some(host),
            _ => None,
        }
    }

    /// The key in `config.toml` that grants it in advance.
    pub(crate) fn key(&self) -> Option<&'static str> {
        match self {
            Self::Host(_) | Self::NewHost(_) => Some("permissions.hosts"),
            Self::Change { .. } => Some("permissions.change_hosts"),
            Self::Disclosure { .. } => Some("permissions.revealed_secrets"),
            Self::PrivateHost(_) => Some("permissions.private_hosts"),
            Self::Port(_) => Some("permissions.ports"),
            Self::Note(_) => Some("permissions.notes"),
            Self::Socket(_) => Some("permissions.sockets"),
            Self::Secret(_) => Some("permissions.secret_files"),
            Self::Read(_) => Some("sandbox.read"),
            Self::Transfer(_) => (!self.is_risky()).then_some("permissions.remotes"),
            Self::Command(_) | Self::Outside(_) | Self::ExposedHost(_) | Self::Own { .. } => None,
            Self::Destruction { .. } | Self::Unreviewed(_) | Self::Review(_) | Self::Onward(_) => None,
            Self::Announced { .. } | Self::Look | Self::Input(_) => None,
        }
    }

    /// What a user who could not be asked can do.
    pub fn way_out(&self) -> String {
        if let Self::Disclosure { secret, plugin } = self {
            return format!(
                "\"{plugin}:{secret}\" among `permissions.revealed_secrets` in config.toml grants it"
            );
        }
        let unruled = match self {
            Self::Announced { service, .. } => {
                &format!("the REPL can ask for it, and `palisade connect {service} --writes allow` grants it")
            }
            Self::ExposedHost(_) => {
                "no rule grants that: use the REPL or `--profile trusted`, or keep the file from commands"
            }
            Self::Destruction { .. } => "the REPL can ask for it, and `--profile trusted` runs it unasked",
            Self::Unreviewed(_) => "the REPL can ask for it, and `--review off` runs it unasked",
            Self::Review(_) => "/review in the REPL shows the changes, and with `--review off` none wait",
            Self::Look | Self::Input(_) => "the REPL can ask for it, and `desktop.unasked` can grant it",
            _ => "the REPL can ask for it",
        };
        let unless =
            if let Self::Transfer(_) = self { ", unless commands can read a secret file" } else { "" };
        self.key().map_or(unruled.to_owned(), |key| format!("`{key}` in config.toml grants it{unless}"))
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host(host) => write!(f, "connecting to {host}"),
            Self::PrivateHost(host) => write!(f, "connecting to {host}, which is on a private network"),
            Self::Port(port) => write!(f, "connecting to port {port} on this machine"),
            Self::Socket(path) => write!(f, "connecting to the socket {}", path.display()),
            Self::Secret(path) => write!(f, "using the secret file {}", path.display()),
            Self::Read(path) => write!(f, "reading {}, outside the workspace", path.display()),
            Self::Command(command) => write!(f, "running `{command}`"),
            Self::Destruction { command, loss } => {
                write!(f, "running `{command}`, which cannot be undone ({loss})")
            }
            Self::Unreviewed(command) => write!(f, "running `{command}`, whose changes are not reviewed"),
            Self::Review(files) if let [file] = &files[..] => write!(f, "changing {}", file.path.display()),
            Self::Review(files) => write!(f, "changing {} files", files.len()),
            Self::Outside(command) => write!(f, "running `{command}` outside the sandbox"),
            Self::NewHost(host) => write!(f, "connecting to {host} after reading untrusted text"),
            Self::ExposedHost(host) => {
                write!(f, "connecting to {host} while commands can read a secret file")
            }
            Self::Change { host, request } => {
                write!(f, "sending {request} to {host} after reading untrusted text")
            }
            Self::Announced { service, change } => {
                write!(f, "changing {service} ({:.200})", change.lines().next().unwrap_or_default())
            }
            Self::Note(change) => f.write_str(change),
            Self::Look => f.write_str("a screenshot of all that is on the screen"),
            Self::Input(input) => fmt::Display::fmt(input, f),
            Self::Onward(cause) => write!(f, "going on, though {cause}"),
            Self::Transfer(Transfer { address, refs, risk, .. }) => match (refs.join(", "), risk) {
                (refs, _) if refs.is_empty() => write!(f, "fetching from {address}"),
                (refs, None) => write!(f, "pushing {refs} to {address}"),
                (refs, Some(risk)) => write!(f, "pushing {refs} to {address} ({risk})"),
            },
            Self::Own { plugin, need } => write!(f, "{need}, for {plugin} alone"),
            Self::Disclosure { secret, plugin } => {
                write!(f, "revealing the secret `{secret}` to {plugin}")
            }
        }
    }
}

/// What the user has allowed so far.
#[derive(Clone, Debug, Default)]
pub struct Approvals {
    /// For good, in an earlier session.
    pub stored: BTreeSet<Need>,
    /// In this session, or for this call.
    pub fresh: BTreeSet<Need>,
    /// Whether the call's processes can read a secret file. Only a fresh approval then opens the
    /// network, as any host could be sent it.
    pub secrets_exposed: bool,
    /// What the session has read, and where it has been.
    pub exposure: Exposure,
    /// Whether they want to see every change first.
    pub reviewing: bool,
    /// What the command in question would destroy for good.
    pub loss: Option<String>,
    /// Whether a connector's call has their leave for its change.
    pub announced: bool,
}
