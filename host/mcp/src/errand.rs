//! OAuth's requests. A server chooses where they go, so each is judged, and none gets nearer to
//! this machine than the server is without approval.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use palisade_policy::Reach;
use palisade_runtime::{Lease, Outcome, causes};
use reqwest::{Client, RequestBuilder};
use rmcp::transport::auth::{OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest};
use url::Url;

use crate::failure::Failure;

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BYTES: usize = 1 << 20;

pub(crate) struct Errands {
    lease: Lease,
    /// How near the server is.
    near: Vec<Reach>,
    secure: bool,
    /// The SDK turns an error into text, and a refusal must stay one.
    refusal: Mutex<Option<(Outcome, String)>>,
}

impl Errands {
    pub(crate) fn new(lease: Lease, server: &Url, near: Vec<Reach>) -> Self {
        Self { lease, near, secure: server.scheme() == "https", refusal: Mutex::default() }
    }

    pub(crate) fn check_scheme(&self, url: &Url) -> Result<(), Failure> {
        match url.scheme() {
            "https" => Ok(()),
            "http" if !self.secure => Ok(()),
            other => Err(Failure::failed(format!("its login would go over {other:.20}, and not https"))),
        }
    }

    pub(crate) async fn client(&self, url: &Url) -> Result<Client, Failure> {
        self.check_scheme(url)?;
        Ok(self.lease.client(url, &self.near).await?.0)
    }

    pub(crate) async fn send(request: RequestBuilder) -> Result<http::Response<Vec<u8>>, Failure> {
        let mut answer = request.timeout(TIMEOUT).send().await?;
        let mut response = http::Response::new(Vec::new());
        (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
        // Discovery asks the server's own address too, where an event stream would never end.
        let streams = answer
            .headers()
            .get("content-type")
            .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
        while !streams && let Some(chunk) = answer.chunk().await? {
            response.body_mut().extend_from_slice(&chunk);
            if response.body().len() > MAX_BYTES {
                return Err(Failure::TooLarge(MAX_BYTES));
            }
        }
        Ok(response)
    }

    pub(crate) fn explain(&self, error: &dyn std::error::Error) -> Failure {
        let refusal = self.refusal.lock().unwrap_or_else(PoisonError::into_inner).take();
        let (outcome, cause) = refusal.unwrap_or_else(|| (Outcome::Failed, causes(error)));
        Failure::Refused(outcome, format!("its login failed: {cause:.500}"))
    }
}

impl OAuthHttpClient for Errands {
    fn execute(&self, OAuthHttpRequest { request, .. }: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move {
            let request = reqwest::Request::try_from(request)?;
            let client = self.client(request.url()).await.inspect_err(|refusal| {
                *self.refusal.lock().unwrap_or_else(PoisonError::into_inner) =
                    Some((refusal.outcome(), refusal.to_string()));
            })?;
            Ok(Self::send(RequestBuilder::from_parts(client, request)).await?)
        })
    }
}
