//! The API's conventions: its errors, its names of indices, its partial answers, and the general tool.

use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Api, Cause, Fault, Fields, Reply, Request, encoded, one_line, setting};
use palisade_sdk::{Error, Result, tool};

use crate::{Object, routes};

pub const API: Api = Api {
    headers: &[("accept", "application/json")],
    fault,
    reads: routes::reads,
    ..Api::new("Elasticsearch")
};

/// An error's type and reason, and then those of what first went wrong, which tells more.
fn why(error: &Value) -> String {
    let own = |error: &Value| format!("{}: {}", error.text("/type"), error.text("/reason"));
    let start = error.pointer("/failed_shards/0/reason").unwrap_or(error);
    let deepest = std::iter::successors(Some(start), |error| error.get("caused_by")).last().unwrap_or(start);
    match (own(start), deepest.text("/reason")) {
        (first, last) if first.contains(&last) => first,
        (first, last) => format!("{first}: {last}"),
    }
}

fn fault(reply: &Reply) -> Option<Fault> {
    let (usual, body) = (reply.fault()?, reply.json().unwrap_or_default());
    let cause = match body["error"]["type"].as_str() {
        // A read-only index or a full disk. It comes as 403 or 429, but neither a role nor waiting lifts it.
        Some("cluster_block_exception") if reply.status < 500 => Cause::Conflict,
        Some(_) => usual.cause,
        None if body["found"] == false || body["result"] == "not_found" => {
            let said = format!("the document {} in {}", body.text("/_id"), body.text("/_index"));
            return Some(Cause::Missing.saying(said));
        }
        None => return Some(usual),
    };
    Some(cause.saying(why(&body["error"])))
}

/// An index, an alias, or patterns with commas between, as one segment of a path.
pub fn target(index: &str) -> Result<String> {
    if !routes::is_index(index.trim()) || index.contains("://") {
        return Err(Error::invalid(
            "Give the name of an index, or a pattern such as logs-*. None starts with `_`.",
        ));
    }
    Ok(encoded(index.replace(", ", ",").trim()).replace("%2A", "*").replace("%2C", ",").replace("%3A", ":"))
}

/// The same, for a request about its documents.
pub fn contents(index: &str) -> Result<String> {
    if routes::names_credentials(index) {
        return Err(Error::invalid(format!("{index} takes in an index where the server keeps credentials.")));
    }
    target(index)
}

/// The method for a read that has a body. Some proxies refuse a GET with one, but the host takes a POST to an
/// escaped path for a write.
fn reading_method(path: &str) -> &'static str {
    let is_escaped = |text: &str| text.contains(['%', ';']) || !text.is_ascii() || text.contains(' ');
    if is_escaped(path) || setting("address").is_some_and(|address| is_escaped(&address)) {
        "GET"
    } else {
        "POST"
    }
}

pub fn ask(path: &str, body: Value) -> Request {
    API.request(reading_method(path), path).json(body)
}

/// A line for each reason why an answer with the status 200 is not the whole answer.
pub fn gaps(answer: &Value) -> Vec<String> {
    let count = |pointer: &str| answer.pointer(pointer).and_then(Value::as_u64).unwrap_or_default();
    let mut gaps = Vec::new();
    if answer["timed_out"] == true {
        gaps.push("it timed out".to_owned());
    }
    if count("/_shards/failed") > 0 {
        let first = answer.pointer("/_shards/failures/0");
        let first = first.map(|one| format!(", as in {}: {}", one.text("/index"), why(&one["reason"])));
        let (failed, total) = (count("/_shards/failed"), count("/_shards/total"));
        gaps.push(format!("{failed} of {total} shards failed{}", one_line(&first.unwrap_or_default(), 400)));
    }
    match count("/_clusters/skipped") + count("/_clusters/failed") {
        0 => {}
        lost => gaps.push(format!("{lost} of {} clusters did not answer", count("/_clusters/total"))),
    }
    if answer["is_partial"] == true && gaps.is_empty() {
        gaps.push("the server says so".to_owned());
    }
    gaps.into_iter().map(|gap| format!("[The result is partial: {gap}.]")).collect()
}

/// Any other request to Elasticsearch or OpenSearch.
#[tool(read, write, external)]
pub fn request(
    /// From its first `/`, escaped as in an address.
    path: String,
    /// Default GET.
    method: Option<String>,
    /// The query's parameters.
    query: Option<Object>,
    /// Sent as JSON.
    body: Option<Object>,
    /// Keeps only the fields with these names, at any depth.
    fields: Option<Vec<String>>,
) -> Result<String> {
    // Kibana's console leaves the first `/` out.
    let path = if path.starts_with('_') { format!("/{path}") } else { path };
    let (route, method) = (path.split('?').next().unwrap_or_default(), method.as_deref().unwrap_or("GET"));
    let method = method.trim().to_ascii_uppercase();
    if routes::gives_credentials(&method, route) {
        return Err(Error::invalid(
            "That answers with credentials, so the user has to do it outside Palisade.",
        ));
    }
    let is_query = routes::reads("POST", route) && (method == "POST" || method == "GET" && body.is_some());
    let method = if is_query { reading_method(route) } else { &method };
    let reply = API.general(Some(method), &path, query, body)?.send()?;
    let reply = if routes::gives_settings(route) { reply.concealed(|_, _| false) } else { reply };
    let mut lines = gaps(&reply.json().unwrap_or_default());
    lines.push(reply.shown(&fields.unwrap_or_default()));
    Ok(lines.join("\n"))
}
