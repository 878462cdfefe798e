//! Notion's conventions: its version, refusals and lists, and how a database leads to its data source.

use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Api, Cause, Fault, Fields, Found, Next, Reply, Request};
use palisade_sdk::{Error, Result, path};

pub const API: Api =
    Api { prefix: "/v1", headers: &[("notion-version", "2025-09-03")], fault, reads, ..Api::new("Notion") };

/// The most that a page of a list holds.
pub const PAGE: usize = 100;

fn reads(method: &str, path: &str) -> bool {
    let parts = Vec::from_iter(path.split('/'));
    matches!(
        (method, &parts[..]),
        ("GET" | "HEAD", _) | ("POST", ["", "search"] | ["", "data_sources", _, "query"])
    )
}

fn fault(reply: &Reply) -> Option<Fault> {
    let mut fault = reply.fault()?;
    if reply.status == 529 {
        fault.cause = Cause::Busy;
    }
    Some(fault)
}

/// Whether the id may be that of another kind of thing. Ids do not show their kind.
pub fn is_other_kind(error: &Error) -> bool {
    error.is_any(&[Cause::Missing, Cause::Invalid])
}

/// The results of a list. `next` puts the cursor in the request.
pub fn list(request: Request, most: usize, next: fn(String) -> Next) -> Result<Found> {
    let mut is_cut = false;
    let mut found = request.pages(most, |_, page| {
        is_cut |= page["request_status"]["type"] == "incomplete";
        let next = if page["has_more"] == true { next(page.text("/next_cursor")) } else { Next::End };
        (page.items("/results").to_vec(), next)
    })?;
    found.more |= is_cut;
    Ok(found)
}

/// The data source with this id, or the only one of the database with it.
pub fn data_source(id: &str) -> Result<Value> {
    let get = |id: &str| API.get(&path!("/data_sources/{}", id)).value();
    match get(id) {
        Err(error) if is_other_kind(&error) => {}
        found => return found,
    }
    match API.get(&path!("/databases/{}", id)).value()?.items("/data_sources") {
        [only] => get(&only.text("/id")),
        all => {
            let all =
                Vec::from_iter(all.iter().map(|one| format!("{} {}", one.line("/id"), one.line("/name"))));
            let (count, all) = (all.len(), all.join(", "));
            Err(Error::invalid(format!(
                "The database has {count} data sources in reach. Give the id of one: {all}"
            )))
        }
    }
}

/// The open comments on a page or a block, oldest first.
pub fn comments(id: &str, most: usize) -> Result<Found> {
    let request = API.get("/comments").query("block_id", id).query("page_size", most.min(PAGE));
    list(request, most, |cursor| Next::cursor("start_cursor", cursor))
}
