//! The project's own config, and folder trust. Anyone can have written it, so it can only narrow
//! until the user has trusted these very bytes.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use palisade_platform::path::Canonical;
use palisade_policy::{Level, Permissions, Policy};
use palisade_store::{Digest, Project};
use palisade_words::{retold, t};
use toml::{Table, Value};

use crate::config::{self, Config};
use crate::status::Status;
use crate::wiring::Setting;
use crate::{codebuddy, draw};

pub(crate) const CONFIG: &str = ".palisade/config.toml";
/// These narrow whatever they are set to.
const NARROWING: [&str; 7] = [
    "disabled_skills",
    "permissions.ask_commands",
    "permissions.blocked_tools",
    "permissions.denied_commands",
    "permissions.denied_expressions",
    "permissions.tools",
    "version",
];

/// Something else in the project that is not obeyed until it is trusted, as it is now.
#[derive(Clone)]
pub(crate) struct Claim {
    /// A few words, such as "the MCP server db".
    pub(crate) name: String,
    /// All that trusting it would turn on.
    pub(crate) meaning: String,
    /// Of all that it is made of.
    pub(crate) digest: Digest,
}

pub(crate) struct Folder {
    /// Each by its name.
    files: Vec<(&'static str, Table)>,
    /// The settings in them that need trust: the file, the key, and the value.
    wider: Vec<(&'static str, String, Value)>,
    digest: Digest,
    claims: Vec<Claim>,
    /// The digests that the user has trusted here.
    pub(crate) trusted: BTreeSet<Digest>,
    pub(crate) notices: Vec<String>,
}

/// Each setting, with the table that it is in unless that is the top one.
fn settings(table: &Table) -> impl Iterator<Item = (Option<&String>, &String, &Value)> {
    table.iter().flat_map(|(name, value)| match value {
        Value::Table(inner) => inner.iter().map(|(key, value)| (Some(name), key, value)).collect(),
        _ => vec![(None, name, value)],
    })
}

fn dotted(section: Option<&String>, key: &str) -> String {
    section.map_or(key.to_owned(), |section| format!("{section}.{key}"))
}

fn put(table: &mut Table, section: Option<&String>, key: &str, value: &Value) {
    let inner = section.map(|section| table.entry(section).or_insert(Table::new().into()));
    let Some(table) = (match inner {
        Some(inner) => inner.as_table_mut(),
        None => Some(table),
    }) else {
        return;
    };
    match (table.get_mut(key), value) {
        (Some(Value::Array(list)), Value::Array(more)) => list.extend_from_slice(more),
        _ => drop(table.insert(key.to_owned(), value.clone())),
    }
}

/// These reach other projects' sessions, are sent the user's password or prompts, or let others in.
fn is_the_users(key: &str) -> bool {
    // An array can stand for a whole table, so a table's bare name counts too.
    let table = key.split_once('.').map_or(key, |(table, _)| table);
    ["retention_days", "memory", "memory.postgres"].contains(&key)
        || ["desktop", "queue", "serve", "telemetry", "voice"].contains(&table)
}

pub(crate) fn forbids_trust(policy: &Policy) -> Option<&'static str> {
    (!policy.allow.trusted_folders).then_some("allow.trusted_folders")
}

impl Folder {
    /// `user` is the user's config, which `own` is the path of.
    pub(crate) fn read(
        root: &Path,
        user: &Config,
        own: &Path,
        project: &Project,
        claims: Vec<Claim>,
    ) -> Result<Self> {
        // Whether to trust this folder is asked in the user's own language, never in the folder's.
        crate::language::begin(user);
        let (mut files, mut wider, mut notices, mut texts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let top = palisade_sandbox::repository(root).unwrap_or(root);
        for name in [CONFIG, codebuddy::FILE] {
            let absent = |error: io::Error| {
                matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
            };
            let mut places =
                root.ancestors().take_while(|folder| folder.starts_with(top)).map(|folder| folder.join(name));
            let Some(named) = places.find(|named| !named.symlink_metadata().is_err_and(absent)) else {
                continue;
            };
            if own.canonical().is_ok_and(|own| named.canonical().is_ok_and(|path| path == own)) {
                continue;
            }
            let mut read = || {
                let text = config::read_within(&named, top)?;
                let table = match name {
                    CONFIG => config::parse::<Config>(&text).and_then(|_| config::parse(&text))?,
                    _ => codebuddy::translate(&text, &mut notices)?,
                };
                texts.push(Digest::of(format!("{name}\n{text}").as_bytes()).to_string());
                anyhow::Ok((table.clone().try_into::<Config>()?, table))
            };
            let (set, table): (Config, Table) =
                read().with_context(|| format!("cannot use this project's {name}"))?;
            for (section, key, value) in settings(&table) {
                let key = dotted(section, key);
                let narrows = match key.as_str() {
                    "profile" => set.profile <= Some(user.profile.unwrap_or_default()),
                    "offline" => set.offline,
                    "context.start" => !set.context.start,
                    "memory.recall" => !set.memory.recall,
                    "memory.postgres" => {
                        notices.push(format!(
                            "{name} cannot set [memory.postgres]; put it in your own config.toml."
                        ));
                        true
                    }
                    key if key != "retention_days" && is_the_users(key) => {
                        notices.push(format!("{name} cannot set {key}; put it in your own config.toml."));
                        true
                    }
                    "memory.fixes" => !set.memory.fixes,
                    "lsp.after_edit" => !set.lsp.after_edit,
                    "git.protected_branches" => set.git.narrows(&user.git),
                    "sandbox.level" => set.sandbox.level == Some(Level::Full),
                    "limits.tool_calls" => set.tool_calls() <= user.tool_calls(),
                    "spending_limit" => {
                        user.spending_limit.is_none() || set.spending_limit <= user.spending_limit
                    }
                    "review" => set.review != Some(palisade_policy::Review::Off),
                    "mode" => set.mode != Some(palisade_agent::Mode::Agent),
                    key if let Some(key) = key.strip_prefix("guard.") => set.guard.narrows(key, &user.guard),
                    key => NARROWING.contains(&key),
                };
                wider.extend((!narrows).then(|| (name, key, value.clone())));
            }
            files.push((name, table));
        }
        let digest = Digest::of(texts.concat().as_bytes());
        let trusted =
            if files.is_empty() && claims.is_empty() { BTreeSet::new() } else { project.trust()?.all() };
        Ok(Self { files, wider, digest, claims, trusted, notices })
    }

    pub(crate) fn trusts(&self, claim: &Claim) -> bool {
        self.trusted.contains(&claim.digest)
    }

    pub(crate) fn trusts_config(&self) -> bool {
        self.trusted.contains(&self.digest)
    }

    /// Each setting: its file, its key, its value, and whether it is obeyed.
    pub(crate) fn settings(&self) -> impl Iterator<Item = (&str, String, &Value, bool)> {
        self.files.iter().flat_map(move |(name, table)| {
            settings(table).map(move |(section, key, value)| {
                let key = dotted(section, key);
                let obeyed = self.obeys(name, &key);
                (*name, key, value, obeyed)
            })
        })
    }

    fn obeys(&self, file: &str, key: &str) -> bool {
        !is_the_users(key)
            && (self.trusts_config() || !self.wider.iter().any(|wider| wider.0 == file && wider.1 == key))
    }

    /// What trust would turn on, if there is anything.
    pub(crate) fn request(&self) -> Option<String> {
        let settings = self.wider.iter().map(|(file, key, value)| format!("{file}: {key} = {value}"));
        let claims =
            self.claims.iter().map(|Claim { name, meaning, .. }| format!("{}: {meaning}", retold(name)));
        let lines =
            settings.chain(claims).map(|line| format!("  {}", draw::spelled(&line).replace('\n', " ")));
        Some(lines.collect::<Vec<_>>().join("\n")).filter(|lines| !lines.is_empty())
    }

    /// What is ignored, as it needs trust.
    pub(crate) fn ignored(&self) -> Option<String> {
        let keys = self.wider.iter().filter(|_| !self.trusts_config()).map(|(_, key, _)| key.as_str());
        let claims = self.claims.iter().filter(|claim| !self.trusts(claim)).map(|claim| claim.name.as_str());
        let names: Vec<_> = keys.chain(claims).collect();
        (!names.is_empty()).then(|| {
            format!(
                "This folder is not trusted, so it cannot set {}. `palisade trust` changes that.",
                names.join(", ")
            )
        })
    }

    pub(crate) fn trust(&mut self, project: &Project) -> Result<()> {
        self.trusted = self.claims.iter().map(|claim| &claim.digest).chain([&self.digest]).cloned().collect();
        Ok(project.trust()?.change(|trusted| trusted.clone_from(&self.trusted))?)
    }

    /// Lays the settings over the user's. Each file's permissions stay apart, so that one file's
    /// list of tools cannot add to another's.
    pub(crate) fn apply(&self, mut user: Table) -> Result<(Config, Vec<(String, Permissions)>)> {
        let (mut permissions, mut profiles) = (Vec::new(), Vec::new());
        for (name, table) in &self.files {
            let (mut own, mut counted) = (Table::new(), Table::new());
            for (section, key, value) in settings(table) {
                match section.map(String::as_str) {
                    _ if !self.obeys(name, &dotted(section, key)) => {}
                    Some("permissions") => put(&mut own, None, key, value),
                    _ => put(&mut counted, section, key, value),
                }
            }
            // The user's model and address belong to the user's provider.
            if counted.contains_key("provider") || counted.contains_key("base_url") {
                user.retain(|key, _| !["provider", "base_url", "model"].contains(&key));
            }
            settings(&counted).for_each(|(section, key, value)| put(&mut user, section, key, value));
            profiles.extend(counted.try_into::<Config>()?.profile);
            permissions.push(((*name).to_owned(), own.try_into()?));
        }
        let mut config: Config = user.try_into()?;
        config.profile = profiles.into_iter().min().or(config.profile);
        Ok((config, permissions))
    }
}

/// `palisade trust`.
pub(crate) fn run(mut setting: Setting, revoke: bool) -> Result<Status> {
    let project = setting.project()?;
    let said = match setting.folder.request() {
        _ if revoke => {
            project.trust()?.change(BTreeSet::clear)?;
            t!("ask-untrusted")
        }
        None => t!("ask-nothing-to-trust"),
        Some(request) => {
            setting.rulebook.allow("trusting this folder", forbids_trust)?;
            setting.folder.trust(&project)?;
            format!("{}\n{request}", t!("ask-trusted"))
        }
    };
    draw::print(&said)?;
    Ok(Status::Done)
}
