//! Redis, by its own protocol.

mod client;
mod guard;
mod keys;
mod reply;

use palisade_database::sent;
use palisade_sdk::service::{Cause, Table, announce, clip, required, setting};
use palisade_sdk::{Result, plugin, serde_json, tool};

use client::{Client, TITLE};
use reply::{MAX_TEXT_BYTES, Reply};

plugin!(name: "redis", tools: [check, scan, get, info, slowlog, read, write], capabilities: [
    net,
    secrets,
    service(form = include_str!("../form.toml")),
]);

/// Test the connection.
#[tool(read, external, unlisted)]
fn check() -> Result<String> {
    let mut client = Client::open()?;
    let user = setting("user").unwrap_or_else(|| "default".to_owned());
    let who = format!("Signed in to database {} as {user}", required("database")?);
    // Only a user who is signed in is told of a missing permission.
    let about = match client.ask(&["INFO", "server"]) {
        Err(error) if error.is(Cause::Permission) => return Ok(format!("{who}.")),
        other => other?.text(),
    };
    let field = |name| about.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
    let node = if field("redis_mode:") == "cluster" {
        " It is one node of a cluster, and has only its own keys."
    } else {
        ""
    };
    Ok(format!("{who}, on Redis {}.{node}", field("redis_version:")))
}

/// List Redis keys, with their types and times to live.
#[tool(read, external)]
fn scan(
    /// A glob, such as `session:*`.
    pattern: Option<String>,
    /// Such as `hash`.
    #[serde(rename = "type")]
    kind: Option<String>,
    /// From an earlier result, to go on.
    cursor: Option<String>,
    /// Default 20.
    limit: Option<u32>,
) -> Result<String> {
    let most = palisade_sdk::service::limit(limit);
    keys::scan(&mut Client::open()?, pattern.as_deref().unwrap_or("*"), kind.as_deref(), cursor, most)
}

/// Show a Redis key of any type, with its size and time to live.
#[tool(read, external)]
fn get(
    key: String,
    /// Items. Default 50, at most 1000.
    limit: Option<u32>,
) -> Result<String> {
    keys::get(&mut Client::open()?, &key, Table::new(limit))
}

/// Show Redis's figures on memory, clients, keys and more.
#[tool(read, external)]
fn info(
    /// Such as `memory`, `clients`, `stats`, `keyspace`, `replication` or `commandstats`.
    section: Option<String>,
) -> Result<String> {
    let section = section.as_deref().unwrap_or("default");
    let text = Client::open()?.ask(&["INFO", section])?.text();
    let lines = Vec::from_iter(text.lines().filter(|line| !line.is_empty()));
    if lines.is_empty() {
        return Err(Cause::Missing.saying(format!("the section {section}")).error(TITLE));
    }
    Ok(clip(&lines.join("\n"), MAX_TEXT_BYTES))
}

/// List Redis's slow commands, newest first.
#[tool(read, external)]
fn slowlog(
    /// Default 50.
    limit: Option<u32>,
) -> Result<String> {
    let mut table = Table::new(limit);
    table.columns(&["unix_time", "microseconds", "client", "command"]);
    for entry in Client::open()?.ask(&["SLOWLOG", "GET", &(table.most() + 1).to_string()])?.items() {
        let command = guard::without_passwords(Vec::from_iter(entry.at(3).items().iter().map(Reply::text)));
        table.row(&[entry.at(1).text(), entry.at(2).text(), entry.at(4).text(), command.join(" ")].map(Some));
    }
    Ok(table.finish())
}

/// Run a Redis command that the server marks as read-only.
#[tool(read, external)]
fn read(
    /// Its words, such as ["HGET", "user:1", "name"].
    command: Vec<String>,
    /// Items. Default 50, at most 1000.
    limit: Option<u32>,
) -> Result<String> {
    guard::inspect(&command)?;
    let mut client = Client::open()?;
    guard::Traits::of(&mut client, &command)?.demand_reading()?;
    Ok(client.ask(&command)?.shown(Table::new(limit)))
}

/// Run a Redis command that changes something.
#[tool(read, write, external)]
fn write(
    /// Its words, such as ["EXPIRE", "user:1", "60"].
    command: Vec<String>,
) -> Result<String> {
    guard::inspect(&command)?;
    let words = serde_json::Value::from(command.clone());
    announce(&format!("Run in database {} at {}:\n{words}", required("database")?, required("address")?))?;
    let mut client = Client::open()?;
    guard::Traits::of(&mut client, &command)?;
    Ok(sent(client.ask(&command))?.shown(Table::new(None)))
}
