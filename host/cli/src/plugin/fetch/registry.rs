//! Pulls an artifact from an OCI registry. The libraries for that bring their own HTTP client, which
//! would follow redirects and token services past the policy.

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use docker_credential::DockerCredential;
use palisade_packages::Image;
use palisade_policy::Host;
use palisade_runtime::MAX_COMPONENT_BYTES;
use palisade_store::Digest;
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{StatusCode, Url};
use serde::Deserialize;
use serde_json::Value;

use super::download::{body, get, is_local, permit};
use super::{Content, MAX_SIGNATURE_BYTES};
use crate::wiring::Setting;

const MAX_MANIFEST_BYTES: usize = 4 << 20;

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Layer {
    digest: String,
}

struct Repository<'a> {
    setting: &'a Setting,
    image: &'a Image,
    base: Url,
    headers: HeaderMap,
}

fn digest_of(bytes: &[u8]) -> String {
    format!("sha256:{}", Digest::of(bytes))
}

pub(super) async fn pull(setting: &Setting, image: &Image) -> Result<(Option<String>, Content)> {
    let local = Host::parse(&image.registry, Some(443)).is_some_and(|host| is_local(&host));
    let host = if image.registry == "docker.io" { "registry-1.docker.io" } else { &image.registry };
    let base =
        Url::parse(&format!("{}://{host}/v2/{}/", if local { "http" } else { "https" }, image.repository))?;
    let headers = HeaderMap::from_iter([(
        ACCEPT,
        HeaderValue::from_static("application/vnd.oci.image.manifest.v1+json"),
    )]);
    let mut repository = Repository { setting, image, base, headers };

    let found = repository.artifact(&image.reference, MAX_COMPONENT_BYTES).await?;
    let (revision, bytes) =
        found.with_context(|| format!("the registry has no {} there", image.reference))?;
    let signature =
        repository.artifact(&format!("sha256-{}.minisig", Digest::of(&bytes)), MAX_SIGNATURE_BYTES).await;
    let signature = signature
        .context("cannot get its signature")?
        .map(|(_, text)| encoding_rs::UTF_8.decode(&text).0.into_owned());
    Ok((Some(revision), Content::File { name: image.repository.clone().into(), bytes, signature }))
}

impl Repository<'_> {
    /// Its manifest's digest, and its one layer.
    async fn artifact(&mut self, reference: &str, max_bytes: usize) -> Result<Option<(String, Vec<u8>)>> {
        let Some(manifest) = self.read("manifests", reference, MAX_MANIFEST_BYTES).await? else {
            return Ok(None);
        };
        let Manifest { layers } = serde_json::from_slice(&manifest).context("its manifest is not valid")?;
        let [Layer { digest }] = &layers[..] else {
            bail!("it has {} layers, and a Wasm artifact has one", layers.len())
        };
        let is_digest = digest
            .strip_prefix("sha256:")
            .is_some_and(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()));
        ensure!(is_digest, "its layer has no SHA-256 digest");
        let layer = self.read("blobs", digest, max_bytes).await?.context("the registry lacks its layer")?;
        Ok(Some((digest_of(&manifest), layer)))
    }

    /// What is asked for by digest is checked against it.
    async fn read(&mut self, kind: &str, reference: &str, max_bytes: usize) -> Result<Option<Vec<u8>>> {
        let url = self.base.join(&format!("{kind}/{reference}"))?;
        let mut response = get(self.setting, &url, self.headers.clone()).await?;
        // A server that it redirects to could otherwise have the login sent where it likes.
        if response.status() == StatusCode::UNAUTHORIZED && response.url().origin() == url.origin() {
            let challenge =
                response.headers().get(WWW_AUTHENTICATE).context("the registry names no way to log in")?;
            let authorization = self.authorization(challenge.to_str()?).await?;
            self.headers.insert(AUTHORIZATION, authorization);
            response = get(self.setting, &url, self.headers.clone()).await?;
        }
        ensure!(response.status() != StatusCode::UNAUTHORIZED, self.needs_login());
        let bytes = body(response, max_bytes).await?;
        let altered =
            reference.contains(':') && bytes.as_ref().is_some_and(|bytes| digest_of(bytes) != reference);
        ensure!(!altered, "what the registry sent is not {reference}");
        Ok(bytes)
    }

    fn needs_login(&self) -> anyhow::Error {
        anyhow!(
            "it is private or not there; `docker login {}` or `podman login` stores a login",
            self.image.registry
        )
    }

    /// The user's, as Docker or Podman has it.
    fn login(&self) -> Result<Option<HeaderValue>> {
        let registry = &self.image.registry;
        // A public artifact needs none, so a policy against logins does not stop that.
        if super::allow_login(self.setting, &format!("using the login for {registry}")).is_err() {
            return Ok(None);
        }
        let found = docker_credential::get_credential(registry)
            .or_else(|_| docker_credential::get_podman_credential(registry));
        let Ok(DockerCredential::UsernamePassword(user, password)) = found else { return Ok(None) };
        let encoded = base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}"));
        Ok(Some(format!("Basic {encoded}").try_into()?))
    }

    async fn authorization(&self, challenge: &str) -> Result<HeaderValue> {
        let challenges = http_auth::parse_challenges(challenge)
            .map_err(|error| anyhow!("its challenge is not valid: {error}"))?;
        let Some(bearer) =
            challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))
        else {
            return self.login()?.ok_or_else(|| self.needs_login());
        };
        let parameter =
            |name| bearer.params.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_unescaped());
        let scope = format!("repository:{}:pull", self.image.repository);
        let query =
            [("scope", scope)].into_iter().chain(parameter("service").map(|service| ("service", service)));
        let url = Url::parse_with_params(&parameter("realm").context("its challenge has no realm")?, query)?;
        let [ours, theirs] = [&self.base, &url].map(|url| permit(self.setting, url));
        ensure!(is_local(&ours?) || !is_local(&theirs?), "its token service is on this machine");

        let response =
            get(self.setting, &url, self.login()?.map(|login| (AUTHORIZATION, login)).into_iter().collect())
                .await?;
        ensure!(response.status() != StatusCode::UNAUTHORIZED, self.needs_login());
        let answer = body(response, MAX_MANIFEST_BYTES).await?.ok_or_else(|| self.needs_login())?;
        let answer: Value = serde_json::from_slice(&answer).context("its token service sent no JSON")?;
        let token = answer["token"]
            .as_str()
            .or(answer["access_token"].as_str())
            .context("its token service sent no token")?;
        Ok(format!("Bearer {token}").try_into()?)
    }
}
