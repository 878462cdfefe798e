//! `palisade lsp`: gives `host/lsp` the policy, the completion model and the agent.

mod agent;
mod filler;
mod purse;
mod screen;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use palisade_drive::Driver;
use palisade_lsp::{Completing, Greeting, Host, Parting, Step, Suggestion};
use palisade_runtime::Surroundings;

use crate::arguments::Options;
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{draw, input};
use filler::Filler;
use purse::Purse;

/// In place of a model's name.
const OFF: &str = "off";
const KEPT_PAGES: usize = 20;

/// `[completion]`.
#[derive(Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    model: Option<String>,
    debounce_ms: u16,
    max_tokens: NonZeroU32,
    menu: Option<bool>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { model: None, debounce_ms: 300, max_tokens: NonZeroU32::MIN.saturating_add(127), menu: None }
    }
}

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Talk over the standard input and output, as it always does
    #[arg(long = "stdio")]
    _stdio: bool,
}

struct Door {
    setting: Setting,
    surroundings: Arc<Surroundings>,
    driver: Driver,
    filler: Filler,
    purse: Purse,
}

/// The editor names the workspace, and the setting is loaded there before any thread starts.
pub(crate) fn run(options: Options, _: Arguments) -> Result<Status> {
    let driver = crate::drive::driver()?;
    if !input::is_piped() {
        wiring::tell(["Waiting for an editor, which should start this itself. Ctrl-C ends it.".to_owned()]);
    }
    let Some(greeting) = Greeting::wait().map_err(usage)? else { return Ok(Status::Failed) };
    let door = match Door::open(greeting.root(), options, driver) {
        Ok(door) => door,
        Err(error) => {
            greeting.refuse(draw::clean(&format!("Palisade: {error:#}")))?;
            return Err(error);
        }
    };
    let Settings { model, debounce_ms, menu, .. } = &door.setting.config.completion;
    let completing = Completing { debounce: Duration::from_millis((*debounce_ms).into()), menu: *menu };
    let completing =
        (!model.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(OFF))).then_some(completing);
    crate::block_on(async {
        let (surroundings, mut signals) = (Arc::clone(&door.surroundings), Signals::all()?);
        let parting = palisade_lsp::serve(greeting, door, completing, signals.next()).await;
        wiring::tell(surroundings.close());
        Ok(match parting.map_err(usage)? {
            Parting::Orderly => Status::Done,
            Parting::Abrupt => Status::Failed,
            Parting::Stopped => Status::Interrupted,
        })
    })
}

impl Door {
    fn open(root: Option<PathBuf>, options: Options, driver: Driver) -> Result<Self> {
        if let Some(root) = root {
            let entered = std::env::set_current_dir(&root);
            entered.with_context(|| format!("cannot work in {}", root.display())).map_err(usage)?;
        }
        let setting = Setting::load(options)?;
        let limit = setting.options.models.spending_limit.or(setting.config.spending_limit);
        let (surroundings, purse) = (setting.surroundings()?, Purse::new(limit));
        Ok(Self { setting, surroundings, driver, filler: Filler::default(), purse })
    }
}

/// For the user, after what has failed.
fn explained(what: &str, error: &anyhow::Error) -> String {
    tracing::warn!("{what}: {error:#}");
    draw::clean(&format!("{what}: {error:#}"))
}

impl Host for Door {
    fn admit(&self, path: &Path) -> Result<String, String> {
        screen::admit(&self.surroundings, path)
    }

    fn scrub(&self, text: &str) -> String {
        self.surroundings.scrub_output(text)
    }

    async fn fill(&self, name: &str, before: &str, after: &str) -> Result<Suggestion, String> {
        let gap = palisade_model::Gap { name, before, after };
        self.suggest(gap).await.map_err(|error| explained("No completion", &error))
    }

    async fn ask(&self, prompt: &str, context: String, hear: impl Fn(Step)) -> Result<String, String> {
        self.consult(prompt, context, hear).await.map_err(|error| explained("The action has failed", &error))
    }

    fn keep(&self, kind: &str, text: &str) -> Result<PathBuf, String> {
        let folder = self.surroundings.project.path("editor");
        crate::drive::keep(&folder, &format!("{kind}.md"), text, KEPT_PAGES)
            .map_err(|error| explained("The answer is not saved", &error))
    }
}
