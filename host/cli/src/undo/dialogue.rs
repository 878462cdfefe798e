//! Shows a plan, asks what it is unsure of, and says what came of it.

use std::io::{self, Write};

use anstyle::Style;
use anyhow::{Result, bail};
use palisade_undo::{Doubt, History, Item, Plan, Report};
use palisade_words::{Language, retold, t};

use crate::draw::{self, BOLD, DIM, WARNING};
use crate::language::means_yes;
use crate::repl;

const MAX_NAMES: usize = 30;
const MAX_DIFFS: usize = 200;
/// Where package managers put what they install.
const PACKAGE_FOLDERS: [&str; 2] = ["site-packages", "node_modules"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    Undo,
    Redo,
}

/// What to do where there is a doubt.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Choice {
    Ask,
    Force,
    Keep,
}

pub(crate) struct Done {
    /// What to tell the model.
    pub(crate) note: Option<String>,
    /// The part of that which holds even if the conversation is taken back too.
    pub(crate) left: Option<String>,
    pub(crate) is_whole: bool,
}

fn say(style: Style, text: &str) -> io::Result<()> {
    writeln!(anstream::stdout(), "{}", draw::styled(style, &draw::spelled(text)))
}

fn turns(plan: &Plan) -> String {
    match plan.turns[..] {
        [first, .., last] => t!("undo-turns", first, last, session = plan.session),
        _ => t!("undo-turn", number = plan.turns.first().unwrap_or(&0), session = plan.session),
    }
}

/// Why something is in doubt, as a sentence about `name`.
fn doubt(name: &str, doubt: Doubt) -> String {
    match doubt {
        Doubt::Changed => t!("undo-doubt-changed", name),
        Doubt::Shared => t!("undo-doubt-shared", name),
        Doubt::Interrupted => t!("undo-doubt-interrupted", name),
        Doubt::Background => t!("undo-doubt-background", name),
        Doubt::Large => t!("undo-doubt-large", name),
        Doubt::Last => t!("undo-doubt-last", name),
    }
}

/// What has happened to it.
fn change(item: &Item) -> String {
    let english = item.change();
    match english.strip_prefix("was ").and_then(|both| both.split_once(", now ")) {
        Some((old, new)) => t!("undo-was-now", old = retold(old), new = retold(new)),
        None => retold(&english),
    }
}

/// A note, which the model gets in English. Its list of names can end in a count of the rest.
fn note(english: &str) -> String {
    let counted = english.strip_suffix(" more").and_then(|text| text.rsplit_once(" and "));
    match counted.and_then(|(note, count)| Some((note, count.parse::<usize>().ok()?))) {
        Some((note, count)) => t!("undo-note-more", note = retold(note), count),
        None => retold(english),
    }
}

/// A new file of a dependency, in a folder that nothing ignores. Their diffs would bury the work itself.
fn is_installed(item: &Item) -> bool {
    !is_restored(item) && item.name.split(['/', '\\']).any(|part| PACKAGE_FOLDERS.contains(&part))
}

fn is_restored(item: &Item) -> bool {
    item.verb() == "restore"
}

/// The first of some lines, and a count of the rest.
fn capped(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines = Vec::from_iter(lines);
    if lines.len() > MAX_NAMES {
        let more = lines.split_off(MAX_NAMES).len();
        lines.push(format!("  {}", t!("undo-more", count = more)));
    }
    lines
}

/// How the files differ from what they were before the plan's turns.
pub(crate) fn show(history: &History, plan: &Plan) -> Result<()> {
    let turns = turns(plan);
    say(
        DIM,
        &if plan.items.is_empty() { t!("undo-diff-same", turns) } else { t!("undo-diff-heading", turns) },
    )?;
    let (installed, own): (Vec<_>, Vec<_>) = plan.items.iter().partition(|item| is_installed(item));
    for item in own.iter().take(MAX_DIFFS) {
        let doubt = item.doubt.map(|why| format!("; {}", doubt(&t!("undo-it"), why))).unwrap_or_default();
        say(BOLD, &format!("{} ({}{doubt})", item.name, change(item)))?;
        match history.diff(item) {
            Ok(hunks) => write!(anstream::stdout(), "{}", draw::diff(&item.name, Some(&hunks)))?,
            Err(why) => say(DIM, &format!("  {}", t!("undo-not-shown", cause = retold(why))))?,
        }
    }
    if let more @ 1.. = own.len().saturating_sub(MAX_DIFFS) {
        say(DIM, &t!("undo-more", count = more))?;
    }
    let names = capped(installed.into_iter().map(|item| format!("{} ({})", item.name, change(item))));
    names.iter().try_for_each(|line| say(DIM, line))?;
    Ok(plan.notes.iter().try_for_each(|english| say(WARNING, &note(english)))?)
}

/// What could be lost by carrying the plan out, if anything.
pub(super) fn risks(plan: &Plan) -> Option<String> {
    let doubts =
        capped(plan.items.iter().filter_map(|item| Some(format!("  {}", doubt(&item.name, item.doubt?)))));
    let overlaps = plan.overlaps.iter().map(|other| match *other == plan.session {
        true => format!("  {}", t!("undo-busy")),
        false => format!("  {}", t!("undo-overlap", session = other)),
    });
    let reasons = overlaps.chain(doubts).reduce(|all, reason| format!("{all}\n{reason}"))?;
    Some(format!("{}\n{reasons}", t!("undo-risks", turns = turns(plan))))
}

/// Settles the plan's doubts. False if the user would rather leave everything.
fn settle(history: &History, plan: &mut Plan) -> Result<bool> {
    let Some(heading) = risks(plan) else { return Ok(true) };
    let is_sure = plan.items.iter().all(|item| item.doubt.is_none());
    let choices = if is_sure { t!("undo-ask-go-on") } else { t!("undo-ask-doubts") };
    let Some(answer) = repl::answer(&format!("{heading}\n{choices} "))? else {
        bail!("{heading}\n{}", t!("undo-nobody-to-ask"));
    };
    let doubtful = plan.items.iter_mut().filter(|item| item.doubt.is_some());
    match (answer.as_str(), is_sure) {
        (word, true) if means_yes(word) => {}
        ("k" | "keep", false) => {}
        ("a" | "all", false) => doubtful.for_each(|item| item.wanted = true),
        ("e" | "each", false) => {
            for item in doubtful {
                write!(
                    anstream::stdout(),
                    "{}",
                    draw::diff(&item.name, Some(&history.diff(item).unwrap_or_default()))
                )?;
                let choices = if is_restored(item) { t!("undo-ask-restore") } else { t!("undo-ask-remove") };
                let question = format!("{} ({})\n{choices} ", item.name, change(item));
                item.wanted = match repl::answer(&question)?.as_deref() {
                    Some(word) if means_yes(word) => true,
                    Some("k" | "keep") => false,
                    _ => return Ok(false),
                };
            }
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// `None` if the user stops it. `redo` is the command that takes an undo back.
pub(crate) fn carry_out(
    history: History,
    mut plan: Plan,
    way: Way,
    choice: Choice,
    redo: &str,
) -> Result<Option<Done>> {
    match choice {
        Choice::Force => plan.items.iter_mut().for_each(|item| item.wanted = true),
        Choice::Ask if !settle(&history, &mut plan)? => {
            say(DIM, &t!("undo-nothing-changed"))?;
            return Ok(None);
        }
        Choice::Ask | Choice::Keep => {}
    }
    apply(history, plan, way, choice, redo, say).map(Some)
}

/// Puts back what is wanted, and gives `say` each line of what came of it.
pub(super) fn apply(
    history: History,
    plan: Plan,
    way: Way,
    choice: Choice,
    redo: &str,
    mut say: impl FnMut(Style, &str) -> io::Result<()>,
) -> Result<Done> {
    let turns = turns(&plan);
    let Report { done, notes, failures } = history.apply(plan, choice == Choice::Keep)?;

    let deed = match (way, failures.is_empty()) {
        (Way::Undo, true) => t!("undo-undid", turns),
        (Way::Undo, false) => t!("undo-partly-undid", turns),
        (Way::Redo, true) => t!("undo-redid", turns),
        (Way::Redo, false) => t!("undo-partly-redid", turns),
    };
    let line = |item: &Item| {
        let name = match item.ref_value() {
            Some(value) => t!("undo-ref", name = item.name, value = retold(&value)),
            None => item.name.clone(),
        };
        format!("  {}", if is_restored(item) { t!("undo-restored", name) } else { t!("undo-removed", name) })
    };
    let listing = || capped(done.iter().map(line));
    say(
        Style::new(),
        &if done.is_empty() { t!("undo-deed-empty", deed) } else { t!("undo-deed-list", deed) },
    )?;
    listing().iter().try_for_each(|line| say(Style::new(), line))?;
    let mut shortfalls = notes
        .iter()
        .map(|english| note(english))
        .chain(capped(failures.iter().map(|failure| retold(failure))));
    shortfalls.try_for_each(|line| say(WARNING, &line))?;
    if !failures.is_empty() && choice != Choice::Keep {
        say(WARNING, &t!("undo-try-again"))?;
    } else if way == Way::Undo {
        say(DIM, &t!("undo-not-covered", command = redo))?;
    }
    let lines = Language::ENGLISH.speak(listing);
    let what = if way == Way::Undo { "undid changes of yours" } else { "took back an undo of your changes" };
    let note = (!done.is_empty())
        .then(|| format!("The user {what}. Read these again before you rely on them:\n{}", lines.join("\n")));
    let left =
        (!notes.is_empty()).then(|| format!("An undo did not put everything back:\n{}", notes.join("\n")));
    let note = note.into_iter().chain(left.clone()).reduce(|note, left| format!("{note}\n{left}"));
    Ok(Done { note, left, is_whole: failures.is_empty() })
}
