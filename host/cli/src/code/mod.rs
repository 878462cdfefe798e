//! The host's side of the index: it lists the files, keeps the process that parses them, and passes queries on.

pub(crate) mod command;
mod hub;
mod listing;
mod meaning;
mod survey;
mod walk;
mod within;
mod worker;

use std::any::Any;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use palisade_index::protocol::{Query, Refusal, Reply, Request, Settings, Updated};
use palisade_platform::path::Canonical;
use palisade_runtime::{Answering, Error, ErrorKind, Inquiry, Librarian, Note, Observer, Surroundings};
use serde_json::Value;

use crate::wiring::{self, Setting};
use listing::Listing;
use worker::Worker;
pub(crate) use worker::run_if_worker;

/// After this long with no request the process ends, which frees its memory and its store's lock.
const IDLE: Duration = Duration::from_secs(300);
/// So that the start of a REPL, and of its first turn, has the processor first.
const BACKGROUND_DELAY: Duration = Duration::from_millis(300);
/// A call that waits for a build says so after this long, and then at every third such step.
const PATIENCE: Duration = Duration::from_secs(1);

/// One workspace's.
pub(crate) struct Keeper {
    /// Where its index is stored.
    folder: PathBuf,
    settings: Settings,
    meaning: Option<meaning::Meaning>,
    /// Held from a request to its reply.
    state: Arc<tokio::sync::Mutex<State>>,
    /// During a build, how many files are done and how many there are.
    progress: Mutex<Option<(u32, u32)>>,
    /// What the user has not been told yet.
    notes: Mutex<Vec<String>>,
    requests: AtomicU64,
}

struct State {
    listing: Listing,
    worker: Option<Worker>,
    /// What the last update came to, if the worker has had one.
    updated: Option<Updated>,
    told: Vec<String>,
}

fn failed(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Failed, message)
}

/// The observer of a command that asks the index. Progress, which ends in `…`, is only for a terminal.
pub(crate) fn tell(note: Note) {
    match note {
        Note::Notice(text) if io::stderr().is_terminal() || !text.ends_with('…') => wiring::tell([text]),
        _ => {}
    }
}

/// The index's folder by its canonical path, if it can be had.
fn lasting(folder: &Path) -> Option<PathBuf> {
    palisade_store::create_folder(folder).ok()?;
    // Where the cache is in the workspace, a command can have put a link to anywhere in its place.
    folder.canonical().ok().filter(|_| !folder.ancestors().take(2).any(Path::is_symlink))
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Keeper {
    /// Nothing is read or started until it is needed.
    pub(crate) fn new(setting: &Setting, folder: PathBuf) -> Arc<Self> {
        let listing = Listing::new(setting.config.undo.watch, folder.clone());
        let state = State { listing, worker: None, updated: None, told: Vec::new() };
        Arc::new(Self {
            folder,
            settings: setting.config.index.clone(),
            meaning: meaning::Meaning::new(setting),
            state: Arc::new(state.into()),
            progress: Mutex::default(),
            notes: Mutex::default(),
            requests: AtomicU64::new(0),
        })
    }

    pub(crate) fn of(surroundings: &Surroundings) -> Option<Arc<Self>> {
        (Arc::clone(&surroundings.commands.librarian) as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    pub(crate) fn progress(&self) -> Option<(u32, u32)> {
        *locked(&self.progress)
    }

    /// Whether a query would be answered without a build.
    pub(crate) fn is_ready(&self) -> bool {
        self.progress().is_none() && palisade_index::is_stored(&self.folder)
    }

    /// Brings the index up to date in the background, unless the workspace is a whole home folder or more.
    pub(crate) fn warm(surroundings: &Arc<Surroundings>) {
        let is_vast =
            std::env::home_dir().is_some_and(|home| home.starts_with(surroundings.workspace.root()));
        let Some(keeper) = Self::of(surroundings).filter(|keeper| !keeper.settings.on_demand && !is_vast)
        else {
            return;
        };
        let surroundings = Arc::downgrade(surroundings);
        tokio::spawn(async move {
            tokio::time::sleep(BACKGROUND_DELAY).await;
            let (Some(surroundings), Ok(mut state)) = (surroundings.upgrade(), keeper.state.try_lock())
            else {
                return;
            };
            state.listing.will_last();
            // A query meets the same fault, and reports it.
            if let Err(error) = keeper.update(&mut state, &surroundings).await {
                tracing::warn!("the index was not updated: {}", error.message);
            }
            keeper.retire_when_idle();
            keeper.embed_in_background(&surroundings);
        });
    }

    /// Starts listing the files and looking for the secret ones, for the one query of a command that runs alone.
    pub(crate) fn anticipate(surroundings: &Arc<Surroundings>) {
        if let Some(keeper) = Self::of(surroundings)
            && let Ok(mut state) = keeper.state.try_lock()
        {
            state.listing.anticipate(surroundings);
            surroundings.be_brief();
            let around = Arc::clone(surroundings);
            tokio::task::spawn_blocking(move || around.secrets());
        }
    }

    /// Brings it up to date, and waits for that.
    pub(crate) async fn refresh(
        self: Arc<Self>,
        surroundings: Arc<Surroundings>,
        observer: &Observer,
    ) -> Result<Updated, Error> {
        let keeper = Arc::clone(&self);
        let work = async move { keeper.update(&mut *keeper.state.lock().await, &surroundings).await };
        self.attend(work, observer).await
    }

    /// The work goes on if this is dropped, so a build is not lost and no reply is left unread.
    async fn attend<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
        observer: &Observer,
    ) -> Result<T, Error> {
        let (mut work, mut steps) = (tokio::spawn(work), 0);
        let done = loop {
            match tokio::time::timeout(PATIENCE, &mut work).await {
                Ok(done) => break done,
                Err(_) => steps += 1,
            }
            if let Some((done, total)) = self.progress().filter(|_| steps % 3 == 1) {
                observer(Note::Notice(format!("Indexing: {done} of {total} files…")));
            }
        };
        self.retire_when_idle();
        std::mem::take(&mut *locked(&self.notes)).into_iter().for_each(|note| observer(Note::Notice(note)));
        done.map_err(|error| Error::failed(&error))?
    }

    fn retire_when_idle(self: &Arc<Self>) {
        if self.requests.fetch_add(1, Ordering::Relaxed) > 0 {
            return;
        }
        let keeper = Arc::downgrade(self);
        tokio::spawn(async move {
            let mut seen = 1;
            loop {
                tokio::time::sleep(IDLE).await;
                let Some(keeper) = keeper.upgrade() else { return };
                let now = keeper.requests.load(Ordering::Relaxed);
                if let (true, Ok(mut state)) =
                    (std::mem::replace(&mut seen, now) == now, keeper.state.try_lock())
                {
                    (state.worker, state.updated) = (None, None);
                }
            }
        });
    }

    async fn update(&self, state: &mut State, surroundings: &Arc<Surroundings>) -> Result<Updated, Error> {
        if state.worker.as_ref().is_none_or(|worker| !worker.is_alive()) {
            (state.worker, state.updated) = (None, None);
            state.listing.anticipate(surroundings);
            let model = self.meaning.as_ref().map(meaning::Meaning::files).unwrap_or_default();
            let started = Worker::start(surroundings, &self.folder, model).await;
            // By the next try, that walk would be old.
            state.worker = Some(started.inspect_err(|_| state.listing.forget())?);
        }
        let (mut listing, around, is_new) =
            (std::mem::take(&mut state.listing), Arc::clone(surroundings), state.updated.is_none());
        let listed = tokio::task::spawn_blocking(move || (listing.changes(&around, is_new), listing)).await;
        let (request, listing) = listed.map_err(|error| Error::failed(&error))?;
        state.listing = listing;
        let request = match (request, state.updated.take()) {
            (Some(request), _) => request,
            (None, Some(updated)) => {
                return Ok(state.updated.insert(Updated { parsed: 0, ..updated }).clone());
            }
            (None, None) => return Err(failed("The files to index were not listed.")),
        };
        let Reply::Updated(updated) = self.send(state, &request).await? else {
            return Err(worker::confused());
        };
        for note in updated.notes.iter().chain(state.listing.notes()) {
            if !state.told.contains(note) {
                state.told.push(note.clone());
                locked(&self.notes).push(note.clone());
            }
        }
        Ok(state.updated.insert(updated).clone())
    }

    async fn send(&self, state: &mut State, request: &Request) -> Result<Reply, Error> {
        let worker = state.worker.as_mut().ok_or_else(worker::confused)?;
        let reply = worker.send(request, |done, total| *locked(&self.progress) = Some((done, total))).await;
        *locked(&self.progress) = None;
        reply.inspect_err(|_| (state.worker, state.updated) = (None, None))
    }

    async fn answer(
        self: &Arc<Self>,
        surroundings: Arc<Surroundings>,
        query: Query,
        is_first: bool,
    ) -> Result<Value, Error> {
        let mut state = self.state.lock().await;
        if is_first || state.updated.is_none() {
            self.update(&mut state, &surroundings).await?;
        }
        if let (Query::Search { query, .. }, Some(_)) = (&query, &self.meaning) {
            // Other queries go on while a provider answers.
            drop(state);
            let meaning = self.meaning_of(query, &surroundings).await;
            state = self.state.lock().await;
            if state.updated.is_none() {
                self.update(&mut state, &surroundings).await?;
            }
            if let Some(request) = meaning {
                self.send(&mut state, &request).await?;
            }
            self.embed_in_background(&surroundings);
        }
        match self.send(&mut state, &Request::Ask(query, self.settings.clone())).await? {
            Reply::Answer(answer) => Ok(answer),
            Reply::Refusal(Refusal::NotFound(message)) => Err(Error::new(ErrorKind::NotFound, message)),
            Reply::Refusal(Refusal::Invalid(message)) => Err(Error::new(ErrorKind::Invalid, message)),
            Reply::Refusal(Refusal::Limit(message)) => Err(Error::new(ErrorKind::Limit, message)),
            Reply::Refusal(Refusal::Failed(message)) => Err(failed(message)),
            _ => Err(worker::confused()),
        }
    }
}

impl Librarian for Keeper {
    fn ask(self: Arc<Self>, surroundings: Arc<Surroundings>, inquiry: Inquiry) -> Answering {
        Box::pin(async move {
            let Inquiry { query, folder, is_first, observer } = inquiry;
            if query.get("ready").is_some() {
                return Ok(self.is_ready().into());
            }
            let query = serde_json::from_value(query).map_err(|error| Error::failed(&error))?;
            let (query, limit) = within::narrow(query, folder.as_deref())?;
            let keeper = Arc::clone(&self);
            let answer = self
                .attend(async move { keeper.answer(surroundings, query, is_first).await }, &*observer)
                .await?;
            Ok(within::keep(answer, folder.as_deref(), limit))
        })
    }
}
