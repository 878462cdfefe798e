//! What only the host knows of a project: its errors, its use of models, and its tickets.

use std::collections::HashSet;
use std::io::ErrorKind;

use anyhow::{Context, Result};
use jiff::Timestamp;
use palisade_model::Usage;
use palisade_queue::{State, Task};
use palisade_store::Log;
use serde::Deserialize;
use serde_json::{Value, json};

use super::steps::Steps;
use crate::plugin::account::quoted;
use crate::ticket::{self, Assigned};
use crate::wiring::Setting;
use crate::{draw, task};

const SHOWN: usize = 20;

/// As much of a session's record as is counted.
#[derive(Deserialize)]
struct Line {
    time: Timestamp,
    #[serde(rename = "type")]
    kind: String,
    turn: Option<u64>,
    input: Option<u64>,
    output: Option<u64>,
    cost_usd: Option<f64>,
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Nothing for no lines.
pub(super) fn section(heading: &str, lines: &[String]) -> String {
    let shown = lines.iter().take(SHOWN).map(|line| format!("\n  {:.300}", quoted(line)));
    let more = (lines.len() > SHOWN).then(|| format!("\n  and {} more", lines.len() - SHOWN));
    if lines.is_empty() {
        String::new()
    } else {
        format!("\n\n{heading}:{}", String::from_iter(shown.chain(more)))
    }
}

/// Those that have changed since then, or why the queue cannot be read.
async fn tasks(setting: &Setting, since: Timestamp) -> (Vec<Task>, Vec<String>) {
    match async { anyhow::Ok(task::open(setting)?.list().await?) }.await {
        Ok(tasks) => (tasks.into_iter().filter(|task| task.updated >= since).collect(), Vec::new()),
        Err(error) => (Vec::new(), vec![format!("the task queue: {error:#}")]),
    }
}

/// The newest first. Only the log has the cause of a failed turn, and every project shares it.
pub(super) async fn errors(setting: &Setting, since: Timestamp) -> Result<String> {
    let own: HashSet<_> = setting.project()?.sessions()?.iter().map(ToString::to_string).collect();
    let (mut failures, mut logged, mut said) = (Vec::new(), Vec::new(), HashSet::new());
    for path in ["palisade.log", "palisade.log.1"].map(|name| setting.home.data.join(name)) {
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        for line in String::from_utf8_lossy(&bytes).lines().rev() {
            let Some((time, rest)) = line.split_once(' ') else { continue };
            let is_recent = time.parse::<Timestamp>().is_ok_and(|time| time >= since);
            let Some((origin, message)) = rest.split_once(": ").filter(|_| is_recent) else { continue };
            let (what, fields) = message.split_once(" session=").unwrap_or_default();
            let session = fields.split(' ').next().unwrap_or_default();
            let field = |name: &str| fields.split_once(&format!(" {name}=")).map_or("", |(_, rest)| rest);
            let failed =
                ["Failed", "Limit", "Refused"].iter().any(|outcome| field("outcome").starts_with(outcome));
            match what {
                _ if origin.starts_with("ERROR") => {
                    logged.extend(said.insert(message.to_owned()).then(|| message.to_owned()))
                }
                _ if !own.contains(session) => {}
                "turn finished" if failed => {
                    failures.push(format!("a turn of {session}: {}", field("cause")))
                }
                "check failed" => failures.push(format!("a check in {session}: {}", field("command"))),
                _ => {}
            }
        }
    }
    let (tasks, unread) = tasks(setting, since).await;
    let failed = tasks.iter().filter(|task| task.state == State::Failed);
    failures.extend(
        failed.map(|task| format!("the task {}: {}", task.id, task.cause.as_ref().unwrap_or(&task.name))),
    );
    let sections = [
        section("Failed", &failures),
        section("In Palisade's log, from any project", &logged),
        section("Not read", &unread),
    ];
    Ok(counted(failures.len() + logged.len(), "error") + &sections.concat())
}

pub(super) async fn usage(setting: &Setting, since: Timestamp) -> Result<String> {
    let (project, mut spent) = (setting.project()?, Usage::default());
    let (tasks, mut unread) = tasks(setting, since).await;
    let (mut counted_at, mut lines, mut turns) = (HashSet::new(), Vec::new(), 0);
    let earliest = std::time::SystemTime::try_from(since)?;
    // The least recent first, as a fork repeats the records of the session that it is from, times and all.
    for id in project.sessions()?.iter().rev() {
        let path = project.session_path(id);
        if path.metadata().and_then(|file| file.modified()).is_ok_and(|written| written < earliest) {
            continue;
        }
        let read = Log::read::<Line>(path, palisade_conversation::record::FORMAT);
        let Ok(contents) = read.map_err(|error| unread.push(palisade_runtime::causes(&error))) else {
            continue;
        };
        let (mut own, mut own_turns) = (Usage::default(), HashSet::new());
        for line in contents.records.iter().filter(|line| line.time >= since) {
            if counted_at.insert((line.time, line.kind.clone())) {
                let (input, output) = (line.input.unwrap_or(0), line.output.unwrap_or(0));
                own += Usage { input, output, cost_usd: line.cost_usd, ..Usage::default() };
                own_turns.extend(line.turn);
            }
        }
        if !own_turns.is_empty() {
            let cost = own.cost_usd.map(|cost| format!(", {}", draw::dollars(cost))).unwrap_or_default();
            lines.push(format!(
                "{id}: {}, {} tokens in, {} out{cost}",
                counted(own_turns.len(), "turn"),
                own.input,
                own.output
            ));
        }
        turns += own_turns.len();
        spent += own;
    }
    let cost = spent
        .cost_usd
        .into_iter()
        .chain(tasks.iter().filter_map(|task| task.cost_usd))
        .reduce(|sum, cost| sum + cost);
    let counts =
        [counted(lines.len(), "session"), counted(turns, "turn"), counted(tasks.len(), "queued task")];
    let title = Vec::from_iter(counts.into_iter().chain(cost.map(draw::dollars))).join(", ");
    let tasks =
        Vec::from_iter(tasks.iter().map(|task| format!("{} [{}] {}", task.id, task.state, task.name)));
    Ok([title, section("Sessions", &lines), section("Queued tasks", &tasks), section("Not read", &unread)]
        .concat())
}

pub(super) async fn tickets(steps: &Steps<'_>) -> Result<String> {
    let call =
        async |tool: &str, arguments: Value| steps.call(tool, arguments).await.context(tool.to_owned());
    let Assigned { lines, mut remarks, mut failures } =
        Assigned::ask(&ticket::trackers(steps.toolbox()?), &call).await;
    let listed =
        call("tasks.list", json!({})).await.map_err(|error| failures.push(error)).unwrap_or_default();
    let to_do = Vec::from_iter(listed.lines().filter(|line| line.starts_with('#')).map(str::to_owned));
    remarks.extend(failures.iter().map(|error| format!("{error:#}")));
    let gap = if failures.is_empty() { "" } else { ", and some not read" };
    let title = format!("{}, {}{gap}", counted(lines.len(), "ticket"), counted(to_do.len(), "to-do"));
    Ok([title, section("Your tickets", &lines), section("To do", &to_do), section("Not read", &remarks)]
        .concat())
}
