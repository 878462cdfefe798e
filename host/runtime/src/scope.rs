//! What the calls of one session share.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use palisade_policy::{Exposure, Need, Profile};
use palisade_store::{Journal, SessionId};

use crate::capability::kept::Kept;
use crate::{Note, Observer, Shown, Surroundings};

/// One session's side of the runtime. Dropping it stops the processes that it kept.
pub struct Scope {
    pub(crate) surroundings: Arc<Surroundings>,
    pub(crate) session: SessionId,
    /// Held while the user is being asked something.
    pub(crate) asking: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

pub(crate) struct State {
    profile: Profile,
    pub(crate) journal: Journal,
    /// `None` where there is no model, and so nothing has to be read first.
    pub(crate) shown: Option<Shown>,
    pub(crate) kept: Kept,
    /// What the user has allowed for good in this session.
    pub(crate) approved: BTreeSet<Need>,
    /// That of the call that is running, through which background processes ask too.
    pub(crate) observer: Weak<Observer>,
    pub(crate) told_of_secrets: bool,
    pub(crate) told_of_no_sandbox: bool,
    pub(crate) exposure: Exposure,
    /// Untrusted text that has come in. It marks the session once a result can have shown it.
    heard: Option<String>,
}

impl Scope {
    /// `shown` is what the model has seen so far, or `None` if a person makes the calls.
    pub fn new(
        surroundings: Arc<Surroundings>,
        session: SessionId,
        profile: Profile,
        shown: Option<Shown>,
        exposure: Exposure,
    ) -> Self {
        let state = State {
            profile,
            journal: surroundings.project.journal(&session),
            shown,
            kept: Kept::default(),
            approved: BTreeSet::new(),
            observer: Weak::<fn(Note)>::new(),
            told_of_secrets: false,
            told_of_no_sandbox: false,
            exposure,
            heard: None,
        };
        Self { surroundings, session, asking: tokio::sync::Mutex::new(()), state: Mutex::new(state) }
    }

    /// The session's ceiling.
    pub fn profile(&self) -> Profile {
        self.state().profile
    }

    /// What the session has read from strangers, and where it has been.
    pub fn exposure(&self) -> Exposure {
        self.state().exposure.clone()
    }

    pub(crate) fn hear(&self, source: String) {
        self.state().heard.get_or_insert(source);
    }

    /// Returns the source of the mark, if it is new.
    pub(crate) fn settle_mark(&self) -> Option<String> {
        let State { exposure, heard, .. } = &mut *self.state();
        let source = heard.take().filter(|_| exposure.mark.is_none())?;
        Some(exposure.mark.insert(source).clone())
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
