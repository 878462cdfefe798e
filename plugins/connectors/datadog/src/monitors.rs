//! Searches and reads monitors, and mutes them with downtimes.

use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{self, Fields, Found, Next, clip, one_line, required};
use palisade_sdk::{Error, Result, path, tool};

use crate::API;
use crate::time::{duration, now, written};

const GROUPS: usize = 30;
const MAX_PAGE: usize = 100;
/// A longer silence is for a person to set up, in Datadog.
const MAX_MUTE_MS: i64 = 30 * 86_400_000;

/// Where a site has its pages: `api.datadoghq.eu` at `app.datadoghq.eu`, and `api.us5.datadoghq.com` at
/// `us5.datadoghq.com`.
fn pages(address: &str) -> String {
    match address.strip_prefix("https://api.") {
        Some(site) if site.matches('.').count() == 1 => format!("https://app.{site}/monitors/"),
        Some(site) => format!("https://{site}/monitors/"),
        None => format!("{address}/monitors/"),
    }
}

fn number(given: &str) -> Result<u64> {
    let (given, pages) = (given.trim().trim_start_matches('#'), pages(&required("address")?));
    let id = given.strip_prefix(&pages).and_then(|path| path.split(['/', '?', '#']).next()).unwrap_or(given);
    id.parse().map_err(|_| Error::invalid(format!("Give a monitor's number, or its address under {pages}")))
}

fn triggered(value: &Value) -> String {
    let time = value["last_triggered_ts"].as_i64().map(|seconds| written(seconds.saturating_mul(1_000)));
    time.map(|time| format!(", last triggered {time}")).unwrap_or_default()
}

/// Only version 2 of the API has the ids by which downtimes are canceled.
fn downtimes(monitor: u64) -> Result<String> {
    let request = API.get(&path!("/api/v2/monitor/{}/downtime_matches", monitor));
    let answer = request.query("page[limit]", GROUPS + 1).value()?;
    let found = Found::first(GROUPS, answer.items("/data").iter().cloned());
    Ok(found.lines("downtimes", |downtime| {
        let (id, scope) = (downtime.line("/id"), downtime.line("/attributes/scope"));
        let end = downtime["attributes"]["end"].as_str().unwrap_or("it is canceled");
        format!("Muted for {scope} until {end}, by the downtime {id}")
    }))
}

/// Search Datadog's monitors.
#[tool(read, external)]
pub fn monitors(
    /// Such as `status:alert tag:"service:web"`, or words of the name.
    query: Option<String>,
    /// Default 20.
    limit: Option<u32>,
) -> Result<String> {
    let most = service::limit(limit);
    let request =
        API.get("/api/v1/monitor/search").maybe("query", query).query("per_page", most.min(MAX_PAGE));
    let found = request.pages(most, |_, page| {
        let count = |name: &str| page["metadata"][name].as_u64().unwrap_or_default();
        let next = count("page").saturating_add(1);
        let next = if next < count("page_count") { Next::Query("page", next.to_string()) } else { Next::End };
        (page.items("/monitors").to_vec(), next)
    })?;
    Ok(found.lines("monitors", |monitor| {
        let (id, status, name) = (monitor.text("/id"), monitor.line("/status"), monitor.line("/name"));
        format!("{id} [{status}] {name}{}", triggered(monitor))
    }))
}

/// Read a Datadog monitor: its query, message, failing groups and downtimes.
#[tool(read, external)]
pub fn monitor(
    /// Its number or address.
    id: String,
) -> Result<String> {
    let id = number(&id)?;
    let request = API.get(&path!("/api/v1/monitor/{}", id)).query("group_states", "alert,warn,no data");
    let monitor = request.query("with_downtimes", true).value()?;
    let mut lines = vec![format!("{id} [{}] {}", monitor.line("/overall_state"), monitor.line("/name"))];
    lines.push(format!("{}{id}", pages(&required("address")?)));
    let labelled = [
        ("Query", one_line(&monitor.text("/query"), 2_000)),
        ("Thresholds", monitor.line("/options/thresholds")),
        ("Tags", monitor.each("/tags", "")),
        ("Message", clip(&monitor.text("/message"), 3_000)),
    ];
    lines.extend(
        labelled.iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}: {text}")),
    );
    let groups = Vec::from_iter(monitor["state"]["groups"].as_object().into_iter().flatten());
    for (name, group) in groups.iter().take(GROUPS) {
        lines.push(format!("- {} [{}]{}", one_line(name, 200), group.line("/status"), triggered(group)));
    }
    lines
        .extend((groups.len() > GROUPS).then(|| format!("[{} more groups are cut.]", groups.len() - GROUPS)));
    if !monitor.items("/matching_downtimes").is_empty() {
        // A key that can read monitors may lack the scope for their downtimes.
        lines.push(downtimes(id).unwrap_or_else(|error| format!("It is muted. {}", error.message)));
    }
    Ok(lines.join("\n"))
}

/// Mute a Datadog monitor for a time.
#[tool(read, write, external)]
pub fn mute(
    /// Its number or address.
    id: String,
    /// Such as 30m, 2h or 1d.
    #[serde(rename = "duration")]
    length: String,
    /// Only these groups, such as host:web-1.
    scope: Option<String>,
    /// Why. An @handle in it is notified.
    message: Option<String>,
) -> Result<String> {
    let id = number(&id)?;
    let span = duration(&length).filter(|span| (1..=MAX_MUTE_MS).contains(span));
    let span = span.ok_or_else(|| Error::invalid("The duration is like 30m, 2h or 1d, and at most 30d."))?;
    let name = API.get(&path!("/api/v1/monitor/{}", id)).value()?.line("/name");
    let (end, scope) = (written(now() + span), scope.filter(|scope| !scope.trim().is_empty()));
    let scope = scope.as_deref().unwrap_or("*");
    let mut change = format!("Mute the monitor {id}, {name}\nScope: {scope}\nUntil: {end}");
    let mut attributes =
        json!({"monitor_identifier": {"monitor_id": id}, "scope": scope, "schedule": {"end": end}});
    if let Some(message) = message.filter(|message| !message.is_empty()) {
        change += &format!("\nMessage: {message}");
        attributes["message"] = message.into();
    }
    let request =
        API.post("/api/v2/downtime", json!({"data": {"type": "downtime", "attributes": attributes}}));
    let downtime = request.change(change).value()?.line("/data/id");
    Ok(format!("Muted {name} for {scope} until {end}, by the downtime {downtime}."))
}

/// Cancel a Datadog downtime, so that its monitors notify again.
#[tool(read, write, external)]
pub fn unmute(
    /// Its id, as `monitor` and `mute` give it.
    downtime: String,
) -> Result<String> {
    let downtime = downtime.trim();
    if downtime.is_empty() {
        return Err(Error::invalid("Give the downtime's id."));
    }
    let path = path!("/api/v2/downtime/{}", downtime);
    let about = API.get(&path).value()?["data"]["attributes"].clone();
    let monitors = match about["monitor_identifier"]["monitor_id"].as_u64() {
        Some(id) => format!("The monitor {id}"),
        None => format!("Every monitor with the tags {}", about.each("/monitor_identifier/monitor_tags", "")),
    };
    let effect = format!("{monitors} will notify again for {}.", about.line("/scope"));
    API.request("DELETE", &path).change(format!("Cancel the downtime {downtime}\n{effect}")).send()?;
    Ok(format!("Canceled. {effect}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_site_has_its_pages() {
        let sites = ["https://api.datadoghq.eu", "https://api.us5.datadoghq.com", "https://proxy.test/dd"];
        let starts = ["https://app.datadoghq.eu", "https://us5.datadoghq.com", "https://proxy.test/dd"];
        assert_eq!(sites.map(super::pages), starts.map(|start| format!("{start}/monitors/")));
    }
}
