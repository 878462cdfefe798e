//! What front ends give the queue, and get from it.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use palisade_drive::{Choice, Question, Role, Roles};
use palisade_policy::Need;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How soon a task should run, the most urgent first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    /// Somebody waits for it.
    #[default]
    User,
    /// A timer has added it.
    Scheduled,
    /// It can wait.
    Background,
}

/// Where a task stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = TaskState)]
pub enum State {
    /// It waits for a slot.
    Queued,
    /// Its session is at work.
    Running,
    /// It waits for an answer to its `question`.
    Waiting,
    /// The model has given its answer, and the diff is there to review.
    Done,
    /// It has stopped short, for its `cause`. What it had changed by then is its diff.
    Failed,
    /// Somebody has stopped it. What it had changed by then is its diff.
    Cancelled,
    /// Its diff is in a user's files.
    Applied,
}

impl State {
    /// Whether nothing more happens unless somebody asks.
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running | Self::Waiting)
    }
}

/// Who asks for something, for the audit log and as a limit.
#[derive(Clone, Debug)]
pub struct Actor {
    /// The front end.
    pub door: String,
    /// Their name, where a front end has more than one user.
    pub user: Option<String>,
    /// The most that they, and a task that they add or continue, may do.
    pub roles: Roles,
}

impl Actor {
    /// The user whom Palisade runs as, with every role.
    pub fn local(door: &str) -> Self {
        Self { door: door.to_owned(), user: None, roles: Role::ALL.into() }
    }
}

/// A task to add.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    /// What to do, in at most 64 KiB.
    pub prompt: String,
    /// `user` if it is left out.
    #[serde(default)]
    pub priority: Priority,
    /// The model and the rest. It can only narrow what the flags and the config allow.
    #[serde(default)]
    pub choice: Choice,
    /// The name of a webhook that the config lists under `[queue.webhooks]`.
    #[serde(default)]
    pub webhook: Option<String>,
}

/// A task as it stands. All its text is a user's, a model's or a worker's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Task {
    /// Ten hex digits. Any start of it that is no other's will do for it.
    pub id: String,
    /// The start of its prompt, on one line.
    pub name: String,
    /// What it was first asked.
    pub prompt: String,
    /// What it was last asked, if it has been continued.
    pub follow_up: Option<String>,
    /// Where it stands.
    pub state: State,
    /// As it was added, whatever its wait has promoted it to.
    pub priority: Priority,
    /// Who added it, where a front end has more than one user.
    pub user: Option<String>,
    /// The front end that added it.
    pub door: String,
    /// The most that it may do.
    #[schema(value_type = Vec<Role>)]
    pub roles: Roles,
    /// What has been chosen for it.
    pub choice: Choice,
    /// Whether it connects to nothing but the model.
    pub offline: bool,
    /// The commit that it starts from.
    pub base: String,
    /// Where in the repository it works: empty for the top.
    pub folder: String,
    /// Whether there were uncommitted changes when it was added. It does not see them.
    pub uncommitted: bool,
    /// When it was added.
    pub added: Timestamp,
    /// When it came to this state.
    pub updated: Timestamp,
    /// 1, and one more each time that it is continued.
    pub round: u32,
    /// How often this round has been started.
    pub attempts: u32,
    /// The worker that has it, or had it last, on a team's queue.
    pub worker: Option<String>,
    /// What it is `waiting` for. Its files have their diffs, and no `before` or `after`.
    pub question: Option<Question>,
    /// The same, as the `approval_needed` event has it, unless it is a review.
    #[schema(value_type = Option<Object>)]
    pub need: Option<Need>,
    /// The model's last reply, cut to 16 KiB.
    pub answer: Option<String>,
    /// Why it has failed, or what it was refused on the way.
    pub cause: Option<String>,
    /// What its diff changes: the first 200 files.
    pub files: Vec<FileChange>,
    /// The size of its diff.
    pub diff_bytes: u64,
    /// In US dollars, if the model's price is known.
    pub cost_usd: Option<f64>,
    /// The names of the webhooks that hear of it.
    pub webhooks: Vec<String>,
    /// Why the last try to call one of them has failed.
    pub webhook_failure: Option<String>,
}

impl Task {
    /// How many `files` it lists at most.
    pub const MAX_FILES: usize = 200;
}

/// One file in a diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileChange {
    /// From the top of the repository.
    pub path: String,
    /// Its old path, if it is renamed.
    pub from: Option<String>,
    /// How many lines it gains, unless it is binary.
    pub added: Option<u64>,
    /// How many it loses.
    pub removed: Option<u64>,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Priority {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = |priority: &Self| name.trim().eq_ignore_ascii_case(&priority.to_string());
        let found = [Self::User, Self::Scheduled, Self::Background].into_iter().find(named);
        found.ok_or("the priorities are user, scheduled and background")
    }
}
