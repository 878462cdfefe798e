//! Finds the user's secrets, and puts them in requests. The runtime decides when.

mod definition;
mod issuer;
pub mod keychain;
mod lease;
mod place;
mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use palisade_runtime::{Terms, Vault};

pub use definition::Definition;
use definition::Source;
pub use issuer::{Issuer, Renew};
pub use lease::{Lease, Program};
pub use place::sign;
pub use source::{command, leads_into, text_in, unconfined, value_in, variable};

/// A shorter value, such as a local server's dummy key, would be found in all sorts of text.
pub const MIN_SCRUBBED_BYTES: usize = 8;

/// How long a program that has failed is left alone, as each run can put a dialog before the user.
const RETRY_AFTER: Duration = Duration::from_secs(30);

/// Gives the value that the user has stored under a name, or says how to store one.
pub type Stored = Box<dyn Fn(&str) -> Result<String, String> + Send + Sync>;

/// Says whether a program may be run for a secret, or why not.
pub type MayRun = Box<dyn Fn(&str) -> Result<(), String> + Send + Sync>;

/// The secrets in the config.
pub struct Secrets {
    definitions: BTreeMap<String, Definition>,
    terms: Vec<Terms>,
    stored: Stored,
    may_run: MayRun,
    renew: Renew,
    workspace: PathBuf,
    failures: Mutex<BTreeMap<String, (Instant, String)>>,
    /// Held while one is fetched, so that a keychain or a program asks the user once.
    values: Mutex<BTreeMap<String, String>>,
    leased: Mutex<BTreeMap<String, lease::Held>>,
    known: Mutex<BTreeSet<String>>,
}

impl Secrets {
    /// Checks the definitions. Only values in the environment are read now.
    pub fn new(
        definitions: BTreeMap<String, Definition>,
        workspace: PathBuf,
        stored: Stored,
        may_run: MayRun,
        renew: Renew,
    ) -> Result<Self, String> {
        let mut terms = Vec::new();
        for (name, definition) in &definitions {
            terms.extend(definition.check(name).map_err(|cause| format!("[secrets.{name}] {cause}"))?);
        }
        let secrets = Self {
            definitions,
            terms,
            stored,
            may_run,
            renew,
            workspace,
            failures: Mutex::default(),
            values: Mutex::default(),
            leased: Mutex::default(),
            known: Mutex::default(),
        };
        for definition in secrets.definitions.values() {
            definition
                .env
                .iter()
                .filter_map(|name| source::variable(name))
                .for_each(|value| secrets.note(&value));
        }
        Ok(secrets)
    }

    /// Has a value taken out of output from now on.
    pub fn note(&self, value: &str) {
        if value.len() >= MIN_SCRUBBED_BYTES {
            self.known.lock().unwrap_or_else(PoisonError::into_inner).insert(value.to_owned());
        }
    }

    fn run<T>(&self, name: &str, program: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, cause)) = failures.get(name).filter(|(when, _)| when.elapsed() < RETRY_AFTER) {
            return Err(cause.clone());
        }
        let found = (self.may_run)(name).and_then(|()| program());
        found.inspect_err(|cause| drop(failures.insert(name.to_owned(), (Instant::now(), cause.clone()))))
    }

    fn leased(&self, name: &str, lease: &Lease) -> Result<String, String> {
        let mut all = self.leased.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(held) = all.get(name).filter(|held| SystemTime::now() < held.until) {
            return Ok(held.value.clone());
        }
        let fetch = || lease.fetch(&self.workspace);
        let held = if lease.program().is_some() { self.run(name, fetch) } else { fetch() };
        let held = held.map_err(|cause| format!("the secret `{name}` has no value: {cause}"))?;
        self.note(&held.value);
        Ok(all.entry(name.to_owned()).insert_entry(held).get().value.clone())
    }

    /// Has a value used that is not stored yet.
    pub fn assume(&self, name: &str, value: &str) {
        self.note(value);
        self.values.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned(), value.to_owned());
    }

    /// Each by its name.
    pub fn definitions(&self) -> &BTreeMap<String, Definition> {
        &self.definitions
    }
}

impl Vault for Secrets {
    fn terms(&self) -> &[Terms] {
        &self.terms
    }

    fn value(&self, name: &str) -> Result<String, String> {
        let name = self.definitions.get(name).and_then(|own| own.value_of.as_deref()).unwrap_or(name);
        if let Some(lease) = self.definitions.get(name).and_then(|own| own.lease.as_ref()) {
            return self.leased(name, lease);
        }
        let mut values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = values.get(name) {
            return Ok(value.clone());
        }
        if let Some(issuer) = self.definitions.get(name).and_then(|own| own.issuer.as_ref()) {
            // Renewing takes the client's secret from here.
            drop(values);
            return (self.renew)(self, name, issuer);
        }
        // So a model's key, which is stored beside these under an address, is never one of them.
        let plain = Definition::default();
        plain.check(name).map_err(|cause| format!("the secret `{name}` {cause}"))?;
        let definition = self.definitions.get(name).unwrap_or(&plain);
        let found = match definition.source() {
            Source::Variable(variable) => {
                source::variable(variable).ok_or_else(|| format!("{variable} is not set"))
            }
            Source::Command(words) => self.run(name, || source::command(words, &self.workspace)),
            Source::Stored => (self.stored)(name),
        };
        let value = found.map_err(|cause| format!("the secret `{name}` has no value: {cause}"))?;
        self.note(&value);
        Ok(values.entry(name.to_owned()).or_insert(value).clone())
    }

    fn place(&self, names: &[String], request: &mut http::Request<Vec<u8>>) -> Result<(), String> {
        let mut chosen: Vec<_> = self.definitions.iter().filter(|(name, _)| names.contains(name)).collect();
        // A signature covers the rest.
        chosen.sort_by_key(|(_, definition)| definition.sigv4.is_some());
        for (name, definition) in chosen {
            let forms = place::put(definition, &self.value(name)?, request);
            forms
                .map_err(|cause| format!("the secret `{name}` {cause}"))?
                .iter()
                .for_each(|form| self.note(form));
        }
        Ok(())
    }

    fn known(&self) -> Vec<String> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}
