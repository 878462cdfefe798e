//! The model runs tests itself too, and can make them pass by changing them.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use futures_util::future::BoxFuture;
use palisade_agent::{Aide, Desk, Planned};
use palisade_runtime::ToolResult;

use super::{checked, command, tampering};

/// A command is taken for a check if it holds one of these.
const CHECK_WORDS: [&str; 4] = ["test", "check", "spec", "jest"];

/// One agent's checks that are failing, by their runners, and since when.
#[derive(Default)]
pub struct OwnChecks(Mutex<BTreeMap<String, SystemTime>>);

/// Of each command in a line, the words up to the one that makes it a check. What follows only picks tests.
fn runners(line: &str) -> Vec<String> {
    let checks = |word: &&str| CHECK_WORDS.iter().any(|sign| word.replace("checkout", "").contains(sign));
    let runner = |simple: &str| {
        let words = Vec::from_iter(simple.split_whitespace());
        Some(words[..=words.iter().position(checks)?].join(" "))
    };
    line.split([';', '&', '|', '\n']).filter_map(runner).collect()
}

impl Aide for OwnChecks {
    fn after_call<'a>(
        &'a self,
        desk: &'a Desk,
        call: &'a Planned,
        _: &'a [String],
        result: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        let failing = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match command::line(call).zip(command::has_passed(call, result)) {
            Some((line, false)) => {
                for runner in runners(line) {
                    failing.entry(runner).or_insert_with(SystemTime::now);
                }
            }
            Some((line, true)) => {
                let since = runners(line).iter().filter_map(|runner| failing.remove(runner)).min();
                let tests = since.map(|since| tampering(desk, line, since, None));
                if let Some(tests) = tests.filter(|tests| !tests.is_empty()) {
                    desk.events.emit(checked("model", line, None, tests));
                }
            }
            None => {}
        }
        Box::pin(async {})
    }
}

#[test]
fn a_runner_is_the_same_whatever_surrounds_it() {
    for line in ["cargo test", "cd a && cargo  test sum -- --exact 2>&1 | tail", "git checkout b; cargo test"]
    {
        assert_eq!(runners(line), ["cargo test"], "{line}");
    }
}
