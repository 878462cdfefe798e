//! One completion at a time: from the cache at once, or from the model once the typing pauses.

mod cache;
mod trim;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use gen_lsp_types::{CompletionItemKind, InsertTextMode, MessageType, TextDocumentPositionParams};
use lsp_server::{ErrorCode, RequestId};
use serde_json::{Value, json};
use tokio::task::AbortHandle;
use url::Url;

use crate::document::Document;
use crate::editor::Fault;
use crate::excerpt::Excerpt;
use crate::server::Server;
use crate::{Completing, Host};
use cache::Cache;

/// The bytes that are sent from before the cursor, and from after it. Together they fit a window of 4,096 tokens.
const BACK: usize = 6 << 10;
const AHEAD: usize = 2 << 10;
/// After so many failures in a row, the model is left alone for a while.
const FAILURES: u32 = 3;
const REST: Duration = Duration::from_secs(30);
const LABEL_CHARACTERS: usize = 80;

/// Where the editor shows a suggestion.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Inline,
    Menu,
}

/// The request that has no answer yet. An edit to its buffer ends it, so its offsets hold.
pub(crate) struct Pending {
    pub(crate) id: RequestId,
    pub(crate) uri: Url,
    task: AbortHandle,
}

pub(crate) struct Completer {
    settings: Option<Completing>,
    pending: RefCell<Option<Pending>>,
    cache: RefCell<Cache>,
    /// How many in a row, and when the last was.
    failures: Cell<Option<(u32, Instant)>>,
}

impl Completer {
    pub(crate) fn new(settings: Option<Completing>) -> Self {
        Self { settings, pending: RefCell::default(), cache: RefCell::default(), failures: Cell::default() }
    }
}

impl Form {
    fn answer(self, document: &Document, cursor: usize, text: &str) -> Value {
        let text = Some(text).filter(|text| !text.trim().is_empty());
        match self {
            Self::Inline => {
                let item = |text| json!({"insertText": text, "range": document.range(&(cursor..cursor))});
                json!({"items": Vec::from_iter(text.map(item))})
            }
            Self::Menu => {
                // Menus filter by the word at the cursor, so the item starts with it.
                let start = document.text()[..cursor].trim_end_matches(trim::is_word).len();
                let item = |text: &str| {
                    let whole = [&document.text()[start..cursor], text].concat();
                    let line = whole.trim_start().lines().next().unwrap_or_default();
                    json!({
                        "label": String::from_iter(line.chars().take(LABEL_CHARACTERS)),
                        "kind": CompletionItemKind::Text,
                        "detail": "Palisade",
                        "documentation": whole,
                        "insertTextMode": InsertTextMode::AsIs,
                        "textEdit": {"range": document.range(&(start..cursor)), "newText": whole},
                    })
                };
                json!({"isIncomplete": true, "items": Vec::from_iter(text.map(item))})
            }
        }
    }
}

impl<H: Host> Server<H> {
    /// `None` if a task will answer.
    pub(crate) fn complete(
        self: &Rc<Self>,
        id: &RequestId,
        params: Value,
        form: Form,
    ) -> Result<Option<Value>, Fault> {
        let TextDocumentPositionParams { text_document, position } = serde_json::from_value(params)?;
        let (uri, completer) = (text_document.uri, &self.completer);
        self.drop_completion(ErrorCode::RequestCanceled, |_| true);
        let Some(Completing { debounce, .. }) = completer.settings else { return Ok(Some(Value::Null)) };
        let found = self.with(&uri, |document| {
            let cursor = document.offset(position);
            let known = completer.cache.borrow_mut().find(&uri, document.text(), cursor);
            (cursor, known.map(|text| form.answer(document, cursor, &text)))
        });
        let cursor = match found {
            Ok((cursor, None)) => cursor,
            Ok((_, known)) => return Ok(known),
            Err(cause) => return Ok(Some(self.decline(&cause))),
        };
        let (server, file) = (Rc::clone(self), uri.clone());
        let task = tokio::task::spawn_local(async move {
            tokio::time::sleep(debounce).await;
            let answer =
                server.suggest(&file, cursor, form).await.unwrap_or_else(|cause| server.decline(&cause));
            if let Some(Pending { id, .. }) = server.completer.pending.take() {
                server.editor.answer(id, Ok(answer));
            }
        });
        completer.pending.replace(Some(Pending { id: id.clone(), uri, task: task.abort_handle() }));
        Ok(None)
    }

    /// Ends the pending request if it is such a one, and its request to the model with it.
    pub(crate) fn drop_completion(&self, code: ErrorCode, is_such: impl FnOnce(&Pending) -> bool) {
        let pending = self.completer.pending.borrow_mut().take_if(|pending| is_such(pending));
        if let Some(Pending { id, task, .. }) = pending {
            task.abort();
            self.editor.answer(id, Err(Fault(code, "The suggestion is no longer wanted.".into())));
        }
    }

    /// An error would pop up at each keystroke.
    fn decline(&self, cause: &str) -> Value {
        self.editor.tell_once(MessageType::Log, cause);
        Value::Null
    }

    async fn suggest(&self, uri: &Url, cursor: usize, form: Form) -> Result<Value, String> {
        let (name, failures) = (self.admit(uri)?, &self.completer.failures);
        if failures.get().is_some_and(|(count, last)| count >= FAILURES && last.elapsed() < REST) {
            return Err(format!("Completion rests for {REST:?} after {FAILURES} failures in a row."));
        }
        let scrub = |text: &str| self.host.scrub(text);
        let excerpt = self.with(uri, |it| Excerpt::of(it.text(), cursor..cursor, (BACK, AHEAD), scrub))?;
        let Excerpt { before, after, .. } = excerpt.ok_or("Nothing is completed within a secret's value.")?;
        if before.trim().is_empty() && after.trim().is_empty() {
            return Ok(Value::Null);
        }
        let suggestion = match self.host.fill(&name, &before, &after).await {
            Ok(suggestion) => suggestion,
            Err(cause) => {
                // A server's messages can differ each time, so only the first of a row is shown.
                let count = failures.get().map_or(1, |(count, _)| count.saturating_add(1));
                failures.set(Some((count, Instant::now())));
                self.editor
                    .tell_once(if count == 1 { MessageType::Warning } else { MessageType::Log }, &cause);
                return Ok(Value::Null);
            }
        };
        failures.set(None);
        suggestion.notices.iter().for_each(|notice| self.editor.tell_once(MessageType::Warning, notice));
        self.with(uri, |document| {
            let text = document.with_own_breaks(&trim::fitted(&suggestion, &before, &after), cursor);
            self.completer.cache.borrow_mut().put(uri, document.text(), cursor, &text);
            form.answer(document, cursor, &text)
        })
    }
}
