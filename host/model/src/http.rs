//! The HTTP client. It honours the system's CAs, `SSL_CERT_FILE`, `HTTPS_PROXY` and `NO_PROXY`.

use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, Response, Url, redirect};

use crate::Error;

const CONNECT: Duration = Duration::from_secs(15);
/// For an error or a list of models.
const MAX_TEXT_MIB: usize = 4;

/// Built on first use, as loading the system's CAs takes longer than all the rest of starting up.
pub(crate) struct LazyClient {
    plain: bool,
    local: bool,
    client: OnceLock<Client>,
}

impl LazyClient {
    pub(crate) fn new(server: &Url) -> Self {
        Self { plain: server.scheme() == "http", local: is_loopback(server), client: OnceLock::new() }
    }

    pub(crate) fn get(&self) -> Result<&Client, Error> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let mut builder = Client::builder()
            .user_agent(concat!("palisade/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT)
            .redirect(redirect::Policy::none());
        if self.local {
            builder = builder.no_proxy();
        }
        if self.local && self.plain {
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(Error::Client)?;
        Ok(self.client.get_or_init(|| client))
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}

pub(crate) async fn text(mut response: Response) -> Result<String, Error> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| Error::Cut(Some(error.without_url())))? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_TEXT_MIB << 20 {
            return Err(Error::TooLarge(MAX_TEXT_MIB));
        }
    }
    Ok(String::from_utf8_lossy(&body).into_owned())
}
