//! Server-sent events. A stream reads on only when its client has taken what it had, so a stalled one costs one chunk.

use std::collections::HashMap;
use std::convert::Infallible;
use std::future::pending;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::{Path, Query};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::guard::Caller;
use super::{Routes, tasks};
use crate::User;
use crate::changes::{Counts, Topic};
use crate::error::{Error, Result, lock};
use crate::sessions::Open;

/// For what other processes write, and for a token that has ended.
const LOOK_AT_SESSION: Duration = Duration::from_secs(1);
const LOOK_AT_TASK: Duration = Duration::from_millis(300);
const HEARTBEAT: Duration = Duration::from_secs(15);
/// Of the listener's 512 connections, which leaves room for requests.
const MAX_STREAMS: usize = 384;
/// Of anybody but the owner, so that one user cannot take them all.
const MAX_OWN_STREAMS: usize = 128;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(changes)).routes(routes!(session_events)).routes(routes!(task_events))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Start {
    /// The last `seq` that the client has. A `Last-Event-ID` header takes its place.
    after: Option<u64>,
    /// Whether to add the frames of `/api/events`, so that a page needs one connection.
    changes: Option<bool>,
}

/// By each user's name, what their open streams hold a clone of.
#[derive(Default)]
pub(crate) struct Streams(Mutex<HashMap<String, Arc<()>>>);

impl Streams {
    fn room(&self, user: &User) -> Result<Arc<()>> {
        let (mut all, count) = (lock(&self.0), |room: &Arc<()>| Arc::strong_count(room) - 1);
        all.retain(|_, room| count(room) > 0);
        if all.values().map(count).sum::<usize>() >= MAX_STREAMS {
            return Err(Error::Full(format!("{MAX_STREAMS} streams are open; close one")));
        }
        let room = all.entry(user.name.clone()).or_default();
        if count(room) >= MAX_OWN_STREAMS && !user.is_owner() {
            return Err(Error::Full(format!("you have {MAX_OWN_STREAMS} streams open; close one")));
        }
        Ok(Arc::clone(room))
    }
}

enum Source {
    None,
    Session(Arc<Open>, watch::Receiver<u64>),
    Task(String),
}

struct Stream {
    caller: Caller,
    source: Source,
    after: u64,
    /// With the counts that the client has heard of.
    changes: Option<(watch::Receiver<Counts>, Option<Counts>)>,
    _room: Arc<()>,
}

async fn change<T>(receiver: Option<&mut watch::Receiver<T>>) {
    if let Some(receiver) = receiver
        && receiver.changed().await.is_ok()
    {
        return;
    }
    pending().await
}

impl Stream {
    /// The frames that are due now, which can be none.
    async fn due(&mut self) -> Result<String> {
        let mut frames = String::new();
        if let Some((receiver, heard)) = &mut self.changes {
            let now = *receiver.borrow_and_update();
            let differs =
                |topic: &Topic| heard.is_none_or(|heard| heard[*topic as usize] != now[*topic as usize]);
            let topics = Vec::from_iter(Topic::ALL.into_iter().filter(differs));
            if !topics.is_empty() {
                frames += &format!("event: changed\ndata: {}\n\n", json!({"topics": topics}));
            }
            *heard = Some(now);
        }
        let events = match &mut self.source {
            Source::None => Vec::new(),
            Source::Session(open, last) => {
                last.mark_unchanged();
                open.after(self.after).await?
            }
            Source::Task(id) => tasks::events_after(&self.caller.server, id, &mut self.after).await?,
        };
        for (seq, event) in events {
            frames += &format!("id: {seq}\ndata: {}\n\n", event.get());
            self.after = self.after.max(seq);
        }
        // Last, so that nothing which has happened since a revocation is sent.
        let digest = self.caller.digest.clone();
        self.caller.blocking(move |server, _| server.logins.identify(&digest)).await.map(|_| frames)
    }

    /// `None` ends the stream. If that is for a cause, the client hears it when it asks again.
    async fn next(&mut self) -> Option<String> {
        let (since, stopped) = (Instant::now(), self.caller.server.stopped.clone());
        loop {
            let is_last = stopped.is_cancelled();
            match self.due().await.inspect_err(|error| tracing::info!("a stream ends: {error}")).ok()? {
                frames if !frames.is_empty() => return Some(frames),
                _ if is_last => return None,
                _ if since.elapsed() >= HEARTBEAT => return Some(": still here\n\n".to_owned()),
                _ => {}
            }
            let (last, pause) = match &mut self.source {
                Source::None => (None, LOOK_AT_SESSION),
                Source::Session(_, last) => (Some(last), LOOK_AT_SESSION),
                Source::Task(_) => (None, LOOK_AT_TASK),
            };
            tokio::select! {
                () = change(last) => {}
                () = change(self.changes.as_mut().map(|(receiver, _)| receiver)) => {}
                () = tokio::time::sleep(pause) => {}
                () = stopped.cancelled() => {}
            }
        }
    }
}

async fn respond(caller: Caller, source: Source, start: Start, headers: &HeaderMap) -> Result<Response> {
    let after = match headers.get("last-event-id").filter(|id| !id.is_empty()) {
        Some(id) => {
            let seq = id.to_str().ok().and_then(|id| id.parse().ok());
            seq.ok_or_else(|| Error::Invalid("Last-Event-ID must be the `seq` of an event".to_owned()))?
        }
        None => start.after.unwrap_or(0),
    };
    let room = caller.server.streams.room(&caller.user)?;
    if !matches!(source, Source::None) {
        caller.audit(json!({})).await?;
    }
    let changes = (start.changes == Some(true)).then(|| (caller.server.changes.published.subscribe(), None));
    let mut events = Stream { caller, source, after, changes, _room: room };
    let first = format!(": connected\n\n{}", events.due().await?);
    let rest = stream::unfold(events, async |mut events| Some((events.next().await?, events)));
    let body = axum::body::Body::from_stream(stream::iter([first]).chain(rest).map(Ok::<_, Infallible>));
    // The second keeps a proxy from holding frames back.
    Ok(([(CONTENT_TYPE.as_str(), "text/event-stream"), ("x-accel-buffering", "no")], body).into_response())
}

/// Hear which lists have changed, in `changed` frames whose data has `topics`
#[utoipa::path(get, path = "/api/events", responses((status = 200, body = String, content_type = "text/event-stream")))]
async fn changes(caller: Caller) -> Result<Response> {
    respond(caller, Source::None, Start { after: None, changes: Some(true) }, &HeaderMap::new()).await
}

/// Follow a session. Each frame has an `Event` for its data, and its `seq` for its id
#[utoipa::path(get, path = "/api/sessions/{id}/events", params(Start), responses((status = 200, body = String, content_type = "text/event-stream")))]
async fn session_events(
    caller: Caller,
    Path(id): Path<String>,
    Query(start): Query<Start>,
    headers: HeaderMap,
) -> Result<Response> {
    let open = caller.session(id).await?;
    let last = open.last.subscribe();
    respond(caller, Source::Session(open, last), start, &headers).await
}

/// Follow a task, in the same way
#[utoipa::path(get, path = "/api/tasks/{id}/events", params(Start), responses((status = 200, body = String, content_type = "text/event-stream")))]
async fn task_events(
    caller: Caller,
    Path(id): Path<String>,
    Query(start): Query<Start>,
    headers: HeaderMap,
) -> Result<Response> {
    let task = caller.task(&id).await?;
    respond(caller, Source::Task(task.id), start, &headers).await
}
