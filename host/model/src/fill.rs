//! Asks a model for the text at a cursor. Nothing is tried again: by then the user has typed on.

use std::num::NonZeroU32;
use std::time::Duration;

use crate::client::TOKEN_BYTES;
use crate::wire::fim::{self, Sampling};
use crate::{Client, Error, Filling, Fim, Gap, Item, Progress, Request, Server, Stop, Usage, Wire, http};

const PATIENCE_S: u32 = 60;

impl Client {
    /// How it is asked to fill a gap now.
    pub fn fim(&self) -> Fim {
        let provider = &self.endpoint.provider;
        let usual = match (provider.server, provider.wire()) {
            (Some(Server::LlamaCpp), _) => Fim::LlamaCpp,
            (_, Wire::Ollama) => Fim::Ollama,
            _ => Fim::Chat,
        };
        if self.learned().lacks_fim { Fim::Chat } else { self.settings.fim.or(provider.fim).unwrap_or(usual) }
    }

    /// The US dollars that reading a gap's text costs, even if the request is dropped. `None` if it has no price.
    pub fn cost_of_asking(&self, gap: Gap<'_>) -> Option<f64> {
        self.price.as_ref().map(|price| price.of(guess(gap, "")))
    }

    /// Dropping the future closes the connection. A model that turns out to lack the API is asked by chat from then on.
    pub async fn fill(&self, gap: Gap<'_>) -> Result<Filling, Error> {
        let limit = Duration::from_secs(self.settings.timeout_s.map_or(PATIENCE_S, NonZeroU32::get).into());
        let ask = async {
            match self.fill_natively(gap).await {
                Ok(Some(filling)) => return Ok(filling),
                Ok(None) => {}
                Err(error) if error.refuses_fim() => {
                    tracing::warn!("{} is asked by chat from now on: {error}", self.name);
                    self.learned().lacks_fim = true;
                }
                Err(error) => return Err(error.hiding(&self.endpoint.access.secrets())),
            }
            self.fill_by_chat(gap).await
        };
        tokio::time::timeout(limit, ask).await.map_err(|_| Error::Silent(limit))?
    }

    async fn fill_natively(&self, gap: Gap<'_>) -> Result<Option<Filling>, Error> {
        let (fim, endpoint) = (self.fim(), &self.endpoint);
        let sampling = Sampling {
            model: &self.model,
            max_tokens: self.settings.max_output_tokens.map(NonZeroU32::get),
            temperature: self.settings.temperature.unwrap_or_default(),
            window: self.window(),
        };
        let Some((route, body)) = fim.encode(endpoint.address.path(), &sampling, gap) else {
            return Ok(None);
        };
        let response = endpoint.send(&route, &self.model, Some(body.to_string().into_bytes())).await?;
        let mut filling = fim.decode(&http::json(response).await?)?;
        let counted = if filling.usage.input == 0 { guess(gap, &filling.text) } else { filling.usage };
        filling.usage.cost_usd = self.price.as_ref().map(|price| price.of(counted));
        Ok(Some(filling))
    }

    async fn fill_by_chat(&self, gap: Gap<'_>) -> Result<Filling, Error> {
        let items = [Item::User { text: gap.as_message() }];
        let request = Request { system: fim::INSTRUCTIONS, tools: &[], items: &items };
        // Its notices are about an agent's needs, such as a large window.
        let response = self.complete(request, false, &mut |_: Progress<'_>| {}).await?;
        let text = fim::from_chat(&response.reply.text()).to_owned();
        Ok(Filling { text, is_cut: response.stop == Stop::Length, usage: response.usage })
    }
}

fn guess(gap: Gap<'_>, written: &str) -> Usage {
    let [input, output] =
        [gap.before.len() + gap.after.len(), written.len()].map(|bytes| (bytes as u64).div_ceil(TOKEN_BYTES));
    Usage { input, output, ..Usage::default() }
}
