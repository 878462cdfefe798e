//! `/api/computer`: the screen, the mouse and the keyboard, through the desktop's plugin and the gate.
//!
//! A request from somebody with the `desktop` role is its own approval. Coordinates are the screen's own pixels.

use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use palisade_drive::{Finished, Role};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::command::failure;
use super::guard::{Body, Caller};
use crate::error::{Error, Result, blocking};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_screenshot, take_screenshot))
        .routes(routes!(move_mouse))
        .routes(routes!(click_mouse))
        .routes(routes!(type_text))
        .routes(routes!(press_keys))
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Screenshot {
    /// `image/png`.
    media_type: String,
    /// In base64.
    data: String,
    width: u32,
    height: u32,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ScreenArea {
    /// The `x`, `y`, width and height of a part of the screen, in place of all of it.
    #[schema(value_type = Option<Vec<u32>>, min_items = 4, max_items = 4)]
    area: Option<[u32; 4]>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct MouseMove {
    x: u32,
    y: u32,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct MouseClick {
    x: u32,
    y: u32,
    /// `left`, which is the default, `middle` or `right`.
    button: Option<String>,
    /// 2 for a double click, and 3 for a triple.
    count: Option<u8>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TypedText {
    /// Up to 2,000 characters. A line feed presses Enter.
    text: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PressedKeys {
    /// Such as `enter` or `ctrl+shift+t`, or up to 32 of those with spaces between.
    keys: String,
}

/// A caller who has the role, which is checked before the body is read.
struct Operator(Caller);

impl<S: Sync> FromRequestParts<S> for Operator {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, state).await?;
        caller.user.needs(&[Role::Desktop].into()).map(|()| Self(caller))
    }
}

impl Operator {
    /// Returns what the command has printed.
    async fn desktop(&self, tool: &str, arguments: Value) -> Result<String> {
        self.0.audit(json!({})).await?;
        match self.0.server.attempt(&["desktop"], &[], &json!([tool, arguments]).to_string()).await? {
            Finished { status: Some(0), stdout, .. } => Ok(stdout),
            failed => Err(failure(failed)),
        }
    }

    async fn give(&self, tool: &str, arguments: Value) -> Result<StatusCode> {
        self.desktop(tool, arguments).await.map(|_| StatusCode::NO_CONTENT)
    }
}

/// Take a screenshot, at its full size. This and the other routes here take the `desktop` role
#[utoipa::path(get, path = "/api/computer/screenshot", responses((status = 200, body = Screenshot)))]
async fn get_screenshot(caller: Operator) -> Result<Json<Screenshot>> {
    take_screenshot(caller, Body(ScreenArea { area: None })).await
}

/// Take a screenshot, of all or a part of the screen
#[utoipa::path(post, path = "/api/computer/screenshot", request_body = ScreenArea, responses((status = 200, body = Screenshot)))]
async fn take_screenshot(
    caller: Operator,
    Body(ScreenArea { area }): Body<ScreenArea>,
) -> Result<Json<Screenshot>> {
    let printed = caller.desktop("screenshot", json!({"area": area, "unscaled": true})).await?;
    blocking(move || Ok(Json(serde_json::from_str(&printed)?))).await
}

/// Move the mouse
#[utoipa::path(post, path = "/api/computer/mouse/move", request_body = MouseMove, responses((status = 204)))]
async fn move_mouse(caller: Operator, Body(MouseMove { x, y }): Body<MouseMove>) -> Result<StatusCode> {
    caller.give("move", json!({"x": x, "y": y, "unscaled": true})).await
}

/// Click the mouse
#[utoipa::path(post, path = "/api/computer/mouse/click", request_body = MouseClick, responses((status = 204)))]
async fn click_mouse(caller: Operator, Body(click): Body<MouseClick>) -> Result<StatusCode> {
    let MouseClick { x, y, button, count } = click;
    caller.give("click", json!({"x": x, "y": y, "button": button, "count": count, "unscaled": true})).await
}

/// Type text in the window that has the focus
#[utoipa::path(post, path = "/api/computer/keyboard/type", request_body = TypedText, responses((status = 204)))]
async fn type_text(caller: Operator, Body(TypedText { text }): Body<TypedText>) -> Result<StatusCode> {
    caller.give("type", json!({"text": text})).await
}

/// Press keys in the window that has the focus
#[utoipa::path(post, path = "/api/computer/keyboard/press", request_body = PressedKeys, responses((status = 204)))]
async fn press_keys(caller: Operator, Body(PressedKeys { keys }): Body<PressedKeys>) -> Result<StatusCode> {
    caller.give("press", json!({"keys": keys})).await
}
