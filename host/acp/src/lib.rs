//! The Agent Client Protocol, for editors.
//!
//! Each session is a process of its own, from `palisade-drive`, which holds the policy. This crate only turns an
//! editor's requests into orders, and a session's reports into updates.

mod calls;
mod content;
mod lines;
mod options;
mod permission;
mod plan;
mod requests;
mod scribe;
mod session;
mod stored;

use std::sync::Arc;

use agent_client_protocol::v1::schema::{CancelNotification, ClientRequest};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Agent, Client, Error, ErrorCode, on_receive_notification, on_receive_request};
use palisade_drive::Driver;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use requests::Sessions;

/// The way to the editor.
type Link = ConnectionTo<Client>;

/// What an editor's sessions are made with.
#[derive(Clone, Debug)]
pub struct Door {
    /// Starts each.
    pub driver: Driver,
    /// Spells out the characters that could hide a part of a command from the user who approves it.
    pub spelled: fn(&str) -> String,
}

impl Door {
    /// Speaks on the standard streams until the input ends or `stop` is set, and then closes every session.
    pub async fn serve(self, stop: CancellationToken) -> Result<(), Error> {
        let sessions = Arc::new(Sessions::new(self));
        let (asked, told) = (Arc::clone(&sessions), Arc::clone(&sessions));
        let connection = Agent
            .v1()
            .name("palisade")
            .on_receive_request(
                async move |request: ClientRequest, responder, link| {
                    asked.take(request, responder, link);
                    Ok(())
                },
                on_receive_request!(),
            )
            .on_receive_notification(
                async move |cancel: CancelNotification, _| {
                    told.cancel(&cancel.session_id);
                    Ok(())
                },
                on_receive_notification!(),
            )
            .connect_to(lines::standard());
        let served = stop.run_until_cancelled(connection).await;
        sessions.close_all().await;
        served.unwrap_or(Ok(()))
    }
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorCode::INVALID_PARAMS, cause)
}

fn failed(cause: impl Into<String>) -> Error {
    Error::new(ErrorCode::INTERNAL_ERROR, cause)
}

/// Editors show the message, so it holds the whole cause.
fn relayed(error: palisade_drive::Error) -> Error {
    match error {
        palisade_drive::Error::Refused(cause) => invalid(cause),
        error => failed(palisade_runtime::causes(&error)),
    }
}

fn respond(responder: Responder, outcome: Result<impl Serialize, Error>) {
    let outcome = outcome.and_then(|answer| Ok(serde_json::to_value(answer)?));
    if let Err(error) = responder.respond_with_result(outcome) {
        tracing::debug!("the editor has gone before its answer: {error}");
    }
}
