//! Which files the index may have, and which have changed. The host decides that, and a watch spares it a walk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use palisade_index::protocol::{Request, Stamp};
use palisade_platform::fs::{Stat, link_status};
use palisade_platform::path::slashed;
use palisade_runtime::{Surroundings, Workspace};
use palisade_undo::{Heard, Watch};

use super::survey;
use super::walk::{self, Found, Identity, identity};

/// The ignore files above the workspace, and git's own, are not watched.
const TRUSTED_FOR: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Listing {
    may_watch: bool,
    /// The index's.
    folder: PathBuf,
    /// Whether it is likely to be asked again, so that a watch pays.
    lasts: bool,
    watch: Option<(Watch, Instant)>,
    /// A walk that has begun, for the next update.
    ahead: Option<JoinHandle<Found>>,
    files: BTreeMap<String, Stamp>,
    folders: BTreeSet<PathBuf>,
    secrets: BTreeSet<Identity>,
    notes: Vec<String>,
}

impl Listing {
    pub(super) fn new(may_watch: bool, folder: PathBuf) -> Self {
        Self { may_watch, folder, ..Self::default() }
    }

    fn finder(&self) -> impl FnOnce(&Workspace) -> Found + use<> {
        let (watched, folder) = (self.may_watch && self.lasts, self.folder.clone());
        move |workspace| match (!watched).then(|| super::lasting(&folder)).flatten() {
            Some(own) => survey::files(workspace, &own),
            None => walk::all(workspace, watched),
        }
    }

    pub(super) fn will_last(&mut self) {
        self.lasts = true;
    }

    /// What the user should know of the last walk.
    pub(super) fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Starts the walk that an update is about to need.
    pub(super) fn anticipate(&mut self, surroundings: &Arc<Surroundings>) {
        if self.watch.is_none() && self.ahead.is_none() {
            let (around, find) = (Arc::clone(surroundings), self.finder());
            self.ahead = std::thread::Builder::new().spawn(move || find(&around.workspace)).ok();
        }
    }

    /// Lets go of that walk.
    pub(super) fn forget(&mut self) {
        self.ahead = None;
    }

    /// What to tell the index, if anything. One that `is_new` is told everything.
    pub(super) fn changes(&mut self, surroundings: &Surroundings, is_new: bool) -> Option<Request> {
        let secrets = surroundings.secrets().into_iter().filter_map(|secret| secret.status().ok());
        let earlier = std::mem::replace(&mut self.secrets, secrets.map(|file| identity(&file)).collect());
        let watch =
            self.watch.as_mut().filter(|(_, since)| since.elapsed() < TRUSTED_FOR && earlier == self.secrets);
        let heard = watch.and_then(|(watch, _)| watch.drain());
        let is_other = match heard.and_then(|heard| self.touched(surroundings.workspace.root(), heard)) {
            Some(touched) if !is_new => return (!touched.is_empty()).then_some(Request::Touch(touched)),
            Some(_) => false,
            None => self.relist(surroundings),
        };
        (is_other || is_new).then(|| Request::Update(self.files.clone().into_iter().collect()))
    }

    /// The known files that have been written, or `None` if more than that can have changed.
    fn touched(&mut self, root: &Path, heard: Heard) -> Option<Vec<(String, Stamp)>> {
        let mut touched = Vec::new();
        for path in heard.into_keys() {
            let (name, now) = (slashed(&path), link_status(&root.join(&path)).ok());
            match (self.files.get(&*name), now) {
                (Some(_), Some(now)) if now.is_file() && !self.secrets.contains(&identity(&now)) => {
                    touched.push((name.into_owned(), Stamp::of(&now)));
                }
                (Some(_), _) => return None,
                (None, _) if name.ends_with("ignore") || self.folders.contains(&path) => return None,
                (None, Some(now)) if now.is_dir() || palisade_index::is_wanted(&name) => return None,
                (None, _) => {}
            }
        }
        self.files.extend(touched.iter().cloned());
        Some(touched)
    }

    /// Returns whether anything differs.
    fn relist(&mut self, surroundings: &Surroundings) -> bool {
        // First, as the system has only so many to give.
        self.watch = None;
        let ahead = self.ahead.take().and_then(|thread| thread.join().ok());
        let found = ahead.unwrap_or_else(|| self.finder()(&surroundings.workspace));
        (self.notes, self.folders, self.lasts) = (found.notes(), found.folders, true);
        self.watch = found.watch.map(|watch| (watch, Instant::now()));
        let open = found.files.into_iter().filter(|(_, _, file)| !self.secrets.contains(file));
        std::mem::replace(&mut self.files, open.map(|(path, stamp, _)| (path, stamp)).collect()) != self.files
    }
}
