//! The audit log: every process's chain, merged by time. It is the owner's.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use axum::Json;
use axum::extract::Query;
use jiff::{SignedDuration, Timestamp};
use palisade_store::Audit;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::command::failure;
use super::guard::Owner;
use super::sessions::page_size;
use crate::error::{Error, Result};

/// A file's time can lag behind that of its last record by this much.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(2);

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(read_audit)).routes(routes!(verify_audit))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before.
    before: Option<String>,
    /// The default is 100.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
}

/// As `palisade audit show --json` has it.
#[derive(Serialize, Deserialize, ToSchema)]
struct AuditRecord {
    time: Timestamp,
    #[serde(flatten)]
    more: BTreeMap<String, Value>,
}

#[derive(Serialize, ToSchema)]
struct AuditPage {
    /// The newest first. Lines that cannot be read are left out, and the verification names them.
    records: Vec<AuditRecord>,
    /// Unless these are the oldest.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Verification {
    whole: bool,
    chains: usize,
    problems: Vec<String>,
}

/// A record's time, file and line.
type Cursor = (Timestamp, String, usize);

fn cursor(text: &str) -> Option<Cursor> {
    let ((time, rest), line) =
        text.rsplit_once('_').and_then(|(rest, line)| Some((rest.split_once('_')?, line)))?;
    Some((time.parse().ok()?, rest.to_owned(), line.parse().ok()?))
}

/// Each line starts with its time, so most need no parsing.
fn time_of(line: &[u8]) -> Option<Timestamp> {
    let time = line.strip_prefix(br#"{"time":""#)?.split(|&byte| byte == b'"').next()?;
    str::from_utf8(time).ok()?.parse().ok()
}

fn page(data: &Path, before: Option<Cursor>, limit: usize) -> Result<AuditPage> {
    let mut files = Vec::new();
    for path in Audit::chains(data)?.into_iter().flatten() {
        let written = Timestamp::try_from(path.metadata()?.modified()?).ok();
        let written = written.and_then(|time| time.checked_add(CLOCK_SLACK).ok()).unwrap_or(Timestamp::MAX);
        files.push((written, path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path));
    }
    // A chain's name starts with when it began.
    let latest = before.as_ref().map(|(time, ..)| time.strftime("%Y%m%d-%H%M%S~").to_string());
    files.retain(|(_, name, _)| latest.as_ref().is_none_or(|latest| name < latest));
    files.sort();
    // One more than is asked for shows whether there is a next page.
    let mut found = BTreeMap::<Cursor, AuditRecord>::new();
    let oldest = |found: &BTreeMap<Cursor, _>| {
        found.keys().next().filter(|_| found.len() > limit).map(|oldest| oldest.0)
    };
    for (written, name, path) in files.into_iter().rev() {
        if oldest(&found).is_some_and(|oldest| written < oldest) {
            break;
        }
        let lines = palisade_store::lines(File::open(&path)?, &path).collect::<Result<Vec<_>, _>>()?;
        for (number, line) in lines.iter().enumerate().rev() {
            let Some(at) = time_of(line).map(|time| (time, name.clone(), number)) else { continue };
            if oldest(&found).is_some_and(|oldest| at.0 < oldest) {
                break;
            } else if before.as_ref().is_none_or(|before| at < *before)
                && let Ok(record) = serde_json::from_slice::<AuditRecord>(line)
                && !record.more.contains_key("end")
            {
                found.insert(at, record);
                if found.len() > limit + 1 {
                    found.pop_first();
                }
            }
        }
    }
    let has_more = found.len() > limit && found.pop_first().is_some();
    let next =
        found.keys().next().filter(|_| has_more).map(|(time, file, line)| format!("{time}_{file}_{line}"));
    Ok(AuditPage { records: found.into_values().rev().collect(), next })
}

/// Get a page of the audit log
#[utoipa::path(get, path = "/api/audit", params(Paging), responses((status = 200, body = AuditPage)))]
async fn read_audit(
    Owner(caller): Owner,
    Query(Paging { before, limit }): Query<Paging>,
) -> Result<Json<AuditPage>> {
    let unfit = || Error::Invalid("`before` must be the `next` of a page".to_owned());
    let (before, limit) =
        (before.map(|text| cursor(&text).ok_or_else(unfit)).transpose()?, page_size(limit, 100)?);
    caller.audit(json!({})).await?;
    caller.blocking(move |server, _| page(&server.setup.data, before, limit)).await.map(Json)
}

/// Check that no record has been changed, removed or moved
#[utoipa::path(get, path = "/api/audit/verification", responses((status = 200, body = Verification)))]
async fn verify_audit(Owner(caller): Owner) -> Result<Json<Verification>> {
    caller.audit(json!({})).await?;
    let finished = caller.server.attempt(&["audit", "verify"], &[], "").await?;
    let problems = match finished.status {
        Some(0) => Vec::new(),
        Some(1) if !finished.stdout.is_empty() => finished.stdout.lines().map(str::to_owned).collect(),
        _ => return Err(failure(finished)),
    };
    let chains = caller.blocking(|server, _| Ok(Audit::chains(&server.setup.data)?.len())).await?;
    Ok(Json(Verification { whole: problems.is_empty(), chains, problems }))
}
