//! Language servers, as far as the host knows them: which there are, and what the `lsp` plugin is
//! told of them. The plugin is the client.

mod aide;
mod changes;
mod known;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use palisade_runtime::{Outfit, Provided};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

use crate::installed::{self, Extensions, Words};
pub use aide::AfterEdit;
use changes::Changes;
use known::KNOWN;

const MAX_SECONDS: u16 = 600;

/// The `[lsp]` table of the config.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether each edit's result has the errors that it has caused.
    pub after_edit: bool,
    #[serde(deserialize_with = "seconds")]
    wait_s: u16,
    #[serde(deserialize_with = "seconds")]
    timeout_s: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self { after_edit: true, wait_s: 5, timeout_s: 60 }
    }
}

fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<u16, D::Error> {
    let within = Some(u16::deserialize(from)?).filter(|seconds| (1..=MAX_SECONDS).contains(seconds));
    within.ok_or_else(|| serde::de::Error::custom(format!("it is from 1 to {MAX_SECONDS} seconds")))
}

/// What the config says of one server. What it leaves out of a known one stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    enabled: Option<bool>,
    command: Option<Words>,
    extensions: Option<Extensions>,
    project_files: Option<Vec<String>>,
    options: Option<Map<String, Value>>,
    settings: Option<Map<String, Value>>,
}

/// The config's `[language_servers]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, Entry>")]
pub struct Configured(BTreeMap<String, Entry>);

impl TryFrom<BTreeMap<String, Entry>> for Configured {
    type Error = String;

    fn try_from(entries: BTreeMap<String, Entry>) -> Result<Self, String> {
        let entries =
            BTreeMap::from_iter(entries.into_iter().map(|(name, entry)| (name.to_lowercase(), entry)));
        let names = KNOWN.map(|known| known.name);
        for (name, Entry { command, extensions, .. }) in &entries {
            if !names.contains(&name.as_str()) && (command.is_none() || extensions.is_none()) {
                return Err(format!(
                    "{name} needs a `command` and `extensions`, as it is none of {}",
                    names.join(", ")
                ));
            }
        }
        Ok(Self(entries))
    }
}

/// One server, as the plugin is told of it.
#[derive(Serialize)]
struct Server {
    name: String,
    command: Words,
    install: String,
    extensions: Extensions,
    project_files: Vec<String>,
    options: Value,
    settings: Value,
}

impl Server {
    fn program(&self, root: &Path) -> Option<PathBuf> {
        installed::find(self.command.0.first()?, root)
    }

    fn reads(&self, path: &Path) -> bool {
        self.extensions.cover(path) || self.project_files.iter().any(|name| path.ends_with(name))
    }
}

/// Tables are merged key by key, and anything else is replaced.
fn lay_over(base: &mut Value, own: &Map<String, Value>) {
    if !base.is_object() {
        *base = Map::new().into();
    }
    for (key, value) in own {
        match value {
            Value::Object(inner) => lay_over(&mut base[key], inner),
            other => base[key] = other.clone(),
        }
    }
}

/// Those of one workspace. Making it touches no file.
pub struct Servers {
    root: PathBuf,
    settings: Settings,
    configured: Configured,
    changes: Mutex<Changes>,
}

impl Servers {
    /// For the workspace at this canonical path.
    pub fn new(root: PathBuf, settings: Settings, configured: Configured) -> Self {
        Self { root, settings, configured, changes: Mutex::default() }
    }

    /// Those that are enabled, the user's own first. Their options and settings are left out.
    fn enabled(&self) -> impl Iterator<Item = Server> {
        let own = self.configured.0.keys().map(String::as_str);
        let known =
            KNOWN.iter().map(|known| known.name).filter(|name| !self.configured.0.contains_key(*name));
        own.chain(known).filter_map(|name| {
            let (entry, known) = (self.configured.0.get(name), KNOWN.iter().find(|known| known.name == name));
            let Entry { enabled, command, extensions, project_files, .. } =
                entry.cloned().unwrap_or_default();
            let install = match &command {
                Some(Words(words)) => {
                    format!("install `{}`, or change its `command` in the config", words.first()?)
                }
                None => known?.install.to_owned(),
            };
            enabled.unwrap_or(true).then_some(Server {
                name: name.to_owned(),
                command: command.or_else(|| Some(Words(installed::words(known?.command))))?,
                install,
                extensions: extensions.or_else(|| Some(Extensions(installed::words(known?.extensions))))?,
                project_files: project_files
                    .or_else(|| Some(installed::words(known?.project_files)))
                    .unwrap_or_default(),
                options: Value::Null,
                settings: Value::Null,
            })
        })
    }

    /// The names of those that are installed, each with its program.
    pub fn found(&self) -> Vec<(String, PathBuf)> {
        self.enabled().filter_map(|server| Some((server.name.clone(), server.program(&self.root)?))).collect()
    }

    /// The names of those whose command is from the config, and is not there.
    pub fn missing(&self) -> Vec<String> {
        let is_own = |name: &str| self.configured.0.get(name).is_some_and(|entry| entry.command.is_some());
        let absent =
            self.enabled().filter(|server| is_own(&server.name) && server.program(&self.root).is_none());
        absent.map(|server| server.name).collect()
    }

    /// The name of the one that is used for a file, if any is installed.
    fn serving(&self, path: &Path) -> Option<String> {
        let serves = |server: &Server| server.extensions.cover(path) && server.program(&self.root).is_some();
        self.enabled().find(serves).map(|server| server.name)
    }

    fn described(&self) -> Value {
        let complete = |mut server: Server| {
            // By its path, as the first on `PATH` with its name can be rustup's empty proxy.
            match server.program(&self.root) {
                Some(program) => server.command.0[0] = program.display().to_string(),
                None => server.command.0.clear(),
            }
            (server.options, server.settings) = known::configuration(&server.name, &self.root);
            if let Some(Entry { options, settings, .. }) = self.configured.0.get(&server.name) {
                options.iter().for_each(|own| lay_over(&mut server.options, own));
                settings.iter().for_each(|own| lay_over(&mut server.settings, own));
            }
            server
        };
        let [wait, timeout] =
            [self.settings.wait_s, self.settings.timeout_s].map(|seconds| u64::from(seconds) * 1000);
        let servers = Vec::from_iter(self.enabled().map(complete));
        json!({"root": self.root.to_string_lossy(), "wait_ms": wait, "timeout_ms": timeout, "servers": servers})
    }

    fn changed(&self, cursor: u64) -> Value {
        let (mut changes, servers) =
            (self.changes.lock().unwrap_or_else(PoisonError::into_inner), Vec::from_iter(self.enabled()));
        changes.look(&self.root, |path| servers.iter().any(|server| server.reads(path)));
        json!({"next": changes.count, "files": changes.since(cursor)})
    }
}

impl Outfit for Servers {
    fn provide(&self, private: &Path, _: &Path) -> Result<Provided, String> {
        let readable =
            self.found().iter().filter_map(|(_, program)| installed::package(program, &self.root)).collect();
        // With no network, these would retry for a while, and then fail all the same.
        let offline = [("CARGO_NET_OFFLINE", "true"), ("GOTOOLCHAIN", "local"), ("RUSTUP_AUTO_INSTALL", "0")];
        let mut variables = Vec::from(offline.map(|(name, value)| (name.to_owned(), value.into())));
        variables.push(("CARGO_TARGET_DIR".to_owned(), private.join("target").into()));
        Ok(Provided { readable, variables, ..Provided::default() })
    }

    fn assets(&self) -> Result<Vec<String>, String> {
        Ok(vec!["servers.json".to_owned()])
    }

    /// `changes/N` lists the files that have changed since the cursor N.
    fn asset(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let content = match path.strip_prefix("changes/") {
            Some(cursor) => cursor.parse().ok().map(|cursor| self.changed(cursor)),
            None => (path == "servers.json").then(|| self.described()),
        };
        Ok(content.map(|content| content.to_string().into_bytes()))
    }
}

#[test]
fn the_config_adds_changes_and_disables_servers_and_its_own_come_first() {
    let configured = json!({
        "Mine": {"command": "/bin/sh -s", "extensions": ["PY"]},
        "gopls": {"enabled": false},
        "typescript": {"command": "/absent/ts", "options": {"tsserver": {"path": "p"}}},
    });
    let servers = Servers::new("/w".into(), Settings::default(), serde_json::from_value(configured).unwrap());
    let served = ["a.py", "a.go", "a.ts", "py"].map(|name| servers.serving(name.as_ref()));
    assert_eq!(served, [Some("mine".to_owned()), None, None, None]);
    assert_eq!(servers.missing(), ["typescript"]);
    let described = &servers.described()["servers"];
    assert_eq!((&described[0]["command"], &described[1]["command"]), (&json!(["/bin/sh", "-s"]), &json!([])));
    assert_eq!(described[1]["options"]["tsserver"], json!({"useSyntaxServer": "never", "path": "p"}));
    let typo = serde_json::from_value::<Configured>(json!({"pyrigth": {"enabled": false}})).unwrap_err();
    assert!(
        typo.to_string().starts_with("pyrigth needs a `command` and `extensions`, as it is none of pyright,")
    );
}
