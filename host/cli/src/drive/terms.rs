//! The model, effort, mode, review and profile that a front end chooses.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use palisade_agent::{Command, Parts};
use palisade_drive::{Choice, Terms};
use palisade_model::{Cast, Client, Reasoning};
use palisade_policy::{Profile, Review};

use super::Driven;
use crate::models::Directory;
use crate::review;
use crate::status::{refusal, usage};
use crate::wiring::Setting;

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
        Choice { model, effort, mode, review, profile }: Choice,
    ) -> Result<()> {
        let review =
            review.map(|name| name.parse::<Review>()).transpose().map_err(|known| usage(anyhow!(known)))?;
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
            let effort = effort.or(self.terms.effort.clone());
            let main =
                self.find_model(model.as_ref().unwrap_or(&self.terms.model), effort.as_deref()).await?;
            (self.terms.model, self.terms.effort) = (main.name.clone(), effort);
            self.parts.model.recast(Cast { main: Arc::new(main), ..self.parts.model.cast() });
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
