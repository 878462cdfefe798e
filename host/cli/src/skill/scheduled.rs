//! The skills that have a schedule, and so are automations.

use std::collections::BTreeMap;
use std::sync::Arc;

use palisade_packages::skill::Skill;

use super::found::{Findings, Place};
use super::library::{Known, State};
use crate::wiring::{self, Setting};

pub(crate) struct Scheduled {
    pub(crate) skill: Arc<Skill>,
    pub(crate) source: String,
    /// Why it cannot be used.
    pub(crate) obstacle: Option<String>,
}

fn has_schedule(known: &Known) -> bool {
    known.skill.manifest.attributes.contains_key("schedule")
}

fn is_usable(known: &Known) -> bool {
    known.state == State::Ready && !known.distrusted
}

/// They are no commands, and the model is not told of them.
pub(super) fn bundled(setting: &Setting) -> &[Known] {
    setting.skills.automations.get_or_init(|| {
        let mut findings = Findings::default();
        palisade_bundle::AUTOMATIONS.into_iter().for_each(|text| findings.add_bundled(Place::Bundled, text));
        wiring::tell(findings.notices);
        let known = |found| {
            let mut known = Known::of(found, &setting.folder, &setting.config);
            let replaces = |own: &Known| own.name() == known.name() && has_schedule(own) && is_usable(own);
            if setting.skills.known.iter().any(replaces) {
                known.state = State::Shadowed;
            }
            known
        };
        findings.found.into_iter().map(known).collect()
    })
}

/// One for each name, sorted. One that cannot be used never takes another's place.
pub(crate) fn scheduled(setting: &Setting) -> Vec<Scheduled> {
    let mut winners = BTreeMap::new();
    for known in bundled(setting).iter().chain(&setting.skills.known).filter(|known| has_schedule(known)) {
        if is_usable(known) || known.state != State::Shadowed && !winners.contains_key(known.name()) {
            winners.insert(known.name(), known);
        }
    }
    let scheduled = |known: &Known| {
        let obstacle = match known.state {
            State::Disabled => {
                Some(format!("its skill is disabled; `palisade skill enable {}` undoes that", known.name()))
            }
            _ if !is_usable(known) => {
                Some("it is the project's, and is not trusted as it is now; see `palisade trust`".to_owned())
            }
            _ if setting.rulebook.has_policy() => {
                known.enforce(&setting.rulebook).err().map(|error| format!("{error:#}"))
            }
            _ => None,
        };
        Scheduled { skill: Arc::clone(&known.skill), source: known.source.clone(), obstacle }
    };
    winners.into_values().map(scheduled).collect()
}
