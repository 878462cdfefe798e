//! `palisade mcp setup`: registers the server with another agent, and tells that agent to use it.

mod block;
mod json;
mod places;
mod toml;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use palisade_platform::fs::{MetadataExt, Stat, keep_owner, set_file_mode};

use self::places::{Client, Places};
use super::serve::Reach;
use super::show;
use crate::input;
use crate::status::usage;
use crate::wiring::{self, Setting};

/// What the clients call the server.
const NAME: &str = "palisade";
/// Claude Code keeps its history in the same file.
const MAX_BYTES: usize = 64 << 20;
const BOM: &str = "\u{feff}";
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

/// How a client starts the server.
struct Entry {
    command: String,
    /// With their values.
    flags: Vec<(&'static str, String)>,
    offline: bool,
    variables: Vec<(&'static str, String)>,
}

impl Entry {
    fn of(setting: &Setting, Arguments { client, project, .. }: &Arguments, root: &Path) -> Result<Self> {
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
            return Ok(Self { command: NAME.to_owned(), flags, offline, variables: Vec::new() });
        }
        let mut variables = Vec::new();
        for name in VARIABLES {
            if let Some(path) = palisade_secrets::variable(name) {
                variables.push((name, text(&std::path::absolute(path)?)?));
            }
        }
        Ok(Self { command: text(&places::program()?)?, flags, offline, variables })
    }

    /// Those that the user has added to an earlier entry stay.
    fn arguments(&self, earlier: Option<Vec<String>>) -> Vec<String> {
        let own = ["mcp", "serve"].map(str::to_owned);
        let mut words = earlier.filter(|words| super::files::serves(words)).unwrap_or(own.into());
        for (flag, value) in &self.flags {
            words.retain(|word| !word.starts_with(&format!("{flag}=")));
            match words.iter().position(|word| word == flag).and_then(|at| words.get_mut(at + 1)) {
                Some(old) => old.clone_from(value),
                None => words.extend([(*flag).to_owned(), value.clone()]),
            }
        }
        if self.offline && !words.iter().any(|word| word == "--offline") {
            words.push("--offline".to_owned());
        }
        words
    }
}

/// For an entry of that name which this command has not made.
fn foreign() -> anyhow::Error {
    anyhow!("it has a server named {NAME} that is not `palisade mcp serve`; rename or remove that one")
}

struct Edit {
    path: PathBuf,
    /// Where its links lead.
    real: PathBuf,
    before: String,
    after: String,
}

impl Edit {
    /// `within` is a project, whose links must not lead the change to some other file of the user's.
    fn plan(path: PathBuf, within: Option<&Path>, change: impl Fn(&str) -> Result<String>) -> Result<Self> {
        let plan = || {
            let real = places::followed(&path)?;
            ensure!(within.is_none_or(|root| real.starts_with(root)), "it leads out of this project");
            let before = read(&real)?;
            let (mark, text) = before.strip_prefix(BOM).map_or(("", &*before), |text| (BOM, text));
            let after = format!("{mark}{}", change(text)?);
            anyhow::Ok(Self { path: path.clone(), real, before, after })
        };
        plan()
            .with_context(|| format!("nothing is changed, as {} cannot be used", path.display()))
            .map_err(usage)
    }

    fn write(&self, new_mode: u32) -> Result<()> {
        let folder = self.real.parent().context("it is in no folder")?;
        std::fs::create_dir_all(folder)?;
        let old = self.real.status().ok();
        ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "it is read-only");
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(self.after.as_bytes())?;
        if let Some(old) = &old {
            keep_owner(file.as_file(), old.uid(), old.gid())?;
            ensure!(file.as_file().status()?.uid() == old.uid(), "it belongs to another user");
        }
        set_file_mode(file.as_file(), old.map_or(new_mode, |old| old.mode()))?;
        file.as_file().sync_all()?;
        ensure!(read(&self.real)? == self.before, "another program has just changed it; run this again");
        file.persist(&self.real)?;
        Ok(())
    }
}

/// A file that is not there is an empty one.
fn read(path: &Path) -> Result<String> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(String::new()),
        // A pipe would never end.
        found => ensure!(found?.is_file(), "it is not a file"),
    }
    let text = String::from_utf8(input::file(path, MAX_BYTES)?).ok().filter(|text| !text.contains('\0'));
    text.context("it is not UTF-8; save it as that")
}

/// The line ending that a text has.
fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

pub(super) fn run(setting: &Setting, arguments: &Arguments) -> Result<()> {
    let (Arguments { client, project, remove, dry_run }, root) = (*arguments, wiring::root()?);
    let Places { config, instructions } = client.places(project.then_some(&root)).map_err(usage)?;
    if !remove {
        let reach = Reach { listens: false, remotely: false };
        setting.rulebook.enforce(Reach::WHAT, |policy| reach.objection(policy))?;
    }
    let entry = (!remove).then(|| Entry::of(setting, arguments, &root)).transpose()?;
    let (register, within) =
        (if client == Client::Codex { toml::edit } else { json::edit }, project.then_some(&*root));
    // All are worked out first, so that one broken file leaves the others alone too.
    let mut edits = vec![Edit::plan(config, within, |text| register(text, entry.as_ref()))?];
    for (index, path) in instructions.into_iter().enumerate() {
        if remove || index == 0 {
            edits.push(Edit::plan(path, within, |text| block::edit(text, !remove))?);
        }
    }
    edits.retain(|edit| edit.before != edit.after);
    for edit in &edits {
        let path = edit.path.display();
        if dry_run {
            // With no lines around the change, which can hold other servers' keys.
            let diff = similar::TextDiff::from_lines(&edit.before, &edit.after);
            show::say(&format!("Would change {path}:\n{}", diff.unified_diff().context_radius(0)))?;
        } else {
            edit.write(if project { 0o644 } else { 0o600 })
                .with_context(|| format!("cannot change {path}"))?;
            show::say(&format!("Changed {path}."))?;
        }
    }
    let title = client.title();
    match (edits.is_empty(), remove) {
        (true, true) => show::say(&format!("There is nothing of Palisade's in {title}'s files.")),
        (true, false) => show::say(&format!("{title} is set up already.")),
        _ if dry_run => Ok(()),
        (false, true) => show::say(&format!("{title} has no Palisade from its next start.")),
        (false, false) if client == Client::ClaudeDesktop => {
            show::say(&format!("{title} has Palisade's tools from its next start, for {}.", root.display()))
        }
        (false, false) => show::say(&format!("{title} has Palisade's tools from its next start.")),
    }
}
