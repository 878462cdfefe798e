//! One session that is in use: its process, while it has one, and what it waits for.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use palisade_drive::{Ask, Choice, Launch, Message, Order, Reply, Session, Terms, Verb};
use palisade_store::{Project, SessionId};
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::{self, watch};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use utoipa::ToSchema;

use super::events::{Events, Page};
use super::{Card, Sessions, card_of, import, relay, served_path};
use crate::User;
use crate::approval::{self, Approval};
use crate::changes::{Changes, Topic};
use crate::error::{Error, Result, blocking, lock};
use crate::server::DOOR;

/// Messages besides the one that runs, and texts that are to steer it.
const MAX_WAITING: usize = 10;
/// For a process to start, or to change its model.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Default, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = SessionState)]
pub(crate) enum Phase {
    #[default]
    Idle,
    Running,
    /// For an approval.
    Waiting,
}

#[derive(Clone, Serialize)]
pub(crate) struct Attachment {
    pub(crate) name: String,
    pub(crate) kind: AttachmentKind,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum AttachmentKind {
    File,
    Image,
}

pub(super) struct State {
    pub(super) live: Option<(Session, Vec<Verb>)>,
    /// Who has sent each prompt that has not ended, and what with.
    pub(super) prompts: VecDeque<(String, Vec<Attachment>)>,
    /// How many texts for the turn the model has not had yet.
    pub(super) steers: usize,
    pub(super) approvals: Vec<Approval>,
    /// When its process last had anything to do.
    pub(super) worked: Instant,
    asked_for: Instant,
}

/// The task that relays a process's reports. Whoever holds its lock can start or end the process.
pub(crate) type Relay<'a> = sync::MutexGuard<'a, Option<JoinHandle<()>>>;

pub(crate) struct Open {
    pub(crate) id: SessionId,
    /// Whose it is, with the roles that they began it with.
    pub(crate) user: User,
    /// The number of its last event.
    pub(crate) last: watch::Sender<u64>,
    project: Project,
    pub(super) changes: Arc<Changes>,
    /// Taken before `state`, and only on a thread that may block.
    events: Mutex<Option<Events>>,
    pub(super) state: Mutex<State>,
    relay: sync::Mutex<Option<JoinHandle<()>>>,
}

async fn patiently<T>(work: impl Future<Output = Result<T, palisade_drive::Error>>) -> Result<T> {
    let late = |_| Error::Failed(format!("the session has not answered in {} s", PATIENCE.as_secs()));
    Ok(timeout(PATIENCE, work).await.map_err(late)??)
}

impl Open {
    pub(super) fn new(id: SessionId, user: User, project: Project, changes: Arc<Changes>) -> Self {
        let (live, prompts, approvals, last, events, relay) = Default::default();
        let state =
            State { live, prompts, steers: 0, approvals, worked: Instant::now(), asked_for: Instant::now() };
        Self { id, user, last, project, changes, events, state: Mutex::new(state), relay }
    }

    /// Works on its events, once they have caught up with its log, and then wakes their readers.
    pub(super) async fn with_events<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &mut Events) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let open = Arc::clone(self);
        blocking(move || {
            let (mut slot, log) = (lock(&open.events), open.project.session_path(&open.id));
            if !log.exists() {
                return Err(Error::NotFound(format!("the session {} has been deleted", open.id)));
            }
            let events = match &mut *slot {
                Some(events) => events,
                None => slot.insert(Events::open(served_path(&open.project, &open.id).join("events.jsonl"))?),
            };
            let done = import::catch_up(events, &log).and_then(|()| work(&open, events));
            open.last.send_if_modified(|last| std::mem::replace(last, events.last()) != events.last());
            done
        })
        .await
    }

    pub(crate) async fn page(self: &Arc<Self>, before: Option<u64>, limit: usize) -> Result<Page> {
        self.with_events(move |_, events| events.page(before, limit)).await
    }

    pub(crate) async fn after(self: &Arc<Self>, seq: u64) -> Result<Vec<(u64, Box<RawValue>)>> {
        self.with_events(move |_, events| match events.last() {
            last if seq > last => Err(Error::Invalid(format!("there is no event {seq}; the last is {last}"))),
            _ => events.after(seq),
        })
        .await
    }

    pub(super) fn touch(&self) {
        lock(&self.state).asked_for = Instant::now();
    }

    pub(super) fn unused_for(&self) -> Duration {
        lock(&self.state).asked_for.elapsed()
    }

    pub(super) fn is_live(&self) -> bool {
        lock(&self.state).live.is_some()
    }

    /// If it has a process with nothing to do.
    pub(super) fn idle_for(&self) -> Option<Duration> {
        let state = lock(&self.state);
        (state.live.is_some() && state.prompts.is_empty()).then(|| state.worked.elapsed())
    }

    pub(crate) fn standing(&self) -> (Phase, Vec<Verb>) {
        let state = lock(&self.state);
        let phase = match (state.prompts.is_empty(), state.approvals.is_empty()) {
            (true, _) => Phase::Idle,
            (false, true) => Phase::Running,
            (false, false) => Phase::Waiting,
        };
        (phase, state.live.as_ref().map(|(_, verbs)| verbs.clone()).unwrap_or_default())
    }

    pub(crate) fn approvals(&self) -> Vec<Approval> {
        lock(&self.state).approvals.clone()
    }

    fn session(&self) -> Option<Session> {
        lock(&self.state).live.as_ref().map(|(session, _)| session.clone())
    }

    async fn keep(&self, choice: Choice, terms: Terms) -> Result<()> {
        let card = card_of(&self.project, &self.id);
        blocking(move || {
            card.change(|card: &mut Card| {
                (card.choice, card.terms) = (choice.over(card.choice.clone()), Some(terms));
                Ok(())
            })?;
            Ok(())
        })
        .await
    }

    async fn start(
        self: &Arc<Self>,
        sessions: &Sessions,
        relay: &mut Relay<'_>,
        choice: Choice,
    ) -> Result<()> {
        self.end(relay).await;
        let (room, card) = (sessions.room().await?, card_of(&self.project, &self.id));
        // This takes the lock on the events, without which no process is of use.
        let chosen = self.with_events(move |_, _| Ok(card.read::<Card>()?.choice)).await?;
        let launch = Launch {
            user: Some(self.user.name.clone()),
            roles: self.user.roles.clone(),
            resume: Some(self.id.to_string()),
            choice: choice.clone().over(chosen),
            ..Launch::new(DOOR, &sessions.folder)
        };
        let (session, ready, reports) = patiently(sessions.driver.open(&launch)).await?;
        self.keep(choice, ready.terms).await?;
        // The process has the log's lock now, so all that others have written is imported here.
        self.with_events(move |open, events| {
            let mut state = lock(&open.state);
            (events.driven, state.live, state.worked) = (true, Some((session, ready.verbs)), Instant::now());
            Ok(())
        })
        .await?;
        **relay = Some(tokio::spawn(relay::run(Arc::clone(self), reports, room)));
        Ok(())
    }

    /// Starts its process if it has none.
    pub(crate) async fn choose(self: &Arc<Self>, sessions: &Sessions, choice: Choice) -> Result<()> {
        let mut relay = self.relay.lock().await;
        match self.session() {
            Some(session) => self.keep(choice.clone(), patiently(session.choose(choice)).await?).await?,
            None => self.start(sessions, &mut relay, choice).await?,
        }
        self.changes.touch(Topic::Sessions);
        Ok(())
    }

    /// Returns the number that the message's events come after.
    pub(crate) async fn send(
        self: &Arc<Self>,
        sessions: &Sessions,
        from: String,
        message: Message,
        attachments: Vec<Attachment>,
    ) -> Result<u64> {
        let mut relay = self.relay.lock().await;
        if !self.is_live() {
            self.start(sessions, &mut relay, Choice::default()).await?;
        }
        self.with_events(move |open, events| {
            let mut state = lock(&open.state);
            if state.prompts.len() > MAX_WAITING {
                return Err(Error::Full(format!(
                    "{MAX_WAITING} messages wait already; let them run, or cancel"
                )));
            }
            let (after, (session, _)) =
                (events.last(), state.live.as_ref().ok_or(palisade_drive::Error::Gone)?);
            events.queue_prompt(&from, &message.text)?;
            session.send(Order::Prompt(message));
            state.prompts.push_back((from, attachments));
            open.changes.touch(Topic::Sessions);
            Ok(after)
        })
        .await
    }

    pub(crate) async fn steer(&self, message: Message) -> Result<()> {
        let idle = || Error::Conflict("no turn is running; send it as a message".to_owned());
        let is_busy = || !lock(&self.state).prompts.is_empty();
        let session = self.session().filter(|_| is_busy()).ok_or_else(idle)?;
        {
            let mut state = lock(&self.state);
            if state.steers >= MAX_WAITING {
                return Err(Error::Full(format!(
                    "{MAX_WAITING} texts wait to steer this turn; let the model read them"
                )));
            }
            state.steers += 1;
        }
        let steered = patiently(session.ask(Ask::Steer(message))).await.inspect_err(|_| self.count_steered());
        steered.map(drop).map_err(|error| if is_busy() { error } else { idle() })
    }

    pub(super) fn count_steered(&self) {
        let mut state = lock(&self.state);
        state.steers = state.steers.saturating_sub(1);
    }

    pub(crate) fn cancel(&self) {
        self.session().inspect(|session| session.send(Order::Cancel));
    }

    /// Of two answers at once, one counts.
    pub(crate) async fn answer(self: &Arc<Self>, id: String, from: String, reply: Reply) -> Result<()> {
        self.with_events(move |open, events| {
            let found = lock(&open.state).approvals.extract_if(.., |approval| approval.id == id).next();
            let found =
                found.ok_or_else(|| Error::NotFound(format!("{id} has been answered, or has lapsed")))?;
            let settled = events.settle(&id, approval::word(&reply), Some(&from));
            open.session().inspect(|session| session.send(Order::Answer(found.number, reply)));
            open.changes.touch(Topic::Approvals);
            open.changes.touch(Topic::Sessions);
            settled
        })
        .await
    }

    async fn end(&self, relay: &mut Relay<'_>) {
        if let Some(session) = self.session() {
            session.close().await;
        }
        if let Some(task) = relay.take() {
            task.await.unwrap_or_else(|error| tracing::error!("a session's relay has failed: {error}"));
        }
    }

    /// Ends its process if that is still idle, which frees its log for a REPL.
    pub(super) async fn rest(&self) {
        // Whoever has the lock is about to use it.
        if let Ok(mut relay) = self.relay.try_lock()
            && self.idle_for().is_some()
        {
            self.end(&mut relay).await;
        }
    }

    /// Ends its process. No other starts while the result is held.
    pub(crate) async fn close(&self) -> Relay<'_> {
        let mut relay = self.relay.lock().await;
        self.end(&mut relay).await;
        relay
    }
}
