//! Takes the editor's messages in order, and keeps its buffers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::pin::pin;
use std::rc::Rc;

use gen_lsp_types::{
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, MessageType, Range,
    VersionedTextDocumentIdentifier,
};
use lsp_server::{ErrorCode, Message, Notification, Request};
use serde::Deserialize;
use serde_json::{Value, from_value};
use tokio::sync::mpsc;
use url::Url;

use crate::action::Actions;
use crate::completion::{Completer, Form};
use crate::document::{Document, Encoding};
use crate::editor::{Editor, Fault};
use crate::transport::{self, Incoming};
use crate::{Completing, Error, Greeting, Host};

const MAX_DOCUMENT_BYTES: usize = 16 << 20;
const MAX_OPEN_BYTES: usize = 256 << 20;

/// How a server has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parting {
    /// After `shutdown`.
    Orderly,
    /// The editor has left without it.
    Abrupt,
    /// It was told to stop from outside.
    Stopped,
}

/// The parameters of `didChange`. The generated type would take a change with a bad range for the whole text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Changes {
    text_document: VersionedTextDocumentIdentifier,
    content_changes: Vec<Change>,
}

#[derive(Deserialize)]
struct Change {
    range: Option<Range>,
    text: String,
}

/// No borrow of its cells is held across an `await`.
pub(crate) struct Server<H> {
    pub(crate) host: H,
    pub(crate) editor: Editor,
    pub(crate) completer: Completer,
    pub(crate) actions: Actions,
    documents: RefCell<HashMap<Url, Document>>,
    encoding: Encoding,
}

/// Answers the greeting, and serves until the editor leaves or `stop` ends. `None` turns completion off.
pub async fn serve(
    greeting: Greeting,
    host: impl Host,
    completing: Option<Completing>,
    stop: impl Future<Output = ()>,
) -> Result<Parting, Error> {
    let (abilities, encoding) = greeting.accept(completing)?;
    let (editor, completer) = (Editor::new(abilities), Completer::new(completing));
    let (actions, documents) = Default::default();
    let server = Rc::new(Server { host, editor, completer, actions, documents, encoding });
    tokio::task::LocalSet::new().run_until(server.listen(stop)).await
}

fn incoming() -> mpsc::Receiver<Result<Incoming, Error>> {
    let (sender, incoming) = mpsc::channel(4);
    std::thread::spawn(move || {
        let mut all = std::iter::from_fn(|| transport::read(&mut io::stdin().lock()).transpose());
        all.try_for_each(|one| sender.blocking_send(one).map_err(drop))
    });
    incoming
}

impl<H: Host> Server<H> {
    async fn listen(self: Rc<Self>, stop: impl Future<Output = ()>) -> Result<Parting, Error> {
        let (mut incoming, mut stop, mut parting) = (incoming(), pin!(stop), Parting::Abrupt);
        loop {
            let next = tokio::select! {
                next = incoming.recv() => next,
                () = &mut stop => return Ok(Parting::Stopped),
            };
            let message = match next.transpose()? {
                None => return Ok(parting),
                Some(Incoming::Message(message)) => message,
                Some(Incoming::Garbled { is_edit }) => {
                    transport::write_parse_error()?;
                    if is_edit {
                        self.lose_track();
                    }
                    continue;
                }
            };
            match message {
                Message::Response(response) => self.editor.hear(response),
                Message::Notification(it) if it.method == "exit" => return Ok(parting),
                Message::Notification(notification) => self.note(notification),
                Message::Request(Request { id, .. }) if parting == Parting::Orderly => {
                    let fault = Fault(ErrorCode::InvalidRequest, "The server has shut down.".into());
                    self.editor.answer(id, Err(fault));
                }
                Message::Request(Request { id, method, .. }) if method == "shutdown" => {
                    self.drop_completion(ErrorCode::RequestCanceled, |_| true);
                    self.actions.stop(|_| true);
                    parting = Parting::Orderly;
                    self.editor.answer(id, Ok(Value::Null));
                }
                Message::Request(request) => self.request(request),
            }
        }
    }

    fn request(self: &Rc<Self>, Request { id, method, params }: Request) {
        let answer = match method.as_str() {
            "textDocument/inlineCompletion" => self.complete(&id, params, Form::Inline),
            "textDocument/completion" => self.complete(&id, params, Form::Menu),
            "textDocument/codeAction" => self.offer(params).map(Some),
            "workspace/executeCommand" => self.execute(params).map(|()| Some(Value::Null)),
            "initialize" => Err(Fault(ErrorCode::InvalidRequest, "The server is initialised.".into())),
            _ => Err(Fault(ErrorCode::MethodNotFound, format!("Palisade has no {method:.100}."))),
        };
        // Without one, a task will answer.
        answer.transpose().into_iter().for_each(|answer| self.editor.answer(id.clone(), answer));
    }

    fn note(&self, Notification { method, params }: Notification) {
        let taken = match method.as_str() {
            "textDocument/didOpen" => from_value(params).map(|params| self.open(params)),
            "textDocument/didChange" => {
                from_value(params).map(|params| self.change(params)).inspect_err(|_| self.lose_track())
            }
            "textDocument/didClose" => from_value(params)
                .map(|DidCloseTextDocumentParams { text_document }| self.close(&text_document.uri)),
            "$/cancelRequest" => from_value(params["id"].clone())
                .map(|id| self.drop_completion(ErrorCode::RequestCanceled, |pending| pending.id == id)),
            "window/workDoneProgress/cancel" => from_value(params["token"].clone())
                .map(|token: String| self.actions.stop(|running| running.token == token)),
            _ => Ok(()),
        };
        if let Err(error) = taken {
            self.editor.tell(MessageType::Log, &format!("{method} is left out: {error}."));
        }
    }

    fn open(&self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        self.close(&item.uri);
        if item.text.len() <= self.room(&item.uri) {
            self.documents
                .borrow_mut()
                .insert(item.uri, Document::new(&item.text, item.version, self.encoding));
        }
    }

    /// The bytes that a buffer may have.
    fn room(&self, uri: &Url) -> usize {
        let documents = self.documents.borrow();
        let others = documents.iter().filter(|(other, _)| *other != uri).map(|(_, it)| it.text().len());
        MAX_OPEN_BYTES.saturating_sub(others.sum()).min(MAX_DOCUMENT_BYTES)
    }

    fn change(&self, Changes { text_document, content_changes }: Changes) {
        let uri = text_document.text_document_identifier.uri;
        self.drop_completion(ErrorCode::ContentModified, |pending| pending.uri == uri);
        let changed = self.with(&uri, |document| {
            let had_findings = !document.findings.is_empty();
            for Change { range, text } in content_changes {
                document.replace(range.map_or(0..document.text().len(), |range| document.span(range)), &text);
            }
            document.version = text_document.version;
            if had_findings {
                self.publish(&uri, document);
            }
            document.text().len()
        });
        if changed.is_ok_and(|bytes| bytes > self.room(&uri)) {
            self.close(&uri);
        }
    }

    fn close(&self, uri: &Url) {
        self.drop_completion(ErrorCode::ContentModified, |pending| pending.uri == *uri);
        self.actions.stop(|running| running.uri == *uri);
        self.dismiss(uri);
        self.documents.borrow_mut().remove(uri);
    }

    /// After an edit that could not be read, any buffer may differ from the editor's.
    fn lose_track(&self) {
        let all = Vec::from_iter(self.documents.borrow().keys().cloned());
        all.iter().for_each(|uri| self.close(uri));
        self.editor.tell(MessageType::Warning, "An edit could not be read. Reopen your files to go on.");
    }

    pub(crate) fn with<T>(&self, uri: &Url, work: impl FnOnce(&mut Document) -> T) -> Result<T, String> {
        let absent = || format!("{uri} is not open, or is larger than {} MiB.", MAX_DOCUMENT_BYTES >> 20);
        self.documents.borrow_mut().get_mut(uri).map(work).ok_or_else(absent)
    }

    /// The name of a buffer whose text may go to a model.
    pub(crate) fn admit(&self, uri: &Url) -> Result<String, String> {
        let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
        self.host.admit(&path.ok_or("Only files go to a model. Save this buffer in the workspace.")?)
    }
}
