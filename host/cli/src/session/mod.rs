//! `palisade session`, and the same verbs in the REPL.

mod clear;
mod export;
mod kept;
mod model;
mod replay;

use std::io::{self, Write};

use anyhow::{Context, Result};
use palisade_agent::Session;
use palisade_store::{Project, SessionId};
use palisade_words::t;
use serde_json::json;

use crate::draw::{padded, print};
use crate::repl::agree;
use crate::status::{Status, usage};
use crate::wiring::Setting;
pub(crate) use clear::{Clearing, clear, expire};
pub(crate) use export::{Recording, new_file, save};
pub(crate) use kept::Kept;
pub(crate) use model::{follow, follow_first};
pub(crate) use replay::replay;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// Open one in the REPL, as --resume does
    Resume { session: String },
    /// Play one back, with no model and no network
    Replay(replay::Replay),
    #[command(flatten)]
    Other(Action),
}

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// List this folder's sessions, the last used first
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Name one. A named session never expires
    Rename { session: String, name: String },
    /// Copy one, so that the two can go different ways
    Fork { session: String, name: Option<String> },
    /// Delete some, with their copies of the files that they replaced
    Delete {
        #[arg(required = true)]
        sessions: Vec<String>,
        /// Agree without being asked
        #[arg(long, short)]
        yes: bool,
    },
    /// Print a whole conversation as Markdown, what was compacted too
    Export {
        /// [default: the last used]
        session: Option<String>,
        /// Print a recording, which `replay` takes: one JSON object
        #[arg(long)]
        json: bool,
    },
}

pub(crate) fn run(setting: &Setting, action: Action) -> Result<Status> {
    let project = setting.project()?;
    let kept = Kept(&project);
    match action {
        Action::List { json: true } => writeln!(io::stdout(), "{}", json!(kept.list()?))?,
        Action::List { json: false } => print(&table(&project)?)?,
        Action::Rename { session, name } => {
            let id = kept.find(&session)?;
            kept.rename(&id, &name)?;
            print(&t!("listing-session-renamed", id, name))?;
        }
        Action::Fork { session, name } => {
            let id = kept.fork(&kept.find(&session)?, name.as_deref())?;
            print(&t!("listing-session-copied", id))?;
        }
        Action::Delete { sessions, yes } => {
            let mut ids = sessions.iter().map(|session| kept.find(session)).collect::<Result<Vec<_>>>()?;
            // One can be given both by its name and by its id.
            ids.sort_by_key(ToString::to_string);
            ids.dedup();
            let names = Vec::from_iter(ids.iter().map(ToString::to_string)).join(", ");
            let waits = ids.iter().any(|id| crate::review::waits(&project, id));
            let question = match waits {
                true => t!("listing-session-ask-delete-waiting", names),
                false => t!("listing-session-ask-delete", names),
            };
            agree(&question, yes)?;
            ids.iter().try_for_each(|id| kept.delete(id))?;
            kept.sweep()?;
            print(&t!("listing-deleted", names))?;
        }
        Action::Export { session, json } => {
            let id = match session {
                Some(session) => kept.find(&session)?,
                None => project
                    .sessions()?
                    .into_iter()
                    .next()
                    .context("this folder has no session")
                    .map_err(usage)?,
            };
            let recording = Recording::of(&project, &id)?;
            let text = if json { recording.json()? } else { crate::draw::clean(&recording.markdown()?) };
            write!(io::stdout(), "{text}")?;
        }
    }
    Ok(Status::Done)
}

/// Writes `--record`'s file, if the session has begun.
pub(crate) fn record(setting: &Setting, id: &SessionId) -> Result<()> {
    let Some(path) = &setting.options.record else { return Ok(()) };
    let project = setting.project()?;
    if !project.session_path(id).exists() {
        return Ok(());
    }
    let saved = save(path, &Recording::of(&project, id)?.json()?);
    saved.with_context(|| format!("`palisade session export --json {id}` still has the recording"))
}

pub(crate) fn open(project: &Project, wanted: &str) -> Result<Session> {
    Session::open(project, Kept(project).find(wanted)?).with_context(|| format!("cannot resume {wanted}"))
}

/// The one that was used last in this project, if there is one.
pub(crate) fn latest(project: &Project) -> palisade_store::Result<Option<Session>> {
    let mut notices = Vec::new();
    for id in project.sessions()? {
        let (path, is_served) =
            (project.session_path(&id), palisade_serve::served_path(project, &id).exists());
        match Session::open(project, id) {
            Ok(mut session) if session.turn > 0 => {
                session.notices.append(&mut notices);
                return Ok(Some(session));
            }
            // The server stores one before its first message.
            Ok(_) if is_served => {}
            // A crash came before its first message was whole.
            Ok(_) | Err(palisade_store::Error::Foreign { .. }) => {
                notices.push(format!(
                    "{} holds no readable session, so this is the one before.",
                    path.display()
                ));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

/// What each session goes by, the latest first.
pub(crate) fn names(project: &Project) -> Result<Vec<String>> {
    let mut names = Kept(project).names()?;
    let ids = project.sessions()?.into_iter().map(|id| id.to_string());
    Ok(ids.map(|id| names.remove(&id).unwrap_or(id)).collect())
}

pub(crate) fn table(project: &Project) -> Result<String> {
    let columns =
        [1_usize, 2].map(|count| crate::draw::width(&t!("listing-session-turns", count))).into_iter().max();
    let line = |kept::Summary { id, name, used, turns, about, usage }| {
        let name = if name == id.to_string() { String::new() } else { format!("[{name}] ") };
        let unit = padded(&t!("listing-session-turns", count = turns), columns.unwrap_or(0));
        let cost =
            usage.cost_usd.map(|cost| format!(" ${}", palisade_words::decimal(cost, 2))).unwrap_or_default();
        format!("{id}  {} UTC {turns:4} {unit}{cost}  {name}{about}", used.strftime("%F %R"))
    };
    let lines = Vec::from_iter(Kept(project).list()?.into_iter().map(line));
    Ok(if lines.is_empty() { t!("listing-session-none") } else { lines.join("\n") })
}
