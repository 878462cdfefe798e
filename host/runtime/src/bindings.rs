//! The host's side of `wit/`.

wasmtime::component::bindgen!({
    path: ["../../wit/plugin.wit", "../../wit/workspace.wit", "../../wit/process.wit", "../../wit/git.wit", "../../wit/http.wit", "../../wit/net.wit", "../../wit/notes.wit", "../../wit/secrets.wit", "../../wit/service.wit", "../../wit/state.wit", "../../wit/agent.wit", "../../wit/code.wit", "../../wit/desktop.wit", "../../wit/world.wit"],
    world: "palisade:host/plugin",
    imports: { default: async | trappable },
    exports: { default: async },
    with: {
        "palisade:code/graph": crate::capability::code::wit::palisade::code::graph,
        "palisade:workspace/files.file": crate::workspace::OpenFile,
        "palisade:workspace/tree.selection": palisade_walk::Selection,
        "palisade:process/processes.command": crate::capability::process::Command,
        "palisade:process/processes.child": crate::capability::process::Child,
        "palisade:net/tcp.options": crate::capability::net::Options,
        "palisade:net/tcp.connection": crate::capability::net::Connection,
        "palisade:http/client.request": crate::capability::http::Request,
        "palisade:http/client.response": crate::capability::http::Response,
    },
});

pub use palisade::plugin::types::{Error, ErrorKind};

/// What a capability answers. The outer error ends the call; the inner one goes to the plugin.
pub(crate) type Answer<T> = wasmtime::Result<Result<T, Error>>;

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), code: None }
    }

    pub fn failed(error: &dyn std::error::Error) -> Self {
        Self::new(ErrorKind::Failed, crate::causes(error))
    }
}

impl From<palisade_waiting::Error> for Error {
    fn from(error: palisade_waiting::Error) -> Self {
        let kind = match error {
            palisade_waiting::Error::Nested(_) => ErrorKind::Invalid,
            palisade_waiting::Error::Full => ErrorKind::Limit,
            _ => ErrorKind::Failed,
        };
        Self::new(kind, crate::causes(&error))
    }
}

/// Runs what can block on a thread of its own.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::failed(&error))
}
