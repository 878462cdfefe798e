//! Which tools are lent, under which names, and what a client is told of each.

use std::sync::Arc;

use palisade_policy::{Effect, Pattern};
use palisade_runtime::{Tool, Toolbox};
use palisade_store::Digest;
use rmcp::model::{self, ToolAnnotations};

/// Providers allow 64 bytes, and clients put `mcp__palisade__` first.
const MAX_NAME_BYTES: usize = 64 - "mcp__palisade__".len();
const MARK_DIGITS: usize = 6;
/// Subagents need a model, and the client's own has other ways to think.
const FOR_OWN_MODEL: [&str; 2] = ["agents", "think"];

/// The tools by the names that clients know, the core first.
pub(crate) struct Listing(Vec<(String, Arc<Tool>)>);

/// Other servers' tools are not passed on: the client can have them itself, and one could be this server.
fn is_lent(tool: &Tool) -> bool {
    let is_for_own_model =
        tool.plugin().is_core() && FOR_OWN_MODEL.contains(&&*tool.plugin().manifest().name);
    let is_for_host =
        ["unlisted", "incidental"].iter().all(|mark| tool.manifest().attributes.contains_key(*mark));
    !(is_for_own_model || is_for_host || tool.name.starts_with("mcp."))
}

fn names(pattern: &Pattern, name: &str, tool: &Tool) -> bool {
    pattern.matches_name(name) || pattern.matches_name(&tool.name)
}

/// Whether it changes nothing. A program that can neither write nor connect, such as `git log`, only looks.
/// A tool that reads keeps state as a cache, while one with no effects may be there to change that state.
pub(crate) fn only_looks(tool: &Tool) -> bool {
    let effects = &tool.manifest().effects;
    let is_local = effects.iter().all(|effect| matches!(effect, Effect::Read | Effect::Execute));
    tool.only_reads() || is_local && effects.contains(&Effect::Read)
}

impl Listing {
    pub(crate) fn of(toolbox: &Toolbox, wanted: &[Pattern]) -> Self {
        let mut tools = Vec::from_iter(toolbox.tools().into_iter().filter(|tool| is_lent(tool)));
        // So that no plugin takes the name of a bundled tool.
        tools.sort_by_key(|tool| !tool.plugin().is_core());
        let mut all: Vec<(String, Arc<Tool>)> = Vec::new();
        for tool in tools {
            let mut name = tool.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
            if name.len() > MAX_NAME_BYTES || all.iter().any(|(taken, _)| *taken == name) {
                name.truncate(MAX_NAME_BYTES - MARK_DIGITS - 1);
                name += &format!("_{:.MARK_DIGITS$}", Digest::of(tool.name.as_bytes()));
            }
            all.push((name, tool));
        }
        all.retain(|(name, tool)| wanted.is_empty() || wanted.iter().any(|one| names(one, name, tool)));
        Self(all)
    }

    pub(crate) fn has(&self, pattern: &Pattern) -> bool {
        self.0.iter().any(|(name, tool)| names(pattern, name, tool))
    }

    /// Tools' texts speak of each other by Palisade's names, so those count too.
    pub(crate) fn find(&self, wanted: &str) -> Option<&Arc<Tool>> {
        self.0.iter().find(|(name, tool)| name == wanted || tool.name == wanted).map(|(_, tool)| tool)
    }

    pub(crate) fn describe(&self) -> Vec<model::Tool> {
        let describe = |(name, tool): &(String, Arc<Tool>)| {
            let (manifest, looks) = (tool.manifest(), only_looks(tool));
            let (writes, reaches) =
                (manifest.effects.contains(&Effect::Write), manifest.effects.contains(&Effect::External));
            let hints = ToolAnnotations::new()
                .read_only(looks)
                .destructive(!looks && (writes || reaches))
                .open_world(reaches);
            let mut schema = manifest.schema.parsed();
            // A client drops the whole list over one schema without it.
            schema.insert("type".to_owned(), "object".into());
            model::Tool::new(name.clone(), manifest.description.clone(), schema).with_annotations(hints)
        };
        self.0.iter().map(describe).collect()
    }
}
