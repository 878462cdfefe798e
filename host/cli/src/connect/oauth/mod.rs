//! Signs a connector in by OAuth, and keeps its token fresh. The plugin takes no part in either.

mod browser;
mod endpoint;
mod renewal;
mod tokens;

use anyhow::{Context, Result, anyhow};
use oauth2::basic::BasicClient;
use oauth2::{
    AuthUrl, AuthorizationCode, ClientId, CsrfToken, PkceCodeChallenge, RedirectUrl, Scope, TokenResponse,
};
use palisade_connect::{Saved, TOKENS, secret_name};
use palisade_mcp::Callback;
use palisade_policy::Writes;
use palisade_runtime::Plugin;

use super::interview::Values;
use super::{check, load};
use crate::draw;
use crate::secret;
use crate::status::Status;
use crate::wiring::{self, Setting};
use endpoint::Endpoint;
pub(crate) use renewal::{lock, renewer};
use tokens::Tokens;

/// Signs in if the connection is one that does, adds its tokens to the values to store, and has the setting's vault
/// use them. False if the user interrupts.
pub(super) async fn sign_in(
    setting: &Setting,
    name: &str,
    saved: &mut Saved,
    values: &mut Values,
) -> Result<bool> {
    let (Some(issuer), Some(oauth)) = (saved.issuer(name), &mut saved.oauth) else { return Ok(true) };
    let endpoint = Endpoint::new(&issuer, &setting.rulebook, &setting.home.data, "signing in")?;
    // Neither should be found wanting only after the user's trip to the browser.
    endpoint.foresee()?;
    let client = endpoint.client(&setting.secrets)?;

    let callback = Callback::open(oauth.flow.port).await.context("cannot listen for the browser")?;
    let (redirect, wanted) = (RedirectUrl::from_url(callback.url.clone()), oauth.flow.wanted(saved.writes));
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let asker = BasicClient::new(ClientId::new(issuer.client.clone()))
        .set_auth_uri(AuthUrl::new(oauth.flow.authorize.clone())?)
        .set_redirect_uri(redirect.clone());
    let request = asker
        .authorize_url(CsrfToken::new_random)
        .add_scopes(wanted.iter().map(|&scope| Scope::new(scope.to_owned())))
        .set_pkce_challenge(challenge);
    let parameters = oauth.flow.parameters.iter();
    let (page, state) =
        parameters.fold(request, |request, (name, value)| request.add_extra_param(name, value)).url();

    draw::print(&format!("Palisade will get the tokens from {}.", issuer.endpoint))?;
    if !wanted.is_empty() {
        draw::print(&format!("It asks for the scopes {}.", wanted.join(", ")))?;
    }
    let Some(code) = browser::code(&page, callback, state.secret()).await? else { return Ok(false) };
    let client = client.set_redirect_uri(redirect);
    let request = client.exchange_code(AuthorizationCode::new(code)).set_pkce_verifier(verifier);
    let issued = endpoint.conclude(request.request(&endpoint))?.map_err(|refusal| {
        anyhow!("{} refuses the sign-in: {refusal}. Check the client's id and secret", issuer.endpoint)
    })?;

    // A server that names no scopes has granted those that were asked for.
    let is_withheld = |scope: &&str| issued.scopes().is_some_and(|all| all.iter().all(|one| **one != *scope));
    let withheld = Vec::from_iter(wanted.iter().copied().filter(is_withheld));
    if !withheld.is_empty() {
        wiring::tell([format!(
            "The sign-in has not granted {}, so some tools will fail.",
            withheld.join(", ")
        )]);
    }
    oauth.can_write = saved.writes != Writes::Off && withheld.is_empty();
    let tokens = Tokens::new(&issuer, &issued, None);
    if tokens.refresh.is_none() && tokens.renew_at.is_some() {
        wiring::tell(["No refresh token was issued, so you will have to connect again.".to_owned()]);
    }
    tokens.conceal(&setting.secrets);
    setting.secrets.assume(&secret_name(name, TOKENS), &tokens.access);
    values.insert(TOKENS.to_owned(), serde_json::to_string(&tokens)?);
    Ok(true)
}

/// Signs in again, for the scopes that writes need, and stores the tokens if they pass the test.
pub(super) async fn widen(setting: &Setting, plugin: Plugin, saved: &mut Saved) -> Result<Status> {
    draw::print("Its sign-in is only good for reading, so changes take a new one.")?;
    let (name, mut values) = (plugin.manifest().name.clone(), Values::new());
    if !sign_in(setting, &name, saved, &mut values).await? {
        return Ok(Status::Interrupted);
    }
    // It also says who has signed in, who can be someone else by now.
    let status = check(setting, load::connected(setting, plugin, saved)?).await?;
    if let (Status::Done, Some(tokens)) = (status, values.get(TOKENS)) {
        let (key, _turn) = (secret::key(setting, &secret_name(&name, TOKENS)), lock(&setting.home.data)?);
        renewal::store(&setting.home.credentials, &key, tokens)?;
    }
    Ok(status)
}
