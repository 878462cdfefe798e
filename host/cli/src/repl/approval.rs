//! Asks the user whether a call may go past the fence.

use anyhow::Result;
use palisade_policy::Need;
use palisade_runtime::Answer;
use rustix::termios::{self, QueueSelector};

use super::terminal::{self, Typed, say};
use crate::draw::{self, WARNING};

/// `None` if the user interrupts. The answer is a whole line, so that no stray key gives one.
pub(super) fn ask(need: &Need) -> Result<Option<Answer>> {
    let command =
        if let Need::Command(command) | Need::Outside(command) = need { Some(command) } else { None };
    let again = if let Need::Read(_) | Need::Outside(_) = need {
        " The command then runs from its start."
    } else {
        ""
    };
    say(WARNING, &format!("  Allow {}?{again}", draw::spelled(&need.to_string())))?;
    let choices = [
        Some("y once"),
        need.can_last().then_some("a always here"),
        command.map(|_| "e edit"),
        Some("n [reason] no"),
    ];
    let prompt = format!("  {}: ", choices.into_iter().flatten().collect::<Vec<_>>().join(", "));

    let mut editor = terminal::editor()?;
    loop {
        termios::tcflush(std::io::stdin(), QueueSelector::IFlush)?;
        let Typed::Line(line) = terminal::read(&mut editor, &prompt, "")? else { return Ok(None) };
        let (word, reason) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        return Ok(Some(match (word.to_lowercase().as_str(), reason, command) {
            ("y" | "yes", "", _) => Answer::Once,
            ("a" | "always", "", _) if need.can_last() => Answer::Always,
            ("n" | "no", reason, _) => Answer::Reject(reason.trim().to_owned()),
            ("e" | "edit", "", Some(command)) => {
                match terminal::read(&mut editor, "  $ ", &draw::clean(command))? {
                    Typed::Line(edited) if !edited.trim().is_empty() => Answer::Edit(edited),
                    Typed::Line(_) | Typed::Interrupt | Typed::End => continue,
                }
            }
            _ => continue,
        }));
    }
}

/// A line that the user types, which is empty if they interrupt. `None` if there is nobody to ask.
pub(crate) fn answer(question: &str) -> Result<Option<String>> {
    if crate::input::is_piped() || !std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        return Ok(None);
    }
    let (before, question) = question.rsplit_once('\n').unwrap_or(("", question));
    say(WARNING, before)?;
    termios::tcflush(std::io::stdin(), QueueSelector::IFlush)?;
    Ok(Some(match terminal::read(&mut terminal::editor()?, question, "")? {
        Typed::Line(line) => line.trim().to_lowercase(),
        Typed::Interrupt | Typed::End => String::new(),
    }))
}

pub(crate) fn confirm(question: &str) -> Result<Option<bool>> {
    Ok(answer(&format!("{question} y/N: "))?.map(|word| word == "y" || word == "yes"))
}

/// Whether the user trusts this folder, whose config asks for these things.
pub(crate) fn ask_trust(request: &str) -> Result<bool> {
    let question =
        format!("This folder asks for more than your config allows:\n{request}\nTrust it until it changes?");
    Ok(confirm(&question)? == Some(true))
}
