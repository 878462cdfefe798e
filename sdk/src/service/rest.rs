//! Requests to a service's HTTP API. A read waits out a rate limit and is tried again, and a write is sent once.

use std::fmt::Display;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{Cause, Fault, Fields, announce, compact, one_line, required, unsure};
use crate::{Error, ErrorKind, Result, http, report, system};

const TRIES: u32 = 3;
/// For one request, over all its tries.
const MAX_WAIT_MS: u64 = 20_000;
const BACKOFF_MS: u64 = 400;
const TIMEOUT_MS: u32 = 30_000;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Text as one segment of a path, or one value in a query.
pub fn encoded(text: impl Display) -> String {
    utf8_percent_encode(&text.to_string(), RESERVED).to_string()
}

/// Like `format!`, with each argument escaped as one segment of a path. Name none inside the braces.
#[macro_export]
macro_rules! path {
    ($form:literal $(, $segment:expr)* $(,)?) => {
        format!(concat!($form) $(, $crate::service::encoded(&$segment))*)
    };
}

/// One service's conventions. Its address is the setting `address`. Fields can be added, so end with `..Api::new(title)`.
#[derive(Clone, Copy)]
pub struct Api {
    /// What people call the service.
    pub title: &'static str,
    /// What follows the address in every request, such as `/api/v4`.
    pub prefix: &'static str,
    /// Those of every request.
    pub headers: &'static [(&'static str, &'static str)],
    /// Whether a reply is a refusal, and which.
    pub fault: fn(&Reply) -> Option<Fault>,
    /// Whether a request only reads, by its method and its path after the prefix. Such a POST needs a read route too.
    pub reads: fn(&str, &str) -> bool,
}

impl Api {
    /// One that uses methods and statuses as HTTP means them.
    pub const fn new(title: &'static str) -> Self {
        let reads = |method: &str, _: &str| matches!(method, "GET" | "HEAD");
        Self { title, prefix: "", headers: &[], fault: Reply::fault, reads }
    }

    /// The path starts with `/`, and is escaped already, as by [`path!`](crate::path).
    pub fn request(&self, method: &str, path: &str) -> Request {
        let (address, query, headers, body, change) = Default::default();
        let (method, path, reads) = (method.to_owned(), path.to_owned(), (self.reads)(method, path));
        Request { api: *self, method, address, path, query, headers, body, reads, change, follows: false }
    }

    /// A GET.
    pub fn get(&self, path: &str) -> Request {
        self.request("GET", path)
    }

    /// A POST of JSON.
    pub fn post(&self, path: &str, body: Value) -> Request {
        self.request("POST", path).json(body)
    }
}

#[derive(Clone, Default)]
pub(super) enum Body {
    #[default]
    None,
    Json(Value),
    Bytes(Vec<u8>),
}

/// One request that is being set up.
#[derive(Clone)]
#[must_use]
pub struct Request {
    api: Api,
    method: String,
    address: Option<String>,
    path: String,
    /// Each `name=value`, escaped.
    pub(super) query: Vec<String>,
    headers: Vec<(String, String)>,
    pub(super) body: Body,
    reads: bool,
    change: Option<String>,
    follows: bool,
}

/// What a service has answered.
#[derive(Clone, Debug)]
pub struct Reply {
    /// Its HTTP status.
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// All of it.
    pub body: Vec<u8>,
}

impl Reply {
    /// By its name in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.trim())
    }

    /// Its body, as UTF-8.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// Its body. An empty one is null.
    pub fn json(&self) -> Result<Value> {
        serde_json::from_slice(if self.body.is_empty() { b"null" } else { &self.body }).map_err(|_| {
            let (start, command) = (one_line(&self.text(), 120), super::reconnect());
            let message = format!(
                "The answer is not JSON, so the address given to {command} may not be the API's: {start}"
            );
            Error::new(ErrorKind::Failed, message)
        })
    }

    /// By its status, with the message where most services put one.
    pub fn fault(&self) -> Option<Fault> {
        let (cause, body) = (Cause::of(self.status)?, self.json().unwrap_or_default());
        let places =
            ["/message", "/error/message", "/error_description", "/detail", "/description", "/error"];
        let said = places.into_iter().map(|place| body.text(place)).find(|said| !said.is_empty());
        let said = match (said, self.header("location")) {
            // A download's query is a credential for it.
            (_, Some(place)) => format!("it redirects to {}", place.split('?').next().unwrap_or_default()),
            (Some(said), _) => [said, body.text("/errors")].join(" "),
            (None, _) if body.is_null() => self.text(),
            (None, _) => compact(body).to_string(),
        };
        Some(cause.saying(format!("{} {said}", self.status)))
    }

    /// How long its headers say to wait.
    fn wait_ms(&self) -> Option<u64> {
        let names = ["retry-after", "x-ratelimit-reset", "ratelimit-reset", "x-sentry-rate-limit-reset"];
        let text = names.into_iter().find_map(|name| self.header(name))?;
        let until = |time: u64| time.saturating_sub(system::now_ms());
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let part = format!("{fraction:0<3.3}").parse::<u64>().unwrap_or_default();
        // Services give a delay, or a time in seconds or milliseconds.
        Some(match whole.parse::<u64>() {
            Ok(seconds @ ..1_000_000_000) => seconds * 1000 + part,
            Ok(seconds @ ..1_000_000_000_000) => until(seconds * 1000 + part),
            Ok(time) => until(time),
            Err(_) => {
                let time =
                    httpdate::parse_http_date(text).ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
                until(time.as_secs() * 1000)
            }
        })
    }
}

/// An address with no `.` or `..` in its path, which would lead elsewhere than the tool means.
fn checked(url: String) -> Result<String> {
    let path = url.split('?').next().unwrap_or_default().to_ascii_lowercase().replace("%2e", ".");
    let is_odd = |c: char| c == '#' || c == '\\' || c.is_control();
    if path.split('/').any(|segment| matches!(segment.trim(), "." | "..")) || url.contains(is_odd) {
        return Err(Error::invalid("A name cannot be `.` or `..`, and a path cannot hold `#` or `\\`."));
    }
    Ok(url)
}

impl Request {
    /// Adds a parameter to the query.
    pub fn query(mut self, name: &str, value: impl Display) -> Self {
        self.query.push(format!("{}={}", encoded(name), encoded(value)));
        self
    }

    /// The same, if there is a value that is not empty.
    pub fn maybe(self, name: &str, value: Option<impl Display>) -> Self {
        match value.map(|value| value.to_string()).filter(|value| !value.is_empty()) {
            Some(value) => self.query(name, value),
            None => self,
        }
    }

    /// Sets a header, by its name in lower case, in place of the API's.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(own, _)| own != name);
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sets the body. The top object's nulls are left out, so that an `Option` can stand in `json!`.
    pub fn json(self, mut body: Value) -> Self {
        if let Value::Object(fields) = &mut body {
            fields.retain(|_, value| !value.is_null());
        }
        Self { body: Body::Json(body), ..self }.header("content-type", "application/json")
    }

    /// Sets a body of any type.
    pub fn bytes(self, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Body::Bytes(body.into()), ..self }.header("content-type", media_type)
    }

    /// Sends it to this address, in place of the setting and the prefix.
    pub fn at(self, address: &str) -> Self {
        Self { address: Some(address.to_owned()), ..self }
    }

    /// Says that it only reads, whatever its method.
    pub fn reads(self) -> Self {
        Self { reads: true, ..self }
    }

    /// Says that it writes, and what the user is to be shown first: a line on what is done to what, then all the content.
    pub fn change(self, change: impl Into<String>) -> Self {
        Self { reads: false, change: Some(change.into()), ..self }
    }

    /// Has the host follow redirects, with no credential, to the hosts that the form lists for them.
    pub fn follow(self) -> Self {
        Self { follows: true, ..self }
    }

    fn exchange(&self, url: &str) -> Result<Reply> {
        let request = http::Request::new(&self.method, url);
        let usual =
            self.api.headers.iter().filter(|(name, _)| self.headers.iter().all(|(own, _)| own != name));
        usual.for_each(|(name, value)| request.header(name, value));
        self.headers.iter().for_each(|(name, value)| request.header(name, value));
        match &self.body {
            Body::None => {}
            Body::Json(value) => request.body(value.to_string().as_bytes()),
            Body::Bytes(bytes) => request.body(bytes),
        }
        request.redirects(if self.follows { 5 } else { 0 });
        request.timeout_ms(TIMEOUT_MS);
        let response = request.send()?;
        Ok(Reply { status: response.status(), headers: response.headers(), body: response.read_all()? })
    }

    /// A refusal is an error.
    pub fn send(&self) -> Result<Reply> {
        let own = || Ok(required("address")? + self.api.prefix);
        let address = self.address.clone().map_or_else(own, Ok::<_, Error>)?;
        let mark = if self.query.is_empty() { "" } else { "?" };
        let mut url = checked(format!("{address}{}{mark}{}", self.path, self.query.join("&")))?;
        self.change.as_deref().map(announce).transpose()?;
        let (mut waited, mut tries) = (0, 0);
        loop {
            tries += 1;
            let (error, wait) = match self.exchange(&url) {
                Ok(reply) => {
                    // What has been renamed is found again, with the credential, which the host's redirects lack.
                    let moved = reply.header("location").filter(|_| (301..=308).contains(&reply.status));
                    let moved = moved
                        .filter(|to| to.strip_prefix(&address).is_some_and(|path| path.starts_with('/')));
                    if let Some(to) = moved.filter(|_| self.method == "GET" && self.reads && tries < TRIES) {
                        url = checked(to.to_owned())?;
                        continue;
                    }
                    let Some(mut fault) = (self.api.fault)(&reply) else { return Ok(reply) };
                    let wait = match &mut fault.cause {
                        Cause::Rate(wait) => {
                            *wait = wait.or(reply.wait_ms());
                            Some(wait.unwrap_or_default())
                        }
                        Cause::Busy => {
                            Some(reply.header("retry-after").and(reply.wait_ms()).unwrap_or_default())
                        }
                        _ => None,
                    };
                    let error = fault.error(self.api.title);
                    (if reply.status >= 500 { self.unsure(error) } else { error }, wait)
                }
                Err(error) if error.kind == ErrorKind::Failed => (self.unsure(error), Some(0)),
                Err(error) if error.kind == ErrorKind::TimedOut => (self.unsure(error), None),
                Err(error) => (error, None),
            };
            let wait =
                wait.filter(|_| self.reads && tries < TRIES).map(|wait| wait.max(BACKOFF_MS << (tries - 1)));
            let Some(wait) = wait.filter(|wait| *wait <= MAX_WAIT_MS - waited) else { return Err(error) };
            if error.kind == ErrorKind::RateLimited {
                report::progress(&format!(
                    "Waiting {} s for {}'s rate limit.\n",
                    wait.div_ceil(1000),
                    self.api.title
                ));
            }
            system::sleep_ms(wait as u32);
            waited += wait;
        }
    }

    fn unsure(&self, error: Error) -> Error {
        if self.reads { error } else { unsure(error) }
    }

    /// Sends it, and gives the answer's JSON.
    pub fn value(&self) -> Result<Value> {
        self.send()?.json()
    }
}
