//! Serves clients over streamable HTTP: checks their token, and keeps a bounded table of their sessions.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::header::USER_AGENT;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Extension, Router};
use palisade_listen::{Listener, Peer, Problem, Rate, limit_body, token};
use palisade_store::Digest;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{
    SessionManager, StreamableHttpServerConfig, StreamableHttpService,
};
use serde_json::json;

use crate::guest::Guest;
use crate::handler::Handler;
use crate::{Lender, MAX_MESSAGE_BYTES};

const MAX_SESSIONS: usize = 64;
const IDLE: Duration = Duration::from_secs(3600);
const SWEEP: Duration = Duration::from_secs(60);
const REQUESTS_A_MINUTE: u32 = 6000;
const SESSION: &str = "mcp-session-id";
const LABEL: &str = "palisade-session";

/// What tells one client from another.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Session(String),
    /// Protocol 2026-07-28 has no sessions, but what a client has read must outlast its request. This is a
    /// digest of its address, its `User-Agent` and any label.
    Likeness(String),
}

struct Seat {
    guest: Arc<Guest>,
    used: Instant,
}

impl Seat {
    /// Each request under way holds its guest.
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.guest) == 1 && self.guest.state().parked.is_empty()
    }
}

struct Door {
    lender: Arc<Lender>,
    token: Digest,
    requests: Rate,
    failures: Rate,
    seats: Mutex<HashMap<Key, Seat>>,
    sessions: Arc<LocalSessionManager>,
    service: StreamableHttpService<Handler, LocalSessionManager>,
}

impl Lender {
    /// Serves `/mcp` to those who have the token with this digest.
    pub async fn serve_http(self: Arc<Self>, listener: Listener, token: Digest) {
        let mut sessions = LocalSessionManager::default();
        // The table decides when a session ends.
        sessions.session_config.keep_alive = None;
        // The listener has checked the host and the origin.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(MAX_MESSAGE_BYTES)
            .with_cancellation_token(self.stop.child_token());
        let (sessions, lender) = (Arc::new(sessions), Arc::clone(&self));
        let handler = move || Ok(Handler { lender: Arc::clone(&lender), guest: None });
        let door = Arc::new(Door {
            lender: Arc::clone(&self),
            token,
            requests: Rate::per_minute(REQUESTS_A_MINUTE, "requests"),
            failures: Rate::failed_logins(),
            seats: Mutex::default(),
            service: StreamableHttpService::new(handler, Arc::clone(&sessions), config),
            sessions,
        });
        let route = any(answer)
            .layer(from_fn_with_state(MAX_MESSAGE_BYTES, limit_body))
            .layer(from_fn_with_state(Arc::clone(&door), admit));
        let elsewhere = async || Problem::new(StatusCode::NOT_FOUND, "not_found", "The server is at /mcp.");
        let router = Router::new().route("/mcp", route).fallback(elsewhere).with_state(Arc::clone(&door));
        let sweeping = async {
            loop {
                tokio::time::sleep(SWEEP).await;
                let lapsed = |_: &Key, seat: &mut Seat| seat.is_idle() && seat.used.elapsed() > IDLE;
                let keys = Vec::from_iter(door.seats().extract_if(lapsed).map(|(key, _)| key));
                for key in keys {
                    door.end(key).await;
                }
            }
        };
        tokio::select! {
            () = listener.serve(router, self.stop.clone()) => {}
            () = sweeping => {}
        }
        self.close().await;
    }
}

async fn admit(
    State(door): State<Arc<Door>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if !token::bearer(request.headers()).is_some_and(|given| token::matches(given, &door.token)) {
        door.failures.admit(peer)?;
        let action = json!({"mcp_client": {"from": peer.to_string()}});
        let event =
            json!({"tool": "palisade", "action": action, "allowed": false, "reason": "no valid token"});
        door.lender.owner.record(&event).unwrap_or_else(|cause| tracing::error!("{cause}"));
        let message = "Send the server's token, as `Authorization: Bearer TOKEN`.";
        return Err(Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", message));
    }
    door.requests.admit(peer)?;
    Ok(next.run(request).await)
}

fn session(headers: &HeaderMap) -> Option<Key> {
    Some(Key::Session(String::from_utf8_lossy(headers.get(SESSION)?.as_bytes()).into_owned()))
}

async fn answer(
    State(door): State<Arc<Door>>,
    Extension(peer): Extension<Peer>,
    mut request: Request,
) -> Result<Response, Problem> {
    let (headers, leaves) = (request.headers(), request.method() == Method::DELETE);
    let known = session(headers);
    let guest = match &known {
        Some(key) => door.find(key).ok_or_else(|| {
            Problem::new(StatusCode::NOT_FOUND, "no_session", "That session has ended. Start a new one.")
        })?,
        None => {
            let marks = format!("{peer} {:?} {:?}", headers.get(USER_AGENT), headers.get(LABEL));
            door.seat(Key::Likeness(Digest::of(marks.as_bytes()).to_string()), peer).await?
        }
    };
    request.extensions_mut().insert(Arc::clone(&guest));
    let response = door.service.handle(request).await.into_response();
    match (known, session(response.headers())) {
        (Some(key), _) if leaves && response.status().is_success() => {
            guest.gone.cancel();
            door.seats().remove(&key);
            // The library answers 202, which the official Python client reports as a failure.
            return Ok(StatusCode::NO_CONTENT.into_response());
        }
        (None, Some(new)) => {
            drop(guest);
            if let Err(full) = door.seat(new.clone(), peer).await {
                door.end(new).await;
                return Err(full);
            }
        }
        _ => {}
    }
    Ok(response)
}

impl Door {
    fn seats(&self) -> MutexGuard<'_, HashMap<Key, Seat>> {
        self.seats.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, key: &Key) -> Option<Arc<Guest>> {
        let mut seats = self.seats();
        let seat = seats.get_mut(key)?;
        seat.used = Instant::now();
        Some(Arc::clone(&seat.guest))
    }

    /// Many clients never say that they have left, so a new one takes the place of the one idle for longest.
    async fn seat(&self, key: Key, peer: Peer) -> Result<Arc<Guest>, Problem> {
        let (guest, ousted) = {
            let mut seats = self.seats();
            let mut ousted = None;
            if seats.len() >= MAX_SESSIONS && !seats.contains_key(&key) {
                let oldest =
                    seats.iter().filter(|(_, seat)| seat.is_idle()).min_by_key(|(_, seat)| seat.used);
                let oldest = oldest.map(|(key, _)| key.clone()).ok_or_else(|| {
                    let message = format!("All {MAX_SESSIONS} sessions are busy. Try later.");
                    Problem::new(StatusCode::SERVICE_UNAVAILABLE, "full", message)
                })?;
                ousted = seats.remove_entry(&oldest);
            }
            let new = || Seat { guest: Guest::new(&self.lender, peer.to_string()), used: Instant::now() };
            let seat = seats.entry(key).or_insert_with(new);
            seat.used = Instant::now();
            (Arc::clone(&seat.guest), ousted)
        };
        if let Some((key, _)) = ousted {
            self.end(key).await;
        }
        Ok(guest)
    }

    async fn end(&self, key: Key) {
        if let Key::Session(id) = key
            && let Err(error) = self.sessions.close_session(&id.into()).await
        {
            tracing::warn!("an MCP session did not close: {error}");
        }
    }
}
