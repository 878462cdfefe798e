//! The cluster: who is signed in to it, its health, and why a shard has no node.

use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{Cause, Fields, Found, one_line, setting, unless};
use palisade_sdk::{Error, ErrorKind, Result, tool};

use crate::api::{API, ask};

const MAX_LISTED: usize = 20;
const MAX_EXPLAINED_NODES: usize = 5;

/// By Elasticsearch's API or OpenSearch's. A cluster with no security has neither, and refuses in one of these ways.
fn user() -> Result<Option<String>> {
    // The credential has passed by now, and a managed service's gateway can answer 401 for a route that it lacks.
    let absent = [Cause::Credential, Cause::Invalid, Cause::Missing, Cause::Other, Cause::Permission];
    for (path, name) in
        [("/_security/_authenticate", "/username"), ("/_plugins/_security/authinfo", "/user_name")]
    {
        let Some(who) = unless(&absent, API.get(path).reads().value())? else { continue };
        return Ok(Some(match who.get("api_key") {
            Some(key) => format!("{}, by the API key {}", who.line(name), key.line("/name")),
            None => format!("{} [{}]", who.line(name), who.each("/roles", "")),
        }));
    }
    Ok(None)
}

/// Test the connection.
#[tool(read, external, unlisted)]
pub fn check() -> Result<String> {
    let about = match API.get("/").value() {
        Ok(about) if about["version"]["number"].is_string() => about,
        Ok(_) => {
            return Err(Error::new(
                ErrorKind::Failed,
                "That address is not Elasticsearch's or OpenSearch's API.",
            ));
        }
        // It takes the right to monitor, which a reader can do without.
        Err(error) if error.is(Cause::Permission) => {
            return Ok(format!("Signed in as {}, who may not monitor the cluster.", user()?.ok_or(error)?));
        }
        Err(error) => return Err(error),
    };
    let product =
        if about["version"]["distribution"] == "opensearch" { "OpenSearch" } else { "Elasticsearch" };
    let who = if setting("login").as_deref() == Some("none") {
        " with no login".to_owned()
    } else {
        user()?
            .map_or(". It names no user, so it may not check logins".to_owned(), |user| format!(" as {user}"))
    };
    Ok(format!(
        "Connected to {} ({product} {}){who}.",
        about.line("/cluster_name"),
        about.line("/version/number")
    ))
}

/// A `_cat` table's rows, or none for a user or a kind of cluster that does not have it.
fn rows(table: &str, columns: &str, order: &str) -> Result<Vec<Value>> {
    let request =
        API.get(&format!("/_cat/{table}")).query("format", "json").query("h", columns).query("s", order);
    Ok(unless(&[Cause::Permission, Cause::Missing], request.value())?.unwrap_or_default().items("").to_vec())
}

fn shard_name(shard: &Value) -> String {
    let role = if shard["prirep"] == "p" { "primary" } else { "replica" };
    format!("{} shard {} {role}", shard.text("/index"), shard.text("/shard"))
}

fn explanation(shard: &Value) -> Vec<String> {
    let number = shard.text("/shard").parse::<u32>().ok();
    let body = json!({"index": shard["index"], "shard": number, "primary": shard["prirep"] == "p"});
    let why = match ask("/_cluster/allocation/explain", body).value() {
        Ok(why) => why,
        // The rest is still worth having.
        Err(error) => return vec![format!("No explanation: {}", error.message)],
    };
    let verdict = [why.text("/allocate_explanation"), why.text("/unassigned_info/details")].join(" ");
    let mut lines = vec![format!("Why {}: {}", shard_name(shard), one_line(&verdict, 800))];
    for node in why.items("/node_allocation_decisions").iter().take(MAX_EXPLAINED_NODES) {
        lines.extend(node.items("/deciders").iter().map(|decider| {
            let text = one_line(&decider.text("/explanation"), 400);
            format!("  on {}, {}: {text}", node.line("/node_name"), decider.line("/decider"))
        }));
    }
    lines
}

/// Show an Elasticsearch or OpenSearch cluster's health, its nodes, and why shards are unassigned.
#[tool(read, external)]
pub fn health(
    /// Explain a shard of this index. Default: the first that is listed.
    index: Option<String>,
) -> Result<String> {
    let health = API.get("/_cluster/health").value()?;
    let counts = [
        "number_of_nodes",
        "active_shards",
        "relocating_shards",
        "initializing_shards",
        "unassigned_shards",
        "number_of_pending_tasks",
    ];
    let counts = counts
        .map(|name| format!("{} {}", name.trim_start_matches("number_of_").replace('_', " "), health[name]));
    let mut lines = vec![format!(
        "{} is {}: {}",
        health.line("/cluster_name"),
        health.line("/status"),
        counts.join(", ")
    )];

    let nodes = Found::first(
        MAX_LISTED,
        rows("nodes", "name,heap.percent,cpu,disk.used_percent", "disk.used_percent:desc")?,
    );
    if !nodes.items.is_empty() {
        lines.push(nodes.lines("nodes", |node| {
            let [name, heap, cpu, disk] =
                ["/name", "/heap.percent", "/cpu", "/disk.used_percent"].map(|field| node.line(field));
            format!("node {name}: heap {heap}%, cpu {cpu}%, disk {disk}%")
        }));
    }
    if health["unassigned_shards"] != 0 {
        // Primaries come first, as their data is out of reach.
        let mut shards = rows("shards", "index,shard,prirep,state,unassigned.reason", "prirep,index,shard")?;
        shards.retain(|shard| {
            shard["state"] == "UNASSIGNED" && index.as_ref().is_none_or(|name| shard["index"] == *name)
        });
        let shards = Found::first(MAX_LISTED, shards);
        lines.push(shards.lines("unassigned shards", |shard| {
            format!("unassigned {}: {}", shard_name(shard), shard.line("/unassigned.reason"))
        }));
        lines.extend(shards.items.first().map(explanation).unwrap_or_default());
    }
    Ok(lines.join("\n"))
}
