//! The `initialize` request: where the workspace is, what the editor can do, and what it is offered.

use std::io;
use std::path::PathBuf;

use lsp_server::{ErrorCode, Message, RequestId, Response};
use serde_json::{Value, json};
use url::Url;

use crate::document::Encoding;
use crate::editor::Abilities;
use crate::transport::{self, Incoming};
use crate::{Completing, Error, action};

/// An `initialize` request that has no answer yet.
pub struct Greeting {
    id: RequestId,
    params: Value,
}

impl Greeting {
    /// Reads up to it, and starts no thread. `None` if the editor leaves first.
    pub fn wait() -> Result<Option<Self>, Error> {
        loop {
            match transport::read(&mut io::stdin().lock())? {
                None => return Ok(None),
                Some(Incoming::Garbled { .. }) => transport::write_parse_error()?,
                Some(Incoming::Message(Message::Request(request))) if request.method == "initialize" => {
                    return Ok(Some(Self { id: request.id, params: request.params }));
                }
                Some(Incoming::Message(Message::Request(request))) => {
                    let code = ErrorCode::ServerNotInitialized as i32;
                    transport::write(Response::new_err(request.id, code, "Send initialize first.".into()))?;
                }
                Some(Incoming::Message(Message::Notification(it))) if it.method == "exit" => return Ok(None),
                Some(Incoming::Message(_)) => {}
            }
        }
    }

    /// The workspace, if the editor names one on this machine.
    pub fn root(&self) -> Option<PathBuf> {
        let folder = |pointer| Url::parse(self.params.pointer(pointer)?.as_str()?).ok()?.to_file_path().ok();
        let named = ["/rootUri", "/workspaceFolders/0/uri"].into_iter().find_map(folder);
        named.or(self.params["rootPath"].as_str().filter(|path| !path.is_empty()).map(PathBuf::from))
    }

    /// Tells the editor why there will be no server.
    pub fn refuse(self, cause: String) -> Result<(), Error> {
        Ok(transport::write(Response::new_err(self.id, ErrorCode::RequestFailed as i32, cause))?)
    }

    pub(crate) fn accept(self, completing: Option<Completing>) -> Result<(Abilities, Encoding), Error> {
        let declared = &self.params["capabilities"];
        let mut offered = declared["general"]["positionEncodings"].as_array().into_iter().flatten();
        let encoding = offered.find_map(|name| serde_json::from_value(name.clone()).ok()).unwrap_or_default();
        let mut capabilities = json!({
            "positionEncoding": encoding,
            "textDocumentSync": {"openClose": true, "change": gen_lsp_types::TextDocumentSyncKind::Incremental},
            "codeActionProvider": true,
            "executeCommandProvider": {"commands": action::commands()},
        });
        if let Some(Completing { menu, .. }) = completing {
            capabilities["inlineCompletionProvider"] = true.into();
            if menu.unwrap_or(declared["textDocument"]["inlineCompletion"].is_null()) {
                capabilities["completionProvider"] = json!({"triggerCharacters": [".", "("]});
            }
        }
        let about = json!({"name": "palisade", "version": env!("CARGO_PKG_VERSION")});
        transport::write(Response::new_ok(
            self.id,
            json!({"capabilities": capabilities, "serverInfo": about}),
        ))?;
        let abilities = Abilities {
            action_literals: !declared["textDocument"]["codeAction"]["codeActionLiteralSupport"].is_null(),
            versioned_edits: declared["workspace"]["workspaceEdit"]["documentChanges"] == true,
            documents: declared["window"]["showDocument"]["support"] == true,
            progress: declared["window"]["workDoneProgress"] == true,
        };
        Ok((abilities, encoding))
    }
}
