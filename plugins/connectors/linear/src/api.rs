//! Queries, mutations and their refusals. The host sees every one as a read, so only this file keeps them apart.

use palisade_sdk::Result;
use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{Api, Cause, Fault, Fields, Found, Next, Reply, Request};
use palisade_sdk::system::now_ms;

const TITLE: &str = "Linear";
/// A query may cost 10,000 points, and each of these teams costs about 130 with its states.
const PAGE: usize = 50;

/// What a connection gives for the way on.
pub const PAGE_INFO: &str = "pageInfo { hasNextPage endCursor }";

/// The messages of an answer's errors.
pub fn complaints(answer: &Value) -> String {
    let said =
        answer.items("/errors").iter().map(|error| match error.text("/extensions/userPresentableMessage") {
            plain if plain.is_empty() => error.text("/message"),
            plain => plain,
        });
    Vec::from_iter(said).join(" ")
}

/// Until the last of the budgets that are spent is filled again.
fn wait_ms(reply: &Reply) -> Option<u64> {
    let number =
        |budget: &str, part: &str| reply.header(&format!("x-ratelimit-{budget}-{part}"))?.parse::<u64>().ok();
    let spent = ["requests", "endpoint-requests", "complexity"].into_iter();
    let resets = spent.filter(|budget| number(budget, "remaining") == Some(0));
    let reset = resets.filter_map(|budget| number(budget, "reset")).max();
    reset.filter(|_| reply.header("retry-after").is_none()).map(|time| time.saturating_sub(now_ms()))
}

/// The status says little: a missing thing can be a 200, and a rate limit is a 400.
fn fault(reply: &Reply) -> Option<Fault> {
    let answer = reply.json().unwrap_or_default();
    let Some(error) = answer.items("/errors").first() else { return reply.fault() };
    let kind = match error.text("/extensions/type") {
        kind if kind.is_empty() => error.text("/extensions/code").to_lowercase().replace('_', " "),
        kind => kind,
    };
    let cause = match kind.as_str() {
        _ if error.text("/message").starts_with("Entity not found") => Cause::Missing,
        "authentication error" => Cause::Credential,
        "forbidden" | "feature not accessible" | "usage limit exceeded" => Cause::Permission,
        "ratelimited" => Cause::Rate(wait_ms(reply)),
        "invalid input" | "user error" | "graphql error" => Cause::Invalid,
        "lock timeout" | "network error" => Cause::Busy,
        _ => Cause::of(reply.status).unwrap_or(Cause::Other),
    };
    Some(cause.saying(complaints(&answer)))
}

/// An answer with some data is no refusal: of several mutations, the others have been made.
fn fault_of_whole(reply: &Reply) -> Option<Fault> {
    let answer = reply.json().unwrap_or_default();
    let has_data = answer["data"].as_object().is_some_and(|data| data.values().any(|part| !part.is_null()));
    if has_data { None } else { fault(reply) }
}

/// A failure of Linear's own can come with the status 200, where the SDK would take it for a plain refusal.
fn fault_of_mutation(reply: &Reply) -> Option<Fault> {
    let mut fault = fault(reply)?;
    if reply.status < 500 && matches!(fault.cause, Cause::Other | Cause::Busy) {
        fault.said =
            format!("{}. The change may have been made all the same", fault.said.trim_end_matches('.'));
    }
    Some(fault)
}

fn request(fault: fn(&Reply) -> Option<Fault>, body: Value) -> Request {
    Api { fault, ..Api::new(TITLE) }.post("/graphql", body)
}

/// The data of a query.
pub fn query(document: &str, variables: Value) -> Result<Value> {
    let answer = request(fault, json!({"query": document, "variables": variables})).reads().value()?;
    Ok(answer["data"].clone())
}

/// The nodes of the connection at a pointer. The query takes `$first` and `$after`, and selects [`PAGE_INFO`].
pub fn list(document: &str, mut variables: Value, pointer: &str, most: usize) -> Result<Found> {
    variables["first"] = most.min(PAGE).into();
    request(fault, json!({"query": document, "variables": variables})).reads().pages(most, |_, answer| {
        let page = answer["data"].pointer(pointer).unwrap_or(&Value::Null);
        let next = match &page["pageInfo"] {
            about if about["hasNextPage"] == true => {
                Next::Field("/variables/after", about["endCursor"].clone())
            }
            _ => Next::End,
        };
        (page.items("/nodes").to_vec(), next)
    })
}

/// The payload of a mutation, which is its field `made`, after the user has been shown the change.
pub fn mutate(document: &str, variables: Value, change: String) -> Result<Value> {
    let answer = request(fault_of_mutation, json!({"query": document, "variables": variables}))
        .change(change)
        .value()?;
    match &answer["data"]["made"] {
        payload if payload["success"] == true => Ok(payload.clone()),
        _ => Err(Cause::Other.saying("it reports no success").error(TITLE)),
    }
}

/// The whole answer to a request that the model has written. With no change to show, it must only read.
pub fn general(body: Value, change: Option<String>) -> Result<Value> {
    let request = request(fault_of_whole, body);
    match change {
        None => request.reads().value(),
        // An error in a field that cannot be null empties the data of the mutations before it too.
        Some(change) => request.change(change).value().map_err(|mut error| {
            if error.is_any(&[Cause::Missing, Cause::Invalid, Cause::Permission, Cause::Other]) {
                error.message += " If there were several mutations, those before it may have been made.";
            }
            error
        }),
    }
}
