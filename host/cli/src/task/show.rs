//! Tasks, their diffs and their events, for a person to read.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use palisade_drive::Kind;
use palisade_queue::{FileChange, State, Task};
use palisade_runtime::Outcome;

use crate::draw::{self, Hunks};

/// Says something beside a command's result. With stderr gone, there is nobody to say it to.
pub(super) fn aside(lines: impl IntoIterator<Item = String>) {
    lines.into_iter().for_each(|line| drop(writeln!(io::stderr(), "{}", draw::clean(&line))));
}

fn counted(files: &[FileChange]) -> String {
    let sum =
        |lines: fn(&FileChange) -> Option<u64>| files.iter().filter_map(lines).fold(0, u64::saturating_add);
    let unit = match files.len() {
        1 => "file",
        Task::MAX_FILES.. => return format!("{} files or more", files.len()),
        _ => "files",
    };
    format!("{} {unit} +{} -{}", files.len(), sum(|file| file.added), sum(|file| file.removed))
}

pub(super) fn table(tasks: &[Task]) -> String {
    let line = |Task { id, state, priority, added, files, name, .. }: &Task| {
        let changes = if files.is_empty() { String::new() } else { format!("  ({})", counted(files)) };
        format!(
            "{id}  {state:9} {priority:10} {} UTC  {}{changes}",
            added.strftime("%F %R"),
            name.replace('\n', " ")
        )
    };
    let lines = Vec::from_iter(tasks.iter().map(line));
    if lines.is_empty() {
        "There is no task. `palisade task add PROMPT` queues one.".to_owned()
    } else {
        lines.join("\n")
    }
}

/// What it asks, whole, and how to answer.
pub(super) fn question(Task { id, question, .. }: &Task) -> Option<String> {
    let question = question.as_ref()?;
    let files = question.files.iter().map(|file| {
        format!(
            "\n{}\n{}",
            file.path,
            file.diff.as_deref().unwrap_or("(binary, or too large for a diff)").trim_end()
        )
    });
    let asked = draw::spelled(&format!("{}?{}", question.text, String::from_iter(files)));
    let which = format!("{id} --question {}", question.number);
    Some(format!(
        "Allow {asked}\nAnswer with `palisade task approve {which}`, or `palisade task deny {which}`."
    ))
}

/// What has come of it, and what to do next.
pub(super) fn outcome(task: &Task) -> String {
    let Task { id, state, files, .. } = task;
    if !state.has_ended() {
        return question(task).unwrap_or_default();
    }
    let next = match state {
        State::Applied => None,
        _ if task.diff_bytes == 0 => Some("It has changed no file.".to_owned()),
        _ => Some(format!(
            "{}. `palisade task show {id}` has the diff, and `palisade task apply {id}` takes it.",
            counted(files)
        )),
    };
    let cause = task.cause.as_ref().map(|cause| format!("Cause: {cause}"));
    Vec::from_iter([task.answer.clone(), cause, next].into_iter().flatten()).join("\n")
}

pub(super) fn summary(task: &Task) -> String {
    let Task { id, state, priority, base, round, choice, .. } = task;
    let mut facts = vec![format!("{priority} priority"), format!("from {base:.12}")];
    facts.extend(choice.profile.map(|profile| format!("{profile} profile")));
    facts.extend(task.offline.then(|| "offline".to_owned()));
    facts.extend((*round > 1).then(|| format!("round {round}")));
    facts.extend(task.user.as_ref().map(|user| format!("for {user}")));
    facts.extend(task.worker.as_ref().map(|worker| format!("on {worker}")));
    facts.extend(task.cost_usd.map(draw::dollars));
    let mut lines = vec![format!("{id} is {state} ({})", facts.join(", "))];
    lines.extend(
        [&task.prompt]
            .into_iter()
            .chain(&task.follow_up)
            .flat_map(|text| text.lines())
            .map(|line| format!("> {line}")),
    );
    let outcome = outcome(task).replace(&format!("`palisade task show {id}` has the diff, and "), "");
    lines.extend(Some(outcome).filter(|outcome| !outcome.is_empty()));
    lines.extend(task.webhook_failure.as_ref().map(|failure| format!("A webhook has failed: {failure}")));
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
