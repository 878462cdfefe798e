//! A provider as data: one `[providers.NAME]` table, built in or the user's.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use toml::Spanned;

use crate::template::{Variables, expand};
use crate::{Error, Fim, Quirks, Syntax, Wire};

/// In the name of a header or a variable, these mark its value as one to keep out of output.
const SECRET_WORDS: [&str; 7] = ["auth", "cookie", "credential", "key", "pass", "secret", "token"];

/// A kind of server. Its texts can hold `${VARIABLE}`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Provider {
    wire: Option<Wire>,
    /// Where it is. `{model}` in the path stands for the model's name.
    pub base_url: Option<String>,
    /// Where else it is looked for.
    pub other_url: Option<String>,
    /// Its key.
    pub api_key: Option<String>,
    pub(crate) key_header: Option<String>,
    /// A program that prints a token, for when there is no key.
    pub token_command: Option<Vec<String>>,
    pub(crate) sigv4: Option<String>,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) client_cert: Option<String>,
    pub(crate) client_key: Option<String>,
    /// The model to use if none is named. Without one, the server is asked what it has.
    pub model: Option<String>,
    /// One to suggest near the spending limit.
    pub cheap_model: Option<String>,
    pub(crate) syntax: Option<Syntax>,
    pub(crate) fim: Option<Fim>,
    /// The program that it is, if that can say what each of its models can do.
    pub server: Option<Server>,
    pub(crate) quirks: Option<Quirks>,
}

/// A program that runs models on the user's own hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Server {
    /// Ollama.
    Ollama,
    /// llama.cpp's `llama-server`.
    #[serde(rename = "llama.cpp")]
    LlamaCpp,
    /// Docker Model Runner.
    Docker,
}

/// The providers that are built in, in the order in which they are tried when none is named.
pub static PROVIDERS: LazyLock<Vec<(String, Provider)>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        providers: BTreeMap<Spanned<String>, Provider>,
    }
    let file: File = toml::from_str(include_str!("../data/providers.toml")).expect("a test reads the table");
    let mut providers = Vec::from_iter(file.providers);
    providers.sort_by_key(|(name, _)| name.span().start);
    providers.into_iter().map(|(name, provider)| (name.into_inner(), provider)).collect()
});

impl Provider {
    /// Those that are built in, with the user's laid over them or after them. Names are in lower case.
    pub fn all(own: &BTreeMap<String, Self>) -> Vec<(String, Self)> {
        let mut all = PROVIDERS.clone();
        for (name, provider) in own {
            match all.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
                Some((_, known)) => *known = provider.clone().over(known.clone()),
                None => all.push((name.to_lowercase(), provider.clone())),
            }
        }
        all
    }

    fn over(self, under: Self) -> Self {
        Self {
            other_url: self.other_url.or(under.other_url.filter(|_| self.base_url.is_none())),
            api_key: self.api_key.or(under.api_key.filter(|_| self.token_command.is_none())),
            key_header: self.key_header.or(under.key_header.filter(|_| self.token_command.is_none())),
            headers: under.headers.into_iter().chain(self.headers).collect(),
            wire: self.wire.or(under.wire),
            base_url: self.base_url.or(under.base_url),
            token_command: self.token_command.or(under.token_command),
            sigv4: self.sigv4.or(under.sigv4),
            client_cert: self.client_cert.or(under.client_cert),
            client_key: self.client_key.or(under.client_key),
            model: self.model.or(under.model),
            cheap_model: self.cheap_model.or(under.cheap_model),
            syntax: self.syntax.or(under.syntax),
            fim: self.fim.or(under.fim),
            server: self.server.or(under.server),
            quirks: self.quirks.or(under.quirks),
        }
    }

    /// The format of its requests and replies.
    pub fn wire(&self) -> Wire {
        self.wire.unwrap_or(if self.server == Some(Server::Ollama) { Wire::Ollama } else { Wire::Chat })
    }

    /// Its key, if it has one. An error names the variable that it cannot do without.
    pub fn key(&self, variables: Variables<'_>) -> Result<Option<String>, Error> {
        match self.api_key.as_ref().map(|key| expand(key, variables)).transpose() {
            Err(Error::Unset(_)) if self.token_command.is_some() || self.sigv4.is_some() => Ok(None),
            key => Ok(key?.filter(|key| !key.is_empty())),
        }
    }

    /// Whether it takes no request without a key.
    pub fn needs_key(&self) -> bool {
        self.key(&|_| None).is_err()
    }

    /// What must be kept out of output: its key, and the headers and variables that are named like one.
    pub fn secrets(&self, variables: Variables<'_>) -> Vec<String> {
        let is_secret = |name: &str| SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word));
        let found = RefCell::new(Vec::new());
        let texts = self.headers.iter().map(|(name, text)| (is_secret(name), text));
        let texts = texts.chain(self.api_key.iter().map(|text| (true, text)));
        for (secret, text) in texts.chain(self.base_url.iter().map(|text| (false, text))) {
            let noted = |name: &str| {
                let value = variables(name);
                found.borrow_mut().extend(value.clone().filter(|_| secret || is_secret(name)));
                value
            };
            let whole = expand(text, &noted).ok().filter(|_| secret);
            found.borrow_mut().extend(whole);
        }
        let mut found = found.into_inner();
        let inside = found.iter().filter_map(|key| crate::sap::ServiceKey::read(key).ok());
        let inside: Vec<_> = inside.map(|key| key.client.secret).collect();
        found.extend(inside);
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_model_has_a_window_and_its_cheap_one_costs_less() {
        assert_eq!(PROVIDERS[0].0, "anthropic");
        for (name, provider) in PROVIDERS.iter() {
            let price = |model: &String| crate::Price::listed(name, model).unwrap().blended();
            if let Some(model) = &provider.model {
                assert!(crate::Price::of_namesake(name, model).is_some(), "{name}");
                assert!(provider.cheap_model.iter().all(|cheap| price(cheap) < price(model)), "{name}");
            }
        }
    }

    #[test]
    fn only_what_is_named_like_a_secret_is_one() {
        let text = "api_key = '${K}'\nbase_url = 'https://${HOST}/?k=${MY_TOKEN}'\n\
                    headers = { X-User = '${USER}', X-Auth = 'Basic ${PAIR}' }";
        let provider: Provider = toml::from_str(text).unwrap();
        assert_eq!(
            provider.secrets(&|name| Some(name.to_lowercase())),
            ["pair", "Basic pair", "k", "k", "my_token"]
        );
    }
}
