//! `palisade connect`: makes, tests, lists and removes connections.

mod import;
mod interview;
mod list;
mod load;
mod oauth;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use palisade_connect::{Form, Saved, Source, Store, secret_name};
use palisade_policy::Writes;
use palisade_runtime::{Outcome, Plugin, Resolved};

use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{credentials, draw, secret};
pub(crate) use load::{Connections, admit, bundled};
pub(crate) use oauth::{lock, renewer};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// The connector, such as github. With none, they are listed
    name: Option<String>,
    /// Whether it can change the service. By itself, this changes only that of a connection
    #[arg(long, value_name = "WHEN", requires = "name")]
    writes: Option<When>,
    #[command(flatten)]
    given: Given,
}

/// What the user answers in advance.
#[derive(Debug, Default, PartialEq, clap::Args)]
struct Given {
    /// The way to sign in, where there are several
    #[arg(long, value_name = "KIND")]
    login: Option<String>,
    /// Answer a question, such as address=https://git.example.com
    #[arg(long = "set", value_name = "FIELD=VALUE")]
    answers: Vec<String>,
    /// Take a secret from a variable or a program each time, or from a file now: token=env:NAME, token=command:LINE, token=file:PATH
    #[arg(long = "secret", value_name = "NAME=SOURCE")]
    sources: Vec<String>,
    /// Trust the CAs in this PEM file, for this service
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Store it without testing it
    #[arg(long)]
    no_check: bool,
    /// Store its secrets in credentials.toml, even if there is a keychain
    #[arg(long)]
    file: bool,
    /// Agree to what an imported credential needs: its hosts, and its program
    #[arg(long)]
    yes: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum When {
    /// It only reads
    Off,
    /// You approve each change
    Ask,
    /// You are shown each change
    Allow,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the connectors, and where each is connected
    List {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Test a connection
    Check { name: String },
    /// Forget a connection, and its secrets
    Remove { name: String },
}

pub(crate) async fn run(
    setting: Setting,
    Arguments { action, name, writes, given }: Arguments,
) -> Result<Status> {
    let writes = writes.map(|when| match when {
        When::Off => Writes::Off,
        When::Ask => Writes::Ask,
        When::Allow => Writes::Allow,
    });
    match (action, name.map(|name| name.to_lowercase())) {
        (None, Some(name)) => connect(setting, &name, writes, given).await,
        (None, None) => list::print(&setting, false),
        (Some(Action::List { json }), _) => list::print(&setting, json),
        (Some(Action::Check { name }), _) => {
            let name = name.to_lowercase();
            let saved = existing(&setting, &name)?;
            check(&setting, load::connected(&setting, load::find(&setting, &name)?, &saved)?).await
        }
        (Some(Action::Remove { name }), _) => {
            let name = name.to_lowercase();
            existing(&setting, &name)?;
            let _turn = lock(&setting.home.data)?;
            replace(&setting, &name, None)?;
            draw::print(&format!(
                "{name} is no longer connected. Its credential is still good at the service, until you revoke it."
            ))?;
            Ok(Status::Done)
        }
    }
}

fn existing(setting: &Setting, name: &str) -> Result<Saved> {
    let environment = setting.config.environment();
    let saved =
        Store::new(&setting.home.data).all()?.remove(environment).and_then(|mut own| own.remove(name));
    saved.ok_or_else(|| {
        usage(anyhow!(
            "{name} is not connected in the environment {environment}; `palisade connect list` shows what is"
        ))
    })
}

/// Also removes the stored secrets that only the earlier connection had.
fn replace(setting: &Setting, name: &str, saved: Option<Saved>) -> Result<()> {
    let earlier = existing(setting, name).ok().into_iter().flat_map(|earlier| earlier.secrets.into_keys());
    let is_kept = |secret: &String| {
        saved.as_ref().and_then(|new| new.secrets.get(secret)).is_some_and(|new| new.source == Source::Stored)
    };
    let stale = Vec::from_iter(earlier.filter(|secret| !is_kept(secret)));
    Store::new(&setting.home.data).put(setting.config.environment(), name, saved)?;
    for stale in stale {
        credentials::remove(&setting.home.credentials, &secret::key(setting, &secret_name(name, &stale)))?;
    }
    Ok(())
}

async fn connect(mut setting: Setting, name: &str, writes: Option<Writes>, given: Given) -> Result<Status> {
    let plugin = load::find(&setting, name)?;
    load::enforce(&setting, name)?;
    if writes.is_some_and(|writes| writes != Writes::Off) {
        setting.rulebook.allow(&format!("letting {name} change its service"), |policy| {
            (!policy.allow.connector_writes).then_some("allow.connector_writes")
        })?;
    }
    // A file that cannot be read would be found out only after all the questions.
    Store::new(&setting.home.data).all()?;
    let earlier = existing(&setting, name).ok().filter(|earlier| earlier.plugin == plugin.identity());
    if let (Some(earlier), Some(writes), true) = (earlier.clone(), writes, given == Given::default()) {
        let mut saved = Saved { writes, ..earlier };
        if saved.lacks_scopes() {
            let status = oauth::widen(&setting, plugin, &mut saved).await?;
            if status != Status::Done {
                return Ok(status);
            }
        }
        let _turn = lock(&setting.home.data)?;
        replace(&setting, name, Some(saved))?;
        draw::print(&list::writes(&load::label(&setting, name), writes))?;
        return draw::print("A session that is open has to be started again to use it.")
            .map(|()| Status::Done);
    }

    let form = Form::of(plugin.manifest()).context("it has no form")?;
    let form = form.map_err(|cause| usage(anyhow!("the form of {name} is wrong: {cause}")))?;
    let Some((mut saved, mut values)) = interview::hold(&form, plugin.identity(), earlier.as_ref(), &given)?
    else {
        return Ok(Status::Interrupted);
    };
    // Leave to write was given for that server, database and user, and for no other.
    let is_same = |earlier: &Saved| {
        (&earlier.hosts, &earlier.settings, &earlier.login) == (&saved.hosts, &saved.settings, &saved.login)
    };
    saved.writes = writes.or(earlier.filter(is_same).map(|earlier| earlier.writes)).unwrap_or_default();
    wiring::tell(list::exposure(&saved));

    setting.config.secrets = saved.definitions(name);
    let trial = secret::vault(&mut setting.config, wiring::root()?, &setting.home, &setting.rulebook)
        .map_err(usage)?;
    values.iter().for_each(|(secret, value)| trial.assume(&secret_name(name, secret), value));
    setting.secrets = Arc::new(trial);
    if !oauth::sign_in(&setting, name, &mut saved, &mut values).await? {
        return Ok(Status::Interrupted);
    }
    if !given.no_check {
        let status = check(&setting, load::connected(&setting, plugin, &saved)?).await?;
        if status != Status::Done {
            wiring::tell([
                "Nothing is stored. --no-check stores a connection that cannot be tested now.".to_owned()
            ]);
            return Ok(status);
        }
    }
    let (mut kept, _turn) = (None, lock(&setting.home.data)?);
    for (secret, value) in &values {
        let key = secret::key(&setting, &secret_name(name, secret));
        kept = Some(credentials::save(&setting.home.credentials, &key, value, given.file)?);
    }
    replace(&setting, name, Some(saved.clone()))?;
    draw::print(&format!(
        "{} is connected, in the environment {}.",
        form.title,
        setting.config.environment()
    ))?;
    draw::print(&list::terms(&load::label(&setting, name), &saved, kept))?;
    Ok(Status::Done)
}

/// Calls its tool `check`, and prints the result.
async fn check(setting: &Setting, plugin: Plugin) -> Result<Status> {
    let (name, toolbox) = (plugin.manifest().name.clone(), palisade_catalogue::alone(plugin)?);
    let Resolved::Run(tool, arguments) = toolbox.resolve(&format!("{name}.check"), serde_json::json!({}))
    else {
        return Err(usage(anyhow!("{name} has no tool `check`; --no-check does without")));
    };
    let result = crate::tool::invoke(setting, tool, arguments, Arc::new(drop)).await?;
    if result.outcome == Outcome::Ok {
        draw::print(result.text.trim_end())?;
    } else {
        wiring::tell([format!("palisade: {}", result.text.trim_end())]);
    }
    Ok(result.outcome.into())
}
