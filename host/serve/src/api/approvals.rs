//! The questions that sessions and tasks wait on, and the answers that the project remembers.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use palisade_drive::Reply;
use palisade_policy::Need;
use palisade_queue::Task;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::command::Said;
use super::guard::{Body, Caller, Owner};
use crate::approval::{Approval, word};
use crate::changes::Topic;
use crate::error::{Error, Result};

/// What the id of a task's approval starts with. A session's starts with the session's id.
const OF_TASK: &str = "task-";

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_approvals))
        .routes(routes!(answer_approval))
        .routes(routes!(list_grants))
        .routes(routes!(revoke_grant))
}

#[derive(Serialize, ToSchema)]
struct Grant {
    /// What is allowed, in words.
    name: String,
    /// The same as data, as in an approval.
    #[schema(value_type = Value)]
    need: Need,
}

fn of_task(task: &Task) -> Option<Approval> {
    let asked = task.question.clone()?;
    let id = format!("{OF_TASK}{}.{}-{}-{}", task.id, task.round, task.attempts, asked.number);
    let mut approval = Approval::new(id, asked, task.need.clone());
    (approval.task, approval.time) = (Some(task.id.clone()), task.updated);
    Some(approval)
}

/// List what your sessions and tasks wait for, the oldest first. The owner gets all
#[utoipa::path(get, path = "/api/approvals", responses((status = 200, body = Vec<Approval>)))]
async fn list_approvals(caller: Caller) -> Result<Json<Vec<Approval>>> {
    let sessions =
        caller.server.sessions.all_open().into_iter().filter(|open| caller.user.sees(&open.user.name));
    let mut approvals = Vec::from_iter(sessions.flat_map(|open| open.approvals()));
    // A team's queue that is down must not keep sessions waiting. The list of tasks says why.
    let tasks =
        caller.tasks().await.inspect_err(|error| tracing::info!("no tasks: {error}")).unwrap_or_default();
    approvals.extend(tasks.iter().filter_map(of_task));
    approvals.sort_by_key(|approval| approval.time);
    Ok(Json(approvals))
}

/// Answer one. `always`, and to allow one that is `owner_only`, are the owner's
#[utoipa::path(post, path = "/api/approvals/{id}", request_body = Reply, responses((status = 204)))]
async fn answer_approval(
    caller: Caller,
    Path(id): Path<String>,
    Body(reply): Body<Reply>,
) -> Result<StatusCode> {
    let unknown = || {
        Error::NotFound(format!("there is no approval {id:.120}; it may have been answered, or have lapsed"))
    };
    let (holder, _) = id.split_once('.').ok_or_else(unknown)?;
    let record = json!({"answer": word(&reply)});
    if let Some(task) = holder.strip_prefix(OF_TASK) {
        let task = caller.task(task).await?;
        let approval = of_task(&task).filter(|found| found.id == id).ok_or_else(unknown)?;
        caller.user.needs(&task.roles)?;
        approval.admit(&caller.user, &reply)?;
        caller.audit(record).await?;
        caller.server.setup.queue.answer(&task.id, approval.number, reply, &caller.actor()).await?;
        caller.server.changes.touch(Topic::Approvals);
    } else {
        let open = caller.session_to_drive(holder.to_owned()).await?;
        let approval = open.approvals().into_iter().find(|found| found.id == id).ok_or_else(unknown)?;
        approval.admit(&caller.user, &reply)?;
        caller.audit(record).await?;
        open.answer(approval.id, caller.user.name, reply).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// List what has been allowed for good in this folder
#[utoipa::path(get, path = "/api/grants", responses((status = 200, body = Vec<Grant>)))]
async fn list_grants(Owner(caller): Owner) -> Result<Json<Vec<Grant>>> {
    let needs = caller.blocking(|server, _| Ok(server.project.grants::<Need>()?.all())).await?;
    Ok(Json(needs.into_iter().map(|need| Grant { name: need.to_string(), need }).collect()))
}

/// Take one of those back
#[utoipa::path(delete, path = "/api/grants/{name}", responses((status = 200, body = Said)))]
async fn revoke_grant(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    // `palisade policy grants --revoke` would also take those that only contain the name.
    let revoke = caller.blocking(move |server, _| {
        let grants = server.project.grants::<Need>()?;
        if !grants.all().iter().any(|need| need.to_string() == name) {
            return Err(Error::NotFound("nothing by that name is allowed for good here".to_owned()));
        }
        Ok(grants.change(|all| all.retain(|need| need.to_string() != name))?)
    });
    revoke
        .await
        .map(|()| Json(Said { message: "Done. It applies from each session's next start.".to_owned() }))
}
