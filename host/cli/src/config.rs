//! `config.toml`.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use palisade_model::{Dollars, Price, Provider, Role, Settings};
use palisade_platform::path::Canonical;
use palisade_policy::{Level, Permissions, Profile};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use crate::input;

const VERSION: i64 = 1;
const LOCAL: &str = "local";
const TOOL_CALLS: u64 = 400;
const MAX_BYTES: usize = 1 << 20;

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
    pub(crate) review: Option<crate::review::Mode>,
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
    pub(crate) rules: palisade_workflow::rules::Settings,
    pub(crate) context: palisade_workflow::starter::Settings,
    pub(crate) hooks: BTreeMap<String, palisade_workflow::hooks::Hook>,
    pub(crate) formatters: BTreeMap<String, palisade_workflow::format::Formatter>,
    pub(crate) lsp: palisade_workflow::servers::Settings,
    pub(crate) language_servers: palisade_workflow::servers::Configured,
    pub(crate) debug_adapters: BTreeMap<String, palisade_workflow::adapters::Adapter>,
    #[serde(deserialize_with = "crate::workflow::course::named")]
    pub(crate) mode: Option<palisade_agent::Mode>,
    pub(crate) guard: palisade_workflow::guard::Settings,
    pub(crate) verify: palisade_workflow::verify::Settings,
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

pub(crate) fn read(path: &Path) -> Result<String> {
    String::from_utf8(input::file(path, MAX_BYTES)?).context("it is not UTF-8; save it as that")
}

/// A file that is not there is an empty one.
pub(crate) fn text(path: &Path) -> Result<String> {
    if path.try_exists()? { read(path) } else { Ok(String::new()) }
}

/// The number of the first line that seems to hold a key or a password.
pub(crate) fn line_with_key(text: &str) -> Option<usize> {
    const STARTS: [&str; 8] = ["sk-", "ghp_", "github_pat_", "glpat-", "xoxb-", "AKIA", "AIza", "hf_"];
    const NAMES: [&str; 5] = ["key", "password", "secret", "token", "value"];
    let holds = |line: &str| {
        let mut words = line.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        let name = line.split_once('=').map_or("", |(name, _)| name.trim()).to_lowercase();
        let address = line
            .split_once("://")
            .map_or("", |(_, rest)| rest.split(['"', '\'', ' ']).next().unwrap_or_default());
        let is_named = !name.starts_with('#')
            && NAMES.iter().any(|ending| name.ends_with(ending))
            && !name.ends_with("client_key");
        words.any(|word| word.len() >= 16 && STARTS.iter().any(|start| word.starts_with(start)))
            || !line.contains("${") && (is_named || address.contains('@') || address.contains("key="))
    };
    text.lines().position(holds).map(|index| index + 1)
}

/// What web pages and word processors put in place of a plain character, and a message that quotes it does not show.
fn lookalike(line: &str) -> Option<String> {
    line.chars().find_map(|c| {
        let what = match c {
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => "an invisible character",
            '\u{2018}'..='\u{201f}' => "a curly quote",
            '\u{ff01}'..='\u{ff5e}' => "a full-width character",
            _ if c.is_whitespace() && !c.is_ascii() => "a special space",
            _ => return None,
        };
        Some(format!("{what} (U+{:04X})", u32::from(c)))
    })
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    // The parser's message quotes the line, on the screen and in the log.
    let discreet = |error: toml::de::Error| {
        let number = error
            .span()
            .and_then(|span| text.get(..span.start))
            .map_or(0, |before| before.matches('\n').count());
        match text.lines().nth(number).and_then(line_with_key) {
            Some(_) => anyhow!(
                "line {} is not valid, and seems to hold a key; `palisade secret set` stores those",
                number + 1
            ),
            None => match text
                .lines()
                .nth(number)
                .map(|line| line.trim_start_matches('\u{feff}'))
                .and_then(lookalike)
            {
                Some(odd) => anyhow!("{error}This line has {odd}, which may be the cause. Type it again."),
                None => error.into(),
            },
        }
    };
    let table = text.parse::<toml::Table>().map_err(discreet)?;
    let version = table.get("version").and_then(toml::Value::as_integer).unwrap_or(VERSION);
    ensure!(version <= VERSION, "it has version {version}, which needs a newer Palisade");
    toml::from_str(text).map_err(discreet)
}

/// Reads one of Palisade's TOML files.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    text(path).and_then(|text| parse(&text)).with_context(|| format!("cannot use {}", path.display()))
}

/// The user's config, and the table that a project's is laid over, from one reading.
pub(crate) fn load_with_table(path: &Path) -> Result<(Config, toml::Table)> {
    let both = text(path).and_then(|text| Ok((parse(&text)?, text.parse()?)));
    both.with_context(|| format!("cannot use {}", path.display()))
}

/// Changes one of Palisade's TOML files. Its comments stay, and so does a symlink to it.
pub(crate) fn change(path: &Path, change: impl FnOnce(&mut toml_edit::DocumentMut)) -> Result<()> {
    let mut document = document(path)?;
    change(&mut document);
    save(path, &document.to_string())
}

pub(crate) fn document(path: &Path) -> Result<toml_edit::DocumentMut> {
    let text = text(path)?;
    // First, for its discreet errors.
    parse::<toml::Table>(&text)?;
    let mut document: toml_edit::DocumentMut = text.parse()?;
    document.entry("version").or_insert(toml_edit::value(VERSION));
    Ok(document)
}

pub(crate) fn save(path: &Path, text: &str) -> Result<()> {
    let path = path.canonical().unwrap_or_else(|_| path.to_owned());
    // The editor of TOML drops a byte-order mark and carriage returns.
    let old = self::text(&path).unwrap_or_default();
    let mark = if old.starts_with('\u{feff}') && !text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let is_crlf = old.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let text = if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() };
    Ok(palisade_store::replace_file(&path, format!("{mark}{text}").as_bytes())?)
}
