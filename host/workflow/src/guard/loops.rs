//! Tells a loop from long work.
//!
//! Progress is anything new: a result that the call has not had, an error that the tool has not given, or
//! content that a file has not held. Only what recurs with nothing new in between is a loop.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use palisade_agent::Planned;
use palisade_runtime::{Outcome, ToolResult};

use super::Trip;
use palisade_checks::command;

/// A call that waits for something may repeat this many times as often.
const POLL_FACTOR: u32 = 10;
/// The plugins whose tools look at processes that are running.
const WATCHERS: [&str; 1] = ["terminal."];
const WAITS: [&str; 3] = ["sleep", "wait", "timeout"];
/// How `shell` says that it has left a process running.
const LEFT_RUNNING: &str = "[What it started in the background runs";
/// Beyond this, all is forgotten, which only delays the finding of a loop.
const MAX_REMEMBERED: usize = 100_000;

#[derive(Default)]
pub(super) struct Loops {
    seen: HashSet<u64>,
    /// Since the last progress: in how many replies each thing has happened, and the last of them.
    repeats: HashMap<u64, (u32, u64)>,
    reply: u64,
    has_background: bool,
}

/// What one more of something means.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Finding {
    /// The next one is a loop.
    Near,
    Loop(Trip),
}

impl Loops {
    pub(super) fn reset(&mut self) {
        *self = Self { has_background: self.has_background, ..Self::default() };
    }

    /// The model can learn nothing between the calls of one reply, so what it repeats there counts once.
    pub(super) fn next_reply(&mut self) {
        self.reply += 1;
    }

    pub(super) fn call(
        &mut self,
        most: u32,
        call: &Planned,
        written: &[String],
        result: &ToolResult,
    ) -> Option<Finding> {
        self.has_background |= result.text.contains(LEFT_RUNNING) || call.tool == "terminal.start";
        let (tool, text) = (call.tool.as_str(), without_timings(&result.text));
        let has_failed = result.outcome != Outcome::Ok;
        // A status alone is how grep and test answer a question.
        let is_error = has_failed && !command::ending(result).0.trim().is_empty();
        let (key, what) = match written.first() {
            Some(path) if !has_failed && !result.shown.is_empty() => {
                let versions = Vec::from_iter(result.shown.iter().map(|(path, it)| (path, it.as_str())));
                (hash(("edit", versions)), format!("the same edit of {path}"))
            }
            _ if tool.is_empty() => (hash(("unread", text)), "a call that could not be read".to_owned()),
            _ if is_error => (hash(("error", tool, text)), format!("the same error from {tool}")),
            _ => (hash(("call", tool, call.arguments.to_string(), text)), format!("the same {tool} call")),
        };
        let polls = written.is_empty() && self.polls(call, has_failed);
        self.count(key, if polls { most.saturating_mul(POLL_FACTOR) } else { most }, what)
    }

    /// The model has stopped, and a goal or a hook may send it back.
    pub(super) fn answer(&mut self, most: u32) -> Option<Finding> {
        // It is never news.
        self.seen.insert(hash("answer"));
        self.count(hash("answer"), most, "an answer that settled nothing".to_owned())
    }

    fn polls(&self, call: &Planned, has_failed: bool) -> bool {
        let line = call.arguments["command"].as_str();
        let mut words = line.unwrap_or_default().split(|c: char| c.is_whitespace() || ";&|(){}".contains(c));
        let waits = ["until", "wait_s"].iter().any(|name| call.arguments.get(name).is_some());
        words.any(|word| WAITS.contains(&word))
            || (!has_failed || waits) && WATCHERS.iter().any(|plugin| call.tool.starts_with(plugin))
            || self.has_background && (line.is_some() || !has_failed)
    }

    /// Whether a command has left files as they have not been before, which is progress.
    pub(super) fn is_news(&mut self, versions: impl Hash) -> bool {
        self.meet(hash(("files", versions)))
    }

    /// Returns whether it is new.
    fn meet(&mut self, key: u64) -> bool {
        if self.seen.len() >= MAX_REMEMBERED {
            self.seen.clear();
        }
        let is_new = self.seen.insert(key);
        if is_new {
            self.repeats.clear();
        }
        is_new
    }

    fn count(&mut self, key: u64, most: u32, what: String) -> Option<Finding> {
        self.meet(key);
        let (times, last) = self.repeats.entry(key).or_insert((0, u64::MAX));
        if std::mem::replace(last, self.reply) == self.reply {
            return None;
        }
        *times += 1;
        match most.saturating_sub(*times) {
            0 => Some(Finding::Loop(Trip::Loop(what, *times))),
            1 if *times > 1 => Some(Finding::Near),
            _ => None,
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Test runners say how long they took, which would make every run look new.
fn without_timings(text: &str) -> String {
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (before, from) = rest.split_at(start);
        let after = from.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let unit = after.strip_prefix(' ').unwrap_or(after).split(|c: char| !c.is_alphabetic()).next();
        let is_timing = matches!(unit, Some("s" | "ms" | "µs" | "us" | "sec" | "secs" | "seconds"))
            || before.trim_end_matches([' ', ':']).ends_with("duration_ms");
        kept += before;
        kept += if is_timing { "" } else { &from[..from.len() - after.len()] };
        rest = after;
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use palisade_store::Digest;
    use serde_json::{Value, json};

    use super::*;

    type Step = (Planned, Vec<String>, ToolResult);

    fn step(tool: &str, arguments: Value, outcome: Outcome, text: &str) -> Step {
        let call = Planned { id: String::new(), tool: tool.to_owned(), resolved: None, arguments };
        (call, Vec::new(), ToolResult::new(outcome, text))
    }

    fn read(path: &str) -> Step {
        step("read", json!({"path": path}), Outcome::Ok, "text")
    }

    fn shell(line: &str, output: &str, status: u8) -> Step {
        let outcome = if status == 0 { Outcome::Ok } else { Outcome::Failed };
        step("shell", json!({"command": line}), outcome, &format!("{output}[Exit status {status}]"))
    }

    fn edit(how: usize, content: usize) -> Step {
        let (call, _, mut result) = step("edit", json!({"path": "f", "new": how}), Outcome::Ok, "Edited f.");
        result.shown.insert("f".to_owned(), Digest::of(&content.to_le_bytes()));
        (call, vec!["f".to_owned()], result)
    }

    /// The step, from 1, at which a loop is found among 300 with one in each reply.
    fn found(script: impl Fn(usize) -> Step) -> Option<(usize, String)> {
        let mut loops = Loops::default();
        (0..300).find_map(|index| {
            let (call, written, result) = script(index);
            loops.next_reply();
            match loops.call(4, &call, &written, &result)? {
                Finding::Loop(Trip::Loop(what, _)) => Some((index + 1, what)),
                _ => None,
            }
        })
    }

    fn at(step: usize, what: &str) -> Option<(usize, String)> {
        Some((step, what.to_owned()))
    }

    #[test]
    fn the_same_call_is_a_loop_alone_or_in_a_cycle() {
        assert_eq!(found(|_| read("a")), at(4, "the same read call"));
        assert_eq!(found(|n| read(["a", "b", "c"][n % 3])), at(12, "the same read call"));
    }

    #[test]
    fn the_same_error_is_a_loop_whatever_the_arguments_and_the_timings() {
        let miss = |n| step("edit", json!({"old": n}), Outcome::Failed, "`old` is not in f.");
        assert_eq!(found(miss), at(4, "the same error from edit"));
        let broken = |_| step("", json!({}), Outcome::Failed, "It is not valid JSON.");
        assert_eq!(found(broken), at(4, "a call that could not be read"));
        let test =
            |n| shell("cargo test", &format!("1 failed; finished in 0.{n}s\n# duration_ms {n}.5\n"), 101);
        assert_eq!(found(test), at(4, "the same error from shell"));
    }

    #[test]
    fn a_file_that_goes_back_and_forth_is_a_loop_however_the_edits_are_spelled() {
        assert_eq!(found(|n| edit(n, n % 2)), at(8, "the same edit of f"));
    }

    #[test]
    fn many_edits_of_one_file_are_work_even_if_the_tests_fail_alike_between_them() {
        assert_eq!(found(|n| edit(0, n)), None);
        assert_eq!(found(|n| if n % 2 == 0 { edit(n, n) } else { shell("make", "1 failed\n", 2) }), None);
    }

    #[test]
    fn searches_that_find_nothing_and_files_that_are_read_again_are_work() {
        assert_eq!(found(|n| shell(&format!("grep word{n} f"), "", 1)), None);
        assert_eq!(found(|n| read(&format!("file {}", n % 100))), None);
        assert_eq!(found(|n| shell("make", &format!("{} failed\n", 300 - n), 2)), None);
    }

    #[test]
    fn polling_goes_on_ten_times_as_long() {
        assert_eq!(
            found(|_| shell("sleep 5; curl localhost", "refused\n", 7)),
            at(40, "the same error from shell")
        );
        let look = |_| step("terminal.read", json!({"name": "dev"}), Outcome::Ok, "[No new output.]");
        assert_eq!(found(look), at(40, "the same terminal.read call"));
        let job = |n| if n == 0 { shell("make >log &", LEFT_RUNNING, 0) } else { shell("cat log", "", 0) };
        assert_eq!(found(job), at(41, "the same shell call"));
        assert_eq!(found(|n| shell("sleep 5; tail -1 log", &format!("{}%\n", n / 30), 0)), None);
    }

    #[test]
    fn what_one_reply_repeats_counts_once() {
        let (mut loops, (call, written, result)) = (Loops::default(), read("a"));
        assert!((0..10).all(|_| loops.call(4, &call, &written, &result).is_none()));
    }

    #[test]
    fn only_timings_are_dropped_from_any_text() {
        assert_eq!(without_timings("3 tests, 12 ms; 2 suites in 0.31s é9"), "3 tests,  ms; 2 suites in s é9");
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..500 {
            let pieces = ["1", ".", " ", "s", "ms", "é", "µs", "x", "\n"];
            let text = String::from_iter((0..random.usize(..20)).filter_map(|_| random.choice(pieces)));
            let letters = |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphabetic()));
            assert_eq!(letters(&without_timings(&text)), letters(&text));
        }
    }
}
