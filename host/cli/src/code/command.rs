//! `palisade index`, and `/index`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use palisade_index::protocol::{Grapher, Query};
use palisade_runtime::{Note, Observer, Surroundings};
use palisade_words::{decimal, retold, t};
use serde::Serialize;

use super::{Keeper, tell};
use crate::draw;
use crate::signals::Signals;
use crate::status::{Status, of_runtime};
use crate::wiring::{self, Setting};

/// Of each flaw.
const EXAMPLES: usize = 3;

#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Parse every file again
    #[arg(long)]
    rebuild: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Download an embedding model from the model hub, and search with it from now on
    Model {
        /// Such as sentence-transformers/all-MiniLM-L6-v2
        name: String,
    },
}

#[derive(Serialize)]
struct Summary {
    files: u32,
    symbols: u64,
    parsed: u32,
    seconds: f64,
    /// How many files each has.
    languages: BTreeMap<String, u32>,
    /// The paths that have each.
    flaws: BTreeMap<String, Vec<String>>,
    /// With an embedding model, how many files have their vectors and how many should.
    #[serde(skip_serializing_if = "Option::is_none")]
    embedded: Option<(u32, u32)>,
}

async fn summary(surroundings: &Arc<Surroundings>, observer: &Observer) -> Result<Summary> {
    let (keeper, start) = (Keeper::of(surroundings).context("there is no index")?, Instant::now());
    let updated = Arc::clone(&keeper).refresh(Arc::clone(surroundings), observer).await;
    let (updated, seconds) = (updated.map_err(of_runtime)?, start.elapsed().as_secs_f64());
    if keeper.settings.graph == Grapher::Graphify {
        let (asker, around) = (Arc::clone(&keeper), Arc::clone(surroundings));
        // This is refused, with the cause, if its graph cannot be used.
        let trial =
            async move { asker.answer(around, Query::Find { name: "a".to_owned(), limit: 0 }, false).await };
        keeper.attend(trial, observer).await.map_err(of_runtime)?;
    }
    Ok(Summary {
        files: updated.files,
        symbols: updated.symbols,
        parsed: updated.parsed,
        seconds,
        languages: updated.languages,
        flaws: updated.flaws,
        embedded: keeper.embedded(),
    })
}

fn describe(Summary { files, symbols, parsed, seconds, languages, flaws, embedded }: &Summary) -> String {
    let mut text = t!("listing-index", files, symbols, parsed, seconds = decimal(*seconds, 2)) + "\n";
    let mut languages = Vec::from_iter(languages);
    languages.sort_by_key(|&(_, files)| std::cmp::Reverse(files));
    if !languages.is_empty() {
        text += &(Vec::from_iter(languages.iter().map(|(name, files)| format!("{name} {files}"))).join(", ")
            + "\n");
    }
    for (flaw, paths) in flaws {
        let more = paths.len().saturating_sub(EXAMPLES);
        let (flaw, paths) = (retold(flaw), paths[..paths.len() - more].join(", "));
        let paths = if more > 0 { t!("listing-and-more", names = paths, count = more) } else { paths };
        text += &format!("{flaw}: {paths}\n");
    }
    text.extend(embedded.map(|(done, total)| t!("listing-index-embedded", done, total) + "\n"));
    draw::clean(&text)
}

pub(crate) async fn run(setting: &Setting, Arguments { action, rebuild, json }: Arguments) -> Result<Status> {
    if let Some(Action::Model { name }) = action {
        let download = super::hub::download(setting, &name);
        return Signals::all()?
            .cancelling()
            .run_until_cancelled(download)
            .await
            .unwrap_or(Ok(Status::Interrupted));
    }
    let surroundings = setting.surroundings()?;
    if let Some(keeper) = Keeper::of(&surroundings).filter(|_| rebuild) {
        palisade_index::discard(&keeper.folder)
            .and_then(|()| super::survey::discard(&keeper.folder))
            .with_context(|| format!("cannot clear {}", keeper.folder.display()))?;
    }
    Keeper::anticipate(&surroundings);
    let work = async {
        let summary = summary(&surroundings, &tell).await?;
        anyhow::Ok(Summary { embedded: super::meaning::embed_all(&surroundings, &tell).await?, ..summary })
    };
    let done = Signals::all()?.cancelling().run_until_cancelled(work).await;
    wiring::tell(surroundings.close());
    let Some(summary) = done.transpose()? else { return Ok(Status::Interrupted) };
    write!(
        io::stdout(),
        "{}",
        if json { serde_json::to_string(&summary)? + "\n" } else { describe(&summary) }
    )?;
    Ok(Status::Done)
}

/// For the REPL, which does not wait for a build.
pub(crate) async fn show(surroundings: &Arc<Surroundings>) -> Result<()> {
    const WAIT: std::time::Duration = std::time::Duration::from_millis(900);
    let observer = |note| wiring::tell(if let Note::Notice(text) = note { Some(text) } else { None });
    let text = match tokio::time::timeout(WAIT, summary(surroundings, &observer)).await {
        Ok(summary) => describe(&summary?),
        Err(_) => match Keeper::of(surroundings).and_then(|keeper| keeper.progress()) {
            Some((done, total)) => t!("listing-index-progress", done, total) + "\n",
            None => t!("listing-index-busy") + "\n",
        },
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}
