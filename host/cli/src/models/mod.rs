//! `palisade models`, and all that leads from the config to a model.

mod directory;
mod listing;
mod names;
mod steward;

use std::io::{self, Write};

use anyhow::Result;
use palisade_model::{Dollars, Provider, Reasoning, Syntax, expand};
use palisade_secrets::variable;

use crate::choose;
use crate::draw::print;
use crate::status::Status;
use crate::wiring::{self, Setting};
pub(crate) use directory::{Directory, LIST, list};
pub(crate) use listing::Listing;
pub(crate) use names::{Wanted, expanded};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// End every cooldown first
    #[arg(long)]
    reset: bool,
}

/// What chooses and limits the model for one run.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Flags {
    /// The models to go on with when one fails, in order
    #[arg(long, global = true, value_name = "NAME,NAME", value_delimiter = ',')]
    pub(crate) failover: Option<Vec<String>>,
    /// Stop once the session has cost this many US dollars
    #[arg(long, global = true, value_name = "USD")]
    pub(crate) spending_limit: Option<Dollars>,
    /// none, minimal, low, medium, high, xhigh, max, or a number of tokens
    #[arg(long, global = true, value_name = "EFFORT")]
    pub(crate) reasoning: Option<Reasoning>,
    /// How the model calls tools: native, json, xml or caret [default: what it can do]
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) syntax: Option<Syntax>,
}

pub(crate) async fn run(setting: &Setting, Arguments { json, reset }: Arguments) -> Result<Status> {
    let (directory, wanted) = choose::wanted(setting)?;
    if reset {
        directory.reset()?;
    }
    let options = &setting.options;
    let (listing, notes) =
        match wanted.provider.as_ref().filter(|_| options.provider.is_some() || options.base_url.is_some()) {
            Some(provider) if options.model.is_none() => {
                (Listing::of_provider(&directory, provider).await?, Vec::new())
            }
            _ => overview(setting, directory, wanted).await?,
        };
    if json {
        writeln!(io::stdout(), "{}", listing.json())?;
    } else {
        let table =
            if listing.rows.is_empty() { "No model is at hand.".to_owned() } else { listing.table(false) };
        print(&[table].into_iter().chain(notes).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(Status::Done)
}

/// What is at hand, and paragraphs on what is not.
async fn overview(setting: &Setting, directory: Directory, wanted: Wanted) -> Result<(Listing, Vec<String>)> {
    let others =
        directory.providers.iter().filter(|entry| entry.1.server.is_none() && !directory.is_at_hand(entry));
    let others: Vec<_> = others.map(|(name, provider)| format!("  {name:18} {}", lacks(provider))).collect();
    // The rest of the list helps to mend a choice that does not work.
    let first = choose::first(&directory, wanted).await;
    let first = first.inspect_err(|error| wiring::tell([format!("{error:#}")])).ok().flatten();
    let (listing, spares) = match first {
        Some(first) => {
            let model = choose::cast(setting, directory, first).await;
            let listing = Listing::of(Directory::of(&model)?, Some(&model.cast())).await;
            let spares = if model.cast().failover.is_empty() { listing.spares() } else { Vec::new() };
            (listing, spares)
        }
        None => (Listing::of(&directory, None).await, Vec::new()),
    };
    let notes = [
        (!spares.is_empty()).then(|| {
            format!(
                "To go on when the main model fails:\n  palisade config set failover '{}'",
                json_list(&spares)
            )
        }),
        (!listing.absent.is_empty())
            .then(|| format!("Local servers that offer nothing:\n  {}", listing.absent.join("\n  "))),
        Some(format!(
            "Other providers (`palisade models --provider NAME` lists all that one has):\n{}",
            others.join("\n")
        )),
    ];
    Ok((listing, notes.into_iter().flatten().collect()))
}

/// As a value in config.toml.
pub(crate) fn json_list(names: &[String]) -> serde_json::Value {
    names.into()
}

/// What it takes to use a provider that is not at hand.
fn lacks(provider: &Provider) -> String {
    let texts = provider.api_key.iter().chain(&provider.base_url);
    let unset = texts.filter_map(|text| expand(text, &variable).err()).map(|error| error.to_string());
    let unset = unset.collect::<Vec<_>>().join(", and ");
    let program = provider.token_command.as_ref().and_then(|words| words.first());
    match (unset.as_str(), program) {
        ("", _) if provider.base_url.is_none() => "pass --base-url".to_owned(),
        ("", _) => "name it with --provider".to_owned(),
        (_, Some(program)) => {
            let joint = if provider.api_key.is_some() { "or" } else { "and" };
            format!("{unset}, {joint} log in with {program}")
        }
        (_, None) => unset,
    }
}
