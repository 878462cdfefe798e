//! Sends a request to a model and follows its reply, with timeouts and retries.

use std::pin::pin;
use std::time::Duration;

use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use crate::wire::{self, Addressee, Decoder, Observer};
use crate::{Endpoint, Error, Progress, Request, Response, Stop, retry, sse};

const MAX_REPLY_MIB: usize = 64;
/// How often a silence is reported.
const SILENCE_NOTICE: Duration = Duration::from_secs(30);
/// Reading a body to its end lets the connection be used again.
const DRAIN: Duration = Duration::from_millis(20);

/// How a model is used. What is left out has a default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The longest silence, before or within a reply.
    pub timeout: Option<Duration>,
    /// How often a request is tried again.
    pub retries: Option<u32>,
    /// The longest reply.
    pub max_output_tokens: Option<u32>,
}

/// One model on one server.
pub struct Model {
    endpoint: Endpoint,
    name: String,
    origin: String,
    settings: Settings,
}

impl Model {
    /// The model with that name on the server.
    pub fn new(endpoint: Endpoint, name: String, settings: Settings) -> Self {
        Self { origin: format!("{}/{name}", endpoint.provider().name), endpoint, name, settings }
    }

    /// `provider/model`, which its replies are marked with.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Gets one whole reply. Dropping the future cancels the request.
    pub async fn complete(
        &self,
        request: Request<'_>,
        observer: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Response, Error> {
        let mut attempt = 0;
        loop {
            let cause = match self.attempt(request, observer).await {
                Ok(response) => return Ok(response),
                Err(error) => self.endpoint.without_key(error),
            };
            attempt += 1;
            match retry::delay(&cause, attempt).filter(|_| attempt <= self.settings.retries.unwrap_or(4)) {
                Some(delay) => {
                    observer(Progress::Retry { attempt, delay, cause: &cause });
                    tokio::time::sleep(delay).await;
                }
                None => return Err(cause),
            }
        }
    }

    async fn attempt(&self, request: Request<'_>, observer: Observer<'_>) -> Result<Response, Error> {
        let wire = self.endpoint.provider().wire;
        let Settings { max_output_tokens, .. } = self.settings;
        let to = Addressee { model: &self.name, origin: &self.origin, max_output_tokens };
        let body = wire.encode(&to, request).map_err(|error| Error::Malformed(error.to_string()))?;
        tracing::debug!("sending {} bytes to {}", body.len(), self.endpoint.address());
        let post =
            self.endpoint.request(Method::POST, wire.route())?.header(CONTENT_TYPE, "application/json");

        let mut heard = Instant::now();
        let mut response = self.patiently(heard, observer, self.endpoint.send(post.body(body))).await??;
        let mut reading = Reading { decoder: wire.decoder(), events: 0, over: false };
        let (mut events, mut unstreamed, mut bytes) = (sse::Events::default(), Vec::new(), 0);
        while !reading.over {
            let chunk = self.patiently(heard, observer, response.chunk()).await?;
            let Some(chunk) = chunk.map_err(|error| Error::Cut(Some(error.without_url())))? else {
                // An event that the end of the stream cut in half is no more than a cut stream.
                let whole = |data: &String| data == "[DONE]" || serde_json::from_str::<Value>(data).is_ok();
                events
                    .finish()
                    .into_iter()
                    .filter(whole)
                    .try_for_each(|data| reading.take(&data, observer))?;
                break;
            };
            bytes += chunk.len();
            if bytes > MAX_REPLY_MIB << 20 {
                return Err(Error::TooLarge(MAX_REPLY_MIB));
            }
            let before = reading.events;
            events.feed(&chunk).iter().try_for_each(|data| reading.take(data, observer))?;
            if reading.events > before {
                heard = Instant::now();
            } else if reading.events == 0 {
                unstreamed.extend_from_slice(&chunk);
            }
        }
        drop(timeout(DRAIN, response.chunk()).await);

        let streamed = response
            .headers()
            .get(CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event"));
        let whole = (reading.events == 0 && !streamed).then(|| String::from_utf8_lossy(&unstreamed));
        if let Some(whole) = &whole {
            reading.take(whole, observer)?;
        }
        let (blocks, stop, usage) = reading.decoder.finish(observer);
        let stop = match (stop, whole) {
            (Some(stop), _) => stop,
            (None, Some(whole)) if blocks.is_empty() => return Err(Error::malformed(&whole)),
            (None, None) if !reading.over => return Err(Error::Cut(None)),
            (None, _) => Stop::Finished,
        };
        Ok(wire::response(&self.origin, blocks, stop, usage))
    }

    /// Waits for as long as the model may be silent after `heard`, and says so meanwhile.
    async fn patiently<T>(
        &self,
        heard: Instant,
        observer: Observer<'_>,
        work: impl Future<Output = T>,
    ) -> Result<T, Error> {
        // A model on a CPU can take many minutes over a long prompt.
        let default = Duration::from_secs(if self.endpoint.is_local() { 1800 } else { 300 });
        let (limit, mut work) = (self.settings.timeout.unwrap_or(default), pin!(work));
        loop {
            let notices = (heard.elapsed().as_secs() / SILENCE_NOTICE.as_secs()) as u32;
            let silence = limit.min(SILENCE_NOTICE * (notices + 1));
            match timeout_at(heard + silence, &mut work).await {
                Ok(done) if heard.elapsed() < limit => return Ok(done),
                Err(_) if silence < limit => observer(Progress::Silent(silence)),
                Ok(_) | Err(_) => return Err(Error::Silent(limit)),
            }
        }
    }
}

struct Reading {
    decoder: Box<dyn Decoder>,
    /// Keep-alives do not count, or they could make a wait endless.
    events: usize,
    over: bool,
}

impl Reading {
    fn take(&mut self, data: &str, observer: Observer<'_>) -> Result<(), Error> {
        if self.over || data == "[DONE]" {
            (self.over, self.events) = (true, self.events + 1);
            return Ok(());
        }
        let event: Value = serde_json::from_str(data).map_err(|_| Error::malformed(data))?;
        if let Some(error) = event.get("error").filter(|error| !error.is_null()) {
            return Err(Error::reported(error));
        }
        if event["type"] != "ping" {
            self.events += 1;
            self.over = self.decoder.event(&event, observer)?;
        }
        Ok(())
    }
}
