//! Runs a command in the sandbox and reports how it ended, for `shell`, for skills and for terminals.

mod advice;
mod blocked;
mod transcript;

use palisade_sdk::process::{self, Channel, Child, Command, Exit};
use palisade_sdk::{Error, ErrorKind, Result, report};

pub use transcript::{Transcript, plain};

const DEFAULT_TIMEOUT_S: u32 = 120;
const MAX_TIMEOUT_S: u32 = 3600;
const MAX_RETRIES: u32 = 5;
/// The user watches this much of a command's output; the result still has its end.
pub const LIVE_BYTES: u64 = 1 << 20;

/// Its output and its status. An error tells a failure from a timeout and from a refusal.
pub fn run(command: String, timeout_s: Option<u32>) -> Result<String> {
    let timeout_s = timeout_s.filter(|&seconds| seconds > 0).unwrap_or(DEFAULT_TIMEOUT_S);
    if timeout_s > MAX_TIMEOUT_S {
        return Err(Error::invalid(format!("timeout_s is in seconds, and at most {MAX_TIMEOUT_S}.")));
    }
    if command.trim().is_empty() {
        return Err(Error::invalid("`command` is empty."));
    }
    let bash = Command::new("bash", &["-c".to_owned(), command.clone()]);
    bash.merge_output();
    let (mut child, mut retries) = (bash.spawn()?, 0);
    loop {
        let (text, exit) = follow(&child, u64::from(timeout_s) * 1000);
        let mut causes = child.refusals();
        // A refused connection reads like a refused path, and has been asked about already.
        if let Some(blocked) = blocked::find(&text, |path| child.access(path), |path| child.conceals(path))
            .filter(|_| causes.is_empty())
        {
            let failed = exit.is_some_and(|exit| exit != Exit::Code(0));
            match (failed && retries < MAX_RETRIES).then(|| child.retry(blocked.path, blocked.writing)) {
                Some(Ok(again)) => {
                    (child, retries) = (again, retries + 1);
                    continue;
                }
                Some(Err(refusal)) => causes.push(format!("{blocked}, and {}", refusal.message)),
                None => causes.push(blocked.to_string()),
            }
        }
        let text = format!("{text}{}", advice::after(&command, &text, exit == Some(Exit::Code(0))));
        return conclude(&child, text, exit.ok_or(timeout_s), &causes);
    }
}

/// What the sandbox has refused a child with this output, where there is no trying again.
pub fn refusals(child: &Child, output: &str) -> Vec<String> {
    let mut causes = child.refusals();
    if causes.is_empty() {
        let blocked = blocked::find(output, |path| child.access(path), |path| child.conceals(path));
        causes.extend(blocked.map(|blocked| blocked.to_string()));
    }
    causes
}

/// `ended` is the exit, or the timeout that came first.
fn conclude(child: &Child, mut text: String, ended: Result<Exit, u32>, causes: &[String]) -> Result<String> {
    if ended.is_err() {
        child.kill();
    } else if child.alive() {
        text += &keep_background(child);
    }
    text += &match ended {
        Ok(Exit::Code(code)) => format!("[Exit status {code}]"),
        Ok(Exit::Signal(signal)) => format!("[Killed by signal {signal}]"),
        Err(seconds) => {
            format!("[Timed out after {seconds} s and stopped. If it needs longer, set timeout_s.]")
        }
    };
    if !causes.is_empty() {
        text += &format!("\n[Blocked by the sandbox: {}.]", causes.join("; "));
    }
    match ended {
        // After `| tail` the status hides a failure, and the note is all that tells of it.
        Ok(Exit::Code(0)) => Ok(text),
        Err(_) => Err(Error::new(ErrorKind::TimedOut, text)),
        Ok(_) if causes.is_empty() => Err(Error::new(ErrorKind::Failed, text)),
        Ok(_) => Err(Error::new(ErrorKind::Denied, text).with_code("sandbox")),
    }
}

/// Shows the output as it comes, until the shell exits or the time is up.
fn follow(child: &Child, timeout_ms: u64) -> (String, Option<Exit>) {
    let (mut transcript, mut cursor) = (Transcript::default(), 0);
    loop {
        let left = timeout_ms.saturating_sub(child.elapsed_ms());
        let chunk = child.read(Channel::Stdout, cursor, u32::try_from(left).unwrap_or(u32::MAX));
        transcript.skip(chunk.skipped);
        if cursor < LIVE_BYTES {
            report::progress(&transcript.push_live(&chunk.data));
            if chunk.next >= LIVE_BYTES {
                report::progress("\n[Too much output to show live.]\n");
            }
        } else {
            transcript.push(&chunk.data);
        }
        cursor = chunk.next;
        if chunk.exit.is_some() || left == 0 {
            return (transcript.finish(), chunk.exit);
        }
    }
}

fn keep_background(child: &Child) -> String {
    let kept = process::kept();
    let name = (1..).map(|number| format!("background-{number}")).find(|name| !kept.contains(name));
    match child.keep(&name.unwrap_or_default()) {
        Ok(()) => "[What it started in the background runs until the session ends.]\n".to_owned(),
        Err(error) => format!("[What it started in the background was stopped: {}]\n", error.message),
    }
}
