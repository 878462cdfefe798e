//! Sends an editor on errands, and waits a bounded time for each.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use palisade_drive::{Bulletin, Errand};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

const READING: Duration = Duration::from_secs(5);
/// A save can run a formatter, or ask the user.
const SAVING: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub(super) enum Unrun {
    #[error("the editor has not answered in {} s", .0.as_secs())]
    Silent(Duration),
    #[error("{0}")]
    Failed(String),
    #[error("the turn has been stopped")]
    Stopped,
}

#[derive(Default)]
struct Open {
    count: u64,
    askers: BTreeMap<u64, oneshot::Sender<Result<String, String>>>,
}

#[derive(Default)]
pub(super) struct Errands(Mutex<Open>);

impl Errands {
    fn open(&self) -> MutexGuard<'_, Open> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn run(&self, errand: Errand, cancel: &CancellationToken) -> Result<String, Unrun> {
        let patience = if matches!(errand, Errand::Read(_)) { READING } else { SAVING };
        let (asker, answer) = oneshot::channel();
        let number = {
            let Open { count, askers } = &mut *self.open();
            askers.retain(|_, asker| !asker.is_closed());
            *count += 1;
            askers.insert(*count, asker);
            *count
        };
        let asked = async {
            super::report(&Bulletin::Errand(number, errand))
                .map_err(|error| Unrun::Failed(error.to_string()))?;
            let answer = tokio::time::timeout(patience, answer).await.map_err(|_| Unrun::Silent(patience))?;
            answer.map_err(|_| Unrun::Stopped)?.map_err(Unrun::Failed)
        };
        cancel.run_until_cancelled(asked).await.ok_or(Unrun::Stopped)?
    }

    /// An answer that comes too late is of no use to anybody.
    pub(super) fn settle(&self, number: u64, outcome: Result<String, String>) {
        drop(self.open().askers.remove(&number).map(|asker| asker.send(outcome)));
    }
}
