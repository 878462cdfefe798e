//! Models, the config, keys and MCP servers. All but the list of models are the owner's.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::Path;
use palisade_mcp::names_a_secret;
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
        .routes(routes!(list_models))
        .routes(routes!(list_providers))
        .routes(routes!(list_settings))
        .routes(routes!(set_setting, unset_setting))
        .routes(routes!(list_keys))
        .routes(routes!(set_key, remove_key))
        .routes(routes!(list_mcp_servers, add_mcp_server))
        .routes(routes!(remove_mcp_server))
        .routes(routes!(enable_mcp_server))
        .routes(routes!(disable_mcp_server))
}

/// As `palisade models --json` has it.
#[derive(Serialize, Deserialize, ToSchema)]
struct Model {
    /// What a `Choice` takes.
    name: String,
    provider: String,
    model: String,
    #[serde(flatten)]
    more: BTreeMap<String, Value>,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Provider {
    name: String,
    /// The name to store its key under.
    address: Option<String>,
    needs_key: bool,
    /// In store, or in the server's environment.
    has_key: bool,
    /// Whether the config or a flag names it.
    default: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Setting {
    name: String,
    value: Value,
    /// A file, a flag or `default`.
    source: String,
    used: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Key {
    /// A secret's name, or the address of a model's server.
    name: String,
    /// Where its value is.
    source: String,
    origin: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewValue {
    /// For a setting, text or TOML, such as `5` or `["a", "b"]`.
    value: String,
}

/// As `palisade mcp list --json` has it.
#[derive(Serialize, Deserialize, ToSchema)]
struct McpServer {
    name: String,
    state: String,
    #[serde(flatten)]
    more: BTreeMap<String, Value>,
}

/// With neither `url` nor `command`, its name is a preset's.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewMcpServer {
    name: String,
    url: Option<String>,
    /// A program and its arguments.
    #[serde(default)]
    command: Vec<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// `none`, `read` or `write`.
    files: Option<String>,
    #[serde(default)]
    hosts: Vec<String>,
    /// The name of a key, by the variable that gets its value.
    #[serde(default)]
    secrets: BTreeMap<String, String>,
}

/// List the models that can be used here
#[utoipa::path(get, path = "/api/models", responses((status = 200, body = Vec<Model>)))]
async fn list_models(caller: Caller) -> Result<Json<Vec<Model>>> {
    caller.server.listing(&["models"]).await
}

/// List the providers
#[utoipa::path(get, path = "/api/providers", responses((status = 200, body = Vec<Provider>)))]
async fn list_providers(Owner(caller): Owner) -> Result<Json<Vec<Provider>>> {
    caller.server.listing(&["serve", "providers"]).await
}

/// List the settings, with where each comes from
#[utoipa::path(get, path = "/api/settings", responses((status = 200, body = Vec<Setting>)))]
async fn list_settings(Owner(caller): Owner) -> Result<Json<Vec<Setting>>> {
    caller.server.listing(&["config", "get"]).await
}

/// Change one key in config.toml
#[utoipa::path(put, path = "/api/settings/{name}", request_body = NewValue, responses((status = 200, body = Said)))]
async fn set_setting(
    Owner(caller): Owner,
    Path(name): Path<String>,
    Body(new): Body<NewValue>,
) -> Result<Json<Said>> {
    caller.server.edit(&["config", "set"], &[&name, &new.value], "").await
}

/// Give one key its default again
#[utoipa::path(delete, path = "/api/settings/{name}", responses((status = 200, body = Said)))]
async fn unset_setting(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["config", "unset"], &[&name], "").await
}

/// List the names of the keys and secrets. No route gives a value
#[utoipa::path(get, path = "/api/keys", responses((status = 200, body = Vec<Key>)))]
async fn list_keys(Owner(caller): Owner) -> Result<Json<Vec<Key>>> {
    caller.server.listing(&["secret", "list"]).await
}

/// Store a key or a secret
#[utoipa::path(put, path = "/api/keys/{name}", request_body = NewValue, responses((status = 200, body = Said)))]
async fn set_key(
    Owner(caller): Owner,
    Path(name): Path<String>,
    Body(new): Body<NewValue>,
) -> Result<Json<Said>> {
    caller.server.edit(&["secret", "set"], &[&name], &new.value).await
}

/// Remove a key or a secret
#[utoipa::path(delete, path = "/api/keys/{name}", responses((status = 200, body = Said)))]
async fn remove_key(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["secret", "remove"], &[&name], "").await
}

/// List the MCP servers
#[utoipa::path(get, path = "/api/mcp-servers", responses((status = 200, body = Vec<McpServer>)))]
async fn list_mcp_servers(Owner(caller): Owner) -> Result<Json<Vec<McpServer>>> {
    caller.server.listing(&["mcp", "list"]).await
}

/// Add an MCP server. This runs nothing
#[utoipa::path(post, path = "/api/mcp-servers", request_body = NewMcpServer, responses((status = 200, body = Said)))]
async fn add_mcp_server(Owner(caller): Owner, Body(new): Body<NewMcpServer>) -> Result<Json<Said>> {
    let NewMcpServer { name, url, command, env, headers, files, hosts, secrets } = new;
    if url.as_ref().is_some_and(|url| !url.contains("://") || !command.is_empty()) {
        return Err(Error::Invalid(
            "give either a `url`, such as https://example.com/mcp, or a `command`".to_owned(),
        ));
    }
    // It would be in a command line, and then in a plain file.
    if let Some((name, _)) =
        env.iter().chain(&headers).find(|(name, value)| names_a_secret(name) && !value.contains("${"))
    {
        return Err(Error::Invalid(format!(
            "{name} seems to hold a secret; use `secrets`, or write ${{VARIABLE}} in its place"
        )));
    }
    let mut flags = Vec::from_iter(files.map(|files| format!("--files={files}")));
    flags.extend(env.iter().map(|(name, value)| format!("--env={name}={value}")));
    flags.extend(headers.iter().map(|(name, value)| format!("--header={name}: {value}")));
    flags.extend(hosts.iter().map(|host| format!("--host={host}")));
    flags.extend(secrets.iter().map(|(variable, name)| format!("--secret={variable}={name}")));
    let words = Vec::from_iter(["mcp", "add"].into_iter().chain(flags.iter().map(String::as_str)));
    let operands = Vec::from_iter([&name].into_iter().chain(&url).chain(&command).map(String::as_str));
    caller.server.edit(&words, &operands, "").await
}

/// Remove an MCP server, with its login
#[utoipa::path(delete, path = "/api/mcp-servers/{name}", responses((status = 200, body = Said)))]
async fn remove_mcp_server(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["mcp", "remove"], &[&name], "").await
}

/// Turn an MCP server on
#[utoipa::path(post, path = "/api/mcp-servers/{name}/enable", responses((status = 200, body = Said)))]
async fn enable_mcp_server(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["mcp", "enable"], &[&name], "").await
}

/// Turn an MCP server off
#[utoipa::path(post, path = "/api/mcp-servers/{name}/disable", responses((status = 200, body = Said)))]
async fn disable_mcp_server(Owner(caller): Owner, Path(name): Path<String>) -> Result<Json<Said>> {
    caller.server.edit(&["mcp", "disable"], &[&name], "").await
}
