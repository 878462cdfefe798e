//! `/undo`, `/rewind` and `/diff`.

use std::collections::BTreeMap;
use std::sync::Arc;

use anstyle::Style;
use anyhow::{Context, Result, bail, ensure};
use palisade_agent::{Command, Transcript};
use palisade_undo::History;
use palisade_words::t;

use super::terminal::say;
use super::{Repl, answer};
use crate::draw::{DIM, WARNING, clipped};
use crate::undo::{self, Choice, Way};

const REDO: &str = "/undo redo";
const LISTED_TURNS: usize = 30;
const MESSAGE_COLUMNS: usize = 56;

impl Repl {
    pub(super) async fn take_back(&mut self, verb: &str, rest: &str) -> Result<()> {
        let (surroundings, session) = (Arc::clone(&self.parts.surroundings), self.session.to_string());
        let history = undo::history(&self.setting, &surroundings)?;
        let last = history
            .turns()
            .iter()
            .filter(|turn| turn.session == session)
            .map(|turn| turn.number)
            .max()
            .unwrap_or(0);
        let (way, plan) = match (verb, rest.to_lowercase().as_str()) {
            ("/rewind", rest) => return self.rewind(history, rest).await,
            ("/undo", "redo") => (Way::Redo, history.plan_redo(Some(&session))?),
            (_, "") => (Way::Undo, history.plan(&session, last..=last)?),
            ("/diff", "session" | "all") => (Way::Undo, history.plan(&session, ..)?),
            ("/diff", turn) if let Ok(turn) = turn.parse::<u64>() => {
                (Way::Undo, history.plan(&session, turn..)?)
            }
            ("/diff", _) => bail!(t!("undo-diff-usage")),
            _ => bail!(t!("undo-usage")),
        };
        match plan {
            Some(plan) if verb == "/diff" => undo::show(&history, &plan)?,
            Some(plan) => {
                self.tell(undo::carry_out(history, plan, way, Choice::Ask, REDO)?.and_then(|done| done.note))
            }
            None if way == Way::Redo => say(DIM, &t!("undo-no-redo"))?,
            None if last > 0 => say(DIM, &t!("undo-unchanged-since"))?,
            None => {
                let none = match self.setting.config.undo.commands {
                    true => t!("undo-no-changes"),
                    false => t!("undo-no-changes-uncovered"),
                };
                say(
                    DIM,
                    &if history.turns().is_empty() { none } else { t!("undo-try-another", sentence = none) },
                )?;
            }
        }
        Ok(())
    }

    fn tell(&self, note: Option<String>) {
        if let Some(note) = note {
            self.agent.send(Command::Tell(note));
        }
    }

    async fn rewind(&mut self, history: History, rest: &str) -> Result<()> {
        let (project, session) = (&self.parts.surroundings.project, self.session.to_string());
        ensure!(project.session_path(&self.session).exists(), t!("repl-session-empty"));
        // Each with its message, if that is still in the conversation, and a count of its changes.
        let mut turns = BTreeMap::<u64, (Option<String>, usize)>::new();
        for (number, message) in Transcript::read(project, &self.session)?.turns {
            turns.entry(number).or_default().0 = Some(message);
        }
        for turn in history.turns().into_iter().filter(|turn| turn.session == session) {
            turns.entry(turn.number).or_default().1 = turn.changes;
        }
        ensure!(!turns.is_empty(), t!("undo-no-turn"));

        let typed = if rest.is_empty() { choose(&turns)? } else { rest.to_owned() };
        let (number, what) = typed.split_once(char::is_whitespace).unwrap_or((&typed, ""));
        if number.is_empty() {
            return Ok(say(DIM, &t!("undo-nothing-changed"))?);
        }
        let found = number.parse().ok().and_then(|number| turns.get_key_value(&number));
        let (&number, (message, _)) =
            found.with_context(|| t!("undo-unknown-turn", number = format!("{number:.20}")))?;
        let what = match what.trim() {
            "" => answer(&(t!("undo-ask-what") + " "))?.unwrap_or_default(),
            what => what.to_owned(),
        };
        let (files, conversation) = match what.as_str() {
            "f" | "files" => (true, false),
            "c" | "conversation" => (false, true),
            "b" | "both" => (true, true),
            "" => return Ok(say(DIM, &t!("undo-nothing-changed"))?),
            _ => bail!(t!("undo-say-what", number)),
        };

        let mut note = None;
        match history.plan(&session, number..)? {
            Some(plan) if files => match undo::carry_out(history, plan, Way::Undo, Choice::Ask, REDO)? {
                Some(done) if done.is_whole && conversation => {
                    say(DIM, &t!("undo-redo-files-alone"))?;
                    note = done.left;
                }
                Some(done) if done.is_whole => note = done.note,
                // The conversation stays, so that the two can still be taken back together.
                done => {
                    self.tell(done.and_then(|done| done.note));
                    return Ok(());
                }
            },
            Some(plan) if !plan.items.is_empty() => {
                let names =
                    Vec::from_iter(plan.items.iter().take(LISTED_TURNS).map(|item| item.name.as_str()))
                        .join(", ");
                note = Some(format!(
                    "The user took the conversation back, but kept later changes to files, such as: {names}"
                ));
            }
            None if files => say(DIM, &t!("undo-unchanged-since"))?,
            _ => {}
        }
        if is_inherited(&project.session_path(&self.session), number) {
            say(WARNING, &t!("undo-fork"))?;
            let kept = "The user went back to an earlier turn, but files changed before this session was forked stay changed.";
            note = Some(note.map_or(kept.to_owned(), |note| format!("{note}\n{kept}")));
        }
        let first = turns.range(number..).find(|(_, (message, _))| message.is_some());
        if let Some((&turn, _)) = first.filter(|_| conversation) {
            self.ask(Command::Rewind { turn }).await?;
            if self.ahead.text.is_empty() {
                self.offer(message.as_deref().unwrap_or_default());
            }
        }
        self.tell(note);
        Ok(())
    }
}

/// Lists the turns, and returns what the user answers.
fn choose(turns: &BTreeMap<u64, (Option<String>, usize)>) -> Result<String> {
    let earlier = turns.len().saturating_sub(LISTED_TURNS);
    if earlier > 0 {
        say(DIM, &format!("      {}", t!("undo-earlier-turns", count = earlier)))?;
    }
    for (number, (message, changes)) in turns.iter().skip(earlier) {
        let gone = t!("undo-turn-gone");
        let message = message.as_deref().map_or(&*gone, |text| text.lines().next().unwrap_or_default());
        let changes = match changes {
            0 => String::new(),
            count => format!("  [{}]", t!("undo-turn-changes", count)),
        };
        say(Style::new(), &format!("{number:>4}  {}{changes}", clipped(message, MESSAGE_COLUMNS)))?;
    }
    Ok(answer(&(t!("undo-ask-turn") + " "))?.unwrap_or_default())
}

/// Whether a turn was copied from another session. Its records are then older than their log.
fn is_inherited(log: &std::path::Path, turn: u64) -> bool {
    #[derive(serde::Deserialize)]
    struct Line {
        time: jiff::Timestamp,
        turn: u64,
    }

    let is_older = || {
        let (made, text) = (log.metadata().ok()?.created().ok()?, std::fs::read_to_string(log).ok()?);
        let first = text
            .lines()
            .filter_map(|line| serde_json::from_str::<Line>(line).ok())
            .find(|line| line.turn == turn)?;
        Some(first.time < jiff::Timestamp::try_from(made).ok()?)
    };
    is_older() == Some(true)
}
