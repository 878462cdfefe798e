//! Waits for tasks to end, or prints one's events until it has.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use palisade_queue::{Queue, State, Task};

use super::{failure, show};
use crate::draw::print;
use crate::status::Status;

const POLL: Duration = Duration::from_millis(200);

fn status(task: &Task) -> Status {
    match task.state {
        State::Failed => Status::Failed,
        State::Cancelled => Status::Interrupted,
        _ => Status::Done,
    }
}

/// Says what it asks, once for each question.
fn tell_question(task: &Task, told: &mut Option<String>) {
    let question = show::question(task);
    if question != *told {
        show::aside(question.clone());
        *told = question;
    }
}

/// The status is that of the first that is not done.
pub(super) async fn wait(queue: &Queue, ids: &[String]) -> Result<Status> {
    let mut worst = Status::Done;
    for id in ids {
        let mut told = None;
        let task = loop {
            match queue.get(id).await.map_err(failure)? {
                task if task.state.has_ended() => break task,
                task => tell_question(&task, &mut told),
            }
            tokio::time::sleep(POLL).await;
        };
        print(format!("{} is {}.\n{}", task.id, task.state, show::outcome(&task)).trim_end())?;
        worst = if worst == Status::Done { status(&task) } else { worst };
    }
    Ok(worst)
}

pub(super) async fn follow(queue: &Queue, id: &str, mut after: u64, json: bool) -> Result<Status> {
    let mut told = None;
    loop {
        // First, as all of its events are stored by the time that it has ended.
        let task = queue.get(id).await.map_err(failure)?;
        let events = queue.events(&task.id, after).await.map_err(failure)?;
        for logged in &events {
            after = logged.event.seq;
            if json {
                writeln!(io::stdout(), "{}", serde_json::to_string(logged)?)?;
            } else if let Some(line) = show::event(&logged.event.kind) {
                print(&line)?;
            }
        }
        if !events.is_empty() {
            continue;
        } else if task.state.has_ended() {
            show::aside([format!(
                "{} is {}.\n{}",
                task.id,
                task.state,
                show::outcome(&Task { answer: None, ..task.clone() })
            )]);
            return Ok(status(&task));
        }
        tell_question(&task, &mut told);
        tokio::time::sleep(POLL).await;
    }
}
