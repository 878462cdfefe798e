//! What the server says to the editor, and asks of it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use gen_lsp_types::MessageType;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::transport;

/// An editor can ask its user before it applies an edit.
const PATIENCE: Duration = Duration::from_secs(120);
const MAX_MESSAGE_BYTES: usize = 8 << 10;
const MAX_REMEMBERED: usize = 256;

/// Why a request has failed.
pub(crate) struct Fault(pub(crate) ErrorCode, pub(crate) String);

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self(ErrorCode::RequestFailed, cause)
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self(ErrorCode::InvalidParams, format!("The parameters do not fit: {error}."))
    }
}

/// What the editor has declared.
pub(crate) struct Abilities {
    pub(crate) action_literals: bool,
    pub(crate) versioned_edits: bool,
    pub(crate) documents: bool,
    pub(crate) progress: bool,
}

pub(crate) struct Editor {
    pub(crate) can: Abilities,
    count: Cell<i32>,
    asked: RefCell<HashMap<RequestId, oneshot::Sender<Response>>>,
    said: RefCell<BTreeSet<String>>,
}

/// Editors in terminals print messages as they are.
pub(crate) fn printable(text: &str) -> String {
    text.chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t').collect()
}

/// An editor that has gone has closed the input too, which ends the server.
fn send(message: impl Into<Message>) {
    transport::write(message).unwrap_or_else(|error| tracing::warn!("cannot reach the editor: {error}"));
}

impl Editor {
    pub(crate) fn new(can: Abilities) -> Self {
        Self { can, count: Cell::default(), asked: RefCell::default(), said: RefCell::default() }
    }

    pub(crate) fn answer(&self, id: RequestId, answer: Result<Value, Fault>) {
        send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(Fault(code, cause)) => Response::new_err(id, code as i32, printable(&cause)),
        });
    }

    pub(crate) fn notify(&self, method: &str, params: Value) {
        send(Notification::new(method.to_owned(), params));
    }

    /// One of type `Log` goes to the editor's log, and any other to its user.
    pub(crate) fn tell(&self, kind: MessageType, text: &str) {
        let method = if kind == MessageType::Log { "window/logMessage" } else { "window/showMessage" };
        let (shown, rest) = text.split_at(text.floor_char_boundary(MAX_MESSAGE_BYTES));
        let message = format!("Palisade: {}{}", printable(shown), if rest.is_empty() { "" } else { "…" });
        self.notify(method, json!({"type": kind, "message": message}));
    }

    /// For what would otherwise be said at each keystroke.
    pub(crate) fn tell_once(&self, kind: MessageType, text: &str) {
        let mut said = self.said.borrow_mut();
        if said.insert(text.to_owned()) {
            self.tell(kind, text);
        }
        if said.len() > MAX_REMEMBERED {
            said.clear();
        }
    }

    pub(crate) async fn ask(&self, method: &str, params: Value) -> Result<Value, String> {
        let (id, (sender, answer)) = (self.count.get().wrapping_add(1), oneshot::channel());
        self.count.set(id);
        self.asked.borrow_mut().retain(|_, asker| !asker.is_closed());
        self.asked.borrow_mut().insert(id.into(), sender);
        send(Request::new(id.into(), method.to_owned(), params));
        let answer = tokio::time::timeout(PATIENCE, answer).await.ok().and_then(Result::ok);
        answer.ok_or("it did not answer")?.response_result.map_err(|error| error.message)
    }

    /// Whoever has stopped waiting has no use for the answer.
    pub(crate) fn hear(&self, response: Response) {
        if let Some(asker) = self.asked.borrow_mut().remove(&response.id) {
            drop(asker.send(response));
        }
    }
}
