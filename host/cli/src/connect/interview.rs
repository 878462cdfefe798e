//! Asks for what a form needs and the flags have not given. With no terminal, secrets are lines of the input.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_connect::{Field, Form, Login, Place, Saved, Source, Wanted, is_authority};

use super::Given;
use super::import::Import;
use crate::status::usage;
use crate::{draw, input, repl};

const MAX_BYTES: usize = 1 << 20;

/// By their names in the form.
pub(super) type Values = BTreeMap<String, String>;

fn pairs<'a>(flag: &str, given: &'a [String], known: &[&str]) -> Result<BTreeMap<&'a str, &'a str>> {
    let pair = |text: &'a String| {
        let (name, value) = text.split_once('=').with_context(|| format!("{flag} takes NAME=VALUE"))?;
        ensure!(known.contains(&name), "{flag} has no {name:?} for this login; it has: {}", known.join(", "));
        Ok((name, value))
    };
    given.iter().map(pair).collect::<Result<_>>().map_err(usage)
}

fn text_of(path: &str) -> Result<String> {
    let text = palisade_secrets::value_in(path.as_ref(), MAX_BYTES as u64)
        .with_context(|| format!("cannot read {path}"))?;
    ensure!(!text.is_empty(), "{path} is empty");
    Ok(text)
}

/// The outer `None` is an interruption. `start` is the earlier connection's answer.
pub(super) fn ask(
    field: &Field,
    given: Option<&str>,
    start: Option<&String>,
) -> Result<Option<Option<String>>> {
    let (name, start) = (&field.name, start.map(String::as_str));
    if given.is_some() || field.unasked || input::is_piped() {
        let accepted = field.accept(given.or(start).unwrap_or_default());
        return accepted
            .map(Some)
            .map_err(|cause| usage(anyhow!("the {name} {cause}; give it with --set {name}=VALUE")));
    }
    field.hint.as_deref().map(draw::print).transpose()?;
    let choices =
        if field.choices.is_empty() { String::new() } else { format!(" ({})", field.choices.join(", ")) };
    let usual = start.or(field.default.as_deref()).map(|usual| format!(" [{usual}]"));
    let usual = usual.or(field.optional.then(|| " [none]".to_owned())).unwrap_or_default();
    loop {
        let Some(line) = repl::read_line(&format!("{}{choices}{usual}: ", field.ask))? else {
            return Ok(None);
        };
        match field.accept(Some(line.trim()).filter(|line| !line.is_empty()).or(start).unwrap_or_default()) {
            Ok(answer) => return Ok(Some(answer)),
            Err(cause) => draw::print(&format!("It {cause}."))?,
        }
    }
}

fn login<'a>(form: &'a Form, earlier: Option<&Saved>, given: &Given) -> Result<Option<&'a Login>> {
    let choices = Vec::from_iter(form.logins.iter().map(|login| login.name.clone()));
    let (default, ask_it) =
        (choices.first().cloned(), choices.len() > 1 && given.login.is_none() && !input::is_piped());
    let field = Field { ask: "Sign in with".to_owned(), choices, default, ..Field::default() };
    let start = earlier.map(|earlier| &earlier.login);
    let chosen = match ask_it {
        true => ask(&field, None, start)?.flatten(),
        false => field
            .accept(given.login.as_ref().or(start).map_or("", String::as_str))
            .map_err(|cause| usage(anyhow!("--login {cause}")))?,
    };
    Ok(form.logins.iter().find(|login| Some(&login.name) == chosen.as_ref()))
}

/// With its value, if that is to be stored.
fn source(text: &str) -> Result<(Source, Option<String>)> {
    Ok(match text.split_once(':') {
        Some(("env", variable)) if !variable.is_empty() => (Source::Env(variable.to_owned()), None),
        Some(("command", line)) => (Source::Command(shell_words::split(line)?), None),
        Some(("file", path)) => (Source::Stored, Some(text_of(path)?)),
        _ => bail!(
            "--secret takes NAME=env:VARIABLE, NAME=command:LINE or NAME=file:PATH, and never a value, which others could see"
        ),
    })
}

/// Reads the secrets that no flag has given.
#[derive(Default)]
struct Reader {
    /// The lines that are left.
    piped: Option<std::vec::IntoIter<String>>,
}

impl Reader {
    fn next(&mut self, wanted: &Wanted, can_keep: bool) -> Result<Option<String>> {
        let is_file = wanted.place == Place::Certificate;
        let usual = if can_keep {
            " [as before]"
        } else if wanted.optional {
            " [none]"
        } else {
            ""
        };
        let prompt = format!("{}{usual}: ", wanted.ask);
        let line = match &mut self.piped {
            Some(lines) => Some(lines.next().unwrap_or_default()),
            None if input::is_piped() => {
                self.piped =
                    Some(Vec::from_iter(input::standard(MAX_BYTES)?.lines().map(str::to_owned)).into_iter());
                return self.next(wanted, can_keep);
            }
            None if is_file => repl::read_line(&prompt)?,
            None => repl::read_secret(&prompt)?,
        };
        let Some(line) = line.as_deref().map(str::trim) else { return Ok(None) };
        let name = &wanted.name;
        ensure!(
            can_keep || wanted.optional || !line.is_empty(),
            "the {name} is empty; type it, pipe it in, or give --secret {name}=env:VARIABLE"
        );
        if is_file && !line.is_empty() { text_of(line).map(Some) } else { Ok(Some(line.to_owned())) }
    }
}

/// The connection, and the values to store. `None` if the user interrupts.
pub(super) fn hold(
    form: &Form,
    plugin: &str,
    earlier: Option<&Saved>,
    given: &Given,
) -> Result<Option<(Saved, Values)>> {
    let authority =
        given.ca.as_ref().map(|path| text_of(&path.to_string_lossy())).transpose().map_err(usage)?;
    if authority.as_ref().is_some_and(|pem| !is_authority(pem)) {
        return Err(usage(anyhow!("--ca needs a PEM file of certificates, with no key in it")));
    }
    let Some(login) = login(form, earlier, given)? else { return Ok(None) };
    let earlier = earlier.filter(|earlier| earlier.login == login.name);
    let answers =
        pairs("--set", &given.answers, &Vec::from_iter(form.fields(login).map(|field| &*field.name)))?;
    if let Some(importer) = login.import {
        return Import { form, login, plugin, earlier, given, answers, authority }
            .run(importer)
            .map_err(usage);
    }
    let named =
        pairs("--secret", &given.sources, &Vec::from_iter(login.secrets.iter().map(|one| &*one.name)))?;

    let mut settings = BTreeMap::new();
    for field in form.fields(login) {
        let start = earlier.and_then(|earlier| earlier.settings.get(&field.name));
        let Some(answer) = ask(field, answers.get(&*field.name).copied(), start)? else { return Ok(None) };
        settings.extend(answer.map(|answer| (field.name.clone(), answer)));
    }
    login.hint.as_deref().filter(|_| !input::is_piped()).map(draw::print).transpose()?;
    let (mut sources, mut values, mut reader) = (BTreeMap::new(), Values::new(), Reader::default());
    let complete = |sources: &_| {
        form.complete(plugin, login, settings.clone(), sources).map_err(|cause| usage(anyhow!(cause)))
    };
    // What was given for one server goes to no other.
    let place = complete(&sources)?;
    let earlier =
        earlier.filter(|earlier| (&earlier.hosts, &earlier.origins) == (&place.hosts, &place.origins));
    for wanted in &login.secrets {
        let before = earlier.and_then(|earlier| earlier.secrets.get(&wanted.name));
        let (source, value) = match named.get(&*wanted.name) {
            Some(text) => source(text).map_err(usage)?,
            None => match reader.next(wanted, before.is_some()).map_err(usage)? {
                None => return Ok(None),
                Some(value) if value.is_empty() => match before {
                    Some(before) => (before.source.clone(), None),
                    None => continue,
                },
                value => (Source::Stored, value),
            },
        };
        sources.insert(wanted.name.clone(), source);
        values.extend(value.map(|value| (wanted.name.clone(), value)));
    }
    let (saved, kept) = (complete(&sources)?, earlier.and_then(|earlier| earlier.authority.clone()));
    Ok(Some((Saved { authority: authority.or(kept), ..saved }, values)))
}
