//! The folder's sessions: whose they are, and which of them the server has in memory.

mod events;
mod import;
mod open;
mod relay;
mod stored;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use futures_util::future::join_all;
use palisade_conversation::record::FORMAT;
use palisade_drive::{Choice, Driver, Terms};
use palisade_store::{Document, Project, SessionId};
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::changes::{Changes, Topic};
use crate::error::{Error, Result, lock};
use crate::{Settings, Setup, User};
pub(crate) use events::Page;
pub(crate) use open::{Attachment, AttachmentKind, Open, Phase};
pub(crate) use stored::Tally;

/// How long an index of events stays in memory with no process and no reader, and how many can.
const KEPT_FOR: Duration = Duration::from_secs(60);
const MAX_KEPT: usize = 64;

/// What the server stores beside a session's log. One that a REPL has begun has none, and is the owner's.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Card {
    pub(crate) user: User,
    /// All that has been chosen, for its next process.
    choice: Choice,
    pub(crate) terms: Option<Terms>,
}

impl Default for Card {
    fn default() -> Self {
        Self { user: User::owner(), choice: Choice::default(), terms: None }
    }
}

pub(crate) struct Sessions {
    project: Project,
    folder: PathBuf,
    driver: Driver,
    settings: Settings,
    changes: Arc<Changes>,
    processes: Arc<Semaphore>,
    open: Mutex<HashMap<String, Arc<Open>>>,
    tallies: Mutex<HashMap<String, Arc<Mutex<Tally>>>>,
}

fn card_of(project: &Project, id: &SessionId) -> Document {
    Document { path: served_path(project, id).join("session.json"), field: "session" }
}

/// The folder of the server's own files for a session, which go when it is deleted.
pub fn served_path(project: &Project, id: &SessionId) -> PathBuf {
    project.path("served").join(id.to_string())
}

impl Sessions {
    pub(crate) fn new(
        Setup { folder, driver, settings, .. }: &Setup,
        project: Project,
        changes: Arc<Changes>,
    ) -> Self {
        let processes = Arc::new(Semaphore::new(settings.max_sessions()));
        let (folder, driver, (open, tallies)) = (folder.clone(), driver.clone(), Default::default());
        Self { project, folder, driver, settings: *settings, changes, processes, open, tallies }
    }

    /// Stores an empty one, so that its process can end and start again before its first message. It blocks.
    pub(crate) fn create(&self, user: &User) -> Result<Arc<Open>> {
        let (id, card) = (SessionId::fresh(), Card { user: user.clone(), ..Card::default() });
        let document = card_of(&self.project, &id);
        palisade_store::replace_file(&document.path, document.text(&card)?.as_bytes())?;
        let header = serde_json::to_string(&FORMAT)? + "\n";
        palisade_store::replace_file(&self.project.session_path(&id), header.as_bytes())?;
        self.changes.touch(Topic::Sessions);
        self.find(user, &id.to_string())
    }

    /// Removes one whose first process has not started. It blocks.
    pub(crate) fn discard(&self, id: &SessionId) -> Result<()> {
        lock(&self.open).remove(&id.to_string());
        std::fs::remove_file(self.project.session_path(id))?;
        Ok(std::fs::remove_dir_all(served_path(&self.project, id))?)
    }

    /// By its whole id. Somebody else's is not told from one that is not there. It blocks.
    pub(crate) fn find(&self, user: &User, name: &str) -> Result<Arc<Open>> {
        let unknown = || Error::NotFound(format!("there is no session {name:.80}"));
        if !(1..=64).contains(&name.len()) || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(unknown());
        }
        let id = serde_json::from_value(name.into())?;
        if !self.project.session_path(&id).exists() {
            return Err(unknown());
        }
        let holder = self.card(&id)?.user;
        if !user.sees(&holder.name) {
            return Err(unknown());
        }
        let fresh = || Arc::new(Open::new(id, holder, self.project.clone(), Arc::clone(&self.changes)));
        let open = Arc::clone(lock(&self.open).entry(name.to_owned()).or_insert_with(fresh));
        open.touch();
        Ok(open)
    }

    /// It blocks.
    pub(crate) fn card(&self, id: &SessionId) -> Result<Card> {
        Ok(card_of(&self.project, id).read()?)
    }

    /// Those that a user may see, the last used first. One whose card cannot be read is the owner's. It blocks.
    pub(crate) fn list(&self, user: &User) -> Result<Vec<(SessionId, Card)>> {
        let ids = self.project.sessions()?;
        let names = std::collections::HashSet::<String>::from_iter(ids.iter().map(ToString::to_string));
        lock(&self.tallies).retain(|name, _| names.contains(name));
        let with_card = |id| {
            let card = self.card(&id).inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default();
            user.sees(&card.user.name).then_some((id, card))
        };
        Ok(ids.into_iter().filter_map(with_card).collect())
    }

    /// Reads only what its log has gained. It blocks.
    pub(crate) fn tally(&self, id: &SessionId) -> Tally {
        let tally = Arc::clone(lock(&self.tallies).entry(id.to_string()).or_default());
        let mut tally = lock(&tally);
        let failure = tally.follow(&self.project.session_path(id)).err();
        let mut copy = tally.clone();
        copy.about = failure.map_or(copy.about, |error| error.to_string());
        copy
    }

    /// Each name by its session's id. It blocks.
    pub(crate) fn names(&self) -> Result<HashMap<String, String>> {
        Ok(Document { path: self.project.path("names.json"), field: "names" }.read()?)
    }

    /// What differs once another process has changed the list. It blocks.
    pub(crate) fn stamps(&self) -> Result<(usize, [Option<SystemTime>; 2])> {
        let (ids, time) =
            (self.project.sessions()?, |path: PathBuf| path.metadata().and_then(|file| file.modified()).ok());
        let latest = ids.first().and_then(|id| time(self.project.session_path(id)));
        Ok((ids.len(), [latest, time(self.project.path("names.json"))]))
    }

    pub(crate) fn peek(&self, id: &SessionId) -> Option<Arc<Open>> {
        lock(&self.open).get(&id.to_string()).cloned()
    }

    pub(crate) fn all_open(&self) -> Vec<Arc<Open>> {
        lock(&self.open).values().cloned().collect()
    }

    /// Room for one more process. The one that has been idle longest makes way.
    async fn room(&self) -> Result<OwnedSemaphorePermit> {
        let mut idle =
            Vec::from_iter(self.all_open().into_iter().filter_map(|open| Some((open.idle_for()?, open))));
        idle.sort_by_key(|(time, _)| *time);
        loop {
            if let Ok(room) = Arc::clone(&self.processes).try_acquire_owned() {
                return Ok(room);
            } else if self.processes.is_closed() {
                return Err(Error::Conflict("the server is stopping".to_owned()));
            }
            let Some((_, open)) = idle.pop() else {
                let most = self.settings.max_sessions();
                let cause = format!(
                    "{most} sessions are at work, which is `serve.max_sessions`; try when one has ended"
                );
                return Err(Error::Full(cause));
            };
            open.rest().await;
        }
    }

    /// Ends the processes that are idle or whose user no longer `stands`, and forgets what nobody uses.
    pub(crate) fn sweep(&self, stands: impl Fn(&User) -> bool) {
        let (mut all, mut kept) = (lock(&self.open), 0);
        all.retain(|_, open| {
            Arc::strong_count(open) > 1 || {
                kept += 1;
                kept <= MAX_KEPT && open.unused_for() < KEPT_FOR
            }
        });
        for open in all.values().filter(|open| open.is_live()).cloned() {
            if !stands(&open.user) {
                tokio::spawn(async move { drop(open.close().await) });
            } else if open.idle_for().is_some_and(|time| time >= self.settings.idle()) {
                tokio::spawn(async move { open.rest().await });
            }
        }
    }

    /// Ends every process, and starts no more.
    pub(crate) async fn close(&self) {
        self.processes.close();
        join_all(self.all_open().iter().map(|open| async { drop(open.close().await) })).await;
    }
}
