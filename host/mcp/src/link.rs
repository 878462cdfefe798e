//! One connection to a server: making it, following its list of tools, and ending it.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use palisade_runtime::{Lease, Loan};
use rmcp::model::{ClientRequest, ProtocolVersion, SubscriptionFilter};
use rmcp::service::RunningService;
use rmcp::{ClientCacheConfig, ClientLifecycleMode, RoleClient};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::failure::Failure;
use crate::handler::Handler;
use crate::remote::Route;
use crate::stdio::Running;
use crate::{Listing, Server, Transport};

const MAX_PAGES: usize = 100;
const MAX_LIST_BYTES: usize = 16 << 20;
/// How often a connection is looked at, and so how often a server can have its list read again.
const TICK: Duration = Duration::from_millis(250);

pub(crate) type Client = RunningService<RoleClient, Handler>;

/// A call holds a clone for as long as it runs.
pub(crate) struct Link {
    pub(crate) client: Client,
    pub(crate) program: Option<Running>,
    /// That of the call that made it.
    pub(crate) lease: Lease,
    used: Mutex<Instant>,
    /// Held while its tools are being listed.
    listing: tokio::sync::Mutex<()>,
}

/// Bounds a wait. The time that the user takes over a question does not count.
pub(crate) async fn patiently<T>(
    limit: Duration,
    lease: &Lease,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let (start, before, mut work) = (Instant::now(), lease.waited(), std::pin::pin!(work));
    while let Some(left) = (limit + lease.waited().saturating_sub(before)).checked_sub(start.elapsed()) {
        if let Ok(done) = tokio::time::timeout(left.max(TICK), &mut work).await {
            return done;
        }
    }
    Err(Failure::TimedOut(limit))
}

impl Link {
    pub(crate) fn touch(&self) {
        *self.used.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    pub(crate) fn offers(&self, capability: &str) -> bool {
        self.client.peer_info().is_some_and(|info| json!(info.capabilities)[capability].is_object())
    }

    /// A list's items as JSON, so that one which is malformed spoils no other. The flag says that
    /// there are more than are read.
    pub(crate) async fn pages(&self, method: &str, key: &str) -> Result<(Vec<Value>, bool), Failure> {
        let (mut items, mut params, mut bytes) = (Vec::new(), json!({}), 0);
        for _ in 0..MAX_PAGES {
            let request =
                serde_json::from_value::<ClientRequest>(json!({"method": method, "params": params}));
            let page = json!(self.client.send_request(request.map_err(Failure::failed)?).await?);
            items.extend(page[key].as_array().into_iter().flatten().cloned());
            bytes += page.to_string().len();
            match page["nextCursor"].as_str() {
                None | Some("") => return Ok((items, false)),
                Some(cursor) if bytes < MAX_LIST_BYTES => params = json!({"cursor": cursor}),
                Some(_) => break,
            }
        }
        Ok((items, true))
    }

    fn is_usable(&self) -> bool {
        self.lease.is_current() && !self.client.is_transport_closed()
    }

    async fn close(&self) {
        self.client.cancellation_token().cancel();
        if let Some(program) = &self.program {
            program.end().await;
        }
    }
}

impl Server {
    /// The connection, which is made if there is none, with its tools listed.
    pub(crate) async fn link(
        &self,
        loan: &mut Loan<'_>,
        route: Option<&Route<'_>>,
    ) -> Result<Arc<Link>, Failure> {
        let mut held = self.link.lock().await;
        let running = if route.is_none() { loan.running().await? } else { None };
        // Another session's program is not this one's to use.
        let is_ours = |link: &Link| {
            link.program.as_ref().map(|own| Arc::as_ptr(&own.0)) == running.as_ref().map(Arc::as_ptr)
        };
        let link = match held.take() {
            Some(link) if link.is_usable() && is_ours(&link) => link,
            old => {
                drop(old);
                // Asking an older server to `discover` can crash it, so that comes second.
                let modern =
                    ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
                match self.connect(loan, route, ClientLifecycleMode::Initialize).await {
                    Err(first @ Failure::Declined(_)) => {
                        self.connect(loan, route, modern).await.or(Err(first))?
                    }
                    connected => connected?,
                }
            }
        };
        link.touch();
        Ok(Arc::clone(held.insert(link)))
    }

    async fn connect(
        &self,
        loan: &mut Loan<'_>,
        route: Option<&Route<'_>>,
        lifecycle: ClientLifecycleMode,
    ) -> Result<Arc<Link>, Failure> {
        let subscribes = lifecycle != ClientLifecycleMode::Initialize;
        let handler = Handler {
            accepts_defaults: self.definition.accepts_defaults,
            progress: watch::Sender::default(),
            stale: watch::Sender::new(true),
        };
        let (client, program) = match (route, &self.definition.transport) {
            (Some(route), _) => (route.connect(loan, handler, lifecycle).await?, None),
            (None, Transport::Stdio(program)) => self
                .start(loan, program, handler, lifecycle)
                .await
                .map(|(client, running)| (client, Some(running)))?,
            (None, Transport::Remote(_)) => return Err(Failure::failed("its address has not been judged")),
        };
        // The model is owed a resource as it is now, or the error.
        client.set_response_cache_config(ClientCacheConfig::disabled()).await;
        if subscribes {
            let peer = client.peer().clone();
            tokio::spawn(async move {
                let Ok(mut changes) =
                    peer.listen(SubscriptionFilter::builder().tools_list_changed().build()).await
                else {
                    return;
                };
                // Each is noted as it arrives, so they are only drained here.
                while let Ok(Some(_)) = changes.next().await {}
            });
        }
        let link = Arc::new(Link {
            client,
            program,
            lease: loan.lease(),
            used: Instant::now().into(),
            listing: Default::default(),
        });
        tokio::spawn(tend(Weak::clone(&self.itself), Arc::downgrade(&link)));
        Ok(link)
    }

    /// Lists its tools if they may have changed, and offers them.
    pub(crate) async fn refresh(&self, link: &Link) -> Result<(), Failure> {
        let (_turn, stale) = (link.listing.lock().await, &link.client.service().stale);
        let mut listing = Unfinished(stale.send_replace(false).then_some(stale));
        if listing.0.is_some() {
            let (tools, more) = match patiently(
                self.definition.timeout,
                &link.lease,
                link.pages("tools/list", "tools"),
            )
            .await
            {
                // Some servers have tools without saying so.
                Err(Failure::Declined(_)) if !link.offers("tools") => Default::default(),
                listed => listed?,
            };
            self.learn(Listing::new(&tools, more, link.offers("resources"), link.offers("prompts")));
            listing.0 = None;
        }
        Ok(())
    }

    pub(crate) async fn disconnect(&self, link: &Arc<Link>) {
        let mut held = self.link.lock().await;
        held.take_if(|held| Arc::ptr_eq(held, link));
        link.close().await;
    }
}

/// Leaves the list stale if reading it fails or is cancelled.
struct Unfinished<'a>(Option<&'a watch::Sender<bool>>);

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        self.0.map(|stale| stale.send_replace(true));
    }
}

/// Follows a connection's list between calls, and ends it when it is idle or its authority has changed.
async fn tend(server: Weak<Server>, link: Weak<Link>) {
    let mut follows = true;
    loop {
        tokio::time::sleep(TICK).await;
        let (Some(server), Some(link)) = (server.upgrade(), link.upgrade()) else { return };
        // While this is held, no call can take the connection up.
        let Ok(mut held) = server.link.try_lock() else { continue };
        let is_busy = Arc::strong_count(&link) > 2;
        let idle = link.used.lock().unwrap_or_else(PoisonError::into_inner).elapsed();
        if is_busy {
            link.touch();
        } else if idle >= server.definition.idle || !link.is_usable() {
            held.take_if(|held| Arc::ptr_eq(held, &link));
            return link.close().await;
        } else if follows {
            drop(held);
            // After a failure it is left to the next call, which can say why.
            follows = server.refresh(&link).await.is_ok();
        }
    }
}
