//! The table of models that `palisade models` and `/model` show.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use palisade_model::{Cast, Client, Cooldown, Endpoint, Facts, Health, Neighbours, Price, now};
use palisade_words::{decimal, retold, t};
use serde_json::{Value, json};

use super::{Directory, Wanted};
use crate::draw;

/// The most that are taken from a gateway's list.
const GATEWAY_MODELS: usize = 200;

/// Each model once, with what it is used for.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) rows: Vec<(Arc<Client>, Vec<&'static str>)>,
    /// Each server that needs no set-up and has no model to offer, and why.
    pub(super) absent: Vec<String>,
    pub(crate) cooldowns: BTreeMap<String, Cooldown>,
}

impl Listing {
    /// The session's own, then those with a name or a key, then those that local servers and its gateway have.
    pub(crate) async fn of(directory: &Directory, cast: Option<&Cast>) -> Self {
        let mut listing = Self { cooldowns: directory.cooldowns(), ..Self::default() };
        if let Some(Cast { main, failover, roles }) = cast {
            listing.add(Arc::clone(main), Some("main"));
            failover.iter().for_each(|client| listing.add(Arc::clone(client), Some("failover")));
            roles.iter().for_each(|(role, client)| listing.add(Arc::clone(client), Some(role.name())));
        }
        directory.first.get().inspect(|first| listing.add(Arc::clone(first), None));
        let servers = directory.discover().await;
        directory.at_hand().into_iter().for_each(|client| listing.add(Arc::new(client), None));
        for (name, answer) in servers {
            match answer {
                Ok((endpoint, models)) if models.is_empty() => {
                    listing.absent.push(format!("{name}: {} has no chat model", endpoint.address));
                }
                Ok((endpoint, models)) => listing.add_found(directory, &endpoint, models),
                Err(error) => listing.absent.push(format!("{name}: {error}")),
            }
        }
        if let Some(cast) = cast
            && let Some((endpoint, mut models)) = directory.gateway(&cast.main).await
        {
            models.truncate(GATEWAY_MODELS);
            listing.add_found(directory, &endpoint, models);
        }
        listing
    }

    fn add_found(&mut self, directory: &Directory, endpoint: &Arc<Endpoint>, models: Vec<Facts>) {
        for facts in models {
            let own = self.rows.iter().filter(|(client, _)| client.is(endpoint, &facts));
            own.for_each(|(client, _)| client.know(facts.clone()));
            self.add(Arc::new(directory.found(endpoint, facts, Wanted::default())), None);
        }
    }

    /// All that one provider has.
    pub(super) async fn of_provider(directory: &Directory, name: &str) -> Result<Self> {
        let (endpoint, models) = directory.survey(name, super::LIST).await?;
        let row = |facts| (Arc::new(directory.found(&endpoint, facts, Wanted::default())), Vec::new());
        Ok(Self {
            rows: models.into_iter().map(row).collect(),
            absent: Vec::new(),
            cooldowns: directory.cooldowns(),
        })
    }

    fn add(&mut self, client: Arc<Client>, used_as: Option<&'static str>) {
        match self.rows.iter_mut().find(|(listed, _)| listed.name == client.name) {
            Some((_, uses)) => uses.extend(used_as),
            None => self.rows.push((client, Vec::from_iter(used_as))),
        }
    }

    /// A failover list from these, where the first is the main model.
    pub(crate) fn spares(&self) -> Vec<String> {
        palisade_model::spares(self.rows.iter().map(|(client, _)| client.as_ref()))
    }

    fn health(&self, client: &Client) -> (Health, Option<&Cooldown>) {
        let cooldown = self.cooldowns.get(&client.identity());
        let health = cooldown.map_or(Health::Ready, |cooldown| cooldown.health(now()));
        (health, cooldown.filter(|_| health != Health::Ready))
    }

    pub(super) fn json(&self) -> Value {
        let item = |(client, uses): &(Arc<Client>, _)| {
            let ((wire, syntax), (health, cooldown)) = (client.form(), self.health(client));
            json!({
                "name": client.name,
                "provider": client.endpoint.name,
                "model": client.model,
                "address": client.endpoint.address.to_string(),
                "used_as": uses,
                "wire": wire,
                "syntax": syntax,
                "context_tokens": client.window(),
                "images": client.sees_images(),
                "price": client.price,
                "health": health,
                "cooldown_s": cooldown.map(|cooldown| cooldown.until.saturating_sub(now())),
                "cause": cooldown.map(|cooldown| &cooldown.cause),
                "warning": client.warning(),
            })
        };
        self.rows.iter().map(item).collect()
    }

    pub(crate) fn table(&self, numbered: bool) -> String {
        let cells = |(index, (client, uses)): (usize, &(Arc<Client>, Vec<_>))| {
            let health = match self.health(client) {
                (health, Some(Cooldown { cause, until, .. })) => {
                    let (cause, seconds) = (retold(&cause.to_string()), until.saturating_sub(now()));
                    match health {
                        Health::Cooling => t!("listing-model-cooling", cause, seconds),
                        _ => t!("listing-model-probing", cause, seconds),
                    }
                }
                (_, None) => t!("listing-model-ready"),
            };
            [
                if numbered { format!("{:2}. {}", index + 1, client.name) } else { client.name.clone() },
                uses.join(", "),
                client.window().map_or("?".to_owned(), |window| window.to_string()),
                client.form().1.to_string(),
                price(client.price.as_ref()),
                health,
            ]
        };
        let head = [
            format!("{}{}", if numbered { "    " } else { "" }, t!("listing-model-name")),
            t!("listing-model-use"),
            t!("listing-model-window"),
            t!("listing-model-calls"),
            t!("listing-model-price"),
            t!("listing-model-health"),
        ];
        let lines: Vec<_> =
            [head.clone()].into_iter().chain(self.rows.iter().enumerate().map(cells)).collect();
        let width = |column: usize| lines.iter().map(|line| draw::width(&line[column])).max().unwrap_or(0);
        let widths: Vec<_> = (0..head.len()).map(width).collect();
        let padded = lines.iter().map(|line| {
            let cells: Vec<_> =
                line.iter().zip(&widths).map(|(cell, width)| draw::padded(cell, *width)).collect();
            cells.join("  ").trim_end().to_owned()
        });
        let warnings = self
            .rows
            .iter()
            .filter_map(|(client, _)| Some(format!("{}: {}", client.name, retold(&client.warning()?))));
        padded.chain(warnings).collect::<Vec<_>>().join("\n")
    }
}

/// For a million tokens in, and out.
pub(crate) fn price(price: Option<&Price>) -> String {
    match price {
        None => "?".to_owned(),
        Some(price) if price.blended() == 0.0 => t!("listing-model-free"),
        Some(price) => {
            t!("listing-model-prices", input = decimal(price.input.0, 2), output = decimal(price.output.0, 2))
        }
    }
}
