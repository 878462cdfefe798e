//! Carries one signal's batches with Palisade's HTTP client, while the policy lets it, and remembers a loss.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use http::header::CONTENT_TYPE;
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use palisade_policy::{Host, Reach};
use palisade_runtime::causes;

use crate::{Route, tally};

/// For one batch.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(10);
/// Of an answer, no more is read.
const MAX_ANSWER_BYTES: usize = 64 << 10;

/// Asked before each batch whether it may go to this host. An error says why not.
pub type Permit = Arc<dyn Fn(&Host) -> Result<(), String> + Send + Sync>;

/// The SDK calls it on threads of its own, so no turn waits for it.
pub(crate) struct Courier {
    pub(crate) route: Route,
    permit: Permit,
    runtime: tokio::runtime::Handle,
    /// Made for the first batch, as loading the CAs would slow the start.
    client: OnceLock<Result<reqwest::Client, String>>,
    /// The first batch that has not got through, and why. The SDK may yet send it again.
    undelivered: Mutex<Option<(Bytes, String)>>,
    /// The spans or records that have been made, and those that have got through.
    made: AtomicUsize,
    delivered: AtomicUsize,
}

impl std::fmt::Debug for Courier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.route.shown())
    }
}

impl Courier {
    pub(crate) fn new(route: Route, permit: Permit) -> Self {
        let runtime = tokio::runtime::Handle::current();
        let (client, undelivered, made, delivered) = Default::default();
        Self { route, permit, runtime, client, undelivered, made, delivered }
    }

    pub(crate) fn expect(&self) {
        self.made.fetch_add(1, Ordering::Relaxed);
    }

    /// What is missing once the SDK has sent all that it kept.
    pub(crate) fn shortfall(&self) -> Option<String> {
        let made = self.made.load(Ordering::Relaxed);
        let lost = made.saturating_sub(self.delivered.load(Ordering::Relaxed));
        (lost > 0).then(|| format!("{lost} of {made} items were dropped, as their queue was full"))
    }

    fn undelivered(&self) -> MutexGuard<'_, Option<(Bytes, String)>> {
        self.undelivered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Why a batch has not got through, if one has not.
    pub(crate) fn fault(&self) -> Option<String> {
        self.undelivered().as_ref().map(|(_, cause)| cause.clone())
    }

    fn settle(&self, batch: &Bytes, fault: Option<String>) {
        let mut undelivered = self.undelivered();
        match fault {
            Some(cause) if undelivered.is_none() => {
                tracing::info!("telemetry for {}: {cause}", self.route.shown());
                *undelivered = Some((batch.clone(), cause));
            }
            Some(_) => {}
            None => drop(undelivered.take_if(|(failed, _)| failed == batch)),
        }
    }

    async fn post(&self, batch: Bytes) -> Result<(reqwest::Response, Vec<u8>), String> {
        let Route { url, host, headers, .. } = &self.route;
        let client = self.client.get_or_init(|| {
            let is_local = host.evident_reach() == Some(Reach::Loopback);
            // A proxy can be behind TLS when the collector is not.
            let client = palisade_http::client(url.scheme() == "https" || !is_local, |builder| {
                if is_local { builder.no_proxy() } else { builder }
            });
            client.map_err(|error| causes(&error))
        });
        let request = client.clone()?.post(url.clone()).header(CONTENT_TYPE, "application/x-protobuf");
        // Not the SDK's headers: it adds the environment's, whichever collector they are meant for.
        let request = request.headers(headers.clone()).body(batch).timeout(TIMEOUT);
        let sent = self.runtime.spawn(async {
            let (mut answer, mut body) = (request.send().await?, Vec::new());
            // The status holds even if the body breaks off.
            while body.len() < MAX_ANSWER_BYTES
                && let Ok(Some(chunk)) = answer.chunk().await
            {
                body.extend_from_slice(&chunk);
            }
            Ok::<_, reqwest::Error>((answer, body))
        });
        let sent = sent.await;
        sent.map_err(|error| error.to_string())?.map_err(|error| causes(&error.without_url()))
    }
}

#[async_trait::async_trait]
impl HttpClient for Courier {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (batch, mut reply) = (request.into_body(), Response::new(Bytes::new()));
        if let Err(denial) = (self.permit)(&self.route.host) {
            self.settle(&batch, Some(denial));
            // Which the SDK does not try again.
            *reply.status_mut() = http::StatusCode::FORBIDDEN;
            return Ok(reply);
        }
        let (answer, body) =
            self.post(batch.clone()).await.inspect_err(|cause| self.settle(&batch, Some(cause.clone())))?;
        let status = answer.status();
        let fault = if status.is_success() {
            self.delivered.fetch_add(tally::items(&batch), Ordering::Relaxed);
            let rejected = tally::rejected(&body);
            (rejected > 0).then(|| format!("it rejected {rejected} of a batch's items"))
        } else {
            Some(format!("it answered {status}"))
        };
        self.settle(&batch, fault);
        (*reply.status_mut(), *reply.headers_mut()) = (status, answer.headers().clone());
        Ok(reply)
    }
}
