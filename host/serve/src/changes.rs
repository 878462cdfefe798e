//! Tells open streams which lists have changed, so that no page has to poll.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use serde::Serialize;
use tokio::sync::watch;

use crate::error::lock;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Topic {
    Sessions,
    Approvals,
    Tasks,
    Inbox,
}

impl Topic {
    pub(crate) const ALL: [Self; 4] = [Self::Sessions, Self::Approvals, Self::Tasks, Self::Inbox];
}

/// How often each topic has changed.
pub(crate) type Counts = [u64; Topic::ALL.len()];

#[derive(Default)]
pub(crate) struct Changes {
    counts: Mutex<Counts>,
    /// Hashes of what other processes can change.
    seen: Mutex<Counts>,
    pub(crate) published: watch::Sender<Counts>,
}

impl Changes {
    pub(crate) fn touch(&self, topic: Topic) {
        lock(&self.counts)[topic as usize] += 1;
    }

    /// Touches the topic if this differs from what was there at the last look.
    pub(crate) fn compare(&self, topic: Topic, state: impl Hash) {
        let mut hasher = DefaultHasher::new();
        state.hash(&mut hasher);
        if std::mem::replace(&mut lock(&self.seen)[topic as usize], hasher.finish()) != hasher.finish() {
            self.touch(topic);
        }
    }

    /// Called at intervals, which keeps a burst of changes to one message.
    pub(crate) fn publish(&self) {
        let counts = *lock(&self.counts);
        self.published.send_if_modified(|old| std::mem::replace(old, counts) != counts);
    }
}
