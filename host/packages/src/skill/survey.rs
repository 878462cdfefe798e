//! Finds the skills in a folder: a skill, a repository of them, or a Claude Code plugin or marketplace.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use palisade_platform::path::Canonical;
use serde_json::Value;

use super::Entry;
use super::entry::{read, text_of};
use crate::tree::LITTER;

const MAX_DEPTH: usize = 8;
const MAX_FOLDERS: usize = 20_000;
/// The parts of a Claude Code plugin that are no skills: its file, its key, and what to say.
const FOREIGN: [(&str, &str, &str); 5] = [
    ("agents", "agents", "subagents"),
    ("hooks", "hooks", "hooks"),
    (".mcp.json", "mcpServers", "MCP servers; `palisade mcp add` adds one"),
    (".lsp.json", "lspServers", "language servers"),
    ("output-styles", "outputStyles", "output styles"),
];

/// What a folder holds.
#[derive(Debug, Default)]
pub struct Survey {
    /// The nearest to the top first.
    pub entries: Vec<Entry>,
    /// A marketplace's plugins, each with the folders that its skills are in.
    pub groups: BTreeMap<String, Vec<PathBuf>>,
    /// What cannot be carried over.
    pub left_out: BTreeSet<String>,
}

fn sorted(folder: &Path) -> io::Result<Vec<std::fs::DirEntry>> {
    let mut found = folder.read_dir()?.take(MAX_FOLDERS).collect::<io::Result<Vec<_>>>()?;
    found.sort_by_cached_key(std::fs::DirEntry::file_name);
    Ok(found)
}

fn ends_with(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(ending)
}

/// The skills in a folder or under it, and whether it has more folders than are looked at. A link that
/// leads nowhere is among them, so that it is reported.
pub fn entries(top: &Path) -> (Vec<Entry>, bool) {
    let (mut found, mut seen, mut folders) =
        (Vec::new(), 0, std::collections::VecDeque::from([(top.to_owned(), 0)]));
    while let Some((folder, depth)) = folders.pop_front().filter(|_| seen < MAX_FOLDERS) {
        seen += 1;
        if depth > 0 && folder.join("SKILL.md").exists() {
            found.push(Entry(folder.join("SKILL.md")));
            continue;
        }
        let Ok(inside) = sorted(&folder) else {
            found.extend((depth > 0).then(|| Entry(folder.join("SKILL.md"))));
            continue;
        };
        let own = inside.iter().find(|one| one.file_name().eq_ignore_ascii_case("SKILL.md"));
        found.extend(own.map(|own| Entry(own.path())));
        for one in inside.iter().filter(|one| own.is_none_or(|own| depth == 0 && own.path() != one.path())) {
            let (path, is_link) = (one.path(), one.file_type().is_ok_and(|kind| kind.is_symlink()));
            if ends_with(&path, "skill.md") {
                found.push(Entry(path));
            } else if is_link && !path.is_file() {
                // It can be one skill or hold some, and is followed no further: it could lead anywhere.
                folders.extend((depth < MAX_DEPTH).then_some((path, MAX_DEPTH - usize::from(depth == 0))));
            } else if depth < MAX_DEPTH
                && one.file_type().is_ok_and(|kind| kind.is_dir())
                && !LITTER.iter().any(|name| one.file_name() == *name)
            {
                folders.push_back((path, depth + 1));
            }
        }
    }
    (found, seen >= MAX_FOLDERS)
}

/// A folder with a `SKILL.md` is one skill, whatever else is in it.
pub fn survey(top: &Path) -> Survey {
    let ((entries, more), mut survey) = (entries(top), Survey::default());
    if let Some(only) = entries.first().filter(|entry| entry.folder() == Some(top)) {
        return Survey { entries: vec![only.clone()], ..survey };
    }
    survey.entries = entries;
    survey.left_out.extend(more.then(|| format!("all but the first {MAX_FOLDERS} folders; name a part")));
    if top.join(".claude-plugin/plugin.json").exists() {
        survey.add_plugin(top, "the plugin", &Value::Null);
    }
    let marketplace = survey.json(&top.join(".claude-plugin/marketplace.json"));
    for plugin in marketplace["plugins"].as_array().into_iter().flatten() {
        let (name, source) = (plugin["name"].as_str().unwrap_or_default(), &plugin["source"]);
        let base = top.join(marketplace["metadata"]["pluginRoot"].as_str().unwrap_or("."));
        let folder = source.as_str().and_then(|path| {
            [top, &base]
                .into_iter()
                .find_map(|base| base.join(path).canonical().ok().filter(|real| real.starts_with(top)))
        });
        let Some(folder) = folder else {
            let hosted = source["repo"].as_str().map(|repository| format!("https://github.com/{repository}"));
            let place = hosted.or(source["url"].as_str().map(str::to_owned)).unwrap_or(source.to_string());
            survey.left_out.insert(format!("{name}, which is elsewhere; install it from {place}"));
            continue;
        };
        let listed = plugin["skills"].as_array().map(|paths| paths.iter().filter_map(Value::as_str));
        let folders =
            listed.map_or(vec![folder.clone()], |paths| paths.map(|path| folder.join(path)).collect());
        survey.groups.insert(name.to_owned(), folders);
        survey.add_plugin(&folder, name, plugin);
    }
    survey
}

impl Survey {
    fn json(&mut self, path: &Path) -> Value {
        let parse =
            |bytes: Vec<u8>| jsonc_parser::parse_to_serde_value(&text_of(&bytes), &Default::default()).ok();
        let value = if path.is_file() { read(path).ok().and_then(parse) } else { Some(Value::Null) };
        let name = path.file_name().unwrap_or_default().display();
        self.left_out.extend(value.is_none().then(|| format!("{name}, which is not valid JSON")));
        value.unwrap_or_default()
    }

    /// Its commands become skills.
    fn add_plugin(&mut self, folder: &Path, name: &str, listing: &Value) {
        let own = self.json(&folder.join(".claude-plugin/plugin.json"));
        let name = own["name"].as_str().unwrap_or(name);
        for (file, key, what) in FOREIGN {
            if folder.join(file).exists() || !own[key].is_null() || !listing[key].is_null() {
                self.left_out.insert(format!("{name}'s {what}"));
            }
        }
        let commands = walkdir::WalkDir::new(folder.join("commands"))
            .follow_root_links(false)
            .max_depth(MAX_DEPTH)
            .sort_by_file_name();
        for entry in commands.into_iter().flatten().take(MAX_FOLDERS).map(|found| Entry(found.into_path())) {
            if ends_with(&entry.0, ".md") && !self.entries.contains(&entry) {
                self.entries.push(entry);
            }
        }
    }
}
