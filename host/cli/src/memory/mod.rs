//! `palisade memory` and `/memory`, and the wiring of notes.

mod show;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use palisade_memory::{Clerk, Folders, Memory};
use palisade_notes::{Kind, Notes};
use palisade_policy::Profile;
use palisade_runtime::{Caller, Note, Observer, Outcome, Runtime, Scope, Surroundings, ToolResult, Toolbox};
use palisade_store::{Project, SessionId};
use palisade_words::t;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{draw, input, repl};

const MAX_INPUT_BYTES: usize = 64 << 10;

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// List the notes
    List(Listing),
    /// Find notes, the best first
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[command(flatten)]
        listing: Listing,
    },
    /// Print one note
    Show { name: String },
    /// Save a note
    Add {
        /// Its first line is its title. With - it is read from the input
        #[arg(required = true)]
        text: Vec<String>,
        #[command(flatten)]
        fields: Fields,
    },
    /// Change a note, or move it to another scope
    Update {
        name: String,
        /// All of its new text. With - it is read from the input
        text: Vec<String>,
        #[command(flatten)]
        fields: Fields,
    },
    /// Delete a note
    #[command(alias = "delete")]
    Remove { name: String },
    /// Send and fetch the changes to the shared notes
    Sync,
}

#[derive(Default, clap::Args)]
#[group(skip)]
pub(crate) struct Listing {
    /// Only knowledge, rule, decision or experience
    #[arg(long, value_parser = Kind::parse)]
    kind: Option<Kind>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Fields {
    /// knowledge (the default), rule, decision or experience
    #[arg(long, value_parser = Kind::parse)]
    kind: Option<Kind>,
    /// Whose it is; a new one is the project's
    #[arg(long, ignore_case = true, value_parser = ["project", "user", "local", "shared"])]
    scope: Option<String>,
    /// More words to find it by, with commas between
    #[arg(long)]
    tags: Option<String>,
}

impl Fields {
    fn with(self, text: &[String]) -> Value {
        let text = (!text.is_empty()).then(|| text.join(" "));
        json!({"text": text, "kind": self.kind.map(Kind::name), "scope": self.scope, "tags": self.tags.map(|tags| [tags])})
    }
}

pub(crate) fn folders(setting: &Setting, project: &Project, root: &Path) -> Folders {
    Folders {
        root: root.to_owned(),
        user: setting.home.memory.clone(),
        local: project.guard_path().with_file_name("memory"),
        shared: setting.config.memory.store_name().map(|name| setting.home.data.join("memory").join(name)),
    }
}

pub(crate) fn aide(setting: &Setting, surroundings: &Surroundings) -> Arc<Memory> {
    let folders = folders(setting, &surroundings.project, surroundings.workspace.root());
    Arc::new(Memory::new(setting.config.memory.clone(), folders))
}

/// What a person's commands run on.
pub(crate) struct Means<'a> {
    pub(crate) setting: &'a Setting,
    pub(crate) runtime: &'a Runtime,
    pub(crate) toolbox: &'a Toolbox,
    pub(crate) surroundings: &'a Arc<Surroundings>,
    pub(crate) profile: Profile,
}

fn asking() -> Option<Arc<Observer>> {
    let ask = |note| {
        if let Note::Question { need, reply } = note {
            match repl::ask(&need) {
                // The call has been stopped, if it no longer listens.
                Ok(answer) => drop(answer.map(|answer| reply.send(answer))),
                Err(error) => wiring::tell([format!("{error:#}")]),
            }
        }
    };
    input::is_attended().then(|| Arc::new(ask) as _)
}

impl Means<'_> {
    /// Returns what to print. It runs in a session of its own, with no model in it, so the gate asks for no approval of a note.
    pub(crate) async fn obey(
        &self,
        action: Action,
        cancel: &CancellationToken,
    ) -> Result<String, ToolResult> {
        let (around, settings) = (Arc::clone(self.surroundings), &self.setting.config.memory);
        let scope = &Arc::new(Scope::new(around, SessionId::fresh(), self.profile, None, Default::default()));
        let clerk =
            Clerk { caller: Caller { runtime: self.runtime, scope, turn: 1, cancel }, asked: asking() };
        let read = async || {
            self.refresh(&clerk).await;
            let all = clerk.notes().await?;
            wiring::tell(
                all.problems.iter().map(|(file, cause)| format!("{file} is not used as a note: {cause}.")),
            );
            Ok::<Notes, ToolResult>(all)
        };
        let (tool, arguments) = match action {
            Action::Sync => return clerk.sync(settings, self.surroundings).await,
            Action::List(listing) => return Ok(listing.all(&read().await?, &self.folders())),
            Action::Search { words, listing } => {
                return Ok(listing.found(&read().await?, &words.join(" "), &self.folders()));
            }
            Action::Show { name } => {
                let shown = read().await?.named(&name).map(|note| show::one(note, &self.folders()));
                return shown.map_err(|cause| ToolResult::new(Outcome::Failed, cause));
            }
            Action::Add { text, fields } => ("memory.add", fields.with(&text)),
            Action::Update { name, text, fields } => {
                let mut arguments = fields.with(&text);
                arguments["name"] = name.into();
                ("memory.update", arguments)
            }
            Action::Remove { name } => ("memory.delete", json!({"name": name})),
        };
        let said = clerk.run(self.toolbox.resolve(tool, arguments)).await?;
        if said.contains("shared/") {
            self.refresh(&clerk).await;
        }
        Ok(worded(said))
    }

    fn folders(&self) -> Folders {
        folders(self.setting, &self.surroundings.project, self.surroundings.workspace.root())
    }

    /// The command goes on without the server.
    async fn refresh(&self, clerk: &Clerk<'_>) {
        let settings = &self.setting.config.memory;
        if settings.store_name().is_some() && self.profile != Profile::Restricted {
            match clerk.sync(settings, self.surroundings).await {
                Ok(report) => wiring::tell(report.lines().skip(1).map(str::to_owned)),
                Err(ToolResult { text, .. }) => wiring::tell([format!(
                    "The shared notes are not synced: {}.",
                    text.trim_end_matches('.')
                )]),
            }
        }
    }
}

/// What the plugin, which writes for the model, says of a change.
fn worded(said: String) -> String {
    match said.strip_suffix('.').and_then(|sentence| sentence.split_once(' ')) {
        Some(("Saved", note)) => t!("listing-note-saved", note),
        Some(("Updated", note)) => t!("listing-note-updated", note),
        Some(("Deleted", note)) => t!("listing-note-deleted", note),
        Some(("Moved", both)) if let Some((old, new)) = both.split_once(" to ") => {
            t!("listing-note-moved", old, new)
        }
        Some((note, "says that already")) => t!("listing-note-known", note),
        _ => said,
    }
}

pub(crate) async fn run(setting: &Setting, mut action: Action) -> Result<Status> {
    if let Action::Add { text, .. } | Action::Update { text, .. } = &mut action
        && *text == ["-"]
    {
        *text = vec![input::standard(MAX_INPUT_BYTES).map_err(usage)?];
    }
    let is_json = matches!(
        action,
        Action::List(Listing { json: true, .. }) | Action::Search { listing: Listing { json: true, .. }, .. }
    );
    let (runtime, toolbox, surroundings) =
        (&setting.runtime()?, &setting.toolbox()?, &setting.surroundings()?);
    let means = Means { setting, runtime, toolbox, surroundings, profile: setting.profile(None)? };
    let done = means.obey(action, &Signals::all()?.cancelling()).await;
    wiring::tell(surroundings.close());
    match done {
        Ok(text) => writeln!(io::stdout(), "{}", if is_json { text } else { draw::clean(&text) })?,
        Err(ToolResult { outcome, text, .. }) => {
            wiring::tell([format!("palisade: {text}")]);
            return Ok(outcome.into());
        }
    }
    Ok(Status::Done)
}
