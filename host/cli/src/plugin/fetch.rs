//! Gets a plugin and its signature from a file, a folder or an address.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_policy::{Action, Approvals, Authority, Decision, Effect, Host, Reach};
use palisade_runtime::MAX_COMPONENT_BYTES;
use reqwest::{StatusCode, Url};

use crate::status::{refusal, usage};
use crate::wiring::Setting;
use crate::{config, input};

const MAX_REDIRECTS: usize = 10;
const MAX_SIGNATURE_BYTES: usize = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Fetched {
    /// In a form that works from any folder.
    pub(crate) source: String,
    pub(crate) component: Vec<u8>,
    pub(crate) signature: Option<String>,
}

pub(super) async fn fetch(setting: &Setting, source: &str) -> Result<Fetched> {
    if !source.contains("://") {
        return local(source.as_ref()).map_err(usage);
    }
    let url = Url::parse(source).map_err(usage)?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(usage(anyhow!(
            "an address with a login would be stored; download the file, and install that"
        )));
    }
    let component =
        download(setting, url.clone(), MAX_COMPONENT_BYTES).await?.context("the server has no such file")?;
    let mut beside = url.clone();
    beside.set_path(&format!("{}.minisig", url.path()));
    let signature =
        download(setting, beside, MAX_SIGNATURE_BYTES).await.context("cannot get its signature")?;
    Ok(Fetched {
        source: url.into(),
        component,
        signature: signature.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
    })
}

/// The last part can be a link that is moved to each new version, so it is not followed.
pub(super) fn lasting(path: &Path) -> Result<String> {
    let path = std::path::absolute(path)?;
    let real = path
        .parent()
        .zip(path.file_name())
        .and_then(|(folder, name)| Some(folder.canonicalize().ok()?.join(name)));
    Ok(real.unwrap_or(path).display().to_string())
}

/// A file, or the one `.wasm` file in a folder.
pub(crate) fn local(path: &Path) -> Result<Fetched> {
    let mut file = path.to_owned();
    if path.is_dir() {
        let entries = path.read_dir()?.flatten().map(|entry| entry.path());
        let found: Vec<PathBuf> = entries
            .filter(|path| path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("wasm")))
            .collect();
        let [only] = &found[..] else { bail!("the folder has {} .wasm files; name one", found.len()) };
        file.clone_from(only);
    }
    let (component, signature) =
        (input::file(&file, MAX_COMPONENT_BYTES)?, file.with_added_extension("minisig"));
    let signature = signature
        .is_file()
        .then(|| config::read(&signature))
        .transpose()
        .context("cannot read its signature")?;
    Ok(Fetched { source: lasting(path)?, component, signature })
}

/// The user has named the address, which is all the approval that it needs. A rule can still refuse it.
fn permit(setting: &Setting, url: &Url) -> Result<bool> {
    let host = url.host_str().and_then(|name| Host::parse(name, url.port_or_known_default()));
    let local = host.as_ref().is_some_and(|host| host.evident_reach() == Some(Reach::Loopback));
    let host = host.filter(|_| url.scheme() == "https" || url.scheme() == "http" && local);
    let host =
        host.ok_or_else(|| usage(anyhow!("plugins are downloaded over https, and {url} is not that")))?;
    let authority = Authority { effects: [Effect::External].into(), ..Authority::default() };
    match setting.rulebook.rules()?.decide(&authority, &Approvals::default(), Action::Connect(&host)).decision
    {
        Decision::Deny(denial) if !local => Err(refusal(anyhow!("{host}: {denial}"))),
        _ => Ok(local),
    }
}

/// `None` if there is no such file. Storage services say so with 403.
async fn download(setting: &Setting, mut url: Url, max_bytes: usize) -> Result<Option<Vec<u8>>> {
    let started_here = permit(setting, &url)?;
    for _ in 0..=MAX_REDIRECTS {
        let local = permit(setting, &url)?;
        ensure!(started_here || !local, "it redirects to this machine");
        let client =
            palisade_http::client(
                url.scheme() == "https",
                |builder| if local { builder.no_proxy() } else { builder },
            )?;
        let mut response = client.get(url.clone()).timeout(PATIENCE).send().await?;
        if let Some(next) = response.headers().get("location").filter(|_| response.status().is_redirection())
        {
            url = url.join(next.to_str()?)?;
            continue;
        }
        if matches!(response.status(), StatusCode::NOT_FOUND | StatusCode::FORBIDDEN) {
            return Ok(None);
        }
        ensure!(response.status().is_success(), "the server answered {}", response.status());
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            bytes.extend_from_slice(&chunk);
            ensure!(bytes.len() <= max_bytes, "it is larger than {} MiB", max_bytes >> 20);
        }
        return Ok(Some(bytes));
    }
    bail!("it redirects more than {MAX_REDIRECTS} times")
}
