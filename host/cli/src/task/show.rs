//! Tasks, their diffs and their events, for a person to read.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use palisade_drive::Kind;
use palisade_queue::{FileChange, State, Task};
use palisade_runtime::Outcome;
use palisade_words::{Language, retold, t};

use crate::draw::{self, Hunks};

const STATE_COLUMNS: usize = 9;

/// Says something beside a command's result. With stderr gone, there is nobody to say it to.
pub(super) fn aside(lines: impl IntoIterator<Item = String>) {
    lines.into_iter().for_each(|line| drop(writeln!(io::stderr(), "{}", draw::clean(&line))));
}

fn counted(files: &[FileChange]) -> String {
    let sum =
        |lines: fn(&FileChange) -> Option<u64>| files.iter().filter_map(lines).fold(0, u64::saturating_add);
    match files.len() {
        count @ Task::MAX_FILES.. => t!("listing-task-many-files", count),
        count => t!(
            "listing-task-files",
            count,
            added = sum(|file| file.added),
            removed = sum(|file| file.removed)
        ),
    }
}

pub(super) fn state(state: State) -> String {
    match state {
        State::Queued => t!("listing-task-queued"),
        State::Running => t!("listing-task-running"),
        State::Waiting => t!("listing-task-waiting"),
        State::Done => t!("listing-task-done"),
        State::Failed => t!("listing-task-failed"),
        State::Cancelled => t!("listing-task-cancelled"),
        State::Applied => t!("listing-task-applied"),
    }
}

pub(super) fn table(tasks: &[Task]) -> String {
    let columns = tasks.iter().map(|task| draw::width(&state(task.state))).fold(STATE_COLUMNS, usize::max);
    let line = |Task { id, state: now, priority, added, files, name, .. }: &Task| {
        let changes = if files.is_empty() { String::new() } else { format!("  ({})", counted(files)) };
        format!(
            "{id}  {} {priority:10} {} UTC  {}{changes}",
            draw::padded(&state(*now), columns),
            added.strftime("%F %R"),
            name.replace('\n', " ")
        )
    };
    let lines = Vec::from_iter(tasks.iter().map(line));
    if lines.is_empty() { t!("listing-task-none") } else { lines.join("\n") }
}

/// What it asks, whole, and how to answer.
pub(super) fn question(Task { id, question, .. }: &Task) -> Option<String> {
    let question = question.as_ref()?;
    let no_diff = t!("listing-task-no-diff");
    let files = question
        .files
        .iter()
        .map(|file| format!("\n{}\n{}", file.path, file.diff.as_deref().unwrap_or(&no_diff).trim_end()));
    let asked =
        draw::spelled(&(t!("listing-task-question", what = question.text) + &String::from_iter(files)));
    Some(format!(
        "{asked}\n{}",
        t!("listing-task-how-to-answer", task = format!("{id} --question {}", question.number))
    ))
}

/// What has come of it, and what to do next. The inbox stores this, so it is English.
pub(super) fn outcome(task: &Task) -> String {
    Language::ENGLISH.speak(|| ending(task, false))
}

fn ending(task: &Task, has_diff_below: bool) -> String {
    let Task { id, state, files, .. } = task;
    if !state.has_ended() {
        return question(task).unwrap_or_default();
    }
    let next = match state {
        State::Applied => None,
        _ if task.diff_bytes == 0 => Some(t!("listing-task-no-change")),
        _ if has_diff_below => Some(t!("listing-task-apply", files = counted(files), id)),
        _ => Some(t!("listing-task-show-apply", files = counted(files), id)),
    };
    let cause = task.cause.as_ref().map(|cause| t!("listing-task-cause", cause = retold(cause)));
    Vec::from_iter([task.answer.clone(), cause, next].into_iter().flatten()).join("\n")
}

pub(super) fn summary(task: &Task) -> String {
    let Task { id, priority, base, round, choice, .. } = task;
    let mut facts =
        vec![t!("listing-task-priority", priority), t!("listing-task-base", commit = format!("{base:.12}"))];
    facts.extend(choice.profile.map(|profile| t!("listing-task-profile", profile)));
    facts.extend(task.offline.then(|| t!("listing-task-offline")));
    facts.extend((*round > 1).then(|| t!("listing-task-round", round)));
    facts.extend(task.user.as_ref().map(|user| t!("listing-task-user", user)));
    facts.extend(task.worker.as_ref().map(|worker| t!("listing-task-worker", worker)));
    facts.extend(task.cost_usd.map(draw::dollars));
    let mut lines = vec![t!("listing-task-summary", id, state = state(task.state), facts = facts.join(", "))];
    lines.extend(
        [&task.prompt]
            .into_iter()
            .chain(&task.follow_up)
            .flat_map(|text| text.lines())
            .map(|line| format!("> {line}")),
    );
    lines.extend(Some(ending(task, true)).filter(|ending| !ending.is_empty()));
    lines.extend(task.webhook_failure.as_ref().map(|cause| t!("listing-task-webhook", cause)));
    lines.join("\n")
}

/// With nothing in it unseen, and without the bytes of binary files.
pub(super) fn diff(patch: &[u8]) -> Result<()> {
    let (mut out, mut hunks, mut is_binary) = (anstream::stdout().lock(), Hunks::of(""), false);
    let is_terminal = io::stdout().is_terminal();
    for line in String::from_utf8_lossy(patch).split_terminator('\n') {
        // Git's own lines of bytes have no space, and a header cannot pass for one.
        is_binary &= !line.contains(' ') || line.starts_with("literal ") || line.starts_with("delta ");
        if let Some(path) = line.strip_prefix("+++ ").filter(|_| is_terminal) {
            hunks = Hunks::of(path);
        }
        if !is_binary {
            writeln!(out, "{}", hunks.line(&draw::spelled(line)))?;
        }
        is_binary |= line == "GIT binary patch";
    }
    Ok(())
}

/// `None` for one that says nothing new.
pub(super) fn event(kind: &Kind) -> Option<String> {
    Some(match kind {
        Kind::TurnStarted { prompt } => format!("> {prompt}"),
        Kind::Reply { text, .. } if !text.trim().is_empty() => text.clone(),
        Kind::ToolStarted { tool, arguments, .. } => {
            let subject = palisade_conversation::subject(arguments).and_then(|name| arguments[name].as_str());
            draw::spelled(format!("- {tool} {:.200}", subject.unwrap_or_default()).trim_end())
        }
        Kind::ToolFinished { outcome, text, .. } if *outcome != Outcome::Ok => {
            format!("  {:.200}", text.lines().last().unwrap_or_default())
        }
        Kind::Notice { text } => text.clone(),
        _ => return None,
    })
}
