//! A commit's checks, and why those that have failed did.

use std::collections::BTreeMap;

use palisade_forge::log::{MAX_JOBS, excerpt};
use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Cause, Fields, Found, Request, clip};
use palisade_sdk::{Error, Result, path, tool};

use crate::api::{api, list};
use crate::target::{Repo, Thing, thing, unclear};

const EXAMPLE: &str = "owner/repo#12 or owner/repo@branch";
const MAX_CHECKS: usize = 500;
const MAX_RUNS: usize = 20;
const MAX_LISTED_BYTES: usize = 12_000;
const MAX_NOTES: usize = 10;
const MAX_SUMMARY_BYTES: usize = 3_000;

/// Of a check run, a job or a commit status.
fn outcome(check: &Value) -> String {
    let known = ["/conclusion", "/status", "/state"].map(|field| check.line(field));
    known.into_iter().find(|one| !one.is_empty()).unwrap_or_default()
}

fn has_failed(check: &Value) -> bool {
    matches!(outcome(check).as_str(), "failure" | "timed_out" | "startup_failure")
}

fn jobs(repo: &Repo, run: &str) -> Result<Found> {
    list(api()?.get(&repo.at(&path!("/actions/runs/{}/jobs", run))), "/jobs", MAX_CHECKS)
}

/// Check runs, or else the jobs of Actions, and then commit statuses. What cannot be read goes to `gaps`.
fn of_commit(repo: &Repo, sha: &str, gaps: &mut Vec<String>) -> Result<Found> {
    let mut found =
        match list(api()?.get(&repo.at(&path!("/commits/{}/check-runs", sha))), "/check_runs", MAX_CHECKS) {
            // A fine-grained token may not read checks, but it can read Actions.
            Err(error) if error.is(Cause::Permission) => {
                let runs = list(
                    api()?.get(&repo.at("/actions/runs")).query("head_sha", sha),
                    "/workflow_runs",
                    MAX_RUNS,
                )?;
                let mut all = Found { items: Vec::new(), more: runs.more };
                for run in &runs.items {
                    let own = jobs(repo, &run.text("/id"))?;
                    all.items.extend(own.items);
                    all.more |= own.more;
                }
                gaps.push(
                    "[The token may not read checks, so those of other apps than Actions are missing.]"
                        .to_owned(),
                );
                all
            }
            other => other?,
        };
    match list(api()?.get(&repo.at(&path!("/commits/{}/status", sha))), "/statuses", MAX_CHECKS) {
        Err(error) if error.is(Cause::Permission) => {
            gaps.push("[The token may not read commit statuses.]".to_owned())
        }
        other => {
            let statuses = other?;
            found.items.extend(statuses.items);
            found.more |= statuses.more;
        }
    }
    Ok(found)
}

/// How many have each outcome, and a line for each that has not passed.
fn overview(found: &Found) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    found.items.iter().for_each(|check| *counts.entry(outcome(check)).or_default() += 1);
    let counts = Vec::from_iter(counts.iter().map(|(outcome, count)| format!("{count} {outcome}")));
    let mut lines = vec![if counts.is_empty() { "no checks".to_owned() } else { counts.join(", ") }];
    for check in
        found.items.iter().filter(|one| !matches!(outcome(one).as_str(), "success" | "skipped" | "neutral"))
    {
        let words =
            ["/name", "/context", "/description", "/html_url", "/target_url"].map(|field| check.line(field));
        lines.push(format!(
            "[{}] {}",
            outcome(check),
            Vec::from_iter(words.into_iter().filter(|one| !one.is_empty())).join(" ")
        ));
    }
    lines.extend(found.more.then(|| "[There are more checks.]".to_owned()));
    clip(&lines.join("\n"), MAX_LISTED_BYTES)
}

/// What an app has reported itself.
fn report(repo: &Repo, check: &Value) -> Result<String> {
    let summary = clip(&check.text("/output/summary"), MAX_SUMMARY_BYTES);
    let mut parts = vec![check.line("/output/title"), summary];
    if check["output"]["annotations_count"].as_u64().is_some_and(|count| count > 0) {
        let notes = list(
            api()?.get(&repo.at(&path!("/check-runs/{}/annotations", check.text("/id")))),
            "",
            MAX_NOTES,
        )?;
        parts.push(notes.lines("annotations", |one| {
            format!("{}:{} {}", one.line("/path"), one.text("/start_line"), one.line("/message"))
        }));
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("\n"))
}

fn log(repo: &Repo, job: &Value, among: usize, find: Option<&str>) -> Result<String> {
    // A redirect is followed without the token, so a renamed repository is asked by its present name.
    let address = job.text("/url");
    let present = address.split_once("/repos/").map(|(_, rest)| Vec::from_iter(rest.split('/').take(2)));
    let root = match present.as_deref() {
        Some([owner, name]) => path!("/repos/{}/{}", owner, name),
        _ => repo.at(""),
    };
    let reply = api()?.get(&(root + &path!("/actions/jobs/{}/logs", job.text("/id")))).follow().send()?;
    Ok(excerpt(&reply.body, among, find))
}

/// A log that has expired or is out of reach does not hide the other checks.
fn reason(repo: &Repo, check: &Value, among: usize, find: Option<&str>) -> String {
    let unread = |error: Error| format!("[This cannot be read. {}]", error.message);
    let is_job = check["run_id"].is_number() || check["app"]["slug"] == "github-actions";
    let text = match is_job.then(|| log(repo, check, among, find)) {
        Some(Ok(log)) => log,
        Some(Err(error)) => format!("{}\n{}", unread(error), report(repo, check).unwrap_or_else(unread)),
        None => report(repo, check).unwrap_or_else(unread),
    };
    format!("=== {}\n{text}", check.line("/name")).trim_end().to_owned()
}

/// Show GitHub's checks of a pull request or a branch, with the logs of those that have failed.
#[tool(read, external)]
pub fn checks(
    /// `owner/repo#12`, `owner/repo@branch`, or the web address of a run or of one job.
    id: String,
    /// Shows the parts of the logs that have this text, in place of the failing step.
    find: Option<String>,
) -> Result<String> {
    let (repo, thing) = thing(&id, EXAMPLE)?;
    let mut gaps = Vec::new();
    let mut commit = |request: Request, pointer| {
        let sha = request.value()?.text(pointer);
        Ok::<_, Error>((format!("Commit {sha}"), of_commit(&repo, &sha, &mut gaps)?))
    };
    let (subject, found) = match thing {
        Thing::Number(number) => commit(api()?.get(&repo.at(&format!("/pulls/{number}"))), "/head/sha")?,
        Thing::Revision(name) => {
            commit(api()?.get(&repo.at(&path!("/commits/{}", name))).query("per_page", 1), "/sha")?
        }
        Thing::Run(run) => (format!("Run {run}"), jobs(&repo, &run.to_string())?),
        Thing::Job(job) => {
            let job = api()?.get(&repo.at(&format!("/actions/jobs/{job}"))).value()?;
            return Ok(format!(
                "[{}] {}\n{}",
                outcome(&job),
                job.line("/name"),
                log(&repo, &job, 1, find.as_deref())?
            ));
        }
        Thing::Whole => return Err(unclear(EXAMPLE)),
    };
    // A commit status has no more to say than its line.
    let failed = Vec::from_iter(found.items.iter().filter(|one| one["name"].is_string() && has_failed(one)));
    let among = failed.len().min(MAX_JOBS);
    let mut parts = vec![format!("{subject}: {}", overview(&found))];
    parts.extend(failed[..among].iter().map(|check| reason(&repo, check, among, find.as_deref())));
    parts.extend(
        (failed.len() > among).then(|| "[For another job's log, give its address as `id`.]".to_owned()),
    );
    parts.extend(gaps);
    Ok(parts.join("\n\n"))
}
