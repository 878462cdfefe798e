//! The rules, hooks and formatters of a session, and the commands `/rules` and `/init`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use palisade_agent::{Aide, Parts, Transcript};
use palisade_hooks::{EndHooks, Formatter, Formatting, Hook, ToolHooks};
use palisade_rules::{self as rules, Rules};
use palisade_store::SessionId;
use palisade_words::{retold, t};

use crate::draw;
use crate::wiring::Setting;

const DRAFT: &str = "AGENTS.md";
pub(super) const INIT: &str = "\
Draft AGENTS.md for this project: the standing instructions that a coding agent gets at the start of every session.
Look first: the README, the build and package files, the CI configuration, and a few typical source and test files.
Then write AGENTS.md in the workspace's top folder, in at most 60 lines:
- the exact commands that build, test (all, and a single test), lint and format;
- where things are, as far as the folders' names do not say;
- the conventions that this project keeps and that a newcomer would get wrong.
State only what you have seen in the files. Leave out general advice, and whatever the rules that you already have say.
Change no other file.";

/// What the config says about them.
#[derive(Clone)]
pub(crate) struct Habits {
    /// The folder of the user's own rules.
    own: PathBuf,
    rules: rules::Settings,
    hooks: BTreeMap<String, Hook>,
    formatters: BTreeMap<String, Formatter>,
}

impl Habits {
    pub(crate) fn of(Setting { home, config, .. }: &Setting) -> Self {
        Self {
            own: home.config.parent().unwrap_or(&home.config).to_owned(),
            rules: config.rules,
            hooks: config.hooks.clone(),
            formatters: config.formatters.clone(),
        }
    }

    /// A hook that follows a call finds its files formatted.
    pub(crate) fn aides(&self) -> Vec<Arc<dyn Aide>> {
        vec![
            Arc::new(Rules::new(self.own.clone(), self.rules)),
            Arc::new(Formatting::new(self.formatters.clone())),
            Arc::new(ToolHooks::new(self.hooks.clone())),
        ]
    }

    pub(crate) fn at_the_end(&self) -> [Arc<dyn Aide>; 1] {
        [Arc::new(EndHooks::new(self.hooks.clone()))]
    }
}

/// `/rules`.
pub(crate) fn rules(setting: &Setting, parts: &Parts, session: &SessionId) -> String {
    // Before its first turn, there is no log.
    let Transcript { items, .. } = Transcript::read(&parts.surroundings.project, session).unwrap_or_default();
    let (Habits { own, rules, .. }, mut sites) = (Habits::of(setting), parts.surroundings.sites());
    let further = sites.split_off(1);
    let folders = setting.chosen.get().folders.clone();
    sites.extend(further.into_iter().filter(|site| folders.iter().any(|root| root == site.workspace.root())));
    let items: Vec<_> = items.into_iter().map(|(_, item)| item).collect();
    let account = Rules::new(own, rules).account(&sites, &items, parts.model.window());
    draw::clean(&Vec::from_iter(account.lines().map(retold)).join("\n"))
}

/// The message that `/init` stands for.
pub(crate) fn init(root: &Path, wishes: &str) -> Result<String> {
    let mut names = root.read_dir()?.flatten().map(|entry| entry.file_name());
    if let Some(name) = names.find(|name| name.eq_ignore_ascii_case(DRAFT)) {
        bail!(t!("repl-init-exists", name = name.display()));
    }
    Ok(match wishes.trim() {
        "" => INIT.to_owned(),
        wishes => format!("{INIT}\n\nThe user adds: {wishes}"),
    })
}
