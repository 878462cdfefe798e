//! A login that takes its answers and its credential from another tool's files, once the user has seen where that goes.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail, ensure};
use palisade_connect::{Field, Form, Importer, Kind, Login, Saved, Source};
use palisade_secrets::Program;

use super::Given;
use super::interview::{Values, ask};
use crate::{draw, input, repl, wiring};

/// Palisade itself sets it, and it is long.
const EXEC_INFO: &str = "KUBERNETES_EXEC_INFO";

/// One run of `connect`, up to the choice of a login.
pub(super) struct Import<'a> {
    pub(super) form: &'a Form,
    pub(super) login: &'a Login,
    pub(super) plugin: &'a str,
    pub(super) earlier: Option<&'a Saved>,
    pub(super) given: &'a Given,
    /// Those of `--set`.
    pub(super) answers: BTreeMap<&'a str, &'a str>,
    /// That of `--ca`.
    pub(super) authority: Option<String>,
}

fn is_bundled(identity: &str) -> bool {
    let name = identity.split('@').next().unwrap_or_default();
    palisade_bundle::connector(name).and_then(Result::ok).is_some_and(|own| own.identity() == identity)
}

fn line(Program { words, variables }: &Program) -> String {
    let variables = variables.iter().filter(|(name, _)| *name != EXEC_INFO);
    let variables = variables.map(|(name, value)| {
        let is_secret =
            ["KEY", "PASS", "SECRET", "TOKEN"].iter().any(|sign| name.to_uppercase().contains(sign));
        format!("{name}={} ", if is_secret { "…".into() } else { shell_words::quote(value) })
    });
    String::from_iter(variables) + &shell_words::join(words)
}

impl Import<'_> {
    /// The connection, and the values to store. `None` if the user interrupts or declines.
    pub(super) fn run(self, importer: Importer) -> Result<Option<(Saved, Values)>> {
        ensure!(
            self.given.sources.is_empty(),
            "the login {} finds its own secrets; --login chooses one that takes --secret",
            self.login.name
        );
        ensure!(
            self.login.oauth.is_none()
                && self.login.secrets.iter().all(|secret| importer.allows(&secret.place)),
            "its form would put an imported credential elsewhere than that tool does"
        );
        let before = |name: &str| self.earlier.and_then(|earlier| earlier.settings.get(name)).cloned();
        let (root, mut settings) = (wiring::root()?, BTreeMap::new());

        let files = importer.files().and_then(|field| {
            let files = self.answers.get(field).map(|files| (*files).to_owned()).or_else(|| before(field));
            Some((field.to_owned(), files.filter(|files| !files.is_empty())?))
        });
        let profiles = importer
            .open(files.as_ref().map(|(_, files)| &**files), &root)
            .map_err(|cause| anyhow!(cause))?;
        let (names, choice) = (profiles.names(), importer.choice());
        let field = Field {
            name: choice.to_owned(),
            ask: format!("Which {choice}"),
            hint: (!names.is_empty()).then(|| format!("There are: {}", names.join(", "))),
            optional: true,
            ..Field::default()
        };
        let start = before(choice).filter(|name| names.contains(name)).or_else(|| profiles.usual());
        let Some(chosen) = ask(&field, self.answers.get(choice).copied(), start.as_ref())? else {
            return Ok(None);
        };
        let imported =
            profiles.take(chosen.as_deref(), self.authority.is_some()).map_err(|cause| anyhow!(cause))?;
        let is_same = chosen == before(choice);
        settings.extend(files.into_iter().chain(chosen.map(|name| (choice.to_owned(), name))));

        for field in self
            .form
            .fields(self.login)
            .filter(|field| field.name != choice && Some(&*field.name) != importer.files())
        {
            let (theirs, ours) =
                (imported.settings.get(&*field.name).cloned(), before(&field.name).filter(|_| is_same));
            // The files know where the server is now. For the rest, what the user chose before stands.
            let is_place = field.kind == Kind::Url;
            let start = if is_place { theirs.or(ours) } else { ours.or(theirs) };
            let field = Field { unasked: field.unasked || is_place, ..field.clone() };
            let Some(answer) = ask(&field, self.answers.get(&*field.name).copied(), start.as_ref())? else {
                return Ok(None);
            };
            settings.extend(answer.map(|answer| (field.name, answer)));
        }
        let (mut sources, mut values) = (BTreeMap::new(), Values::new());
        for (name, (source, value)) in imported.secrets {
            ensure!(
                self.login.secrets.iter().any(|secret| secret.name == name),
                "its form has no place for the {name}"
            );
            sources.insert(name.to_owned(), source);
            values.extend(value.map(|value| (name.to_owned(), value)));
        }
        let saved = self
            .form
            .complete(self.plugin, self.login, settings, &sources)
            .map_err(|cause| anyhow!(cause))?;
        let is_agreed = self.agree(&imported.about, &saved)?;
        let kept = self
            .earlier
            .filter(|earlier| earlier.hosts == saved.hosts)
            .and_then(|earlier| earlier.authority.clone());
        Ok(is_agreed.then_some((
            Saved { authority: self.authority.or(imported.authority).or(kept), ..saved },
            values,
        )))
    }

    /// Says where the credential goes and what is run for it, before either happens.
    fn agree(&self, about: &str, saved: &Saved) -> Result<bool> {
        let (is_bundled, hosts) =
            (is_bundled(self.plugin), Vec::from_iter(saved.hosts.iter().map(ToString::to_string)));
        if !is_bundled {
            draw::print(
                "This connector is an installed plugin, and not Palisade's own. Its form chooses the hosts.",
            )?;
        }
        draw::print(&format!("The credential of {about} goes to {}.", hosts.join(", ")))?;
        let program = saved.secrets.values().find_map(|secret| match &secret.source {
            Source::Leased(lease) => lease.program(),
            _ => None,
        });
        if let Some(program) = program {
            draw::print(&format!(
                "Whenever it needs a new one, Palisade runs this as you, outside the sandbox:\n  {}",
                line(program)
            ))?;
        }
        if self.given.yes || (is_bundled && (program.is_none() || input::is_piped())) {
            return Ok(true);
        }
        match repl::confirm("Go on?")? {
            Some(is_agreed) => Ok(is_agreed),
            None => bail!("nothing is imported until you agree to that; --yes does"),
        }
    }
}
