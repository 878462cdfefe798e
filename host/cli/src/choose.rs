//! Chooses the model: by the flags, else the config, else a key in the environment, else a local
//! server that answers.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use palisade_model::{Endpoint, Model, PROVIDERS, Provider};
use palisade_policy::Host;
use palisade_secrets::variable;

use crate::credentials;
use crate::status::usage;
use crate::wiring::Setting;

/// For a server that may not be there.
const PROBE: Duration = Duration::from_secs(2);
/// For one that the user has named.
const LIST: Duration = Duration::from_secs(20);

/// `None` if nothing names a provider and none can be found.
pub(crate) async fn model(setting: &Setting) -> Result<Option<Model>> {
    let Setting { options, config, .. } = setting;
    // An address with no provider is never taken for one whose key is in the environment.
    let implied = |base_url: &Option<String>| base_url.as_ref().map(|_| "openai-compatible");
    let own = config.provider.as_deref().or(implied(&config.base_url));
    let other_address = implied(&options.base_url).filter(|_| options.base_url != config.base_url);
    let named = options.provider.as_deref().or(other_address).or(own);
    // The config's model and address belong to the config's provider.
    let configured = own.is_none_or(|own| named.is_some_and(|named| named.eq_ignore_ascii_case(own)));
    let name = options.model.as_deref().or(config.model.as_deref().filter(|_| configured));
    let base_url = options.base_url.as_deref().or(config.base_url.as_deref().filter(|_| configured));

    let provider = match named {
        Some(named) => Provider::named(named).ok_or_else(|| {
            let names: Vec<_> = PROVIDERS.iter().map(|provider| provider.name).collect();
            usage(anyhow!("there is no provider named {named:?}; the providers are {}", names.join(", ")))
        })?,
        None => match by_key(name) {
            Some(provider) => provider,
            None => return local(setting, name).await,
        },
    };
    let endpoint = endpoint(setting, provider, base_url).map_err(usage)?;
    permit(setting, &endpoint)?;
    let name = match name.or(provider.model) {
        Some(name) => name.to_owned(),
        None => {
            let listed =
                list(&endpoint).await.context("no --model is named, and the server does not list its own")?;
            listed
                .into_iter()
                .next()
                .ok_or_else(|| usage(anyhow!("{} has no chat model; add one to it", endpoint.address())))?
        }
    };
    Ok(Some(Model::new(endpoint, name, config.model_settings())))
}

/// Whether the admin policy lets anything be sent there.
pub(crate) fn permit(setting: &Setting, endpoint: &Endpoint) -> Result<()> {
    let (provider, host) = (endpoint.provider().name, Host::parse(&endpoint.host(), None));
    let what = format!("{provider} at {}", endpoint.address());
    setting.rulebook.enforce(&what, |policy| policy.against_model(provider, host.as_ref()))
}

pub(crate) async fn list(endpoint: &Endpoint) -> Result<Vec<String>> {
    let listed = tokio::time::timeout(LIST, endpoint.models()).await;
    Ok(listed.with_context(|| format!("{} did not answer in {LIST:?}", endpoint.address()))??)
}

/// With several keys, the one whose provider makes the named model's family.
fn by_key(model: Option<&str>) -> Option<&'static Provider> {
    let family = |model: Option<&str>| Some(model?.split('-').next()?.to_owned());
    let keyed =
        PROVIDERS.iter().filter(|provider| provider.needs_key && key_in_environment(provider).is_some());
    keyed.min_by_key(|provider| family(provider.model) != family(model))
}

async fn local(setting: &Setting, name: Option<&str>) -> Result<Option<Model>> {
    for provider in PROVIDERS.iter().filter(|provider| !provider.needs_key && provider.base_url.is_some()) {
        let endpoint = endpoint(setting, provider, None).map_err(usage)?;
        if let Err(refusal) = permit(setting, &endpoint) {
            tracing::debug!("{refusal}");
            continue;
        }
        match tokio::time::timeout(PROBE, endpoint.models()).await {
            Ok(Ok(models)) if !models.is_empty() => {
                let name = name.unwrap_or(&models[0]).to_owned();
                return Ok(Some(Model::new(endpoint, name, setting.config.model_settings())));
            }
            other => tracing::debug!("no {} at {}: {other:?}", provider.name, endpoint.address()),
        }
    }
    Ok(None)
}

pub(crate) fn key_in_environment(provider: &Provider) -> Option<String> {
    variable(provider.key_variable?)
}

fn endpoint(setting: &Setting, provider: &'static Provider, base_url: Option<&str>) -> Result<Endpoint> {
    let base_url = base_url.map(str::to_owned).or_else(|| usual_address(provider));
    let base_url = base_url
        .with_context(|| format!("{} needs --base-url, such as http://localhost:8080/v1", provider.name))?;
    let key = match key_in_environment(provider) {
        Some(key) => Some(key),
        None => credentials::value(
            &setting.home.credentials,
            &Endpoint::new(provider, &base_url, None)?.address(),
        )?,
    };
    key.iter().for_each(|key| setting.secrets.note(key));
    if let (None, true, Some(name)) = (&key, provider.needs_key, provider.key_variable) {
        return Err(anyhow!("{} needs a key; set {name}", provider.name));
    }
    Ok(Endpoint::new(provider, &base_url, key)?)
}

/// Where the provider's own tools would look for it.
pub(crate) fn usual_address(provider: &Provider) -> Option<String> {
    let moved = match provider.name {
        "anthropic" => variable("ANTHROPIC_BASE_URL"),
        "openai" => variable("OPENAI_BASE_URL"),
        "ollama" => variable("OLLAMA_HOST").map(|host| ollama_address(&host)),
        "llama.cpp" => {
            let host = variable("LLAMA_ARG_HOST").unwrap_or("127.0.0.1".to_owned());
            Some(format!("http://{host}:{}/v1", variable("LLAMA_ARG_PORT").unwrap_or("8080".to_owned())))
        }
        _ => None,
    };
    moved.or(provider.base_url.map(str::to_owned))
}

/// `OLLAMA_HOST` can leave out the scheme, the host or the port.
fn ollama_address(host: &str) -> String {
    let host = host.trim_end_matches('/');
    if host.contains("://") {
        return format!("{host}/v1");
    }
    let (host, port) =
        host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).unwrap_or((host, "11434"));
    format!("http://{}:{port}/v1", if host.is_empty() { "127.0.0.1" } else { host })
}

/// What `run` says when there is no model.
pub(crate) fn advice(setting: &Setting) -> anyhow::Error {
    usage(anyhow!(
        "no model is set up. Do one of these:\n  \
         - set ANTHROPIC_API_KEY or OPENAI_API_KEY\n  \
         - start Ollama with a model pulled, or llama.cpp's llama-server\n  \
         - pass --provider openai-compatible --base-url URL --model NAME\n  \
         - run `palisade`, which asks a few questions and writes {}",
        setting.home.config.display()
    ))
}

#[test]
fn ollama_host_is_read_in_each_of_its_forms() {
    assert_eq!(
        ["box", ":1", "[::1]", "[::1]:2", "https://box/"].map(ollama_address),
        [
            "http://box:11434/v1",
            "http://127.0.0.1:1/v1",
            "http://[::1]:11434/v1",
            "http://[::1]:2/v1",
            "https://box/v1"
        ]
    );
}
