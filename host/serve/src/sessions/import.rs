//! Makes events of the turns that a REPL or `palisade run` has added to a session's log.

use std::collections::HashMap;
use std::path::Path;

use palisade_conversation::record::Record;
use palisade_conversation::recorded_result;
use palisade_drive::{Kind, is_background};
use palisade_model::{Call, Item, Reply, Usage};
use palisade_runtime::ToolResult;
use serde_json::{Value, json};

use super::events::Events;
use super::stored::{Line, read_on};
use crate::error::Result;
use crate::event::Event;

struct Import<'a> {
    events: &'a mut Events,
    /// Those of the last item, with where it ends. What its request has cost is in the record after it.
    held: Vec<(Event, u64)>,
}

/// Of the turn that is being read, which can take more than one look at the log.
#[derive(Default)]
pub(super) struct SoFar {
    /// Each call's tool.
    tools: HashMap<String, String>,
    spent: Usage,
}

pub(super) fn catch_up(events: &mut Events, log: &Path) -> Result<()> {
    if events.driven || log.metadata()?.len() <= events.imported {
        return Ok(());
    }
    let mut offset = events.imported;
    let mut import = Import { events, held: Vec::new() };
    read_on(log, &mut offset, |line, end| import.take(line, end))?;
    import.flush()?;
    events.imported = offset;
    Ok(())
}

impl Import<'_> {
    fn flush(&mut self) -> Result<()> {
        self.held.drain(..).try_for_each(|(event, end)| self.events.append(event, Some(end)))
    }

    fn take(&mut self, line: Option<Line>, end: u64) -> Result<()> {
        let Some(Line { time, record }) = line else {
            let text = "A line of the session's log cannot be read, and is left out.".to_owned();
            self.flush()?;
            return self.events.append(Event::of(self.events.turn, &Kind::Notice { text }), Some(end));
        };
        let made = match record {
            Record::Item { turn, item, .. } if turn > self.events.own_turn => {
                // A check, or a message that steered it, has made the turn go on.
                self.held.pop_if(|(event, _)| event.kind == "turn_finished" && event.turn == turn);
                self.flush()?;
                self.of_item(turn, item)
            }
            Record::Spent(usage) => {
                self.events.so_far.spent += usage;
                for (event, _) in &mut self.held {
                    let usage = match event.kind.as_str() {
                        "reply" if !event.fields.contains_key("usage") => usage,
                        "turn_finished" => self.events.so_far.spent,
                        _ => continue,
                    };
                    event.fields.insert("usage".to_owned(), json!(usage));
                }
                return Ok(());
            }
            Record::Typed { text, .. } => {
                if let Some((event, _)) = self.held.iter_mut().find(|(event, _)| event.kind == "turn_started")
                {
                    event.fields.insert("prompt".to_owned(), text.into());
                }
                return Ok(());
            }
            Record::Rewound { to, last } => vec![Event::of(last, &Kind::Rewound { to: Some(to) })],
            _ => return Ok(()),
        };
        self.held.extend(made.into_iter().map(|event| (Event { time, ..event }, end)));
        Ok(())
    }

    fn of_item(&mut self, turn: u64, item: Item) -> Vec<Event> {
        let kind = match item {
            Item::User { text } if turn > self.events.begun => {
                self.events.so_far = SoFar::default();
                Kind::TurnStarted { prompt: text }
            }
            Item::User { text } if is_background(&text) => return Vec::new(),
            Item::User { text } => Kind::Notice { text },
            Item::Image(image) => Kind::Notice { text: format!("An image: {}", image.name) },
            Item::Assistant(reply) => return self.of_reply(turn, &reply),
            Item::Tool { id, text, failed } => {
                let ToolResult { outcome, text, .. } = recorded_result(&text, failed);
                Kind::ToolFinished {
                    tool: self.events.so_far.tools.remove(&id).unwrap_or_default(),
                    id,
                    outcome,
                    text,
                }
            }
        };
        vec![Event::of(turn, &kind)]
    }

    fn of_reply(&mut self, turn: u64, reply: &Reply) -> Vec<Event> {
        let (text, calls) = (reply.text(), reply.calls().count());
        let mut made =
            vec![Event::new(turn, "reply", json!({"text": text, "calls": calls, "stop": "finished"}))];
        for call in reply.calls() {
            let (tool, arguments) = resolved(call);
            self.events.so_far.tools.insert(call.id.clone(), tool.clone());
            made.push(Event::of(turn, &Kind::ToolStarted { id: call.id.clone(), tool, arguments }));
        }
        if calls == 0 {
            let stopped =
                text.lines().last().and_then(|line| line.strip_prefix("[Stopped: ")?.strip_suffix(".]"));
            let outcome = stopped.map_or("done", |_| "interrupted");
            made.push(Event::new(turn, "turn_finished", json!({"outcome": outcome, "cause": stopped})));
        }
        made
    }
}

/// As live events have it: the tool that `call_tool` leads to.
fn resolved(call: &Call) -> (String, Value) {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    match arguments["name"].as_str().filter(|_| call.name == "call_tool") {
        Some(name) => (name.to_owned(), arguments["arguments"].clone()),
        None => (call.name.clone(), arguments),
    }
}
