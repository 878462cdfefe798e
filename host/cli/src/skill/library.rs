//! Which of the skills that were found are used, and with what.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow};
use palisade_packages::Kind;
use palisade_packages::skill::{self, Files, Skill};
use palisade_policy::{Grant, Policy};
use palisade_runtime::Toolbox;
use palisade_store::Digest;
use serde::Serialize;

use super::found::{Broken, Findings, Found, Place};
use crate::config::Config;
use crate::folder::Folder;
use crate::plugin::account::quoted;
use crate::plugin::held::Held;
use crate::policy::Rulebook;

/// What the message for a `/command` starts with.
pub(crate) const OPENING: &str = "Follow the skill ";

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum State {
    Ready,
    Disabled,
    /// Another has its name.
    Shadowed,
    /// It waits for the folder to be trusted.
    Untrusted,
}

pub(super) struct Known {
    pub(super) skill: Arc<Skill>,
    pub(super) place: Place,
    pub(super) source: String,
    pub(super) state: State,
    pub(super) held: Option<Held>,
    /// Whether it is a project's, and lacks the trust that some of it needs.
    pub(super) distrusted: bool,
}

pub(crate) struct Library {
    pub(super) known: Vec<Known>,
    pub(super) broken: Vec<Broken>,
    pub(super) notices: Vec<String>,
    /// The bundled ones, which are read when they are first asked for.
    pub(super) automations: OnceLock<Vec<Known>>,
    /// The skills whose programs the user has been offered.
    offered: Mutex<BTreeSet<String>>,
}

impl Known {
    pub(super) fn of(found: Found, folder: &Folder, config: &Config) -> Self {
        let Found { place, source, mut manifest, mut files, held, claim, waits } = found;
        let distrusted = claim.as_ref().is_some_and(|claim| !folder.trusts(claim));
        let trusted = claim.filter(|_| !distrusted);
        if place == Place::Project && trusted.is_none() {
            skill::drop_declarations(&mut manifest);
            if let Files::Found { pinned, .. } = &mut files {
                pinned.take();
            }
        }
        let asked = manifest.requested().unwrap_or_default();
        let grant = match (&held, place) {
            (Some(held), _) => held.plugin.grant(),
            // Nobody has been shown what it declares, so each host is asked about.
            (None, Place::Home) => Grant { hosts: Vec::new(), ports: BTreeSet::new(), ..asked },
            (None, _) => asked,
        };
        let state = match () {
            () if config.disabled_skills.contains(&manifest.name)
                || held.as_ref().is_some_and(|held| !held.plugin.enabled) =>
            {
                State::Disabled
            }
            () if waits && trusted.is_none() => State::Untrusted,
            () => State::Ready,
        };
        let identity = held.as_ref().map(|held| held.plugin.origin());
        let identity = identity.or(trusted.map(|claim| claim.digest.to_string())).unwrap_or(source.clone());
        let settings = config.skills.get(&manifest.name).cloned().unwrap_or_default();
        let skill = Skill {
            manifest,
            source: identity,
            files,
            grant,
            settings,
            used: false.into(),
            opened: Default::default(),
        };
        Self { skill: Arc::new(skill), place, source, state, held, distrusted }
    }

    pub(super) fn name(&self) -> &str {
        &self.skill.manifest.name
    }

    pub(super) fn enforce(&self, rulebook: &Rulebook) -> Result<()> {
        let Files::Found { .. } = &self.skill.files else {
            return self.held.as_ref().map_or(Ok(()), |held| held.enforce(rulebook, Kind::Skill));
        };
        let against = |policy: &Policy| {
            let checks =
                policy.restrict.plugin_signers.is_some() || !policy.restrict.revoked_plugins.is_empty();
            // What cannot be packed has no signature, and is not what was revoked.
            let (package, signature) = checks.then(|| self.skill.pack())??.unwrap_or_default();
            palisade_packages::against(policy, &Digest::of(&package), signature.as_deref(), || Some(package))
        };
        let what = format!("the skill {}", self.name());
        rulebook.enforce(&what, |policy| {
            palisade_packages::forbids(policy, Kind::Skill).or_else(|| against(policy))
        })
    }
}

impl Library {
    pub(crate) fn of(
        Findings { found, broken, mut notices, .. }: Findings,
        folder: &Folder,
        config: &Config,
    ) -> Self {
        let mut known: Vec<_> = found.into_iter().map(|found| Known::of(found, folder, config)).collect();
        let mut winners = BTreeMap::new();
        for index in 0..known.len() {
            if known[index].state == State::Ready
                && let Some(earlier) = winners.insert(known[index].name().to_owned(), index)
            {
                let [loser, winner] = if known[earlier].place == Place::Preinstalled {
                    [index, earlier]
                } else {
                    [earlier, index]
                };
                winners.insert(known[winner].name().to_owned(), winner);
                known[loser].state = State::Shadowed;
                let (loser, winner) = (&known[loser], &known[winner]);
                // People keep a copy for each agent, and many have a `review` of their own.
                let is_own = matches!(loser.place, Place::Bundled | Place::Connector)
                    && winner.place != Place::Project;
                if !is_own && (loser.place != winner.place || loser.skill.manifest != winner.skill.manifest) {
                    notices.push(format!(
                        "The skill {} is the one from {}, and not from {}.",
                        winner.name(),
                        winner.source,
                        loser.source
                    ));
                }
            }
        }
        Self { known, broken, notices, automations: OnceLock::new(), offered: Mutex::default() }
    }

    pub(super) fn ready(&self) -> impl Iterator<Item = &Known> {
        self.known.iter().filter(|known| known.state == State::Ready)
    }

    /// Adds their tools. Returns what to tell the user.
    pub(crate) fn load(
        &self,
        rulebook: &Rulebook,
        stock: &palisade_bundle::Stock,
        toolbox: &Toolbox,
    ) -> Vec<String> {
        let policed = rulebook.has_policy();
        let add = |known: &Known| {
            let allowed = if policed { known.enforce(rulebook) } else { Ok(()) };
            let added = allowed.and_then(|()| Ok(toolbox.put(known.skill.plugin(stock))?));
            added.err().map(|error| format!("The skill {} is not loaded: {error:#}", known.name()))
        };
        // A bundled one is a command with no files, so the model needs no tool for it.
        let refused = self.ready().filter(|known| known.place != Place::Bundled).filter_map(add);
        let broken = self
            .broken
            .iter()
            .map(|Broken { source, cause, .. }| format!("The skill {source} is not loaded: {cause}"));
        refused.chain(broken).chain(self.notices.iter().cloned()).collect()
    }

    /// Takes in the project's skills that are new since the start, but for those that need trust, which only a
    /// start asks for. Returns what to tell the user.
    pub(crate) fn adopt(
        &mut self,
        mut now: Self,
        rulebook: &Rulebook,
        toolbox: &Toolbox,
    ) -> Result<Vec<String>> {
        now.known.retain(|new| {
            let is_plain = new.place == Place::Project && new.state == State::Ready && !new.distrusted;
            is_plain && self.known.iter().all(|old| old.name() != new.name())
        });
        now.broken
            .retain(|new| !self.broken.iter().any(|old| old.source == new.source && old.cause == new.cause));
        now.notices.clear();
        let problems = now.load(rulebook, &palisade_bundle::plugins()?.1, toolbox);
        self.known.append(&mut now.known);
        self.broken.append(&mut now.broken);
        Ok(problems)
    }

    fn invocable(&self) -> impl Iterator<Item = &Known> {
        self.ready().filter(|known| !known.skill.manifest.attributes.contains_key("no-command"))
    }

    /// Each that is a `/command`: that name, its arguments, and what it does.
    pub(crate) fn verbs(&self) -> impl Iterator<Item = (String, String, String)> {
        self.invocable().map(|known| {
            let manifest = &known.skill.manifest;
            let hint = manifest.attributes.get("argument-hint").map_or("", String::as_str);
            (
                quoted(&format!("/{}", manifest.name)),
                quoted(&format!("{hint:.40}")),
                quoted(&manifest.summary),
            )
        })
    }

    /// The message that a line stands for, if it is a skill's `/command`.
    pub(crate) fn expand(&self, rulebook: &Rulebook, line: &str) -> Option<Result<String>> {
        let (word, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let name = word.strip_prefix('/')?.to_lowercase();
        let known = self.invocable().find(|known| known.name() == name)?;
        Some(known.enforce(rulebook).and_then(|()| {
            let text = known.skill.instructions(Some(arguments.trim()));
            let text = text.map_err(|cause| anyhow!("cannot use the skill {name}: {cause}"))?;
            Ok(format!("{OPENING}{name}:\n\n{text}"))
        }))
    }

    /// Those that have been used, each the first time that this is asked.
    pub(crate) fn newly_used(&self) -> Vec<Arc<Skill>> {
        let mut offered = self.offered.lock().unwrap_or_else(PoisonError::into_inner);
        let used = self.ready().filter(|known| known.skill.used.load(Ordering::Relaxed));
        used.filter(|known| offered.insert(known.name().to_owned()))
            .map(|known| Arc::clone(&known.skill))
            .collect()
    }
}
