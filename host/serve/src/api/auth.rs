//! Health, and logging in and out.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use jiff::Timestamp;
use palisade_drive::Role;
use palisade_listen::Peer;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::guard::{Body, Caller, Origin};
use crate::error::{Error, Result, blocking};
use crate::{Server, User};

pub(super) fn public_routes() -> Routes {
    Routes::new().routes(routes!(health)).routes(routes!(log_in))
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(log_out)).routes(routes!(who_am_i))
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
    /// Palisade's.
    version: &'static str,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Credential {
    /// The owner's, a user's, or the ticket that `--open` passes.
    token: String,
}

#[derive(Serialize, ToSchema)]
struct Login {
    /// It also ends with the server, and with the token that it was made with.
    token: String,
    expires: Timestamp,
    user: Me,
}

#[derive(Serialize, ToSchema)]
struct Me {
    name: String,
    owner: bool,
    roles: Vec<Role>,
    /// The workspace.
    folder: String,
}

fn me(server: &Server, user: User) -> Me {
    let folder = server.setup.folder.display().to_string();
    Me { owner: user.is_owner(), name: user.name, roles: user.roles.into_iter().collect(), folder }
}

/// Say that the server is up
#[utoipa::path(get, path = "/api/health", security(()), responses((status = 200, body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

/// Exchange a token for one that a browser can keep
#[utoipa::path(post, path = "/api/auth/login", security(()), request_body = Credential, responses((status = 200, body = Login)))]
async fn log_in(
    State(server): State<Arc<Server>>,
    Extension(peer): Extension<Peer>,
    Body(Credential { token }): Body<Credential>,
) -> Result<Json<Login>> {
    let (origin, known) = (Origin("POST /api/auth/login".to_owned(), peer), Arc::clone(&server));
    let (user, parent) = match blocking(move || known.logins.redeem(token.trim())).await {
        Err(Error::Unauthenticated) => return Err(origin.turn_away(&server, true).await),
        found => found?,
    };
    server.record(origin.record(Some(&user), json!({}), None)).await?;
    let (token, expires) = server.logins.begin(parent)?;
    Ok(Json(Login { token, expires, user: me(&server, user) }))
}

/// End this login
#[utoipa::path(post, path = "/api/auth/logout", responses((status = 204)))]
async fn log_out(caller: Caller) -> Result<StatusCode> {
    caller.audit(json!({})).await?;
    match caller.server.logins.end(&caller.digest) {
        true => Ok(StatusCode::NO_CONTENT),
        false => Err(Error::Invalid(
            "that token is no login's; `palisade serve user remove` ends a user's".to_owned(),
        )),
    }
}

/// Say whose the token is
#[utoipa::path(get, path = "/api/auth/me", responses((status = 200, body = Me)))]
async fn who_am_i(caller: Caller) -> Json<Me> {
    Json(me(&caller.server, caller.user))
}
