//! A session's stored conversation, for a front end to draw again.

use std::collections::BTreeMap;

use anyhow::Result;
use palisade_agent::{Kind, Parts, Transcript};
use palisade_drive::{Past, is_background};
use palisade_model::{Call, Item, Stop, Usage};
use palisade_runtime::{Resolved, ToolResult};
use palisade_store::SessionId;
use serde_json::Value;

/// How the notes start that the agent appends to a user's message, for a log that lacks what was typed.
const NOTES: [&str; 4] = ["\n\n[Ask mode:", "\n\n[Plan mode:", "\n\n[The workspace ", "\n\n[The user "];

pub(super) fn of(parts: &Parts, session: &SessionId) -> Result<Vec<Past>> {
    let project = &parts.surroundings.project;
    if !project.session_path(session).exists() {
        return Ok(Vec::new());
    }
    let Transcript { mut items, turns, .. } = Transcript::read(project, session)?;
    let mut turns = BTreeMap::from_iter(turns);
    items.retain(|(turn, _)| turns.contains_key(turn));
    let (mut past, mut calls, mut last) = (Vec::new(), Vec::<Call>::new(), 0);
    for (turn, item) in items {
        match item {
            Item::User { .. } if turn != last => {
                let mut text = turns.remove(&turn).unwrap_or_default();
                text.truncate(NOTES.iter().filter_map(|note| text.find(note)).min().unwrap_or(text.len()));
                past.push(Past::Said(text));
            }
            Item::User { text } if is_background(&text) => {}
            // The log does not say whether it is the user's, a hook's or a check's.
            Item::User { text } => past.push(Past::Event(Kind::Notice { text })),
            Item::Image(image) if matches!(past.last(), Some(Past::Said(_) | Past::Shown(_))) => {
                past.push(Past::Shown(image));
            }
            Item::Image(_) => {}
            Item::Assistant(reply) => {
                let (text, stop, usage) = (reply.text(), Stop::Finished, Usage::default());
                calls = reply.calls().cloned().collect();
                past.extend((!text.is_empty()).then(|| Past::Event(Kind::Text { text: text.clone() })));
                past.push(Past::Event(Kind::Reply { text, calls: calls.len(), stop, usage }));
            }
            Item::Tool { id, text, failed } => {
                let Some(call) = calls.iter().find(|call| call.id == id) else { continue };
                let (tool, arguments) = resolved(parts, call);
                let ToolResult { outcome, text, .. } = palisade_conversation::recorded_result(&text, failed);
                past.push(Past::Event(Kind::ToolStarted { id: id.clone(), tool: tool.clone(), arguments }));
                past.push(Past::Event(Kind::ToolFinished { id, tool, outcome, text }));
            }
        }
        last = turn;
    }
    Ok(past)
}

fn resolved(parts: &Parts, call: &Call) -> (String, Value) {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    match parts.toolbox.resolve(&call.name, arguments.clone()) {
        Resolved::Run(tool, arguments) => (tool.name.clone(), arguments),
        Resolved::Answered(_) => (call.name.clone(), arguments),
    }
}
