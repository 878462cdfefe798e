//! How a tool call looks: its heading, then live output or a diff, then how it ended.

use std::collections::VecDeque;

use palisade_runtime::Outcome;
use palisade_words::t;
use serde_json::Value;

use super::heading::{brief, heading};
use super::prose::Thought;
use super::text::{Cleaner, clean, shortened};
use super::{BAD, BOLD, CODE, DIM, WARNING, styled};

/// Of live output, this much is shown as it comes, and the last lines once it has ended.
const LIVE_LINES: usize = 200;
const LAST_LINES: usize = 20;
const RESULT_LINES: usize = 12;
pub(super) const LINE_CHARACTERS: usize = 500;
/// The results of the tools whose names start so are for the user too. Of others, the lines are counted.
const TELLING: [&str; 9] = [
    "patch",
    "tasks.",
    "terminal.",
    "git.status",
    "git.commit",
    "git.branch",
    "git.fetch",
    "git.pull",
    "git.push",
];
const SUBAGENTS: &str = "agents.run";

pub(super) struct Call {
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) heading: String,
    /// What follows the heading the first time.
    pub(super) details: String,
    /// The one file that it names.
    path: Option<String>,
    /// Whether the user has said no to one of its questions.
    pub(super) rejected: bool,
    cleaner: Cleaner,
    /// The live line that has not ended yet.
    pub(super) line: String,
    returned: bool,
    lines: usize,
    last: VecDeque<String>,
}

impl Call {
    pub(super) fn new(id: String, tool: &str, arguments: &Value, columns: usize) -> Self {
        let (heading, details) = (heading(tool, arguments) + "\n", thought(tool, arguments, columns));
        let path = arguments["path"].as_str().map(str::to_owned);
        let (rejected, cleaner, line, returned, lines, last) = Default::default();
        Self { id, tool: brief(tool), heading, details, path, rejected, cleaner, line, returned, lines, last }
    }

    /// A change to a file, under its name unless the heading has that.
    pub(super) fn change(&self, path: &str, diff: Option<&str>) -> String {
        let is_named = diff.is_none() || self.path.as_ref().is_some_and(|named| named.ends_with(path));
        let name = if is_named { String::new() } else { indented(BOLD, &brief(path)) };
        name + &super::diff(path, diff)
    }

    pub(super) fn output(&mut self, text: &str) -> String {
        let mut out = String::new();
        for piece in text.split_inclusive(['\n', '\r']) {
            let shown = self.cleaner.feed(piece);
            let content = shown.trim_end_matches('\n');
            // A progress bar redraws its line, and only the last state is worth keeping.
            if self.returned && !content.is_empty() {
                self.line.clear();
            }
            self.returned = piece.ends_with('\r') || self.returned && content.is_empty();
            self.line = shortened(&(std::mem::take(&mut self.line) + content), LINE_CHARACTERS);
            if piece.ends_with('\n') {
                out += &self.end_line();
            }
        }
        out
    }

    fn end_line(&mut self) -> String {
        let line = std::mem::take(&mut self.line);
        let line = match line.split_once("] ").filter(|_| self.tool == SUBAGENTS) {
            Some((role, step)) => format!("  {} {}\n", styled(CODE, &format!("{role}]")), styled(DIM, step)),
            None => indented(DIM, &line),
        };
        self.lines += 1;
        if self.lines <= LIVE_LINES {
            return line;
        }
        self.last.push_back(line);
        self.last.drain(..self.last.len().saturating_sub(LAST_LINES));
        String::new()
    }

    pub(super) fn finish(mut self, outcome: Outcome, text: &str) -> String {
        let mut out = if self.line.is_empty() { String::new() } else { self.end_line() };
        out += &left_out(self.lines.saturating_sub(LIVE_LINES + self.last.len()));
        out.extend(self.last);

        let was_live = self.lines > 0 && self.tool != SUBAGENTS;
        let text = clean(if was_live { trailer(text) } else { text });
        let lines: Vec<&str> = text.lines().collect();
        let style = match outcome {
            Outcome::Ok if self.tool == "think" => return out,
            // A line with the host's remarks after it is shown whole.
            Outcome::Ok
                if !was_live
                    && !TELLING.iter().any(|start| self.tool.starts_with(start))
                    && (lines.len() > 3 || lines.iter().skip(1).any(|line| !line.starts_with('['))) =>
            {
                let is_part =
                    self.tool == "read" && lines.last().is_some_and(|line| line.starts_with("[Lines "));
                return out + &indented(DIM, &t!("draw-lines", count = lines.len() - usize::from(is_part)));
            }
            Outcome::Ok => DIM,
            Outcome::Failed => BAD,
            Outcome::Denied
            | Outcome::Blocked
            | Outcome::TimedOut
            | Outcome::Limit
            | Outcome::Interrupted => WARNING,
        };
        for (index, line) in lines.iter().take(RESULT_LINES).enumerate() {
            let line = shortened(line, LINE_CHARACTERS);
            out += &indented(style, &if index == 0 { labelled(outcome, self.rejected, line) } else { line });
        }
        out + &left_out(lines.len().saturating_sub(RESULT_LINES))
    }
}

/// A result's first line, after how the call has ended.
fn labelled(outcome: Outcome, rejected: bool, text: String) -> String {
    match outcome {
        Outcome::Ok => text,
        Outcome::Failed => t!("draw-failed", text),
        Outcome::Denied if rejected => t!("draw-rejected", text),
        Outcome::Denied => t!("draw-denied", text),
        Outcome::Blocked => t!("draw-blocked", text),
        Outcome::TimedOut => t!("draw-timed-out", text),
        Outcome::Limit => t!("draw-limited", text),
        Outcome::Interrupted => t!("draw-cut-short", text),
    }
}

/// What a result adds to output that was shown live: its closing notes, or else its last line.
pub(crate) fn trailer(text: &str) -> &str {
    let text = text.trim_end();
    let is_note = |line: &&str| line.starts_with('[') && line.ends_with(']');
    let notes: usize = text.rsplit('\n').take(3).take_while(is_note).map(|line| line.len() + 1).sum();
    if notes == 0 { text.rsplit('\n').next().unwrap_or(text) } else { &text[text.len() + 1 - notes..] }
}

/// What a call to `think` has to say.
fn thought(tool: &str, arguments: &Value, columns: usize) -> String {
    let Some(text) = arguments["thought"].as_str().filter(|_| tool == "think") else { return String::new() };
    let mut thought = Thought::new();
    thought.feed(text, columns) + &thought.finish(columns)
}

pub(super) fn indented(style: anstyle::Style, line: &str) -> String {
    format!("  {}\n", styled(style, line))
}

pub(super) fn left_out(lines: usize) -> String {
    if lines == 0 { String::new() } else { indented(DIM, &t!("draw-left-out", count = lines)) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn of_a_part_of_a_file_its_lines_are_counted_and_not_the_remark_on_the_rest() {
        let call = Call::new("1".to_owned(), "read", &json!({"path": "a", "limit": 2}), 80);
        let text = "1\ta\n2\tb\n[Lines 1-2 of 9. Continue with offset 3.]";
        assert_eq!(clean(&call.finish(Outcome::Ok, text)), "  2 lines\n");
    }

    #[test]
    fn long_live_output_shows_its_start_and_its_end_and_counts_the_rest() {
        let mut call =
            Call::new("1".to_owned(), "shell", &json!({"command": "seq\x1b[8m", "timeout_s": 5}), 80);
        assert_eq!(clean(&call.heading), "● shell seq\\u{1b}[8m timeout_s=5\n");
        let live: String = (1..=1000).map(|number| call.output(&format!("0%\r{number}\r\n"))).collect();
        let lines =
            |numbers: std::ops::RangeInclusive<u32>| numbers.map(|n| format!("  {n}\n")).collect::<String>();
        assert_eq!(
            clean(&(live + &call.finish(Outcome::Failed, "999\n1000\n[Exit status 1]"))),
            format!("{}  … 780 more\n{}  Failed: [Exit status 1]\n", lines(1..=200), lines(981..=1000))
        );
    }
}
