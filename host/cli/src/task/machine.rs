//! Opens the project's queue, and answers it from this machine's policy, config and secrets.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow};
use palisade_automation::{Inbox, Message};
use palisade_drive::Choice;
use palisade_git::Checkout;
use palisade_platform::child::Apart;
use palisade_policy::{Level, Policy, Profile};
use palisade_queue::{Error, ErrorKind, Host, Queue, Setup, State, Task, Team, Terminal, Webhook};
use palisade_runtime::{Site, Vault, Workspace, causes};
use palisade_sandbox::Sandbox;
use palisade_secrets::Secrets;
use palisade_store::{Audit, Project};
use reqwest::Url;

use super::{settings, terminal};
use crate::arguments::Arguments;
use crate::automation;
use crate::config::{self, Config};
use crate::policy::{self, Rulebook};
use crate::status::{Status, refusal, usage};
use crate::wiring::{self, Setting};

struct Machine {
    root: PathBuf,
    project: Project,
    data: PathBuf,
    config: PathBuf,
    scratch: PathBuf,
    reserved: Vec<PathBuf>,
    program: PathBuf,
    level: Option<Level>,
    rulebook: Arc<Rulebook>,
    secrets: Arc<Secrets>,
    servers: Vec<Url>,
    unsendable: Option<String>,
    /// Whether the policy has been asked about the team's queue.
    has_asked: AtomicBool,
}

/// With the exit status that goes with its kind.
pub(crate) fn failure(error: Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::Invalid | ErrorKind::NotFound => usage(error),
        ErrorKind::Refused => refusal(error.into()),
        _ => error.into(),
    }
}

fn typed(error: anyhow::Error) -> Error {
    let kind = match Status::of(&error) {
        Status::Usage => ErrorKind::Invalid,
        Status::Refused => ErrorKind::Refused,
        _ => ErrorKind::Failed,
    };
    kind.because(format!("{error:#}"))
}

/// The project's queue, for a process whose flags its tasks are to have.
pub(crate) fn open(setting: &Setting) -> Result<Queue> {
    refuse_folders(setting)?;
    setup(setting, &[], team(setting)?).map(Queue::new)
}

/// The same for the REPL, whose tasks get its session's profile, mode and model, and none of the flags for that session.
pub(crate) fn open_in_session(setting: &Setting, profile: Profile, model: &str) -> Result<Queue> {
    let mut setup =
        setup(setting, &["continue", "folder", "image", "record", "resume", "until"], team(setting)?)?;
    setup.wishes.profile = setup.wishes.profile.min(Some(profile));
    setup.wishes.mode = Some(setting.course.mode());
    if setup.team.is_none() {
        setup.wishes.model = Some(model.to_owned());
    }
    Ok(Queue::new(setup))
}

pub(super) fn refuse_folders(setting: &Setting) -> Result<()> {
    match setting.options.review.folders.is_empty() {
        true => Ok(()),
        false => Err(usage(anyhow!("a task changes nothing outside its worktree; leave out --folder"))),
    }
}

pub(super) fn team(setting: &Setting) -> Result<Option<Team>> {
    setting.config.queue.team(&wiring::root()?).map_err(usage)
}

/// `left_out` names the flags that its tasks do not get.
pub(super) fn setup(setting: &Setting, left_out: &[&str], team: Option<Team>) -> Result<Setup> {
    let Setting { options, config, home, rulebook, secrets, .. } = setting;
    let (root, project, profile) = (wiring::root()?, setting.project()?, setting.profile(None)?);
    let mut terminal = terminal::of(setting, left_out)?;
    let wishes = match team {
        Some(_) => terminal::wishes(setting, profile),
        None => {
            terminal.flags.extend(terminal::keyed_provider(setting));
            Choice { profile: Some(profile), ..Choice::default() }
        }
    };
    let reserved =
        Vec::from_iter(home.reserved().into_iter().chain(rulebook.extra_path().map(ToOwned::to_owned)));
    let workspace =
        Workspace::open(&root, &reserved).context("cannot work in the current folder").map_err(usage)?;
    let reserved = workspace.reserved().to_vec();
    let folder = palisade_undo::Folder {
        root: root.clone(),
        reserved: reserved.clone(),
        project: project.clone(),
        settings: config.undo,
    };
    let host = Box::new(Machine {
        root,
        project,
        reserved,
        data: home.data.clone(),
        config: home.config.clone(),
        scratch: home.scratch(),
        program: Arguments::driver_without(left_out)?.program,
        level: setting.level(),
        rulebook: Arc::clone(rulebook),
        secrets: Arc::clone(secrets),
        servers: team.iter().flat_map(|team| team.servers.clone()).collect(),
        unsendable: terminal::unsendable(&terminal).map(str::to_owned),
        has_asked: AtomicBool::new(false),
    });
    let (data, cache, offline) = (home.data.clone(), home.cache.clone(), options.offline || config.offline);
    Ok(Setup { folder, data, cache, slots: config.queue.slots.0, wishes, offline, terminal, team, host })
}

fn forbids_team(policy: &Policy) -> Option<&'static str> {
    (!policy.allow.team_queue).then_some("allow.team_queue")
}

impl Host for Machine {
    fn permit_team(&self) -> Result<(), Error> {
        // A policy that only reports is heard once, and not at every look.
        let [denial, _] = self.rulebook.rules().map_err(typed)?.objections(forbids_team);
        if !self.has_asked.swap(true, Ordering::Relaxed) || denial.is_some() {
            self.rulebook.enforce("the team's queue", forbids_team).map_err(typed)?;
        }
        self.servers.iter().try_for_each(|server| self.permit_address(server))
    }

    fn permit_sending(&self) -> Result<(), Error> {
        self.unsendable.as_ref().map_or(Ok(()), |what| {
            Err(ErrorKind::Refused.because(format!(
                "a worker on another machine cannot be held to {what}; leave that out here, and give it to `palisade worker`"
            )))
        })
    }

    fn permit_address(&self, address: &Url) -> Result<(), Error> {
        let host =
            settings::host_of(address).ok_or_else(|| ErrorKind::Invalid.because("an address has no host"))?;
        self.rulebook.rules().and_then(|rules| policy::permit_host(&rules, &host)).map_err(typed)
    }

    fn audit(&self, event: serde_json::Value) -> Result<(), Error> {
        let (rules, audit) = (self.rulebook.rules().map_err(typed)?, Audit::new(&self.data));
        Ok(audit.record(&event, rules.syslogs()).and(audit.close())?)
    }

    fn secret(&self, name: &str) -> Result<String, Error> {
        self.secrets.value(name).map_err(|cause| ErrorKind::Invalid.because(cause))
    }

    fn scrub(&self, text: &str) -> String {
        self.secrets.known().iter().fold(text.to_owned(), |text, value| text.replace(value, "[secret]"))
    }

    fn webhooks(&self) -> Result<BTreeMap<String, Webhook>, Error> {
        config::load::<Config>(&self.config)
            .and_then(|config| config.queue.webhooks())
            .map_err(usage)
            .map_err(typed)
    }

    fn checkout(&self) -> Result<Checkout, Error> {
        let sandbox = Sandbox::start(self.level.unwrap_or(Level::Full), self.scratch.clone());
        let abilities = sandbox.abilities().map_err(|error| ErrorKind::Failed.because(causes(&error)))?;
        let too_weak =
            |policy: &Policy| (policy.restrict.sandbox > abilities.level()).then_some("restrict.sandbox");
        self.rulebook.enforce("running git in the sandbox that there is here", too_weak).map_err(typed)?;
        if let Err(cause) = abilities.mechanism {
            return Err(ErrorKind::Refused
                .because(format!("there is no sandbox ({cause}), and git never runs without one")));
        }
        Ok(Checkout::around(&self.root, sandbox, self.reserved.clone())?)
    }

    fn site(&self) -> Result<Site, Error> {
        let workspace = Workspace::open(&self.root, &self.reserved).map_err(|error| typed(error.into()))?;
        let site = Site::new(workspace, self.project.clone(), None);
        site.be_brief();
        Ok(site)
    }

    /// It has no flags and no extra policy, as each task brings its own.
    fn start_runner(&self, pipe: Option<File>) -> Result<(), Error> {
        let mut command = tokio::process::Command::new(&self.program);
        command.args(["task", "runner"]).current_dir(&self.root).env_remove(Terminal::POLICY);
        command.stdin(pipe.map_or_else(Stdio::null, Stdio::from)).stdout(Stdio::null()).stderr(Stdio::null());
        command.as_std_mut().known_as("palisade").own_session();
        command.spawn().map(drop).context("cannot start the queue's runner").map_err(typed)
    }

    fn announce(&self, task: &Task) {
        let Task { id, name, state, .. } = task;
        tracing::info!("the task {id} is {state}");
        if task.door == "automation" && state.has_ended() {
            match automation::prompt::deliver(&self.project, task) {
                // The user has continued it, and no automation waits for that.
                Ok(false) if task.round > 1 => {}
                Ok(_) => return,
                Err(error) => {
                    return self.tell(format!("The inbox has no answer yet from the task {id}: {error:#}"));
                }
            }
        }
        let message = Message {
            source: "tasks".to_owned(),
            title: format!("{id} is {state}: {name}"),
            text: super::show::outcome(task),
            failed: *state == State::Failed,
            task: Some(id.clone()),
        };
        if let Err(error) = Inbox::of(&self.project).post(message) {
            self.tell(format!("The inbox has no line on the task {id}: {}", causes(&error)));
        }
    }

    fn tell(&self, notice: String) {
        wiring::tell([notice]);
    }
}
