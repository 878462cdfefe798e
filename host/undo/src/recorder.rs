//! The runtime's chronicle: takes the first snapshot in the background, and follows each command.

use std::path::Path;
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use palisade_runtime::{Chronicle, Moment, Outcome, ToolResult, causes};
use palisade_store::Result;
use tokio_util::sync::CancellationToken;

use crate::entry::{Why, shown};
use crate::record::{Cause, Step};
use crate::snapshot::Snapshot;
use crate::{Folder, danger, listed, sweep};

/// Old contents are collected each time that so much more has been saved.
const SWEEP_BYTES: u64 = 256 << 20;
/// With fewer files, looking at all of them takes no time worth a notice.
const MANY_FILES: usize = 5_000;

/// Records what commands change in one folder. It costs nothing until it is first used.
pub struct Recorder(Arc<Shared>);

struct Shared {
    folder: Folder,
    started: Once,
    ready: (Mutex<bool>, Condvar),
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    snapshot: Option<Snapshot>,
    lingers: bool,
    told_of_limits: bool,
    told_of_scans: bool,
}

impl Recorder {
    /// Reads nothing yet.
    pub fn new(folder: Folder) -> Self {
        Self(Arc::new(Shared {
            folder,
            started: Once::new(),
            ready: Default::default(),
            state: Mutex::default(),
        }))
    }

    /// Starts the first snapshot if need be, and waits so long for it. True once it has ended.
    fn is_ready(&self, patience: Duration) -> bool {
        self.warm();
        let (ready, changed) = &self.0.ready;
        let ready = ready.lock().unwrap_or_else(PoisonError::into_inner);
        *changed
            .wait_timeout_while(ready, patience, |ready| !*ready)
            .unwrap_or_else(PoisonError::into_inner)
            .0
    }

    /// Returns once all that the call could overwrite is saved, with what to tell the user.
    pub fn before(&self, Moment { session, turn, call }: Moment<'_>) -> Result<Vec<String>, String> {
        let mut state = self.0.state();
        let prepared = state.snapshot(&self.0.folder).and_then(|snapshot| {
            let (session, call) = (session.to_string(), call.to_owned());
            snapshot.prepare(Some(Step {
                session,
                turn,
                call,
                cause: Cause::Command,
                started: Timestamp::now(),
            }))
        });
        prepared.map(|()| state.notices()).map_err(|error| {
            format!(
                "This did not run, as it could not have been undone: {}. Put that right, or set `commands = false` \
                 under [undo] in the config.",
                causes(&error)
            )
        })
    }

    fn finish(&self, ended: bool, next: impl FnOnce(&Step) -> Option<Step>) -> Vec<String> {
        // Nothing has run while the first snapshot is being taken, and an exit must not wait for it.
        if self.0.started.is_completed() && !self.is_ready(Duration::ZERO) {
            return Vec::new();
        }
        let mut state = self.0.state();
        let Some(snapshot) = state.snapshot.as_mut().filter(|snapshot| snapshot.is_stored()) else {
            return Vec::new();
        };
        let Some(next) = snapshot.picture.running.as_ref().map(next) else { return Vec::new() };
        if let Err(error) = snapshot.settle(ended, next) {
            return vec![format!(
                "Undo has yet to record what the last command changed, and will try again: {}",
                causes(&error)
            )];
        }
        if snapshot.saved > SWEEP_BYTES {
            snapshot.saved = 0;
            let folder = self.0.folder.clone();
            std::thread::spawn(move || sweep::tidy(&folder, Duration::ZERO));
        }
        Vec::new()
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn snapshot(&mut self, folder: &Folder) -> Result<&mut Snapshot> {
        let snapshot =
            self.snapshot.take().filter(Snapshot::is_stored).map_or_else(|| Snapshot::open(folder), Ok)?;
        Ok(self.snapshot.insert(snapshot))
    }

    /// What the user has not yet been told of the snapshot.
    fn notices(&mut self) -> Vec<String> {
        let (Some(snapshot), mut notices) = (&self.snapshot, Vec::new()) else { return Vec::new() };
        let files = &snapshot.picture.files;
        if !std::mem::replace(&mut self.told_of_limits, true) {
            let mut left: Vec<_> = files
                .iter()
                .filter(|(_, known)| known.entry.why() == Some(Why::Full))
                .map(|(path, _)| path)
                .collect();
            left.sort_by_cached_key(|path| path.components().count());
            if !left.is_empty() {
                notices.push(format!(
                    "This folder is too large to save whole, so undo does not cover what commands do to {}. Start in a \
                     smaller one, ignore what is bulky, or raise undo.max_files and undo.max_snapshot_mb.",
                    listed(&left.into_iter().map(|path| shown(path)).collect::<Vec<_>>())
                ));
            }
        }
        if let (Err(why), true) = (&snapshot.ears.0, files.len() > MANY_FILES)
            && !std::mem::replace(&mut self.told_of_scans, true)
        {
            notices.push(format!("Undo looks at all {} files around each command, as {why}.", files.len()));
        }
        notices
    }
}

impl Chronicle for Recorder {
    fn warm(&self) {
        /// Even a panic must not leave a command waiting.
        struct Ready<'a>(&'a (Mutex<bool>, Condvar));
        impl Drop for Ready<'_> {
            fn drop(&mut self) {
                *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) = true;
                self.0.1.notify_all();
            }
        }

        self.0.started.call_once(|| {
            let shared = Arc::clone(&self.0);
            std::thread::spawn(move || {
                let ready = Ready(&shared.ready);
                // The first command tries again, and reports a failure.
                let taken = shared.state().snapshot(&shared.folder).map(|snapshot| snapshot.saved = 0);
                drop(ready);
                match taken {
                    Ok(()) => sweep::tidy(&shared.folder, sweep::DAY),
                    Err(error) => tracing::warn!("no snapshot yet: {}", causes(&error)),
                }
            });
        });
    }

    fn begin<'a>(
        &'a self,
        moment: Moment<'a>,
        cancel: &'a CancellationToken,
        tell: &'a (dyn Fn(Vec<String>) + Sync),
    ) -> Pin<Box<dyn Future<Output = Result<(), ToolResult>> + Send + 'a>> {
        Box::pin(async move {
            let mut waits = 0;
            while !self.is_ready(Duration::ZERO) {
                let recorder = Self(Arc::clone(&self.0));
                let wait = tokio::task::spawn_blocking(move || recorder.is_ready(Duration::from_secs(2)));
                if cancel.run_until_cancelled(wait).await.is_none() {
                    let text = "The user stopped this call before it ran.";
                    return Err(ToolResult::new(Outcome::Interrupted, text));
                }
                waits += 1;
                if waits == 1 && !self.is_ready(Duration::ZERO) {
                    tell(vec!["Saving this folder's files, so that commands can be undone…".to_owned()]);
                }
            }
            self.before(moment).map(tell).map_err(|cause| ToolResult::new(Outcome::Failed, cause))
        })
    }

    fn after(&self, _: Moment<'_>) -> Vec<String> {
        let lingers = std::mem::take(&mut self.0.state().lingers);
        self.finish(true, |step| {
            lingers.then(|| Step { cause: Cause::Background, started: Timestamp::now(), ..step.clone() })
        })
    }

    fn linger(&self) {
        self.0.state().lingers = true;
    }

    fn catch_up(&self) -> Vec<String> {
        self.finish(false, |step| {
            (step.cause == Cause::Background).then(|| Step { started: Timestamp::now(), ..step.clone() })
        })
    }

    fn close(&self) -> Vec<String> {
        self.finish(false, |_| None)
    }

    fn irreversible(&self, words: &[String], folder: &Path) -> Option<String> {
        let (mut state, own) = (self.0.state(), &self.0.folder);
        let state = &mut *state;
        danger::of(&own.root, move || Some(&*{ state }.snapshot(own).ok()?), words, folder)
    }
}
