//! The HTTP client. It honours `HTTPS_PROXY` and `NO_PROXY`.

use std::io::Read;
use std::path::PathBuf;
use std::sync::OnceLock;

use reqwest::{Client, ClientBuilder, Identity, Response};
use serde_json::Value;

use crate::{Address, Error};

/// For an error, a list of models or a certificate.
const MAX_TEXT_MIB: usize = 8;

/// Built on first use, as loading the system's CAs takes longer than all the rest of starting up.
pub(crate) struct LazyClient {
    plain: bool,
    local: bool,
    identity: Option<Identity>,
    client: OnceLock<Client>,
}

impl LazyClient {
    pub(crate) fn new(server: &Address, identity: Option<Identity>) -> Self {
        Self { plain: server.is_plain(), local: server.is_local(), identity, client: OnceLock::new() }
    }

    pub(crate) fn get(&self) -> Result<&Client, Error> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let adjust = |builder: ClientBuilder| {
            let builder = self.identity.clone().into_iter().fold(builder, ClientBuilder::identity);
            if self.local { builder.no_proxy() } else { builder }
        };
        let client = palisade_http::client(!(self.local && self.plain), adjust).map_err(Error::Client)?;
        Ok(self.client.get_or_init(|| client))
    }
}

/// A client certificate and its key, from one PEM file or two.
pub(crate) fn identity(files: &[String]) -> Result<Option<Identity>, Error> {
    let mut pem = Vec::new();
    for file in files {
        let path = match file.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => PathBuf::from(file),
        };
        if !path.is_absolute() || !path.is_file() {
            return Err(Error::Setting(format!("{file} must be a file, and start with / or ~/")));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(&path)
            .and_then(|opened| opened.take((MAX_TEXT_MIB as u64) << 20).read_to_end(&mut bytes))
            .map_err(|error| Error::Setting(format!("cannot read {file}: {error}")))?;
        pem.extend(encoding_rs::UTF_8.decode(&bytes).0.bytes().chain(*b"\n"));
    }
    let unfit = |_| {
        Error::Setting(format!(
            "a certificate and its key, both in PEM and with no passphrase, must be in {}; \
             `openssl pkcs12 -noenc` and `openssl pkey` convert other forms",
            files.join(" and ")
        ))
    };
    (!files.is_empty()).then(|| Identity::from_pem(&pem).map_err(unfit)).transpose()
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

pub(crate) async fn json(response: Response) -> Result<Value, Error> {
    let body = text(response).await?;
    serde_json::from_str(&body).map_err(|_| Error::malformed(&body))
}

/// The response if it is a success. A server can quote the `secrets` that it rejects.
pub(crate) async fn accepted(
    sent: reqwest::Result<Response>,
    address: &Address,
    secrets: &[String],
) -> Result<Response, Error> {
    let response = sent.map_err(|error| Error::unsent(address.to_string(), error))?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let retry_after = crate::retry::asked_for(response.headers());
    let body = crate::error::without(&text(response).await.unwrap_or_default(), secrets);
    // This 429 lasts until somebody pays.
    let retry_after =
        if body.contains("insufficient_quota") { Some(std::time::Duration::MAX) } else { retry_after };
    Err(Error::Status {
        url: address.to_string(),
        status,
        message: crate::error::explanation(&body),
        retry_after,
    })
}
