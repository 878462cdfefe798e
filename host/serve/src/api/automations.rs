//! Automations, and the inbox that has their results. They are the owner's.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use palisade_automation::{Inbox, Item};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::command::Said;
use super::guard::Owner;
use crate::changes::Topic;
use crate::error::Result;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_inbox))
        .routes(routes!(read_inbox_item))
        .routes(routes!(delete_inbox_item))
        .routes(routes!(list_automations))
        .routes(routes!(enable_automation))
        .routes(routes!(disable_automation))
        .routes(routes!(run_automation))
}

/// As `palisade automation list --json` has it.
#[derive(Serialize, Deserialize, ToSchema)]
struct Automation {
    name: String,
    enabled: bool,
    #[serde(flatten)]
    more: BTreeMap<String, Value>,
}

/// List what automations have reported, the newest first
#[utoipa::path(get, path = "/api/inbox", responses((status = 200, body = Vec<Item>)))]
async fn list_inbox(Owner(caller): Owner) -> Result<Json<Vec<Item>>> {
    caller.blocking(|server, _| Ok(Json(Inbox::of(&server.project).list()?))).await
}

/// Mark an item as read
#[utoipa::path(post, path = "/api/inbox/{name}/read", responses((status = 204)))]
async fn read_inbox_item(Owner(caller): Owner, Path(name): Path<String>) -> Result<StatusCode> {
    caller.blocking(move |server, _| Ok(Inbox::of(&server.project).mark_read(&name)?)).await?;
    caller.server.changes.touch(Topic::Inbox);
    Ok(StatusCode::NO_CONTENT)
}

/// Delete an item
#[utoipa::path(delete, path = "/api/inbox/{name}", responses((status = 204)))]
async fn delete_inbox_item(Owner(caller): Owner, Path(name): Path<String>) -> Result<StatusCode> {
    caller.blocking(move |server, _| Ok(Inbox::of(&server.project).remove(&name)?)).await?;
    caller.server.changes.touch(Topic::Inbox);
    Ok(StatusCode::NO_CONTENT)
}

/// List the automations
#[utoipa::path(get, path = "/api/automations", responses((status = 200, body = Vec<Automation>)))]
async fn list_automations(Owner(caller): Owner) -> Result<Json<Vec<Automation>>> {
    caller.server.listing(&["automation", "list"]).await
}

/// Switch an automation on
#[utoipa::path(post, path = "/api/automations/{name}/enable", responses((status = 200, body = Said)))]
async fn enable_automation(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["automation", "enable"], &[&name], "").await
}

/// Switch an automation off
#[utoipa::path(post, path = "/api/automations/{name}/disable", responses((status = 200, body = Said)))]
async fn disable_automation(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["automation", "disable"], &[&name], "").await
}

/// Run an automation now
#[utoipa::path(post, path = "/api/automations/{name}/run", responses((status = 200, body = Said)))]
async fn run_automation(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.command(&["automation", "run"], &[&name], "").await
}
