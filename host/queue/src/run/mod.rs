//! Takes tasks and fills slots with them: as the embedded queue's runner, or as one of a team's workers.

mod attempt;
mod place;
mod talk;
mod terms;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use jiff::Timestamp;
use palisade_store::Project;
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::handover::Received;
use crate::record::{Record, fresh_mark};
use crate::store::{self, Entry, Store};
use crate::{Error, ErrorKind, Queue, Result, State, order, webhook};
use attempt::Attempt;
pub use place::{WORKTREES, remove_tree};
pub(crate) use place::{sweep, worktrees};

const POLL: Duration = Duration::from_millis(200);
const GLANCE: Duration = Duration::from_millis(30);
/// Every worker shares this lock.
const WORKERS: &str = "workers.lock";
const MAX_CALLS_AT_ONCE: usize = 16;

/// How tasks are run on this machine.
pub struct Runner {
    /// Palisade's binary.
    pub program: PathBuf,
    /// Its name, if it is one of a team's workers.
    pub worker: Option<String>,
    /// How long another's task may show no sign of life before it is started again.
    pub lease: Duration,
    /// How long a question waits for its answer.
    pub patience: Duration,
    /// Whether answers from the queue can allow more than a review's changes.
    pub takes_answers: bool,
    /// Those that a task from a team's queue may choose.
    pub models: Vec<String>,
    /// The files that narrow a session. A worktree has them as the project does now, whatever its commit has.
    pub own_files: Vec<String>,
}

/// While the file is open, no runner starts for the project's embedded queue. `None` if one runs.
pub(crate) fn hold_idle(project: &Project) -> Result<Option<File>> {
    hold(project, "runner.lock")
}

/// While the files are open, no task of the project runs on this machine. `None` if a runner or a worker is there.
pub fn hold_still(project: &Project) -> Result<Option<Vec<File>>> {
    if !project.path(store::FOLDER).exists() {
        return Ok(Some(Vec::new()));
    }
    Ok([hold_idle(project)?, hold(project, WORKERS)?].into_iter().collect())
}

fn hold(project: &Project, name: &str) -> Result<Option<File>> {
    let file = store::lock_file(project, name)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(Error::failed(error)),
    }
}

/// What one of a runner's jobs is about.
#[derive(PartialEq)]
enum Job {
    Attempt { claim: String },
    Call { task: String },
}

struct Shift<'a> {
    queue: &'a Queue,
    runner: Arc<Runner>,
    stop: CancellationToken,
    running: JoinSet<Result<()>>,
    jobs: HashMap<tokio::task::Id, Job>,
    /// Since when each of the others' tasks has been at its revision. No two machines' clocks are compared.
    silent: BTreeMap<String, (u64, Instant)>,
    /// The revisions that cannot be replaced.
    passed: BTreeSet<u64>,
    received: &'a mut Received,
}

impl Runner {
    /// Runs the embedded queue until it is idle, unless another process does.
    pub async fn drain(self, queue: &Queue, stop: CancellationToken) -> Result<()> {
        let (runner, store, project) = (Arc::new(self), queue.store().await?, &queue.setup().folder.project);
        let mut received = Received::open(project);
        // Whoever added a task just before the lock was let go has started no runner.
        while !stop.is_cancelled() && store.all().await?.iter().any(|entry| entry.record.needs_runner()) {
            // Whoever only looks whether there is a runner has the lock for a moment.
            let held = match hold_idle(project)? {
                None => tokio::time::sleep(GLANCE).then(|()| async { hold_idle(project) }).await?,
                held => held,
            };
            let Some(_held) = held else { break };
            Shift::new(queue, &runner, &stop, &mut received).serve().await?;
        }
        Ok(())
    }

    /// Takes a team's tasks until it is stopped, and then hands back those that it has.
    pub async fn work(self, queue: &Queue, stop: CancellationToken) -> Result<()> {
        let (setup, checkout) = (queue.setup(), queue.checkout().await?);
        let held = store::lock_file(&setup.folder.project, WORKERS)?;
        held.lock_shared().map_err(Error::failed)?;
        worktrees(setup, checkout)?;
        queue.store().await?;
        setup.host.tell(format!(
            "{} takes tasks, {} at a time.",
            self.worker.as_deref().unwrap_or_default(),
            setup.slots
        ));
        Shift::new(queue, &Arc::new(self), &stop, &mut Received::default()).serve().await
    }
}

impl<'a> Shift<'a> {
    fn new(
        queue: &'a Queue,
        runner: &Arc<Runner>,
        stop: &CancellationToken,
        received: &'a mut Received,
    ) -> Self {
        let (running, jobs, silent, passed) = Default::default();
        Self {
            queue,
            runner: Arc::clone(runner),
            stop: stop.child_token(),
            running,
            jobs,
            silent,
            passed,
            received,
        }
    }

    async fn serve(mut self) -> Result<()> {
        let (queue, stop, mut is_down) = (self.queue, self.stop.clone(), false);
        let (host, store) = (&queue.setup().host, queue.store().await?);
        let tidy = || async {
            sweep(queue.setup(), store).await.unwrap_or_else(|error| host.tell(format!("{error}.")))
        };
        tidy().await;
        let ending = loop {
            let began = Instant::now();
            match stop.run_until_cancelled(self.look()).await {
                None => break Ok(()),
                Some(Ok(false)) if self.runner.worker.is_none() && self.running.is_empty() => break Ok(()),
                Some(Ok(_)) => is_down = false,
                Some(Err(error)) if error.kind() != ErrorKind::Unavailable => break Err(error),
                Some(Err(error)) if !std::mem::replace(&mut is_down, true) => {
                    host.tell(format!("Waiting, as {error}."))
                }
                Some(Err(_)) => {}
            }
            // While the server was away, nobody could show a sign of life.
            if is_down || began.elapsed() > self.runner.lease / 2 {
                self.silent.clear();
            }
            tokio::select! {
                Some(ended) = self.running.join_next_with_id() => self.note(ended),
                () = tokio::time::sleep(POLL) => {}
            }
        };
        stop.cancel();
        while let Some(ended) = self.running.join_next_with_id().await {
            self.note(ended);
        }
        tidy().await;
        ending
    }

    fn note(&mut self, ended: Result<(tokio::task::Id, Result<()>), tokio::task::JoinError>) {
        let (job, outcome) = ended.unwrap_or_else(|error| (error.id(), Err(Error::failed(error))));
        self.jobs.remove(&job);
        outcome.unwrap_or_else(|error| {
            self.queue.setup().host.tell(format!("A task is left as it was: {error}."))
        });
    }

    fn start(&mut self, job: Job, work: impl Future<Output = Result<()>> + Send + 'static) {
        self.jobs.insert(self.running.spawn(work).id(), job);
    }

    /// Does what is due. False if nothing is, or will be.
    async fn look(&mut self) -> Result<bool> {
        let store = self.queue.store().await?;
        let mut all = store.all().await?;
        self.received.collect(&all)?;
        self.passed.retain(|&revision| all.iter().any(|entry| entry.revision == revision));
        all.retain(|entry| entry.record.needs_runner() && !self.passed.contains(&entry.revision));
        self.silent.retain(|id, (revision, _)| {
            all.iter().any(|entry| entry.record.task.id == *id && entry.revision == *revision)
        });
        let now = Timestamp::now();
        all.sort_by_key(|Entry { record, .. }| order::rank(record.task.priority, record.queued, now));
        for entry in &all {
            let taken = match entry.record.task.state {
                State::Queued => self.take(store, entry).await,
                State::Running | State::Waiting => self.reclaim(store, entry).await,
                _ => Ok(()),
            };
            match taken {
                // One record that the server will not take back must not stop every worker.
                Err(error) if error.kind() == ErrorKind::Failed && self.runner.worker.is_some() => {
                    self.queue
                        .setup()
                        .host
                        .tell(format!("The task {} is passed over: {error}.", entry.record.task.id));
                    self.passed.insert(entry.revision);
                }
                taken => taken?,
            }
            self.call(entry, now);
        }
        Ok(!all.is_empty())
    }

    fn attempts(&self) -> usize {
        self.jobs.values().filter(|job| matches!(job, Job::Attempt { .. })).count()
    }

    async fn take(&mut self, store: &Store, entry: &Entry) -> Result<()> {
        if self.attempts() >= self.queue.setup().slots {
            return Ok(());
        }
        // A worker that was started in a part of the repository lends no more than that.
        let is_team = self.runner.worker.is_some();
        if is_team
            && !std::path::Path::new(&entry.record.task.folder)
                .starts_with(&self.queue.checkout().await?.folder)
        {
            return Ok(());
        }
        let (mut record, claim) = (Record::clone(&entry.record), fresh_mark());
        record.claim(&claim, self.runner.worker.as_deref());
        let record = Arc::new(record);
        if store.swap(entry.revision, &record).await? {
            let (queue, runner, stop) = (self.queue.clone(), Arc::clone(&self.runner), self.stop.clone());
            let values = self.received.of(&record.task);
            self.start(
                Job::Attempt { claim: claim.clone() },
                Attempt { queue, runner, record, values, claim, stop }.run(),
            );
        }
        Ok(())
    }

    /// The embedded queue has one runner, so a task that it does not have is one that a dead runner had.
    async fn reclaim(&mut self, store: &Store, Entry { revision, record }: &Entry) -> Result<()> {
        if self.jobs.values().any(|job| matches!(job, Job::Attempt { claim } if record.is_held_by(claim))) {
            return Ok(());
        }
        let (_, since) = self.silent.entry(record.task.id.clone()).or_insert((*revision, Instant::now()));
        if self.runner.worker.is_none() || since.elapsed() >= self.runner.lease {
            let mut record = Record::clone(record);
            record.release();
            let record = Arc::new(record);
            if store.swap(*revision, &record).await? && record.task.state.has_ended() {
                self.queue.setup().host.announce(&record.task);
            }
        }
        Ok(())
    }

    fn call(&mut self, entry: &Entry, now: Timestamp) {
        let job = Job::Call { task: entry.record.task.id.clone() };
        let has_room = self.jobs.len() - self.attempts() < MAX_CALLS_AT_ONCE
            && self.jobs.values().all(|other| *other != job);
        if has_room && entry.record.calls.iter().any(|call| call.due <= now) {
            let (queue, entry) = (self.queue.clone(), entry.clone());
            self.start(job, async move {
                webhook::deliver(queue.store().await?, &*queue.setup().host, entry).await
            });
        }
    }
}
