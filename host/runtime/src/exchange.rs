//! One HTTP request and its response, for any door: `palisade:http`, WASI, or the credential proxy.
//! It is judged, given its secrets, and sent only to addresses that have been judged too.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use http::header::{self, HeaderMap, HeaderValue};
use palisade_http::Tls;
use palisade_policy::{Action, Host, Sent};
use palisade_sandbox::{Judge, MAX_BODY_BYTES, Refusal, Route};
use reqwest::{Client, Url};

use crate::bindings::{Error, ErrorKind, blocking};
use crate::gate::Gate;
use crate::scrub::Scrubber;
use crate::{Terms, causes};

pub(crate) type Request = http::Request<Vec<u8>>;
pub(crate) type Response = http::Response<Vec<u8>>;

pub(crate) const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_URL_BYTES: usize = 16 << 10;
const MAX_METHOD_BYTES: usize = 20;
const MAX_CLIENTS: usize = 32;
/// These are about one connection, or make a server do other than what was judged. With no
/// `Accept-Encoding`, a response is plain enough to be scrubbed.
const WITHHELD: [&str; 14] = [
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
];

/// What outlasts a call.
#[derive(Default)]
pub(crate) struct Traffic {
    /// A client goes only where its route leads, so its connections can be shared.
    clients: Mutex<HashMap<(bool, Host, Route, Tls), Client>>,
    /// By secret: when its minute began, and the requests through the credential proxy since.
    rates: Mutex<BTreeMap<String, (Instant, u32)>>,
}

impl Traffic {
    fn client(&self, key: (bool, Host, Route, Tls)) -> Result<Client, palisade_http::Error> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&key) {
            return Ok(client.clone());
        }
        let (secure, host, Route { addresses, via }, tls) = &key;
        let client = palisade_http::routed(*secure, (host.name(), addresses), via.clone(), tls)?;
        if clients.len() >= MAX_CLIENTS {
            clients.clear();
        }
        Ok(clients.entry(key).or_insert(client).clone())
    }

    fn admits(&self, terms: &Terms) -> bool {
        let mut rates = self.rates.lock().unwrap_or_else(PoisonError::into_inner);
        rates.retain(|_, (since, _)| since.elapsed() < Duration::from_secs(60));
        let (_, count) = rates.entry(terms.name.clone()).or_insert((Instant::now(), 0));
        *count = count.saturating_add(1);
        *count <= terms.per_minute
    }
}

/// Whose request it is, which says what secrets it gets.
#[derive(Clone, Copy)]
pub(crate) enum Sender<'a> {
    /// All of the plugin's for that origin.
    Plugin,
    /// None.
    Redirect,
    /// This one.
    Command(&'a Terms),
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

pub(crate) fn too_large() -> Error {
    Error::new(ErrorKind::Limit, format!("A body has at most {} MiB.", MAX_BODY_BYTES >> 20))
}

fn withhold(headers: &mut HeaderMap) {
    WITHHELD.into_iter().for_each(|name| drop(headers.remove(name)));
}

pub(crate) fn parse(url: &str) -> Result<Url, Error> {
    if url.len() > MAX_URL_BYTES {
        return Err(Error::new(ErrorKind::Limit, format!("An address has at most {MAX_URL_BYTES} bytes.")));
    }
    let plain = || {
        let mut url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        // It is judged with no final dot, and the client would look any other spelling up anew.
        let name = url.host_str()?.trim_end_matches('.').to_owned();
        url.set_host(Some(&name)).ok()?;
        (url.username().is_empty() && url.password().is_none()).then_some(url)
    };
    plain().ok_or_else(|| invalid(format!("{url:.200} is not an http or https address with no login in it.")))
}

pub(crate) fn host_of(url: &Url) -> Result<Host, Error> {
    // The client would look a name with a final dot up anew.
    let name = url.host_str().filter(|name| !name.ends_with('.'));
    name.and_then(|name| Host::parse(name, url.port_or_known_default()))
        .ok_or_else(|| invalid(format!("{} has no usable host.", url.origin().ascii_serialization())))
}

impl Gate {
    /// Has the host and its addresses judged.
    pub(crate) async fn route(&self, host: &Host, secure: bool, judge: &impl Judge) -> Result<Route, Error> {
        let upstream = Arc::clone(&self.scope()?.surroundings.upstream);
        upstream.route(host, secure, judge).await.map_err(|Refusal(status, reason)| {
            Error::new(if status == 403 { ErrorKind::Denied } else { ErrorKind::Failed }, reason)
        })
    }

    /// Has the host and its addresses judged, and gives a client that goes only there.
    pub(crate) async fn client(&self, url: &Url, host: Host, judge: &impl Judge) -> Result<Client, Error> {
        let (surroundings, secure) = (Arc::clone(&self.scope()?.surroundings), url.scheme() == "https");
        let (route, tls) = (self.route(&host, secure, judge).await?, self.tls(&host).await?);
        let client = blocking(move || surroundings.traffic.client((secure, host, route, tls))).await?;
        client.map_err(|error| Error::failed(&error))
    }

    /// The request's own address is not looked at.
    pub(crate) async fn exchange(
        &self,
        url: &Url,
        mut request: Request,
        sender: Sender<'_>,
        timeout: Duration,
    ) -> Result<Response, Error> {
        let scope = self.scope()?;
        let surroundings = &scope.surroundings;
        let host = host_of(url)?;
        let method = request.method().as_str().to_owned();
        // One would open a tunnel, and the other echo the secrets.
        if method.len() > MAX_METHOD_BYTES
            || method.bytes().any(|byte| byte.is_ascii_lowercase())
            || method == "CONNECT"
            || method == "TRACE"
        {
            return Err(invalid(format!("{method:.20} cannot be sent. Use a method such as GET or POST.")));
        }
        let wanted = |terms: &&Terms| match sender {
            Sender::Plugin => self.authority.grant.secrets.contains(&terms.name),
            Sender::Redirect => false,
            Sender::Command(named) => named.name == terms.name,
        };
        let secrets =
            surroundings.vault.terms().iter().filter(wanted).filter(|terms| terms.cover(url.scheme(), &host));
        let secrets = secrets.map(|terms| terms.name.clone()).collect();
        let redirected = matches!(sender, Sender::Redirect);
        let sent = Sent { method, host, path: url.path().to_owned(), secrets, redirected };
        let by_command = matches!(sender, Sender::Command(_));
        self.permit(if by_command { Action::Proxied(&sent) } else { Action::Request(&sent) }).await?;

        let Sent { host, secrets, .. } = sent;
        let client = self.client(url, host.clone(), self).await?;
        withhold(request.headers_mut());
        *request.uri_mut() =
            url.as_str().parse().map_err(|error| invalid(format!("{error} in the address.")))?;
        let shared = Arc::clone(surroundings);
        let request = blocking(move || shared.vault.place(&secrets, &mut request).map(|()| request)).await?;
        let request = request.map_err(|cause| Error::new(ErrorKind::Unauthenticated, cause))?;

        let failed = |error: reqwest::Error| {
            let kind = if error.is_timeout() { ErrorKind::TimedOut } else { ErrorKind::Failed };
            // The address can hold a secret by now.
            Error::new(kind, format!("{host}: {}", causes(&error.without_url())))
        };
        let mut request = reqwest::Request::try_from(request).map_err(failed)?;
        *request.timeout_mut() = Some(timeout);
        let (mut answer, mut body) = (client.execute(request).await.map_err(failed)?, Vec::new());
        scope.hear(host.to_string());
        while let Some(chunk) = answer.chunk().await.map_err(failed)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BODY_BYTES {
                return Err(too_large());
            }
        }

        let scrubber = Scrubber::new(surroundings.vault.known());
        let mut response = Response::new(scrubber.bytes(body));
        *response.status_mut() = answer.status();
        for (name, value) in answer.headers() {
            if let Ok(value) = HeaderValue::from_bytes(&scrubber.bytes(value.as_bytes().to_vec())) {
                response.headers_mut().append(name, value);
            }
        }
        // Only an answer with no body, as to a HEAD, keeps the length that it states.
        let length = match response.body().len() {
            0 => response.headers().get(header::CONTENT_LENGTH).cloned(),
            length => Some(length.into()),
        };
        withhold(response.headers_mut());
        response.headers_mut().extend(length.map(|length| (header::CONTENT_LENGTH, length)));
        Ok(response)
    }

    /// A command's request to the credential proxy.
    pub(crate) async fn proxy(
        &self,
        secret: &str,
        path: &str,
        request: Request,
    ) -> Result<Response, Refusal> {
        let send = async {
            let surroundings = Arc::clone(&self.scope()?.surroundings);
            let mut offered = surroundings.vault.terms().iter().filter(|terms| terms.variable.is_some());
            let terms = offered.find(|terms| terms.name == secret);
            let terms = terms.ok_or_else(|| Error::new(ErrorKind::Denied, "commands have no such secret"))?;
            if !surroundings.traffic.admits(terms) {
                let message =
                    format!("`{secret}` can be used {} times a minute (`per_minute`)", terms.per_minute);
                return Err(Error::new(ErrorKind::RateLimited, message));
            }
            let url = parse(&format!("{}{path}", terms.origin))?;
            self.exchange(&url, request, Sender::Command(terms), TIMEOUT).await
        };
        send.await.map_err(|Error { kind, message, .. }| match kind {
            ErrorKind::Denied => Refusal(403, self.refuse(message)),
            ErrorKind::RateLimited => Refusal(429, self.refuse(message)),
            ErrorKind::Unauthenticated => Refusal(502, self.refuse(message)),
            _ => Refusal(502, message),
        })
    }
}
