//! Asks the user whether a call may go past the fence.

use anyhow::Result;
use palisade_policy::Need;
use palisade_runtime::Answer;
use rustix::termios::{self, QueueSelector};

use super::terminal::{self, Typed, say};
use crate::draw::{self, WARNING};

/// `None` if the user interrupts.
pub(crate) fn ask(need: &Need) -> Result<Option<Answer>> {
    let (command, again) = match need {
        Need::Review(proposals) => return super::review::ask(proposals),
        Need::Onward(cause) => return super::course::ask_onward(cause),
        Need::Command(command) | Need::Unreviewed(command) | Need::Destruction { command, .. } => {
            (Some(command), false)
        }
        Need::Outside(command) => (Some(command), true),
        _ => (None, matches!(need, Need::Read(_))),
    };
    let again = if again { " The command then runs from its start." } else { "" };
    if let Need::Announced { service, change } = need {
        // The bar keeps a connector's lines from passing for the host's.
        let lines = String::from_iter(change.lines().map(|line| format!("\n  │ {}", draw::spelled(line))));
        say(WARNING, &format!("  Allow this change to {service}?{lines}"))?;
    } else {
        say(WARNING, &format!("  Allow {}?{again}", draw::spelled(&need.to_string())))?;
    }
    let choices = [
        Some("y once"),
        need.can_last().then_some("a always here"),
        command.map(|_| "e edit"),
        Some("n [reason] no"),
    ];
    loop {
        return Ok(Some(match (choose(&Vec::from_iter(choices.into_iter().flatten()))?, command) {
            (None, _) => return Ok(None),
            (Some(('y', _)), _) => Answer::Once,
            (Some(('a', _)), _) => Answer::Always,
            (Some(('e', _)), Some(command)) => {
                match terminal::read(&mut terminal::editor()?, "  $ ", &draw::clean(command))? {
                    Typed::Line(edited) if !edited.trim().is_empty() => Answer::Edit(edited),
                    Typed::Line(_) | Typed::Interrupt | Typed::End => continue,
                }
            }
            (Some((_, reason)), _) => Answer::Reject(reason),
        }));
    }
}

/// The first letter of one of these, and after `n` or `r` some words. `None` if the user interrupts.
/// The answer is a whole line, typed after the question, so that no stray key gives one.
pub(super) fn choose(choices: &[impl AsRef<str>]) -> Result<Option<(char, String)>> {
    let choices = Vec::from_iter(choices.iter().map(AsRef::as_ref));
    let (prompt, mut editor) = (format!("  {}: ", choices.join(", ")), terminal::editor()?);
    loop {
        termios::tcflush(std::io::stdin(), QueueSelector::IFlush)?;
        let Typed::Line(line) = terminal::read(&mut editor, &prompt, "")? else { return Ok(None) };
        let (word, reason) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let letter = match word.to_lowercase().as_str() {
            "y" | "yes" => 'y',
            "a" | "always" => 'a',
            "n" | "no" => 'n',
            "e" | "edit" => 'e',
            "f" | "file" => 'f',
            "h" | "hunk" => 'h',
            "r" | "revise" => 'r',
            "" => continue,
            _ => '?',
        };
        if choices.iter().any(|choice| choice.starts_with(letter))
            && (matches!(letter, 'n' | 'r') || reason.is_empty())
        {
            return Ok(Some((letter, reason.trim().to_owned())));
        }
        editor.add_history_entry(&line)?;
        say(draw::DIM, "  That is no answer. Start with one of the letters; Up brings it back.")?;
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
