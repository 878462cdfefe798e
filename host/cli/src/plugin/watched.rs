//! Reloads the plugins of `--plugin` when they are built again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use palisade_packages::{Kind, Permission};
use palisade_policy::Capability;
use palisade_runtime::Toolbox;

use super::held;
use super::offer::{Candidate, component_in};
use crate::draw::print;
use crate::repl::agree;
use crate::wiring::Setting;

/// One file or folder, as it was last loaded.
pub(crate) struct Watched {
    path: PathBuf,
    changed: Option<SystemTime>,
    terms: Option<Terms>,
}

/// Its name, and what it was given.
type Terms = (String, BTreeSet<Permission>, BTreeSet<Capability>);

fn terms(Candidate { plugin, .. }: &Candidate) -> Terms {
    (plugin.manifest.name.clone(), plugin.granted.clone(), plugin.manifest.capabilities())
}

fn changed(path: &Path) -> Option<SystemTime> {
    component_in(path).ok()?.metadata().ok()?.modified().ok()
}

impl Watched {
    pub(crate) fn all(setting: &Setting) -> Vec<Self> {
        let watch = |path: &PathBuf| Self {
            path: path.clone(),
            changed: changed(path),
            terms: held::candidate(setting, path).ok().as_ref().map(terms),
        };
        setting.options.plugins.iter().map(watch).collect()
    }

    /// On an error, the earlier build stays.
    pub(crate) fn reload(&mut self, setting: &Setting, toolbox: &Toolbox) -> Result<()> {
        if std::mem::replace(&mut self.changed, changed(&self.path)) == self.changed {
            return Ok(());
        }
        let candidate = held::candidate(setting, &self.path)?;
        let new = terms(&candidate);
        // The model can write the file, if it is in the workspace.
        if !self
            .terms
            .as_ref()
            .is_some_and(|old| old.0 == new.0 && old.1.is_superset(&new.1) && old.2.is_superset(&new.2))
        {
            print(&super::account(Kind::Plugin, &candidate.plugin)?)?;
            agree("It asks for more than it had. Reload it?", false)?;
        }
        held::put(toolbox, candidate)?;
        print(&format!("{} is reloaded.", self.terms.insert(new).0))
    }
}
