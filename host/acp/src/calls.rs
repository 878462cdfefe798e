//! How an editor is to show one tool call: its kind, title, files, output and diffs.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    Diff, ToolCall, ToolCallContent, ToolCallId, ToolCallLocation, ToolCallStatus, ToolKind,
};
use palisade_drive::{Proposed, named_files};
use serde_json::Value;

const MAX_TITLE_CHARACTERS: usize = 200;
/// Each update replaces a call's content, so only the end of its live output is sent.
const MAX_LIVE_BYTES: usize = 16 << 10;

/// One that has started and not finished.
pub(crate) struct Call {
    pub(crate) id: ToolCallId,
    pub(crate) title: String,
    output: String,
    /// The editor does not have all of the output.
    pub(crate) is_behind: bool,
    diffs: Vec<Diff>,
    /// The diffs are of whole files, and so say which lines have changed.
    is_whole: bool,
}

fn kind(tool: &str) -> ToolKind {
    match (tool, tool.split('.').next().unwrap_or_default()) {
        ("read" | "list", _) => ToolKind::Read,
        ("write" | "edit" | "patch", _) => ToolKind::Edit,
        ("search" | "find_tools" | "memory.search", _) | (_, "code" | "context") => ToolKind::Search,
        (_, "shell" | "terminal") => ToolKind::Execute,
        (_, "think" | "tasks" | "agents") => ToolKind::Think,
        (_, "web" | "browser") => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

/// Its first line, and a mark if there is more.
pub(crate) fn headline(text: &str) -> String {
    let line = String::from_iter(text.trim().chars().take_while(|&c| c != '\n').take(MAX_TITLE_CHARACTERS));
    if line.len() < text.trim().len() { line + " …" } else { line }
}

pub(crate) fn title(tool: &str, arguments: &Value) -> String {
    let subject = palisade_conversation::subject(arguments).and_then(|name| arguments[name].as_str());
    match (tool, subject.or(arguments["title"].as_str())) {
        ("shell", Some(command)) => command.to_owned(),
        (_, Some(subject)) => format!("{tool} {subject}"),
        (_, None) => format!("{tool} {}", named_files(tool, arguments).join(", ")),
    }
}

/// Editors draw text as Markdown, in which a program's output could load an image or pass for the agent's words.
pub(crate) fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// The protocol has no way to say that a file is removed, so it is left empty.
pub(crate) fn diff(Proposed { path, before, after, .. }: Proposed, folder: &Path) -> Diff {
    Diff::new(folder.join(path), after.unwrap_or_default()).old_text(before)
}

impl Call {
    pub(crate) fn new(id: ToolCallId, title: String) -> Self {
        Self { id, title, output: String::new(), is_behind: false, diffs: Vec::new(), is_whole: true }
    }

    pub(crate) fn announcement(&self, tool: &str, arguments: Value, folder: &Path) -> ToolCall {
        let line = arguments["offset"].as_u64().and_then(|line| u32::try_from(line).ok());
        let place = |path| ToolCallLocation::new(folder.join(path)).line(line);
        ToolCall::new(self.id.clone(), &self.title)
            .kind(kind(tool))
            .status(ToolCallStatus::InProgress)
            .locations(named_files(tool, &arguments).into_iter().map(place).collect())
            .raw_input(arguments)
    }

    pub(crate) fn hear(&mut self, text: &str) {
        self.output += text;
        self.output.drain(..self.output.ceil_char_boundary(self.output.len().saturating_sub(MAX_LIVE_BYTES)));
        self.is_behind = true;
    }

    /// A file that it writes twice has one diff, from before the first time.
    pub(crate) fn change(&mut self, diff: Diff) {
        match self.diffs.iter_mut().find(|known| known.path == diff.path) {
            Some(known) => known.new_text = diff.new_text,
            None => self.diffs.push(diff),
        }
    }

    /// For a call from the log, with only the text that it replaced.
    pub(crate) fn recall(&mut self, diff: Diff) {
        (self.diffs, self.is_whole) = (vec![diff], false);
    }

    /// The files that it has changed, each at its first changed line.
    pub(crate) fn locations(&self) -> Option<Vec<ToolCallLocation>> {
        let place = |Diff { path, old_text, new_text, .. }: &Diff| {
            let pairs = old_text.as_deref().unwrap_or_default().lines().zip(new_text.lines());
            let same = pairs.take_while(|(old, new)| old == new).count();
            ToolCallLocation::new(path).line(u32::try_from(same + 1).ok())
        };
        (self.is_whole && !self.diffs.is_empty()).then(|| self.diffs.iter().map(place).collect())
    }

    /// With its result, or else its output so far.
    pub(crate) fn content(&self, result: Option<&str>) -> Vec<ToolCallContent> {
        let text = Some(result.unwrap_or(&self.output)).filter(|text| !text.trim().is_empty());
        self.diffs.iter().cloned().map(Into::into).chain(text.map(|text| fenced(text).into())).collect()
    }
}
