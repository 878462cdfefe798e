//! What every session in a workspace shares.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use palisade_policy::{Access, Level, Need, Rules};
use palisade_sandbox::{Sandbox, Upstream};
use palisade_store::{Audit, Grants};
use serde::Serialize;

use crate::bindings::{Error, ErrorKind, blocking};
use crate::exchange::Traffic;
use crate::scrub::Scrubber;
use crate::{Site, Vault};

/// Gives the rules in force now, or the reason why none can be trusted.
pub type Rulebook = Box<dyn Fn() -> Result<Arc<Rules>, String> + Send + Sync>;

/// How commands run.
pub struct Commands {
    /// What starts them.
    pub sandbox: Sandbox,
    /// The level that the user has asked for, below which they do not run.
    pub level: Option<Level>,
    /// More paths that they can read.
    pub readable: Vec<PathBuf>,
    /// More of the host's variables that they get.
    pub variables: Vec<String>,
    /// This project's package caches.
    pub caches: PathBuf,
    /// What pushes, fetches and signs for them.
    pub courier: Box<dyn crate::Courier>,
    /// What keeps the index, in a process of its own.
    pub librarian: Arc<dyn crate::Librarian>,
}

/// The workspace, which it dereferences to, and the rules.
pub struct Surroundings {
    pub(crate) first: Arc<Site>,
    /// Those that any session has had. They stay, to be repaired at the end.
    further: Mutex<Vec<Arc<Site>>>,
    /// How commands run.
    pub commands: Commands,
    pub(crate) grants: Grants<Need>,
    pub(crate) upstream: Arc<Upstream>,
    pub(crate) vault: Arc<dyn Vault>,
    pub(crate) traffic: Traffic,
    pub(crate) notebook: Arc<dyn crate::Notebook>,
    pub(crate) dial: crate::net::Dial,
    /// Set where the user has turned it on.
    pub desktop: OnceLock<Box<dyn crate::Desktop>>,
    /// Worked out by the first command.
    pub(crate) system_paths: OnceLock<Vec<(PathBuf, Access)>>,
    audit: Audit,
    rulebook: Rulebook,
}

impl std::ops::Deref for Surroundings {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.first
    }
}

impl Surroundings {
    /// Fails if what the user has allowed here cannot be read.
    pub fn new(
        first: Site,
        audit: Audit,
        commands: Commands,
        rulebook: Rulebook,
        vault: Arc<dyn Vault>,
        notebook: Arc<dyn crate::Notebook>,
        dial: crate::net::Dial,
    ) -> palisade_store::Result<Self> {
        Ok(Self {
            grants: first.project.grants()?,
            vault,
            notebook,
            dial,
            desktop: OnceLock::new(),
            traffic: Traffic::default(),
            upstream: Arc::new(Upstream::from_environment()),
            system_paths: OnceLock::new(),
            first: Arc::new(first),
            further: Mutex::default(),
            commands,
            audit,
            rulebook,
        })
    }

    /// The workspace, and then the further folders that have been opened.
    pub fn sites(&self) -> Vec<Arc<Site>> {
        let further = self.further.lock().unwrap_or_else(PoisonError::into_inner);
        [&self.first].into_iter().chain(further.iter()).cloned().collect()
    }

    /// Readies a further folder, for the sessions that then ask for it.
    pub fn open(&self, site: Site) -> palisade_store::Result<()> {
        Site::register(&self.project).change(|added: &mut BTreeSet<PathBuf>| {
            added.retain(|root| root.exists());
            added.insert(site.workspace.root().to_owned());
            Ok(())
        })?;
        self.further.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::new(site));
        Ok(())
    }

    pub(crate) fn rules(&self) -> Result<Arc<Rules>, Error> {
        (self.rulebook)().map_err(|cause| Error::new(ErrorKind::Denied, cause))
    }

    /// A secret's value, which whoever asks has already been permitted.
    pub(crate) async fn secret(&self, name: String) -> Result<String, Error> {
        let vault = Arc::clone(&self.vault);
        let value = blocking(move || vault.value(&name)).await?;
        value.map_err(|cause| Error::new(ErrorKind::Unauthenticated, cause))
    }

    /// The level for a program that never runs outside the sandbox.
    pub fn level(&self, program: &str) -> Result<Level, Error> {
        crate::capability::start::level(self, &*self.rules()?)?.map_err(|cause| {
            Error::new(ErrorKind::Denied, format!("{cause}{program} never runs without one"))
        })
    }

    /// Takes the values of the user's secrets and keys out of what they have typed.
    pub fn scrub(&self, text: &str) -> String {
        Scrubber::new(self.vault.known()).whole(text)
    }

    /// And the values in the workspace's secret files, as from a call's output.
    pub fn scrub_output(&self, text: &str) -> String {
        self.scrubber(self.sites()).whole(text)
    }

    pub(crate) fn scrubber(&self, sites: Vec<Arc<Site>>) -> Scrubber {
        let values = sites.into_iter().flat_map(|site| site.guard.secret_values());
        Scrubber::new(values.chain(self.vault.known()).collect())
    }

    /// Adds an event to the audit log, and to each syslog that a policy requires.
    pub fn record(&self, rules: &Rules, event: &impl Serialize) -> palisade_store::Result<()> {
        let mut event = serde_json::json!(event);
        Scrubber::new(self.vault.known()).json(&mut event);
        self.audit.record(&event, rules.syslogs())
    }

    /// Stops every command, repairs what they should not have changed, and ends the audit log.
    /// Returns what to tell the user.
    pub fn close(&self) -> Vec<String> {
        self.commands.sandbox.stop();
        let mut notices: Vec<_> = self.sites().iter().flat_map(|site| site.close()).collect();
        notices.extend(self.audit.close().err().map(|error| crate::causes(&error)));
        notices
    }
}
