//! Tables of objects, and one object with its events.

use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{Cause, Fields, Next, clip, limit, one_line};
use palisade_sdk::{Result, path, tool};

use crate::api::API;
use crate::hidden::hide;
use crate::kinds::{self, Target};

/// The columns that kubectl shows, which the server makes.
const TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io,application/json";
const MAX_FIELD_BYTES: usize = 10_000;
const EVENTS_READ: usize = 1000;
const EVENTS_SHOWN: usize = 20;

/// Test the connection.
#[tool(read, external, unlisted)]
pub(crate) fn check() -> Result<String> {
    let review = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"});
    let who = match API.post("/apis/authentication.k8s.io/v1/selfsubjectreviews", review).value() {
        Ok(review) => format!("as {}", review.line("/status/userInfo/username")),
        // Before 1.28, or where no role allows it. Discovery is closed to those who have not signed in.
        Err(error) if error.is_any(&[Cause::Missing, Cause::Permission]) => {
            kinds::of_version("v1").map(|_| "as a user whom it does not name".to_owned())?
        }
        Err(error) => return Err(error),
    };
    Ok(format!("Signed in to Kubernetes {} {who}.", API.get("/version").value()?.line("/gitVersion")))
}

fn all_kinds() -> Result<String> {
    let kinds = kinds::of_version("v1")?.into_iter().chain(kinds::of_groups()?);
    let names = kinds.map(|kind| match kind.short.join(", ") {
        short if short.is_empty() => kind.full_name(),
        short => format!("{} ({short})", kind.full_name()),
    });
    Ok(Vec::from_iter(names).join("\n"))
}

/// List Kubernetes objects of any kind, as a table.
#[tool(read, external)]
pub(crate) fn get(
    /// Such as `pods`, `deploy` or `deploy/web`. With none, the kinds are listed.
    kind: Option<String>,
    /// Default: the connection's. `*` is all.
    namespace: Option<String>,
    /// A label selector, such as `app=web,tier!=db`.
    labels: Option<String>,
    /// A field selector, such as `status.phase!=Running`.
    fields: Option<String>,
    /// More columns, such as nodes and images.
    wide: Option<bool>,
    /// Default 20.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let Some(kind) = kind.filter(|kind| !kind.trim().is_empty()) else { return all_kinds() };
    let target = Target::any(&kind, namespace)?;
    let mut request = target.api().get(&target.path()).header("accept", TABLE);
    if target.name.is_none() {
        request =
            request.maybe("labelSelector", labels).maybe("fieldSelector", fields).query("limit", limit(most));
    }
    let mut columns = Vec::new();
    let found = request.pages(limit(most), |_, page| {
        let next = Next::cursor("continue", page.text("/metadata/continue"));
        if page["kind"] == "Table" {
            columns = page.items("/columnDefinitions").to_vec();
            return (page.items("/rows").to_vec(), next);
        }
        // An extension's server need not make tables.
        columns = vec![json!({"name": "Name", "priority": 0})];
        let objects = if target.name.is_some() { std::slice::from_ref(page) } else { page.items("/items") };
        (objects.iter().map(|one| json!({"cells": [one["metadata"]["name"]], "object": one})).collect(), next)
    })?;
    let is_spread = target.kind.is_namespaced && target.namespace.is_none();
    let line = |namespace: String, cells: Vec<String>| {
        let shown =
            columns.iter().zip(cells).filter(|(column, _)| wide == Some(true) || column["priority"] == 0);
        Vec::from_iter(is_spread.then_some(namespace).into_iter().chain(shown.map(|(_, cell)| cell)))
            .join(" | ")
    };
    let rows = found.lines(&target.to_string(), |row| {
        let cells = row.items("/cells").iter().map(|cell| one_line(&cell.text(""), 400));
        line(row.line("/object/metadata/namespace"), cells.collect())
    });
    let head =
        line("NAMESPACE".to_owned(), columns.iter().map(|one| one.line("/name").to_uppercase()).collect());
    Ok(if found.items.is_empty() { rows } else { format!("{head}\n{rows}") })
}

fn time(event: &Value) -> String {
    let places = ["/series/lastObservedTime", "/lastTimestamp", "/eventTime", "/metadata/creationTimestamp"];
    places.into_iter().map(|place| event.text(place)).find(|time| !time.is_empty()).unwrap_or_default()
}

fn events(target: &Target, object: &Value) -> Result<String> {
    let path = target
        .namespace
        .as_ref()
        .map_or("/api/v1/events".to_owned(), |own| path!("/api/v1/namespaces/{}/events", own));
    // Not by its uid, as a kubelet gives its node's name for that.
    let name = object.text("/metadata/name").replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\=");
    let about = format!("involvedObject.kind={},involvedObject.name={name}", target.kind.name);
    let request = API.get(&path).query("fieldSelector", about).query("limit", EVENTS_READ / 2);
    let mut found = request.pages(EVENTS_READ, |_, page| {
        (page.items("/items").to_vec(), Next::cursor("continue", page.text("/metadata/continue")))
    })?;
    found.items.sort_by_cached_key(time);
    let earlier = found.items.len().saturating_sub(EVENTS_SHOWN);
    let mut lines = vec![match (found.items.len(), earlier > 0 || found.more) {
        (0, false) => "It has no events.".to_owned(),
        (_, false) => "Events:".to_owned(),
        (read, true) => format!("Events, the latest {} of {read} that were read:", read - earlier),
    }];
    lines.extend(found.items[earlier..].iter().map(|event| {
        let count = event["series"]["count"].as_u64().or(event["count"].as_u64()).filter(|count| *count > 1);
        let count = count.map(|count| format!(" ({count} times)")).unwrap_or_default();
        let message = one_line(&event.text("/message"), 600);
        format!("{} {} {}{count}: {message}", time(event), event.line("/type"), event.line("/reason"))
    }));
    Ok(lines.join("\n"))
}

/// Read one Kubernetes object, with its status and events.
#[tool(read, external)]
pub(crate) fn describe(
    /// KIND/NAME, such as `pod/web-1`.
    object: String,
    /// Default: the connection's.
    namespace: Option<String>,
) -> Result<String> {
    let target = Target::one(&object, namespace)?;
    let mut object = target.api().get(&target.path()).value()?;
    hide(&mut object, target.kind.is_secret());
    // Each is cut by itself, so that a long spec leaves room for the status.
    let fields = object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| format!("{name}: {}", clip(&value.text(""), MAX_FIELD_BYTES)));
    let events = events(&target, &object)
        .unwrap_or_else(|error| format!("Its events cannot be read. {}", error.message));
    Ok(Vec::from_iter(fields.chain([events])).join("\n"))
}
