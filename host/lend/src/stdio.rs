//! Serves the one client that has started this process.

use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::service::{ServerInitializeError, serve_server_with_ct};
use rmcp::transport::async_rw::AsyncRwTransport;

use crate::guest::Guest;
use crate::handler::Handler;
use crate::{Lender, MAX_MESSAGE_BYTES};

/// Why a conversation on stdio broke off.
#[derive(Debug, thiserror::Error)]
pub enum StdioError {
    /// The client's first messages were not MCP's.
    #[error("the client did not open an MCP session: {0:.300}")]
    Opening(String),
    /// A fault of the server's own.
    #[error("the server has failed")]
    Failed(#[from] tokio::task::JoinError),
}

impl Lender {
    /// Serves until the input ends.
    pub async fn serve_stdio(self: Arc<Self>) -> Result<(), StdioError> {
        let handler =
            Handler { guest: Some(Guest::new(&self, "stdio".to_owned())), lender: Arc::clone(&self) };
        let transport =
            AsyncRwTransport::<RoleServer, _, _>::new_server(tokio::io::stdin(), tokio::io::stdout())
                .with_max_line_length(MAX_MESSAGE_BYTES);
        let ended = match serve_server_with_ct(handler, transport, self.stop.child_token()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(StdioError::from),
            Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => Ok(()),
            Err(error) => Err(StdioError::Opening(error.to_string())),
        };
        self.close().await;
        ended
    }
}
