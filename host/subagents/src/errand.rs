//! One subagent, from its task to its report. This is its front end, which passes on what the user must see.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use palisade_agent::{Command, Desk, Ending, Handle, Kind, Parts, Session};
use palisade_conversation::subject;
use palisade_model::Usage;
use palisade_policy::Effect;
use palisade_runtime::subagents::{Error, ErrorKind, Mandate};
use palisade_runtime::{Note, Outcome, Reviewed};
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::{Agency, Role, error};

/// What the subagents of one call share.
pub(super) struct Team {
    /// The parent's.
    pub(super) desk: Desk,
    pub(super) mandate: Mandate,
    pub(super) places: Arc<Semaphore>,
    pub(super) stop: CancellationToken,
    /// What is left of the session's spending limit.
    pub(super) dollars: Mutex<Option<f64>>,
    /// Set by the first that a limit stops.
    pub(super) limit: Arc<OnceLock<String>>,
}

impl Team {
    /// Returns whether this has used up what was left. A free model never does.
    fn pay(&self, usage: Usage) -> bool {
        let mut dollars = self.dollars.lock().unwrap_or_else(PoisonError::into_inner);
        let cost = usage.cost_usd.unwrap_or_default();
        *dollars = dollars.map(|left| left - cost);
        cost > 0.0 && dollars.is_some_and(|left| left <= 0.0)
    }
}

pub(super) struct Errand {
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) prompt: String,
}

/// What a subagent has done so far.
#[derive(Default)]
struct Progress {
    said: String,
    changed: Vec<String>,
    broke: bool,
    has_asked: bool,
}

impl Errand {
    pub(super) async fn run(self, team: &Team, agency: &dyn Agency) -> (Result<String, Error>, Usage) {
        self.show(team, &format!("begins: {}", line(&self.prompt)));
        let mut agent = self.start(team, agency);
        let (mut progress, mut stopping) = (Progress::default(), false);
        let (ending, cause, usage) = loop {
            let event = tokio::select! {
                event = agent.events.recv() => event,
                () = team.stop.cancelled(), if !stopping => {
                    agent.send(Command::Cancel);
                    stopping = true;
                    continue;
                }
            };
            match event.map(|event| event.kind) {
                Some(Kind::TurnFinished { outcome, cause, usage, .. }) => break (outcome, cause, usage),
                Some(kind) => self.hear(kind, team, &agent, &mut progress).await,
                None => break (Ending::Failed, Some("it crashed".to_owned()), Usage::default()),
            }
        };
        agent.close().await;
        let (ending, cause) = match ending {
            Ending::Interrupted if progress.broke => {
                (Ending::Limit, Some("the session has reached its spending limit".to_owned()))
            }
            // To meet the edge of one's own role is no failure, and the calls' lines have shown it.
            Ending::Refused if !progress.has_asked && !self.role.effects.contains(&Effect::Write) => {
                (Ending::Done, None)
            }
            _ => (ending, cause),
        };
        if let (Ending::Limit, Some(cause)) = (ending, &cause) {
            team.limit.get_or_init(|| format!("the subagent {} stopped, as {cause}", self.name));
        }
        self.show(
            team,
            &cause.as_ref().map_or("is done".to_owned(), |cause| format!("has stopped: {cause}")),
        );
        (progress.report(ending, cause), usage)
    }

    fn start(&self, Team { desk, mandate, .. }: &Team, agency: &dyn Agency) -> Handle {
        let (parent, effects) = (&desk.parts, mandate.effects() & &self.role.effects);
        let extra = parent.extra_prompt.iter().cloned().chain([self.role.prompt(&effects)]);
        let parts = Parts {
            model: Arc::new(parent.model.for_subagent()),
            toolbox: parent.toolbox.only(|tool| self.role.offers(tool, &effects)),
            extra_prompt: Some(Vec::from_iter(extra).join("\n\n")),
            ..Parts::clone(parent)
        };
        // The user's hooks and formatters run for any role. One without `execute` has no tool that uses it.
        let scope = mandate.scope(&self.name, &(&effects | &[Effect::Execute].into()));
        let logs = parent.surroundings.project.subagents(desk.scope.session());
        let session = Session::within(&logs, desk.events.turn);
        let agent = agency.start(&self.role.name, Arc::new(parts), session, scope);
        agent.send(Command::SetFolders(mandate.folders.clone()));
        agent.send(Command::Prompt { text: self.prompt.clone(), typed: None });
        agent
    }

    fn show(&self, team: &Team, text: &str) {
        let text = team.desk.parts.surroundings.scrub(&format!("[{}] {text}\n", self.name));
        (team.mandate.observer)(Note::Output(text));
    }

    async fn hear(&self, kind: Kind, team: &Team, agent: &Handle, progress: &mut Progress) {
        let (observer, name) = (&team.mandate.observer, &self.name);
        match kind {
            Kind::Reply { text, calls, usage, .. } => {
                if !text.trim().is_empty() {
                    progress.said = text;
                }
                if team.pay(usage) && calls > 0 {
                    progress.broke = true;
                    agent.send(Command::Cancel);
                }
            }
            Kind::ToolStarted { tool, arguments, .. } => {
                self.show(team, format!("{tool} {}", gist(&arguments)).trim_end())
            }
            Kind::ToolFinished { tool, outcome, text, .. } if outcome != Outcome::Ok => {
                self.show(team, &format!("{tool}: {outcome}: {}", line(&text)));
            }
            Kind::FileChanged { path, diff, .. } => {
                progress.changed.push(path.clone());
                observer(Note::Changed { path, diff });
            }
            Kind::Reviewed { written, waiting, .. } => {
                observer(Note::Reviewed(Reviewed { written, waiting, report: None }));
            }
            Kind::ApprovalNeeded { question, need, .. } => {
                self.show(team, "needs an answer");
                progress.has_asked = true;
                let (reply, answer) = tokio::sync::oneshot::channel();
                observer(Note::Question { need, reply });
                // Where nobody is there, the subagent has had its refusal already.
                if let Some(Ok(answer)) = team.stop.run_until_cancelled(answer).await {
                    agent.send(Command::Answer(question, answer));
                }
            }
            checked @ Kind::Checked { .. } => team.desk.events.emit(checked),
            Kind::Notice { text } => observer(Note::Notice(format!("[{name}] {text}"))),
            Kind::Retry { cause, .. } => self.show(team, &format!("tries again after: {cause}")),
            Kind::Failover { to, cause, .. } => {
                observer(Note::Notice(format!("[{name}] goes on with {to}, after: {cause}")))
            }
            Kind::Waiting { seconds } => self.show(team, &format!("has waited {seconds} s for the model")),
            _ => {}
        }
    }
}

impl Progress {
    fn report(mut self, ending: Ending, cause: Option<String>) -> Result<String, Error> {
        self.changed.sort();
        self.changed.dedup();
        let changed = (!self.changed.is_empty())
            .then(|| format!("[Its file tools changed: {}.]", self.changed.join(", ")));
        let cause = cause.map(|cause| format!("[It stopped, as {cause}.]"));
        let said = Some(self.said.trim().to_owned()).filter(|said| !said.is_empty());
        let text = Vec::from_iter(
            [cause, said.or(Some("[It gave no report.]".to_owned())), changed].into_iter().flatten(),
        );
        let kind = match ending {
            Ending::Done => return Ok(text.join("\n")),
            Ending::Failed => ErrorKind::Failed,
            Ending::Refused => ErrorKind::Denied,
            Ending::Limit => ErrorKind::Limit,
            Ending::Interrupted => ErrorKind::Cancelled,
        };
        Err(error(kind, text.join("\n")))
    }
}

/// The start of a text, on one line.
fn line(text: &str) -> String {
    let words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    String::from_iter(words.take(100)).trim_end().to_owned()
}

/// The argument that says the most about a call.
fn gist(arguments: &Value) -> String {
    line(subject(arguments).and_then(|name| arguments[name].as_str()).unwrap_or_default())
}
