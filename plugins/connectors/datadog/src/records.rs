//! Searches and counts logs, and searches events. They share a query language and a way to page.

use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{self, Fields, Found, Next, conceal, one_line};
use palisade_sdk::{Result, tool};

use crate::time::Window;
use crate::{API, is_secret};

const MESSAGE_BYTES: usize = 400;
const FIELD_BYTES: usize = 2_000;

fn filter(query: Option<String>, window: &Window) -> Value {
    let query = query.filter(|query| !query.trim().is_empty()).unwrap_or_else(|| "*".to_owned());
    json!({"query": query, "from": window.from.to_string(), "to": window.to.to_string()})
}

/// A search that timed out or skipped an index still has the status 200.
fn gaps(page: &Value) -> Vec<String> {
    let warnings = page.items("/meta/warnings").iter().map(|warning| warning.line("/detail"));
    let timeout = (page["meta"]["status"] == "timeout").then(|| "the search timed out".to_owned());
    warnings.chain(timeout).map(|gap| format!("[This may be incomplete: {gap}]")).collect()
}

fn search(
    route: &str,
    things: &str,
    query: Option<String>,
    window: &Window,
    most: Option<u32>,
    line: impl Fn(&Value) -> String,
) -> Result<String> {
    let (most, mut notes) = (service::limit(most), Vec::new());
    let body = json!({"filter": filter(query, window), "sort": "-timestamp", "page": {"limit": most}});
    let mut found = API.post(route, body).pages(most, |_, page| {
        notes.extend(gaps(page));
        let (items, cursor) = (page.items("/data"), page.text("/meta/page/after"));
        let next = if cursor.is_empty() { Next::End } else { Next::Field("/page/cursor", cursor.into()) };
        (items.to_vec(), next)
    })?;
    found.items.iter_mut().for_each(|item| conceal(item, is_secret));
    notes.dedup();
    let lines = found.lines(things, |item| line(&item["attributes"]));
    Ok([vec![window.heading(), lines], notes].concat().join("\n"))
}

fn joined(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(String::as_str).filter(|word| !word.is_empty())).join(" ")
}

/// An attribute by its dotted name, whether the log nests it or not. `*` is all of them.
fn attribute(log: &Value, name: &str) -> String {
    let own = &log["attributes"];
    let nested = || name.split('.').try_fold(own, |value, step| value.get(step));
    let value = if name == "*" { Some(own) } else { own.get(name).or_else(nested) };
    let tag =
        || log.items("/tags").iter().find_map(|tag| tag.as_str()?.strip_prefix(name)?.strip_prefix(':'));
    value.map_or_else(|| tag().unwrap_or_default().to_owned(), |value| value.text(""))
}

/// Search Datadog's logs, the newest first.
#[tool(read, external)]
pub fn logs(
    /// Such as `service:web status:error`.
    query: Option<String>,
    /// How long ago, such as 15m or 2d, or a time in RFC 3339. Default an hour before `to`.
    from: Option<String>,
    /// The same. Default now.
    to: Option<String>,
    /// Attributes or tags to show, such as @error.stack or version. `*` is every attribute.
    fields: Option<Vec<String>>,
    /// Default 20.
    limit: Option<u32>,
) -> Result<String> {
    search("/api/v2/logs/events/search", "logs", query, &Window::new(from, to)?, limit, |log| {
        let mut words =
            Vec::from(["/timestamp", "/status", "/service", "/host"].map(|place| log.line(place)));
        let messages = [log.text("/message"), attribute(log, "error.message"), attribute(log, "*")];
        words.extend(messages.iter().find(|text| !text.is_empty()).map(|text| one_line(text, MESSAGE_BYTES)));
        let mut line = joined(&words);
        for name in fields.iter().flatten() {
            let value = one_line(&attribute(log, name.trim_start_matches('@')), FIELD_BYTES);
            line.extend((!value.is_empty()).then(|| format!("\n  {name}: {value}")));
        }
        line
    })
}

/// Count Datadog's logs, in all or by a facet's commonest values.
#[tool(read, external)]
pub fn count(
    /// Such as `status:error`.
    query: Option<String>,
    /// Such as service, version or @http.status_code.
    by: Option<String>,
    /// How long ago, such as 15m or 2d, or a time in RFC 3339. Default an hour before `to`.
    from: Option<String>,
    /// The same. Default now.
    to: Option<String>,
    /// Default 20.
    limit: Option<u32>,
) -> Result<String> {
    let (window, most) = (Window::new(from, to)?, service::limit(limit));
    let by = by.filter(|by| !by.is_empty());
    let sort = json!({"type": "measure", "aggregation": "count", "order": "desc"});
    // One too many tells whether there are more.
    let groups = by.as_ref().map(|facet| json!([{"facet": facet, "limit": most + 1, "sort": sort}]));
    let body =
        json!({"filter": filter(query, &window), "compute": [{"aggregation": "count"}], "group_by": groups});
    let answer = API.post("/api/v2/logs/analytics/aggregate", body).value()?;
    let found = Found::first(most, answer.items("/data/buckets").iter().cloned());
    let lines = found.lines(if by.is_some() { "groups of logs" } else { "logs" }, |bucket| {
        let group = by
            .as_ref()
            .map_or("logs".to_owned(), |facet| format!("{facet}:{}", bucket["by"][facet].line("")));
        format!("{} {group}", bucket["computes"]["c0"].as_f64().unwrap_or_default())
    });
    Ok([vec![window.heading(), lines], gaps(&answer)].concat().join("\n"))
}

/// Search Datadog's events, such as deploys and alerts, the newest first.
#[tool(read, external)]
pub fn events(
    /// Such as `service:web` or `source:alert`.
    query: Option<String>,
    /// How long ago, such as 15m or 2d, or a time in RFC 3339. Default an hour before `to`.
    from: Option<String>,
    /// The same. Default now.
    to: Option<String>,
    /// Default 20.
    limit: Option<u32>,
) -> Result<String> {
    search("/api/v2/events/search", "events", query, &Window::new(from, to)?, limit, |event| {
        let places = ["/timestamp", "/attributes/status", "/attributes/service", "/attributes/title"];
        let monitor = event["attributes"]["monitor_id"].as_i64().map(|id| format!(" (monitor {id})"));
        // Datadog wraps Markdown in these marks.
        let message = one_line(&event.text("/message").replace("%%%", ""), MESSAGE_BYTES);
        format!(
            "{}{}\n  {message}",
            joined(&places.map(|place| event.line(place))),
            monitor.unwrap_or_default()
        )
    })
}
