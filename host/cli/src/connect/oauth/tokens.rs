//! What is stored of a sign-in, as one secret.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use oauth2::TokenResponse;
use oauth2::basic::BasicTokenResponse;
use palisade_secrets::{Issuer, Secrets};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// How long before its end a token is renewed, so that none ends on its way.
const MARGIN: Duration = Duration::from_secs(120);
/// Of a token that can be renewed, if its issuer does not say.
const USUAL_LIFE: Duration = Duration::from_secs(3600);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tokens {
    version: u32,
    pub(super) access: String,
    pub(super) refresh: Option<String>,
    /// In seconds since 1970.
    pub(super) renew_at: Option<u64>,
    /// With the next two, the connection that they were issued for.
    endpoint: String,
    client: String,
    origins: BTreeSet<String>,
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl Tokens {
    /// `earlier` is the refresh token that stays good unless a new one has been issued.
    pub(super) fn new(issuer: &Issuer, issued: &BasicTokenResponse, earlier: Option<String>) -> Self {
        let refresh = issued.refresh_token().map(|token| token.secret().clone()).or(earlier);
        let life = issued.expires_in().or(refresh.is_some().then_some(USUAL_LIFE));
        Self {
            version: VERSION,
            access: issued.access_token().secret().clone(),
            refresh,
            renew_at: life.map(|life| now().saturating_add(life - MARGIN.min(life / 2)).as_secs()),
            endpoint: issuer.endpoint.clone(),
            client: issuer.client.clone(),
            origins: issuer.origins.clone(),
        }
    }

    /// The error says what is wrong with the sign-in.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        match palisade_store::newer_version(text, VERSION) {
            Some(found) => Err(format!("has version {found}, which needs a newer Palisade")),
            None => serde_json::from_str(text).map_err(|_| "is not stored".to_owned()),
        }
    }

    pub(super) fn are_from(&self, issuer: &Issuer) -> bool {
        (&self.endpoint, &self.client, &self.origins) == (&issuer.endpoint, &issuer.client, &issuer.origins)
    }

    pub(super) fn are_due(&self) -> bool {
        self.renew_at.is_some_and(|time| time <= now().as_secs())
    }

    pub(super) fn conceal(&self, secrets: &Secrets) {
        self.refresh.iter().chain([&self.access]).for_each(|token| secrets.note(token));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_is_read_whole_and_a_newer_one_is_refused() {
        let sample = include_str!("../../../../../tests/samples/connector-tokens-1.json");
        let tokens = Tokens::parse(sample).unwrap();
        assert!(tokens.are_due());
        assert_eq!(serde_json::to_string(&tokens).unwrap(), sample.trim());
        let newer = Tokens::parse(&sample.replace(r#""version":1"#, r#""version":2"#));
        assert_eq!(newer.err().unwrap(), "has version 2, which needs a newer Palisade");
    }
}
