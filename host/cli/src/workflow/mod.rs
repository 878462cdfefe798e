//! Makes each agent's aides from the options and the config.

pub(crate) mod bundled;
pub(crate) mod course;
pub(crate) mod project;
mod roles;
pub(crate) mod servers;

use std::sync::Arc;

use palisade_agent::{Aide, Handle, Parts, Session};
use palisade_checks::{Checks, OwnChecks};
use palisade_runtime::{Scope, Surroundings};
use palisade_subagents::{Agency, Role, Subagents};
use palisade_workflow::guard::{self, Guard};
use palisade_workflow::starter::{self, Starter};
use palisade_workflow::steering::Steering;

use crate::drive::Buffers;
use crate::telemetry::{self, Watch};
use crate::wiring::Setting;
pub(crate) use roles::Roles;

/// All that aides are made from. It outlasts the setting's borrow, as subagents start at any time.
#[derive(Clone)]
pub(crate) struct Staff {
    roles: Roles,
    subagents: usize,
    habits: project::Habits,
    servers: Option<Arc<palisade_toolchain::servers::Servers>>,
    limits: guard::Limits,
    context: starter::Settings,
    checks: Vec<Arc<dyn Aide>>,
    goal: Arc<Checks>,
    steering: Arc<Steering>,
    buffers: Option<Arc<Buffers>>,
    watch: Option<Arc<Watch>>,
}

impl Staff {
    pub(crate) fn of(setting: &Setting, surroundings: &Surroundings, watch: Option<Arc<Watch>>) -> Self {
        let memory = crate::memory::aide(setting, surroundings);
        Self {
            roles: Roles::of(setting),
            subagents: setting.config.subagents(),
            habits: project::Habits::of(setting),
            servers: servers::for_edits(setting),
            limits: setting.config.guard.limits(setting.config.tool_calls(), setting.options.max_tool_calls),
            context: setting.config.context,
            checks: course::aides(setting, memory),
            goal: Arc::clone(&setting.course.checks),
            steering: Arc::clone(&setting.steering),
            buffers: setting.buffers.clone(),
            watch,
        }
    }

    /// Those of any agent, a subagent too. They are heard in this order.
    pub(crate) fn common(&self) -> Vec<Arc<dyn Aide>> {
        let mut aides = self.habits.aides();
        // First, so that no hook runs for a call that it refuses.
        aides.insert(0, Arc::new(Guard::new(self.limits.clone())));
        aides.push(Arc::new(palisade_workflow::Unread));
        aides.push(Arc::new(OwnChecks::default()));
        // Last, so that nothing is saved for a call that another refuses.
        aides.extend(self.buffers.clone().map(|buffers| buffers as _));
        aides
    }

    /// Those of the agent that the user talks to.
    pub(crate) fn lead(&self) -> Vec<Arc<dyn Aide>> {
        let mut aides = self.common();
        // First, so that a call's subagents have ended before any other hears of its result.
        aides.insert(0, Subagents::new(self.clone()));
        // The user's word comes before any other's.
        aides.insert(0, self.steering.clone());
        // It only readies what the user's mentions will read.
        aides.splice(..0, self.buffers.iter().map(Buffers::opening));
        aides.extend(self.servers.iter().map(servers::aide));
        let is_ready = |around: &_| crate::code::Keeper::of(around).is_some_and(|keeper| keeper.is_ready());
        aides.push(Arc::new(Starter::new(self.context, is_ready, &[crate::skill::OPENING, project::INIT])));
        aides.extend(self.checks.clone());
        aides.extend(self.habits.at_the_end());
        aides.push(self.goal.clone());
        aides
    }
}

impl Agency for Staff {
    fn roles(&self) -> (Vec<Role>, Vec<String>) {
        self.roles.read()
    }

    fn start(&self, role: &str, parts: Arc<Parts>, session: Session, scope: Scope) -> Handle {
        let watch = self.watch.as_ref().map(|watch| watch.subagent(role, &parts));
        telemetry::tap(watch, self.common(), |aides| palisade_agent::start_in(parts, session, scope, aides))
    }

    fn at_once(&self) -> usize {
        self.subagents
    }
}
