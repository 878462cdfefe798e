//! Asks the user whether a call may go past the fence.

use anyhow::{Result, anyhow};
use palisade_platform::terminal::discard_input;
use palisade_policy::Need;
use palisade_runtime::Answer;
use palisade_words::t;

use super::terminal::{self, Typed, say};
use crate::draw::{self, WARNING};
use crate::language::{means_no, means_yes, narrowed};
use crate::status::refusal;

/// A comma before the last choice, a colon after it, and a letter.
const ANSWER_COLUMNS: usize = 6;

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
    let question = match need {
        Need::Announced { service, change } => {
            // The bar keeps a connector's lines from passing for the host's.
            let lines =
                String::from_iter(change.lines().map(|line| format!("\n  │ {}", draw::spelled(line))));
            t!("ask-allow-change", service) + &lines
        }
        _ if again => t!("ask-allow-and-rerun", need = draw::spelled(&draw::worded(need))),
        _ => t!("ask-allow", need = draw::spelled(&draw::worded(need))),
    };
    say(WARNING, &format!("  {question}"))?;
    let choices = [
        Some(format!("y {}", t!("ask-once"))),
        need.can_last().then(|| format!("a {}", t!("ask-always"))),
        command.map(|_| format!("e {}", t!("ask-edit"))),
        Some(format!("n {}", t!("ask-reject"))),
    ];
    let choices = Vec::from_iter(choices.into_iter().flatten());
    loop {
        return Ok(Some(match (choose(&choices)?, command) {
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
    let (prompt, mut editor) = (prompt(&offered(&choices, draw::columns())), terminal::editor()?);
    loop {
        discard_input()?;
        let Typed::Line(line) = terminal::read(&mut editor, &prompt, "")? else { return Ok(None) };
        let (word, reason) = line.trim().split_once([' ', '\u{3000}']).unwrap_or((line.trim(), ""));
        if word.is_empty() {
            continue;
        }
        let letter = letter(word);
        if choices.iter().any(|choice| choice.starts_with(letter))
            && (matches!(letter, 'n' | 'r') || reason.is_empty())
        {
            return Ok(Some((letter, reason.trim().to_owned())));
        }
        editor.add_history_entry(&line)?;
        say(draw::DIM, &format!("  {}", t!("ask-no-answer")))?;
    }
}

/// On one row if they fit, and else cut between choices. The last row leaves room for the answer.
fn offered(choices: &[&str], columns: usize) -> String {
    let mut rows: Vec<String> = Vec::new();
    for choice in choices {
        match rows.last_mut() {
            Some(row) if draw::width(row) + draw::width(choice) + ANSWER_COLUMNS <= columns => {
                *row += &format!(", {choice}");
            }
            _ => rows.push(format!("  {choice}")),
        }
    }
    rows.join(",\n")
}

/// The letter that a word answers with. A language adds only its words for yes and no, so it
/// gives no key a wider meaning.
fn letter(word: &str) -> char {
    match narrowed(word).to_lowercase().as_str() {
        "a" | "always" => 'a',
        "e" | "edit" => 'e',
        "f" | "file" => 'f',
        "h" | "hunk" => 'h',
        "r" | "revise" => 'r',
        word if means_no(word) => 'n',
        word if means_yes(word) => 'y',
        _ => '?',
    }
}

/// With what stands between a question and the cursor.
pub(super) fn prompt(question: &str) -> String {
    t!("ask-prompt", question) + " "
}

/// A line that the user types, which is empty if they interrupt. `None` if there is nobody to ask.
pub(crate) fn answer(question: &str) -> Result<Option<String>> {
    if !crate::input::is_attended() {
        return Ok(None);
    }
    let (before, question) = question.rsplit_once('\n').unwrap_or(("", question));
    say(WARNING, before)?;
    discard_input()?;
    Ok(Some(match terminal::read(&mut terminal::editor()?, question, "")? {
        Typed::Line(line) => narrowed(&line).trim().to_lowercase(),
        Typed::Interrupt | Typed::End => String::new(),
    }))
}

pub(crate) fn confirm(question: &str) -> Result<Option<bool>> {
    Ok(answer(&prompt(&format!("{question} y/N")))?.map(|word| means_yes(&word)))
}

/// Fails unless the user agrees, now or by `--yes`.
pub(crate) fn agree(question: &str, yes: bool) -> Result<()> {
    match if yes { Some(true) } else { confirm(question)? } {
        Some(true) => Ok(()),
        Some(false) => Err(refusal(anyhow!("you said no, so nothing has changed"))),
        None => Err(refusal(anyhow!("there is nobody to ask, so nothing has changed; --yes agrees"))),
    }
}

/// Whether the user trusts this folder, whose config asks for these things.
pub(crate) fn ask_trust(request: &str) -> Result<bool> {
    let question = format!("{}\n{request}\n{}", t!("ask-folder-wants"), t!("ask-trust"));
    Ok(confirm(&question)? == Some(true))
}

#[test]
fn choices_that_overflow_are_cut_between_them() {
    let choices = ["y 今回のみ", "a ここでは常に許可", "n いいえ"];
    assert_eq!(offered(&choices, 79), "  y 今回のみ, a ここでは常に許可, n いいえ");
    assert_eq!(offered(&choices, 40), "  y 今回のみ, a ここでは常に許可,\n  n いいえ");
}

#[test]
fn every_key_means_in_each_language_what_it_does_in_english() {
    use palisade_words::Language;

    let keys = Vec::from_iter(('a'..='z').map(String::from).chain(["yes", "no", "always"].map(String::from)));
    let letters = || String::from_iter(keys.iter().map(|key| letter(key)));
    let english = letters();
    assert_eq!(english, "a???ef?h?????n???r??????y?yna");
    for language in Language::all() {
        language.speak(|| {
            assert_eq!(letters(), english, "{language:?}");
            assert_eq!(["ｙ", "Ｎ", "ＹＥＳ", "ａ", "あ"].map(letter), ['y', 'n', 'y', 'a', '?']);
            assert!(t!("ask-yes-words").split(' ').all(|word| letter(word) == 'y'), "{language:?}");
            assert!(t!("ask-no-words").split(' ').all(|word| letter(word) == 'n'), "{language:?}");
        });
    }
}
