//! SAP AI Core: a service key, the OAuth client in it, and the deployment that takes requests.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use serde_json::Value;

use crate::http::{self, LazyClient};
use crate::{Address, Error, Wire};

/// Lists the deployments of the orchestration service, which reaches every model.
pub(crate) const DEPLOYMENTS: &str = "/v2/lm/deployments?scenarioId=orchestration&status=RUNNING";

/// What the SAP BTP cockpit gives as JSON.
pub(crate) struct ServiceKey {
    pub(crate) api: String,
    pub(crate) client: OAuthClient,
}

/// Gets tokens by the client credentials grant.
pub(crate) struct OAuthClient {
    pub(crate) address: Address,
    id: String,
    pub(crate) secret: String,
}

impl ServiceKey {
    pub(crate) fn read(text: &str) -> Result<Self, Error> {
        let key: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        let key = key.get("credentials").unwrap_or(&key);
        let field = |path: &str| {
            key.pointer(path).and_then(Value::as_str).map(str::to_owned).ok_or_else(|| {
                let name = path[1..].replace('/', ".");
                Error::Setting(format!("the service key must be the whole JSON object, with `{name}` in it"))
            })
        };
        let (id, secret) = (field("/clientid")?, field("/clientsecret")?);
        let address = Address::new(Wire::Sap, field("/url")?.trim_end_matches("/oauth/token"))?;
        let api = field("/serviceurls/AI_API_URL")?.trim_end_matches('/').trim_end_matches("/v2").to_owned();
        Ok(Self { api, client: OAuthClient { address, id, secret } })
    }
}

impl OAuthClient {
    /// A token, and how long it lasts.
    pub(crate) async fn token(&self) -> Result<(String, Option<Duration>), Error> {
        let form = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "client_credentials")
            .extend_pairs([("client_id", &self.id), ("client_secret", &self.secret)])
            .finish();
        let post = LazyClient::new(&self.address, None).get()?.post(self.address.join("/oauth/token", ""));
        let sent = post.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form).send().await;
        let response = http::accepted(sent, &self.address, std::slice::from_ref(&self.secret)).await?;
        // The answer is never quoted, as it may hold a token in some other form.
        let answer = http::json(response).await.unwrap_or_default();
        let token = answer["access_token"].as_str();
        let token = token.ok_or_else(|| Error::Token(format!("{} sent none", self.address)))?;
        Ok((token.to_owned(), answer["expires_in"].as_u64().map(Duration::from_secs)))
    }
}

/// The route of the first deployment in a list. Its own URL is not used, so the token stays with one host.
pub(crate) fn route(list: &Value) -> Result<String, Error> {
    let id = list["resources"][0]["id"].as_str().filter(|id| id.chars().all(char::is_alphanumeric));
    id.map(|id| format!("/v2/inference/deployments/{id}")).ok_or_else(|| {
        Error::Setting(
            "SAP AI Core has no running orchestration deployment in this resource group; create one, or set \
             AICORE_RESOURCE_GROUP"
                .to_owned(),
        )
    })
}

#[test]
fn a_service_key_is_read_from_a_file_that_was_saved_on_windows() {
    let fields = r#""clientid": "a", "clientsecret": "b", "url": "https://c", "serviceurls": {"AI_API_URL": "https://d"}"#;
    let key = ServiceKey::read(&format!("\u{feff}{{\r\n{fields}\r\n}}\r\n")).unwrap();
    assert_eq!([key.api, key.client.secret], ["https://d", "b"]);
}
