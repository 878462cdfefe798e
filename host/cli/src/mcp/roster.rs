//! Every server that is defined here, and whether it can be used.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use palisade_drive::Launch;
use palisade_mcp::{Definition, Keeper, Origin, Server};
use palisade_runtime::Toolbox;
use palisade_secrets::Secrets;

use super::files::{self, AllSwitches, File, Switches};
use crate::credentials;
use crate::folder::Claim;
use crate::status::usage;
use crate::wiring::{self, Setting};

/// In place of a file's path.
const PASSED: &str = "the editor's settings";

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum State {
    Enabled,
    Disabled,
    /// The project's, as it is now.
    Untrusted,
    /// The user's, where the project has a trusted one of that name.
    Shadowed,
}

pub(super) struct Member {
    pub(super) key: String,
    pub(super) path: PathBuf,
    pub(super) origin: Origin,
    pub(super) definition: Definition,
    pub(super) switches: Switches,
    pub(super) state: State,
}

/// An entry, or with no key a whole file, that cannot be used.
pub(super) struct Faulty {
    pub(super) key: Option<String>,
    pub(super) path: PathBuf,
    pub(super) cause: String,
}

#[derive(Default)]
pub(super) struct Roster {
    /// The project's first.
    pub(super) members: Vec<Member>,
    pub(super) faulty: Vec<Faulty>,
}

struct Credentials {
    path: PathBuf,
    secrets: Arc<Secrets>,
    to_file: bool,
}

impl Keeper for Credentials {
    fn load(&self, name: &str) -> Result<Option<String>, String> {
        credentials::value(&self.path, name).map_err(|error| format!("{error:#}"))
    }

    fn save(&self, name: &str, value: &str) -> Result<String, String> {
        // A renewed token stays where the first one was put.
        let filed = credentials::load(&self.path).is_ok_and(|stored| stored.keys.contains_key(name));
        credentials::save(&self.path, name, value, self.to_file || filed)
            .map_err(|error| format!("{error:#}"))
    }

    fn conceal(&self, value: &str) {
        self.secrets.note(value);
    }
}

/// What an editor passes on is the user's own. It comes last, so a namesake in a file, which can have grants, is used.
fn passed(launch: &Launch, root: &Path) -> File {
    let entry = |(key, written): (&String, &serde_json::Value)| {
        (Some(key.clone()), Definition::new(key, written.clone()).map_err(|cause| cause.to_string()))
    };
    let origin = Origin { source: files::USER.to_owned(), folder: root.to_owned(), is_project: false };
    File { path: PASSED.into(), origin, entries: launch.mcp_servers.iter().map(entry).collect() }
}

impl Roster {
    pub(super) fn read(setting: &Setting) -> Result<Self> {
        let (root, mut roster) = (wiring::root()?, Self::default());
        let mut found: Vec<_> =
            File::project(&root).into_iter().chain([File::user(&setting.home, &root)]).collect();
        found.extend(setting.options.launch.as_ref().map(|launch| passed(launch, &root)));
        found.retain(|file| !file.entries.is_empty());
        let all: AllSwitches =
            if found.is_empty() { AllSwitches::new() } else { files::switches(&setting.home).read()? };
        for File { path, origin, entries } in found {
            for (key, definition) in entries {
                let definition = match definition {
                    Ok(definition) => definition,
                    Err(cause) => {
                        roster.faulty.push(Faulty { key, path: path.clone(), cause });
                        continue;
                    }
                };
                let switches = all
                    .get(&origin.source)
                    .and_then(|own| own.get(&definition.name))
                    .cloned()
                    .unwrap_or_default();
                let shadows = |other: &Member| other.state == State::Enabled && other.is(&definition.name);
                let state = if origin.source != files::USER
                    && !setting.folder.trusts(&files::claim(&definition, &origin))
                {
                    State::Untrusted
                } else if !switches.enabled.unwrap_or(!definition.disabled) {
                    State::Disabled
                } else if roster.members.iter().any(shadows) {
                    State::Shadowed
                } else {
                    State::Enabled
                };
                let (key, path, origin) = (key.unwrap_or_default(), path.clone(), origin.clone());
                roster.members.push(Member { key, path, origin, definition, switches, state });
            }
        }
        Ok(roster)
    }

    /// The one that a name means: the one in use, or a trusted project's, or the user's, or else the project's.
    pub(super) fn find(&self, name: &str) -> Result<&Member> {
        let named = self.members.iter().filter(|member| member.is(name));
        named.min_by_key(|member| (member.state == State::Untrusted, member.state != State::Enabled)).ok_or_else(|| {
            usage(match self.faulty.iter().find(|faulty| faulty.key.as_deref().is_none_or(|key| key == name)) {
                Some(faulty) => anyhow!("{}", faulty.notice()),
                None => anyhow!("there is no MCP server named {name:?}; `palisade mcp list` shows those that there are"),
            })
        })
    }
}

impl Faulty {
    pub(super) fn notice(&self) -> String {
        let what =
            self.key.as_ref().map_or("No MCP server".to_owned(), |key| format!("The MCP server {key:?}"));
        let not = if self.key.is_some() { "cannot" } else { "can" };
        format!("{what} in {} {not} be used: {}", self.path.display(), self.cause)
    }
}

impl Member {
    pub(super) fn is(&self, name: &str) -> bool {
        self.key == name || self.definition.name.eq_ignore_ascii_case(name)
    }

    /// `to_file` keeps a new login out of the keychain.
    pub(super) fn server(&self, setting: &Setting, toolbox: &Toolbox, to_file: bool) -> Arc<Server> {
        let keeper = Credentials {
            path: setting.home.credentials.clone(),
            secrets: Arc::clone(&setting.secrets),
            to_file,
        };
        let (definition, origin, switches) =
            (self.definition.clone(), self.origin.clone(), self.switches.tools.clone());
        Server::new(
            definition,
            origin,
            switches,
            &setting.home.data.join("mcp/tools"),
            Arc::new(keeper),
            toolbox.clone(),
        )
    }
}

/// Offers each server's tools, and starts none. Returns what to tell the user.
pub(crate) fn load(setting: &Setting, toolbox: &Toolbox) -> Vec<String> {
    let roster = match Roster::read(setting) {
        Ok(roster) => roster,
        Err(error) => return vec![format!("No MCP server can be used: {error:#}")],
    };
    let mut notices: Vec<_> = roster.faulty.iter().map(Faulty::notice).collect();
    for member in &roster.members {
        let name = &member.definition.name;
        match member.state {
            State::Enabled => {
                let server = member.server(setting, toolbox, false);
                server.offer();
                let mut left_out =
                    server.listing().map(|listing| listing.left_out.clone()).unwrap_or_default();
                left_out.retain(|line| {
                    !member
                        .switches
                        .tools
                        .iter()
                        .any(|(tool, on)| !on && line.starts_with(&format!("{tool:?}")))
                });
                if !left_out.is_empty() {
                    notices.push(format!(
                        "The MCP server {name} has tools that cannot be offered: {:.500}.",
                        left_out.join("; ")
                    ));
                }
            }
            State::Shadowed if member.path == Path::new(PASSED) => {
                notices.push(format!("The editor's MCP server {name} gives way to another of that name."))
            }
            State::Shadowed => {
                notices.push(format!("This project's MCP server {name} is used in place of yours."))
            }
            State::Disabled | State::Untrusted => {}
        }
    }
    notices
}

/// The project's servers.
pub(crate) fn claims(root: &Path) -> Vec<Claim> {
    let Some(File { origin, entries, .. }) = File::project(root) else { return Vec::new() };
    entries
        .iter()
        .filter_map(|(_, definition)| Some(files::claim(definition.as_ref().ok()?, &origin)))
        .collect()
}
