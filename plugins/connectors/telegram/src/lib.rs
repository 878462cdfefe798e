//! Telegram, by its Bot API.

mod api;
mod general;
mod place;
mod reading;
mod writing;

use general::request;
use palisade_sdk::service::{Cause, Fields};
use palisade_sdk::{Result, plugin, tool};
use reading::{chat, updates};
use writing::{confirm, edit, react, send};

plugin!(name: "telegram", tools: [check, updates, chat, send, edit, react, confirm, request], capabilities: [
    http,
    service(form = include_str!("../form.toml")),
]);

/// Test the connection.
#[tool(read, external, unlisted)]
fn check() -> Result<String> {
    let me = api::result(api::read("getMe")).map_err(|error| match error.is(Cause::Missing) {
        // The token is in the path, so one of the wrong shape makes an unknown path.
        true => {
            Cause::Credential.saying("Not Found, so the token or the address is mistyped").error("Telegram")
        }
        false => error,
    })?;
    Ok(format!("Signed in as @{}.", me.line("/username")))
}
