//! The `[queue]` table of the config.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_platform::path::Canonical;
use palisade_policy::{Host, Reach};
use palisade_queue::{Login, Team, Webhook};
use reqwest::Url;
use serde::Deserialize;

use crate::config;

const NATS_PORT: u16 = 4222;
const MAX_WEBHOOKS: usize = 16;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(super) slots: Slots,
    answer_s: Option<NonZeroU32>,
    webhooks: BTreeMap<String, Listed>,
    server: Option<String>,
    name: Option<String>,
    /// The names of the team's queues, by folder.
    projects: BTreeMap<PathBuf, String>,
    replicas: Option<u8>,
    user: Option<String>,
    password_from: Option<String>,
    token_from: Option<String>,
    credentials_from: Option<String>,
    ca: Option<PathBuf>,
    client_certificate: Option<PathBuf>,
    client_key: Option<PathBuf>,
    lease_s: Option<NonZeroU32>,
    pub(super) models: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    url: String,
    secret_from: String,
    #[serde(default)]
    every_task: bool,
    retry_ms: Option<u16>,
}

/// How many tasks run at once.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
pub(crate) struct Slots(pub(super) usize);

impl Default for Slots {
    fn default() -> Self {
        Self(3)
    }
}

impl TryFrom<i64> for Slots {
    type Error = &'static str;

    fn try_from(count: i64) -> Result<Self, Self::Error> {
        usize::try_from(count)
            .ok()
            .filter(|count| (1..=10).contains(count))
            .map(Self)
            .ok_or("there are 1 to 10 slots")
    }
}

fn seconds(set: Option<NonZeroU32>, default: u32) -> Duration {
    Duration::from_secs(set.map_or(default, NonZeroU32::get).into())
}

pub(super) fn host_of(url: &Url) -> Option<Host> {
    Host::parse(url.host_str()?, url.port_or_known_default().or(Some(NATS_PORT)))
}

/// An error does not quote it, as it may hold a password.
fn address(text: &str, schemes: [&str; 2]) -> Result<Url> {
    let url =
        Url::parse(text.trim()).ok().filter(|url| schemes.contains(&url.scheme()) && host_of(url).is_some());
    let url = url
        .with_context(|| format!("it must start with {}:// or {}://, and a host", schemes[0], schemes[1]))?;
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "it must hold no login; `palisade secret set` stores those"
    );
    Ok(url)
}

impl Settings {
    pub(super) fn patience(&self) -> Duration {
        seconds(self.answer_s, 3600)
    }

    pub(super) fn lease(&self) -> Duration {
        seconds(self.lease_s, 30)
    }

    pub(super) fn webhooks(&self) -> Result<BTreeMap<String, Webhook>> {
        ensure!(self.webhooks.len() <= MAX_WEBHOOKS, "[queue.webhooks] can list {MAX_WEBHOOKS}");
        let checked = |(name, Listed { url, secret_from, every_task, retry_ms }): (&String, &Listed)| {
            let url = address(url, ["https", "http"])
                .with_context(|| format!("cannot use queue.webhooks.{name}.url"))?;
            let retry = Duration::from_millis(retry_ms.unwrap_or(2000).into());
            Ok((name.clone(), Webhook { url, secret: secret_from.clone(), every_task: *every_task, retry }))
        };
        self.webhooks.iter().map(checked).collect()
    }

    /// `None` where the project at `root` has the embedded queue.
    pub(super) fn team(&self, root: &Path) -> Result<Option<Team>> {
        let Some(servers) = &self.server else { return Ok(None) };
        let path = |path: &PathBuf| {
            config::absolute(path.clone()).map_err(|cause| anyhow!("under [queue], {cause}"))
        };
        let mut name = self.name.as_deref().or(self.projects.is_empty().then_some("default"));
        for (folder, own) in &self.projects {
            if path(folder)?.canonical().is_ok_and(|folder| root.starts_with(folder)) {
                name = Some(own);
            }
        }
        let Some(name) = name else { return Ok(None) };
        let is_name = (1..=64).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        ensure!(is_name, "a queue's name has up to 64 letters, digits, `-` and `_`, which {name:?} does not");
        let servers =
            servers.split(',').map(|server| address(server, ["tls", "nats"])).collect::<Result<Vec<_>>>();
        let servers = servers.context("cannot use queue.server")?;
        let login = match (
            self.user.clone(),
            self.password_from.clone(),
            self.token_from.clone(),
            self.credentials_from.clone(),
        ) {
            (None, None, None, None) => None,
            (Some(user), Some(password), None, None) => Some(Login::Password(user, password)),
            (None, None, Some(token), None) => Some(Login::Token(token)),
            (None, None, None, Some(credentials)) => Some(Login::Credentials(credentials)),
            _ => bail!(
                "[queue] takes one login: `user` with `password_from`, `token_from`, or `credentials_from`"
            ),
        };
        let is_exposed = |server: &Url| {
            server.scheme() != "tls"
                && host_of(server).and_then(|host| host.evident_reach()) != Some(Reach::Loopback)
        };
        ensure!(
            !matches!(login, Some(Login::Password(..) | Login::Token(_))) || !servers.iter().any(is_exposed),
            "queue.server must start with tls://, or the login would cross the network in the clear"
        );
        let identity = match (&self.client_certificate, &self.client_key) {
            (None, None) => None,
            (Some(certificate), Some(key)) => Some((path(certificate)?, path(key)?)),
            _ => bail!("queue.client_certificate and queue.client_key go together"),
        };
        let (replicas, authority) =
            (self.replicas.unwrap_or(1).into(), self.ca.as_ref().map(path).transpose()?);
        ensure!((1..=5).contains(&replicas), "queue.replicas is 1 to 5");
        Ok(Some(Team { servers, name: name.to_owned(), replicas, login, authority, identity }))
    }
}
