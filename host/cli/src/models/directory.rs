//! Every provider that the user could name, and the way from a name to a server that may be used.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use palisade_model::{
    Address, Client, Cooldown, Endpoint, Facts, Health, Model, Neighbours, PROVIDERS, Price, Provider,
    Settings, expand, now,
};
use palisade_secrets::variable;
use palisade_store::Document;

use super::names::Wanted;
use super::steward::Steward;
use crate::credentials;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};

/// For a server that may not be there.
pub(crate) const PROBE: Duration = Duration::from_secs(3);
/// For one that the user has named.
pub(crate) const LIST: Duration = Duration::from_secs(20);

pub(crate) struct Directory {
    /// In the order in which they are tried.
    pub(crate) providers: Vec<(String, Provider)>,
    /// The user's `[models.NAME]`.
    pub(super) named: BTreeMap<String, Settings>,
    /// The providers that the user has said anything of.
    own: Vec<String>,
    prices: BTreeMap<String, Price>,
    /// What holds for every model.
    usual: Settings,
    credentials: PathBuf,
    health: Document,
    steward: Arc<Steward>,
    /// So that a provider's models share its connections and its token.
    endpoints: Mutex<BTreeMap<String, Arc<Endpoint>>>,
    /// The model that Palisade started with.
    pub(crate) first: OnceLock<Arc<Client>>,
}

pub(crate) async fn list(endpoint: &Endpoint, patience: Duration) -> Result<Vec<Facts>> {
    let listed = tokio::time::timeout(patience, endpoint.models()).await;
    Ok(listed.with_context(|| format!("{} did not answer in {patience:?}", endpoint.address))??)
}

impl Directory {
    pub(crate) fn new(setting: &Setting) -> Result<Self> {
        let Setting { config, home, rulebook, secrets, .. } = setting;
        let steward =
            Steward { rulebook: Arc::clone(rulebook), secrets: Arc::clone(secrets), root: wiring::root()? };
        let mut usual = Settings::default();
        (usual.timeout_s, usual.retries) = (config.timeout_s, config.retries);
        Ok(Self {
            providers: Provider::all(&config.providers),
            named: config.models.clone(),
            own: config.providers.keys().map(|name| name.to_lowercase()).collect(),
            prices: config.prices.clone(),
            usual,
            credentials: home.credentials.clone(),
            health: Document { path: home.cache.join("health.json"), field: "cooldowns" },
            steward: Arc::new(steward),
            endpoints: Mutex::default(),
            first: OnceLock::new(),
        })
    }

    /// The one that a session's models came from.
    pub(crate) fn of(model: &Model) -> Result<&Self> {
        (model.neighbours() as &dyn std::any::Any)
            .downcast_ref()
            .context("this session cannot change its model")
    }

    /// The provider with that name, in any letter case.
    pub(crate) fn provider(&self, name: &str) -> Result<&(String, Provider)> {
        self.providers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = self.providers.iter().map(|(name, _)| name.as_str()).collect();
            usage(anyhow!("there is no provider named {name:?}; the providers are {}", names.join(", ")))
        })
    }

    /// Puts a provider at another address.
    pub(crate) fn relocate(&mut self, name: &str, base_url: &str) {
        for (name, provider) in
            self.providers.iter_mut().filter(|(known, _)| known.eq_ignore_ascii_case(name))
        {
            (provider.base_url, provider.other_url) = (Some(base_url.to_owned()), None);
            self.own.push(name.clone());
        }
    }

    /// Takes from a provider that has an address all that the user has set for that one.
    pub(crate) fn vacate(&mut self, name: &str) {
        for (entry, built_in) in self.providers.iter_mut().zip(PROVIDERS.iter()) {
            if entry.0 == name && entry.1.base_url.is_some() {
                entry.clone_from(built_in);
            }
        }
    }

    /// What its stored key is kept under, so that the key goes to no other server.
    pub(crate) fn key_name(provider: &Provider) -> Option<String> {
        let base_url = expand(provider.base_url.as_ref()?, &variable).ok()?;
        Some(Address::hiding(provider.wire(), &base_url, provider.secrets(&variable)).ok()?.to_string())
    }

    /// Whether it has a key, in the environment or in store. The keychain is not opened.
    pub(crate) fn has_key(&self, provider: &Provider) -> bool {
        let is_stored = |name: String| {
            credentials::load(&self.credentials)
                .is_ok_and(|all| all.keys.contains_key(&name) || all.keychain.contains(&name))
        };
        provider.key(&variable).is_ok_and(|key| key.is_some())
            || self.credentials.exists() && Self::key_name(provider).is_some_and(is_stored)
    }

    /// Whether the user has given it a key or a table, and it is not one to look for.
    pub(crate) fn is_at_hand(&self, (name, provider): &(String, Provider)) -> bool {
        let is_keyed = (provider.base_url.is_some() || provider.needs_key()) && self.has_key(provider);
        provider.server.is_none() && (is_keyed || self.own.contains(name) && !provider.needs_key())
    }

    fn first_host(&self, endpoint: &Endpoint) -> String {
        self.first.get().map_or(endpoint, |first| &first.endpoint).address.host()
    }

    /// Checked against the policy. `typed` is a key that is not stored yet.
    pub(crate) fn connect(
        &self,
        name: &str,
        provider: Provider,
        typed: Option<String>,
    ) -> Result<Arc<Endpoint>> {
        let stored = match Self::key_name(&provider) {
            Some(address) if typed.is_none() && !provider.key(&variable).is_ok_and(|key| key.is_some()) => {
                credentials::value(&self.credentials, &address).map_err(usage)?
            }
            _ => typed,
        };
        let endpoint = Endpoint::new(name, provider, stored, self.steward.clone());
        let endpoint = endpoint.with_context(|| format!("cannot use {name}")).map_err(usage)?;
        self.steward.permit(&endpoint, &self.first_host(&endpoint))?;
        Ok(Arc::new(endpoint))
    }

    fn endpoints(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Endpoint>>> {
        self.endpoints.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The endpoint that a provider's name already leads to, checked against the policy again.
    fn adopted(&self, name: &str) -> Result<Option<Arc<Endpoint>>> {
        let Some(endpoint) = self.endpoints().get(name).cloned() else { return Ok(None) };
        self.steward.permit(&endpoint, &self.first_host(&endpoint))?;
        Ok(Some(endpoint))
    }

    /// Makes it the one that its provider's name leads to.
    pub(crate) fn adopt(&self, endpoint: &Arc<Endpoint>) {
        self.endpoints().insert(endpoint.name.clone(), Arc::clone(endpoint));
    }

    /// A provider's server, and its models. If it can be at two addresses, it is the first that answers.
    pub(crate) async fn survey(&self, name: &str, patience: Duration) -> Result<(Arc<Endpoint>, Vec<Facts>)> {
        let (name, provider) = self.provider(name)?;
        let ask = async |provider: Provider| {
            let endpoint = self.connect(name, provider, None)?;
            list(&endpoint, patience).await.map(|models| (endpoint, models))
        };
        let found = match self.adopted(name)? {
            Some(endpoint) => list(&endpoint, patience).await.map(|models| (endpoint, models)),
            None => match (ask(provider.clone()).await, elsewhere(provider)) {
                (Err(error), Some(other)) => ask(other).await.or(Err(error)),
                (found, _) => found,
            },
        };
        found.inspect(|(endpoint, _)| self.adopt(endpoint))
    }

    /// What each server that needs no set-up has, or why it has nothing.
    pub(crate) async fn discover(&self) -> Vec<(&str, Result<(Arc<Endpoint>, Vec<Facts>)>)> {
        let mut found = Vec::new();
        for (name, _) in self.providers.iter().filter(|(_, provider)| provider.server.is_some()) {
            found.push((name.as_str(), self.survey(name, PROBE).await));
        }
        found
    }

    /// What the main model's server lists, if the user has given its address. It gets their key in any case.
    pub(super) async fn gateway(&self, main: &Client) -> Option<(Arc<Endpoint>, Vec<Facts>)> {
        let (name, provider) = self.provider(&main.endpoint.name).ok()?;
        let is_hosted =
            PROVIDERS.iter().any(|(known, usual)| known == name && usual.base_url == provider.base_url);
        if is_hosted || provider.server.is_some() {
            return None;
        }
        let listed = self.survey(name, PROBE).await;
        listed.inspect_err(|error| tracing::debug!("{name} lists no models: {error:#}")).ok()
    }

    /// The model, ready to be asked. Its server is asked only if it has to say where it is, or what it has.
    pub(crate) async fn open(&self, provider: &str, wanted: Wanted) -> Result<Client> {
        let (name, provider) = self.provider(provider)?;
        let Some(model) = wanted.model.clone().or(provider.model.clone()) else {
            let (endpoint, models) = self.survey(name, LIST).await.map_err(|error| match error {
                _ if Status::of(&error) != Status::Failed => error,
                _ => error.context("no --model is named, and the server does not list its own"),
            })?;
            let none = || {
                usage(anyhow!("{} lists no chat model; add one, or name one with --model", endpoint.address))
            };
            return Ok(self.found(&endpoint, models.into_iter().next().ok_or_else(none)?, wanted));
        };
        if elsewhere(provider).is_some()
            && let Err(error) = self.survey(name, PROBE).await
        {
            tracing::debug!("{name} is not found: {error:#}");
        }
        let endpoint = match self.adopted(name)? {
            Some(endpoint) => endpoint,
            None => self.connect(name, provider.clone(), None)?,
        };
        if provider.other_url.is_none() {
            self.adopt(&endpoint);
        }
        Ok(self.client(&endpoint, &expand(&model, &variable).map_err(usage)?, wanted))
    }

    /// Checked against the policy at each use. It is not the session's model, so offline makes no exception for it.
    pub(crate) async fn for_embeddings(&self, provider: &str, model: &str) -> Result<Arc<Endpoint>> {
        let known = self.endpoints().get(&self.provider(provider)?.0).cloned();
        let endpoint = match known {
            Some(endpoint) => endpoint,
            None => self.open(provider, Wanted::new(Some(provider), Some(model))).await?.endpoint,
        };
        self.steward.permit(&endpoint, "").map(|()| endpoint)
    }

    /// A model that works beside the main one, which is `usual`'s and is not itself opened.
    pub(crate) async fn open_beside(&self, wanted: Wanted, usual: Option<&str>) -> Result<Client> {
        let unplaced = || usage(anyhow!("name its provider too, as PROVIDER/MODEL"));
        let provider = wanted.provider.clone().ok_or_else(unplaced)?;
        // Opening can ask the server what it has.
        self.sketch(&provider).map_or(Ok(()), |endpoint| self.permit_beside(&endpoint, usual))?;
        self.open(&provider, wanted).await
    }

    /// Checks such a model against the policy as it is now. Offline excepts only the main model's host.
    pub(crate) fn permit_beside(&self, endpoint: &Endpoint, usual: Option<&str>) -> Result<()> {
        let first = usual.and_then(|name| self.sketch(name)).map(|main| main.address.host());
        self.steward.permit(endpoint, &first.unwrap_or_default())
    }

    /// A model that its server has described.
    pub(crate) fn found(&self, endpoint: &Arc<Endpoint>, facts: Facts, wanted: Wanted) -> Client {
        let client = self.client(endpoint, &facts.model, wanted);
        client.know(facts);
        client
    }

    pub(crate) fn client(&self, endpoint: &Arc<Endpoint>, model: &str, wanted: Wanted) -> Client {
        let origin = format!("{}/{model}", endpoint.name);
        let own = wanted.name.as_ref().and_then(|name| self.named.get(name)).or(self.named.get(&origin));
        let settings =
            wanted.flags.over(own.cloned().unwrap_or_default()).over(wanted.config).over(self.usual.clone());
        let price = self.prices.get(&origin).or(self.prices.get(model)).cloned();
        let mut client = Client::new(Arc::clone(endpoint), model, settings, price);
        client.name = wanted.name.unwrap_or(origin);
        client
    }

    /// One that is only listed: it has no stored key, and nothing is recorded of it.
    pub(crate) fn sketch(&self, name: &str) -> Option<Arc<Endpoint>> {
        let (name, provider) = self.provider(name).ok()?;
        let known = self.endpoints().get(name).cloned();
        let stored = || self.has_key(provider).then(String::new);
        let new = || Endpoint::new(name, provider.clone(), stored(), self.steward.clone()).ok().map(Arc::new);
        known.or_else(new).filter(|endpoint| self.steward.would_permit(endpoint, &self.first_host(endpoint)))
    }

    /// Ends every cooldown.
    pub(super) fn reset(&self) -> Result<()> {
        Ok(palisade_store::replace_file(
            &self.health.path,
            self.health.text(&serde_json::json!({}))?.as_bytes(),
        )?)
    }
}

/// The provider at its other address, if it has one.
fn elsewhere(provider: &Provider) -> Option<Provider> {
    let mut other = provider.clone();
    other.base_url = Some(other.other_url.take()?);
    (Directory::key_name(&other) != Directory::key_name(provider)).then_some(other)
}

impl Neighbours for Directory {
    fn at_hand(&self) -> Vec<Client> {
        let usual = self.first.get().map(|first| first.endpoint.name.as_str());
        let named = self.named.keys().filter_map(|name| self.read(name, usual).ok());
        let keyed =
            self.providers.iter().filter(|entry| Some(entry.0.as_str()) == usual || self.is_at_hand(entry));
        let defaults = keyed.flat_map(|(name, provider)| {
            let models = provider.model.iter().chain(&provider.cheap_model);
            models.filter_map(|model| Some(Wanted::new(Some(name), Some(&expand(model, &variable).ok()?))))
        });
        let sketch = |wanted: Wanted| {
            Some(self.client(&self.sketch(wanted.provider.as_ref()?)?, &wanted.model.clone()?, wanted))
        };
        named.chain(defaults).filter_map(sketch).collect()
    }

    fn cooldowns(&self) -> BTreeMap<String, Cooldown> {
        self.health
            .read()
            .inspect_err(|error| tracing::warn!("no cooldown is known: {error}"))
            .unwrap_or_default()
    }

    fn record(&self, identity: &str, cooldown: Option<&Cooldown>) {
        let change = |all: &mut BTreeMap<String, Cooldown>| {
            all.retain(|name, cooldown| name != identity && cooldown.health(now()) != Health::Ready);
            all.extend(cooldown.map(|cooldown| (identity.to_owned(), cooldown.clone())));
            Ok(())
        };
        if let Err(error) = self.health.change(change) {
            tracing::warn!("the cooldown is not kept; `palisade models --reset` starts afresh: {error}");
        }
    }
}
