//! Finding issues, pull requests and code.

use palisade_sdk::schemars::JsonSchema;
use palisade_sdk::serde::Deserialize;
use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Fields, Next, limit};
use palisade_sdk::{Result, tool};

use crate::api::api;
use crate::reading::{is_pull, state};

const MAX_ASSIGNED: usize = 100;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(crate = "palisade_sdk::serde", rename_all = "lowercase")]
#[schemars(crate = "palisade_sdk::schemars")]
pub enum Kind {
    Issues,
    Pulls,
    Code,
}

/// `owner/repo#12 [open] Title`.
pub fn headline(issue: &Value) -> String {
    let address = issue.text("/repository_url");
    let mut names = address.rsplit('/');
    let (name, owner) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    format!("{owner}/{name}#{} [{}] {}", issue.text("/number"), state(issue), issue.line("/title"))
}

fn hit(issue: &Value) -> String {
    let labels =
        Some(issue.each("/labels", "/name")).filter(|all| !all.is_empty()).map(|all| format!("; {all}"));
    let (author, day) = (issue.line("/user/login"), issue.day("/updated_at"));
    format!("{} ({author}, updated {day}{})", headline(issue), labels.unwrap_or_default())
}

fn code(file: &Value) -> String {
    let fragments =
        file.items("/text_matches").iter().take(2).map(|one| format!("\n  {}", one.line("/fragment")));
    format!("{} {}{}", file.line("/repository/full_name"), file.line("/path"), String::from_iter(fragments))
}

/// Search GitHub's issues, pull requests or code.
#[tool(read, external)]
pub fn search(
    /// In GitHub's syntax, such as `repo:owner/repo is:open timeout`.
    query: String,
    /// Default issues, or pulls if the query has `is:pr`.
    kind: Option<Kind>,
    /// Default 20.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let lower = query.to_ascii_lowercase();
    let has = |words: &[&str]| lower.split_whitespace().any(|word| words.contains(&word));
    let (has_pulls, has_issues) =
        (has(&["is:pr", "is:pull-request", "type:pr"]), has(&["is:issue", "type:issue"]));
    // With some tokens, GitHub refuses a query that does not say which it wants.
    let issues = |word| {
        api().map(|api| {
            api.get("/search/issues")
                .query("q", if has_pulls || has_issues { query.clone() } else { format!("{query} {word}") })
        })
    };
    let (request, things, line): (_, _, fn(&Value) -> String) = match kind {
        Some(Kind::Code) => {
            let request = api()?.get("/search/code").query("q", &query);
            (request.header("accept", "application/vnd.github.text-match+json"), "files", code)
        }
        _ if has_pulls => (issues("")?, "pull requests", hit),
        Some(Kind::Pulls) => (issues("is:pr")?, "pull requests", hit),
        Some(Kind::Issues) | None => (issues("is:issue")?, "issues", hit),
    };
    let mut is_partial = false;
    let found = request.query("per_page", limit(most).min(100)).pages(limit(most), |reply, page| {
        is_partial |= page["incomplete_results"] == true;
        (page.items("/items").to_vec(), Next::link(reply))
    })?;
    let warning =
        if is_partial { "\n[GitHub has stopped searching early, so some may be missing.]" } else { "" };
    Ok(found.lines(things, line) + warning)
}

/// List the open GitHub issues that are assigned to the user.
#[tool(read, external)]
pub fn assigned() -> Result<String> {
    let request =
        api()?.get("/issues").query("filter", "assigned").query("sort", "updated").query("per_page", 100);
    let found = request.pages(MAX_ASSIGNED, |reply, page| {
        (page.items("").iter().filter(|one| !is_pull(one)).cloned().collect(), Next::link(reply))
    })?;
    Ok(found.lines("issues", headline))
}
