//! The two files that define servers, the user's and the project's, and the user's switches for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use palisade_mcp::{Definition, Origin, SECTIONS};
use palisade_platform::path::Canonical;
use palisade_register::serves;
use palisade_store::{Digest, Document};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config;
use crate::folder::Claim;
use crate::home::Home;

pub(super) const PROJECT: &str = ".mcp.json";
pub(super) const USER: &str = "user";

/// What one file holds.
pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) origin: Origin,
    /// By key. With no key, it is the file that cannot be used.
    pub(super) entries: Vec<(Option<String>, Result<Definition, String>)>,
}

impl File {
    fn new(path: PathBuf, origin: Origin, text: Result<String>) -> Self {
        let entries = match text.and_then(|text| Ok(palisade_mcp::parse(&text)?)) {
            Ok(entries) => entries
                .into_iter()
                .map(|(key, found)| (Some(key), found.map_err(|cause| cause.to_string())))
                .collect(),
            Err(error) => vec![(None, Err(format!("{error:#}")))],
        };
        Self { path, origin, entries }
    }

    pub(super) fn user(home: &Home, root: &Path) -> Self {
        Self::new(
            home.mcp.clone(),
            Origin { source: USER.to_owned(), folder: root.to_owned(), is_project: false },
            config::text(&home.mcp),
        )
    }

    /// In the workspace, or the nearest folder above it in its repository.
    pub(super) fn project(root: &Path) -> Option<Self> {
        let top = palisade_sandbox::repository(root).unwrap_or(root);
        let mut folders = root.ancestors().take_while(|folder| folder.starts_with(top));
        let folder = folders.find(|folder| folder.join(PROJECT).symlink_metadata().is_ok())?;
        let path = folder.join(PROJECT);
        let text = config::read_within(&path, top);
        let mut file = Self::new(
            path.clone(),
            Origin { source: path.display().to_string(), folder: folder.to_owned(), is_project: true },
            text,
        );
        // That entry is for the other agents that read this file.
        file.entries.retain(|(_, found)| !found.as_ref().is_ok_and(is_palisade));
        Some(file)
    }
}

fn is_palisade(definition: &Definition) -> bool {
    let palisade_mcp::Transport::Stdio(program) = &definition.transport else { return false };
    program.words.first().is_some_and(|name| Path::new(name).ends_with("palisade")) && serves(&program.words)
}

/// Each server is trusted by itself, as it is written: no variable is expanded for this.
pub(super) fn claim(definition: &Definition, origin: &Origin) -> Claim {
    let (name, meaning) = (format!("the MCP server {}", definition.name), definition.written.to_string());
    let digest = Digest::of(format!("{name}\n{}\n{meaning}", origin.source).as_bytes());
    let usual = match &definition.transport {
        palisade_mcp::Transport::Stdio(_) => {
            format!("; in the sandbox, with {}", super::show::grants(&definition.grants))
        }
        palisade_mcp::Transport::Remote(_) => String::new(),
    };
    Claim { name, meaning: meaning + &usual, digest }
}

/// What the user has turned on or off for one server, whatever its file says.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Switches {
    pub(super) enabled: Option<bool>,
    pub(super) tools: BTreeMap<String, bool>,
}

/// By source and then by name, so that a change to a definition turns nothing back on.
pub(super) type AllSwitches = BTreeMap<String, BTreeMap<String, Switches>>;

pub(super) fn switches(home: &Home) -> Document {
    Document { path: home.data.join("mcp/switches.json"), field: "switches" }
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(key, value)| (key, input(value))).collect())
        }
    }
}

/// Adds an entry to the user's file, or with none removes one. The rest stays as it is written.
pub(super) fn edit(path: &Path, key: &str, entry: Option<Value>) -> Result<()> {
    let change = || {
        let text = config::text(path)?;
        let root = CstRootNode::parse(&text, &Default::default())?;
        let top = root.object_value_or_create().context("it must hold an object")?;
        let mut sections: Vec<CstObject> = SECTIONS.iter().filter_map(|key| top.object_value(key)).collect();
        if sections.is_empty() {
            let is_bare = top.properties().iter().any(|field| field.object_value().is_some());
            sections.push(if is_bare { top.clone() } else { top.object_value_or_set(SECTIONS[0]) });
        }
        match entry {
            Some(entry) => drop(sections[0].append(key, input(entry))),
            None => sections.iter().filter_map(|section| section.get(key)).for_each(|field| field.remove()),
        }
        let text = format!("{}\n", root.to_string().trim_end());
        anyhow::Ok(palisade_store::replace_file(
            &path.canonical().unwrap_or(path.to_owned()),
            text.as_bytes(),
        )?)
    };
    change().with_context(|| format!("cannot change {}", path.display()))
}
