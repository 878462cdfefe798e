//! The line that says what a call is: its tool, what it is about, and its other arguments.

use palisade_words::t;
use serde_json::Value;

use super::text::{shortened, spelled};
use super::{BOLD, DIM, styled};

const ARGUMENT_CHARACTERS: usize = 100;
const LISTED: usize = 8;
/// These show in a diff, or below the heading.
pub(super) const CONTENTS: [&str; 3] = ["content", "old", "new"];
const FILE_LINES: [&str; 6] =
    ["*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ", "--- ", "+++ "];

/// Of the bundled tools that need it, the arguments that read well with no name, in order.
fn positional(tool: &str) -> Option<&'static [&'static str]> {
    Some(match tool.split('.').next()? {
        "patch" => &["patch"],
        "think" => &["thought"],
        "agents" => &["tasks"],
        "terminal" => &["name", "command", "text"],
        "tasks" => &["id", "title"],
        "git" => &["message", "remote", "branch", "tag", "name", "revision", "commit", "path", "paths"],
        _ => return None,
    })
}

/// A command is never shortened, so it can have several lines.
pub(super) fn heading(tool: &str, arguments: &Value) -> String {
    let subject = palisade_conversation::subject(arguments);
    let bare = positional(tool).unwrap_or(subject.as_slice());
    let name = if tool.is_empty() { t!("draw-no-name") } else { brief(tool) };
    let mut heading = styled(BOLD, &format!("● {name}"));
    for words in bare.iter().filter_map(|name| words(tool, name, &arguments[name])) {
        heading += &format!(" {words}");
    }
    let is_named = |(name, value): &(&String, &Value)| {
        !value.is_null() && !bare.contains(&name.as_str()) && !CONTENTS.contains(&name.as_str())
    };
    for (name, value) in arguments.as_object().into_iter().flatten().filter(is_named) {
        heading += &styled(DIM, &format!(" {}", brief(&format!("{name}={value}"))));
    }
    heading
}

fn words(tool: &str, name: &str, value: &Value) -> Option<String> {
    let words = match (name, value) {
        (_, Value::Null) | ("thought", _) => return None,
        ("patch", Value::String(patch)) => listed(patched(patch)),
        ("tasks", Value::Array(tasks)) => {
            listed(tasks.iter().filter_map(|task| task["role"].as_str()).collect())
        }
        (_, Value::Array(items)) => listed(items.iter().filter_map(Value::as_str).collect()),
        ("message" | "title", Value::String(text)) => format!("\"{}\"", brief(text.lines().next()?)),
        ("name", Value::String(name)) if tool.starts_with("terminal.") => format!("[{}]", brief(name)),
        (_, Value::String(text)) => spelled(text.trim_end()).replace('\n', "\n    "),
        ("id", id) => format!("#{}", brief(&id.to_string())),
        (_, other) => brief(&other.to_string()),
    };
    Some(words).filter(|words| !words.is_empty())
}

/// The files that a patch names, in either of its forms.
fn patched(patch: &str) -> Vec<&str> {
    let mut files = Vec::new();
    let starts = if patch.contains("*** Begin Patch") { &FILE_LINES[..4] } else { &FILE_LINES };
    for name in patch.lines().filter_map(|line| starts.iter().find_map(|start| line.strip_prefix(start))) {
        let name = name.split('\t').next().unwrap_or(name).trim();
        files.push(name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name));
    }
    files.retain(|name| *name != "/dev/null");
    files.dedup();
    files
}

fn listed(names: Vec<&str>) -> String {
    let more = (names.len() > LISTED).then(|| t!("draw-and-more", count = names.len() - LISTED));
    Vec::from_iter(names.into_iter().take(LISTED).map(brief).chain(more)).join(", ")
}

/// On one line.
pub(super) fn brief(text: &str) -> String {
    spelled(&shortened(text, ARGUMENT_CHARACTERS)).replace('\n', "\\n")
}

#[test]
fn a_call_reads_as_one_line() {
    use serde_json::json;

    let calls = [
        ("patch", json!({"patch": "--- a/x.rs\n+++ b/x.rs\n@@\n--- /dev/null\n+++ b/y.rs\n"})),
        (
            "patch",
            json!({"patch": "*** Begin Patch\n*** Update File: q.sql\n--- a comment\n*** Add File: é\n"}),
        ),
        ("think", json!({"thought": "Long."})),
        ("git.commit", json!({"paths": ["a", "b"], "message": "Fix it\n\nAs it was broken."})),
        ("git.push", json!({"force": true, "branch": "main", "remote": "origin"})),
        ("terminal.send", json!({"text": "npm test\n", "name": "dev", "wait_s": 5})),
        ("tasks.update", json!({"status": "done", "id": 3})),
        ("agents.run", json!({"tasks": [{"role": "reviewer", "prompt": "Look."}, {"role": "tester"}]})),
        ("web.get", json!({"text": "\x1b[2J", "url": "http://a/"})),
    ];
    assert_eq!(
        calls.map(|(tool, arguments)| super::clean(&heading(tool, &arguments))),
        [
            "● patch x.rs, y.rs",
            "● patch q.sql, é",
            "● think",
            "● git.commit \"Fix it\" a, b",
            "● git.push origin main force=true",
            "● terminal.send [dev] npm test wait_s=5",
            "● tasks.update #3 status=\"done\"",
            "● agents.run reviewer, tester",
            r#"● web.get http://a/ text="\u001b[2J""#,
        ]
    );
}
