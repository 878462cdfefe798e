//! `palisade inbox`, and what `/inbox` shares with it.

use std::io::{self, Write};

use anyhow::{Result, anyhow};
use palisade_automation::{Inbox, Item};

use super::facts::counted;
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
        Ok(count) => Some(format!("The inbox has {}. /inbox lists them.", counted(count, "unread result"))),
        Err(error) => Some(format!("{error:#}")),
    }
}

fn heading(Item { time, message, .. }: &Item) -> String {
    let failed = if message.failed { " (failed)" } else { "" };
    format!("{}  {}{failed}: {}", local(*time), message.source, message.title)
}

fn find<'a>(items: &'a [Item], wanted: &str) -> Result<&'a Item> {
    let numbered = wanted.parse::<usize>().ok().and_then(|number| items.get(number.checked_sub(1)?));
    numbered.or_else(|| items.iter().find(|item| item.name == wanted)).ok_or_else(|| {
        usage(anyhow!(
            "the inbox has {}, and none is {:?}; give a number from its list",
            counted(items.len(), "item"),
            format!("{wanted:.80}")
        ))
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
            "The inbox is empty. `palisade automation list` shows what can fill it.".to_owned()
        }
        Verb::List { unread, .. } => {
            let listed = items.iter().zip(1..).filter(|(item, _)| !(unread && item.read));
            let line = |(item, number): (&Item, usize)| {
                format!("{number:3} {} {}\n", if item.read { ' ' } else { '*' }, heading(item))
            };
            let lines = String::from_iter(listed.map(line));
            format!("{}{hint}", if lines.is_empty() { "Nothing is unread. " } else { &lines })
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
                (false, []) => "Nothing is unread.".to_owned(),
                (false, all) => Vec::from_iter(all.iter().map(whole)).join("\n\n\n"),
            }
        }
        Verb::Remove { item } => {
            let item = find(&items, &item)?;
            inbox.remove(&item.name).map(|()| format!("Removed: {}", heading(item)))?
        }
        Verb::Clear => {
            let count = inbox.expire(jiff::Timestamp::MAX)?;
            format!("Removed {}. Those that are unread stay.", counted(count, "item"))
        }
    };
    Ok(draw::clean(&text))
}
