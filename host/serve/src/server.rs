//! What all requests share, and the upkeep between them.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use palisade_automation::Inbox;
use palisade_drive::Driver;
use palisade_listen::{Listener, Rate, token};
use palisade_policy::Rules;
use palisade_queue::{Queue, Task};
use palisade_store::{Audit, Project};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::changes::{Changes, Topic};
use crate::error::{Error, Result, blocking};
use crate::logins::Logins;
use crate::sessions::Sessions;
use crate::{User, Users, api};

/// Its name in the audit log.
pub(crate) const DOOR: &str = "serve";
const MAX_COMMANDS: usize = 8;
/// Each has a model in memory.
const MAX_TRANSCRIPTIONS: usize = 2;
/// With those that wait for their turn.
pub(crate) const MAX_RECORDINGS: usize = 8;
const PUBLISH_EVERY: Duration = Duration::from_millis(300);
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// `[serve]` in the config.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    idle_s: Option<NonZeroU32>,
    max_sessions: Option<NonZeroU16>,
    requests_per_minute: Option<NonZeroU32>,
}

impl Settings {
    pub(crate) fn idle(self) -> Duration {
        Duration::from_secs(self.idle_s.map_or(600, NonZeroU32::get).into())
    }

    pub(crate) fn max_sessions(self) -> usize {
        self.max_sessions.map_or(128, NonZeroU16::get).into()
    }
}

/// What a server is made of.
pub struct Setup {
    /// The workspace.
    pub folder: PathBuf,
    /// Palisade's data folder.
    pub data: PathBuf,
    /// What starts its sessions and commands.
    pub driver: Driver,
    /// The folder's tasks.
    pub queue: Queue,
    /// Its limits.
    pub settings: Settings,
    /// The rules as they are now, or why there are none.
    pub rules: Box<dyn Fn() -> Result<Arc<Rules>, String> + Send + Sync>,
}

/// One folder's.
pub struct Server {
    pub(crate) setup: Setup,
    pub(crate) project: Project,
    pub(crate) logins: Logins,
    pub(crate) sessions: Sessions,
    pub(crate) changes: Arc<Changes>,
    pub(crate) requests: Rate,
    pub(crate) failures: Rate,
    pub(crate) streams: api::Streams,
    pub(crate) commands: Semaphore,
    pub(crate) recordings: Semaphore,
    pub(crate) transcriptions: Semaphore,
    /// Held by a command that changes a file of settings, so that none undoes another's change.
    pub(crate) editing: tokio::sync::Mutex<()>,
    /// Cancelled once the sessions have ended.
    pub(crate) stopped: CancellationToken,
    audit: Audit,
}

impl Server {
    /// With the owner's token, which is new each time and is stored nowhere.
    pub fn new(setup: Setup) -> Result<(Arc<Self>, String)> {
        let (project, token) = (Project::new(&setup.data, &setup.folder), token::fresh()?);
        let (users, changes) = (Users::of(&project), Arc::<Changes>::default());
        // A file that cannot be read is reported now, and not at the first request.
        users.list()?;
        let most = setup.settings.requests_per_minute.map_or(3000, NonZeroU32::get);
        let server = Self {
            logins: Logins::new(users, &token),
            sessions: Sessions::new(&setup, project.clone(), Arc::clone(&changes)),
            requests: Rate::per_minute(most, "requests"),
            failures: Rate::failed_logins(),
            streams: Default::default(),
            commands: Semaphore::new(MAX_COMMANDS),
            recordings: Semaphore::new(MAX_RECORDINGS),
            transcriptions: Semaphore::new(MAX_TRANSCRIPTIONS),
            editing: Default::default(),
            stopped: CancellationToken::new(),
            audit: Audit::new(&setup.data),
            changes,
            project,
            setup,
        };
        Ok((Arc::new(server), token))
    }

    /// What logs the owner in once, within two minutes. It can go where others may read it later, as in a command line.
    pub fn ticket(&self) -> Result<String> {
        self.logins.ticket()
    }

    /// Serves until `stop`, and then ends every session, while their clients can still hear of it.
    pub async fn run(self: Arc<Self>, listener: Listener, stop: CancellationToken) -> Result<()> {
        let publish = async {
            loop {
                sleep(PUBLISH_EVERY).await;
                self.changes.publish();
            }
        };
        let attend = async {
            stop.run_until_cancelled(async {
                tokio::join!(publish, self.keep_sessions(), self.keep_tasks())
            })
            .await;
            self.sessions.close().await;
            self.stopped.cancel();
        };
        tokio::join!(listener.serve(api::router(&self)?, self.stopped.clone()), attend);
        blocking(move || Ok(self.audit.close()?)).await
    }

    /// What the record describes must not happen unless this succeeds.
    pub(crate) async fn record(self: &Arc<Self>, record: Value) -> Result<()> {
        let server = Arc::clone(self);
        blocking(move || {
            let rules = (server.setup.rules)().map_err(Error::Forbidden)?;
            Ok(server.audit.record(&record, rules.syslogs())?)
        })
        .await
    }

    pub(crate) async fn users(&self) -> Result<Vec<User>> {
        let users = self.logins.users.clone();
        Ok(blocking(move || users.list()).await?.into_iter().map(|(user, _)| user).collect())
    }

    async fn keep_sessions(self: &Arc<Self>) {
        loop {
            sleep(LOOK_EVERY).await;
            // With no list of users to go by, only the owner's sessions go on.
            let users = self.users().await.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default();
            self.sessions.sweep(|user| user.is_among(&users));
            if self.changes.published.receiver_count() > 0 {
                let server = Arc::clone(self);
                let looked = blocking(move || {
                    server.changes.compare(Topic::Sessions, server.sessions.stamps().ok());
                    server.changes.compare(Topic::Inbox, Inbox::of(&server.project).unread().ok());
                    Ok(())
                });
                looked.await.unwrap_or_else(|error| tracing::warn!("cannot look for changes: {error}"));
            }
        }
    }

    async fn keep_tasks(&self) {
        loop {
            sleep(LOOK_EVERY).await;
            self.look_at_tasks().await.unwrap_or_else(|error| tracing::info!("no tasks: {error}"));
        }
    }

    /// Notes changes, if anybody listens.
    async fn look_at_tasks(&self) -> Result<()> {
        if self.changes.published.receiver_count() == 0 {
            return Ok(());
        }
        let tasks = self.setup.queue.list().await?;
        let state = |task: &Task| (task.id.clone(), task.updated, task.state.to_string());
        self.changes.compare(Topic::Tasks, Vec::from_iter(tasks.iter().map(state)));
        let questions = tasks.iter().filter_map(|task| Some((state(task), task.question.as_ref()?.number)));
        self.changes.compare(Topic::Approvals, Vec::from_iter(questions));
        Ok(())
    }
}
