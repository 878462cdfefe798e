//! The model, effort, mode, review and profile that a front end chooses.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use palisade_agent::{Command, Parts};
use palisade_drive::{Choice, Terms};
use palisade_model::{Cast, Client, Neighbours, Price, Reasoning};
use palisade_policy::{Profile, Review};

use super::Driven;
use crate::models::{self, Directory};
use crate::status::{refusal, usage};
use crate::wiring::Setting;
use crate::{language, review};

/// A front end waits for the list as its session opens.
const LISTING: Duration = Duration::from_secs(3);
const MAX_MODELS: usize = 200;

/// Those in use, those with a name or a key, and the rest of the provider's. No other server is asked.
pub(super) async fn models(parts: Arc<Parts>) -> Result<Vec<String>> {
    let (directory, Cast { main, failover, .. }) = (Directory::of(&parts.model)?, parts.model.cast());
    let in_use = [&main].into_iter().chain(directory.first.get()).chain(&failover);
    let mut names = Vec::from_iter(in_use.map(|client| client.name.clone()));
    names.extend(directory.at_hand().into_iter().map(|client| client.name));
    let mut others = Vec::from_iter(Price::models(&main.endpoint.name).map(str::to_owned));
    if others.is_empty() {
        match models::list(&main.endpoint, LISTING).await {
            Ok(listed) => others.extend(listed.into_iter().map(|facts| facts.model)),
            Err(error) => tracing::debug!("{} lists no models: {error:#}", main.endpoint.name),
        }
    }
    names.extend(others.iter().map(|model| format!("{}/{model}", main.endpoint.name)));
    let mut seen = HashSet::new();
    Ok(names.into_iter().filter(|name| seen.insert(name.clone())).take(MAX_MODELS).collect())
}

pub(super) fn at_start(setting: &Setting, parts: &Parts, profile: Profile) -> Terms {
    Terms {
        model: parts.model.cast().main.name.clone(),
        effort: None,
        mode: setting.course.mode(),
        review: review::mode(setting).to_string(),
        profile,
    }
}

impl Driven {
    pub(super) async fn choose(
        &mut self,
        Choice { model, effort, mode, review, profile, language }: Choice,
    ) -> Result<()> {
        let review =
            review.map(|name| name.parse::<Review>()).transpose().map_err(|known| usage(anyhow!(known)))?;
        let language =
            language.as_deref().map(language::named).transpose().map_err(|known| usage(anyhow!(known)))?;
        if review == Some(Review::Off) {
            review::go_without(&self.setting, "turning review off")?;
        }
        let widest = self.setting.profile(None)?;
        if let Some(profile) = profile.filter(|&profile| profile > widest) {
            return Err(refusal(anyhow!(
                "the profile here is at most {widest}; start with --profile {profile}"
            )));
        }
        let model = model.filter(|name| *name != self.terms.model);
        if model.is_some() || effort.is_some() && effort != self.terms.effort {
            let effort = effort.or(self.terms.effort.clone()).filter(|effort| effort != "default");
            let main =
                self.find_model(model.as_ref().unwrap_or(&self.terms.model), effort.as_deref()).await?;
            (self.terms.model, self.terms.effort) = (main.name.clone(), effort);
            self.parts.model.recast(Cast { main: Arc::new(main), ..self.parts.model.cast() });
        }

        if let Some(language) = language {
            language::set(language);
        }
        if let Some(mode) = mode {
            self.terms.mode = mode;
            self.setting.course.set_mode(mode);
            self.agent.send(Command::SetMode(mode));
        }
        if let Some(review) = review {
            self.terms.review = review.to_string();
            self.agent.send(Command::SetReview(review));
        }
        if let Some(profile) = profile.filter(|&profile| profile != self.terms.profile) {
            self.terms.profile = profile;
            self.agent.send(Command::SetProfile(profile));
        }
        Ok(())
    }

    async fn find_model(&self, name: &str, effort: Option<&str>) -> Result<Client> {
        let effort =
            effort.map(str::parse::<Reasoning>).transpose().map_err(|known| usage(anyhow!("{known}")))?;
        let (directory, flags) = (Directory::of(&self.parts.model)?, &self.setting.options.models);
        let usual = self.parts.model.cast().main.endpoint.name.clone();
        let mut wanted = directory.read(name, Some(&usual))?;
        (wanted.flags.reasoning, wanted.flags.syntax) = (effort.or(flags.reasoning), flags.syntax);
        if name == self.terms.model {
            let config = &self.setting.config;
            (wanted.config.context_tokens, wanted.config.max_output_tokens) =
                (config.context_tokens, config.max_output_tokens);
        }
        let client = directory.open(&wanted.provider.clone().unwrap_or(usual), wanted).await?;
        match client.study().await {
            Some(false) => {
                Err(usage(anyhow!("{} has no chat model named {}", client.endpoint.name, client.model)))
            }
            _ => Ok(client),
        }
    }
}
