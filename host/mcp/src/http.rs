//! The two HTTP transports' way to a server: the client that the latest call had judged, with the
//! latest token.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::StreamExt;
use http::{HeaderName, HeaderValue};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::streamable_http_client::{StreamableHttpClient, StreamableHttpPostResponse};
use tokio::sync::watch;
use url::Url;

use crate::failure::{Failure, HttpError};

pub(crate) type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub(crate) struct Pass {
    pub(crate) client: reqwest::Client,
    pub(crate) token: Option<String>,
}

/// A token can be renewed under it, so the server's session outlasts the token.
#[derive(Clone)]
pub(crate) struct Courier(pub(crate) watch::Sender<Pass>);

impl Courier {
    pub(crate) fn pass(&self) -> Pass {
        self.0.borrow().clone()
    }
}

// The SDK's own implementation, which each of these ends in, bounds every body and event.
impl StreamableHttpClient for Courier {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, HttpError> {
        let Pass { client, token } = self.pass();
        client.post_message(uri, message, session, token, headers).await
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), HttpError> {
        let Pass { client, token } = self.pass();
        client.delete_session(uri, session, token, headers).await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<BoxedSseResponse, HttpError> {
        let Pass { client, token } = self.pass();
        client.get_stream(uri, session, last_event, token, headers).await
    }
}

/// The HTTP+SSE transport of 2024-11-05: one stream from the server, whose first event says where
/// to post to it.
pub(crate) struct Legacy {
    courier: Courier,
    headers: Headers,
    endpoint: Arc<str>,
    events: BoxedSseResponse,
}

impl Legacy {
    pub(crate) async fn open(courier: Courier, url: &Url, headers: Headers) -> Result<Self, Failure> {
        let mut events = courier.get_stream(url.as_str().into(), None, None, None, headers.clone()).await?;
        while let Some(Ok(event)) = events.next().await {
            if event.event.as_deref() == Some("endpoint") {
                // Only this origin has been judged, and only it may see the token.
                let endpoint = url.join(event.data.unwrap_or_default().trim()).ok();
                let endpoint = endpoint.filter(|endpoint| endpoint.origin() == url.origin());
                let elsewhere = || Failure::Declined("it asks for its messages at another origin".to_owned());
                return Ok(Self {
                    endpoint: endpoint.ok_or_else(elsewhere)?.as_str().into(),
                    courier,
                    headers,
                    events,
                });
            }
        }
        Err(Failure::Declined("its event stream names no endpoint".to_owned()))
    }
}

impl Transport<RoleClient> for Legacy {
    type Error = HttpError;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), HttpError>> + 'static {
        let (courier, endpoint, headers) =
            (self.courier.clone(), Arc::clone(&self.endpoint), self.headers.clone());
        async move {
            match courier.post_message(endpoint, message, None, None, headers).await {
                // The answer comes on the stream, whatever a success has in its body.
                Ok(_) | Err(HttpError::UnexpectedContentType(_)) => Ok(()),
                Err(error) => Err(error),
            }
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let event = self.events.next().await?.inspect_err(|error| tracing::warn!("{error}")).ok()?;
            if let (None | Some("message"), Some(data)) = (event.event.as_deref(), event.data) {
                match serde_json::from_str(&data) {
                    Ok(message) => return Some(message),
                    Err(error) => tracing::warn!("an MCP server's event is not a message: {error}"),
                }
            }
        }
    }

    async fn close(&mut self) -> Result<(), HttpError> {
        self.events = futures_util::stream::empty().boxed();
        Ok(())
    }
}
