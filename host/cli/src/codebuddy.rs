//! CodeBuddy's `.codebuddy/permissions.json`, as the config that says the same.

use anyhow::Result;
use palisade_policy::Expression;
use serde::Deserialize;
use toml::Table;

pub(crate) const FILE: &str = ".codebuddy/permissions.json";

/// Its tools, each with those of ours that can do the same.
const TOOLS: [(&str, &str); 9] = [
    ("edit_file", "edit patch"),
    ("list_files", "list"),
    ("manage_terminal", "shell terminal.*"),
    ("read_file", "read"),
    ("ripgrep_search", "search"),
    ("run_tests", "shell terminal.*"),
    ("search_files", "search"),
    ("terminal", "shell terminal.*"),
    ("write_file", "write patch"),
];

/// Its `toolAllowlist` lifts a profile's limits, which nothing here can.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Permissions {
    profile: Option<String>,
    tool_blocklist: Option<Vec<String>>,
    command_deny_patterns: Option<Vec<String>>,
}

/// A pattern that cannot be used is left out, with a notice.
pub(crate) fn translate(text: &str, notices: &mut Vec<String>) -> Result<Table> {
    let found: Option<Permissions> = jsonc_parser::parse_to_serde_value(text, &Default::default())?;
    let Permissions { profile, tool_blocklist, command_deny_patterns } = found.unwrap_or_default();
    let mut patterns = command_deny_patterns.unwrap_or_default();
    patterns.retain(|pattern| {
        Expression::try_from(pattern.clone())
            .map_err(|cause| notices.push(format!("{FILE}: {cause}. It is NOT enforced.")))
            .is_ok()
    });
    let ours = |name: &String| {
        let name = name.to_lowercase();
        TOOLS
            .iter()
            .find(|(theirs, _)| *theirs == name)
            .map_or(vec![name], |(_, ours)| ours.split(' ').map(str::to_owned).collect())
    };
    let blocked: Vec<String> = tool_blocklist.iter().flatten().flat_map(ours).collect();
    let mut table = toml::toml! {
        [permissions]
        blocked_tools = blocked
        denied_expressions = patterns
    };
    table.extend(profile.map(|profile| ("profile".to_owned(), profile.trim().into())));
    Ok(table)
}
