//! What Tab makes of a `/command`, its argument or an `@path`, and the menu that shows it first.

use std::sync::Arc;
use std::time::Duration;

use palisade_runtime::Surroundings;
use palisade_words::{Language, t};
use palisade_workflow::mention;
use rustyline::completion::FilenameCompleter;
use unicode_width::UnicodeWidthStr;

use super::commands::{self, Verb};
use super::files::Files;
use crate::draw::{ending, fitted};
use crate::skill::Library;
use crate::wiring::Setting;
use crate::workflow::bundled;

const MAX_CHOICES: usize = 100;
const MAX_WORD_BYTES: usize = 1024;
/// For the walk of a large tree. Typing never waits for it.
const TAB_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
struct Choice {
    text: String,
    /// What the menu has in place of the text.
    label: String,
    about: String,
}

impl Choice {
    fn plain(text: String) -> Self {
        Self { label: text.clone(), text, about: String::new() }
    }
}

/// What could replace the line from `start` to the cursor.
#[derive(Clone, Default)]
struct Offer {
    start: usize,
    choices: Vec<Choice>,
}

/// Tab is going through an offer, for as long as the line stays as it left it.
struct Round {
    offer: Offer,
    at: usize,
    line: String,
}

pub(super) struct Completion {
    surroundings: Arc<Surroundings>,
    skills: Vec<Verb>,
    models: Vec<String>,
    files: Files,
    round: Option<Round>,
}

fn verbs_of(skills: &Library) -> Vec<Verb> {
    skills.verbs().map(|(name, arguments, about)| Verb { name, arguments, about }).collect()
}

impl Completion {
    pub(super) fn new(setting: &Setting, surroundings: &Arc<Surroundings>) -> Self {
        let config = &setting.config;
        let models = config.models.keys().chain(&config.model).chain(&config.failover).cloned().collect();
        Self {
            surroundings: Arc::clone(surroundings),
            skills: verbs_of(&setting.skills),
            models,
            files: Files::new(surroundings),
            round: None,
        }
    }

    pub(super) fn know_skills(&mut self, skills: &Library) {
        self.skills = verbs_of(skills);
    }

    /// A turn or a command may have changed the files.
    pub(super) fn refresh(&mut self) {
        self.files.forget();
        self.round = None;
    }

    /// Given the line up to the cursor, where to replace it from, and with what.
    pub(super) fn tab(&mut self, line: &str, backwards: bool) -> Option<(usize, String)> {
        let (offer, at) = match self.round.take() {
            Some(round) if round.line == line => (round.offer, Some(round.at)),
            _ => (self.offer(line, TAB_WAIT), None),
        };
        let (start, count) = (offer.start, offer.choices.len());
        let next =
            if backwards { at.unwrap_or(0) + count.checked_sub(1)? } else { at.map_or(0, |at| at + 1) };
        let at = next.checked_rem(count)?;
        let text = offer.choices[at].text.clone();
        if count > 1 {
            self.round = Some(Round { line: format!("{}{text}", &line[..start]), offer, at });
        }
        // Lines can follow a file, and a name a folder.
        let is_mention = line[start..].starts_with('@') || line[..start].ends_with('@');
        let is_whole = count == 1 && !is_mention && !text.trim_end_matches('"').ends_with('/');
        Some((start, if is_whole { text + " " } else { text }))
    }

    /// Whether a word has been begun that Tab would make something else of.
    pub(super) fn would_change(&mut self, line: &str) -> bool {
        let Offer { start, choices } = self.offer(line, Duration::ZERO);
        self.round.as_ref().is_some_and(|round| round.line == line)
            || start < line.len() && choices.first().is_some_and(|best| best.text != line[start..])
    }

    /// At most so many rows, of at most so many columns.
    pub(super) fn menu(&mut self, line: &str, rows: usize, columns: usize) -> Vec<String> {
        let (Offer { start, choices }, at) = match &self.round {
            Some(round) if round.line == line => (round.offer.clone(), Some(round.at)),
            _ => (self.offer(line, Duration::ZERO), None),
        };
        if matches!(&choices[..], [only] if only.text == line[start..] && only.about.is_empty()) {
            return Vec::new();
        }
        let listed = if choices.len() > rows { rows.saturating_sub(1) } else { rows };
        let first = at.map_or(0, |at| (at + 1).saturating_sub(listed));
        let shown =
            Vec::from_iter(choices.iter().enumerate().skip(first).take(listed).map(|(index, choice)| {
                // A long usage would leave no room for what the command does.
                let is_long = !choice.about.is_empty() && choice.label.width() > columns / 3;
                let label = if is_long { &choice.text } else { &choice.label };
                (index, ending(label, columns.saturating_sub(2)), &choice.about)
            }));
        let widest = shown.iter().map(|(_, label, _)| label.width()).max().unwrap_or(0);
        let mut menu = Vec::from_iter(shown.iter().map(|(index, label, about)| {
            let (mark, gap) =
                (if at == Some(*index) { "› " } else { "  " }, " ".repeat(widest - label.width()));
            fitted(format!("{mark}{label}{gap}  {about}").trim_end(), columns)
        }));
        if listed > 0 && listed < choices.len() {
            menu.push(fitted(&format!("  … {}", t!("repl-menu-more")), columns));
        }
        menu
    }

    fn offer(&mut self, line: &str, patience: Duration) -> Offer {
        let mut offer = match line.split_once(' ') {
            _ if line.starts_with('!') && patience.is_zero() => Offer::default(),
            _ if line.starts_with('!') => paths(line),
            _ if let Some((start, typed)) = mentioned(line) => {
                let found = self.files.matching(&typed, MAX_CHOICES, patience).into_iter();
                let choice = |path: String| Choice { text: mention::spelled(&path), ..Choice::plain(path) };
                Offer { start, choices: found.map(choice).collect() }
            }
            _ if !line.starts_with('/') || line.contains('\n') || line.len() > MAX_WORD_BYTES => {
                Offer::default()
            }
            Some((name, typed)) => self.arguments(line, name, typed.trim_start()),
            None => self.names(&line.to_lowercase()),
        };
        offer.choices.truncate(MAX_CHOICES);
        offer
    }

    /// Made anew each time, as the language can change.
    fn verbs(&self) -> Vec<Verb> {
        let mut verbs = Vec::from_iter(commands::verbs());
        for skill in &self.skills {
            if !verbs.iter().any(|verb| verb.name == skill.name) {
                verbs.push(skill.clone());
            }
        }
        verbs
    }

    fn names(&self, typed: &str) -> Offer {
        let all = self.verbs();
        let mut verbs = Vec::from_iter(all.iter().filter(|verb| verb.name.starts_with(typed)));
        if verbs.is_empty() {
            verbs.extend(all.iter().filter(|verb| verb.name.contains(&typed[1..])));
        }
        verbs.sort_by_key(|verb| (verb.name != typed, &verb.name));
        verbs.dedup_by_key(|verb| &verb.name);
        let choice = |Verb { name, arguments, about }: &Verb| Choice {
            text: name.clone(),
            label: format!("{name} {arguments}").trim_end().to_owned(),
            about: bundled::translated(about).unwrap_or_else(|| about.clone()),
        };
        Offer { start: 0, choices: verbs.into_iter().map(choice).collect() }
    }

    fn arguments(&self, line: &str, name: &str, typed: &str) -> Offer {
        let verbs = self.verbs();
        let words = Vec::from_iter(verbs.iter().filter(|verb| verb.name == name).flat_map(Verb::words));
        let literal = words.iter().filter(|word| !word.contains(char::is_uppercase));
        let mut known = Vec::from_iter(literal.map(|word| (*word).to_owned()));
        if words.contains(&"SESSION") {
            known.extend(crate::session::names(&self.surroundings.project).unwrap_or_default());
        }
        if name == "/model" {
            known.extend(self.models.iter().cloned());
        }
        if name == "/language" {
            known
                .extend(Language::all().map(Language::tag).chain([crate::language::AUTO]).map(str::to_owned));
        }
        let lowercase = typed.to_lowercase();
        known.retain(|word| word.to_lowercase().starts_with(&lowercase));
        if known.is_empty() && words.iter().any(|word| ["FILE", "PATH"].contains(word)) {
            return paths(line);
        }
        Offer { start: line.len() - typed.len(), choices: known.into_iter().map(Choice::plain).collect() }
    }
}

/// Any of the user's files, as a shell completes them.
fn paths(line: &str) -> Offer {
    let (start, found) = FilenameCompleter::new().complete_path(line, line.len()).unwrap_or_default();
    let found = found.into_iter().filter(|pair| crate::draw::clean(&pair.replacement) == pair.replacement);
    let mut choices = Vec::from_iter(found.map(|pair| Choice::plain(pair.replacement)));
    choices.sort_by(|one, other| one.text.cmp(&other.text));
    Offer { start, choices }
}

/// If the line ends within a mention, where that starts, and the path so far.
fn mentioned(line: &str) -> Option<(usize, String)> {
    let mut starts =
        line.rmatch_indices('@').map(|(at, _)| at).take_while(|at| line.len() - at <= MAX_WORD_BYTES);
    let start = starts.find(|&at| mention::can_follow(&line[..at]))?;
    let word = &line[start + 1..];
    let bare = match word.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').map_or("", |(_, after)| after).to_owned(),
        None => word.replace("\\ ", ""),
    };
    let is_open = !bare.contains(char::is_whitespace) && !word.contains('\n');
    is_open.then(|| (start, word.replace("\\ ", " ").replace('"', "")))
}
