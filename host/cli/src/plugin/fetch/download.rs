//! GET requests for packages, indexes and models. Each redirect is judged anew.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_policy::{Host, Reach};
use reqwest::header::{AUTHORIZATION, HeaderMap};
use reqwest::{Response, StatusCode, Url};

use crate::input;
use crate::policy::permit_host;
use crate::status::usage;
use crate::wiring::Setting;

const MAX_REDIRECTS: usize = 10;
pub(super) const PATIENCE: Duration = Duration::from_secs(600);
/// A model's weights can take hours, for as long as they keep coming.
const LONG_PATIENCE: Duration = Duration::from_secs(24 * 3600);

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
pub(super) async fn get(setting: &Setting, first: &Url, headers: HeaderMap) -> Result<Response> {
    get_within(setting, first, headers, PATIENCE).await
}

async fn get_within(
    setting: &Setting,
    first: &Url,
    mut headers: HeaderMap,
    time: Duration,
) -> Result<Response> {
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
        let response = client.get(url.clone()).headers(headers.clone()).timeout(time).send().await?;
        match response.headers().get("location").filter(|_| response.status().is_redirection()) {
            Some(next) => url = url.join(next.to_str()?)?,
            None => return Ok(response),
        }
    }
    bail!("it redirects more than {MAX_REDIRECTS} times")
}

async fn promptly<T>(step: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(PATIENCE, step).await.context("the server has stopped sending")
}

/// Returns whether there is such a file. Storage services say that there is not with 403.
async fn copy(
    mut response: Response,
    max_bytes: u64,
    to: &mut impl Write,
    progress: impl Fn(u64, Option<u64>),
) -> Result<bool> {
    if matches!(response.status(), StatusCode::NOT_FOUND | StatusCode::FORBIDDEN) {
        return Ok(false);
    }
    ensure!(response.status().is_success(), "the server answered {}", response.status());
    let (total, mut done) = (response.content_length(), 0);
    while let Some(chunk) = promptly(response.chunk()).await?? {
        done += chunk.len() as u64;
        input::check_size(done.max(total.unwrap_or(0)), max_bytes as usize)?;
        to.write_all(&chunk)?;
        progress(done, total);
    }
    Ok(true)
}

/// `None` if there is no such file.
pub(super) async fn body(response: Response, max_bytes: usize) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    Ok(copy(response, max_bytes as u64, &mut bytes, |_, _| ()).await?.then_some(bytes))
}

pub(crate) async fn download(setting: &Setting, url: &Url, max_bytes: usize) -> Result<Option<Vec<u8>>> {
    body(get(setting, url, HeaderMap::new()).await?, max_bytes).await
}

/// For a file too large to hold. Returns whether there is one. `progress` is told the bytes so far, and in all.
pub(crate) async fn stream(
    setting: &Setting,
    url: &Url,
    max_bytes: u64,
    to: &mut impl Write,
    progress: impl Fn(u64, Option<u64>),
) -> Result<bool> {
    let response = promptly(get_within(setting, url, HeaderMap::new(), LONG_PATIENCE)).await??;
    // The Hugging Face hub does not tell a stranger whether a model is private or is not there.
    if response.status() == StatusCode::UNAUTHORIZED {
        return Ok(false);
    }
    copy(response, max_bytes, to, progress).await
}
