//! An automation with no tool: its text goes to the task queue, and the answer to the inbox. The embedded queue hands
//! that over as the task ends. It is also fetched, since a team's worker has no way to this machine's inbox.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use palisade_automation::{Entry, Inbox, Message, Options, Roster};
use palisade_queue::{Actor, ErrorKind, NewTask, Priority, State, Task};
use palisade_store::Project;

use super::catalogue::Automation;
use super::facts::counted;
use super::runner::Finding;
use crate::task;
use crate::wiring::{self, Setting};

const PATIENCE: Duration = Duration::from_secs(2);

/// With its lock held.
pub(super) async fn queue(
    setting: &Setting,
    roster: &Roster,
    automation: &Automation,
    options: &Options,
) -> Result<Finding> {
    let name = automation.name();
    if let Some(id) = roster.entry(name)?.task {
        bail!("Its last task has not ended, so no other is added. See `palisade task show {id}`.");
    }
    let mut prompt = automation.skill.instructions(None).map_err(|cause| anyhow!(cause))?;
    if !options.values.is_empty() {
        prompt += &format!("\n\nOptions: {}", serde_json::to_string(&options.values)?);
    }
    let new = NewTask { prompt, priority: Priority::Scheduled, ..NewTask::default() };
    let Task { id, .. } =
        task::open(setting)?.add(new, &Actor::local("automation")).await.map_err(task::failure)?;
    roster.change(name, |entry| entry.task = Some(id.clone()))?;
    Ok(Finding {
        quiet: true,
        ..Finding::of(&format!("Queued as the task {id}. Its answer goes to `palisade inbox`."))
    })
}

/// `None` if it has nothing to say.
fn message(source: &str, Task { id, state, answer, cause, files, .. }: Task) -> Option<Message> {
    let (mut found, failed) =
        (Finding::of(&answer.unwrap_or_default()), matches!(state, State::Failed | State::Cancelled));
    if failed {
        found.text = format!("{}\n{}", found.title, found.text);
        found.title = format!("Its task has ended as {state}");
    } else if found.title.is_empty() {
        found.title = "Its task is done".to_owned();
    }
    let changes = (state == State::Done && !files.is_empty()).then(|| {
        format!("It changes {}. `palisade task show {id}` has the diff.", counted(files.len(), "file"))
    });
    let notes = Vec::from_iter(cause.into_iter().chain(changes));
    let text = format!("{}\n\n{}", found.text.trim_end(), notes.join("\n")).trim_matches('\n').to_owned();
    let message = Message { source: source.to_owned(), title: found.title, text, failed, task: Some(id) };
    (failed || !found.quiet || !notes.is_empty()).then_some(message)
}

/// Posts the answer of a task that has ended, once however many try. Returns whether an automation waited for it.
pub(crate) fn deliver(project: &Project, task: &Task) -> Result<bool> {
    let (roster, mut posted) = (Roster::of(project), None);
    let waits = |entry: &Entry| entry.task.as_ref() == Some(&task.id);
    for (name, _) in roster.entries()?.iter().filter(|(_, entry)| waits(entry)) {
        roster.change(name, |entry| {
            if waits(entry) {
                let result =
                    message(name, task.clone()).map(|message| Inbox::of(project).remind(message)).transpose();
                entry.task.take_if(|_| result.is_ok());
                posted = Some(result);
            }
        })?;
    }
    Ok(posted.transpose()?.is_some())
}

/// Fetches the answer of its task, if it has one that has ended.
pub(super) async fn collect(setting: &Setting, roster: &Roster, name: &str) -> Result<()> {
    let Some(id) = roster.entry(name)?.task else { return Ok(()) };
    match task::open(setting)?.get(&id).await {
        Ok(task) if task.state.has_ended() => deliver(&setting.project()?, &task).map(drop),
        Ok(_) => Ok(()),
        // The user has deleted it.
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Ok(roster.change(name, |entry| drop(entry.task.take_if(|own| *own == id)))?)
        }
        Err(error) => Err(task::failure(error)),
    }
}

/// The same for each automation. A team's queue that is out of reach holds up no inbox.
pub(super) async fn collect_all(setting: &Setting) {
    let collected = async {
        let roster = Roster::of(&setting.project()?);
        for (name, _) in roster.entries()?.iter().filter(|(_, entry)| entry.task.is_some()) {
            collect(setting, &roster, name).await?;
        }
        Ok(())
    };
    let collected = tokio::time::timeout(PATIENCE, collected).await;
    if let Err(error) = collected.unwrap_or_else(|_| Err(anyhow!("the task queue does not answer"))) {
        wiring::tell([format!("Some tasks' answers may be missing from the inbox: {error:#}")]);
    }
}
