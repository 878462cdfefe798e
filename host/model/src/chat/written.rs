//! Finds the calls that arrive as text, while it streams:
//! `<tool_call>{"name": ..., "arguments": {...}}</tool_call>`.
//!
//! A tag in Markdown code, or with no JSON object after it, is only being talked about.

use serde_json::Value;

use crate::{Block, Call};

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";

#[derive(Default)]
pub(super) struct Scanner {
    blocks: Vec<Block>,
    /// What may be the start of a call, or the call so far.
    held: String,
    call: Option<Body>,
    code: Code,
}

/// A call's JSON, with the raw line breaks that weak models leave in strings escaped.
#[derive(Default)]
struct Body {
    json: String,
    in_string: bool,
    escaped: bool,
}

/// Whether the text so far ends inside backticks.
#[derive(Default)]
struct Code {
    opened_with: usize,
    run: usize,
}

impl Code {
    fn push(&mut self, c: char) {
        if c == '`' {
            self.run += 1;
            return;
        }
        self.opened_with = match (self.opened_with, std::mem::take(&mut self.run)) {
            (0, run) => run,
            (opened, run) if run >= opened => 0,
            (opened, _) => opened,
        };
        // Only a fence goes on past its line.
        if c == '\n' && self.opened_with < 3 {
            self.opened_with = 0;
        }
    }
}

impl Body {
    fn push(&mut self, c: char) {
        if self.in_string && !self.escaped && c < ' ' {
            self.json += &format!("\\u{:04x}", c as u32);
        } else {
            self.json.push(c);
        }
        self.in_string ^= c == '"' && !self.escaped;
        self.escaped = c == '\\' && !self.escaped;
    }
}

impl Scanner {
    pub(super) fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// Returns the text that can now be shown.
    pub(super) fn feed(&mut self, text: &str) -> String {
        let mut shown = String::new();
        text.chars().for_each(|c| self.push(c, &mut shown));
        shown
    }

    /// Returns the text that was still held back, and all the blocks.
    pub(super) fn finish(mut self) -> (String, Vec<Block>) {
        let mut shown = String::new();
        self.end_call();
        self.release(&mut shown);
        (shown, self.blocks)
    }

    fn push(&mut self, c: char, shown: &mut String) {
        if let Some(body) = &mut self.call {
            body.push(c);
            self.held.push(c);
            if !body.in_string && self.held.ends_with(CLOSE) {
                self.end_call();
            }
            return;
        }
        self.code.push(c);
        let continues = match OPEN.get(self.held.len()..).filter(|rest| !rest.is_empty()) {
            Some(rest) => rest.starts_with(c),
            None if c == '{' => {
                self.call = Some(Body { json: c.into(), ..Body::default() });
                true
            }
            None => c.is_whitespace(),
        };
        if !continues {
            self.release(shown);
        }
        self.held.push(c);
        if self.code.opened_with > 0 || !self.held.starts_with('<') {
            self.release(shown);
        }
    }

    fn release(&mut self, shown: &mut String) {
        *shown += &self.held;
        match self.blocks.last_mut() {
            _ if self.held.is_empty() => {}
            Some(Block::Text { text }) => *text += &self.held,
            _ => self.blocks.push(Block::Text { text: self.held.clone() }),
        }
        self.held.clear();
    }

    fn end_call(&mut self) {
        let Some(Body { json, .. }) = self.call.take() else { return };
        let mut call = Call { written: Some(std::mem::take(&mut self.held)), ..Call::default() };
        match serde_json::from_str::<Value>(json.trim_end().trim_end_matches(CLOSE)) {
            Ok(value) => {
                call.name = value["name"].as_str().unwrap_or_default().to_owned();
                call.arguments = value.get("arguments").unwrap_or(&value["parameters"]).to_string();
            }
            Err(error) => call.refuse(format!(
                r#"It is not valid JSON: {error}. Send it again as {OPEN}{{"name": "...", "arguments": {{...}}}}{CLOSE}."#
            )),
        }
        self.blocks.push(Block::Call(call));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is shown, and each call as its name and arguments, or `fault`.
    fn scan(text: &str, characters_at_once: usize) -> (String, Vec<String>) {
        let mut scanner = Scanner::default();
        let characters: Vec<char> = text.chars().collect();
        let shown: String =
            characters.chunks(characters_at_once).map(|c| scanner.feed(&String::from_iter(c))).collect();
        let (rest, blocks) = scanner.finish();
        let (mut whole, mut calls) = (String::new(), Vec::new());
        for block in blocks {
            match block {
                Block::Call(Call { written, name, arguments, fault, .. }) => {
                    whole += &written.unwrap();
                    calls.push(fault.map_or(format!("{name} {arguments}"), |_| "fault".to_owned()));
                }
                Block::Text { text } => whole += &text,
                Block::Private { .. } => unreachable!(),
            }
        }
        assert_eq!(whole, text, "the model gets back exactly what it wrote");
        (shown + &rest, calls)
    }

    #[test]
    fn calls_are_found_and_hidden_but_talk_about_them_is_not() {
        let read = r#"<tool_call>{"name": "read", "arguments": {"path": "é"}}</tool_call>"#;
        let parsed = r#"read {"path":"é"}"#;
        let talk = format!("a < b, `{read}`, <tool_call> tags\n```\n{read}\n```\n<tool");
        for (text, shown, calls) in [
            (format!("`x` <{read}\n{read}"), "`x` <\n", vec![parsed, parsed]),
            (read.replace('>', ">\n").replace("</tool_call>", ""), "\n", vec![parsed]),
            (read.replace('é', "</tool_call>\\\"\n"), "", vec![r#"read {"path":"</tool_call>\"\n"}"#]),
            (read.replace("}}", "}") + "after", "after", vec!["fault"]),
            (talk.clone(), &talk, vec![]),
        ] {
            for size in [1, 3, 1000] {
                let (found_shown, found) = scan(&text, size);
                assert_eq!(
                    (found_shown.trim_end(), found),
                    (shown.trim_end(), calls.iter().map(|&c| c.into()).collect())
                );
            }
        }
    }

    #[test]
    fn no_text_is_lost_and_chunking_changes_nothing() {
        let pieces =
            [OPEN, CLOSE, "<", "{", "}", "\"", "\\", "`", "```", "\n", "\u{2003}", "é", "{\"name\":\"a\"}"];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..3000 {
            let text: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(scan(&text, random.usize(1..9)), scan(&text, 1000));
        }
    }
}
