//! Shows a plan, asks what it is unsure of, and says what came of it.

use std::io::{self, Write};

use anstyle::Style;
use anyhow::{Result, bail};
use palisade_undo::{History, Item, Plan, Report};

use crate::draw::{self, BOLD, DIM, WARNING};
use crate::repl;

const MAX_NAMES: usize = 30;
const MAX_DIFFS: usize = 200;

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
        [first, .., last] => format!("turns {first} to {last}"),
        _ => format!("turn {}", plan.turns.first().unwrap_or(&0)),
    }
}

/// The first of some lines, and a count of the rest.
fn capped(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines = Vec::from_iter(lines);
    if lines.len() > MAX_NAMES {
        let more = lines.split_off(MAX_NAMES).len();
        lines.push(format!("  and {more} more"));
    }
    lines
}

/// How the files differ from what they were before the plan's turns.
pub(crate) fn show(history: &History, plan: &Plan) -> Result<()> {
    let state =
        if plan.items.is_empty() { "Nothing that undo covers differs from before" } else { "Changed by" };
    say(DIM, &format!("{state} {} of session {}.", turns(plan), plan.session))?;
    for item in plan.items.iter().take(MAX_DIFFS) {
        let doubt = item.doubt.map(|doubt| format!("; it {doubt}")).unwrap_or_default();
        say(BOLD, &format!("{} ({}{doubt})", item.name, item.change()))?;
        match history.diff(item) {
            Ok(hunks) => write!(anstream::stdout(), "{}", draw::diff(&item.name, Some(&hunks)))?,
            Err(why) => say(DIM, &format!("  Not shown: {why}"))?,
        }
    }
    if let more @ 1.. = plan.items.len().saturating_sub(MAX_DIFFS) {
        say(DIM, &format!("and {more} more"))?;
    }
    Ok(plan.notes.iter().try_for_each(|note| say(WARNING, note))?)
}

/// What could be lost by carrying the plan out, if anything.
pub(super) fn risks(plan: &Plan) -> Option<String> {
    let doubts =
        capped(plan.items.iter().filter_map(|item| Some(format!("  {} {}", item.name, item.doubt?))));
    let overlaps = plan.overlaps.iter().map(|other| match *other == plan.session {
        true => "  The session is running a command now".to_owned(),
        false => format!("  Session {other} was at work here at the same time"),
    });
    let reasons = overlaps.chain(doubts).reduce(|all, reason| format!("{all}\n{reason}"))?;
    Some(format!("Taking back {} of session {} could lose other work:\n{reasons}", turns(plan), plan.session))
}

/// Settles the plan's doubts. False if the user would rather leave everything.
fn settle(history: &History, plan: &mut Plan) -> Result<bool> {
    let Some(heading) = risks(plan) else { return Ok(true) };
    let is_sure = plan.items.iter().all(|item| item.doubt.is_none());
    let choices = match is_sure {
        true => "Go on? y/N: ",
        false => "a put back all, k keep these and put back the rest, e choose for each, N stop: ",
    };
    let Some(answer) = repl::answer(&format!("{heading}\n{choices}"))? else {
        bail!(
            "{heading}\nNothing is changed. --keep leaves what is in doubt and puts back the rest; --force puts back all."
        );
    };
    let doubtful = plan.items.iter_mut().filter(|item| item.doubt.is_some());
    match (answer.as_str(), is_sure) {
        ("y" | "yes", true) | ("k" | "keep", false) => {}
        ("a" | "all", false) => doubtful.for_each(|item| item.wanted = true),
        ("e" | "each", false) => {
            for item in doubtful {
                write!(
                    anstream::stdout(),
                    "{}",
                    draw::diff(&item.name, Some(&history.diff(item).unwrap_or_default()))
                )?;
                let question =
                    format!("{} ({})\ny {} it, k keep it, N stop: ", item.name, item.change(), item.verb());
                item.wanted = match repl::answer(&question)?.as_deref() {
                    Some("y" | "yes") => true,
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
            say(DIM, "Nothing is changed.")?;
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
    let (turns, session) = (turns(&plan), plan.session.clone());
    let Report { done, notes, failures } = history.apply(plan, choice == Choice::Keep)?;

    let verb = match (way, failures.is_empty()) {
        (Way::Undo, true) => "Undid",
        (Way::Undo, false) => "Partly undid",
        (Way::Redo, true) => "Redid",
        (Way::Redo, false) => "Partly redid",
    };
    let line = |item: &Item| match item.ref_value() {
        Some(value) => format!("  {}d {} (it was {value})", item.verb(), item.name),
        None => format!("  {}d {}", item.verb(), item.name),
    };
    let lines = capped(done.iter().map(line));
    say(
        Style::new(),
        &format!(
            "{verb} {turns} of session {session}{}",
            if done.is_empty() { ", with nothing to put back." } else { ":" }
        ),
    )?;
    lines.iter().try_for_each(|line| say(Style::new(), line))?;
    notes.iter().chain(&capped(failures.iter().cloned())).try_for_each(|note| say(WARNING, note))?;
    if !failures.is_empty() && choice != Choice::Keep {
        say(WARNING, "Put that right and try again, or go past it with `palisade undo --keep`.")?;
    } else if way == Way::Undo {
        say(
            DIM,
            &format!(
                "What commands did to ignored files, or outside the workspace, is not covered. `{redo}` brings these files back."
            ),
        )?;
    }
    let what = if way == Way::Undo { "undid changes of yours" } else { "took back an undo of your changes" };
    let note = (!done.is_empty())
        .then(|| format!("The user {what}. Read these again before you rely on them:\n{}", lines.join("\n")));
    let left = (!notes.is_empty())
        .then(|| format!("An undo left these as later work had them:\n{}", notes.join("\n")));
    let note = note.into_iter().chain(left.clone()).reduce(|note, left| format!("{note}\n{left}"));
    Ok(Done { note, left, is_whole: failures.is_empty() })
}
