//! `/model`: lists the models, switches to one, or sets the failover list.

use std::sync::Arc;

use anstyle::Style;
use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_agent::NEAR_LIMIT;
use palisade_model::{Cast, Client};
use palisade_words::{decimal, t};

use super::terminal::say;
use super::{Repl, confirm};
use crate::draw::{self, DIM, WARNING};
use crate::models::{Directory, Listing, json_list};

fn names(listing: &Listing) -> Vec<String> {
    listing.rows.iter().map(|(client, _)| client.name.clone()).collect()
}

impl Repl {
    pub(super) async fn model(&mut self, rest: &str) -> Result<()> {
        let words: Vec<_> =
            rest.split([' ', ',', '\u{3000}', '，', '、']).filter(|word| !word.is_empty()).collect();
        let obeyed = async {
            match words[..] {
                [] => self.show_models().await,
                ["failover", ref names @ ..] => self.set_failover(names).await,
                _ => self.switch_model(rest).await,
            }
        };
        tokio::select! {
            obeyed = obeyed => obeyed,
            _ = tokio::signal::ctrl_c() => Err(anyhow!(t!("repl-interrupted"))),
        }
    }

    async fn listing(&self) -> Result<Listing> {
        let mut listing = Listing::of(Directory::of(&self.model)?, Some(&self.model.cast())).await;
        listing.cooldowns.extend(self.model.cooldowns());
        Ok(listing)
    }

    async fn show_models(&mut self) -> Result<()> {
        let listing = self.listing().await?;
        self.listed = names(&listing);
        say(Style::new(), &listing.table(true))?;
        let (spent, limit) = (self.spent(), self.model.spending_limit());
        let spending = draw::spending(spent);
        let account = match limit {
            Some(limit) => t!("repl-model-spent-of", spending, limit = decimal(limit, 2)),
            None => t!("repl-model-spent", spending),
        };
        say(Style::new(), &format!("\n{account}"))?;
        let is_near = spent.cost_usd.zip(limit).is_some_and(|(spent, limit)| spent >= NEAR_LIMIT * limit);
        if let Some(cheaper) = self.model.cheaper().filter(|_| is_near) {
            say(WARNING, &t!("repl-model-cheaper", name = cheaper))?;
        }
        Ok(say(DIM, &t!("repl-model-hint"))?)
    }

    /// By its name, or its number in the list that the user has seen.
    async fn find_model(&self, name: &str) -> Result<Arc<Client>> {
        let name = match name.parse::<usize>() {
            Ok(number) => {
                let listed =
                    if self.listed.is_empty() { &names(&self.listing().await?) } else { &self.listed };
                listed.get(number.wrapping_sub(1)).with_context(|| t!("repl-model-no-number"))?.clone()
            }
            Err(_) => name.to_owned(),
        };
        let (directory, Cast { main, failover, roles }) = (Directory::of(&self.model)?, self.model.cast());
        let client = Arc::new(directory.another(&name, &main.endpoint.name).await?);
        // One that is in use keeps its flags, and what has been learned of it.
        let mut in_use =
            directory.first.get().into_iter().chain([&main]).chain(&failover).chain(roles.values());
        let client = in_use.find(|used| used.name == client.name).cloned().unwrap_or(client);
        if client.study().await == Some(false) {
            bail!(t!("repl-model-unknown", provider = client.endpoint.name, name = client.model));
        }
        Ok(client)
    }

    async fn switch_model(&self, name: &str) -> Result<()> {
        let main = self.find_model(name).await?;
        let (name, address) = (&main.origin, &main.endpoint.address);
        let said = match &main.price {
            Some(price) if price.blended() == 0.0 => t!("repl-model-now-free", name, address),
            Some(price) => {
                let (input, output) = (decimal(price.input.0, 2), decimal(price.output.0, 2));
                t!("repl-model-now-priced", name, address, input, output)
            }
            None => t!("repl-model-now-unpriced", name, address),
        };
        say(Style::new(), &said)?;
        self.model.recast(Cast { main, ..self.model.cast() });
        Ok(())
    }

    async fn set_failover(&self, names: &[&str]) -> Result<()> {
        let names = match names {
            ["off"] => Vec::new(),
            [] => {
                let spares = self.listing().await?.spares();
                ensure!(!spares.is_empty(), t!("repl-failover-none"));
                let models =
                    spares.iter().cloned().reduce(|first, next| t!("repl-failover-then", first, next));
                let question = t!("repl-failover-ask", models = models.unwrap_or_default());
                if confirm(&draw::clean(&question))? != Some(true) {
                    return Ok(());
                }
                spares
            }
            names => names.iter().map(|name| (*name).to_owned()).collect(),
        };
        let mut failover = Vec::new();
        for name in &names {
            failover.push(self.find_model(name).await?);
        }
        let list = json_list(&Vec::from_iter(failover.iter().map(|client| client.name.clone())));
        self.model.recast(Cast { failover, ..self.model.cast() });
        Ok(say(Style::new(), &t!("repl-failover-now", list))?)
    }
}
