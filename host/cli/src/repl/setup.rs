//! Asks a new user which model to use, checks the answers against the server, and saves them.

use anstyle::Style;
use anyhow::Result;
use palisade_model::{Endpoint, Model, PROVIDERS, Provider};
use rustyline::DefaultEditor;

use super::terminal::{self, Typed, say};
use crate::draw::{BAD, BOLD, DIM};
use crate::wiring::Setting;
use crate::{choose, config, credentials};

const LISTED_MODELS: usize = 20;

/// The user has left the set-up.
#[derive(Debug, thiserror::Error)]
#[error("left the set-up")]
pub(super) struct Left;

struct Questions(DefaultEditor);

pub(super) async fn run(setting: &Setting) -> Result<Model> {
    say(BOLD, "Palisade needs a model, and found no API key and no local server.")?;
    let mut questions = Questions(terminal::editor()?);
    loop {
        let names: Vec<_> = PROVIDERS.iter().map(|provider| provider.name.to_owned()).collect();
        let Some(provider) = Provider::named(&questions.pick("Provider", &names, None)?) else {
            say(BAD, "Type one of the numbers.")?;
            continue;
        };
        let usual = choose::usual_address(provider);
        let base_url = match &usual {
            Some(usual) if provider.needs_key => usual.clone(),
            _ => loop {
                let address = questions.ask("Address, such as http://localhost:8080/v1", usual.as_deref())?;
                match Endpoint::new(provider, &address, None) {
                    Ok(_) => break address,
                    Err(error) => say(BAD, &error.to_string())?,
                }
            },
        };
        let key = match provider.key_variable {
            Some(_) if provider.needs_key => terminal::read_secret("API key: ")?.ok_or(Left)?,
            Some(_) => terminal::read_secret("API key, if it needs one: ")?.ok_or(Left)?,
            None => String::new(),
        };
        let key = Some(key).filter(|key| !key.is_empty());
        let used_key = choose::key_in_environment(provider).or(key.clone());
        let endpoint = Endpoint::new(provider, &base_url, used_key).map_err(anyhow::Error::from);
        let endpoint =
            match endpoint.and_then(|endpoint| choose::permit(setting, &endpoint).map(|()| endpoint)) {
                Ok(endpoint) => endpoint,
                Err(error) => {
                    say(BAD, &error.to_string())?;
                    continue;
                }
            };

        say(DIM, &format!("Asking {} for its models.", endpoint.address()))?;
        let models = match choose::list(&endpoint).await {
            Ok(models) => models,
            Err(error) => {
                say(BAD, &format!("{error:#}"))?;
                // A gateway may serve replies and no list.
                if !questions.ask("Use it anyway? y/n", Some("n"))?.to_lowercase().starts_with('y') {
                    continue;
                }
                Vec::new()
            }
        };
        let default =
            provider.model.filter(|model| models.is_empty() || models.iter().any(|listed| listed == model));
        let model = questions.pick("Model", &models, default.or(models.first().map(String::as_str)))?;

        if let Some(key) = &key {
            setting.secrets.note(key);
            let place = credentials::save(&setting.home.credentials, &endpoint.address(), key, false)?;
            say(DIM, &format!("The key is saved. {place}"))?;
        }
        config::change(&setting.home.config, |document| {
            document["provider"] = toml_edit::value(provider.name);
            document["model"] = toml_edit::value(&model);
            if Some(base_url.as_str()) != provider.base_url {
                document["base_url"] = toml_edit::value(&base_url);
            }
        })?;
        say(DIM, &format!("Saved in {}.\n", setting.home.config.display()))?;
        return Ok(Model::new(endpoint, model, setting.config.model_settings()));
    }
}

impl Questions {
    fn ask(&mut self, question: &str, default: Option<&str>) -> Result<String> {
        let prompt = default.map_or(format!("{question}: "), |default| format!("{question} [{default}]: "));
        loop {
            let Typed::Line(line) = terminal::read(&mut self.0, &crate::draw::clean(&prompt), "")? else {
                return Err(Left.into());
            };
            if let Some(answer) = Some(line.trim()).filter(|line| !line.is_empty()).or(default) {
                return Ok(answer.to_owned());
            }
        }
    }

    /// One of the choices by its number, or whatever else is typed.
    fn pick(&mut self, question: &str, choices: &[String], default: Option<&str>) -> Result<String> {
        for (index, choice) in choices.iter().take(LISTED_MODELS).enumerate() {
            say(Style::new(), &format!("  {}. {choice}", index + 1))?;
        }
        if choices.len() > LISTED_MODELS {
            say(DIM, &format!("  and {} more, by name", choices.len() - LISTED_MODELS))?;
        }
        loop {
            let answer = self.ask(question, default)?;
            match answer.parse::<usize>().map(|number| choices.get(number.wrapping_sub(1))) {
                Ok(Some(choice)) => return Ok(choice.clone()),
                Ok(None) if !choices.is_empty() => say(BAD, "That number is not in the list.")?,
                Ok(None) | Err(_) => return Ok(answer),
            }
        }
    }
}
