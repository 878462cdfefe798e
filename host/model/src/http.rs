//! The HTTP client. It honours `HTTPS_PROXY` and `NO_PROXY`.

use std::net::IpAddr;
use std::sync::OnceLock;

use reqwest::{Client, ClientBuilder, Response, Url};

use crate::Error;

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
        let direct = |builder: ClientBuilder| if self.local { builder.no_proxy() } else { builder };
        let client = palisade_http::client(!(self.local && self.plain), direct).map_err(Error::Client)?;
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
