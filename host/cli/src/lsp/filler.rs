//! The completion model: opened by the first request, and checked against the policy at each.

use std::cell::RefCell;

use anyhow::{Context, Result};
use palisade_lsp::Suggestion;
use palisade_model::{Client, Filling, Gap};
use serde_json::json;
use tokio::sync::OnceCell;

use super::Door;
use crate::choose;
use crate::models::{Directory, expanded};

const UNSET: &str = "no model is set for it. Run `palisade config set completion.model PROVIDER/MODEL`, such as \
    ollama/qwen2.5-coder:1.5b or mistral/codestral-latest, and restart the language server. The model `off` ends \
    this message. Code actions work without one";

struct Opened {
    directory: Directory,
    /// The main model's provider.
    usual: Option<String>,
    client: Client,
}

#[derive(Default)]
pub(super) struct Filler {
    opened: OnceCell<Opened>,
    /// The file that the audit log names last.
    recorded: RefCell<String>,
}

impl Door {
    async fn open_model(&self) -> Result<Opened> {
        let settings = &self.setting.config.completion;
        let name = expanded(settings.model.as_ref())?.filter(|name| !name.is_empty()).context(UNSET)?;
        let (directory, main) = choose::wanted(&self.setting)?;
        let usual = main.provider.or_else(|| directory.by_key(main.model.as_deref()).map(str::to_owned));
        let mut wanted = directory.read(&name, usual.as_deref())?;
        wanted.flags.max_output_tokens = Some(settings.max_tokens);
        let client = directory.open_beside(wanted, usual.as_deref()).await;
        Ok(Opened { client: client.with_context(|| format!("cannot use {name}"))?, directory, usual })
    }

    pub(super) async fn suggest(&self, gap: Gap<'_>) -> Result<Suggestion> {
        let Opened { directory, usual, client } =
            self.filler.opened.get_or_try_init(|| self.open_model()).await?;
        directory.permit_beside(&client.endpoint, usual.as_deref())?;
        let asking = client.cost_of_asking(gap);
        if asking != Some(0.0) {
            self.purse.check()?;
        }
        if *self.filler.recorded.borrow() != gap.name {
            let action = json!({"complete": {"path": gap.name, "model": client.identity()}});
            let event = json!({"tool": "palisade", "action": action, "allowed": true});
            self.surroundings.record(&*self.setting.rulebook.rules()?, &event)?;
            self.filler.recorded.replace(gap.name.to_owned());
        }

        // Opening the model has made its key known, after the text was scrubbed.
        let [before, after] = [gap.before, gap.after].map(|text| self.surroundings.scrub(text));
        // Counted first, as a request that is dropped is paid for too.
        let (mut counted, form) = (0.0, client.fim());
        self.purse.recount(&mut counted, asking.unwrap_or_default());
        let filled = client.fill(Gap { before: &before, after: &after, ..gap }).await;
        let cost = filled.as_ref().ok().and_then(|filling| filling.usage.cost_usd);
        self.purse.recount(&mut counted, cost.unwrap_or_default());

        let (Filling { text, is_cut, .. }, name) = (filled?, &client.name);
        let notices = [
            (client.fim() != form)
                .then(|| format!("{name} cannot fill in the middle, so it is asked by chat, which is slower.")),
            (is_cut && text.is_empty()).then(|| {
                format!(
                    "{name} has spent its tokens before any code. Set `reasoning = \"none\"` under [models.{name:?}], \
                     or raise completion.max_tokens."
                )
            }),
            (cost.is_none() && self.purse.limit.is_some()).then(|| {
                format!("The spending limit does not count {name}. Give it a price under [prices.{:?}].", client.origin)
            }),
        ];
        Ok(Suggestion { text, is_cut, notices: notices.into_iter().flatten().collect() })
    }
}
