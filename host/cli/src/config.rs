//! The keys of `config.toml`.

mod file;

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use palisade_model::{Dollars, Price, Provider, Role, Settings};
use palisade_policy::{Level, Permissions, Profile, Review};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

pub(crate) use file::{
    change, document, line_with_key, load, load_with_table, parse, read, read_within, save, text,
};

const LOCAL: &str = "local";
const TOOL_CALLS: u64 = 400;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    #[serde(rename = "version")]
    _version: i64,
    pub(crate) provider: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) base_url: Option<String>,
    #[serde(deserialize_with = "named")]
    pub(crate) profile: Option<Profile>,
    pub(crate) timeout_s: Option<NonZeroU32>,
    pub(crate) retries: Option<u8>,
    pub(crate) max_output_tokens: Option<NonZeroU32>,
    pub(crate) context_tokens: Option<NonZeroU32>,
    pub(crate) providers: BTreeMap<String, Provider>,
    pub(crate) models: BTreeMap<String, Settings>,
    pub(crate) failover: Vec<String>,
    pub(crate) roles: BTreeMap<Role, String>,
    /// By `provider/model`, or by the model alone.
    pub(crate) prices: BTreeMap<String, Price>,
    pub(crate) spending_limit: Option<Dollars>,
    pub(crate) system_prompt: Option<String>,
    pub(crate) extra_prompt: Option<String>,
    #[serde(deserialize_with = "named")]
    pub(crate) keymap: Option<Keymap>,
    #[serde(deserialize_with = "crate::language::setting")]
    pub(crate) language: Option<palisade_words::Language>,
    pub(crate) retention_days: Option<NonZeroU16>,
    pub(crate) review: Option<Review>,
    pub(crate) display: crate::draw::Settings,
    pub(crate) git: crate::git::Settings,
    pub(crate) index: palisade_index::protocol::Settings,
    pub(crate) memory: palisade_memory::Settings,
    pub(crate) undo: crate::undo::Settings,
    limits: Limits,
    pub(crate) completion: crate::lsp::Settings,
    pub(crate) queue: crate::task::Settings,
    pub(crate) automations: crate::automation::Settings,
    pub(crate) serve: crate::serve::Settings,
    pub(crate) telemetry: crate::telemetry::Settings,
    pub(crate) voice: crate::voice::Settings,
    pub(crate) desktop: crate::desktop::Settings,
    pub(crate) rules: palisade_rules::Settings,
    pub(crate) context: palisade_workflow::starter::Settings,
    pub(crate) hooks: BTreeMap<String, palisade_hooks::Hook>,
    pub(crate) formatters: BTreeMap<String, palisade_hooks::Formatter>,
    pub(crate) lsp: palisade_toolchain::servers::Settings,
    pub(crate) language_servers: palisade_toolchain::servers::Configured,
    pub(crate) debug_adapters: BTreeMap<String, palisade_toolchain::adapters::Adapter>,
    #[serde(deserialize_with = "crate::workflow::course::named")]
    pub(crate) mode: Option<palisade_agent::Mode>,
    pub(crate) guard: palisade_workflow::guard::Settings,
    pub(crate) verify: palisade_checks::Settings,
    pub(crate) sandbox: Sandbox,
    pub(crate) permissions: Permissions,
    pub(crate) offline: bool,
    pub(crate) secrets: BTreeMap<String, palisade_secrets::Definition>,
    pub(crate) plugin_indexes: Vec<String>,
    pub(crate) disabled_skills: Vec<String>,
    /// By skill, and then by variable.
    pub(crate) skills: BTreeMap<String, BTreeMap<String, String>>,
    environment: Option<String>,
    environments: BTreeMap<String, Environment>,
}

/// What differs in one environment.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Environment {
    secrets: BTreeMap<String, palisade_secrets::Definition>,
    skills: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Limits {
    tool_calls: Option<u64>,
    memory_mib: Option<NonZeroU16>,
    compute_s: Option<NonZeroU32>,
    call_s: Option<NonZeroU32>,
    result_kib: Option<NonZeroU16>,
    subagents: Option<u8>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sandbox {
    #[serde(deserialize_with = "named")]
    pub(crate) level: Option<Level>,
    #[serde(deserialize_with = "absolute_paths")]
    pub(crate) read: Vec<PathBuf>,
    pub(crate) env: Vec<String>,
}

/// The keys that edit a message.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Keymap {
    #[default]
    Emacs,
    Vi,
}

impl Keymap {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Vi { "vi" } else { "emacs" }
    }
}

impl FromStr for Keymap {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_lowercase().as_str() {
            "emacs" => Ok(Self::Emacs),
            "vi" | "vim" => Ok(Self::Vi),
            _ => Err("use emacs or vi"),
        }
    }
}

/// In any letter case.
fn named<'de, D: Deserializer<'de>, T: FromStr<Err = &'static str>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(Error::custom)
}

/// A relative path would mean something else in every project.
pub(crate) fn absolute(path: PathBuf) -> Result<PathBuf, String> {
    match path.strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => Ok(home.join(rest)),
        None if path.is_absolute() => Ok(path),
        None => Err(format!("{} must start with / or ~/", path.display())),
    }
}

fn absolute_paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
    Vec::deserialize(deserializer)?.into_iter().map(|path| absolute(path).map_err(Error::custom)).collect()
}

fn seconds(count: NonZeroU32) -> Duration {
    Duration::from_secs(count.get().into())
}

impl Config {
    /// Lays an environment's secrets and settings over the rest.
    pub(crate) fn enter(&mut self, chosen: Option<&String>) -> Result<()> {
        self.environment = chosen.or(self.environment.as_ref()).map(|name| name.to_lowercase());
        let name = self.environment().to_owned();
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        ensure!(is_name, "an environment's name has letters, digits, `-` and `_`, such as qa");
        let Environment { secrets, skills } = self.environments.remove(&name).unwrap_or_default();
        self.secrets.extend(secrets);
        skills
            .into_iter()
            .for_each(|(skill, settings)| self.skills.entry(skill).or_default().extend(settings));
        Ok(())
    }

    pub(crate) fn environment(&self) -> &str {
        self.environment.as_deref().unwrap_or(LOCAL)
    }

    /// What follows a secret's name where its value is stored. No environment gets another's.
    pub(crate) fn secret_suffix(&self) -> String {
        if self.environment() == LOCAL { String::new() } else { format!("@{}", self.environment()) }
    }

    /// What a command needs added to it for this environment, from its leading space.
    pub(crate) fn environment_flag(&self) -> String {
        self.secret_suffix().replace('@', " --environment ")
    }

    pub(crate) fn tool_calls(&self) -> u64 {
        self.limits.tool_calls.unwrap_or(TOOL_CALLS)
    }

    /// How many may work at once.
    pub(crate) fn subagents(&self) -> usize {
        self.limits.subagents.unwrap_or(4).into()
    }

    pub(crate) fn call_limits(&self) -> palisade_runtime::Limits {
        let (set, default) = (&self.limits, palisade_runtime::Limits::default());
        palisade_runtime::Limits {
            memory_bytes: set.memory_mib.map_or(default.memory_bytes, |mib| usize::from(mib.get()) << 20),
            compute: set.compute_s.map_or(default.compute, seconds),
            total: set.call_s.map_or(default.total, seconds),
            result_bytes: set.result_kib.map_or(default.result_bytes, |kib| usize::from(kib.get()) << 10),
        }
    }
}
