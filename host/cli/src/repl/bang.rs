//! `!command`: the user's own, in their shell and on their terminal, outside the fence.

use std::io::{self, Write};
use std::process::{self, Child, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use palisade_agent::Command;
use palisade_platform::child::fatal_signal;
use palisade_platform::pipe::read_within;
use palisade_platform::program::in_users_shell;
use palisade_words::t;

use super::terminal::{self, say};
use super::{Repl, confirm};
use crate::draw::{self, DIM, WARNING};

/// Of the output's start, and as much of its end.
const KEPT_BYTES: usize = 16 << 10;
const EXIT_CHECK: Duration = Duration::from_millis(100);
/// All that a pipe can have held when the shell ended.
const PIPE_BYTES: usize = 1 << 20;

/// The command that a line is, and whether the model is to see its output. `![` starts a Markdown image.
pub(super) fn parse(line: &str) -> Option<(&str, bool)> {
    let rest = line.trim_start_matches(' ').strip_prefix('!')?;
    let is_image = rest.starts_with('[') && rest.contains("](");
    (!is_image).then(|| rest.strip_prefix('!').map_or((rest.trim(), false), |rest| (rest.trim(), true)))
}

/// What Enter would do.
pub(super) fn note(line: &str) -> Option<String> {
    parse(line).map(|(_, shared)| match shared {
        true => t!("repl-bang-note-shared"),
        false => t!("repl-bang-note"),
    })
}

impl Repl {
    /// Returns whether it has run.
    pub(super) fn run_own(&mut self, command: &str, shared: bool) -> Result<bool> {
        ensure!(!command.is_empty(), t!("repl-bang-name"));
        let lines = command.lines().count();
        if lines > 1 && confirm(&t!("repl-bang-ask", count = lines))? != Some(true) {
            return Ok(false);
        }
        let process = in_users_shell(command)?;
        let shell = process.get_program().display().to_string();
        let (status, output) =
            terminal::lend(|| run(process, shared))?.with_context(|| t!("repl-bang-no-shell", shell))?;
        let (ending, said) = match (status.code(), fatal_signal(status).unwrap_or_default()) {
            (Some(code), _) => (format!("exit status {code}"), t!("repl-bang-status", code)),
            (None, signal) => (format!("signal {signal}"), t!("repl-bang-signal", signal)),
        };
        if !status.success() {
            say(WARNING, &said)?;
            self.ahead.give_back([]);
        }
        if matches!(command.split_whitespace().collect::<Vec<_>>()[..], ["cd"] | ["cd", _]) {
            say(DIM, &t!("repl-bang-cd"))?;
        }
        if shared {
            let output = output.text(|text| self.parts.surroundings.scrub_output(text));
            let command = self.parts.surroundings.scrub_output(command);
            let note = format!("The user ran `{command}`, which ended with {ending}. Its output:\n{output}");
            self.agent.send(Command::Tell(note));
            say(DIM, &t!("repl-bang-shared"))?;
        }
        Ok(true)
    }
}

fn run(mut process: process::Command, shared: bool) -> Result<(ExitStatus, Output)> {
    if !shared {
        return Ok((process.status()?, Output::default()));
    }
    let (reader, writer) = io::pipe()?;
    let mut child = process.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    drop(process);
    let output = copy(reader, &mut child);
    Ok((child.wait()?, output?))
}

/// Shows the output as it comes, until the shell ends: a process that it leaves can keep the pipe open.
fn copy(mut pipe: io::PipeReader, child: &mut Child) -> Result<Output> {
    let (mut output, mut buffer, mut since_exit) = (Output::default(), [0; 8192], 0);
    while since_exit < PIPE_BYTES {
        let has_ended = child.try_wait()?.is_some();
        let wait = if has_ended { Duration::ZERO } else { EXIT_CHECK };
        let read = match read_within(&mut pipe, &mut buffer, wait)? {
            None if !has_ended => continue,
            None | Some(0) => break,
            Some(read) => read,
        };
        since_exit += if has_ended { read } else { 0 };
        output.add(&buffer[..read]);
        io::stdout().write_all(&buffer[..read]).and_then(|()| io::stdout().flush())?;
    }
    if output.end.last().or(output.start.last()).is_some_and(|&last| last != b'\n') {
        writeln!(io::stdout())?;
    }
    Ok(output)
}

#[derive(Default)]
struct Output {
    start: Vec<u8>,
    left_out: usize,
    end: Vec<u8>,
}

impl Output {
    fn add(&mut self, bytes: &[u8]) {
        let (first, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.start.len()));
        self.start.extend(first);
        self.end.extend(rest);
        self.left_out += self.end.drain(..self.end.len().saturating_sub(KEPT_BYTES)).len();
    }

    fn text(&self, scrub: impl Fn(&str) -> String) -> String {
        let text = |bytes: &[u8]| scrub(&draw::clean(&String::from_utf8_lossy(bytes)));
        if self.left_out == 0 {
            return text(&[&self.start[..], &self.end].concat());
        }
        // Whole lines, as half of a secret would not be known for one.
        let start =
            self.start.iter().rposition(|&byte| byte == b'\n').map_or(&[][..], |at| &self.start[..=at]);
        let end = self.end.iter().position(|&byte| byte == b'\n').map_or(&[][..], |at| &self.end[at + 1..]);
        let left_out = self.left_out + 2 * KEPT_BYTES - start.len() - end.len();
        format!("{}({left_out} bytes are left out here.)\n{}", text(start), text(end))
    }
}
