//! What a queue is given of its machine and its user.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use palisade_drive::Choice;
use palisade_git::Checkout;
use palisade_runtime::Site;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Result, Task};

/// One project's queue, as one process sees it.
pub struct Setup {
    /// The project.
    pub folder: palisade_undo::Folder,
    /// Palisade's data folder.
    pub data: PathBuf,
    /// Its cache, where worktrees go.
    pub cache: PathBuf,
    /// How many tasks a runner has at once. Ten times as many can be queued.
    pub slots: usize,
    /// What this process's flags and config choose. Its profile is the widest that a task gets here.
    pub wishes: Choice,
    /// Whether this process connects to nothing but the model.
    pub offline: bool,
    /// What its tasks' sessions are started with.
    pub terminal: Terminal,
    /// The server, for a team's queue.
    pub team: Option<Team>,
    /// The rest.
    pub host: Box<dyn Host>,
}

/// The flags and the environment of whoever has added a task, as another terminal's runner may take it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terminal {
    /// Each `--name` or `--name=value`.
    pub flags: Vec<String>,
    /// The path of the policy that narrows the administrator's.
    pub policy: Option<String>,
    /// The variables that hold no secret and say what runs, and where.
    pub variables: BTreeMap<String, String>,
    /// The names of the others, whose values are never stored. A session gets no more than these.
    pub inherited: Vec<String>,
}

/// A queue on NATS JetStream.
#[derive(Clone, Debug)]
pub struct Team {
    /// Those of one cluster.
    pub servers: Vec<Url>,
    /// Tells it from other queues there.
    pub name: String,
    /// How many copies its streams are made with.
    pub replicas: usize,
    /// How to log in.
    pub login: Option<Login>,
    /// A PEM file of the CAs to trust, in place of the system's.
    pub authority: Option<PathBuf>,
    /// The PEM files of a client's certificate and key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

/// Each has the name of a secret, and never its value.
#[derive(Clone, Debug)]
pub enum Login {
    /// A user, and their password.
    Password(String, String),
    /// A token.
    Token(String),
    /// What a `.creds` file holds.
    Credentials(String),
}

/// An address that the config lists.
#[derive(Clone, Debug)]
pub struct Webhook {
    /// Where the news goes.
    pub url: Url,
    /// The name of the secret that signs it.
    pub secret: String,
    /// Whether it hears of the tasks that do not name it.
    pub every_task: bool,
    /// The wait before the second try. Each later one is five times the last.
    pub retry: Duration,
}

/// What only the binary knows: the policy, the config and the secrets. Each is read as it is now.
pub trait Host: Send + Sync {
    /// Fails if the policy forbids the team's queue.
    fn permit_team(&self) -> Result<()>;

    /// Fails if a task from here would run wider on another machine.
    fn permit_sending(&self) -> Result<()>;

    /// Fails if the rules forbid an address that the user has named.
    fn permit_address(&self, address: &Url) -> Result<()>;

    /// Adds an event to the audit log.
    fn audit(&self, event: Value) -> Result<()>;

    /// A secret's value.
    fn secret(&self, name: &str) -> Result<String>;

    /// Takes the values of secrets out of what a user has typed.
    fn scrub(&self, text: &str) -> String;

    /// Each by its name.
    fn webhooks(&self) -> Result<BTreeMap<String, Webhook>>;

    /// The repository, with a sandbox for git.
    fn checkout(&self) -> Result<Checkout>;

    /// The project's files, to tell which are protected.
    fn site(&self) -> Result<Site>;

    /// Starts a detached runner for the embedded queue, which keeps `pipe` open and gives it to no program.
    fn start_runner(&self, pipe: Option<File>) -> Result<()>;

    /// Hears that a task has ended, or waits.
    fn announce(&self, task: &Task);

    /// Tells the user something on the side.
    fn tell(&self, notice: String);
}
