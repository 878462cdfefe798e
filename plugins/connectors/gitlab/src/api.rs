//! Where GitLab's API is, and how it refuses and pages.

use palisade_sdk::service::{Api, Cause, Fault, Fields, Found, Next, Reply, Request, required};
use palisade_sdk::{ErrorKind, Result};

pub const PREFIX: &str = "/api/v4";
const TITLE: &str = "GitLab";

/// The address that people see in their browsers.
pub fn site() -> Result<String> {
    Ok(required("address")?.trim_end_matches(PREFIX).to_owned())
}

pub fn api() -> Result<Api> {
    let prefix = if required("address")?.ends_with(PREFIX) { "" } else { PREFIX };
    Ok(Api { prefix, fault, ..Api::new(TITLE) })
}

fn fault(reply: &Reply) -> Option<Fault> {
    let Fault { cause, said } = reply.fault()?;
    // Its messages often start with the status too.
    let status = format!("{} ", reply.status);
    let mut said =
        said.strip_prefix(&status).filter(|rest| rest.starts_with(&status)).unwrap_or(&said).to_owned();
    let body = reply.json().unwrap_or_default();
    if body["error"] == "insufficient_scope" {
        said = format!("it needs one of the scopes {}", body.line("/scope"));
    }
    Some(if reply.status == 408 { Cause::Slow } else { cause }.saying(said))
}

/// Sends a change. GitLab answers 401 also to a known user who may not approve or merge, so it asks who that is.
pub fn write(request: &Request) -> Result<Reply> {
    match request.send() {
        Err(error) if error.kind == ErrorKind::Unauthenticated && api()?.get("/user").send().is_ok() => {
            Err(Cause::Permission.saying("this user may not do that, or has done it already").error(TITLE))
        }
        other => other,
    }
}

/// Up to so many of a list's items.
pub fn list(request: Request, most: usize) -> Result<Found> {
    list_by(100, request, most)
}

/// The same, with up to so many on a page.
pub fn list_by(size: usize, request: Request, most: usize) -> Result<Found> {
    request.query("per_page", most.min(size)).pages(most, |reply, page| {
        (
            page.items("").to_vec(),
            Next::cursor("page", reply.header("x-next-page").unwrap_or_default().to_owned()),
        )
    })
}
