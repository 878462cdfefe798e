//! One model on one server: sends it a request, and follows its reply with timeouts and retries.

use std::num::NonZeroU32;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Deserialize;
use tokio::time::{Instant, timeout, timeout_at};

use crate::cut::Measure;
use crate::wire::{Addressee, Gathered, Observer, Reading};
use crate::{
    Endpoint, Error, Facts, Fim, Price, Progress, Reasoning, Request, Response, Stop, Syntax, Wire, retry,
};

const USAGE_WAIT: Duration = Duration::from_secs(3);
/// How often a silence is reported.
const SILENCE_NOTICE: Duration = Duration::from_secs(30);
/// Reading a body to its end lets the connection be used again.
const DRAIN: Duration = Duration::from_millis(20);
/// For a server to describe a model.
const FACTS_WAIT: Duration = Duration::from_secs(5);
/// A low guess at the bytes in a token.
pub(crate) const TOKEN_BYTES: u64 = 3;
const RETRIES: u8 = 4;

/// How a model is used: one `[models.NAME]` table. What is left out has a default.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whose model it is.
    pub provider: Option<String>,
    /// Its name there, if that is not the table's.
    pub model: Option<String>,
    /// The longest request.
    pub context_tokens: Option<NonZeroU32>,
    /// The longest reply.
    pub max_output_tokens: Option<NonZeroU32>,
    #[serde(deserialize_with = "temperature")]
    pub(crate) temperature: Option<f64>,
    /// How much it thinks.
    pub reasoning: Option<Reasoning>,
    /// How it calls tools.
    pub syntax: Option<Syntax>,
    images: Option<bool>,
    pub(crate) fim: Option<Fim>,
    /// The longest silence, before or within a reply.
    pub timeout_s: Option<NonZeroU32>,
    /// How often a request is tried again.
    pub retries: Option<u8>,
}

impl Settings {
    /// These, and where they leave something out, those.
    pub fn over(self, under: Self) -> Self {
        Self {
            provider: self.provider.or(under.provider),
            model: self.model.or(under.model),
            context_tokens: self.context_tokens.or(under.context_tokens),
            max_output_tokens: self.max_output_tokens.or(under.max_output_tokens),
            temperature: self.temperature.or(under.temperature),
            reasoning: self.reasoning.or(under.reasoning),
            syntax: self.syntax.or(under.syntax),
            images: self.images.or(under.images),
            fim: self.fim.or(under.fim),
            timeout_s: self.timeout_s.or(under.timeout_s),
            retries: self.retries.or(under.retries),
        }
    }
}

fn temperature<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    let within = Some(f64::deserialize(from)?).filter(|given| (0.0..=2.0).contains(given));
    within.map(Some).ok_or_else(|| serde::de::Error::custom("a temperature is from 0 to 2"))
}

/// What has been found out about a model.
#[derive(Default)]
pub(crate) struct Learned {
    facts: Option<Facts>,
    /// Whether its server has said all that it will.
    studied: bool,
    /// What it takes instead of the usual, which it has refused.
    form: Option<(Wire, Syntax)>,
    /// Whether it has answered a request with tools, so that its form is right.
    proven: bool,
    /// Whether its server has refused to fill a gap with it.
    pub(crate) lacks_fim: bool,
    last: Option<Measure>,
    /// The notices that have been given, by their subjects.
    said: Vec<&'static str>,
}

/// One model on one server.
pub struct Client {
    /// What `/model` calls it.
    pub name: String,
    /// `provider/model`, which its replies are marked with.
    pub origin: String,
    /// The server that it is on.
    pub endpoint: Arc<Endpoint>,
    /// `None` if it is not known.
    pub price: Option<Price>,
    /// As its server names it.
    pub model: String,
    pub(crate) settings: Settings,
    /// Its row in the price table.
    row: Price,
    learned: Mutex<Learned>,
}

impl Client {
    /// The model with that name on the server. `price` is the user's own.
    pub fn new(endpoint: Arc<Endpoint>, model: &str, settings: Settings, price: Option<Price>) -> Self {
        let (origin, is_own) = (format!("{}/{model}", endpoint.name), endpoint.provider.server.is_some());
        let row = if is_own { None } else { Price::of_namesake(&endpoint.name, model) };
        let mut row = row.unwrap_or_default();
        if let Some(own) = &price {
            (row.context_tokens, row.images) =
                (own.context_tokens.or(row.context_tokens), own.images.or(row.images));
        }
        let price = price
            .or_else(|| if is_own { Some(Price::default()) } else { Price::listed(&endpoint.name, model) });
        let (name, model, learned) = (origin.clone(), model.to_owned(), Mutex::default());
        Self { name, origin, endpoint, price, model, settings, row, learned }
    }

    pub(crate) fn learned(&self) -> MutexGuard<'_, Learned> {
        self.learned.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether it is the model that a server has described.
    pub fn is(&self, endpoint: &Endpoint, facts: &Facts) -> bool {
        self.endpoint.name == endpoint.name && facts.is(&self.model)
    }

    /// Takes what its server has said of it.
    pub fn know(&self, facts: Facts) {
        let mut learned = self.learned();
        (learned.studied, learned.facts) = (!facts.partial, Some(facts));
    }

    /// Asks one of the user's own servers about it, unless that is done. Returns whether the server has
    /// it, if the server was asked and says.
    pub async fn study(&self) -> Option<bool> {
        let provider = &self.endpoint.provider;
        if self.learned().studied || provider.server.is_none() && provider.wire() != Wire::Ollama {
            return None;
        }
        let facts = timeout(FACTS_WAIT, self.endpoint.facts(&self.model)).await.ok()?;
        let facts = facts.inspect_err(|error| {
            tracing::debug!("nothing is known of {}: {error}", self.origin);
            self.learned().studied = retry::delay(error, 1).is_none();
        });
        Some(facts.ok()?.map(|facts| self.know(facts)).is_some())
    }

    fn fact<T>(&self, which: impl FnOnce(&Facts) -> Option<T>) -> Option<T> {
        self.learned().facts.as_ref().and_then(which)
    }

    /// The tokens that a request can have, if that is known.
    pub fn window(&self) -> Option<u32> {
        let set = self.settings.context_tokens.map(NonZeroU32::get);
        set.or(self.fact(|facts| facts.window)).or(self.row.context_tokens)
    }

    /// Whether it sees pictures. One that nothing is known of is taken to.
    pub fn sees_images(&self) -> bool {
        self.settings.images.or(self.fact(|facts| facts.images)).or(self.row.images).unwrap_or(true)
    }

    /// The format that it is asked in, and how it calls tools.
    pub fn form(&self) -> (Wire, Syntax) {
        let syntax =
            self.settings.syntax.or(self.endpoint.provider.syntax).or(self.fact(|facts| facts.syntax));
        self.learned().form.unwrap_or((self.endpoint.wire(&self.model), syntax.unwrap_or(Syntax::Json)))
    }

    /// What keeps it from working well.
    pub fn warning(&self) -> Option<String> {
        self.fact(|facts| facts.warning.clone())
    }

    /// What its health is kept under. Two servers can have one provider's name.
    pub fn identity(&self) -> String {
        format!("{} at {}", self.origin, self.endpoint.address)
    }

    /// Gives each subject's notice once.
    pub(crate) fn say_once(&self, subject: &'static str, notice: &str, observer: Observer<'_>) {
        if !self.learned().said.contains(&subject) {
            self.learned().said.push(subject);
            observer(Progress::Notice(notice));
        }
    }

    /// Gets one whole reply, with its cost. A passing failure is tried again only if it is `retried`.
    pub(crate) async fn complete(
        &self,
        request: Request<'_>,
        retried: bool,
        observer: Observer<'_>,
    ) -> Result<Response, Error> {
        // Its server may have been down so far, or may not have loaded it.
        self.study().await;
        if let Some(warning) = self.warning() {
            self.say_once("facts", &format!("{}: {warning}", self.name), observer);
        }
        if !self.sees_images() && request.items.iter().any(|item| matches!(item, crate::Item::Image(_))) {
            let notice = format!(
                "{} cannot see images, so it gets only their names. If it can, set `images = true` for it.",
                self.name
            );
            self.say_once("images", &notice, observer);
        }
        let retries = if retried { self.settings.retries.unwrap_or(RETRIES).into() } else { 0 };
        let (usual, mut attempt) = (self.form(), 0);
        let (mut form, mut broken) = (usual, 0);
        let mut response = loop {
            let cause = match self.attempt(form, request, observer).await {
                Ok(response) => break response,
                Err(error) => error.hiding(&self.endpoint.access.secrets()),
            };
            if let Some((other, notice)) = self.other_form(form, &cause, request) {
                observer(Progress::Notice(&format!("{} {notice}", self.name)));
                form = other;
                continue;
            }
            attempt += 1;
            broken += u32::from(matches!(cause, Error::Cut(_)));
            let Some(delay) = retry::delay(&cause, attempt).filter(|_| attempt <= retries) else {
                return Err(cause);
            };
            observer(Progress::Retry { attempt, delay, cause: &cause });
            tokio::time::sleep(delay).await;
        };
        if form != usual {
            self.learned().form = Some(form);
        }
        if !request.tools.is_empty() {
            self.learned().proven = true;
            if response.stop != Stop::Dropped {
                self.watch_for_cut(Measure::of(request, response.usage.input), observer);
            }
        }
        let mut usage = response.usage;
        // A reply that is stopped early has no counts, but it is paid for.
        if usage.input == 0 {
            let calls = response.reply.calls().map(|call| call.arguments.len());
            let written = (calls.sum::<usize>() + response.reply.text().len()) as u64;
            (usage.input, usage.output) =
                (Measure::of(request, 0).bytes / TOKEN_BYTES, written / TOKEN_BYTES);
        }
        // The prompt of each attempt that broke off was read too.
        let wasted = |price: &Price| f64::from(broken) * price.of(crate::Usage { output: 0, ..usage });
        response.usage.cost_usd =
            usage.cost_usd.or(self.price.as_ref().map(|price| price.of(usage) + wasted(price)));
        Ok(response)
    }

    /// What to try when a server turns out to lack the Responses API or tool calls.
    fn other_form(
        &self,
        (wire, syntax): (Wire, Syntax),
        cause: &Error,
        request: Request<'_>,
    ) -> Option<((Wire, Syntax), &'static str)> {
        let sends_tools = matches!(syntax, Syntax::Native | Syntax::Json) && !request.tools.is_empty();
        match wire {
            _ if self.learned().proven => None,
            Wire::Responses if cause.lacks_route() => {
                Some(((Wire::Chat, syntax), "has no Responses API, so Chat Completions is tried."))
            }
            _ if sends_tools
                && self.settings.syntax.or(self.endpoint.provider.syntax).is_none()
                && cause.refuses_tools() =>
            {
                Some((
                    (wire, Syntax::Xml),
                    "takes no native tool calls, so it is asked to write them as text.",
                ))
            }
            _ => None,
        }
    }

    fn watch_for_cut(&self, measure: Measure, observer: Observer<'_>) {
        let before = self.learned().last.replace(measure);
        // Hosted providers refuse a prompt that is too long.
        if self.endpoint.provider.syntax != Some(Syntax::Native) && measure.seems_cut(before) {
            let notice = format!(
                "{} seems to have cut the prompt: it counted only {} tokens. Give the server a larger window, or \
                 set `context_tokens` to the one that it has.",
                self.name, measure.tokens
            );
            self.say_once("cut", &notice, observer);
        }
    }

    async fn attempt(
        &self,
        (wire, syntax): (Wire, Syntax),
        request: Request<'_>,
        observer: Observer<'_>,
    ) -> Result<Response, Error> {
        let to = Addressee {
            wire,
            model: &self.model,
            origin: &self.origin,
            max_output_tokens: self.settings.max_output_tokens.map(NonZeroU32::get),
            temperature: self.settings.temperature,
            reasoning: self.settings.reasoning,
            context_tokens: self.window(),
            sees_images: self.sees_images(),
            syntax,
            quirks: self.endpoint.provider.quirks.unwrap_or_default(),
        };
        let body = to.encode(request)?;
        tracing::debug!("sending {} bytes to {}", body.len(), self.endpoint.address);
        let send = async {
            let route = format!("{}{}", self.endpoint.prefix(wire).await?, wire.route(&self.model));
            self.endpoint.send(&route, &self.model, Some(body)).await
        };

        let mut heard = Instant::now();
        let mut response = self.patiently(heard, observer, send).await??;
        let mut reading = Reading::new(&to, request);
        while !reading.over {
            let before = reading.gathered();
            let chunk = if before.stop.is_some() {
                // The reply is whole. Only its usage is still to come, and that may be lost.
                timeout_at(heard + USAGE_WAIT, response.chunk()).await.ok().and_then(Result::ok).flatten()
            } else {
                let chunk = self.patiently(heard, observer, response.chunk()).await?;
                chunk.map_err(|error| Error::Cut(Some(error.without_url())))?
            };
            let Some(chunk) = chunk else { break };
            reading.feed(&chunk, observer)?;
            // Keep-alives and empty events do not count, or they could make a wait endless.
            if reading.gathered() != before {
                heard = Instant::now();
            }
        }
        drop(timeout(DRAIN, response.chunk()).await);
        let Gathered { text_bytes, call_bytes, .. } = reading.gathered();
        let mut response = reading.finish(observer)?;
        if response.stop == Stop::Dropped {
            // Most providers count only at the end, which has not come.
            let usage = &mut response.usage;
            usage.input = if usage.input == 0 { self.guess_input(request) } else { usage.input };
            usage.output = usage.output.max((text_bytes.max(call_bytes) as u64).div_ceil(TOKEN_BYTES));
        }
        Ok(response)
    }

    /// From the last request that was counted, if this one extends it.
    fn guess_input(&self, request: Request<'_>) -> u64 {
        let bytes = Measure::of(request, 0).bytes;
        match self.learned().last.filter(|last| last.tokens > 0 && last.bytes <= bytes) {
            Some(last) => last.tokens.saturating_add((bytes - last.bytes) / TOKEN_BYTES),
            None => (bytes + serde_json::json!(request.tools).to_string().len() as u64) / TOKEN_BYTES,
        }
    }

    /// Waits for as long as the model may be silent after `heard`, and says so meanwhile.
    async fn patiently<T>(
        &self,
        heard: Instant,
        observer: Observer<'_>,
        work: impl Future<Output = T>,
    ) -> Result<T, Error> {
        // A model on a CPU can take many minutes over a long prompt.
        let default = if self.endpoint.address.is_local() { 1800 } else { 600 };
        let (limit, mut work) = (
            Duration::from_secs(self.settings.timeout_s.map_or(default, NonZeroU32::get).into()),
            pin!(work),
        );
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
