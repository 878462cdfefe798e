//! The console's files. They hold nothing of any user's, and so need no token.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::header::{ACCEPT_LANGUAGE, CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use palisade_console::{FILES, Language, language_for, manifest, messages, page};
use palisade_store::Digest;

use crate::Server;

const HTML: &str = "text/html; charset=utf-8";

pub(super) fn routes() -> Router<Arc<Server>> {
    let mut router = Router::new()
        .route("/", negotiated(HTML, page))
        .route("/index.html", negotiated(HTML, page))
        .route("/manifest.webmanifest", negotiated("application/manifest+json", manifest));
    for file in FILES {
        let digest = Digest::of(file.bytes);
        let serve = async move |asked: HeaderMap| respond(&asked, &digest, file.media_type, file.bytes);
        router = router.route(file.path, get(serve));
    }
    for language in Language::all() {
        let serve = async move |asked: HeaderMap| {
            let text = messages(language);
            respond(&asked, &Digest::of(text.as_bytes()), "text/javascript; charset=utf-8", text)
        };
        router = router.route(&format!("/messages/{}.js", language.tag()), get(serve));
    }
    router
}

/// A file that is made in the language that suits the request.
fn negotiated(media_type: &'static str, make: fn(Language) -> String) -> MethodRouter<Arc<Server>> {
    get(async move |asked: HeaderMap| {
        let accepted = asked.get(ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
        let text = make(language_for(accepted.unwrap_or_default()));
        ([(VARY, "Accept-Language")], respond(&asked, &Digest::of(text.as_bytes()), media_type, text))
    })
}

fn respond(asked: &HeaderMap, digest: &Digest, media_type: &'static str, body: impl Into<Body>) -> Response {
    let tag = format!("\"{digest:.32}\"");
    let held = asked.get(IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    let is_held = held.is_some_and(|tags| tags.contains(&tag));
    let headers = [(ETAG, tag), (CACHE_CONTROL, "no-cache".to_owned())];
    match is_held {
        true => (StatusCode::NOT_MODIFIED, headers).into_response(),
        false => (headers, [(CONTENT_TYPE, media_type)], body.into()).into_response(),
    }
}
