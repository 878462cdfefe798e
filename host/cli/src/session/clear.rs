//! Frees space, in every project: `retention_days`, and `palisade clear`.

use std::collections::HashSet;
use std::num::NonZeroU16;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use palisade_store::Project;

use super::Kept;
use super::kept::inside;
use crate::draw::print;
use crate::home::Home;
use crate::repl::agree;
use crate::status::Status;

#[derive(clap::Args)]
pub(crate) struct Clearing {
    what: Extent,
    /// Agree without being asked
    #[arg(long, short)]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Extent {
    /// Compiled plugins, indexes, and the packages that commands have fetched
    Cache,
    /// Those, and every project's sessions, journals, tasks, inbox, automations, approvals, trust and local notes, and your plugins and skills
    All,
}

fn projects(data: &Path) -> Result<Vec<Project>> {
    let folders = inside(&data.join(Project::FOLDER))?;
    Ok(folders
        .iter()
        .filter(|path| path.is_dir())
        .filter_map(|path| Some(Project::named(data, path.file_name()?)))
        .collect())
}

/// Deletes the sessions that have no name and no changes that wait, are not open, and have not been used for so long. Returns what failed.
pub(crate) fn expire(data: &Path, days: NonZeroU16) -> Vec<String> {
    let unused = SignedDuration::from_hours(24 * i64::from(days.get()));
    let oldest = Timestamp::now() - unused;
    let expire = |project: &Project| {
        let kept = Kept(project);
        let (names, mut any) = (kept.names()?, false);
        for id in project.sessions()? {
            if !names.contains_key(&id.to_string())
                && !crate::review::waits(project, &id)
                && kept.used(&id).is_ok_and(|used| used < oldest)
                && let Some(_held) = kept.hold(&id)?
            {
                kept.forget(&id)?;
                any = true;
            }
        }
        if any { kept.sweep() } else { Ok(()) }
    };
    // Those of `tool call`, and of sessions that are gone. A further folder's belong to another project's.
    let expire_journals = |projects: &[Project]| {
        let sessions = projects.iter().map(Project::sessions).collect::<Result<Vec<_>, _>>()?;
        let sessions: HashSet<_> = sessions.iter().flatten().map(ToString::to_string).collect();
        for project in projects {
            if palisade_undo::expire(project, unused.unsigned_abs(), |session| sessions.contains(session))? {
                palisade_undo::sweep(project)?;
            }
        }
        Ok(())
    };
    let failures = match projects(data) {
        Ok(projects) => projects
            .iter()
            .map(expire)
            .chain(std::iter::once_with(|| expire_journals(&projects)))
            .filter_map(Result::err)
            .collect(),
        Err(error) => vec![error],
    };
    failures.iter().map(|error| format!("Some old sessions are not deleted: {error:#}")).collect()
}

/// The config and the keys stay. So does the audit log, which is the administrator's record too.
pub(crate) fn clear(Clearing { what, yes }: Clearing) -> Result<Status> {
    let home = Home::find()?;
    if what == Extent::All {
        agree(
            "Delete every project's sessions, journals, tasks, inbox, approvals and local notes, and your installed plugins and skills?",
            yes,
        )?;
    }
    let mut held = Vec::new();
    for project in projects(&home.data)? {
        held.push(
            palisade_queue::hold_still(&project)?.context(
                "tasks are running; wait for them or cancel them, and stop every `palisade worker`",
            )?,
        );
    }
    for project in projects(&home.data)? {
        for id in project.sessions()? {
            Kept(&project)
                .hold(&id)?
                .with_context(|| format!("the session {id} is open; close every Palisade first"))?;
        }
    }
    let mut doomed =
        Vec::from(["code", "index", "packages", "health.json"].map(|name| home.cache.join(name)));
    if what == Extent::All {
        doomed.push(home.cache.join(palisade_queue::WORKTREES));
        // By name, as PALISADE_HOME can be a folder whose `data` holds other things too.
        doomed.extend(
            [
                Project::FOLDER,
                "plugins",
                "skills",
                "state",
                "memory",
                "mcp",
                "edits",
                "palisade.log",
                "palisade.log.1",
            ]
            .map(|name| home.data.join(name)),
        );
    }
    for path in doomed {
        palisade_queue::remove_tree(&path)?;
    }
    print(match what {
        Extent::Cache => "The caches are empty.",
        Extent::All => "All is deleted but your config, your own notes, your keys and the audit log.",
    })?;
    Ok(Status::Done)
}
