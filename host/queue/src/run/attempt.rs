//! One try at one round of a task: its worktree, its session, and the swap that makes its result the task's.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use palisade_drive::{Driver, Launch, Message, Order};
use palisade_git::{Checkout, Counted, Worktree, WorktreeError};
use palisade_store::{Digest, Project, SessionId};
use tokio_util::sync::CancellationToken;

use super::place::Place;
use super::talk::{Ended, Talk};
use super::{Runner, terms};
use crate::events::Writer;
use crate::handover::Values;
use crate::record::{MAX_DIFF_BYTES, Record, cut};
use crate::store::Store;
use crate::{Error, ErrorKind, FileChange, Queue, Result, State, Task};

const MAX_CONVERSATION_BYTES: u64 = 64 << 20;
/// How often a result is offered to a server that is away, for 20 s each time.
const MAX_OFFERS: usize = 30;
const FETCH: Duration = Duration::from_secs(300);

pub(super) struct Attempt {
    pub(super) queue: Queue,
    pub(super) runner: Arc<Runner>,
    /// As it was claimed.
    pub(super) record: Arc<Record>,
    /// Those of its terminal's variables that are not stored.
    pub(super) values: Values,
    pub(super) claim: String,
    pub(super) stop: CancellationToken,
}

/// What a round has come to. What is `None` stays as the last round left it.
struct Outcome {
    ended: Ended,
    conversation: Option<Digest>,
    changes: Option<(Option<Digest>, u64, Vec<FileChange>)>,
}

/// A finished task is worth waiting for the server.
async fn offered<T, F: Future<Output = Result<T>>>(
    stop: &CancellationToken,
    mut offer: impl FnMut() -> F,
) -> Result<T> {
    for _ in 1..MAX_OFFERS {
        match offer().await {
            Err(error) if error.kind() == ErrorKind::Unavailable && !stop.is_cancelled() => {}
            answer => return answer,
        }
    }
    offer().await
}

fn start_of(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes).map(|_| bytes)
}

fn file(Counted { path, from, lines }: &Counted) -> FileChange {
    let (text, (added, removed)) = (|path: &Path| cut(&path.to_string_lossy(), 256), lines.unzip());
    FileChange { path: text(path), from: from.as_deref().map(text), added, removed }
}

impl Attempt {
    pub(super) async fn run(self) -> Result<()> {
        let (store, Task { id, .. }) = (self.queue.store().await?, &self.record.task);
        let worked = tokio::select! {
            worked = self.work(store) => worked,
            never = self.show_life(store) => match never {},
        };
        let outcome = match worked {
            Err(error) if error.kind() != ErrorKind::Unavailable => {
                Some(Outcome { ended: Ended::failure(error.to_string()), conversation: None, changes: None })
            }
            worked => worked
                .inspect_err(|error| tracing::warn!("the task {id} is handed back: {error}"))
                .ok()
                .flatten(),
        };
        let commit = |record: &mut Record| Ok(self.commit(record, outcome.as_ref()));
        let record = offered(&self.stop, || store.change(id, commit)).await?;
        let host = &self.queue.setup().host;
        if record.claim.as_ref() == Some(&self.claim) || record.claim.is_none() && outcome.is_none() {
            if record.task.state.has_ended() {
                host.announce(&record.task);
            }
        } else if outcome.is_some() {
            host.tell(format!(
                "The task {id} has gone to another worker meanwhile, so this result is dropped."
            ));
        }
        // Either the parts that it has replaced, or its own.
        let parts = |record: &Record| {
            Vec::from_iter(record.conversation.iter().chain(&record.diff).chain(&record.landed).cloned())
        };
        let own = outcome.and_then(|outcome| outcome.conversation);
        for digest in
            parts(&self.record).into_iter().chain(own).filter(|digest| !parts(&record).contains(digest))
        {
            store.remove(id, digest.to_string()).await?;
        }
        Ok(())
    }

    /// Other workers take a record that does not change for that of a dead one.
    async fn show_life(&self, store: &Store) -> Infallible {
        while self.runner.worker.is_some() {
            tokio::time::sleep(self.runner.lease / 4).await;
            let shown = store.change(&self.record.task.id, |record| Ok(record.is_held_by(&self.claim))).await;
            shown.map_or_else(|error| tracing::warn!("a lease is not renewed: {error}"), drop);
        }
        std::future::pending().await
    }

    /// False if the task is no longer this attempt's.
    fn commit(&self, record: &mut Record, outcome: Option<&Outcome>) -> bool {
        if !record.is_held_by(&self.claim) {
            return false;
        }
        let Some(Outcome { ended, conversation, changes }) = outcome else {
            // To be stopped in good order is no fault of the task's.
            record.task.attempts = record.task.attempts.saturating_sub(self.stop.is_cancelled().into());
            record.release();
            return true;
        };
        if ended.is_heard {
            record.conversation = conversation.clone().or(record.conversation.take());
            record.unheard.clear();
        }
        if let Some(changes) = changes.clone() {
            (record.diff, record.task.diff_bytes, record.task.files) = changes;
        }
        let Ended { state, cause, answer, cost_usd, .. } = ended;
        let short = |text: &Option<String>| text.as_deref().map(|text| cut(text, 16 << 10));
        (record.task.cause, record.task.answer) = (short(cause), short(answer));
        (record.task.cost_usd, record.cancelling) = (cost_usd.or(record.task.cost_usd), false);
        record.enter(*state);
        true
    }

    /// `None` if it was cut off.
    async fn work(&self, store: &Store) -> Result<Option<Outcome>> {
        let (setup, checkout) = (self.queue.setup(), self.queue.checkout().await?);
        let mut place = Place::take(setup, checkout, &self.record.task)?;
        let mut is_only_copy = false;
        let worked = self.work_in(store, checkout, &mut place, &mut is_only_copy).await;
        let queue = self.queue.clone();
        let clear = move || if is_only_copy { place.keep(queue.setup()) } else { place.clear(queue.setup()) };
        if let Err(error) = tokio::task::spawn_blocking(clear).await.map_err(Error::failed).flatten() {
            setup.host.tell(format!("A worktree is left for later: {error}."));
        }
        worked
    }

    async fn work_in(
        &self,
        store: &Store,
        checkout: &Checkout,
        place: &mut Place,
        is_only_copy: &mut bool,
    ) -> Result<Option<Outcome>> {
        let (Record { task, terminal, unheard, .. }, setup) = (&*self.record, self.queue.setup());
        let (terminal, choice) = match (terminal, &self.runner.worker) {
            (Some(terminal), None) => (terminal, task.choice.clone()),
            _ => (
                &setup.terminal,
                terms::narrowed(task.choice.clone(), setup.wishes.profile, &self.runner.models)?,
            ),
        };
        let driver = terms::driver(&self.runner, terminal, task.offline);
        let Some(worktree) =
            self.stop.run_until_cancelled(self.check_out(store, checkout, place, &driver)).await
        else {
            return Ok(None);
        };
        let worktree = worktree?;
        let project = place.project(setup, &worktree.workspace)?;
        let launch = Launch {
            user: task.user.as_deref().map(|user| cut(user, 256)),
            roles: task.roles.clone(),
            resume: self.restore(store, &project).await?,
            origin: Some(setup.folder.root.clone()),
            choice,
            ..Launch::new(&format!("task {}", task.id), &worktree.workspace)
        };
        let mut events = Writer::open(store, &task.id).await?;
        if task.attempts > 1 {
            events.notice(format!("The task was cut off, and starts again: attempt {}.", task.attempts));
        }
        let supply = |command: &mut _| terminal.supply(command, &self.values, &setup.terminal);
        let (session, _, reports) = match driver.open_with(&launch, supply).await {
            Err(palisade_drive::Error::Gone) => return Ok(None),
            opened => opened.map_err(Error::failed)?,
        };
        session.send(Order::Prompt(Message { text: unheard.clone(), ..Message::default() }));
        let ended = Talk::new(self, store, &session, &mut events).follow(reports).await;
        session.close().await;
        let Some(mut ended) = ended else { return Ok(None) };

        let changes = match checkout.changes(&worktree, MAX_DIFF_BYTES).await {
            Ok(changes) => {
                let (bytes, files) = (
                    changes.patch.len() as u64,
                    changes.files.iter().take(Task::MAX_FILES).map(file).collect(),
                );
                Some((
                    offered(&self.stop, || store.keep(&task.id, changes.patch.clone())).await?,
                    bytes,
                    files,
                ))
            }
            Err(error) => {
                let (error, place) = (Error::from(error), worktree.workspace.display());
                let cause = format!("{error}. Its files are in {place} until the task is deleted");
                (ended.state, ended.cause, *is_only_copy) = (State::Failed, Some(cause), true);
                None
            }
        };
        let log = match project
            .sessions()?
            .first()
            .filter(|_| ended.is_heard)
            .map(|session| project.session_path(session))
        {
            Some(path) => start_of(&path, MAX_CONVERSATION_BYTES + 1).map_err(Error::io("read", &path))?,
            None => Vec::new(),
        };
        let conversation = if log.len() as u64 > MAX_CONVERSATION_BYTES {
            events.notice(
                "The conversation is larger than 64 MiB, so a next round will not have this one's part.",
            );
            None
        } else {
            offered(&self.stop, || store.keep(&task.id, log.clone())).await?
        };
        events
            .flush(store, &task.id)
            .await
            .unwrap_or_else(|error| tracing::warn!("some events are lost: {error}"));
        Ok(Some(Outcome { ended, conversation, changes }))
    }

    async fn check_out(
        &self,
        store: &Store,
        checkout: &Checkout,
        place: &Place,
        driver: &Driver,
    ) -> Result<Worktree> {
        let Record { task, landed, diff, .. } = &*self.record;
        let mut patches = Vec::new();
        for digest in landed {
            patches.push(store.kept(&task.id, Some(digest), MAX_DIFF_BYTES).await?);
        }
        patches.push(store.kept(&task.id, diff.as_ref(), MAX_DIFF_BYTES).await?);
        let patches = Vec::from_iter(patches.iter().map(Vec::as_slice));
        let create = || {
            checkout.create(&place.path, (&task.base, task.folder.as_ref()), &patches, &self.runner.own_files)
        };
        match create().await {
            Err(WorktreeError::NoBase(_)) if self.runner.worker.is_some() => {}
            created => return Ok(created?),
        }
        // As a tool call, so that this machine's policy and approvals decide.
        let fetch = driver.run(&self.queue.setup().folder.root, ["tool", "call", "git.fetch"], b"");
        let fetched =
            tokio::time::timeout(FETCH, fetch).await.map_err(Error::failed)?.map_err(Error::failed)?;
        crate::remove_tree(&place.path.join("history.git"))?;
        create().await.map_err(|error| {
            ErrorKind::Failed.because(format!(
                "{}; push it, fetch in this worker's clone, and continue the task. Its own fetch said: {:.500}",
                Error::from(error),
                (fetched.stdout + &fetched.stderr).trim()
            ))
        })
    }

    /// Puts the conversation so far where the session finds it, and returns its id.
    async fn restore(&self, store: &Store, project: &Project) -> Result<Option<String>> {
        let Record { task, conversation, .. } = &*self.record;
        let log = store.kept(&task.id, conversation.as_ref(), MAX_CONVERSATION_BYTES).await?;
        if log.is_empty() {
            return Ok(None);
        }
        let (log, id) = (
            if self.runner.worker.is_some() { terms::conversation_alone(&log) } else { log },
            SessionId::fresh(),
        );
        palisade_store::replace_file(&project.session_path(&id), &log)?;
        Ok(Some(id.to_string()))
    }
}
