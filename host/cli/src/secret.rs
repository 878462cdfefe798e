//! `palisade secret`, and the vault that the config and the stored values make.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use palisade_model::PROVIDERS;
use palisade_policy::Policy;
use palisade_secrets::{Definition, MIN_SCRUBBED_BYTES, Secrets, variable};
use serde_json::{Value, json};

use crate::arguments::SecretAction;
use crate::config::Config;
use crate::home::Home;
use crate::policy::Rulebook;
use crate::status::{Status, usage};
use crate::wiring::Setting;
use crate::{connect, credentials, draw, input, repl};

const MAX_BYTES: usize = 1 << 20;

/// Any program of the user's that prints a secret or a token.
pub(crate) fn forbids_commands(policy: &Policy) -> Option<&'static str> {
    (!policy.allow.secret_commands).then_some("allow.secret_commands")
}

pub(crate) fn vault(
    config: &mut Config,
    root: std::path::PathBuf,
    home: &Home,
    rulebook: &Arc<Rulebook>,
) -> Result<Secrets> {
    let renew = connect::renewer(home, rulebook, config);
    let (path, rulebook) = (home.credentials.clone(), Arc::clone(rulebook));
    let (definitions, suffix) = (std::mem::take(&mut config.secrets), config.secret_suffix());
    let flag = config.environment_flag();
    let stored = move |name: &str| {
        let value =
            credentials::value(&path, &format!("{name}{suffix}")).map_err(|error| format!("{error:#}"))?;
        value.ok_or_else(|| format!("`palisade secret set {name}{flag}` stores one"))
    };
    let may_run = move |name: &str| {
        let checked = rulebook.allow(&format!("running the command of the secret {name}"), forbids_commands);
        checked.map_err(|error| format!("{error:#}"))
    };
    // Commands can read these.
    let own = Some(root.join(".git/config")).filter(|path| path.is_file());
    let own = own.and_then(|path| crate::config::read(&path).ok()).unwrap_or_default();
    let settings = palisade_git::UserFiles::find(&root).text + &own;
    let secrets =
        Secrets::new(definitions, root, Box::new(stored), Box::new(may_run), renew).map_err(Error::msg)?;
    // Whatever needs one of these reports a file that cannot be read.
    let filed = credentials::load(&home.credentials).unwrap_or_default().keys.into_values();
    let providers = PROVIDERS.iter().map(|(_, provider)| provider).chain(config.providers.values());
    providers
        .flat_map(|provider| provider.secrets(&variable))
        .chain(filed)
        .for_each(|key| secrets.note(&key));
    palisade_policy::git_config::credentials(&settings).for_each(|login| secrets.note(login));
    Ok(secrets)
}

pub(crate) fn run(setting: &Setting, action: SecretAction) -> Result<Status> {
    match action {
        SecretAction::Set { name, file } => return set(setting, &name, file),
        SecretAction::List { json } => list(setting, json)?,
        SecretAction::Remove { name } if remove(setting, &name)? => {}
        SecretAction::Remove { name } => {
            return Err(usage(anyhow!(
                "nothing is stored as {name:?}; `palisade secret list` shows what is"
            )));
        }
    }
    Ok(Status::Done)
}

/// Returns whether there was one.
fn remove(setting: &Setting, name: &str) -> Result<bool> {
    let _turn = connect::lock(&setting.home.data)?;
    credentials::remove(&setting.home.credentials, &key(setting, name))
}

/// What a value is stored under. A model's key is the same in every environment.
pub(crate) fn key(setting: &Setting, name: &str) -> String {
    if name.contains([':', '@']) {
        name.trim_end_matches('/').to_owned()
    } else {
        name.to_owned() + &setting.config.secret_suffix()
    }
}

fn set(setting: &Setting, name: &str, to_file: bool) -> Result<Status> {
    let definition = setting.secrets.definitions().get(name);
    if let Some(key) = definition.and_then(Definition::source_name) {
        return Err(usage(anyhow!("[secrets.{name}] has `{key}`, so a stored value would not be used")));
    }
    let value = if input::is_piped() {
        Some(input::standard(MAX_BYTES).map_err(usage)?)
    } else {
        repl::read_secret("Value: ")?
    };
    let Some(value) = value else { return Ok(Status::Interrupted) };
    let value = value.trim();
    if value.is_empty() {
        return Err(usage(anyhow!("the value is empty; type it, or pipe it in")));
    }
    let _turn = connect::lock(&setting.home.data)?;
    let mut said = credentials::save(&setting.home.credentials, &key(setting, name), value, to_file)?;
    if definition.is_none() && !name.contains("://") {
        said += &format!(
            "\nA setting or a skill that names it can now use it. To have it added to plugins' and commands' requests, \
             say where it goes under [secrets.{name}] in {}.",
            setting.home.config.display()
        );
    }
    if value.len() < MIN_SCRUBBED_BYTES {
        said += "\nIt is too short to be taken out of output.";
    }
    draw::print(&said)?;
    Ok(Status::Done)
}

fn list(setting: &Setting, as_json: bool) -> Result<()> {
    let (definitions, stored) =
        (setting.secrets.definitions(), credentials::load(&setting.home.credentials)?);
    let names: BTreeSet<_> = definitions.keys().chain(stored.keys.keys()).chain(&stored.keychain).collect();
    let rows = names.into_iter().map(|name| {
        let definition = definitions.get(name);
        let source = definition.and_then(Definition::source_name).unwrap_or(match name {
            _ if stored.keys.contains_key(name) => "file",
            _ if stored.keychain.contains(name) => "keychain",
            _ => "unset",
        });
        (name, source, definition.and_then(|definition| definition.origin.as_deref()))
    });
    if as_json {
        let rows =
            rows.map(|(name, source, origin)| json!({"name": name, "source": source, "origin": origin}));
        return Ok(writeln!(io::stdout(), "{}", Value::from_iter(rows))?);
    }
    for (name, source, origin) in rows {
        draw::print(format!("{name:24} {source:8} {}", origin.unwrap_or_default()).trim_end())?;
    }
    Ok(())
}
