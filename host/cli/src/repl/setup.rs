//! Asks a new user which model to use, checks the answers against the server, and saves them.

use anstyle::Style;
use anyhow::Result;
use palisade_model::{Address, Model, Provider, expand};
use palisade_secrets::variable;
use palisade_words::{retold, t};
use rustyline::DefaultEditor;

use super::approval::prompt;
use super::terminal::{self, Typed, say};
use crate::draw::{BAD, BOLD, DIM};
use crate::language::{means_yes, narrowed};
use crate::models::{self, Directory};
use crate::wiring::Setting;
use crate::{choose, config, credentials};

const LISTED_MODELS: usize = 24;

/// The user has left the set-up.
#[derive(Debug, thiserror::Error)]
#[error("left the set-up")]
pub(super) struct Left;

struct Questions(DefaultEditor);

pub(super) async fn run(setting: &Setting) -> Result<Model> {
    say(BOLD, &t!("setup-needs-model"))?;
    let mut questions = Questions(terminal::editor()?);
    let (directory, wanted) = choose::wanted(setting)?;
    let names: Vec<_> = directory.providers.iter().map(|(name, _)| name.clone()).collect();
    loop {
        let Ok((name, known)) = directory.provider(&questions.pick(&t!("setup-provider"), &names, None)?)
        else {
            say(BAD, &t!("setup-type-number"))?;
            continue;
        };
        let (mut provider, base_url) = (known.clone(), questions.address(known)?);
        provider.base_url = base_url.clone().or(provider.base_url);
        // A key is stored under its address.
        let key = match provider.api_key.as_ref().and(Directory::key_name(&provider)) {
            Some(_) if provider.needs_key() => {
                terminal::read_secret(&prompt(&t!("setup-key")))?.ok_or(Left)?
            }
            Some(_) => terminal::read_secret(&prompt(&t!("setup-optional-key")))?.ok_or(Left)?,
            None => String::new(),
        };
        let key = Some(key).filter(|key| !key.is_empty());
        let endpoint = match directory.connect(name, provider, key.clone()) {
            Ok(endpoint) => endpoint,
            Err(error) => {
                say(BAD, &format!("{error:#}"))?;
                continue;
            }
        };

        say(DIM, &t!("setup-asking", address = endpoint.address))?;
        let models = match models::list(&endpoint, models::LIST).await {
            Ok(models) => models.into_iter().map(|facts| facts.model).collect(),
            Err(error) => {
                say(BAD, &format!("{error:#}"))?;
                // A gateway may serve replies and no list.
                let answer = questions.ask(&format!("{} y/n", t!("setup-anyway")), Some("n"))?.to_lowercase();
                if !answer.starts_with('y') && !means_yes(&answer) {
                    continue;
                }
                Vec::new()
            }
        };
        let default = known
            .model
            .as_deref()
            .filter(|model| models.is_empty() || models.iter().any(|listed| listed == model));
        let model =
            questions.pick(&t!("setup-model"), &models, default.or(models.first().map(String::as_str)))?;

        if let Some(key) = &key {
            setting.secrets.note(key);
            let place =
                credentials::save(&setting.home.credentials, &endpoint.address.to_string(), key, false)?;
            say(DIM, &t!("setup-key-saved", place = retold(&place)))?;
        }
        config::change(&setting.home.config, |document| {
            document["provider"] = toml_edit::value(name);
            document["model"] = toml_edit::value(&model);
            if let Some(base_url) = &base_url {
                document["base_url"] = toml_edit::value(base_url);
            }
        })?;
        say(DIM, &(t!("setup-saved", path = setting.home.config.display()) + "\n"))?;
        directory.adopt(&endpoint);
        let first = directory.client(&endpoint, &model, wanted);
        return Ok(choose::cast(setting, directory, first).await);
    }
}

impl Questions {
    /// Where a server of the user's own is, unless that is its usual place.
    fn address(&mut self, provider: &Provider) -> Result<Option<String>> {
        if provider.needs_key() || provider.token_command.is_some() {
            return Ok(None);
        }
        let usual = provider.base_url.as_ref().and_then(|base_url| expand(base_url, &variable).ok());
        loop {
            let address = self.ask(&t!("setup-address"), usual.as_deref())?;
            match Address::new(provider.wire(), &address) {
                Ok(_) => return Ok(Some(address).filter(|address| Some(address) != usual.as_ref())),
                Err(error) => say(BAD, &error.to_string())?,
            }
        }
    }

    fn ask(&mut self, question: &str, default: Option<&str>) -> Result<String> {
        let prompt =
            prompt(&default.map_or(question.to_owned(), |default| format!("{question} [{default}]")));
        loop {
            let Typed::Line(line) = terminal::read(&mut self.0, &crate::draw::clean(&prompt), "")? else {
                return Err(Left.into());
            };
            if let Some(answer) = Some(line.trim()).filter(|line| !line.is_empty()).or(default) {
                return Ok(narrowed(answer));
            }
        }
    }

    /// One of the choices by its number, or whatever else is typed.
    fn pick(&mut self, question: &str, choices: &[String], default: Option<&str>) -> Result<String> {
        for (index, choice) in choices.iter().take(LISTED_MODELS).enumerate() {
            say(Style::new(), &format!("  {}. {choice}", index + 1))?;
        }
        if choices.len() > LISTED_MODELS {
            say(DIM, &format!("  {}", t!("setup-more", count = choices.len() - LISTED_MODELS)))?;
        }
        loop {
            let answer = self.ask(question, default)?;
            match answer.parse::<usize>().map(|number| choices.get(number.wrapping_sub(1))) {
                Ok(Some(choice)) => return Ok(choice.clone()),
                Ok(None) if !choices.is_empty() => say(BAD, &t!("setup-unlisted-number"))?,
                Ok(None) | Err(_) => return Ok(answer),
            }
        }
    }
}
