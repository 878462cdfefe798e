//! `palisade inbox`, and what `/inbox` shares with it.

use std::io::{self, Write};

use anyhow::{Result, anyhow};
use palisade_automation::{Inbox, Item};
use palisade_words::t;

use super::{local, prompt};
use crate::draw;
use crate::status::{Status, usage};
use crate::wiring::Setting;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
    /// With no command it lists them, and this prints that as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// List them, the newest first
    List {
        /// Leave out those that have been read
        #[arg(long)]
        unread: bool,
        /// Print JSON, with their text
        #[arg(long)]
        json: bool,
    },
    /// Show one, or else all that are unread, and mark that as read
    Show {
        /// Its number in the list, or its name
        item: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Delete one
    Remove {
        /// Its number in the list, or its name
        item: String,
    },
    /// Delete all that have been read
    Clear,
}

pub(crate) fn run(setting: &Setting, Arguments { verb, json }: Arguments) -> Result<Status> {
    let verb = verb.unwrap_or(Verb::List { unread: false, json });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let text = runtime.block_on(obey(setting, verb, "`palisade inbox show NUMBER` shows one."))?;
    writeln!(io::stdout(), "{text}")?;
    Ok(Status::Done)
}

/// The REPL's line at its start. It looks for one file and one folder, which most projects do not have.
pub(crate) async fn unread(setting: &Setting) -> Option<String> {
    prompt::collect_all(setting).await;
    match setting.project().and_then(|project| Ok(Inbox::of(&project).unread()?)) {
        Ok(0) => None,
        Ok(count) => Some(t!("listing-inbox-unread", count)),
        Err(error) => Some(format!("{error:#}")),
    }
}

fn heading(Item { time, message, .. }: &Item) -> String {
    let source = if message.failed {
        t!("listing-inbox-failed", source = message.source)
    } else {
        message.source.clone()
    };
    format!("{}  {source}: {}", local(*time), message.title)
}

fn find<'a>(items: &'a [Item], wanted: &str) -> Result<&'a Item> {
    let numbered = wanted.parse::<usize>().ok().and_then(|number| items.get(number.checked_sub(1)?));
    numbered.or_else(|| items.iter().find(|item| item.name == wanted)).ok_or_else(|| {
        usage(anyhow!(t!(
            "listing-inbox-unknown",
            count = items.len(),
            wanted = format!("{:?}", format!("{wanted:.80}"))
        )))
    })
}

/// Returns what to print, fit for a terminal. `hint` ends a list.
pub(crate) async fn obey(setting: &Setting, verb: Verb, hint: &str) -> Result<String> {
    // Only for a list, so that no number changes between that and the next command.
    if matches!(verb, Verb::List { .. } | Verb::Show { item: None, .. }) {
        prompt::collect_all(setting).await;
    }
    let inbox = Inbox::of(&setting.project()?);
    let items = inbox.list()?;
    let text = match verb {
        Verb::List { unread, json: true } => {
            return Ok(serde_json::to_string(&Vec::from_iter(
                items.iter().filter(|item| !(unread && item.read)),
            ))?);
        }
        Verb::List { .. } if items.is_empty() => {
            t!("listing-inbox-empty")
        }
        Verb::List { unread, .. } => {
            let listed = items.iter().zip(1..).filter(|(item, _)| !(unread && item.read));
            let line = |(item, number): (&Item, usize)| {
                format!("{number:3} {} {}\n", if item.read { ' ' } else { '*' }, heading(item))
            };
            let lines = String::from_iter(listed.map(line));
            if lines.is_empty() { t!("listing-inbox-all-read-hint", hint) } else { lines + hint }
        }
        Verb::Show { item, json } => {
            let shown = match &item {
                Some(wanted) => vec![find(&items, wanted)?],
                None => items.iter().rev().filter(|item| !item.read).collect(),
            };
            shown.iter().try_for_each(|item| inbox.mark_read(&item.name))?;
            let whole =
                |item: &&Item| format!("{}\n\n{}", heading(item), item.message.text).trim_end().to_owned();
            match (json, &shown[..]) {
                (true, [only]) if item.is_some() => return Ok(serde_json::to_string(only)?),
                (true, all) => return Ok(serde_json::to_string(all)?),
                (false, []) => t!("listing-inbox-all-read"),
                (false, all) => Vec::from_iter(all.iter().map(whole)).join("\n\n\n"),
            }
        }
        Verb::Remove { item } => {
            let item = find(&items, &item)?;
            inbox.remove(&item.name).map(|()| format!("Removed: {}", heading(item)))?
        }
        Verb::Clear => {
            let count = inbox.expire(jiff::Timestamp::MAX)?;
            t!("listing-inbox-cleared", count)
        }
    };
    Ok(draw::clean(&text))
}
