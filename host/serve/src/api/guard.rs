//! What every request passes: its token, the limits and the audit log.

use std::sync::Arc;

use axum::Extension;
use axum::body::{Bytes, to_bytes};
use axum::extract::{FromRequest, FromRequestParts, Request, State};
use axum::http::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use palisade_listen::{Peer, Problem, limit_body, token};
use palisade_store::Digest;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::{Error, Result, blocking};
use crate::server::DOOR;
use crate::{Server, User};

const MAX_PUBLIC_BYTES: usize = 4 << 10;
const MAX_BODY_BYTES: usize = 4 << 20;
/// With images, or a recording.
const MAX_MESSAGE_BYTES: usize = 32 << 20;

/// Who asks for what.
#[derive(Clone)]
pub(super) struct Caller {
    pub(super) server: Arc<Server>,
    pub(super) user: User,
    /// That of their token.
    pub(super) digest: Digest,
    pub(super) origin: Origin,
}

/// A request's method and path, and where it is from.
#[derive(Clone)]
pub(super) struct Origin(pub(super) String, pub(super) Peer);

impl Origin {
    fn of(request: &Request, peer: Peer) -> Self {
        Self(format!("{} {:.300}", request.method(), request.uri().path()), peer)
    }

    /// No body is in it, as one can hold a secret. `details` are added to its action.
    pub(super) fn record(&self, user: Option<&User>, mut details: Value, refusal: Option<&Error>) -> Value {
        details["request"] = self.0.as_str().into();
        let (user, from) = (user.map(|user| &user.name), self.1.to_string());
        let mut record = json!({"tool": DOOR, "user": user, "from": from, "action": details, "allowed": refusal.is_none()});
        if let Some(refusal) = refusal {
            record["reason"] = refusal.to_string().into();
        }
        record
    }

    /// Audits a token that does not count. The allowance keeps a stranger from filling the disk.
    pub(super) async fn turn_away(&self, server: &Arc<Server>, has_token: bool) -> Error {
        match server.failures.admit((self.1, has_token)) {
            Ok(()) => {
                let recorded =
                    server.record(self.record(None, json!({}), Some(&Error::Unauthenticated))).await;
                recorded.err().unwrap_or(Error::Unauthenticated)
            }
            Err(problem) if has_token => problem.into(),
            Err(_) => Error::Unauthenticated,
        }
    }
}

impl Caller {
    /// Call it once the request has been found allowed, and before it has any effect.
    pub(super) async fn audit(&self, details: Value) -> Result<()> {
        self.server.record(self.origin.record(Some(&self.user), details, None)).await
    }

    /// Runs something that blocks, with the server and the user.
    pub(super) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Server, &User) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (server, user) = (Arc::clone(&self.server), self.user.clone());
        blocking(move || work(&server, &user)).await
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().cloned().ok_or(Error::Unauthenticated)
    }
}

/// A caller who is the owner. If the request changes anything, it has been audited.
pub(super) struct Owner(pub(super) Caller);

impl<S: Sync> FromRequestParts<S> for Owner {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, state).await?;
        if !caller.user.is_owner() {
            return Err(Error::Forbidden("only the owner can do that".to_owned()));
        } else if !parts.method.is_safe() {
            caller.audit(json!({})).await?;
        }
        Ok(Self(caller))
    }
}

/// A JSON body. None is taken for `{}`.
pub(super) struct Body<T>(pub(super) T);

impl<S: Send + Sync, T: DeserializeOwned + Send + 'static> FromRequest<S> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let bytes =
            Bytes::from_request(request, state).await.map_err(|cause| Error::Invalid(cause.body_text()))?;
        blocking(move || {
            let (text, false) = encoding_rs::UTF_8.decode_with_bom_removal(&bytes) else {
                return Err(Error::Invalid("the body is not valid: it must be UTF-8".to_owned()));
            };
            let parsed = serde_json::from_str(if text.is_empty() { "{}" } else { &text });
            parsed
                .map(Self)
                .map_err(|error| Error::Invalid(format!("the body is not valid: {:.500}", error.to_string())))
        })
        .await
    }
}

pub(super) async fn admit_anybody(
    State(server): State<Arc<Server>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response> {
    server.requests.admit(peer)?;
    Ok(limit_body(State(MAX_PUBLIC_BYTES), request, next).await?)
}

pub(super) async fn admit_user(
    State(server): State<Arc<Server>>,
    Extension(peer): Extension<Peer>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let origin = Origin::of(&request, peer);
    let Some(digest) = token::bearer(request.headers()).map(token::digest) else {
        return Err(origin.turn_away(&server, false).await);
    };
    let (asked, known) = (digest.clone(), Arc::clone(&server));
    let user = match blocking(move || known.logins.identify(&asked)).await {
        Err(Error::Unauthenticated) => return Err(origin.turn_away(&server, true).await),
        user => user?,
    };
    server.requests.admit(&user.name)?;
    let path = request.uri().path();
    let is_recording = path.starts_with("/api/recognize");
    let most = if is_recording || path.ends_with("/messages") { MAX_MESSAGE_BYTES } else { MAX_BODY_BYTES };
    // A transcription changes nothing, and so ends when its client hangs up.
    let changes = request.method() != Method::GET && !is_recording;
    request.extensions_mut().insert(Caller {
        server: Arc::clone(&server),
        user: user.clone(),
        digest,
        origin: origin.clone(),
    });
    let serve = async move {
        let response = limit_body(State(most), request, next).await?;
        match response.extensions().get() {
            Some(refusal @ Error::Forbidden(_)) => {
                server.record(origin.record(Some(&user), json!({}), Some(refusal))).await?
            }
            Some(refusal @ Error::NotFound(_)) if !user.is_owner() => {
                server.record(origin.record(Some(&user), json!({}), Some(refusal))).await?;
            }
            _ => {}
        }
        Ok(response)
    };
    // A client that hangs up must not leave a change half made.
    if changes { tokio::spawn(serve).await? } else { serve.await }
}

/// Gives the router's own refusals the shape of all others, and every response its headers.
pub(super) async fn finish(mut response: Response) -> Response {
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if response.status().is_client_error() && !is_json {
        let (head, body) = response.into_parts();
        let said = to_bytes(body, MAX_BODY_BYTES).await.unwrap_or_default();
        let (code, message) = match head.status {
            StatusCode::NOT_FOUND => {
                ("not_found", "there is no such route; /api/openapi.json lists them".into())
            }
            StatusCode::METHOD_NOT_ALLOWED => ("invalid", "the route does not take that method".into()),
            _ => ("invalid", String::from_utf8_lossy(&said)),
        };
        response = Problem::new(head.status, code, message).into_response();
        response.headers_mut().extend(head.headers.get(ALLOW).map(|methods| (ALLOW, methods.clone())));
    }
    let headers = response.headers_mut();
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    for (name, value) in [
        ("content-security-policy", palisade_console::CONTENT_SECURITY_POLICY),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}
