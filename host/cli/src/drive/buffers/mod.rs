//! Lets the file tools work on what an editor has not saved. A read gets a private copy, and a change saves first.

mod place;
mod saving;
mod versions;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use futures_util::future::{BoxFuture, join_all};
use palisade_agent::{Advice, Aide, Desk, Planned};
use palisade_drive::{Errand, named_files};
use palisade_model::Item;
use palisade_policy::{Action, Approvals, Authority, Capability, Decision, Effect, Grant, Target};
use palisade_runtime::{Outcome, ToolResult};
use palisade_store::{Digest, Project};
use palisade_workflow::mention::{MAX_MENTIONS, Mentions};
use tempfile::NamedTempFile;

use super::errands::{Errands, Unrun};
use crate::arguments::Options;
use crate::policy::Rulebook;
use place::{MAX_BYTES, Place};
use versions::{Standing, Versions, gist};

/// The files whose versions are remembered.
const MAX_FILES: usize = 4096;
/// A copy that is this old was left by a crash, or will be made again by its session's next turn.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);

pub(crate) struct Buffers {
    pub(super) errands: Errands,
    can_save: bool,
    rulebook: Arc<Rulebook>,
    /// For the copies. No tool or command can open it.
    folder: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// When the turn began.
    began: Option<SystemTime>,
    /// The editor has let a wait run out in this turn, so it is not asked again.
    silent: bool,
    /// The files to ask about before the turn's first request.
    due: Vec<String>,
    copies: BTreeMap<PathBuf, Held>,
    versions: BTreeMap<PathBuf, Versions>,
}

/// A copy that is read in a file's place.
struct Held {
    place: Place,
    _copy: NamedTempFile,
    /// What the file held when the copy was made.
    over: Digest,
}

/// A buffer with the user's changes, and its file.
struct Unsaved {
    buffer: String,
    file: String,
}

impl State {
    fn versions(&mut self, place: &Place) -> &mut Versions {
        if self.versions.len() >= MAX_FILES && !self.versions.contains_key(&place.name) {
            self.versions.pop_first();
        }
        self.versions.entry(place.name.clone()).or_default()
    }

    fn release(&mut self, place: &Place) {
        place.stand_ins().remove(&place.name);
        self.copies.remove(&place.name);
    }

    fn release_all(&mut self, is_over: impl Fn(&Held) -> bool) -> Vec<Place> {
        let places =
            Vec::from_iter(self.copies.values().filter(|held| is_over(held)).map(|held| held.place.clone()));
        places.iter().for_each(|place| self.release(place));
        places
    }
}

impl Buffers {
    /// For a session in an editor that can give its buffers.
    pub(crate) fn of(options: &Options, rulebook: &Arc<Rulebook>, project: &Project) -> Option<Arc<Self>> {
        let editor = options.launch.as_ref()?.editor.filter(|editor| editor.reads)?;
        let (folder, rulebook) = (project.path("unsaved"), Arc::clone(rulebook));
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let age =
                entry.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
            if let Some(Err(error)) = (age > Some(ABANDONED)).then(|| std::fs::remove_file(entry.path())) {
                tracing::warn!("cannot remove {}: {error}", entry.path().display());
            }
        }
        let (errands, state) = Default::default();
        Some(Arc::new(Self { errands, can_save: editor.saves, rulebook, folder, state }))
    }

    /// The aide that begins each turn. Only the lead has it.
    pub(crate) fn opening(self: &Arc<Self>) -> Arc<dyn Aide> {
        Arc::new(Opening(Arc::clone(self)))
    }

    /// The next turn starts by reading these, with no call that an aide hears of.
    pub(super) fn expect(&self, mentions: &Mentions) {
        self.state().due =
            mentions.found.iter().take(MAX_MENTIONS).map(|mention| mention.path.clone()).collect();
    }

    /// Removes the copies.
    pub(super) fn close(&self) {
        self.state().release_all(|_| true);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Asks the editor, and has reads get its text if the user has changed that, or else the file's.
    async fn look(&self, desk: &Desk, place: &Place) -> Option<Unsaved> {
        let unsaved = self.compare(desk, place).await;
        match unsaved.as_ref().map(|unsaved| self.hold(place, unsaved)) {
            Some(Ok(())) => return unsaved,
            Some(Err(error)) => {
                desk.events.notice(format!("{} is read as it was saved: {error:#}.", place.name.display()));
            }
            None => {}
        }
        self.state().release(place);
        unsaved
    }

    async fn compare(&self, desk: &Desk, place: &Place) -> Option<Unsaved> {
        if self.state().silent || place.read().is_err() {
            return None;
        }
        let name = place.name.display();
        let buffer = match self.errands.run(Errand::Read(place.absolute()), &desk.cancel).await {
            Ok(buffer) => buffer,
            Err(cause @ Unrun::Silent(_)) if !std::mem::replace(&mut self.state().silent, true) => {
                desk.events.notice(format!("This turn uses files as they are saved, as {cause}."));
                return None;
            }
            // Some editors fail for any file that they do not have open.
            Err(cause) => {
                tracing::debug!("there is no buffer for {name}: {cause}");
                return None;
            }
        };
        // Only now, as the user can have saved it meanwhile.
        let (file, changed) = place.read().ok()?;
        let state = &mut *self.state();
        let is_fresh = state.began.is_some_and(|began| changed > began);
        match state.versions(place).judge(&buffer, &file, is_fresh) {
            Standing::Unsaved => return Some(Unsaved { buffer, file }),
            Standing::Overtaken => desk.events.notice(format!(
                "{name} has changed on disk, and the editor holds other text. The file on disk is used."
            )),
            Standing::Saved => {}
        }
        None
    }

    fn hold(&self, place: &Place, Unsaved { buffer, file }: &Unsaved) -> Result<()> {
        ensure!(buffer.len() as u64 <= MAX_BYTES, "the editor's text has over {} MiB", MAX_BYTES >> 20);
        palisade_store::create_folder(&self.folder)?;
        let copy = NamedTempFile::new_in(&self.folder)?;
        std::fs::write(copy.path(), buffer)?;
        let state = &mut *self.state();
        place.stand_ins().insert(place.name.clone(), copy.path().to_owned());
        let held = Held { place: place.clone(), _copy: copy, over: Digest::of(file.as_bytes()) };
        state.copies.insert(place.name.clone(), held);
        Ok(())
    }

    /// Whether the gate will let this call change the file.
    fn may_change(&self, desk: &Desk, call: &Planned, place: &Place) -> bool {
        let grant = Grant { capabilities: [Capability::Workspace].into(), ..Grant::default() };
        let effects = [Effect::Read, Effect::Write].into();
        let (authority, target) =
            (Authority { profile: desk.scope.profile(), grant, effects }, Target::Path(place.name.clone()));
        call.can_write()
            && self.rulebook.rules().is_ok_and(|rules| {
                [Action::Call(&call.tool), Action::Write(&target)].into_iter().all(|action| {
                    matches!(
                        rules.decide(&authority, &Approvals::default(), action).decision,
                        Decision::Allow(_)
                    )
                })
            })
    }

    /// Returns why the call must not run, if it must not.
    async fn prepare(&self, desk: &Desk, call: &Planned, path: &str) -> Option<String> {
        let place = Place::of(desk, path)?;
        let unsaved = self.look(desk, &place).await.filter(|_| self.may_change(desk, call, &place))?;
        // `write` would compare what the model has read with the disk, and so miss what the user has typed since.
        if let (_, Some(refusal)) = desk.scope.foresee_change(path, call.tool != "write")? {
            return Some(refusal);
        }
        let cause = self.save(desk, call, &place, unsaved).await.err()?;
        Some(format!("{path} has unsaved changes in the editor, and {cause:#}. Ask the user to save it."))
    }
}

impl Aide for Buffers {
    fn before_call<'a>(&'a self, desk: &'a Desk, call: &'a Planned) -> BoxFuture<'a, Option<ToolResult>> {
        Box::pin(async {
            call.resolved.as_ref()?;
            for path in named_files(&call.tool, &call.arguments) {
                let refusal = self.prepare(desk, call, &path).await;
                if desk.cancel.is_cancelled() {
                    return Some(ToolResult::new(Outcome::Interrupted, "This call was not run."));
                } else if let Some(refusal) = refusal {
                    return Some(ToolResult::new(Outcome::Failed, refusal));
                }
            }
            None
        })
    }

    fn after_call<'a>(
        &'a self,
        desk: &'a Desk,
        call: &'a Planned,
        written: &'a [String],
        _: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        if call.can_write() {
            let is_over = |held: &Held| {
                !held.place.read().is_ok_and(|(file, _)| Digest::of(file.as_bytes()) == held.over)
            };
            self.state().release_all(is_over);
        }
        for place in written.iter().filter_map(|path| Place::of(desk, path)) {
            if let Ok((file, _)) = place.read() {
                self.state().versions(&place).note(gist(&file));
            }
        }
        Box::pin(async {})
    }
}

struct Opening(Arc<Buffers>);

impl Aide for Opening {
    fn begin(&self, _: &Desk) {
        let state = &mut *self.0.state();
        (state.began, state.silent) = (Some(SystemTime::now()), false);
        // The user has had time to type, save or revert.
        let held = state.release_all(|_| true);
        state.due.extend(held.iter().map(|place| place.name.display().to_string()));
    }

    fn before_request<'a>(&'a self, desk: &'a Desk, _: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        let due = std::mem::take(&mut self.0.state().due);
        let places = Vec::from_iter(due.iter().filter_map(|path| Place::of(desk, path)));
        Box::pin(async move {
            join_all(places.iter().map(|place| self.0.look(desk, place))).await;
            None
        })
    }
}
