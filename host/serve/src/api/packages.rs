//! Plugins and skills, with what they are granted. They are the owner's.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::command::Said;
use super::guard::{Body, Caller, Owner};
use crate::error::{Error, Result};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_plugins))
        .routes(routes!(enable_plugin))
        .routes(routes!(disable_plugin))
        .routes(routes!(grant_to_plugin))
        .routes(routes!(revoke_from_plugin))
        .routes(routes!(list_skills))
        .routes(routes!(enable_skill))
        .routes(routes!(disable_skill))
        .routes(routes!(grant_to_skill))
        .routes(routes!(revoke_from_skill))
}

/// As `palisade plugin list --json` has it.
#[derive(Serialize, Deserialize, ToSchema)]
struct Plugin {
    name: String,
    enabled: bool,
    /// The permissions that it asks for.
    asks: Vec<String>,
    granted: Vec<String>,
    #[serde(flatten)]
    more: BTreeMap<String, Value>,
}

/// As `palisade skill list --json` has it. One that is installed also has `asks` and `granted`.
#[derive(Serialize, Deserialize, ToSchema)]
struct Skill {
    name: String,
    state: String,
    #[serde(flatten)]
    more: BTreeMap<String, Value>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Permissions {
    /// Such as `write`, `host:example.com` or `secret:NAME`.
    permissions: Vec<String>,
}

async fn regrant(
    caller: Caller,
    words: [&str; 2],
    name: String,
    Permissions { permissions }: Permissions,
) -> Result<Json<Said>> {
    if permissions.is_empty() {
        return Err(Error::Invalid("`permissions` is empty".to_owned()));
    }
    let operands = Vec::from_iter([&name].into_iter().chain(&permissions).map(String::as_str));
    caller.server.edit(&words, &operands, "").await
}

/// List the installed plugins
#[utoipa::path(get, path = "/api/plugins", responses((status = 200, body = Vec<Plugin>)))]
async fn list_plugins(Owner(caller): Owner) -> Result<Json<Vec<Plugin>>> {
    caller.server.listing(&["plugin", "list"]).await
}

/// Load a disabled plugin again
#[utoipa::path(post, path = "/api/plugins/{name}/enable", responses((status = 200, body = Said)))]
async fn enable_plugin(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["plugin", "enable"], &[&name], "").await
}

/// Keep a plugin, and do not load it
#[utoipa::path(post, path = "/api/plugins/{name}/disable", responses((status = 200, body = Said)))]
async fn disable_plugin(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["plugin", "disable"], &[&name], "").await
}

/// Give a plugin more of what it asks for
#[utoipa::path(post, path = "/api/plugins/{name}/grant", request_body = Permissions, responses((status = 200, body = Said)))]
async fn grant_to_plugin(
    Owner(caller): Owner,
    Path(name): Path<String>,
    Body(these): Body<Permissions>,
) -> Result<Json<Said>> {
    regrant(caller, ["plugin", "grant"], name, these).await
}

/// Take permissions from a plugin
#[utoipa::path(post, path = "/api/plugins/{name}/revoke", request_body = Permissions, responses((status = 200, body = Said)))]
async fn revoke_from_plugin(
    Owner(caller): Owner,
    Path(name): Path<String>,
    Body(these): Body<Permissions>,
) -> Result<Json<Said>> {
    regrant(caller, ["plugin", "revoke"], name, these).await
}

/// List the skills
#[utoipa::path(get, path = "/api/skills", responses((status = 200, body = Vec<Skill>)))]
async fn list_skills(Owner(caller): Owner) -> Result<Json<Vec<Skill>>> {
    caller.server.listing(&["skill", "list"]).await
}

/// Load a disabled skill again
#[utoipa::path(post, path = "/api/skills/{name}/enable", responses((status = 200, body = Said)))]
async fn enable_skill(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["skill", "enable"], &[&name], "").await
}

/// Keep a skill, and do not load it
#[utoipa::path(post, path = "/api/skills/{name}/disable", responses((status = 200, body = Said)))]
async fn disable_skill(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["skill", "disable"], &[&name], "").await
}

/// Give a skill more of what it asks for
#[utoipa::path(post, path = "/api/skills/{name}/grant", request_body = Permissions, responses((status = 200, body = Said)))]
async fn grant_to_skill(
    Owner(caller): Owner,
    Path(name): Path<String>,
    Body(these): Body<Permissions>,
) -> Result<Json<Said>> {
    regrant(caller, ["skill", "grant"], name, these).await
}

/// Take permissions from a skill
#[utoipa::path(post, path = "/api/skills/{name}/revoke", request_body = Permissions, responses((status = 200, body = Said)))]
async fn revoke_from_skill(
    Owner(caller): Owner,
    Path(name): Path<String>,
    Body(these): Body<Permissions>,
) -> Result<Json<Said>> {
    regrant(caller, ["skill", "revoke"], name, these).await
}
