//! `palisade mcp list`, and what `inspect` prints.

use std::io::{self, Write};

use anyhow::Result;
use palisade_mcp::{Files, Grants, Protocol, Server, Transport, secrets_in};
use serde_json::{Value, json};

use super::roster::{Member, Roster};
use crate::draw::print;
use crate::wiring::Setting;

/// In plain words.
pub(super) fn grants(grants: &Grants) -> String {
    let files = match grants.files {
        Files::None => "none of the project's files",
        Files::Read => "the project's files to read",
        Files::Write => "the project's files to read and change",
    };
    let mut parts = vec![files.to_owned()];
    parts.extend(grants.hosts.iter().map(|host| format!("the host {host}").replace("host @", "hosts @")));
    parts.extend(grants.ports.iter().map(|port| format!("port {port}")));
    parts.extend(grants.read.iter().map(|path| format!("{path} to read")));
    parts
        .extend(grants.secrets.iter().map(|(variable, secret)| format!("the secret {secret} as {variable}")));
    parts.join(", ")
}

/// Its transport, and its command or address as written, less any secret.
fn target(member: &Member) -> (&'static str, String) {
    let (transport, words) = match &member.definition.transport {
        Transport::Stdio(program) => ("stdio", program.words.clone()),
        Transport::Remote(remote) if remote.protocol == Some(Protocol::Legacy) => {
            ("sse", vec![remote.url.clone()])
        }
        Transport::Remote(remote) => ("http", vec![remote.url.clone()]),
    };
    let mut secrets = secrets_in(&words);
    secrets.retain(|secret| !secret.starts_with("${") || secret.contains(":-"));
    // One can hold another.
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    (transport, secrets.into_iter().fold(words.join(" "), |text, secret| text.replace(secret, "[secret]")))
}

/// It has no `env` or `headers`, which can hold a secret.
fn describe(member: &Member, server: &Server) -> Value {
    let ((transport, target), listing) = (target(member), server.listing());
    let tools = listing.as_ref().map(|listing| {
        Value::from_iter(listing.tools.iter().map(|tool| {
            json!({
                "name": tool.name,
                "enabled": server.is_on(&tool.name),
                "read_only": tool.read_only,
                "description": tool.description,
                "schema": tool.schema.parsed(),
            })
        }))
    });
    json!({
        "name": member.definition.name,
        "state": member.state,
        "source": if member.origin.source == super::files::USER { "user" } else { "project" },
        "file": member.path.to_string_lossy(),
        "transport": transport,
        "target": target,
        "grants": (transport == "stdio").then_some(&member.definition.grants),
        "tools": tools,
        "left_out": listing.map(|listing| listing.left_out.clone()).unwrap_or_default(),
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(setting: &Setting, roster: &Roster, as_json: bool) -> Result<()> {
    let toolbox = palisade_catalogue::toolbox();
    let members =
        roster.members.iter().map(|member| describe(member, &member.server(setting, &toolbox, false)));
    if as_json {
        let faulty = roster.faulty.iter().map(|faulty| {
            let file = faulty.path.to_string_lossy();
            json!({"name": faulty.key.as_deref().unwrap_or(&file), "state": "invalid", "file": file, "problem": faulty.cause})
        });
        return Ok(writeln!(io::stdout(), "{}", Value::from_iter(members.chain(faulty)))?);
    }
    let width = roster.members.iter().map(|member| member.definition.name.len()).max().unwrap_or(0);
    for row in members {
        let tools = row["tools"]
            .as_array()
            .map_or("not run yet".to_owned(), |tools| format!("{} tools", tools.len()));
        let [name, source, state, transport, target] =
            ["name", "source", "state", "transport", "target"].map(|key| text(&row[key]));
        print(&format!(
            "{name:width$}  {source:7}  {state:9}  {tools:11}  {transport:5}  {}",
            target.replace('\n', " ")
        ))?;
    }
    if roster.members.is_empty() && roster.faulty.is_empty() {
        print("There are no MCP servers. `palisade mcp add` adds one.")?;
    }
    roster.faulty.iter().try_for_each(|faulty| print(&faulty.notice()))
}

pub(super) fn inspect(member: &Member, server: &Server, as_json: bool) -> Result<()> {
    let found = describe(member, server);
    if as_json {
        return Ok(writeln!(io::stdout(), "{found}")?);
    }
    let [name, file, transport, target] =
        ["name", "file", "transport", "target"].map(|key| text(&found[key]));
    print(&format!("{name}, in {file}\n{transport}: {target}"))?;
    if transport == "stdio" {
        print(&format!("It runs in the sandbox, with {}.", grants(&member.definition.grants)))?;
    }
    for tool in found["tools"].as_array().into_iter().flatten() {
        let off = if tool["enabled"] == true { "" } else { " (off)" };
        let about = text(&tool["description"]).lines().next().unwrap_or_default();
        print(&format!("  mcp.{name}.{}{off}: {about:.100}", text(&tool["name"])))?;
    }
    found["left_out"]
        .as_array()
        .into_iter()
        .flatten()
        .try_for_each(|tool| print(&format!("  Left out: {}.", text(tool))))
}
