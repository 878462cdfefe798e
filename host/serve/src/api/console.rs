//! The console's files. They hold nothing of any user's, and so need no token.

use std::sync::Arc;

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::get;
use palisade_console::FILES;
use palisade_store::Digest;

use crate::Server;

pub(super) fn routes() -> Router<Arc<Server>> {
    let mut router = Router::new();
    for file in FILES {
        let tag = format!("\"{:.32}\"", Digest::of(file.bytes));
        let serve = get(async move |asked: HeaderMap| {
            let held = asked.get(IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
            let is_held = held.is_some_and(|tags| tags.contains(&tag));
            let headers = [(ETAG, tag), (CACHE_CONTROL, "no-cache".to_owned())];
            match is_held {
                true => (StatusCode::NOT_MODIFIED, headers).into_response(),
                false => (headers, [(CONTENT_TYPE, file.media_type)], file.bytes).into_response(),
            }
        });
        if file.path == "/index.html" {
            router = router.route("/", serve.clone());
        }
        router = router.route(file.path, serve);
    }
    router
}
