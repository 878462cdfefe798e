//! Runs the subagents that a call asks for, and sees that none outlasts that call.

mod errand;
mod role;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use futures_util::future::BoxFuture;
use palisade_agent::{Advice, Aide, Desk, Ending, Handle, Parts, Planned, Session, Transcript};
use palisade_model::{Item, Usage};
use palisade_runtime::subagents::{self, Delegate, Error, ErrorKind, Mandate, Reports, Task};
use palisade_runtime::{Scope, ToolResult};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use errand::{Errand, Team};
pub use role::Role;

const MAX_TASKS: usize = 16;
const MAX_PROMPT_BYTES: usize = 100_000;

/// What subagents are made from.
pub trait Agency: Send + Sync {
    /// The roles as they are now, sorted, and what is wrong with those that are left out.
    fn roles(&self) -> (Vec<Role>, Vec<String>);

    /// Starts one subagent, with its aides.
    fn start(&self, role: &str, parts: Arc<Parts>, session: Session, scope: Scope) -> Handle;

    /// How many may work at once. With 0, there are none.
    fn at_once(&self) -> usize;
}

/// The aide of the agent that can delegate.
pub struct Subagents {
    this: Weak<Self>,
    agency: Arc<dyn Agency>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    desk: Option<Desk>,
    /// Those of the call that is running.
    errands: JoinSet<Usage>,
    stop: CancellationToken,
    /// What the session has yet to count.
    spent: Option<Usage>,
    /// Why a limit, or the user at one, has stopped a subagent. That stops its parent too.
    limit: Arc<OnceLock<String>>,
    problems: Vec<String>,
}

fn error(kind: ErrorKind, message: impl Into<String>) -> Error {
    Error { kind, message: message.into(), code: None }
}

/// Whether a call's tool can start subagents.
pub fn delegates(call: &Planned) -> bool {
    call.resolved.as_deref().is_some_and(role::delegates)
}

impl Subagents {
    /// Reads nothing yet.
    pub fn new(agency: impl Agency + 'static) -> Arc<Self> {
        Arc::new_cyclic(|this| Self { this: this.clone(), agency: Arc::new(agency), state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The user hears of each faulty file once.
    fn known(&self) -> Vec<Role> {
        let ((roles, problems), mut state) = (self.agency.roles(), self.state());
        let told = std::mem::replace(&mut state.problems, problems);
        for problem in state.problems.iter().filter(|problem| !told.contains(problem)) {
            state.desk.iter().for_each(|desk| desk.events.notice(problem));
        }
        roles
    }

    /// All are checked before any starts.
    fn plan(&self, tasks: Vec<Task>) -> Result<Vec<Errand>, Error> {
        if !(1..=MAX_TASKS).contains(&tasks.len()) {
            return Err(error(ErrorKind::Invalid, format!("Give from 1 to {MAX_TASKS} tasks.")));
        }
        let (roles, several) = (self.known(), tasks.len() > 1);
        let errand = |(index, Task { role, prompt, .. })| {
            let wanted = role.trim().to_lowercase().replace([' ', '_'], "-");
            let Some(role) = roles.iter().find(|role| role.name == wanted).cloned() else {
                let names = Vec::from_iter(roles.iter().map(|role| role.name.as_str())).join(", ");
                return Err(error(
                    ErrorKind::NotFound,
                    format!("There is no role {wanted:.80}. The roles are: {names}."),
                ));
            };
            if prompt.trim().is_empty() || prompt.len() > MAX_PROMPT_BYTES {
                let message =
                    format!("Task {} needs a prompt, of up to {MAX_PROMPT_BYTES} bytes.", index + 1);
                return Err(error(ErrorKind::Invalid, message));
            }
            let name = if several { format!("{} {}", role.name, index + 1) } else { role.name.clone() };
            Ok(Errand { name, role, prompt })
        };
        tasks.into_iter().enumerate().map(errand).collect()
    }

    fn team(&self, mandate: Mandate) -> Result<Team, Error> {
        let at_once = match self.agency.at_once() {
            0 => return Err(error(ErrorKind::Denied, "Subagents are off, as `limits.subagents` is 0.")),
            _ if mandate.reviewed => 1,
            count => count,
        };
        let state = self.state();
        let desk = state.desk.clone().ok_or_else(|| error(ErrorKind::Failed, "No turn is running."))?;
        let left = |limit: f64| {
            let log = Transcript::read(&desk.parts.surroundings.project, desk.scope.session());
            log.map(|log| limit - log.spent.cost_usd.unwrap_or_default())
        };
        let left = desk.parts.model.spending_limit().map(left).transpose();
        let left = left.map_err(|cause| error(ErrorKind::Failed, palisade_runtime::causes(&cause)))?;
        Ok(Team {
            desk,
            mandate,
            places: Arc::new(Semaphore::new(at_once)),
            stop: state.stop.clone(),
            dollars: left.into(),
            limit: Arc::clone(&state.limit),
        })
    }
}

impl Delegate for Subagents {
    fn roles(&self) -> Vec<subagents::Role> {
        let listed = |role: Role| subagents::Role { description: role.summary(), name: role.name };
        self.known().into_iter().map(listed).collect()
    }

    fn run(&self, mandate: Mandate, tasks: Vec<Task>) -> BoxFuture<'_, Reports> {
        Box::pin(async move {
            let (errands, team) = (self.plan(tasks)?, Arc::new(self.team(mandate)?));
            let (mut awaited, mut reports) = (Vec::new(), Vec::new());
            for errand in errands {
                let place = Arc::clone(&team.places).acquire_owned().await;
                let ((sender, report), team, agency) =
                    (oneshot::channel(), Arc::clone(&team), Arc::clone(&self.agency));
                // A task of its own, so that it can still end in good order if this call is dropped.
                self.state().errands.spawn(async move {
                    let (report, usage) = errand.run(&team, &*agency).await;
                    drop((sender.send(report), place));
                    usage
                });
                awaited.push(report);
            }
            for report in awaited {
                reports.push(report.await.unwrap_or_else(|_| Err(error(ErrorKind::Failed, "It crashed."))));
            }
            Ok(reports)
        })
    }
}

impl Aide for Subagents {
    fn begin(&self, desk: &Desk) {
        let this: Weak<Self> = self.this.clone();
        desk.scope.delegate.get_or_init(|| this);
        let mut state = self.state();
        (state.desk, state.limit) = (Some(desk.clone()), Arc::default());
    }

    fn before_request<'a>(&'a self, _: &'a Desk, _: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        let cause = self.state().limit.get().cloned();
        Box::pin(async { Some(Advice::End(Ending::Limit, cause?)) })
    }

    fn after_call<'a>(
        &'a self,
        _: &'a Desk,
        _: &'a Planned,
        _: &'a [String],
        _: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        let mut errands = std::mem::take(&mut self.state().errands);
        Box::pin(async move {
            if !errands.is_empty() {
                std::mem::take(&mut self.state().stop).cancel();
            }
            while let Some(ended) = errands.join_next().await {
                *self.state().spent.get_or_insert_default() += ended.unwrap_or_default();
            }
        })
    }

    fn take_spent(&self) -> Option<Usage> {
        self.state().spent.take()
    }
}
