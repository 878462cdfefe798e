//! Runs the command of a hook or a formatter: as a call of its own, through the gate and in the sandbox.

use std::num::NonZeroU16;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use palisade_agent::Desk;
use palisade_policy::{Action, Capability, Effect, Grant};
use palisade_runtime::{Loan, Manifest, Outcome, Plugin, Resolved, Scope, Service, ToolManifest, ToolResult};
use palisade_sandbox::{Channel, Exit, Process, Streams};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

const DEFAULT_TIMEOUT_S: u16 = 60;
const MAX_TIMEOUT_S: u16 = 3600;
/// Of the start of its output, and again of its end.
const KEPT_BYTES: usize = 4 << 10;

/// Where such a command runs: in a turn, or around the call of an agent that has borrowed the tools.
pub trait Station: Sync {
    /// Its authority.
    fn scope(&self) -> &Scope;
    /// The turn that it belongs to.
    fn turn(&self) -> u64;
    /// Tells the user.
    fn notice(&self, text: String);
    /// Makes a call under this id.
    fn call<'a>(&'a self, id: &'a str, resolved: Resolved) -> BoxFuture<'a, ToolResult>;
}

impl Station for Desk {
    fn scope(&self) -> &Scope {
        &self.scope
    }

    fn turn(&self) -> u64 {
        self.events.turn
    }

    fn notice(&self, text: String) {
        self.events.notice(text);
    }

    fn call<'a>(&'a self, id: &'a str, resolved: Resolved) -> BoxFuture<'a, ToolResult> {
        Box::pin(self.caller().run(id, resolved, self.observer(id)))
    }
}

/// A line for `bash -c`, from the config.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Line(pub(crate) String);

impl TryFrom<String> for Line {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        // A config that was saved on Windows runs the same command.
        let line = text.trim().replace("\r\n", "\n");
        if line.is_empty() { Err("the command is empty") } else { Ok(Self(line)) }
    }
}

/// The config's `timeout_s`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "NonZeroU16")]
pub(crate) struct Seconds(u16);

impl Default for Seconds {
    fn default() -> Self {
        Self(DEFAULT_TIMEOUT_S)
    }
}

impl TryFrom<NonZeroU16> for Seconds {
    type Error = String;

    fn try_from(seconds: NonZeroU16) -> Result<Self, String> {
        match seconds.get() {
            seconds @ ..=MAX_TIMEOUT_S => Ok(Self(seconds)),
            _ => Err(format!("the timeout is in seconds, and at most {MAX_TIMEOUT_S}")),
        }
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ended {
    Passed,
    /// It ran, and said no with this status.
    Objected(i32),
    /// It has given no verdict, for this reason.
    Broken(String),
    /// The admin policy does not let a hook with its name run.
    Forbidden,
    Interrupted,
}

pub(crate) struct Program {
    /// The name of the hook. A formatter has none that the policy knows.
    pub(crate) hook: Option<String>,
    pub(crate) line: Line,
    /// Its `$1` and so on.
    pub(crate) arguments: Vec<String>,
    pub(crate) input: String,
    pub(crate) timeout: Seconds,
    /// Whether it can change the workspace, as far as the profile lets any command.
    pub(crate) writes: bool,
}

struct Run {
    program: Program,
    ended: OnceLock<Ended>,
}

impl Program {
    /// Returns its output too, without secrets. Its questions show under the call `id`, which undo knows it by too.
    pub(crate) async fn run(self, station: &dyn Station, id: &str) -> (Ended, String) {
        let name = self.tool();
        let effects = [Effect::Read, Effect::Execute, Effect::External].into_iter();
        let tool = ToolManifest {
            name: name.to_owned(),
            description: String::new(),
            schema: Map::new().into(),
            effects: effects.chain(self.writes.then_some(Effect::Write)).collect(),
            attributes: [("incidental".to_owned(), String::new())].into(),
        };
        // Under this name it has the shell's temp folder and package caches, as it has the shell's authority.
        let manifest =
            Manifest { tools: vec![tool], ..Manifest::new("shell".into(), String::new(), String::new()) };
        let grant = Grant { capabilities: [Capability::Process].into(), ..Grant::default() };
        let run = Arc::new(Run { program: self, ended: OnceLock::new() });
        // The model cannot call what is not in its own toolbox.
        let toolbox = palisade_catalogue::toolbox();
        if let Err(error) = toolbox.add_core(Plugin::served(manifest, run.clone()).granted(grant).bundled()) {
            return (Ended::Broken(format!("could not be set up: {error}")), String::new());
        }
        let ToolResult { outcome, text, .. } = station.call(id, toolbox.resolve(name, Value::Null)).await;
        let ended = match run.ended.get() {
            _ if outcome == Outcome::Interrupted => Ended::Interrupted,
            Some(ended) => ended.clone(),
            None => Ended::Broken("could not run".to_owned()),
        };
        (ended, text.trim().to_owned())
    }

    fn tool(&self) -> &'static str {
        if self.hook.is_some() { "hook" } else { "format" }
    }
}

impl Service for Run {
    fn call<'a>(&'a self, loan: Loan<'a>, _: &'a str, _: Value) -> BoxFuture<'a, ToolResult> {
        Box::pin(async { self.serve(loan).await.unwrap_or_else(|refusal| refusal) })
    }
}

impl Run {
    async fn serve(&self, mut loan: Loan<'_>) -> Result<ToolResult, ToolResult> {
        let Program { hook, line, arguments, input, timeout: Seconds(seconds), .. } = &self.program;
        if let Some(name) = hook
            && let Err(refusal) = loan.permit(Action::Hook(name)).await
        {
            // Any other outcome is a fault, such as an audit log that cannot be written.
            if refusal.outcome == Outcome::Denied {
                self.ended.get_or_init(|| Ended::Forbidden);
            }
            return Err(refusal);
        }
        let words = palisade_platform::program::script_with(&line.0, self.program.tool(), arguments);
        let streams = Streams { open_input: true, merge_output: true, direct: true, terminal: false };
        let (process, lease) = (loan.spawn(words, streams).await?, loan.lease());
        let (output, mut feed) =
            process.take_pipes().await.ok_or_else(|| ToolResult::new(Outcome::Failed, "it has no input"))?;

        // It need not read its input, which ends when this is dropped.
        let feeding = async move { drop(feed.write_all(input.as_bytes()).await) };
        let before = lease.waited();
        let allowed = || Duration::from_secs((*seconds).into()) + lease.waited().saturating_sub(before);
        let ((), mut text, exit) = tokio::join!(feeding, collect(output), finish(&process, allowed));
        self.ended.get_or_init(|| match exit {
            Some(Exit::Code(0)) => Ended::Passed,
            Some(Exit::Code(code @ (126 | 127))) => {
                Ended::Broken(format!("could not run (exit status {code})"))
            }
            Some(Exit::Code(code)) => Ended::Objected(code),
            Some(Exit::Signal(signal)) => Ended::Broken(format!("was killed by signal {signal}")),
            None => Ended::Broken(format!("timed out after {seconds} s")),
        });
        text.extend(lease.refusals().iter().map(|reason| format!("\n[Blocked by the sandbox: {reason}.]")));
        Ok(ToolResult::new(Outcome::Ok, text))
    }
}

/// Waits for the exit while there is time, and then stops all that is left, which ends the output.
async fn finish(process: &Process, allowed: impl Fn() -> Duration) -> Option<Exit> {
    let exit = loop {
        let left = allowed().saturating_sub(process.elapsed());
        // The user's time over a question does not count, so the deadline can move.
        let (_, exit) = process.read(Channel::Stderr, u64::MAX, left.max(Duration::from_millis(50))).await;
        if exit.is_some() || allowed() <= process.elapsed() {
            break exit;
        }
    };
    process.kill().await;
    exit
}

/// The start and the end of all that comes.
async fn collect(mut output: impl AsyncReadExt + Unpin) -> String {
    let (mut kept, mut dropped) = (Vec::new(), 0);
    while let Ok(1..) = output.read_buf(&mut kept).await {
        let extra = kept.len().saturating_sub(2 * KEPT_BYTES);
        if extra > 0 {
            dropped += kept.drain(KEPT_BYTES..KEPT_BYTES + extra).len();
        }
    }
    if dropped == 0 {
        return String::from_utf8_lossy(&kept).into_owned();
    }
    // Whole words, so that no part of a secret gets past the scrubbing.
    let (start, end) = kept.split_at(KEPT_BYTES);
    let start = &start[..start.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0)];
    let end = &end[end.iter().position(u8::is_ascii_whitespace).unwrap_or(end.len())..];
    let dropped = dropped + kept.len() - start.len() - end.len();
    let [start, end] = [start, end].map(String::from_utf8_lossy);
    format!("{start}\n[{dropped} bytes are left out.]\n{}", end.trim_start())
}

/// A sentence, and then the output that goes with it.
pub(crate) fn with_output(sentence: &str, output: &str) -> String {
    if output.is_empty() { format!("{sentence}.") } else { format!("{sentence}:\n{output}") }
}
