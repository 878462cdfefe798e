//! GET requests for packages, indexes and embedding models. Each redirect is judged anew.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use palisade_policy::{Host, Reach};
use reqwest::header::{AUTHORIZATION, HeaderMap};
use reqwest::{Response, StatusCode, Url};

use crate::policy::permit_host;
use crate::status::usage;
use crate::wiring::Setting;

const MAX_REDIRECTS: usize = 10;
pub(super) const PATIENCE: Duration = Duration::from_secs(600);

pub(super) fn is_local(host: &Host) -> bool {
    host.evident_reach() == Some(Reach::Loopback)
}

pub(super) fn permit(setting: &Setting, url: &Url) -> Result<Host> {
    let port = url.port_or_known_default().or((url.scheme() == "ssh").then_some(22));
    let host = url.host_str().and_then(|name| Host::parse(name, port));
    let host = host
        .filter(|host| ["https", "ssh"].contains(&url.scheme()) || url.scheme() == "http" && is_local(host));
    let host = host.ok_or_else(|| {
        usage(anyhow!("packages and models are downloaded over https, and {url} is not that"))
    })?;
    permit_host(&*setting.rulebook.rules()?, &host).map(|()| host)
}

/// Any status is a response. A login goes only to the origin that it is for.
pub(super) async fn get(setting: &Setting, first: &Url, mut headers: HeaderMap) -> Result<Response> {
    let (mut url, started_here) = (first.clone(), is_local(&permit(setting, first)?));
    for _ in 0..=MAX_REDIRECTS {
        let local = is_local(&permit(setting, &url)?);
        ensure!(started_here || !local, "it redirects to this machine");
        if url.origin() != first.origin() {
            headers.remove(AUTHORIZATION);
        }
        let client =
            palisade_http::client(
                url.scheme() == "https",
                |builder| if local { builder.no_proxy() } else { builder },
            )?;
        let response = client.get(url.clone()).headers(headers.clone()).timeout(PATIENCE).send().await?;
        match response.headers().get("location").filter(|_| response.status().is_redirection()) {
            Some(next) => url = url.join(next.to_str()?)?,
            None => return Ok(response),
        }
    }
    bail!("it redirects more than {MAX_REDIRECTS} times")
}

/// `None` if there is no such file. Storage services say so with 403.
pub(super) async fn body(mut response: Response, max_bytes: usize) -> Result<Option<Vec<u8>>> {
    if matches!(response.status(), StatusCode::NOT_FOUND | StatusCode::FORBIDDEN) {
        return Ok(None);
    }
    ensure!(response.status().is_success(), "the server answered {}", response.status());
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        ensure!(bytes.len() <= max_bytes, "it is larger than {} MiB", max_bytes >> 20);
    }
    Ok(Some(bytes))
}

pub(crate) async fn download(setting: &Setting, url: &Url, max_bytes: usize) -> Result<Option<Vec<u8>>> {
    body(get(setting, url, HeaderMap::new()).await?, max_bytes).await
}
