//! The routes, and the OpenAPI document that is made from them.

mod approvals;
mod audit;
mod auth;
mod automations;
mod command;
mod computer;
mod console;
mod costs;
mod guard;
mod messages;
mod packages;
mod recognize;
mod sessions;
mod settings;
mod stream;
mod tasks;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{from_fn_with_state, map_response};
use axum::routing::get;
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;

use crate::Server;
use crate::error::Result;
pub(crate) use stream::Streams;

type Routes = OpenApiRouter<Arc<Server>>;

pub(crate) fn router(server: &Arc<Server>) -> Result<Router> {
    let groups = [
        auth::routes(),
        sessions::routes(),
        messages::routes(),
        stream::routes(),
        approvals::routes(),
        tasks::routes(),
        costs::routes(),
        automations::routes(),
        packages::routes(),
        settings::routes(),
        audit::routes(),
        recognize::routes(),
        computer::routes(),
    ];
    let guarded = groups.into_iter().fold(Routes::new(), Routes::merge);
    let guarded = guarded.route_layer(from_fn_with_state(Arc::clone(server), guard::admit_user));
    let public =
        auth::public_routes().route_layer(from_fn_with_state(Arc::clone(server), guard::admit_anybody));
    let (api, document) = guarded.merge(public).split_for_parts();
    let document = axum::body::Bytes::from(completed(serde_json::to_value(document)?).to_string());
    let api =
        api.route("/api/openapi.json", get(async move || ([(CONTENT_TYPE, "application/json")], document)));
    let all =
        api.merge(console::routes()).layer(DefaultBodyLimit::disable()).layer(map_response(guard::finish));
    Ok(all.with_state(Arc::clone(server)))
}

/// Adds what holds for every route: its path's parameters, the token, and the shape of an error.
fn completed(mut document: Value) -> Value {
    let text = json!({"type": "string"});
    let parts = json!({"type": "object", "required": ["code", "message"], "properties": {"code": text, "message": text}});
    let failure = |description: &str| {
        let schema = json!({"$ref": "#/components/schemas/Problem"});
        json!({"description": description, "content": {"application/json": {"schema": schema}}})
    };
    document["info"] = json!({"title": "Palisade", "version": "1", "description": "One folder's sessions, tasks and settings."});
    document["security"] = json!([{"token": []}]);
    document["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    document["components"]["schemas"]["Problem"] =
        json!({"type": "object", "required": ["error"], "properties": {"error": parts}});
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        for operation in item.as_object_mut().into_iter().flat_map(|methods| methods.values_mut()) {
            for response in
                operation["responses"].as_object_mut().into_iter().flat_map(|all| all.values_mut())
            {
                response["description"] = "Done".into();
            }
            operation["responses"]["4XX"] = failure("Refused");
            operation["responses"]["5XX"] = failure("Failed");
        }
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let parameters = Vec::from_iter(
            names.map(|name| json!({"name": name, "in": "path", "required": true, "schema": text})),
        );
        if !parameters.is_empty() {
            item["parameters"] = parameters.into();
        }
    }
    document
}
