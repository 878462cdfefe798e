//! Takes each of an editor's requests, and keeps its open sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use agent_client_protocol::Error;
use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, ClientCapabilities, ClientRequest, CloseSessionResponse, DeleteSessionResponse,
    Implementation, InitializeResponse, ListSessionsRequest, ListSessionsResponse, McpCapabilities,
    McpServer, PromptCapabilities, SessionCapabilities, SessionCloseCapabilities, SessionDeleteCapabilities,
    SessionId, SessionListCapabilities, SessionResumeCapabilities,
};
use futures_util::future::join_all;
use palisade_drive::{Editor, Launch};
use tokio::sync::{Semaphore, mpsc};

use crate::session::{Opening, Request, Session};
use crate::{Door, Link, content, failed, invalid, respond, stored};

const MAX_SESSIONS: usize = 64;

pub(crate) struct Sessions {
    door: Door,
    /// One for each session that is open or opening.
    room: Arc<Semaphore>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// From `initialize` on.
    client: Option<ClientCapabilities>,
    open: BTreeMap<String, Open>,
    /// Those that the editor has named. Sessions are stored by folder, and some requests name none.
    folders: BTreeSet<PathBuf>,
}

struct Open {
    folder: PathBuf,
    process: palisade_drive::Session,
    requests: mpsc::UnboundedSender<Request>,
}

fn introduction() -> InitializeResponse {
    let sessions = SessionCapabilities::new()
        .list(SessionListCapabilities::new())
        .resume(SessionResumeCapabilities::new())
        .close(SessionCloseCapabilities::new())
        .delete(SessionDeleteCapabilities::new());
    let capabilities = AgentCapabilities::new()
        .load_session(true)
        .prompt_capabilities(PromptCapabilities::new().image(true).embedded_context(true))
        .mcp_capabilities(McpCapabilities::new().http(true).sse(true))
        .session_capabilities(sessions);
    let agent = Implementation::new("palisade", env!("CARGO_PKG_VERSION")).title("Palisade".to_owned());
    InitializeResponse::new(ProtocolVersion::V1).agent_capabilities(capabilities).agent_info(agent)
}

fn check_folder(folder: &Path) -> Result<(), Error> {
    match folder.is_absolute() && folder.is_dir() {
        true => Ok(()),
        false => Err(invalid(format!("cwd must be a folder's absolute path, and {folder:?} is not"))),
    }
}

fn unknown(id: &SessionId) -> Error {
    invalid(format!("the session {:.100} is not open; load it again, or start a new one", id.0))
}

impl Sessions {
    pub(crate) fn new(door: Door) -> Self {
        Self { door, room: Arc::new(Semaphore::new(MAX_SESSIONS)), state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It never waits, as no other message is read meanwhile. A session gets its requests in their order.
    pub(crate) fn take(self: &Arc<Self>, request: ClientRequest, responder: Responder, link: Link) {
        let (this, is_initialized) = (Arc::clone(self), self.state().client.is_some());
        match request {
            ClientRequest::InitializeRequest(request) => {
                self.state().client = Some(request.client_capabilities);
                respond(responder, Ok(introduction()));
            }
            _ if !is_initialized => refuse(responder, invalid("initialize has to come first")),
            ClientRequest::NewSessionRequest(new) => {
                tokio::spawn(this.open(Opening::New, new.cwd, new.mcp_servers, responder, link));
            }
            ClientRequest::LoadSessionRequest(load) => {
                tokio::spawn(this.open(
                    Opening::Load(load.session_id),
                    load.cwd,
                    load.mcp_servers,
                    responder,
                    link,
                ));
            }
            ClientRequest::ResumeSessionRequest(resume) => {
                let opening = Opening::Resume(resume.session_id);
                tokio::spawn(this.open(opening, resume.cwd, resume.mcp_servers, responder, link));
            }
            ClientRequest::PromptRequest(prompt) => {
                self.pass(&prompt.session_id, responder, |responder| {
                    Request::Prompt(prompt.prompt, responder)
                });
            }
            ClientRequest::SetSessionModeRequest(set) => {
                self.pass(&set.session_id, responder, |responder| {
                    Request::Mode(set.mode_id.to_string(), responder)
                });
            }
            ClientRequest::SetSessionConfigOptionRequest(set) => match set.value.as_value_id() {
                Some(value) => {
                    let (option, value) = (set.config_id.to_string(), value.to_string());
                    self.pass(&set.session_id, responder, |responder| Request::Set(option, value, responder));
                }
                None => refuse(responder, invalid("every option takes one of the values that it lists")),
            },
            ClientRequest::CloseSessionRequest(close) => {
                tokio::spawn(async move {
                    let closed = this.close(&close.session_id).await.then(CloseSessionResponse::new);
                    respond(responder, closed.ok_or_else(|| unknown(&close.session_id)));
                });
            }
            ClientRequest::ListSessionsRequest(list) => {
                tokio::spawn(async move { respond(responder, this.list(list).await) });
            }
            ClientRequest::DeleteSessionRequest(delete) => {
                tokio::spawn(async move {
                    this.close(&delete.session_id).await;
                    let deleted = stored::delete(&this.door.driver, this.folders(), &delete.session_id).await;
                    respond(responder, deleted.map(|()| DeleteSessionResponse::new()));
                });
            }
            _ => refuse(responder, Error::method_not_found()),
        }
    }

    fn pass(&self, id: &SessionId, responder: Responder, request: impl FnOnce(Responder) -> Request) {
        match self.state().open.get(&*id.0).filter(|open| !open.requests.is_closed()) {
            // If it ends just now, the responder that is dropped answers with an error.
            Some(open) => drop(open.requests.send(request(responder))),
            None => refuse(responder, unknown(id)),
        }
    }

    /// One that is not open has nothing to stop.
    pub(crate) fn cancel(&self, id: &SessionId) {
        if let Some(open) = self.state().open.get(&*id.0) {
            drop(open.requests.send(Request::Cancel));
        }
    }

    async fn open(
        self: Arc<Self>,
        opening: Opening,
        folder: PathBuf,
        servers: Vec<McpServer>,
        responder: Responder,
        link: Link,
    ) {
        let started = async {
            check_folder(&folder)?;
            // Its log has one writer, and the editor may have other servers for it now.
            if let Some(id) = opening.id()
                && self.state().open.get(&*id.0).is_some_and(|open| open.folder == folder)
            {
                self.close(id).await;
            }
            let full =
                |_| failed(format!("{MAX_SESSIONS} sessions are open; close one, or restart the agent"));
            let room = Arc::clone(&self.room).try_acquire_owned().map_err(full)?;
            let client = self.state().client.clone().unwrap_or_default();
            let launch = Launch {
                resume: opening.id().map(ToString::to_string),
                mcp_servers: content::servers(servers)?,
                editor: Some(Editor { reads: client.fs.read_text_file, saves: client.fs.write_text_file }),
                ..Launch::new("acp", &folder)
            };
            Ok::<_, Error>((room, Session::start(&self.door, &launch, &opening, &client, link).await?))
        };
        let (room, (session, answer)) = match started.await {
            Ok(started) => started,
            Err(error) => return refuse(responder, error),
        };
        let ((requests, inbox), process) = (mpsc::unbounded_channel(), session.process.clone());
        self.state().folders.insert(folder.clone());
        self.state().open.insert(session.id().to_string(), Open { folder, process, requests });
        respond(responder, Ok(answer));
        session.run(inbox).await;
        self.state().open.retain(|_, open| !open.requests.is_closed());
        drop(room);
    }

    /// Returns whether it was open.
    async fn close(&self, id: &SessionId) -> bool {
        let Some(open) = self.state().open.remove(&*id.0) else { return false };
        open.close().await;
        true
    }

    pub(crate) async fn close_all(&self) {
        let open = std::mem::take(&mut self.state().open);
        join_all(open.into_values().map(Open::close)).await;
    }

    fn folders(&self) -> BTreeSet<PathBuf> {
        let named = self.state().folders.clone();
        named.into_iter().chain(std::env::current_dir()).filter(|folder| folder.is_dir()).collect()
    }

    async fn list(&self, request: ListSessionsRequest) -> Result<ListSessionsResponse, Error> {
        let folders = match request.cwd {
            Some(folder) => {
                check_folder(&folder)?;
                self.state().folders.insert(folder.clone());
                [folder].into()
            }
            None => self.folders(),
        };
        stored::list(&self.door.driver, folders, request.cursor).await
    }
}

impl Open {
    async fn close(self) {
        // So that a prompt that runs is answered as cancelled.
        drop(self.requests.send(Request::Cancel));
        self.process.close().await;
        self.requests.closed().await;
    }
}

fn refuse(responder: Responder, error: Error) {
    respond(responder, Err::<(), _>(error));
}
