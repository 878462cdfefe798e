//! Connectors and connections, for a person or a script to read.

use anyhow::Result;
use palisade_connect::{Place, Saved, Store};
use palisade_policy::{Host, Reach, Writes};
use serde_json::{Value, json};

use super::load;
use crate::draw;
use crate::status::Status;
use crate::wiring::Setting;

fn hosts(saved: &Saved) -> String {
    Vec::from_iter(saved.hosts.iter().map(ToString::to_string)).join(", ")
}

pub(super) fn writes(label: &str, writes: Writes) -> String {
    match writes {
        Writes::Off => format!(
            "It only reads. `palisade connect {label} --writes ask` lets it make the changes that you approve."
        ),
        Writes::Ask => "It shows you each change, and makes it if you agree.".to_owned(),
        Writes::Allow => "It shows you each change, and makes it without asking.".to_owned(),
    }
}

/// A warning, if its secrets would cross a network in the clear.
pub(super) fn exposure(saved: &Saved) -> Option<String> {
    let is_remote = |origin: &&String| {
        let host = origin.strip_prefix("http://").and_then(|host| Host::parse(host, Some(80)));
        host.is_some_and(|host| host.evident_reach() != Some(Reach::Loopback))
    };
    let origin = saved.origins.iter().find(is_remote).filter(|_| !saved.secrets.is_empty())?;
    Some(format!("{origin} is not https, so anyone on the way can read the credential."))
}

/// What a connection lets its connector do. `kept` says where its secrets are stored.
pub(super) fn terms(label: &str, saved: &Saved, kept: Option<String>) -> String {
    let mut lines = vec![format!("The connector can reach {}, and none of your files.", hosts(saved))];
    if !saved.redirects.is_empty() {
        lines.push(format!("It can follow that service's redirects to {}.", saved.redirects.join(", ")));
    }
    for (name, secret) in &saved.secrets {
        lines.push(match secret.place {
            Place::Reveal => format!("The {name} is revealed to the connector, as its protocol needs that."),
            Place::Client => format!("It never sees the {name}, which goes only to the token endpoint."),
            _ => format!("It never sees the {name}, which Palisade adds to its requests."),
        });
    }
    lines.extend(
        saved.oauth.iter().map(|oauth| format!("Palisade renews the tokens at {}.", oauth.flow.token)),
    );
    lines.extend(kept.map(|kept| kept.replacen("It is", "The credential is", 1)));
    lines.push(writes(label, saved.writes));
    lines.join("\n")
}

pub(super) fn print(setting: &Setting, as_json: bool) -> Result<Status> {
    let (all, mut items, mut lines) = (Store::new(&setting.home.data).all()?, Vec::new(), Vec::new());
    for plugin in load::all(setting)? {
        let (name, summary) = (&plugin.manifest().name, &plugin.manifest().summary);
        let mut connections = Vec::new();
        lines.push(format!("{name:14} {summary}"));
        for (environment, saved) in
            all.iter().filter_map(|(environment, own)| Some((environment, own.get(name)?)))
        {
            let Saved { login, settings, writes, .. } = saved;
            let writes = json!(writes);
            lines.push(format!(
                "  connected in {environment}: {}; writes {}",
                hosts(saved),
                writes.as_str().unwrap_or_default()
            ));
            let mut connection = json!({
                "environment": environment, "hosts": saved.hosts, "login": login, "settings": settings, "writes": writes,
            });
            if let Some(oauth) = &saved.oauth {
                lines.push(format!("    with tokens from {}", oauth.flow.token));
                connection["token_endpoint"] = oauth.flow.token.as_str().into();
            }
            connections.push(connection);
        }
        items.push(json!({"name": name, "summary": summary, "connections": connections}));
    }
    draw::print(&if as_json { Value::from(items).to_string() } else { lines.join("\n") })
        .map(|()| Status::Done)
}
