//! Removes what no snapshot and no log needs any more, and the oldest contents beyond the limit.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use palisade_store::{Error, Journal, Log, Project, Result, SessionId};

use crate::objects::Objects;
use crate::record::{self, inside, remove};
use crate::snapshot::{self, Picture};
use crate::{Folder, bytes};

pub(crate) const DAY: Duration = Duration::from_secs(24 * 3600);

/// Removes a session's logs of changes. [`sweep`] then frees the contents.
pub fn forget(project: &Project, session: &SessionId) -> Result<()> {
    let session = session.to_string();
    record::logs(project)?.iter().filter(|(owner, _)| *owner == session).try_for_each(|(_, log)| remove(log))
}

/// Removes the contents that nothing refers to. With the last log, idle snapshots go too.
pub fn sweep(project: &Project) -> Result<()> {
    collect(project, u64::MAX, true)
}

/// Removes the snapshots, and the logs of sessions that are not `spared`, that nobody has open or
/// has written for so long. Returns whether there were any.
pub fn expire(project: &Project, unused: Duration, spared: impl Fn(&str) -> bool) -> Result<bool> {
    let logs = record::logs(project)?.into_iter().filter(|(session, _)| !spared(session)).map(|(_, log)| log);
    let all = logs.chain(inside(&snapshot::folder(project))?);
    let old: Vec<_> = all.filter(|log| age(log).is_some_and(|age| age > unused) && is_idle(log)).collect();
    old.iter().try_for_each(|log| remove(log)).map(|()| !old.is_empty())
}

/// Sweeps, down to the folder's limit, if the last time was at least so long ago.
pub(crate) fn tidy(folder: &Folder, interval: Duration) {
    let marker = folder.project.journal_path().join("swept");
    let tidy = || match age(&marker) {
        Some(age) if age < interval => Ok(()),
        None if !interval.is_zero() => palisade_store::replace_file(&marker, b""),
        _ => collect(&folder.project, bytes(folder.settings.max_history_mb), false)
            .and_then(|()| palisade_store::replace_file(&marker, b"")),
    };
    tidy().unwrap_or_else(|error| {
        tracing::warn!("old contents are not removed: {}", palisade_runtime::causes(&error))
    });
}

fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

fn is_idle(log: &Path) -> bool {
    std::fs::File::options()
        .read(true)
        .append(true)
        .open(log)
        .is_ok_and(|file| palisade_platform::fs::try_lock(&file).is_ok())
}

/// `None` for a log whose first line is lost. Nothing can be restored from that.
fn readable<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(Error::Foreign { .. }) => Ok(None),
        read => read.map(Some),
    }
}

fn collect(project: &Project, mut room: u64, thorough: bool) -> Result<()> {
    if !project.journal_path().exists() {
        return Ok(());
    }
    let (_paused, objects) = (Journal::pause(&project.journal_path())?, Objects::of(project));
    let (logs, mut replaced, mut needed) = (record::logs(project)?, Vec::new(), HashSet::new());
    for (session, log) in &logs {
        for record in readable(record::read(session, log))?.into_iter().flat_map(|contents| contents.records)
        {
            replaced.extend(
                record
                    .changes
                    .iter()
                    .filter_map(|change| Some((record.time, change.before.as_ref()?.digest()?.clone()))),
            );
        }
    }
    for log in inside(&snapshot::folder(project))? {
        let Some(contents) = readable(Log::read(log.clone(), snapshot::FORMAT))? else { continue };
        let picture = Picture::of(contents.records);
        if thorough && logs.is_empty() && is_idle(&log) && picture.running.is_none() {
            remove(&log)?;
        } else {
            needed
                .extend(picture.files.values().filter_map(|known| Some(objects.path(known.entry.digest()?))));
        }
    }
    replaced.sort();
    for object in replaced.iter().rev().map(|(_, digest)| objects.path(digest)) {
        if !needed.contains(&object) {
            let Some(left) = room.checked_sub(object.metadata().map_or(0, |saved| saved.len())) else {
                break;
            };
            room = left;
            needed.insert(object);
        }
    }
    inside(&objects.0)?
        .iter()
        .filter(|object| !needed.contains(*object))
        .try_for_each(|object| remove(object))
}
