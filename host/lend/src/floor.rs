//! The right to change files, which one call has at a time, so that undo knows which call changed what.

use palisade_runtime::{Moment, Note, ToolResult};
use tokio::sync::{Mutex, MutexGuard};

use crate::call::Call;

/// One call's hold on it. The call gives it up while it waits for an answer, which can take minutes.
#[derive(Default)]
pub(crate) struct Floor<'a>(Mutex<Hold<'a>>);

#[derive(Default)]
enum Hold<'a> {
    /// The call only looks.
    #[default]
    Unwanted,
    Yielded,
    Held {
        _guard: MutexGuard<'a, ()>,
    },
}

impl<'a> Floor<'a> {
    /// A call that is cancelled meanwhile goes without, and runs nothing more.
    pub(crate) async fn take(&self, call: &'a Call) {
        let held = call.cancel.run_until_cancelled(call.lender.changing.lock()).await;
        *self.0.lock().await = held.map_or(Hold::Unwanted, |_guard| Hold::Held { _guard });
    }

    /// For what follows a program that has ended with its question open.
    pub(crate) async fn regain(&self, call: &'a Call) {
        if matches!(*self.0.lock().await, Hold::Yielded) {
            self.take(call).await;
        }
    }

    /// Lets other calls run until `wait` ends. With a `command`, undo is following a program of this call's,
    /// which runs on meanwhile as a background process does. After an error, undo no longer follows it.
    pub(crate) async fn yield_for<T>(
        &self,
        call: &'a Call,
        command: Option<Moment<'_>>,
        wait: impl Future<Output = T>,
    ) -> Result<T, ToolResult> {
        if matches!(*self.0.lock().await, Hold::Unwanted) {
            return Ok(wait.await);
        }
        let sites = call.session.scope.sites();
        let followed = Vec::from_iter(sites.iter().filter_map(|site| site.chronicle.clone().zip(command)));
        let tell = |notices: Vec<String>| notices.into_iter().map(Note::Notice).for_each(&*call.observer);
        for (chronicle, moment) in &followed {
            chronicle.linger();
            tell(chronicle.after(*moment));
        }
        *self.0.lock().await = Hold::Yielded;
        let outcome = wait.await;
        self.take(call).await;
        if !call.cancel.is_cancelled() {
            for (chronicle, moment) in followed {
                chronicle.begin(moment, &call.cancel, &tell).await?;
            }
        }
        Ok(outcome)
    }
}
