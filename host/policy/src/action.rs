//! What a plugin can ask the host to do. The audit log records these as they are.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use crate::{Capability, Effect, Host, Input, Need, Reach};

/// Where a path leads once its symlinks are followed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// In the workspace, at this relative path.
    Path(#[serde(serialize_with = "lossy")] PathBuf),
    /// In the workspace, but a secret file.
    Secret(#[serde(serialize_with = "lossy")] PathBuf),
    /// In the workspace, but it would later run outside the fence.
    Trigger(#[serde(serialize_with = "lossy")] PathBuf),
    /// In the workspace, but among Palisade's own config, data or cache.
    Reserved(#[serde(serialize_with = "lossy")] PathBuf),
    /// Out of the workspace. This is the path as it was given.
    Outside(String),
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    worded(&path.display(), serializer)
}

fn worded<S: Serializer>(value: &impl std::fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

/// One HTTP request.
#[derive(Clone, Debug, Serialize)]
pub struct Sent {
    /// In upper case.
    pub method: String,
    /// Where it goes.
    pub host: Host,
    /// Without the query.
    pub path: String,
    /// The names of the secrets that the host puts in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
    /// Whether a server has sent it here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redirected: bool,
}

/// A fetch or a push, with the user's login.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Transfer {
    /// The remote, with no password.
    pub address: String,
    /// Where that is, unless it is a folder.
    pub host: Option<Host>,
    /// The branches and tags that a push sets. A fetch has none.
    pub refs: Vec<String>,
    /// Why nothing but a fresh answer allows it.
    pub risk: Option<String>,
}

/// One use of a capability.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action<'a> {
    /// Run a tool.
    Call(&'a str),
    /// Open a file for reading.
    Read(&'a Target),
    /// Create or replace a file.
    Write(&'a Target),
    /// List a folder's tree.
    Walk(&'a Target),
    /// Search the files under a path.
    Search(&'a Target),
    /// Ask the index about the code under a path.
    Query(&'a Target),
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
        /// Whether it is on a terminal, so that all its input is judged as a command.
        #[serde(skip)]
        judged: bool,
    },
    /// List the kept processes.
    ListKept,
    /// Use a host through the proxy.
    Connect(&'a Host),
    /// Go on, now that the host's address is known not to be public.
    Resolved {
        /// The host.
        host: &'a Host,
        /// How near it is.
        reach: Reach,
    },
    /// Connect to a port on this machine that the session did not open.
    Port(u16),
    /// Connect to a Unix socket that the session did not open.
    Socket(&'a Path),
    /// Let a command read a path outside the workspace.
    ReadOutside(&'a Path),
    /// Let a command read a secret file in the workspace.
    Reveal(&'a Path),
    /// Start a program with no sandbox.
    Outside(&'a [String]),
    /// Make a request for a plugin.
    Request(&'a Sent),
    /// Make one for a command, through the credential proxy.
    Proxied(&'a Sent),
    /// Open a TCP connection for a plugin.
    Dial(&'a Host),
    /// Go on to change a connector's service.
    Announce {
        /// The connection's name.
        service: &'a str,
        /// In the connector's words.
        change: &'a str,
    },
    /// Read the notes.
    Recall,
    /// Save or remove one: its name, the change in words, and whether to ask even in a session with no mark.
    Remember(&'a str, #[serde(skip)] &'a str, #[serde(skip)] bool),
    /// Give a secret's value to a plugin.
    Disclose {
        /// The secret's name.
        secret: &'a str,
        /// The plugin's.
        plugin: &'a str,
    },
    /// Use a git remote.
    Transfer(&'a Transfer),
    /// Sign a commit with the user's key, by this program, which runs outside the sandbox.
    Sign(&'a str),
    /// Read or change the plugin's own keys.
    State,
    /// Start a subagent in each of these roles. With none, list the roles.
    Delegate(&'a [String]),
    /// Run the hook with this name.
    Hook(&'a str),
    /// Start or contact the MCP server with this name.
    McpServer(&'a str),
    /// Learn the screen's size, or where input would go.
    Measure,
    /// Take a screenshot.
    Look,
    /// Use the mouse or the keyboard.
    Input(#[serde(serialize_with = "worded")] &'a Input),
}

impl<'a> Action<'a> {
    /// The capability that it is part of, and the effect that the tool must have declared.
    pub(crate) fn requires(self) -> (Option<Capability>, Option<Effect>) {
        let (capability, effect) = match self {
            Self::Call(_) | Self::Hook(_) | Self::McpServer(_) => return (None, None),
            // These only ever follow a `Spawn`, a `Request` or a `Dial`.
            Self::Connect(_) | Self::Resolved { .. } => return (None, Some(Effect::External)),
            Self::Disclose { .. } => return (Some(Capability::Secrets), None),
            Self::Delegate(_) => return (Some(Capability::Agent), None),
            Self::State => return (Some(Capability::State), None),
            Self::Read(_) | Self::Walk(_) | Self::Search(_) => (Capability::Workspace, Effect::Read),
            Self::Write(_) => (Capability::Workspace, Effect::Write),
            Self::Query(_) => (Capability::Code, Effect::Read),
            Self::Spawn(_) | Self::Keep(_) | Self::Attach { .. } | Self::ListKept => {
                (Capability::Process, Effect::Execute)
            }
            Self::ReadOutside(_) | Self::Reveal(_) => (Capability::Process, Effect::Read),
            Self::Port(_) | Self::Socket(_) | Self::Outside(_) | Self::Proxied(_) => {
                (Capability::Process, Effect::External)
            }
            Self::Transfer(_) => (Capability::Git, Effect::External),
            Self::Sign(_) => (Capability::Git, Effect::Write),
            Self::Request(_) => (Capability::Http, Effect::External),
            Self::Dial(_) => (Capability::Net, Effect::External),
            Self::Announce { .. } => (Capability::Service, Effect::External),
            Self::Measure | Self::Look | Self::Input(_) => (Capability::Desktop, Effect::External),
            Self::Recall => (Capability::Notes, Effect::Read),
            Self::Remember(..) => (Capability::Notes, Effect::Write),
        };
        (Some(capability), Some(effect))
    }

    /// The file or folder that it is aimed at.
    pub(crate) fn target(self) -> Option<&'a Target> {
        use Action::{Query, Read, Search, Walk, Write};
        if let Read(at) | Write(at) | Walk(at) | Search(at) | Query(at) = self { Some(at) } else { None }
    }

    /// The other machine that it is aimed at. This one's ports have rules of their own.
    pub(crate) fn host(self) -> Option<&'a Host> {
        let host = match self {
            Self::Connect(to) | Self::Dial(to) | Self::Transfer(Transfer { host: Some(to), .. }) => to,
            Self::Request(sent) | Self::Proxied(sent) => &sent.host,
            _ => return None,
        };
        (host.evident_reach() != Some(Reach::Loopback)).then_some(host)
    }

    /// The approval that it takes, if it leaves the fence.
    pub fn need(self) -> Option<Need> {
        match self {
            Self::Read(target) | Self::Write(target) | Self::Search(target) => match target {
                Target::Secret(path) => Some(Need::Secret(path.clone())),
                Target::Path(_) | Target::Trigger(_) | Target::Reserved(_) | Target::Outside(_) => None,
            },
            Self::Connect(host) => Some(Need::Host(host.clone())),
            Self::Resolved { host, reach: Reach::Loopback } => Some(Need::Port(host.port())),
            Self::Resolved { host, reach: Reach::Private | Reach::LinkLocal } => {
                Some(Need::PrivateHost(host.clone()))
            }
            Self::Transfer(transfer) => Some(Need::Transfer(transfer.clone())),
            Self::Look => Some(Need::Look),
            Self::Input(input) => Some(Need::Input(input.clone())),
            Self::Port(port) => Some(Need::Port(port)),
            Self::Announce { service, change } => {
                Some(Need::Announced { service: service.to_owned(), change: change.to_owned() })
            }
            Self::Remember(_, change, asks) => asks.then(|| Need::Note(change.to_owned())),
            Self::Socket(path) => Some(Need::Socket(path.to_owned())),
            Self::ReadOutside(path) => Some(Need::Read(path.to_owned())),
            Self::Reveal(path) => Some(Need::Secret(path.to_owned())),
            Self::Outside(words) => Some(Need::Outside(Self::command_text(words))),
            Self::Disclose { secret, plugin } => {
                Some(Need::Disclosure { secret: secret.to_owned(), plugin: plugin.to_owned() })
            }
            Self::Resolved { reach: Reach::Public, .. } => None,
            Self::Request(_) | Self::Proxied(_) | Self::Dial(_) | Self::Sign(_) => None,
            Self::Recall | Self::State | Self::Measure | Self::Walk(_) | Self::Query(_) => None,
            Self::Call(_) | Self::Delegate(_) | Self::Hook(_) | Self::McpServer(_) => None,
            Self::Spawn(_) | Self::Keep(_) | Self::Attach { .. } | Self::ListKept => None,
        }
    }

    /// The program that it starts, or no words.
    pub(crate) fn command(self) -> &'a [String] {
        if let Self::Spawn(words) | Self::Outside(words) = self { words } else { &[] }
    }

    /// A command as a shell would take it.
    pub(crate) fn command_text(words: &[String]) -> String {
        let quoted = |word: &String| match !word.is_empty()
            && word.chars().all(|c| c.is_alphanumeric() || "-_./:=@".contains(c))
        {
            true => word.clone(),
            false => format!("'{}'", word.replace('\'', r"'\''")),
        };
        match words {
            [shell, flag, script] if shell == "bash" && flag == "-c" => script.clone(),
            [shell, flag, script] if shell == "powershell" && flag == "-Command" => script.clone(),
            _ => words.iter().map(quoted).collect::<Vec<_>>().join(" "),
        }
    }
}
