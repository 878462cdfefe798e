//! Rules files, such as `AGENTS.md`, and ignore files. Before each request, the model is told whatever it does not
//! know of the rules yet.

mod budget;
mod file;
mod find;
mod ignores;
mod message;
pub mod saved;

use std::collections::BTreeSet;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::BoxFuture;
use palisade_agent::{Advice, Aide, Desk, Planned};
use palisade_model::Item;
use palisade_platform::path::Canonical;
use palisade_runtime::{Shown, Site, ToolResult};
use serde::Deserialize;

use find::Finder;
pub use ignores::{Globs, Ignores};
use message::Told;
pub use message::is_rules;

const BUDGET_KIB: u16 = 48;
/// Of a command, that are tried as paths.
const MAX_WORDS: usize = 32;

/// The config's `[rules]`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    budget_kib: Option<NonZeroU16>,
}

impl Settings {
    /// For all rules together, where the model's window allows as much.
    pub fn budget_kib(self) -> u16 {
        self.budget_kib.map_or(BUDGET_KIB, NonZeroU16::get)
    }
}

/// What has become of a file.
#[derive(Debug)]
enum Standing {
    /// The model gets its text, which had so many bytes before any cut.
    Holds {
        whole: usize,
    },
    /// The model gets only what it is about.
    Described,
    /// It says what the file with this name says.
    Same(String),
    /// Nothing that its `paths` name has been worked on yet.
    Waits,
    Off,
    Skipped(String),
}

/// One file that has been found.
#[derive(Debug)]
struct Entry {
    /// As tools take it.
    name: String,
    /// Where it holds, unless that is the whole workspace.
    folder: String,
    /// Which files it is for, unless it is for all.
    paths: String,
    /// Whether it holds only since some work was done.
    late: bool,
    /// What the model gets.
    text: String,
    standing: Standing,
}

impl Entry {
    /// Its whole size, if it has been cut.
    fn cut_from(&self) -> Option<usize> {
        let Standing::Holds { whole } = self.standing else { return None };
        (self.text.len() < whole).then_some(whole)
    }

    fn is_sent(&self) -> bool {
        !self.text.is_empty() || self.cut_from().is_some()
    }

    /// What the user has to hear about it.
    fn loss(&self, Budget { bytes, remedy }: Budget) -> Option<String> {
        match &self.standing {
            Standing::Skipped(cause) => Some(format!("is not used: {cause}")),
            _ if let Some(whole) = self.cut_from() => Some(format!(
                "is cut to {} of its {whole} bytes, to fit the budget of {bytes} for all rules; {remedy}",
                self.text.len()
            )),
            _ if self.text.contains(char::REPLACEMENT_CHARACTER) => {
                Some("has characters that are not UTF-8, and are lost; save it as that".to_owned())
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Budget {
    bytes: usize,
    remedy: &'static str,
}

/// One agent's rules.
pub struct Rules {
    own: PathBuf,
    settings: Settings,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    finder: Finder,
    /// The losses that the user has been told of, for as long as they last.
    said: BTreeSet<String>,
}

impl Rules {
    /// `own` is the folder that has the user's own.
    pub fn new(own: PathBuf, settings: Settings) -> Self {
        Self { own, settings, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A byte for each token of the window is about a quarter of it.
    fn budget(&self, window: Option<u64>) -> Budget {
        let set = usize::from(self.settings.budget_kib()) << 10;
        match window.and_then(|tokens| usize::try_from(tokens).ok()).filter(|&bytes| bytes < set) {
            Some(bytes) => Budget { bytes, remedy: "shorten it, or use a model with a larger window" },
            None => Budget { bytes: set, remedy: "shorten it, or raise `rules.budget_kib`" },
        }
    }

    fn entries(&self, sites: &[Arc<Site>], told: &[Told], budget: Budget) -> Vec<Entry> {
        let finder = &mut self.state().finder;
        // After a resume, this is all that is known of where the work has been.
        for (Told { name, folder, .. }, first) in told.iter().zip(sites.first().into_iter().cycle()) {
            finder.work_in(sites, &first.workspace.root().join(folder));
            finder.matched.insert(name.clone());
        }
        let mut entries = finder.survey(sites, &self.own);
        // What has come keeps its share of the budget.
        let arrival = |entry: &Entry| told.iter().position(|told| told.is(&entry.name, &entry.folder));
        entries.sort_by_key(|entry| entry.late.then(|| arrival(entry).unwrap_or(usize::MAX)));
        budget::merge(&mut entries);
        budget::fit(&mut entries, budget.bytes);
        entries
    }

    /// For the user: each file that a session with these items has, and what has become of it.
    pub fn account(&self, sites: &[Arc<Site>], items: &[Item], window: Option<u64>) -> String {
        let budget = self.budget(window);
        let entries = self.entries(sites, &message::told(items), budget);
        if entries.is_empty() {
            return "There are no rules so far. /init drafts AGENTS.md.".to_owned();
        }
        let line = |entry: &Entry| {
            let Entry { name, paths, text, .. } = entry;
            let said = entry.loss(budget).unwrap_or_else(|| match &entry.standing {
                Standing::Described => "is named to the model, which reads it if it needs to".to_owned(),
                Standing::Same(other) => format!("is the same as {other}"),
                Standing::Waits => format!("waits for work on {paths}"),
                Standing::Off => "is turned off".to_owned(),
                _ if text.is_empty() => "has no text of its own".to_owned(),
                _ => format!("is loaded: {} bytes", text.len()),
            });
            format!("{name} {said}\n")
        };
        let used: usize = entries.iter().map(|entry| entry.text.len()).sum();
        let lines: String = entries.iter().map(line).collect();
        format!(
            "{lines}In all, {used} of {} bytes. A subfolder's come with the first work there.",
            budget.bytes
        )
    }

    fn news(&self, desk: &Desk, items: &[Item]) -> Option<String> {
        // A request that is sent again may have been shortened on purpose.
        let mut unanswered = items.iter().rev().take_while(|item| !matches!(item, Item::Assistant(_)));
        if unanswered.any(|item| matches!(item, Item::User { text } if is_rules(text))) {
            return None;
        }
        let (told, budget) = (message::told(items), self.budget(desk.parts.model.window()));
        let entries = self.entries(&desk.scope.sites(), &told, budget);
        let sent = || entries.iter().filter(|entry| entry.is_sent());
        let new: Vec<_> = sent().filter(|entry| !told.contains(&Told::of(entry))).collect();
        let gone: Vec<_> =
            told.iter().filter(|told| !sent().any(|entry| told.is(&entry.name, &entry.folder))).collect();

        let change = |entry: &&Entry| match told.iter().any(|told| told.is(&entry.name, &entry.folder)) {
            true => format!("{} (changed)", entry.name),
            false => entry.name.clone(),
        };
        let changes: Vec<_> =
            new.iter().map(change).chain(gone.iter().map(|told| format!("{} (gone)", told.name))).collect();
        if !changes.is_empty() {
            desk.events.notice(format!("Rules: {}", changes.join(", ")));
        }
        let losses =
            entries.iter().filter_map(|entry| Some(format!("{} {}.", entry.name, entry.loss(budget)?)));
        let losses: BTreeSet<_> = losses.collect();
        let said = std::mem::replace(&mut self.state().said, losses.clone());
        losses.difference(&said).for_each(|loss| desk.events.notice(format!("The rules file {loss}")));
        (!changes.is_empty()).then(|| desk.scope.scrub(&message::write(&new, &gone)))
    }
}

impl Aide for Rules {
    fn begin(&self, _: &Desk) {
        self.state().finder.look_again();
    }

    fn steered(&self, desk: &Desk, files: &Shown) {
        let (root, sites) = (desk.parts.surroundings.workspace.root(), desk.scope.sites());
        files.keys().for_each(|path| self.state().finder.work_on(&sites, root.join(path)));
    }

    fn before_request<'a>(&'a self, desk: &'a Desk, items: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        Box::pin(async { self.news(desk, items).map(Advice::Tell) })
    }

    fn after_call<'a>(
        &'a self,
        desk: &'a Desk,
        call: &'a Planned,
        written: &'a [String],
        result: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        let argument = |name: &str| call.arguments[name].as_str();
        let words = argument("command")
            .or(argument("text").filter(|_| call.tool == "terminal.send"))
            .unwrap_or_default()
            .split(|c: char| c.is_whitespace() || ";&|()<>'\"=".contains(c));
        let words = words.filter(|word| !word.is_empty() && !word.starts_with('-')).take(MAX_WORDS);
        let (root, sites) = (desk.parts.surroundings.workspace.root(), desk.scope.sites());
        let used = written.iter().chain(result.shown.keys()).map(|path| root.join(path));
        let named = argument("path").into_iter().chain(words).filter_map(|path| real(root, path));
        let finder = &mut self.state().finder;
        used.chain(named).for_each(|path| finder.work_on(&sites, path));
        Box::pin(async {})
    }
}

fn real(root: &Path, path: &str) -> Option<PathBuf> {
    Some(root.join(path)).filter(|path| path.exists())?.canonical().ok()
}
