//! GitHub and GitHub Enterprise Server, by the REST API.

mod api;
mod changes;
mod ci;
mod lists;
mod reading;
mod target;

use palisade_sdk::serde_json::{Map, Value};
use palisade_sdk::service::{Cause, Fields, reconnect};
use palisade_sdk::{Error, ErrorKind, Result, plugin, tool};

use api::api;
use changes::{comment, open_issue, open_pull, review};
use ci::checks;
use lists::{assigned, search};
use reading::{diff, issue, pull};

plugin!(
    name: "github",
    tools: [check, search, assigned, issue, pull, diff, checks, comment, review, open_pull, open_issue, request],
    capabilities: [http, service(form = include_str!("../form.toml"))]
);

/// Test the connection.
#[tool(read, external, unlisted)]
fn check() -> Result<String> {
    match api()?.get("/user").send() {
        Ok(reply) => {
            let login = reply.json()?.line("/login");
            if login.is_empty() { Err(no_api()) } else { Ok(format!("Signed in as {login}.")) }
        }
        // An app's token, as in a workflow, is no user's.
        Err(error) if error.is(Cause::Permission) => {
            let own =
                api()?.get("/installation/repositories").query("per_page", 1).value().map_err(|_| error)?;
            Ok(format!("Signed in as an app. Its repositories: {}.", own.text("/total_count")))
        }
        Err(error) if error.kind == ErrorKind::NotFound => Err(no_api()),
        Err(error) => Err(error),
    }
}

fn no_api() -> Error {
    Error::invalid(format!(
        "GitHub's API is not there. Give {} the server's address, with no repository in it.",
        reconnect()
    ))
}

/// Any other request to GitHub's REST API.
#[tool(read, write, external)]
fn request(
    /// From its first `/`, escaped as in an address.
    path: String,
    /// Default GET.
    method: Option<String>,
    /// The query's parameters.
    query: Option<Map<String, Value>>,
    /// Sent as JSON.
    body: Option<Map<String, Value>>,
    /// Keeps only the fields with these names, at any depth.
    fields: Option<Vec<String>>,
    /// Gets a file's text in place of its base64.
    raw: Option<bool>,
) -> Result<String> {
    let path = path.strip_prefix(api::PREFIX).filter(|rest| rest.starts_with('/')).unwrap_or(&path);
    let mut request = api()?.general(method.as_deref(), path, query, body)?;
    if raw == Some(true) {
        request = request.header("accept", "application/vnd.github.raw+json");
    }
    let (reply, fields) = (request.send()?, fields.unwrap_or_default());
    // Whatever is not a file comes as plain JSON all the same, and can hold credentials.
    let kind = reply.header("content-type").unwrap_or_default();
    if fields.is_empty() && kind.starts_with("application/vnd.github") && kind.contains(".raw") {
        return Ok(palisade_forge::file(&reply));
    }
    Ok(reply.concealed(palisade_forge::is_credential).shown(&fields))
}
