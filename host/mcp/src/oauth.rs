//! Gets tokens for a remote server: by a login in the browser, by refreshing one, or with a
//! client's own credentials.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use oauth2::ClientSecret;
use rmcp::transport::auth::enterprise::{
    EmaAuthorizationServer, EmaClientAuthentication, EmaExchangeRequest,
};
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, AuthorizationRequest, AuthorizationSession,
    ClientCredentialsConfig, JwtSigningAlgorithm, WWWAuthenticateParams,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;
use url::form_urlencoded::{Serializer, byte_serialize};

use crate::Keeper;
use crate::callback::Callback;
use crate::definition::{Flow, OAuth};
use crate::errand::Errands;
use crate::failure::Failure;

const VERSION: u32 = 1;
const BROWSER: Duration = Duration::from_secs(300);

/// What is stored of a login. A refresh goes to the endpoint that issued the token, whatever the
/// server says by then.
#[derive(Serialize, Deserialize)]
struct Login {
    version: u32,
    token_endpoint: Url,
    resource: String,
    client_id: String,
    client_secret: Option<String>,
    secret_in_body: bool,
    scopes: BTreeSet<String>,
    /// Those that the server has asked for since.
    wanted: BTreeSet<String>,
    #[serde(flatten)]
    tokens: Tokens,
}

#[derive(Serialize, Deserialize)]
struct Tokens {
    access_token: String,
    refresh_token: Option<String>,
}

/// One server's login, for one call.
pub(crate) struct Account<'a> {
    pub(crate) name: &'a str,
    pub(crate) url: &'a Url,
    /// With its variables expanded.
    pub(crate) settings: OAuth,
    pub(crate) keeper: &'a Arc<dyn Keeper>,
    /// What its login is stored under.
    pub(crate) key: String,
    pub(crate) errands: Arc<Errands>,
}

fn secret_in_body(metadata: &AuthorizationMetadata) -> bool {
    let methods =
        metadata.additional_fields.get("token_endpoint_auth_methods_supported").and_then(Value::as_array);
    let has = |method: &str| methods.is_some_and(|methods| methods.contains(&method.into()));
    has("client_secret_post") && !has("client_secret_basic")
}

fn words(scope: &str) -> impl Iterator<Item = String> {
    scope.split_whitespace().map(str::to_owned)
}

impl Login {
    async fn load(keeper: &Arc<dyn Keeper>, key: &str) -> Result<Option<Self>, Failure> {
        let (shared, key) = (Arc::clone(keeper), key.to_owned());
        let text = tokio::task::spawn_blocking(move || shared.load(&key)).await.map_err(Failure::failed)?;
        let text = text.map_err(Failure::failed)?.unwrap_or_default();
        if let Some(found) = palisade_store::newer_version(&text, VERSION) {
            return Err(Failure::failed(format!(
                "its login has version {found}, which needs a newer Palisade; `palisade mcp logout` removes it"
            )));
        }
        // A new login replaces one that cannot be read.
        let login = serde_json::from_str::<Self>(&text).ok();
        Ok(login.filter(|login| login.version == VERSION).inspect(|login| login.conceal(&**keeper)))
    }

    fn conceal(&self, keeper: &dyn Keeper) {
        let values = [&self.tokens.access_token]
            .into_iter()
            .chain(&self.tokens.refresh_token)
            .chain(&self.client_secret);
        values.for_each(|value| keeper.conceal(value));
    }
}

impl Account<'_> {
    /// The token that is stored under a name.
    pub(crate) async fn token(keeper: &Arc<dyn Keeper>, key: &str) -> Result<Option<String>, Failure> {
        Ok(Login::load(keeper, key).await?.map(|login| login.tokens.access_token))
    }

    async fn save(&self, login: &Login) -> Result<String, Failure> {
        login.conceal(&**self.keeper);
        let (keeper, key, text) = (Arc::clone(self.keeper), self.key.clone(), json!(login).to_string());
        let saved = tokio::task::spawn_blocking(move || keeper.save(&key, &text)).await;
        saved.map_err(Failure::failed)?.map_err(Failure::failed)
    }

    /// A token to try in place of the one that the server has turned down, if that takes no browser.
    pub(crate) async fn renew(
        &self,
        rejected: Option<&str>,
        challenge: Option<&str>,
    ) -> Result<String, Failure> {
        if self.settings.grant != Flow::AuthorizationCode {
            return self.unattended(challenge).await.inspect(|token| self.keeper.conceal(token));
        }
        let log_in = |why: &str| {
            Failure::failed(format!("{why}; the user can run `palisade mcp login {}`", self.name))
        };
        let mut login =
            Login::load(self.keeper, &self.key).await?.ok_or_else(|| log_in("it needs a login"))?;
        // Another Palisade has logged in, or has used the refresh token up.
        if rejected != Some(&login.tokens.access_token) {
            return Ok(login.tokens.access_token);
        }
        let challenge = WWWAuthenticateParams::parse(challenge.unwrap_or_default(), self.url);
        if challenge.is_insufficient_scope() {
            let scope = challenge.scope.unwrap_or_default();
            login.wanted = words(&scope).filter(|scope| !login.scopes.contains(scope)).take(64).collect();
            if login.wanted.is_empty() {
                return Err(Failure::failed(
                    "it forbids this, though the login has every scope that it names",
                ));
            }
            self.save(&login).await?;
            return Err(log_in(&format!("it needs a login with the scopes {scope:.200}")));
        }
        let refreshed = self.refresh(&login).await?.ok_or_else(|| log_in("its login has run out"))?;
        login.tokens =
            Tokens { refresh_token: refreshed.refresh_token.or(login.tokens.refresh_token), ..refreshed };
        self.save(&login).await?;
        Ok(login.tokens.access_token)
    }

    /// The SDK's refresh has neither the registered client's secret nor the resource after a restart.
    async fn refresh(&self, login: &Login) -> Result<Option<Tokens>, Failure> {
        let Some(token) = &login.tokens.refresh_token else { return Ok(None) };
        let mut request =
            self.errands.client(&login.token_endpoint).await?.post(login.token_endpoint.clone());
        let mut form =
            vec![("grant_type", "refresh_token"), ("refresh_token", token), ("resource", &login.resource)];
        let encoded = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
        match &login.client_secret {
            Some(secret) if login.secret_in_body => {
                form.extend([("client_id", &*login.client_id), ("client_secret", secret)])
            }
            Some(secret) => request = request.basic_auth(encoded(&login.client_id), Some(encoded(secret))),
            None => form.push(("client_id", &login.client_id)),
        }
        let body = Serializer::new(String::new()).extend_pairs(form).finish();
        let request = request
            .header("content-type", "application/x-www-form-urlencoded")
            .header("accept", "application/json");
        let answer = Errands::send(request.body(body)).await?;
        if answer.status().is_server_error() {
            return Err(Failure::failed(format!("renewing its login failed with HTTP {}", answer.status())));
        }
        Ok(serde_json::from_slice(answer.body()).ok())
    }

    async fn discover(
        &self,
        challenge: Option<&str>,
    ) -> Result<(AuthorizationManager, AuthorizationMetadata), Failure> {
        let failed = |error| self.errands.explain(&error);
        let manager = AuthorizationManager::new_with_oauth_http_client(
            self.url.clone(),
            Arc::clone(&self.errands) as _,
        );
        let mut manager = manager.await.map_err(failed)?;
        if let Some(issuer) = &self.settings.issuer {
            manager.set_expected_issuer(issuer).map_err(failed)?;
        }
        let own = |address: &str| Url::parse(address).is_ok_and(|url| url.origin() == self.url.origin());
        let metadata = match manager.resolve_metadata_from_challenge(challenge).await {
            // Servers of 2025-03-26 keep their metadata at the root, whatever path their issuer has.
            Err(AuthError::AuthorizationServerMismatch { expected_issuer, received_issuer })
                if own(&expected_issuer) && own(&received_issuer) =>
            {
                let url =
                    self.url.join("/.well-known/oauth-authorization-server").map_err(Failure::failed)?;
                let answer = Errands::send(self.errands.client(&url).await?.get(url)).await?;
                let found = serde_json::from_slice::<AuthorizationMetadata>(answer.body()).ok();
                let found = found.filter(|found| found.issuer.as_ref() == Some(&received_issuer));
                found.ok_or_else(|| {
                    failed(AuthError::AuthorizationServerMismatch { expected_issuer, received_issuer })
                })?
            }
            resolved => resolved.map_err(failed)?.metadata,
        };
        manager.set_metadata(metadata.clone());
        Ok((manager, metadata))
    }

    async fn scopes(&self, manager: &AuthorizationManager) -> Vec<String> {
        match self.settings.scopes.is_empty() {
            true => manager.select_initial_scopes(&[]).await,
            false => self.settings.scopes.clone(),
        }
    }

    /// `show` is given the address for the browser. Returns the token, and a sentence on where it is kept.
    pub(crate) async fn log_in(
        &self,
        challenge: Option<&str>,
        show: impl FnOnce(&Url),
    ) -> Result<(String, String), Failure> {
        let failed = |error| self.errands.explain(&error);
        let (mut manager, metadata) = self.discover(challenge).await?;
        let mut scopes = BTreeSet::from_iter(self.scopes(&manager).await);
        scopes.extend(
            Login::load(self.keeper, &self.key)
                .await?
                .into_iter()
                .flat_map(|old| old.scopes.into_iter().chain(old.wanted)),
        );
        let callback = Callback::open(self.settings.callback_port).await;
        let callback =
            callback.map_err(|error| Failure::failed(format!("cannot listen for the browser: {error}")))?;

        let OAuth { mut client_id, mut client_secret, client_metadata_url, .. } = self.settings.clone();
        if metadata.additional_fields.get("client_id_metadata_document_supported") == Some(&true.into()) {
            client_id = client_id.or(client_metadata_url);
        }
        let client_id = match client_id {
            Some(id) => id,
            None if metadata.registration_endpoint.is_none() => {
                return Err(Failure::failed(
                    "it registers no clients; put the one that you have in `oauth.clientId`",
                ));
            }
            None => {
                let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
                let client = manager
                    .register_client("Palisade", callback.url.as_str(), &scopes)
                    .await
                    .map_err(failed)?;
                client_secret = client.client_secret;
                client.client_id
            }
        };
        let mut request = AuthorizationRequest::new(callback.url.as_str()).with_initial_scope_selection();
        (request.client_id, request.client_secret) = (Some(client_id.clone()), client_secret.clone());
        let session = AuthorizationSession::new(manager, request.with_scopes(scopes)).await;
        let session = session.map_err(|(_, error)| failed(error))?;
        let page = Url::parse(session.get_authorization_url()).map_err(Failure::failed)?;
        self.errands.check_scheme(&page)?;
        let asked = |key: &str| {
            page.query_pairs().filter(|(own, _)| own == key).last().unwrap_or_default().1.into_owned()
        };

        show(&page);
        let back = tokio::time::timeout(BROWSER, callback.wait(&asked("state"))).await;
        let back = back
            .map_err(|_| Failure::failed("the browser did not come back in five minutes"))?
            .map_err(Failure::failed)?;
        let errors: Vec<_> =
            back.query_pairs().filter(|(key, _)| key.starts_with("error")).map(|(_, said)| said).collect();
        if !errors.is_empty() {
            return Err(Failure::failed(format!("the login was refused: {:.300}", errors.join(": "))));
        }
        let issued = json!(session.handle_callback_url(back.as_str()).await.map_err(failed)?);
        let login = Login {
            version: VERSION,
            token_endpoint: Url::parse(&metadata.token_endpoint).map_err(Failure::failed)?,
            resource: asked("resource"),
            client_id,
            client_secret,
            secret_in_body: secret_in_body(&metadata),
            scopes: words(issued["scope"].as_str().unwrap_or(&asked("scope"))).collect(),
            wanted: BTreeSet::new(),
            tokens: serde_json::from_value(issued).map_err(Failure::failed)?,
        };
        self.save(&login).await.map(|kept| (login.tokens.access_token, kept))
    }

    /// Such a token can be had again at any time, so it is not stored.
    async fn unattended(&self, challenge: Option<&str>) -> Result<String, Failure> {
        let failed = |error| self.errands.explain(&error);
        let missing = |key: &str| Failure::failed(format!("its `oauth.grant` needs `oauth.{key}`"));
        let OAuth { grant, client_id, client_secret, private_key, algorithm, identity_provider, .. } =
            self.settings.clone();
        let client_id = client_id.ok_or_else(|| missing("clientId"))?;
        let (mut manager, metadata) = self.discover(challenge).await?;
        let mut scopes = self.scopes(&manager).await;
        scopes.retain(|scope| scope != "offline_access");

        if grant == Flow::TokenExchange {
            let provider = identity_provider.ok_or_else(|| missing("identityProvider"))?;
            let authentication = match client_secret.map(ClientSecret::new) {
                Some(secret) if secret_in_body(&metadata) => {
                    EmaClientAuthentication::ClientSecretPost(secret)
                }
                Some(secret) => EmaClientAuthentication::ClientSecretBasic(secret),
                None => EmaClientAuthentication::None,
            };
            let exchange = EmaExchangeRequest::new_with_id_token(
                EmaAuthorizationServer::new(provider.issuer, provider.token_endpoint, provider.client_id),
                EmaAuthorizationServer::new(
                    metadata.issuer.unwrap_or_default(),
                    metadata.token_endpoint,
                    client_id,
                )
                .with_client_authentication(authentication),
                self.url.as_str(),
                &provider.id_token,
            );
            let issued = exchange.with_scopes(scopes).exchange(&*self.errands, &*self.errands).await;
            return Ok(issued.map_err(|error| self.errands.explain(&error))?.access_token.into_secret());
        }

        let resource = Some(self.url.to_string());
        let config = match (private_key, client_secret) {
            (Some(key), _) => ClientCredentialsConfig::PrivateKeyJwt {
                signing_algorithm: match algorithm.as_deref().unwrap_or("RS256") {
                    "RS256" => JwtSigningAlgorithm::RS256,
                    "RS384" => JwtSigningAlgorithm::RS384,
                    "RS512" => JwtSigningAlgorithm::RS512,
                    "ES256" => JwtSigningAlgorithm::ES256,
                    "ES384" => JwtSigningAlgorithm::ES384,
                    _ => {
                        return Err(Failure::failed(
                            "`oauth.algorithm` is RS256, RS384, RS512, ES256 or ES384",
                        ));
                    }
                },
                client_id,
                signing_key: key.into_bytes(),
                token_endpoint_audience: None,
                scopes,
                resource,
            },
            (None, Some(client_secret)) => {
                ClientCredentialsConfig::ClientSecret { client_id, client_secret, scopes, resource }
            }
            (None, None) => return Err(missing("clientSecret")),
        };
        manager.validate_client_credentials_metadata(&config).map_err(failed)?;
        manager.configure_client_credentials(&config).map_err(failed)?;
        // The SDK's future for this cannot move between threads.
        let exchange = tokio::task::spawn_blocking(move || {
            tokio::runtime::Handle::current().block_on(async {
                manager.exchange_client_credentials(&config).await?;
                manager.get_access_token().await
            })
        });
        exchange.await.map_err(Failure::failed)?.map_err(failed)
    }
}
