//! `palisade task`, and what `/queue` shares with it.

mod follow;
mod machine;
mod settings;
mod show;
mod terminal;
mod worker;

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Result, anyhow};
use palisade_drive::Reply;
use palisade_queue::{Actor, ErrorKind, NewTask, Priority, Queue, State, Task};
use palisade_words::t;

use crate::draw::print;
use crate::repl::agree;
use crate::status::{Status, usage};
use crate::wiring::Setting;
use crate::{draw, input};
pub(crate) use machine::{failure, open, open_in_session};
pub(crate) use settings::Settings;
pub(crate) use worker::{Worker, work};

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Queue a task that starts from the last commit, and print its id
    Add {
        /// What to do. With none, it is the piped input
        prompt: Vec<String>,
        /// user, scheduled or background. Each minute's wait raises it by one
        #[arg(long, default_value = "user")]
        priority: Priority,
        /// Tell this one of [queue.webhooks] when it waits or ends
        #[arg(long, value_name = "NAME")]
        webhook: Option<String>,
        /// Queue a task for each line of the prompt, until one is refused
        #[arg(long)]
        each_line: bool,
        /// Print each task as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// List the tasks, the newest first
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Show one, with its answer or its question, and its diff
    Show {
        /// Its id, or a start of that
        task: String,
        /// Print one JSON object, with the diff as `diff`
        #[arg(long)]
        json: bool,
    },
    /// Print its diff alone, as `git apply` takes it
    Diff { task: String },
    /// Wait until these have ended. The status is 0 if all are done
    Wait {
        #[arg(required = true)]
        tasks: Vec<String>,
        /// Give up after so long, with status 4
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u32>,
    },
    /// Print what one does, until it has ended
    Follow {
        task: String,
        /// Leave out the events up to this `seq`
        #[arg(long, value_name = "N", default_value = "0")]
        after: u64,
        /// Print one JSON event per line
        #[arg(long)]
        json: bool,
    },
    /// Stop one. What it has changed stays as its diff
    Cancel { task: String },
    /// Have one that has ended go on, in the same conversation and with the same changes
    Continue {
        task: String,
        /// What to do next. With none, it is the piped input
        prompt: Vec<String>,
    },
    /// Put their diffs in your files, each whole or not at all. `palisade undo` takes one back
    Apply {
        #[arg(required = true)]
        tasks: Vec<String>,
        /// Even if it has been applied before
        #[arg(long)]
        again: bool,
    },
    /// Allow, this once, what one is waiting for
    Approve {
        task: String,
        /// Only if it is still this question
        #[arg(long, value_name = "N")]
        question: Option<u64>,
    },
    /// Refuse what one is waiting for
    Deny {
        task: String,
        /// What the model is told
        reason: Vec<String>,
        /// Only if it is still this question
        #[arg(long, value_name = "N")]
        question: Option<u64>,
    },
    /// Delete some that have ended, with their diffs, conversations and events
    Delete {
        #[arg(required = true)]
        tasks: Vec<String>,
        /// Agree without being asked, where a diff has not been applied
        #[arg(long, short)]
        yes: bool,
    },
    /// Delete the old ones, but for those whose diffs wait for review
    Prune {
        /// Those that ended at least so long ago
        #[arg(long, value_name = "N", default_value = "7")]
        days: u16,
    },
    #[command(hide = true)]
    Runner,
}

pub(crate) async fn run(setting: Setting, mut action: Action) -> Result<Status> {
    match &mut action {
        Action::Runner => return worker::drain(&setting).await,
        Action::Add { prompt, .. } | Action::Continue { prompt, .. } => {
            if prompt.iter().all(|word| word == "-") && input::is_piped() {
                *prompt = vec![input::standard(input::MAX_PROMPT_BYTES).map_err(usage)?];
            }
            if machine::team(&setting)?.is_some()
                && (setting.options.provider.is_some() || setting.options.base_url.is_some())
            {
                show::aside([
                    "Each worker has its own provider and model, so the ones given here are not sent."
                        .to_owned(),
                ]);
            }
        }
        _ => {}
    }
    let outcome = obey(&open(&setting)?, action, &Actor::local("cli")).await;
    match outcome {
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|own: &palisade_queue::Error| own.kind() == ErrorKind::Full) =>
        {
            show::aside([format!("palisade: {error}")]);
            Ok(Status::Limit)
        }
        outcome => outcome,
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value)?)?)
}

pub(crate) async fn obey(queue: &Queue, action: Action, by: &Actor) -> Result<Status> {
    match action {
        Action::Add { prompt, priority, webhook, each_line, json } => {
            let whole = prompt.join(" ");
            let is_list = each_line && !whole.trim().is_empty();
            let prompts =
                whole.split(|c| is_list && c == '\n').filter(|line| !is_list || !line.trim().is_empty());
            let mut earlier = None;
            for prompt in prompts {
                let new = NewTask {
                    prompt: prompt.to_owned(),
                    priority,
                    webhook: webhook.clone(),
                    ..NewTask::default()
                };
                let task = queue.add_beside(earlier.as_ref(), new, by).await.map_err(failure)?;
                if json { print_json(&task) } else { print(&task.id) }?;
                let Task { id, base, uncommitted, .. } = &task;
                let partial = t!("listing-task-uncommitted", commit = format!("{base:.12}"));
                show::aside((*uncommitted && earlier.is_none()).then_some(partial));
                let next = t!("listing-task-added", id);
                show::aside((!each_line && io::stdout().is_terminal()).then_some(next));
                earlier = Some(task);
            }
        }
        Action::List { json } => {
            let tasks = queue.list().await.map_err(failure)?;
            if json { print_json(&tasks) } else { print(&show::table(&tasks)) }?;
        }
        Action::Show { task, json } => {
            let task = queue.get(&task).await.map_err(failure)?;
            let patch = queue.diff(&task.id).await.map_err(failure)?;
            if json {
                let mut shown = serde_json::to_value(&task)?;
                shown["diff"] = String::from_utf8_lossy(&patch).into();
                print_json(&shown)?;
            } else {
                print(&(show::summary(&task) + if patch.is_empty() { "" } else { "\n" }))?;
                show::diff(&patch)?;
            }
        }
        Action::Diff { task } => match queue.diff(&task).await.map_err(failure)? {
            patch if io::stdout().is_terminal() => show::diff(&patch)?,
            patch => io::stdout().write_all(&patch)?,
        },
        Action::Wait { tasks, timeout } => {
            let longest = Duration::from_secs(timeout.unwrap_or(u32::MAX).into());
            return tokio::time::timeout(longest, follow::wait(queue, &tasks)).await.unwrap_or_else(|_| {
                show::aside([format!("Not all have ended in {} s. They go on.", longest.as_secs())]);
                Ok(Status::Limit)
            });
        }
        Action::Follow { task, after, json } => return follow::follow(queue, &task, after, json).await,
        Action::Cancel { task } => {
            let Task { id, state, .. } = queue.cancel(&task, by).await.map_err(failure)?;
            print(&match state {
                State::Cancelled => t!("listing-task-is-cancelled", id),
                _ => t!("listing-task-is-stopping", id),
            })?;
        }
        Action::Continue { task, prompt } => {
            let Task { id, round, .. } = queue.resume(&task, &prompt.join(" "), by).await.map_err(failure)?;
            print(&t!("listing-task-continued", id, round))?;
        }
        Action::Apply { tasks, again } => {
            for task in tasks {
                let Task { id, files, .. } = queue.apply(&task, again, by).await.map_err(failure)?;
                let paths = Vec::from_iter(files.iter().map(|file| draw::spelled(&file.path)));
                print(&t!("listing-task-was-applied", id, paths = paths.join(", ")))?;
            }
        }
        Action::Approve { task, question } => answer(queue, &task, question, Reply::Once, by).await?,
        Action::Deny { task, reason, question } => {
            answer(queue, &task, question, Reply::Reject { reason: reason.join(" ") }, by).await?;
        }
        Action::Delete { tasks, yes } => {
            for task in tasks {
                let Task { id, state, diff_bytes, .. } = queue.get(&task).await.map_err(failure)?;
                if diff_bytes > 0 && matches!(state, State::Done | State::Failed) {
                    agree(&t!("listing-task-ask-delete", id), yes)?;
                }
                queue.delete(&id, by).await.map_err(failure)?;
                print(&t!("listing-deleted", names = id))?;
            }
        }
        Action::Prune { days } => {
            let count =
                queue.prune(Duration::from_secs(u64::from(days) * 24 * 3600), by).await.map_err(failure)?;
            print(&format!("Deleted {count}."))?;
        }
        Action::Runner => return Err(usage(anyhow!("this command is for Palisade's own use"))),
    }
    Ok(Status::Done)
}

async fn answer(queue: &Queue, id: &str, number: Option<u64>, reply: Reply, by: &Actor) -> Result<()> {
    let Task { id, state, question, .. } = queue.get(id).await.map_err(failure)?;
    let question =
        question.ok_or_else(|| anyhow!(t!("listing-task-asks-nothing", id, state = show::state(state))))?;
    let what = draw::spelled(&question.text);
    let said = if reply == Reply::Once {
        t!("listing-task-allowed", what)
    } else {
        t!("listing-task-refused", what)
    };
    queue.answer(&id, number.unwrap_or(question.number), reply, by).await.map_err(failure)?;
    print(&said)
}
