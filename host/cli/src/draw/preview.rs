//! How a reply's calls look while they are being written: their headings, and the newest lines.

use std::collections::VecDeque;

use palisade_model::Argument;
use palisade_words::t;
use serde_json::{Map, Value};

use super::heading::{CONTENTS, heading};
use super::rows::folded;
use super::{BAD, DIM, GOOD, spelled, styled};

const CALLS: usize = 4;
const ROWS: usize = 8;
const ARGUMENTS: usize = 8;
/// So much of a value's start goes in the heading, and so much of its end is kept.
const START_BYTES: usize = 300;
const END_BYTES: usize = 4000;

#[derive(Default)]
pub(super) struct Preview {
    /// The latest calls, each with its number.
    calls: VecDeque<(usize, String, Map<String, Value>)>,
    /// The value that is being written.
    name: String,
    end: String,
    lines: usize,
}

impl Preview {
    pub(super) fn feed(&mut self, Argument { call, tool, name, text, .. }: Argument) {
        let is_new = self.calls.back().is_none_or(|(last, ..)| *last != call);
        if is_new {
            self.calls.drain(..self.calls.len().saturating_sub(CALLS - 1));
            self.calls.push_back((call, tool.clone(), Map::new()));
        }
        let Some((_, shown, arguments)) = self.calls.back_mut() else { return };
        // A tool outside the core shows as it will once it runs.
        let name = match (tool.as_str(), name.strip_prefix("arguments.")) {
            ("call_tool", Some(inner)) => inner.to_owned(),
            ("call_tool", None) if name == "name" => {
                return *shown = format!("{:.100}{text:.100}", shown.trim_start_matches("call_tool"));
            }
            _ => name,
        };
        if arguments.len() < ARGUMENTS
            && !name.contains('.')
            && let Value::String(start) = arguments.entry(&name).or_insert("".into())
        {
            *start += &text[..text.ceil_char_boundary(START_BYTES.saturating_sub(start.len()))];
        }
        if is_new || name != self.name {
            (self.name, self.end, self.lines) = (name, String::new(), 0);
        }
        self.lines += text.matches('\n').count();
        self.end += &text;
        if self.end.len() > 2 * END_BYTES {
            self.end.drain(..self.end.floor_char_boundary(self.end.len() - END_BYTES));
        }
    }

    pub(super) fn rows(&self, columns: usize) -> Vec<String> {
        let headings = self.calls.iter().map(|(_, tool, arguments)| heading(tool, &arguments.clone().into()));
        let mut rows = Vec::from_iter(headings);
        let is_content = CONTENTS.contains(&self.name.as_str()) || self.name == "thought";
        if is_content || self.lines > 0 || self.end.len() > columns / 2 {
            let (sign, style) = match self.name.as_str() {
                "old" => ("-", BAD),
                "new" | "content" => ("+", GOOD),
                _ => ("", DIM),
            };
            let end = folded(&spelled(self.end.replace("\r\n", "\n").trim_end()), columns.saturating_sub(3));
            let so_far = (self.lines > ROWS).then(|| t!("draw-lines-so-far", count = self.lines));
            rows.extend(so_far.map(|text| styled(DIM, &format!("  {text}"))));
            let newest = end[end.len().saturating_sub(ROWS)..].iter();
            rows.extend(newest.map(|row| styled(style, &format!("  {sign}{row}"))));
        }
        rows
    }
}
