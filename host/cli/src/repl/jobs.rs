//! `/jobs`: the terminals of this session, and what its commands have left in the background.

use std::time::Duration;

use anstyle::Style;
use anyhow::{Result, ensure};
use palisade_agent::Command;
use palisade_runtime::Child;
use palisade_sandbox::{Channel, Exit};
use palisade_words::t;

use super::Repl;
use super::terminal::say;
use crate::draw::{self, DIM};

const SHOWN_LINES: usize = 40;
/// Enough for those, with room for a secret that the cut would otherwise leave half of.
const READ_BYTES: u64 = 256 << 10;
const LINE_CHARACTERS: usize = 500;

impl Repl {
    pub(super) async fn jobs(&self, rest: &str) -> Result<()> {
        let mut jobs = self.agent.scope.kept();
        let (stops, name) = match rest.split_once(char::is_whitespace) {
            Some(("stop", name)) => (true, name.trim()),
            _ => (false, rest),
        };
        ensure!(rest != "stop", t!("repl-job-name"));
        if !(name.is_empty() || stops && name == "all") {
            jobs.retain(|(other, _)| other == name);
            ensure!(!jobs.is_empty(), t!("repl-job-unknown", name = format!("{name:.60}")));
        }
        // One that has ended is of interest only for its output.
        jobs.retain(|(_, job)| job.process.is_alive() || !stops && !name.is_empty());
        if jobs.is_empty() {
            say(DIM, &t!("repl-job-none"))?;
        }
        for (own, job) in &jobs {
            if stops {
                job.process.kill().await;
                self.agent.send(Command::Tell(format!("[The user stopped the job {own}.]")));
                say(Style::new(), &t!("repl-job-stopped", name = own))?;
                continue;
            }
            say(Style::new(), &self.parts.surroundings.scrub(&heading(own, job).await))?;
            if !name.is_empty() {
                say(DIM, &last_lines(&self.parts.surroundings.scrub(&output(job).await)))?;
            }
        }
        Ok(())
    }
}

async fn heading(name: &str, Child { process, program, .. }: &Child) -> String {
    let state = match process.read(Channel::Stdout, u64::MAX, Duration::ZERO).await.1 {
        Some(Exit::Code(code)) if !process.is_alive() => t!("repl-job-exited", code),
        Some(Exit::Signal(signal)) if !process.is_alive() => t!("repl-job-killed", signal),
        _ => match process.elapsed().as_secs() {
            seconds @ ..120 => t!("repl-job-seconds", seconds),
            seconds => t!("repl-job-minutes", minutes = seconds / 60),
        },
    };
    let command = match &program.command[..] {
        [_, flag, script] if flag == "-c" => Vec::from_iter(script.split_whitespace()).join(" "),
        [.., flag] if flag == "-i" => t!("repl-job-shell"),
        words => shell_words::join(words),
    };
    format!("{name} ({state}): {:.200}", draw::spelled(&command))
}

async fn output(Child { process, .. }: &Child) -> String {
    let read = |cursor| process.read(Channel::Stdout, cursor, Duration::ZERO);
    let first = read(read(u64::MAX).await.0.next.saturating_sub(READ_BYTES)).await.0;
    // The start of the output comes apart from the rest.
    String::from_utf8_lossy(&[first.data, read(first.next).await.0.data].concat()).into_owned()
}

fn last_lines(output: &str) -> String {
    let drawn =
        |line: &str| draw::clean(line.rsplit('\r').find(|state| !state.is_empty()).unwrap_or_default());
    let lines = output.lines().rev().map(drawn).skip_while(String::is_empty).take(SHOWN_LINES);
    let mut lines = Vec::from_iter(lines.map(|line| format!("  {line:.LINE_CHARACTERS$}")));
    lines.reverse();
    if lines.is_empty() { format!("  {}", t!("repl-job-silent")) } else { lines.join("\n") }
}
