//! `palisade serve`: the policy's say in it, its address, and the automations that it runs.

mod open;
mod users;

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use palisade_drive::Driver;
use palisade_listen::{Flags, Listener};
use palisade_policy::Policy;
pub(crate) use palisade_serve::Settings;
use palisade_serve::{Server, Setup};
use palisade_store::Project;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::models::Directory;
use crate::policy::Rulebook;
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{automation, choose, drive, task};

const USUAL_PORT: u16 = 7420;
/// Enough for every session and connection that the server takes.
const DESCRIPTORS: u64 = 4096;
const PARTING: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    listening: Flags,
    /// Open the console in a window of its own, logged in
    #[arg(long)]
    open: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add, list or remove the people who may use this folder's server
    #[command(subcommand)]
    User(users::Action),
    /// For the server, whose own reading of the config is that of its start.
    #[command(hide = true)]
    Providers {
        #[arg(long, required = true)]
        json: bool,
    },
}

pub(crate) async fn run(
    setting: Setting,
    Arguments { action, listening, open }: Arguments,
) -> Result<Status> {
    match action {
        Some(Action::User(action)) => users::run(&setting, action).await,
        Some(Action::Providers { .. }) => providers(&setting),
        None => serve(&setting, &listening, open).await,
    }
    .map(|()| Status::Done)
}

fn providers(setting: &Setting) -> Result<()> {
    let (directory, wanted) = choose::wanted(setting)?;
    let rows = directory.providers.iter().map(|(name, provider)| {
        json!({
            "name": name,
            "address": Directory::key_name(provider),
            "needs_key": provider.needs_key(),
            "has_key": directory.has_key(provider),
            "default": wanted.provider.as_ref().is_some_and(|wanted| wanted.eq_ignore_ascii_case(name)),
        })
    });
    Ok(writeln!(io::stdout(), "{}", Value::from_iter(rows))?)
}

fn objection(policy: &Policy, is_remote: bool) -> Option<&'static str> {
    let remotely = (is_remote && !policy.allow.serve_remotely).then_some("allow.serve_remotely");
    (!policy.allow.serve).then_some("allow.serve").or(remotely)
}

/// As with `nohup`, which sends the output to a file in the current folder.
fn refuse_readable_output() -> Result<()> {
    let folder = wiring::root()?;
    match palisade_platform::places::output_file() {
        Some(file) if file.starts_with(&folder) => Err(usage(anyhow!(
            "the token would be written to {}, which every session can read; send the output to a file outside {}",
            file.display(),
            folder.display()
        ))),
        _ => Ok(()),
    }
}

async fn serve(setting: &Setting, listening: &Flags, opens: bool) -> Result<()> {
    let (driver, folder, is_remote) = (drive::driver()?, wiring::root()?, listening.is_remote());
    refuse_readable_output()?;
    let what = format!("serving the console and the API on {}", listening.address());
    setting.rulebook.allow(&what, |policy| objection(policy, is_remote))?;
    let (stop, book) = (Signals::all()?.cancelling(), Arc::clone(&setting.rulebook));
    let (server, token) = Server::new(Setup {
        folder: folder.clone(),
        data: setting.home.data.clone(),
        driver: driver.clone(),
        queue: task::open(setting)?,
        settings: setting.config.serve,
        rules: Box::new(move || book.rules().map_err(|error| format!("{error:#}"))),
    })?;
    let listener = Listener::bind(listening, USUAL_PORT).await.map_err(usage)?;
    make_room();

    // A browser sends a fragment to no server, and so to no log.
    writeln!(io::stdout(), "{}/#token={token}", listener.url())?;
    wiring::tell([format!(
        "Serving {}. That address logs you in as its owner. Ctrl-C stops.",
        folder.display()
    )]);
    if opens {
        open::window(&format!("{}/#token={}", listener.url(), server.ticket()?));
    }
    let project = setting.project()?;
    let heed = async {
        let refusal = stop.run_until_cancelled(heed_policy(&setting.rulebook, &what, is_remote)).await;
        stop.cancel();
        // For whoever will not wait for the sessions to end.
        Signals::all()?.end_process();
        refusal.unwrap_or(Ok(()))
    };
    let serve = async {
        let _stops = stop.clone().drop_guard();
        server.run(listener, stop.clone()).await
    };
    let (served, permitted, ()) = tokio::join!(serve, heed, run_automations(&driver, &project, &stop));
    permitted.and(Ok(served?))
}

/// The usual limit on open files, 1024 or less, is too low for a hundred sessions.
fn make_room() {
    palisade_platform::child::allow_open_files(DESCRIPTORS)
        .unwrap_or_else(|error| tracing::warn!("the limit on open files stays: {error}"));
}

/// Ends once the policy no longer allows this server.
async fn heed_policy(rulebook: &Arc<Rulebook>, what: &str, is_remote: bool) -> Result<()> {
    let mut known = rulebook.rules()?;
    loop {
        sleep(Duration::from_millis(500)).await;
        let (book, what) = (Arc::clone(rulebook), what.to_owned());
        let check = move || match book.rules() {
            Ok(now) if !Arc::ptr_eq(&now, &known) => {
                book.enforce(&what, |policy| objection(policy, is_remote)).map(|()| now)
            }
            // While it cannot be read, as when it is being saved, nothing is audited and so nothing is done.
            _ => Ok(known),
        };
        known = spawn_blocking(check).await??;
    }
}

async fn run_automations(driver: &Driver, project: &Project, stop: &CancellationToken) {
    while !stop.is_cancelled() {
        if let Err(error) = run_due(driver, project, stop).await {
            wiring::tell([format!("The automations have not run: {error:#}")]);
        }
        stop.run_until_cancelled(sleep(Duration::from_secs(60))).await;
    }
}

async fn run_due(driver: &Driver, project: &Project, stop: &CancellationToken) -> Result<()> {
    let project = project.clone();
    if !spawn_blocking(move || automation::any_enabled(&project)).await? {
        return Ok(());
    }
    // Their results go to the inbox, and failures to stderr.
    let mut command = driver.command(&wiring::root()?, ["automation", "run"]);
    let mut child = command
        .stdin(std::process::Stdio::null())
        .stdout(std::process::Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    if stop.run_until_cancelled(child.wait()).await.transpose()?.is_none()
        && let Some(id) = child.id()
    {
        palisade_platform::child::ask_to_stop(id)?;
        timeout(PARTING, child.wait()).await??;
    }
    Ok(())
}
