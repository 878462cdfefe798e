//! `palisade mcp setup`: gives `host/register` this Palisade's command line, and says what has changed.

use std::path::Path;

use anyhow::{Context, Result};
use palisade_register::{Client, Entry, NAME};

use super::serve::Reach;
use crate::draw::print;
use crate::status::usage;
use crate::wiring::{self, Setting};

/// Clients start a server with few variables, and it has to find the same config, data and policy.
const VARIABLES: [&str; 5] =
    ["PALISADE_HOME", "PALISADE_EXTRA_POLICY", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"];

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Arguments {
    /// The agent to set up
    client: Client,
    /// Change this project's files, for the team to share, in place of your own
    #[arg(long)]
    project: bool,
    /// Take out what this command adds
    #[arg(long)]
    remove: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

fn entry(setting: &Setting, Arguments { client, project, .. }: &Arguments, root: &Path) -> Result<Entry> {
    let text = |path: &Path| {
        path.to_str().map(str::to_owned).with_context(|| format!("{} is not UTF-8", path.display()))
    };
    let options = &setting.options;
    let chosen = [
        options.profile.map(|profile| ("--profile", profile.to_string())),
        options.sandbox.map(|level| ("--sandbox", level.to_string())),
        options.review.review.map(|mode| ("--review", mode.to_string())),
    ];
    let offline = options.offline;
    let mut flags = Vec::from_iter(chosen.into_iter().flatten());
    if *client == Client::ClaudeDesktop {
        flags.push(("--directory", text(root)?));
    }
    // A file that is committed holds nothing of this machine's.
    if *project {
        return Ok(Entry { command: NAME.to_owned(), flags, offline, variables: Vec::new() });
    }
    let mut variables = Vec::new();
    for name in VARIABLES {
        if let Some(path) = palisade_secrets::variable(name) {
            variables.push((name, text(&std::path::absolute(path)?)?));
        }
    }
    let program = palisade_register::program().context("cannot find this program")?;
    Ok(Entry { command: text(&program)?, flags, offline, variables })
}

pub(super) fn run(setting: &Setting, arguments: &Arguments) -> Result<()> {
    let (Arguments { client, project, remove, dry_run }, root) = (*arguments, wiring::root()?);
    if !remove {
        let reach = Reach { listens: false, remotely: false };
        setting.rulebook.enforce(Reach::WHAT, |policy| reach.objection(policy))?;
    }
    let entry = (!remove).then(|| entry(setting, arguments, &root)).transpose()?;
    let within = project.then_some(root.as_path());
    let edits =
        palisade_register::plan(client, within, entry.as_ref(), palisade_lend::ADVICE).map_err(usage)?;
    for edit in &edits {
        let path = edit.path.display();
        if dry_run {
            print(&format!("Would change {path}:\n{}", edit.diff()))?;
        } else {
            edit.write(if project { 0o644 } else { 0o600 })
                .with_context(|| format!("cannot change {path}"))?;
            print(&format!("Changed {path}."))?;
        }
    }
    let title = client.title();
    match (edits.is_empty(), remove) {
        (true, true) => print(&format!("There is nothing of Palisade's in {title}'s files.")),
        (true, false) => print(&format!("{title} is set up already.")),
        _ if dry_run => Ok(()),
        (false, true) => print(&format!("{title} has no Palisade from its next start.")),
        (false, false) if client == Client::ClaudeDesktop => {
            print(&format!("{title} has Palisade's tools from its next start, for {}.", root.display()))
        }
        (false, false) => print(&format!("{title} has Palisade's tools from its next start.")),
    }
}
