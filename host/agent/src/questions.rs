//! The questions that calls are waiting to have answered.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use palisade_policy::Need;
use palisade_runtime::Answer;
use tokio::sync::oneshot;

#[derive(Clone)]
pub(crate) struct Questions {
    attended: bool,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    count: u64,
    answered: u64,
    open: BTreeMap<u64, oneshot::Sender<Answer>>,
    /// Those that there was nobody to ask about.
    unasked: BTreeSet<Need>,
}

impl Questions {
    pub(crate) fn new(attended: bool) -> Self {
        Self { attended, state: Arc::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the question's number.
    pub(crate) fn open(&self, need: &Need, reply: oneshot::Sender<Answer>) -> u64 {
        let state = &mut *self.state();
        state.count += 1;
        if self.attended {
            state.open.insert(state.count, reply);
        } else {
            state.unasked.insert(need.clone());
        }
        state.count
    }

    /// An answer that comes after its call has ended is dropped.
    pub(crate) fn answer(&self, question: u64, answer: Answer) {
        self.state().answered += 1;
        drop(self.state().open.remove(&question).map(|reply| reply.send(answer)));
    }

    pub(crate) fn answered(&self) -> u64 {
        self.state().answered
    }

    /// Refuses those that are still open, as a background process could wait on one for ever.
    pub(crate) fn withdraw(&self) {
        self.state().open.clear();
    }

    pub(crate) fn take_unasked(&self) -> BTreeSet<Need> {
        std::mem::take(&mut self.state().unasked)
    }
}
