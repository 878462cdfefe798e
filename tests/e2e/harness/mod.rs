//! A project to work in, a scripted model, and a terminal.

mod compiled;
mod project;
mod promise;
mod script;
mod server;
mod terminal;

use std::time::{Duration, Instant};

pub(crate) use project::{Project, Ran, Running, json_lines, wrapped};
pub(crate) use promise::{assert_kept, fields};
pub(crate) use script::{anthropic, call, calls, chunk, say};
pub(crate) use server::{Answer, Server};
pub(crate) use terminal::Terminal;

pub(crate) const LEVELS: [&str; 2] = ["full", "basic"];

/// Only a broken test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Waits for something to come true, and returns whether it did.
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}
