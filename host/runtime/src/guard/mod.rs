//! What is protected even inside the workspace: secret files, which cannot be read, and triggers,
//! which would later run outside the fence and so cannot be written.
//!
//! Landlock only adds rights. At the full level, mounts cover these files. At both levels, what a
//! command has changed or added among the triggers is undone afterwards.

mod baseline;
mod configs;
mod index;
mod marker;
mod secrets;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use palisade_platform::fs::{MetadataExt, Stamp, Stat, link_status, open_no_follow};
use palisade_platform::path::{Canonical, is_within};
use palisade_policy::{Access, Confinement, Level, Target, protected};
use palisade_sandbox::{Group, Process};

use crate::Workspace;
use baseline::{Baseline, Mender, Reader};
use index::Index;
use marker::Marker;
pub(crate) use secrets::Secret;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// A small regular file, and never through a final symlink.
fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (open_no_follow(path)?, Vec::new());
    if !file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_FILE_BYTES) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}

pub(crate) struct Guard {
    /// The workspace, then its git folder if that is elsewhere. A workspace that is only part of a
    /// repository does not get that, as git would then switch branches for half of the files.
    roots: Vec<PathBuf>,
    folder: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    index: Index,
    secrets: secrets::Secrets,
    reader: Reader,
    /// Set from the start of a command until nothing that commands started is left.
    baseline: Option<Baseline>,
    marker: Option<Marker>,
    copies: configs::Copies,
    /// Each with whether it can write.
    processes: Vec<(Weak<Process>, bool)>,
    seeded: BTreeSet<PathBuf>,
    warned: bool,
    /// The triggers that were there when the last command started.
    known: BTreeSet<PathBuf>,
    /// Those of repositories that commands have made. They get no mounts, and so can be removed.
    made: BTreeSet<PathBuf>,
    /// The inode under each mount. Replacing a file from outside takes the mount off it.
    mounted: BTreeMap<PathBuf, u64>,
}

/// What a command's start has come to.
#[derive(Default)]
pub(crate) struct Covered {
    pub(crate) secrets_exposed: bool,
    /// One of the secret files that it cannot see.
    pub(crate) hidden: Option<PathBuf>,
    pub(crate) notices: Vec<String>,
}

impl Guard {
    pub(crate) fn new(workspace: &Workspace, folder: PathBuf) -> Self {
        let root = workspace.root();
        let roots = Vec::from_iter([root.to_owned()].into_iter().chain(palisade_sandbox::git_folder(root)));
        let around = palisade_sandbox::repository(root).unwrap_or(root).to_owned();
        let index = Index::new(roots.clone(), around, workspace.reserved().to_vec());
        Self { roots, folder, state: Mutex::new(State { index, ..State::default() }) }
    }

    pub(crate) fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn current(&self) -> MutexGuard<'_, State> {
        let mut state = self.state();
        state.index.refresh();
        state
    }

    fn secrets_in(State { index, secrets, .. }: &mut State) -> Vec<Secret> {
        secrets.among(index.around(), index.notable.values().flat_map(|found| &found.maybe_secrets))
    }

    pub(crate) fn be_brief(&self) {
        self.state().index.is_brief = true;
    }

    pub(crate) fn secrets(&self) -> Vec<Secret> {
        Self::secrets_in(&mut self.current())
    }

    /// What to take out of output.
    pub(crate) fn secret_values(&self) -> Vec<String> {
        let mut state = self.current();
        Self::secrets_in(&mut state);
        state.secrets.values.iter().cloned().collect()
    }

    /// Marks a target in the workspace that is protected.
    pub(crate) fn classify(&self, target: Target, writing: bool) -> Target {
        let Target::Path(path) = target else { return target };
        let (mut state, absolute) = (self.current(), self.roots[0].join(&path));
        let State { index, reader, .. } = &mut *state;
        let named = path
            .iter()
            .any(|part| part.eq_ignore_ascii_case(".git") || protected::is_trigger(&part.to_string_lossy()));
        let in_git = || absolute.ancestors().any(|folder| index.is_git(folder));
        if writing
            && (named
                || in_git()
                || Baseline::named(index, reader, &self.roots)
                    .iter()
                    .any(|named| is_within(&absolute, named)))
        {
            return Target::Trigger(path);
        }
        let file = absolute.status().map(|metadata| (metadata.dev(), metadata.ino())).ok();
        if Self::secrets_in(&mut state).iter().any(|secret| Some(secret.file) == file) {
            Target::Secret(path)
        } else {
            Target::Path(path)
        }
    }

    /// Readies a folder of package caches, once.
    pub(crate) fn caches(&self, folder: &Path, seed: bool) -> io::Result<PathBuf> {
        let mut state = self.state();
        if state.seeded.insert(folder.to_owned()) {
            state.index.refresh();
            palisade_store::create_folder(folder).map_err(io::Error::other)?;
            let has = |name: &str| {
                seed && state.index.notable.values().any(|found| found.manifests.contains(&name))
            };
            if let Err(error) = palisade_sandbox::seed_caches(folder, has) {
                tracing::warn!("not all of the user's package caches are linked in: {error}");
            }
        }
        folder.canonical()
    }

    /// Adds the covers to a command's confinement, and remembers the triggers as they are.
    pub(crate) fn before_command(
        &self,
        confinement: &mut Confinement,
        group: &Group,
        level: Level,
        access: Access,
        revealed: impl Fn(&Path) -> bool,
    ) -> io::Result<Covered> {
        let mut guard = self.current();
        let state = &mut *guard;
        let mut covered = Covered { notices: self.repair(state), ..Covered::default() };
        if state.index.is_partial() && !std::mem::replace(&mut state.warned, true) {
            covered.notices.push(format!(
                "Secret files and hooks are protected only in the first {} folders here.",
                index::MAX_FOLDERS
            ));
        }
        let mut pinned = BTreeSet::new();
        for Secret { path, committed, .. } in Self::secrets_in(state) {
            if level == Level::Basic || revealed(&path) {
                covered.secrets_exposed = true;
            } else if !committed {
                covered.hidden.get_or_insert(path.clone());
                pinned.extend(path.parent().map(Path::to_owned));
                state.mounted.entry(path.clone()).or_insert(inode(&path));
                confinement.hidden.push(path);
            }
        }
        if access != Access::Write {
            return Ok(covered);
        }

        let mut baseline = Baseline::take(&state.index, &mut state.reader, &self.roots);
        if level == Level::Full {
            let triggers = state
                .index
                .triggers()
                .chain(&baseline.named)
                .filter(|trigger| !state.made.contains(*trigger));
            for trigger in triggers.filter(|trigger| trigger.symlink_metadata().is_ok()) {
                let is_config = baseline::is_git_config(&state.index, trigger);
                // Seatbelt cannot show one file in place of another, so there it is repaired afterwards.
                if is_config && palisade_platform::MACOS {
                    continue;
                }
                match is_config.then(|| state.copies.hand_out(trigger, group)) {
                    Some(Ok(link)) => confinement.replaced.push((trigger.clone(), link)),
                    Some(Err(_)) | None => confinement.frozen.push(trigger.clone()),
                }
                pinned.extend(trigger.parent().map(Path::to_owned));
                // What is still running from earlier has only the mounts of its own time.
                if state.baseline.as_ref().is_none_or(|earlier| earlier.covered.contains(trigger)) {
                    baseline.covered.push(trigger.clone());
                }
            }
        }
        // Or a command could move a protected file to where it is not looked for.
        let below_root =
            |folder: &&Path| self.roots.iter().any(|root| folder.starts_with(root) && folder != root);
        let folders: BTreeSet<&Path> =
            pinned.iter().flat_map(|folder| folder.ancestors().take_while(below_root)).collect();
        confinement.pinned.extend(folders.into_iter().map(Path::to_owned));

        state.known = state.index.triggers().cloned().collect();
        for path in &baseline.covered {
            state.mounted.entry(path.clone()).or_insert(inode(path));
        }

        let marker = match &mut state.marker {
            Some(marker) => marker,
            none => none.insert(Marker::create(&self.folder)?),
        };
        marker.set(Some(&baseline))?;
        state.baseline = Some(baseline);
        Ok(covered)
    }

    /// Takes a trigger that the host has written, or removed, for no command's doing.
    pub(crate) fn accept(&self, path: PathBuf, bytes: Option<Vec<u8>>) -> io::Result<()> {
        let State { baseline: Some(baseline), marker: Some(marker), .. } = &mut *self.state() else {
            return Ok(());
        };
        baseline.accept(path, bytes);
        marker.set(Some(baseline))
    }

    /// Whether something that can write is still running.
    pub(crate) fn is_busy(&self) -> bool {
        self.state().baseline.is_some()
    }

    pub(crate) fn watch(&self, process: &Arc<Process>, writes: bool) {
        self.state().processes.push((Arc::downgrade(process), writes));
    }

    /// What an approved run `outside` the sandbox has changed stands.
    pub(crate) fn after_command(&self, outside: bool) -> Vec<String> {
        let mut guard = self.state();
        let state = &mut *guard;
        // First, as whatever is running now can still change things after the repair.
        state.processes.retain(|(process, _)| process.upgrade().is_some_and(|process| process.is_alive()));
        state.index.refresh();
        let notices = if outside { Vec::new() } else { self.repair(state) };
        if state.baseline.is_some() && !outside {
            state
                .made
                .extend(state.index.triggers().filter(|trigger| !state.known.contains(*trigger)).cloned());
        }
        match &mut state.baseline {
            _ if state.processes.is_empty() => rest(state),
            // What only reads cannot change a trigger, but could come to see a secret file.
            Some(baseline) if state.processes.iter().all(|(_, writes)| !writes) => {
                let mut secrets = std::mem::take(&mut state.mounted);
                secrets.retain(|path, _| !baseline.covered.contains(path));
                rest(state);
                state.mounted = secrets;
            }
            Some(baseline) => {
                let covered = std::mem::take(&mut baseline.covered);
                *baseline = Baseline::take(&state.index, &mut state.reader, &self.roots);
                baseline.covered = covered;
            }
            None => {}
        }
        notices
    }

    fn repair(&self, state: &mut State) -> Vec<String> {
        let (mender, mut notices) =
            (Mender { roots: &self.roots, aside: &self.folder.join("set-aside") }, Vec::new());
        if let Some(baseline) = &state.baseline {
            notices = baseline.restore(&state.index, &mut state.reader, &mender);
            notices.extend(state.copies.take_back(&mender));
        }
        for (path, _) in state.mounted.extract_if(.., |path, then| ![*then, 0].contains(&inode(path))) {
            state.processes.iter().filter_map(|(it, _)| it.upgrade()).for_each(|it| it.stop());
            notices.push(format!(
                "{} was replaced from outside while a command ran, which left it open to that command. Check it. \
                 Whatever was still running is stopped.",
                mender.name(&path)
            ));
        }
        state.index.refresh();
        notices
    }

    /// Keeps what was meant for a file where the user can find it.
    pub(crate) fn set_aside(&self, path: &Path, content: &[u8]) -> io::Result<PathBuf> {
        Mender { roots: &self.roots, aside: &self.folder.join("set-aside") }.keep(path, content)
    }

    pub(crate) fn close(&self) -> Vec<String> {
        let notices =
            if self.state().baseline.is_some() { self.repair(&mut self.current()) } else { Vec::new() };
        let mut state = self.state();
        rest(&mut state);
        state.marker = None;
        notices
    }

    pub(crate) fn recover(&self) -> Vec<String> {
        let repair = |baseline| {
            let mut state = self.current();
            state.baseline = Some(baseline);
            let notices = self.repair(&mut state);
            state.baseline = None;
            notices
        };
        let refuse = |error| vec![format!("Protected files are not checked after a crash, as {error}.")];
        marker::abandoned(&self.folder)
            .into_iter()
            .flat_map(|left| left.map_or_else(refuse, repair))
            .collect()
    }
}

/// 0 if nothing is there.
fn inode(path: &Path) -> u64 {
    link_status(path).map_or(0, |metadata| metadata.ino())
}

fn rest(state: &mut State) {
    state.mounted.clear();
    if let Some(Err(error)) = state.baseline.take().and(state.marker.as_mut()).map(|marker| marker.set(None))
    {
        tracing::warn!("the next start will take later changes to hooks for a command's: {error}");
    }
}
