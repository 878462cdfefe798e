//! Removes what is old and either has been seen or can be made again.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use palisade_automation::Inbox;
use palisade_queue::Actor;
use serde_json::{Map, Value};

use super::facts::{counted, section};
use super::steps::ago;
use crate::wiring::Setting;
use crate::{session, task};

/// Whether no file in it has been read or written since. A folder's own times change when it is only listed.
fn is_stale(path: &Path, since: SystemTime) -> io::Result<bool> {
    for entry in walkdir::WalkDir::new(path).follow_root_links(false) {
        let found = entry?.metadata()?;
        if found.modified()? >= since || found.is_file() && found.accessed()? >= since {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Not the packages that commands have fetched, nor models, which a machine with no network cannot get back.
fn caches(cache: &Path, since: Timestamp) -> Result<usize> {
    let (since, mut count) = (SystemTime::try_from(since)?, 0);
    for folder in ["code", "index"].map(|name| cache.join(name)) {
        let mut sweep = || {
            for entry in folder.read_dir()? {
                let (path, kind) = entry.and_then(|entry| Ok((entry.path(), entry.file_type()?)))?;
                if is_stale(&path, since)? {
                    if kind.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }?;
                    count += 1;
                }
            }
            io::Result::Ok(())
        };
        match sweep() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            swept => swept.with_context(|| format!("cannot clean {}", folder.display()))?,
        }
    }
    Ok(count)
}

async fn tasks(setting: &Setting, before: Timestamp) -> Result<usize> {
    let age = Timestamp::now().duration_since(before).unsigned_abs();
    Ok(task::open(setting)?.prune(age, &Actor::local("automation")).await?)
}

pub(super) async fn run(setting: &Setting, options: &Map<String, Value>) -> Result<String> {
    let (project, days) = (setting.project()?, |name| ago(options, name, 24));
    let (inbox_age, task_age, cache_age) = (days("inbox_days")?, days("task_days")?, days("cache_days")?);
    let sessions = project.sessions()?.len();
    let mut failures = setting
        .config
        .retention_days
        .map(|days| session::expire(&setting.home.data, days))
        .unwrap_or_default();
    let counts = [
        ("inbox item", inbox_age.map_or(Ok(0), |before| Ok(Inbox::of(&project).expire(before)?))),
        ("task", if let Some(before) = task_age { tasks(setting, before).await } else { Ok(0) }),
        ("session", Ok(sessions.saturating_sub(project.sessions()?.len()))),
        ("stale cache", cache_age.map_or(Ok(0), |since| caches(&setting.home.cache, since))),
    ];
    let mut removed = Vec::new();
    for (noun, count) in counts {
        match count {
            Ok(count) => removed.extend((count > 0).then(|| counted(count, noun))),
            Err(error) => failures.push(format!("{error:#}")),
        }
    }
    let title = if removed.is_empty() {
        "Nothing to remove".to_owned()
    } else {
        format!("Removed {}", removed.join(", "))
    };
    ensure!(failures.is_empty(), "{title}{}", section("Failed", &failures));
    Ok(title)
}
