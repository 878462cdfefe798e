//! `palisade report`. It runs the checks, as a session would, and hands their results to `report.changes`.

use std::io::{self, IsTerminal};
use std::path::{Component, Path};

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use palisade_runtime::Outcome;
use serde_json::{Value, json};

use super::{Stopped, Surveyor, parsed, print};
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::workflow::course;
use crate::{draw, input, review};

const MAX_PLAN_BYTES: usize = 256 << 10;
const MAX_CHECKS: usize = 20;
/// Of the output of a check that did not pass.
const TAIL_BYTES: usize = 4 << 10;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The branch, tag or commit that the work started from. HEAD is for uncommitted work alone
    #[arg(long, value_name = "REF")]
    base: String,
    /// Compare the work with this plan, in Markdown; - is the input
    #[arg(long, value_name = "FILE")]
    plan: Option<String>,
    /// Run this in the sandbox, and report its result. With no command, the project's own check
    #[arg(long = "check", value_name = "COMMAND", num_args = 0..=1, default_missing_value = "")]
    checks: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Exit with 1 if the risk is at least this
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    fail_on: Option<Level>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
enum Level {
    Low,
    Medium,
    High,
}

async fn commands(surveyor: &Surveyor, setting: &Setting, given: &[String]) -> Result<Vec<String>> {
    let flag = &setting.options.course.verify;
    let set = flag.as_ref().or(setting.config.verify.command.as_ref());
    if given.len() > MAX_CHECKS {
        return Err(usage(anyhow!("a report has at most {MAX_CHECKS} checks")));
    }
    let mut commands = Vec::from_iter(flag.as_deref().and_then(course::unless_off));
    for line in given {
        let command = match line.trim() {
            "" => {
                let own = match set {
                    Some(line) => course::unless_off(line),
                    None => surveyor.guess().await?,
                };
                own.context("no check is set or can be guessed here; give one, as in --check \"make test\"")
            }
            line => course::command(line).map_err(|fault| anyhow!(fault)),
        };
        let command = command.map_err(usage)?;
        if !commands.contains(&command) {
            commands.push(command);
        }
    }
    Ok(commands)
}

/// `None` for one in the workspace. The tool reads that, so that a link in a stranger's branch leads nowhere.
fn plan_text(path: &str) -> Result<Option<String>> {
    let is_inside =
        Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let text = match path {
        "-" => input::standard(MAX_PLAN_BYTES),
        _ if is_inside && Path::new(path).exists() => return Ok(None),
        _ => input::file(path.as_ref(), MAX_PLAN_BYTES).and_then(|bytes| {
            io::read_to_string(input::decoded(&bytes[..])).context("it is not UTF-8; save it as that")
        }),
    };
    text.map(Some).with_context(|| format!("cannot read the plan {path}")).map_err(usage)
}

async fn check(surveyor: &Surveyor, command: &str, timeout_s: u32) -> Result<Value> {
    if io::stderr().is_terminal() {
        wiring::tell([format!("Running {command}")]);
    }
    let result = surveyor.call("shell", json!({"command": command, "timeout_s": timeout_s})).await;
    let outcome = match result.outcome {
        Outcome::Ok => "passed",
        Outcome::Failed | Outcome::Limit => "failed",
        Outcome::TimedOut => "timed out",
        Outcome::Blocked | Outcome::Denied => "blocked",
        Outcome::Interrupted => return Err(Stopped { outcome: result.outcome, text: result.text }.into()),
    };
    let text = if result.outcome == Outcome::Ok { String::new() } else { draw::clean(&result.text) };
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES))..];
    Ok(json!({"command": command, "outcome": outcome, "output": tail}))
}

/// The endpoints and models that have changed, and all the endpoints that there are.
async fn surface(surveyor: &Surveyor, base: &str) -> Result<Value> {
    let mut surface = parsed(&surveyor.ask("api.changes", json!({"base": base})).await?)?;
    surface["endpoints"] =
        parsed(&surveyor.ask("api.endpoints", json!({"format": "json"})).await?)?["endpoints"].take();
    Ok(surface)
}

async fn compose(surveyor: &Surveyor, setting: &Setting, arguments: &Arguments) -> Result<Status> {
    let Arguments { base, plan, checks, json, fail_on } = arguments;
    let commands = commands(surveyor, setting, checks).await?;
    if !commands.is_empty() {
        review::go_without(setting, "running a check with no review")?;
    }
    let plan_text = plan.as_deref().map(plan_text).transpose()?.flatten();
    // Before the checks, so that a wrong base is found out at once.
    let mut extra = surface(surveyor, base).await.or_else(|error| match error.downcast_ref() {
        // The rest of the report is still worth having.
        Some(Stopped { outcome: Outcome::Limit | Outcome::TimedOut, text }) => Ok(json!({"notes": [text]})),
        _ => Err(error),
    })?;

    let mut checks = Vec::new();
    for command in &commands {
        checks.push(check(surveyor, command, setting.config.verify.timeout_s).await?);
    }
    (extra["checks"], extra["plan_text"]) = (checks.into(), plan_text.into());
    let format = if *json { "json" } else { "markdown" };
    let report = surveyor
        .ask(
            "report.changes",
            json!({"base": base, "plan": plan, "format": format, "extra": extra.to_string()}),
        )
        .await?;
    print(&report)?;

    let name = match json {
        true => parsed(&report)?["risk"]["level"].as_str().map(str::to_owned),
        false => {
            report.split_once(" risk").and_then(|(start, _)| start.rsplit(' ').next()).map(str::to_owned)
        }
    };
    let name = name.unwrap_or_default();
    let level = Level::from_str(&name, false).map_err(|_| anyhow!("the report names no level of risk"))?;
    if fail_on.is_some_and(|least| level >= least) {
        return Err(anyhow!("the risk is {name}, which --fail-on does not allow"));
    }
    Ok(Status::Done)
}

pub(crate) async fn run(setting: &Setting, arguments: Arguments) -> Result<Status> {
    let surveyor = Surveyor::new(setting)?;
    let result = compose(&surveyor, setting, &arguments).await;
    surveyor.close(result)
}
