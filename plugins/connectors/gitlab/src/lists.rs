//! Finding issues, merge requests and code.

use palisade_sdk::schemars::JsonSchema;
use palisade_sdk::serde::Deserialize;
use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Fields, limit};
use palisade_sdk::{Error, Result, tool};

use crate::api::{api, list};
use crate::target;

const MAX_ASSIGNED: usize = 100;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(crate = "palisade_sdk::serde", rename_all = "snake_case")]
#[schemars(crate = "palisade_sdk::schemars")]
pub enum Kind {
    Issues,
    MergeRequests,
    Code,
}

/// `group/project#12 [opened] Title`.
pub fn headline(one: &Value) -> String {
    format!("{} [{}] {}", one.text("/references/full"), one.line("/state"), one.line("/title"))
}

fn hit(one: &Value) -> String {
    let labels = Some(one.each("/labels", "")).filter(|all| !all.is_empty()).map(|all| format!("; {all}"));
    let (author, day) = (one.line("/author/username"), one.day("/updated_at"));
    format!("{} ({author}, updated {day}{})", headline(one), labels.unwrap_or_default())
}

/// Search GitLab's issues, merge requests or code.
#[tool(read, external)]
pub fn search(
    /// Words in the title or the description, or in the code.
    query: Option<String>,
    /// Default issues.
    kind: Option<Kind>,
    /// `group/project`, or its git remote. Default all.
    project: Option<String>,
    /// opened, closed or merged. Default any.
    state: Option<String>,
    /// Only those that have them all.
    labels: Option<Vec<String>>,
    /// The username of a merge request's reviewer.
    reviewer: Option<String>,
    /// Default 20.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let root = project.map(|text| target::project(&text)).transpose()?.map(|project| project.at(""));
    let kind = kind.unwrap_or(if reviewer.is_some() { Kind::MergeRequests } else { Kind::Issues });
    if reviewer.is_some() && kind != Kind::MergeRequests {
        return Err(Error::invalid("Only merge requests have a `reviewer`."));
    }
    let (path, things) = match kind {
        Kind::Issues => ("/issues", "issues"),
        Kind::MergeRequests => ("/merge_requests", "merge requests"),
        Kind::Code => {
            let (root, query) = root
                .zip(query)
                .ok_or_else(|| Error::invalid("To search code, give a `project` and a `query`."))?;
            let found = list(
                api()?.get(&(root + "/search")).query("scope", "blobs").query("search", query),
                limit(most),
            )?;
            return Ok(found.lines("lines", |one| {
                format!("{}:{} {}", one.line("/path"), one.text("/startline"), one.line("/data"))
            }));
        }
    };
    let state = state
        .map(|state| state.to_lowercase())
        .map(|state| if state == "open" { "opened".to_owned() } else { state });
    // Outside a project, GitLab would list only what the user has written.
    let request =
        api()?.get(&(root.unwrap_or_default() + path)).query("scope", "all").query("order_by", "updated_at");
    let request = request.maybe("search", query).maybe("state", state).maybe("reviewer_username", reviewer);
    Ok(list(request.maybe("labels", labels.map(|all| all.join(","))), limit(most))?.lines(things, hit))
}

/// List the open GitLab issues that are assigned to the user.
#[tool(read, external)]
pub fn assigned() -> Result<String> {
    let request = api()?.get("/issues").query("scope", "assigned_to_me").query("state", "opened");
    Ok(list(request.query("order_by", "updated_at"), MAX_ASSIGNED)?.lines("issues", headline))
}
