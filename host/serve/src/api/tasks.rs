//! The queue's tasks. A user sees their own.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use palisade_drive::{Kind, Role};
use palisade_queue::{Actor, Logged, NewTask, Task};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::guard::{Body, Caller};
use super::sessions::check_choice;
use crate::Server;
use crate::changes::Topic;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::server::DOOR;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tasks, create_task))
        .routes(routes!(get_task, delete_task))
        .routes(routes!(cancel_task))
        .routes(routes!(continue_task))
        .routes(routes!(task_diff))
        .routes(routes!(apply_task))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FollowUp {
    prompt: String,
}

#[derive(Serialize, ToSchema)]
struct Diff {
    /// As git makes it. Bytes that are not UTF-8 are replaced here, and not when it is applied.
    diff: String,
}

impl Caller {
    pub(super) fn actor(&self) -> Actor {
        let user = (!self.user.is_owner()).then(|| self.user.name.clone());
        let roles = &self.user.roles - &[Role::Desktop].into();
        Actor { door: DOOR.to_owned(), user, roles }
    }

    fn sees(&self, task: &Task) -> bool {
        self.user.sees(task.user.as_deref().unwrap_or_default())
    }

    pub(super) async fn tasks(&self) -> Result<Vec<Task>> {
        Ok(self.server.setup.queue.list().await?.into_iter().filter(|task| self.sees(task)).collect())
    }

    /// By its whole id. Somebody else's is not told from one that is not there.
    pub(super) async fn task(&self, id: &str) -> Result<Task> {
        match self.server.setup.queue.get(id).await.map_err(Error::from) {
            Ok(task) if task.id == id && self.sees(&task) => Ok(task),
            Ok(_) | Err(Error::NotFound(_) | Error::Invalid(_)) => {
                Err(Error::NotFound(format!("there is no task {id:.80}")))
            }
            Err(error) => Err(error),
        }
    }

    /// If they have been removed since their token was checked, that has not seen this task.
    async fn queued(&self, task: Task) -> Result<Json<Task>> {
        if !self.user.is_owner() && !self.user.is_among(&self.server.users().await?) {
            self.server.setup.queue.cancel(&task.id, &Actor::local(DOOR)).await?;
            return Err(Error::Unauthenticated);
        }
        Ok(self.changed(task))
    }

    fn changed(&self, task: Task) -> Json<Task> {
        self.server.changes.touch(Topic::Tasks);
        Json(task)
    }
}

/// The next few that clients get. `after` moves past those that they do not.
pub(super) async fn events_after(
    server: &Server,
    id: &str,
    after: &mut u64,
) -> Result<Vec<(u64, Box<RawValue>)>> {
    let mut found = Vec::new();
    while found.is_empty() {
        let page = server.setup.queue.events(id, *after).await?;
        let Some(last) = page.last() else { break };
        *after = last.event.seq;
        for Logged { time, event: stored } in page {
            let event = match &stored.kind {
                Kind::Argument(_) => continue,
                // Its need has the files' bytes.
                Kind::ApprovalNeeded { id, text, .. } => {
                    Event::new(stored.turn, "asked", json!({"id": id, "text": text}))
                }
                kind => Event::of(stored.turn, kind),
            };
            found.push((stored.seq, to_raw_value(&Event { seq: stored.seq, time, ..event })?));
        }
    }
    Ok(found)
}

/// List your tasks, the newest first. The owner gets all
#[utoipa::path(get, path = "/api/tasks", responses((status = 200, body = Vec<Task>)))]
async fn list_tasks(caller: Caller) -> Result<Json<Vec<Task>>> {
    caller.tasks().await.map(Json)
}

/// Queue a task, with your roles
#[utoipa::path(post, path = "/api/tasks", request_body = NewTask, responses((status = 201, body = Task)))]
async fn create_task(caller: Caller, Body(task): Body<NewTask>) -> Result<(StatusCode, Json<Task>)> {
    check_choice(&task.choice)?;
    if task.webhook.is_some() {
        caller.user.needs(&[Role::Network].into())?;
    }
    caller.audit(json!({})).await?;
    let task = caller.server.setup.queue.add(task, &caller.actor()).await?;
    Ok((StatusCode::CREATED, caller.queued(task).await?))
}

/// Get one task
#[utoipa::path(get, path = "/api/tasks/{id}", responses((status = 200, body = Task)))]
async fn get_task(caller: Caller, Path(id): Path<String>) -> Result<Json<Task>> {
    caller.task(&id).await.map(Json)
}

/// Delete a task that has ended
#[utoipa::path(delete, path = "/api/tasks/{id}", responses((status = 204)))]
async fn delete_task(caller: Caller, Path(id): Path<String>) -> Result<StatusCode> {
    caller.task(&id).await?;
    caller.audit(json!({})).await?;
    caller.server.setup.queue.delete(&id, &caller.actor()).await?;
    caller.server.changes.touch(Topic::Tasks);
    Ok(StatusCode::NO_CONTENT)
}

/// Stop a task. One that is running takes a moment
#[utoipa::path(post, path = "/api/tasks/{id}/cancel", responses((status = 200, body = Task)))]
async fn cancel_task(caller: Caller, Path(id): Path<String>) -> Result<Json<Task>> {
    caller.task(&id).await?;
    caller.audit(json!({})).await?;
    Ok(caller.changed(caller.server.setup.queue.cancel(&id, &caller.actor()).await?))
}

/// Queue a task that has ended again, with a further prompt
#[utoipa::path(post, path = "/api/tasks/{id}/continue", request_body = FollowUp, responses((status = 200, body = Task)))]
async fn continue_task(
    caller: Caller,
    Path(id): Path<String>,
    Body(FollowUp { prompt }): Body<FollowUp>,
) -> Result<Json<Task>> {
    caller.user.needs(&caller.task(&id).await?.roles)?;
    caller.audit(json!({})).await?;
    caller.queued(caller.server.setup.queue.resume(&id, &prompt, &caller.actor()).await?).await
}

/// Get what a task has changed. It takes the read role
#[utoipa::path(get, path = "/api/tasks/{id}/diff", responses((status = 200, body = Diff)))]
async fn task_diff(caller: Caller, Path(id): Path<String>) -> Result<Json<Diff>> {
    caller.task(&id).await?;
    caller.user.needs(&[Role::Read].into())?;
    caller.audit(json!({})).await?;
    Ok(Json(Diff { diff: String::from_utf8_lossy(&caller.server.setup.queue.diff(&id).await?).into_owned() }))
}

/// Put a task's changes in the folder's files, once. It takes the write role
#[utoipa::path(post, path = "/api/tasks/{id}/apply", responses((status = 200, body = Task)))]
async fn apply_task(caller: Caller, Path(id): Path<String>) -> Result<Json<Task>> {
    caller.task(&id).await?;
    caller.user.needs(&[Role::Write].into())?;
    caller.audit(json!({})).await?;
    Ok(caller.changed(caller.server.setup.queue.apply(&id, false, &caller.actor()).await?))
}
