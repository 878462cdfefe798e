//! What a front end can do with tasks.

use std::fs::File;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use palisade_drive::{Choice, Reply};
use palisade_git::{Checkout, Head};
use palisade_policy::Review;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::record::{
    ID_DIGITS, MAX_DIFF_BYTES, MAX_PROMPT_BYTES, MAX_ROUNDS, Record, cut, fresh_mark, is_hex,
};
use crate::store::{self, Entry, Store};
use crate::{
    Actor, Error, ErrorKind, Logged, NewTask, Result, Setup, State, Task, Terminal, events, handover, run,
    webhook,
};

const DEPTH_PER_SLOT: usize = 10;
/// Past this, the oldest of those that are settled give way.
const MAX_TASKS: usize = 1000;
const NAME_BYTES: usize = 72;
/// A runner that has been started has this long to take its lock, before another is.
const RUNNER_START: Duration = Duration::from_secs(2);

/// One project's queue. Its clones share a connection.
#[derive(Clone)]
pub struct Queue(Arc<Shared>);

struct Shared {
    setup: Arc<Setup>,
    store: OnceCell<Store>,
    checkout: OnceCell<Checkout>,
    woken: Mutex<Option<Instant>>,
}

pub(crate) fn conflict(task: &Task, way_out: &str) -> Error {
    ErrorKind::Conflict.because(format!("the task {} is {}; {way_out}", task.id, task.state))
}

fn checked(prompt: &str) -> Result<&str> {
    match prompt.trim() {
        "" => Err(ErrorKind::Invalid.because("the prompt is empty; say what to do")),
        prompt if prompt.len() > MAX_PROMPT_BYTES => Err(ErrorKind::Invalid
            .because("a task's prompt has at most 64 KiB; commit the text in a file, and name that")),
        prompt => Ok(prompt),
    }
}

/// What `first` leaves open is taken from `second`, and the profile is the narrower.
fn overlaid(first: Choice, second: &Choice) -> Choice {
    let profile = first.profile.into_iter().chain(second.profile).min();
    Choice { profile, ..first.over(second.clone()) }
}

/// That of whoever continues a task, with the flags and the policy that it had before.
fn continued(earlier: &Terminal, mut now: Terminal) -> Result<Terminal> {
    if let Some((own, _)) =
        earlier.policy.as_ref().zip(now.policy.as_ref()).filter(|(own, other)| own != other)
    {
        return Err(ErrorKind::Refused.because(format!(
            "this task is held to {own}, and cannot be held to a second PALISADE_EXTRA_POLICY; add a new task"
        )));
    }
    let name = |flag: &String| flag.split('=').next().map(str::to_owned);
    let kept = earlier.flags.iter().filter(|flag| !now.flags.iter().any(|new| name(new) == name(flag)));
    now.flags = kept.chain(&now.flags).cloned().collect();
    Ok(Terminal { policy: earlier.policy.clone().or(now.policy), ..now })
}

impl Queue {
    /// Nothing is opened until it is needed.
    pub fn new(setup: Setup) -> Self {
        let (store, checkout, woken) = Default::default();
        Self(Arc::new(Shared { setup: Arc::new(setup), store, checkout, woken }))
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.0.setup
    }

    pub(crate) async fn store(&self) -> Result<&Store> {
        if self.setup().team.is_some() {
            self.setup().host.permit_team()?;
        }
        self.0.store.get_or_try_init(|| Store::open(&self.0.setup)).await
    }

    pub(crate) async fn checkout(&self) -> Result<&Checkout> {
        self.0.checkout.get_or_try_init(|| async { self.setup().host.checkout() }).await
    }

    /// Waits for one of the project's locks.
    pub(crate) async fn lock(&self, name: &str) -> Result<File> {
        let file = store::lock_file(&self.setup().folder.project, name)?;
        let locked = tokio::task::spawn_blocking(move || file.lock().map(|()| file));
        locked.await.map_err(Error::failed)?.map_err(Error::failed)
    }

    /// Records what somebody asks for, before it is done.
    pub(crate) fn audit(&self, by: &Actor, id: &str, verb: &str, detail: Value) -> Result<()> {
        let task = json!({"id": id, "verb": verb, "door": by.door, "user": by.user, "detail": detail});
        self.setup().host.audit(json!({"tool": "palisade", "action": {"task": task}, "allowed": true}))
    }

    /// Takes up whatever a killed process has left: an `apply`, or the embedded queue's work.
    async fn revive(&self) -> Result<&Store> {
        let (store, setup) = (self.store().await?, self.setup());
        self.finish_applying().await?;
        if setup.team.is_none() && store.all().await?.iter().any(|entry| entry.record.needs_runner()) {
            let mut woken = self.0.woken.lock().unwrap_or_else(PoisonError::into_inner);
            if run::hold_idle(&setup.folder.project)?.is_none() {
                *woken = None;
            } else if woken.is_none_or(|then| then.elapsed() > RUNNER_START) {
                *woken = Some(Instant::now());
                // Whoever had something to send has said if there is no pipe.
                setup.host.start_runner(handover::pipe(&setup.folder.project).ok())?;
            }
        }
        Ok(store)
    }

    /// A runner that was started a moment ago may have found nothing, and gone.
    async fn wake(&self, record: &Record) -> Result<Task> {
        self.0.woken.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Err(error) = self.revive().await {
            self.setup()
                .host
                .tell(format!("The task {} is stored, and nothing runs it yet: {error}.", record.task.id));
        }
        Ok(record.task.clone())
    }

    pub(crate) async fn find(&self, wanted: &str) -> Result<(&Store, Entry)> {
        let (store, wanted) = (self.revive().await?, wanted.trim().to_lowercase());
        if is_hex(&wanted, ID_DIGITS) {
            return Ok((store, store.one(&wanted).await?));
        }
        let mut found = store.all().await?;
        found.retain(|entry| !wanted.is_empty() && entry.record.task.id.starts_with(&wanted));
        match <[_; 1]>::try_from(found) {
            Ok([only]) => Ok((store, only)),
            Err(none) if none.is_empty() => Err(store::unknown(&cut(&wanted, 40))),
            Err(many) => Err(ErrorKind::Invalid
                .because(format!("{} tasks start with {wanted}; give more of the id", many.len()))),
        }
    }

    /// While the file is open, nobody else on this machine takes the room that there is.
    async fn admit(&self, store: &Store) -> Result<File> {
        let (held, Setup { slots, team, host, .. }) = (self.lock("add.lock").await?, self.setup());
        if team.is_some() {
            host.permit_sending()?;
        }
        let mut all = store.all().await?;
        let depth = DEPTH_PER_SLOT * slots;
        if all.iter().filter(|entry| entry.record.task.state == State::Queued).count() >= depth {
            return Err(ErrorKind::Full.because(format!(
                "the queue is full: {depth} tasks wait, which is ten times queue.slots; wait for one, or cancel one"
            )));
        }
        if all.len() >= MAX_TASKS {
            all.retain(|entry| entry.record.is_settled());
            let oldest = all.iter().min_by_key(|entry| entry.record.task.updated).ok_or_else(|| {
                ErrorKind::Full.because(format!("{MAX_TASKS} tasks wait for review; apply or delete some"))
            })?;
            store.delete(oldest).await?;
        }
        Ok(held)
    }

    /// It is on disk, or on the server, before this returns.
    pub async fn add(&self, new: NewTask, by: &Actor) -> Result<Task> {
        self.add_beside(None, new, by).await
    }

    /// The same for one of a list, which starts from the same commit as the `earlier` one.
    pub async fn add_beside(&self, earlier: Option<&Task>, new: NewTask, by: &Actor) -> Result<Task> {
        let (NewTask { prompt, priority, choice, webhook }, setup) = (new, self.setup());
        let prompt = setup.host.scrub(checked(&prompt)?);
        if let Some((wish, widest)) =
            choice.profile.zip(setup.wishes.profile).filter(|(wish, widest)| wish > widest)
        {
            let message = format!("the profile here is at most {widest}; start with --profile {wish}");
            return Err(ErrorKind::Refused.because(message));
        }
        choice
            .review
            .as_deref()
            .map(str::parse::<Review>)
            .transpose()
            .map_err(|known| ErrorKind::Invalid.because(known))?;
        if [&choice.model, &choice.effort].into_iter().flatten().any(|name| name.len() > 256) {
            return Err(ErrorKind::Invalid.because("a model's name, or an effort, has at most 256 bytes"));
        }
        let listed = setup.host.webhooks()?.into_iter();
        let listed = listed.filter(|(name, own)| own.every_task && Some(name) != webhook.as_ref());
        let webhooks = Vec::from_iter(listed.map(|(name, _)| name).chain(webhook.clone()));
        webhooks.iter().try_for_each(|name| webhook::find(&*setup.host, name).map(drop))?;

        let checkout = self.checkout().await?;
        run::worktrees(setup, checkout)?;
        let store = self.store().await?;
        let head = match earlier {
            Some(earlier) => Head { commit: earlier.base.clone(), is_changed: earlier.uncommitted },
            None => checkout.head().await?,
        };
        let folder = checkout.folder.to_str().filter(|folder| !folder.contains(char::is_control));
        let folder = folder.ok_or_else(|| {
            ErrorKind::Invalid.because("this folder's name is not plain text; add the task above it")
        })?;
        let held = self.admit(store).await?;
        let now = Timestamp::now();
        let task = Task {
            id: fresh_mark()[..ID_DIGITS].to_owned(),
            name: cut(prompt.lines().next().unwrap_or_default().trim_end(), NAME_BYTES),
            prompt,
            follow_up: None,
            state: State::Queued,
            priority,
            user: by.user.clone(),
            door: by.door.clone(),
            roles: by.roles.clone(),
            choice: overlaid(choice, &setup.wishes),
            offline: setup.offline,
            base: head.commit,
            folder: folder.to_owned(),
            uncommitted: head.is_changed,
            added: now,
            updated: now,
            round: 1,
            attempts: 0,
            worker: None,
            question: None,
            need: None,
            answer: None,
            cause: None,
            files: Vec::new(),
            diff_bytes: 0,
            cost_usd: None,
            webhooks,
            webhook_failure: None,
        };
        self.audit(
            by,
            &task.id,
            "add",
            json!({"base": task.base, "roles": task.roles, "choice": task.choice}),
        )?;
        let _sent = handover::send(setup, &task.id, task.round);
        let record = Arc::new(Record::new(task, setup.team.is_none().then(|| setup.terminal.clone())));
        // It is refused only if it is there, after an answer that was lost.
        if !store.swap(0, &record).await? && store.one(&record.task.id).await?.record.task.added != now {
            return Err(ErrorKind::Conflict.because("another task has drawn the same id; add it again"));
        }
        drop(held);
        self.wake(&record).await
    }

    /// The newest first.
    pub async fn list(&self) -> Result<Vec<Task>> {
        let mut tasks =
            Vec::from_iter(self.revive().await?.all().await?.iter().map(|entry| entry.record.task.clone()));
        tasks.sort_by_key(|task| std::cmp::Reverse(task.added));
        Ok(tasks)
    }

    /// By its id, or a start of that.
    pub async fn get(&self, id: &str) -> Result<Task> {
        Ok(self.find(id).await?.1.record.task.clone())
    }

    /// Its changes as of its last end, as `git apply` takes them at the top of the repository.
    pub async fn diff(&self, id: &str) -> Result<Vec<u8>> {
        let (store, Entry { record, .. }) = self.find(id).await?;
        store.kept(&record.task.id, record.diff.as_ref(), MAX_DIFF_BYTES).await
    }

    /// The next of those whose `seq` is higher than `after`. There are none once the reader has caught up.
    pub async fn events(&self, id: &str, after: u64) -> Result<Vec<Logged>> {
        let (store, Entry { record, .. }) = self.find(id).await?;
        events::read(store, &record.task.id, after).await
    }

    /// One that runs stops in a moment, and keeps what it has changed as its diff.
    pub async fn cancel(&self, id: &str, by: &Actor) -> Result<Task> {
        let (store, Entry { record, .. }) = self.find(id).await?;
        self.audit(by, &record.task.id, "cancel", Value::Null)?;
        let cancel = |record: &mut Record| {
            match record.task.state {
                State::Queued => record.enter(State::Cancelled),
                State::Running | State::Waiting => record.cancelling = true,
                State::Cancelled => return Ok(false),
                _ => return Err(conflict(&record.task, "only one that has not ended can be cancelled")),
            }
            Ok(true)
        };
        self.wake(&*store.change(&record.task.id, cancel).await?).await
    }

    /// Queues one that has ended again, to go on in the same conversation and with the same changes.
    pub async fn resume(&self, id: &str, prompt: &str, by: &Actor) -> Result<Task> {
        let (prompt, setup) = (self.setup().host.scrub(checked(prompt)?), self.setup());
        let (store, Entry { record, .. }) = self.find(id).await?;
        if record.task.offline != setup.offline {
            record.task.webhooks.iter().try_for_each(|name| webhook::find(&*setup.host, name).map(drop))?;
        }
        let held = self.admit(store).await?;
        self.audit(by, &record.task.id, "continue", json!({"roles": by.roles}))?;
        let _sent = handover::send(setup, &record.task.id, record.task.round + 1);
        let resume = |record: &mut Record| {
            let Record { task, unheard, .. } = record;
            if !task.state.has_ended() {
                return Err(conflict(task, "wait for its end, or cancel it"));
            } else if task.round >= MAX_ROUNDS || unheard.len() > 2 * MAX_PROMPT_BYTES {
                return Err(ErrorKind::Full
                    .because(format!("the task {} has gone on too long; add a new one", task.id)));
            }
            *unheard = format!("{unheard}\n\n{prompt}").trim_start().to_owned();
            if task.state == State::Applied {
                record.landed.extend(record.diff.take());
                (task.files, task.diff_bytes) = (Vec::new(), 0);
            }
            task.roles.retain(|role| by.roles.contains(role));
            (task.choice, task.offline) =
                (overlaid(setup.wishes.clone(), &task.choice), task.offline || setup.offline);
            (task.follow_up, task.cause, task.round, task.attempts) =
                (Some(prompt.clone()), None, task.round + 1, 0);
            let terminal = record.terminal.as_ref().map(|earlier| continued(earlier, setup.terminal.clone()));
            (record.terminal, record.queued, record.claim) = (terminal.transpose()?, Timestamp::now(), None);
            record.enter(State::Queued);
            Ok(true)
        };
        let record = store.change(&record.task.id, resume).await?;
        drop(held);
        self.wake(&record).await
    }

    /// Answers the question with this number, which has to be the one that it waits for.
    pub async fn answer(&self, id: &str, number: u64, reply: Reply, by: &Actor) -> Result<Task> {
        let (store, Entry { record, .. }) = self.find(id).await?;
        let Record { task, claim, .. } = &*record;
        if let Some(role) = task.roles.difference(&by.roles).next() {
            return Err(ErrorKind::Refused
                .because(format!("this task has the {role} role, so its answers take that too")));
        } else if serde_json::to_vec(&reply)?.len() > MAX_PROMPT_BYTES {
            return Err(ErrorKind::Invalid.because("an answer has at most 64 KiB"));
        }
        let asked = task.question.as_ref().filter(|question| question.number == number);
        let unasked =
            |task: &Task| conflict(task, &format!("it does not wait for an answer to question {number}"));
        self.audit(
            by,
            &task.id,
            "answer",
            json!({"question": asked.ok_or_else(|| unasked(task))?.text, "reply": reply}),
        )?;
        let answer = |record: &mut Record| {
            if record.task.question.as_ref() != asked || record.claim != *claim {
                return Err(unasked(&record.task));
            }
            record.reply = Some((number, reply.clone()));
            record.enter(State::Running);
            Ok(true)
        };
        Ok(store.change(&task.id, answer).await?.task.clone())
    }

    /// With its diff, its conversation and its events.
    pub async fn delete(&self, id: &str, by: &Actor) -> Result<()> {
        let (store, entry) = self.find(id).await?;
        let task = &entry.record.task;
        if !task.state.has_ended() {
            return Err(conflict(task, "cancel it first"));
        }
        self.audit(by, &task.id, "delete", Value::Null)?;
        if !store.delete(&entry).await? {
            return Err(
                ErrorKind::Conflict.because(format!("the task {} has just changed; try again", task.id))
            );
        }
        run::sweep(self.setup(), store).await
    }

    /// Deletes those that ended so long ago, but for any whose diff waits for review. Returns how many.
    pub async fn prune(&self, older_than: Duration, by: &Actor) -> Result<usize> {
        let (store, now, mut count) = (self.revive().await?, Timestamp::now(), 0);
        for entry in store.all().await? {
            let age = Duration::try_from(now.duration_since(entry.record.task.updated));
            if entry.record.is_settled() && age.is_ok_and(|age| age >= older_than) {
                self.audit(by, &entry.record.task.id, "prune", Value::Null)?;
                count += usize::from(store.delete(&entry).await?);
            }
        }
        run::sweep(self.setup(), store).await.map(|()| count)
    }
}
