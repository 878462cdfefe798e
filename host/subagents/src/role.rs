//! What a subagent is told, and which tools it is offered.

use palisade_policy::{Capability, Effect, Effects, Pattern};
use palisade_runtime::Tool;

const PREAMBLE: &str = "You are a subagent. Another agent has given you one task, and nobody can answer \
    your questions. Others may be working in this project too, so keep to your task. Your last message is \
    your report, and all that the other agent will see: make it whole and short.";

/// One kind of subagent.
#[derive(Clone, Debug, PartialEq)]
pub struct Role {
    /// In lower case, with hyphens.
    pub name: String,
    /// When to choose it.
    pub description: String,
    /// The most that it may do.
    pub effects: Effects,
    /// The only tools that it gets, unless there are none.
    pub tools: Vec<Pattern>,
    /// How it is to work.
    pub instructions: String,
}

impl Role {
    /// Its description, and what it may do.
    pub fn summary(&self) -> String {
        format!(
            "{} ({})",
            self.description,
            Vec::from_iter(self.effects.iter().map(Effect::to_string)).join(", ")
        )
    }

    /// What follows the system prompt, where it has these effects.
    pub(super) fn prompt(&self, effects: &Effects) -> String {
        let lacks =
            [(Effect::Write, " You cannot change files."), (Effect::External, " You have no network.")];
        let lacks = lacks.into_iter().filter(|(effect, _)| !effects.contains(effect)).map(|(_, text)| text);
        format!("{PREAMBLE}{}\n\n{}", String::from_iter(lacks), self.instructions.trim())
    }

    /// A tool that runs programs is of use with no other effect, as the sandbox then withholds those.
    pub(super) fn offers(&self, tool: &Tool, effects: &Effects) -> bool {
        let wanted = &tool.manifest().effects;
        let fits = if wanted.contains(&Effect::Execute) {
            effects.contains(&Effect::Execute)
        } else {
            wanted.is_subset(effects)
        };
        fits && !delegates(tool)
            && !tool.plugin().manifest().capabilities().contains(&Capability::Desktop)
            && (self.tools.is_empty() || self.tools.iter().any(|name| name.matches_name(&tool.name)))
    }
}

pub(super) fn delegates(tool: &Tool) -> bool {
    tool.plugin().manifest().capabilities().contains(&Capability::Agent)
}
