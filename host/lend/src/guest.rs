//! One client's session.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use palisade_policy::{Exposure, Review};
use palisade_runtime::{Scope, Shown};
use palisade_store::SessionId;
use rmcp::model::Implementation;
use serde_json::json;
use tokio::sync::{OnceCell, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::relay::{Loudness, Parked};
use crate::{Lender, Mark};

/// Those that run, wait for their turn or wait for an answer.
pub(crate) const MAX_CALLS: usize = 32;

/// Dropping it stops its calls, and with them the processes that it has kept.
pub(crate) struct Guest {
    /// `stdio`, or its address.
    place: String,
    session: OnceCell<Arc<Session>>,
    turns: AtomicU64,
    pub(crate) room: Arc<Semaphore>,
    pub(crate) gone: CancellationToken,
    state: Mutex<State>,
}

/// What its calls share.
pub(crate) struct Session {
    pub(crate) scope: Arc<Scope>,
    /// The source of the mark that an earlier session has left it.
    pub(crate) inherited: Option<String>,
    /// Held all through a call that can change files, so that one question has one call's changes.
    pub(crate) changing: tokio::sync::Mutex<()>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) loudness: Loudness,
    /// The calls whose questions are with the client, by the token that it comes back with.
    pub(crate) parked: HashMap<String, Parked>,
}

impl Guest {
    pub(crate) fn new(lender: &Lender, place: String) -> Arc<Self> {
        let (room, gone) = (Arc::new(Semaphore::new(MAX_CALLS)), lender.stop.child_token());
        Arc::new(Self {
            place,
            session: OnceCell::new(),
            turns: 0.into(),
            room,
            gone,
            state: Mutex::default(),
        })
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its session, and the number of a new turn. The first tells the audit log whose it is.
    pub(crate) async fn turn(
        &self,
        lender: &Lender,
        client: Option<Implementation>,
    ) -> Result<(Arc<Session>, u64), String> {
        let open = async || {
            let (session, terms) = (SessionId::fresh(), &lender.terms);
            let inherited = Mark::of(&lender.surroundings.project).source()?;
            let name = client.map(|client| format!("{:.100} {:.40}", client.name, client.version));
            let action = json!({"mcp_client": {"name": name, "from": self.place}});
            let event = json!({"session": session, "tool": "palisade", "action": action, "allowed": true});
            lender.owner.record(&event)?;
            let surroundings = Arc::clone(&lender.surroundings);
            let exposure = Exposure { mark: inherited.clone(), ..Exposure::default() };
            let scope = Scope::new(surroundings, session, terms.profile, Some(Shown::new()), exposure);
            // A new scope has no folder to lose, and so there is nothing to tell.
            scope.set_folders(&terms.folders).await;
            Ok::<_, String>(Arc::new(Session {
                scope: Arc::new(scope),
                inherited,
                changing: Default::default(),
            }))
        };
        let session = self.session.get_or_try_init(open).await?;
        // A client does not say where its turns end, so changes cannot wait for that.
        if lender.terms.review || session.scope.reviewing() != Review::Off {
            session.scope.set_review(Review::Each);
        }
        Ok((Arc::clone(session), self.turns.fetch_add(1, Ordering::Relaxed) + 1))
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.gone.cancel();
    }
}
