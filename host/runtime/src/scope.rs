//! What calls share: within a process, and within a session.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use palisade_policy::{Access, Profile};
use palisade_sandbox::Sandbox;
use palisade_store::{Audit, Journal, Project, SessionId};

use crate::capability::kept::Kept;
use crate::{Shown, Workspace};

/// What every session in a workspace shares.
pub struct Surroundings {
    /// The files.
    pub workspace: Workspace,
    /// Where its sessions and journal are stored.
    pub project: Project,
    /// This process's audit log.
    pub audit: Audit,
    /// How commands run.
    pub commands: Commands,
}

/// The sandbox, and what the user's config adds to it.
pub struct Commands {
    pub(crate) sandbox: Sandbox,
    pub(crate) readable: Vec<PathBuf>,
    pub(crate) variables: Vec<String>,
    pub(crate) system_paths: OnceLock<Vec<(PathBuf, Access)>>,
}

impl Commands {
    /// Commands can also read `readable`, and get the host's values of `variables`.
    pub fn new(sandbox: Sandbox, readable: Vec<PathBuf>, variables: Vec<String>) -> Self {
        Self { sandbox, readable, variables, system_paths: OnceLock::new() }
    }
}

/// One session's side of the runtime. Dropping it stops the processes that it kept.
pub struct Scope {
    pub(crate) surroundings: Arc<Surroundings>,
    pub(crate) session: SessionId,
    state: Mutex<State>,
}

pub(crate) struct State {
    profile: Profile,
    pub(crate) journal: Journal,
    /// `None` where there is no model, and so nothing has to be read first.
    pub(crate) shown: Option<Shown>,
    pub(crate) kept: Kept,
}

impl Scope {
    /// `shown` is what the model has seen so far, or `None` if a person makes the calls.
    pub fn new(
        surroundings: Arc<Surroundings>,
        session: SessionId,
        profile: Profile,
        shown: Option<Shown>,
    ) -> Self {
        let journal = surroundings.project.journal(&session);
        Self {
            surroundings,
            session,
            state: Mutex::new(State { profile, journal, shown, kept: Kept::default() }),
        }
    }

    /// The session's ceiling.
    pub fn profile(&self) -> Profile {
        self.state().profile
    }

    /// Changes the ceiling, and stops the kept processes that have more than it allows.
    pub async fn set_profile(&self, profile: Profile) {
        let wider = {
            let mut state = self.state();
            state.profile = profile;
            state.kept.remove_wider_than(profile)
        };
        for child in wider {
            child.process.kill().await;
        }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
