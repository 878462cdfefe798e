//! Puts a task's diff in the user's files: all of it or none, and once.
//!
//! First the files' new contents are stored, then the record says that the task is applied, and only then are the
//! files written. So whoever finds those contents after a kill can tell from the record whether to write them.

use std::path::{Path, PathBuf};

use palisade_drive::Role;
use palisade_policy::Profile;
use palisade_undo::Landing;
use serde_json::json;

use crate::queue::conflict;
use crate::record::{MAX_DIFF_BYTES, Record, fresh_mark};
use crate::store::{self, Entry};
use crate::{Actor, Error, ErrorKind, FileChange, Queue, Result, State, Task};

const LOCK: &str = "apply.lock";
/// Before a task's id, where undo names a session.
const SESSION: &str = "task-";

fn check(record: &Record, again: bool) -> Result<()> {
    match record.task.state {
        State::Applied if !again => {
            Err(conflict(&record.task, "after an undo, or in another clone, apply it with --again"))
        }
        state if !state.has_ended() => Err(conflict(&record.task, "wait for its end")),
        _ if record.diff.is_none() => {
            Err(conflict(&record.task, "it has changed no file, so there is nothing to apply"))
        }
        _ => Ok(()),
    }
}

fn unwritten(id: &str, cause: impl std::fmt::Display) -> Error {
    ErrorKind::Conflict.because(format!(
        "the task {id} is not applied, and no file is changed: {cause}. Put that right and try again, or merge it \
         yourself: `palisade task diff {id} | git apply --3way`"
    ))
}

/// With the files that its diff has, whatever a worker has listed.
fn with_files(mut task: Task, touched: &[PathBuf]) -> Task {
    let listed = std::mem::take(&mut task.files);
    let file = |path: &PathBuf| {
        let path = path.to_string_lossy().into_owned();
        let found = listed.iter().find(|file| file.path == path).cloned();
        found.unwrap_or(FileChange { path, from: None, added: None, removed: None })
    };
    Task { files: touched.iter().map(file).collect(), ..task }
}

impl Queue {
    fn landing_place(&self) -> PathBuf {
        self.setup().folder.project.path(store::FOLDER).join("applying")
    }

    /// With `again`, one that has been applied is too. `palisade undo` takes it back. Its `files` are all that it has touched.
    pub async fn apply(&self, id: &str, again: bool, by: &Actor) -> Result<Task> {
        let setup = self.setup();
        if !by.roles.contains(&Role::Write) {
            return Err(ErrorKind::Refused.because("applying a task takes the write role"));
        } else if setup.wishes.profile == Some(Profile::Restricted) {
            return Err(ErrorKind::Refused
                .because("the restricted profile changes no file; apply it with --profile standard"));
        }
        let (store, found) = self.find(id).await?;
        let _held = self.lock(LOCK).await?;
        self.take_up().await?;
        let Entry { record, .. } = store.one(&found.record.task.id).await?;
        let Record { task: Task { id, base, round, .. }, diff, .. } = &*record;
        check(&record, again)?;

        let (checkout, patch) =
            (self.checkout().await?, store.kept(id, diff.as_ref(), MAX_DIFF_BYTES).await?);
        let touched = checkout.touched(&patch).await?;
        let paths = self.writable(&touched, &checkout.folder, id)?;
        let (mark, session) = (fresh_mark(), format!("{SESSION}{id}"));
        let begun = Landing::begin(
            setup.folder.clone(),
            &self.landing_place(),
            &paths,
            (&session, (*round).into(), &mark),
        );
        let mut landing = begun.map_err(|error| unwritten(id, Error::from(error)))?;
        let present = Vec::from_iter(landing.present().map(|path| checkout.folder.join(path)));
        let prepared = async {
            let merged = checkout.merge(base, &patch, &present).await?;
            Ok::<_, Error>(landing.aim(&merged.top().join(&checkout.folder))?)
        };
        if let Err(error) = prepared.await {
            return landing.clear().map_err(Error::from).and(Err(unwritten(id, error)));
        }

        self.audit(
            by,
            id,
            "apply",
            json!({"diff": diff, "files": Vec::from_iter(paths.iter().map(|path| path.to_string_lossy()))}),
        )?;
        let claim = |record: &mut Record| {
            if record.application.as_ref().is_some_and(|(other, _)| *other == mark) {
                return Ok(false);
            }
            check(record, again)?;
            if record.diff != *diff {
                return Err(conflict(&record.task, "its diff has just changed, so review it again"));
            }
            record.application = Some((mark.clone(), record.task.state));
            record.enter(State::Applied);
            Ok(true)
        };
        // If the server has not answered, the next command finds out from it which way to go.
        let applied = store.change(id, claim).await?;
        self.land(&landing, id).await.map(|()| with_files(applied.task.clone(), &touched))
    }

    /// The paths from the project's folder on, unless one is not for a task to write.
    fn writable(&self, paths: &[PathBuf], folder: &Path, id: &str) -> Result<Vec<PathBuf>> {
        let site = self.setup().host.site()?;
        let own = |path: &PathBuf| {
            let refused = |why: &str| {
                ErrorKind::Refused.because(format!(
                    "the task {id} is not applied: it changes {}, which {why}. `palisade task diff {id}` has the patch",
                    path.display()
                ))
            };
            let is_plain = path.components().all(|part| matches!(part, std::path::Component::Normal(_)));
            let inside =
                path.strip_prefix(folder).ok().filter(|inside| is_plain && inside.parent().is_some());
            let inside = inside.ok_or_else(|| refused("is outside this folder"))?;
            let whole = site.workspace.root().join(inside);
            if site.is_trigger(inside) {
                Err(refused("would run outside the sandbox"))
            } else if site.is_secret(inside)
                || site.workspace.reserved().iter().any(|own| whole.starts_with(own))
            {
                Err(refused("is closed to tools"))
            } else {
                Ok(inside.to_owned())
            }
        };
        paths.iter().map(own).collect()
    }

    /// If the files cannot be written, they and the record are left as they were.
    async fn land(&self, landing: &Landing, id: &str) -> Result<()> {
        let site = self.setup().host.site()?;
        let landed = landing.carry_out(|path| site.is_trigger(path));
        if landed.is_err() {
            let take_back = |record: &mut Record| {
                let own = record.application.take_if(|(mark, _)| mark == landing.name().1);
                let before = own.filter(|_| record.task.state == State::Applied).map(|(_, before)| before);
                record.task.state = before.unwrap_or(record.task.state);
                Ok(before.is_some())
            };
            self.store().await?.change(id, take_back).await?;
        }
        landing.clear()?;
        landed.map_err(|error| unwritten(id, Error::from(error)))
    }

    /// Ends an `apply` that was killed, after waiting for one that runs.
    pub(crate) async fn finish_applying(&self) -> Result<()> {
        if self.landing_place().exists() {
            let _held = self.lock(LOCK).await?;
            self.take_up().await?;
        }
        Ok(())
    }

    async fn take_up(&self) -> Result<()> {
        let (setup, place) = (self.setup(), self.landing_place());
        let Some(landing) = Landing::unfinished(setup.folder.clone(), &place)? else {
            return crate::remove_tree(&place);
        };
        let (session, mark) = landing.name();
        let id = session.trim_start_matches(SESSION);
        let is_claimed = match self.store().await?.one(id).await {
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            found => found?.record.application.as_ref().is_some_and(|(other, _)| other == mark),
        };
        if !is_claimed {
            return Ok(landing.clear()?);
        }
        setup.host.tell(match self.land(&landing, id).await {
            Ok(()) => format!("Applying the task {id} was cut off, and is now complete."),
            Err(error) => format!("An apply was cut off, and {error}"),
        });
        Ok(())
    }
}
