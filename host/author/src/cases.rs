//! Calls to make to a built plugin, and what each must come to.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;
use palisade_runtime::{Outcome, ToolResult};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::read_toml;
use crate::{Error, Result};

const CASES: &str = "cases.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cases {
    #[serde(default, rename = "format")]
    _format: u32,
    #[serde(default)]
    case: Vec<Case>,
}

/// One call.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// What it shows.
    pub name: String,
    /// Without the plugin's name.
    pub tool: String,
    /// The tool's.
    #[serde(default)]
    pub arguments: Map<String, Value>,
    #[serde(default)]
    files: BTreeMap<PathBuf, String>,
    outcome: Option<Outcome>,
    text: Option<String>,
    contains: Option<String>,
    #[serde(default)]
    files_after: BTreeMap<PathBuf, String>,
}

impl Case {
    /// A folder's cases. There is at least one, and each expects something.
    pub fn all(folder: &Path) -> Result<Vec<Self>> {
        let path = folder.join(CASES);
        let cases = if path.exists() { read_toml::<Cases>(&path)?.case } else { Vec::new() };
        if cases.is_empty() {
            let cause =
                "there are no cases; add a [[case]] with a `name`, a `tool`, its `arguments` and its `text`";
            return Err(Error::invalid(&path, cause));
        }
        match cases.iter().find_map(|case| Some((&case.name, case.fault()?))) {
            Some((name, fault)) => Err(Error::invalid(&path, format!("{name:?} {fault}"))),
            None => Ok(cases),
        }
    }

    fn fault(&self) -> Option<String> {
        let leaves = |path: &&PathBuf| {
            !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        if let Some(path) = self.files.keys().chain(self.files_after.keys()).find(leaves) {
            return Some(format!("names {}, which is not inside the workspace", path.display()));
        }
        let idle = self.outcome.is_none()
            && self.text.is_none()
            && self.contains.is_none()
            && self.files_after.is_empty();
        idle.then(|| "expects nothing; give it `text`, `contains`, `outcome` or `files_after`".to_owned())
    }

    /// Writes its files.
    pub fn prepare(&self, workspace: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(path, text)| {
            let write = || {
                let workspace = open(workspace)?;
                workspace.create_dir_all(path.parent().unwrap_or(path))?;
                workspace.write(path, text)
            };
            write().map_err(Error::io(path))
        })
    }

    /// Lines that say what is not as expected.
    pub fn differences(&self, result: &ToolResult, workspace: &Path) -> Vec<String> {
        let mut lines = Vec::new();
        let mut differs = |what: &str, expected: String, found: String| {
            lines.extend([format!("expected {what} {expected}"), format!("   found {what} {found}")]);
        };
        let (outcome, text) = (self.outcome.unwrap_or(Outcome::Ok), &result.text);
        if outcome != result.outcome {
            let name = |outcome| serde_json::json!(outcome).to_string();
            differs("outcome", name(outcome), format!("{}, with {text:?}", name(result.outcome)));
            return lines;
        }
        if let Some(expected) = self.text.as_ref().filter(|&expected| expected != text) {
            differs("text", format!("{expected:?}"), format!("{text:?}"));
        }
        if let Some(part) = self.contains.as_ref().filter(|&part| !text.contains(part)) {
            differs("text", format!("that contains {part:?}"), format!("{text:?}"));
        }
        for (path, expected) in &self.files_after {
            let (name, shown) = (path.display().to_string(), format!("{expected:?}"));
            match open(workspace).and_then(|workspace| workspace.read_to_string(path)) {
                Ok(found) if found == *expected => {}
                Ok(found) => differs(&name, shown, format!("{:.2000}", format!("{found:?}"))),
                Err(error) => differs(&name, shown, format!("unreadable: {error}")),
            }
        }
        lines
    }
}

/// An earlier case's program can have left a symlink, which must not lead out.
fn open(workspace: &Path) -> std::io::Result<Dir> {
    Dir::open_ambient_dir(workspace, cap_std::ambient_authority())
}
