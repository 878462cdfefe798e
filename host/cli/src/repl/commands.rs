//! The one table of commands, for `/help` and for completion.
//!
//! A row is a usage, which is the same in every language, and what it does. In a usage, words in
//! lower case complete as they are, and `FILE`, `PATH` and `SESSION` complete to such things.

use std::collections::BTreeSet;

use palisade_words::t;

use crate::draw::{self, clipped, padded};
use crate::wiring::Setting;
use crate::workflow::bundled;

const USAGE_COLUMNS: usize = 18;
const SKILL_COLUMNS: usize = 32;
const SUMMARY_COLUMNS: usize = 240;
/// What other agents call a command, and ours.
const SYNONYMS: [(&str, &str); 14] = [
    ("/clear", "/new"),
    ("/redo", "/undo redo"),
    ("/permissions", "/profile"),
    ("/approvals", "/profile"),
    ("/add-dir", "/folder"),
    ("/vim", "/keymap vi"),
    ("/cost", "/model"),
    ("/usage", "/model"),
    ("/status", "/model"),
    ("/doctor", "!palisade doctor"),
    ("/config", "!palisade config get"),
    ("/mcp", "!palisade mcp list"),
    ("/plugin", "!palisade plugin list"),
    ("/plugins", "!palisade plugin list"),
];
/// The share of their letters that a slip and its command have in common.
const LIKENESS: f32 = 0.7;

/// What can follow a slash.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Verb {
    /// With its slash.
    pub(super) name: String,
    pub(super) arguments: String,
    pub(super) about: String,
}

impl Verb {
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.arguments.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty())
    }
}

fn rows() -> Vec<(&'static str, String)> {
    vec![
        ("/mode [agent|ask|plan]", t!("help-mode")),
        ("/ask [QUESTION]", t!("help-ask")),
        ("/plan [TASK]", t!("help-plan")),
        ("/goal [COMMAND|off]", t!("help-goal")),
        ("/verify [COMMAND|off]", t!("help-verify")),
        ("/diff [session]", t!("help-diff")),
        ("/undo [redo]", t!("help-undo")),
        ("/rewind [TURN]", t!("help-rewind")),
        ("/agents", t!("help-agents")),
        ("/model [NAME]", t!("help-model")),
        ("/new", t!("help-new")),
        ("/sessions", t!("help-sessions")),
        ("/resume SESSION", t!("help-resume")),
        ("/rename NAME", t!("help-rename")),
        ("/fork [NAME]", t!("help-fork")),
        ("/export FILE", t!("help-export")),
        ("/compact", t!("help-compact")),
        ("/context", t!("help-context")),
        ("/index", t!("help-index")),
        ("/image FILE", t!("help-image")),
        ("/voice [FILE]", t!("help-voice")),
        ("/review [RANGE|FILE]", t!("help-review")),
        ("/review [mode|off|each|set]", t!("help-review-mode")),
        ("/folder [remove] [PATH]", t!("help-folder")),
        ("/jobs [stop] [NAME]", t!("help-jobs")),
        ("/tasks [all|add|done|remove] [WORDS]", t!("help-tasks")),
        ("/queue [add|show|cancel|continue|apply|approve|deny] [ID]", t!("help-queue")),
        ("/inbox [all|clear] [NUMBER]", t!("help-inbox")),
        ("/memory [search|show|add|update|remove|sync] [WORDS]", t!("help-memory")),
        ("/read [fresh|clear] [ADDRESS]", t!("help-read")),
        ("/ticket [KEY]", t!("help-ticket")),
        ("/profile [restricted|standard|trusted]", t!("help-profile")),
        ("/rules", t!("help-rules")),
        ("/init [WISHES]", t!("help-init")),
        ("/SKILL [WORDS]", t!("help-skill")),
        ("/skills", t!("help-skills")),
        ("/editor [WORDS]", t!("help-editor")),
        ("/keymap [emacs|vi]", t!("help-keymap")),
        ("/language [CODE]", t!("help-language")),
        ("/help", t!("help-help")),
        ("/exit, /quit", t!("help-exit")),
        ("@FILE[:10-40]", t!("help-attach")),
        ("!COMMAND", t!("help-bang")),
        ("Tab", t!("help-tab")),
        ("Alt-Enter", t!("help-new-line")),
        ("Up, Ctrl-R", t!("help-recall")),
        ("Enter, Tab", t!("help-steer")),
        ("Ctrl-C, Esc", t!("help-stop")),
    ]
}

/// Palisade's own.
pub(super) fn verbs() -> impl Iterator<Item = Verb> {
    let forms = rows()
        .into_iter()
        .flat_map(|(usage, about)| usage.split(", ").map(move |form| (form, about.clone())));
    forms.filter_map(|(form, about)| {
        let (name, arguments) = form.split_once(' ').unwrap_or((form, ""));
        let is_literal = name.strip_prefix('/')?.starts_with(char::is_lowercase);
        is_literal.then(|| Verb { name: name.to_owned(), arguments: arguments.to_owned(), about })
    })
}

/// The command that a word which is none most likely stands for.
pub(super) fn meant<'a>(word: &str, names: &'a [String]) -> Option<&'a str> {
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let synonym = SYNONYMS.iter().find(|(theirs, _)| *theirs == word).map(|(_, ours)| *ours);
    synonym
        .or_else(|| names.iter().copied().find(|name| name.starts_with(word)))
        .or_else(|| similar::get_close_matches(word, &names, 1, LIKENESS).pop())
}

/// The table, folded to a window's width.
pub(super) fn help(columns: usize) -> String {
    let mut lines = Vec::new();
    for (mut usage, about) in rows() {
        if draw::width(usage) + 2 > USAGE_COLUMNS {
            lines.push(std::mem::take(&mut usage).to_owned());
        }
        for row in draw::wrapped(&about, columns.saturating_sub(USAGE_COLUMNS + 1).max(2)) {
            lines.push(padded(std::mem::take(&mut usage), USAGE_COLUMNS) + &row);
        }
    }
    lines.join("\n")
}

/// A usage that is wider than its column has a line of its own.
fn skill_entry(usage: &str, about: &str, columns: usize) -> String {
    let below = format!("\n{}", padded("", SKILL_COLUMNS + 1));
    let about = draw::wrapped(about, columns.saturating_sub(SKILL_COLUMNS + 2).max(2)).join(&below);
    if draw::width(usage) > SKILL_COLUMNS {
        return format!("{usage}{below}{about}");
    }
    format!("{} {about}", padded(usage, SKILL_COLUMNS))
}

/// `/skills`: a line for each that is a command.
pub(super) fn skills(setting: &Setting) -> String {
    let line = |(name, hint, summary): (String, String, String)| {
        // What follows the first sentence is for the model, on when to use the skill.
        let sentence = summary.split_inclusive(". ").next().unwrap_or_default().trim_end();
        let about =
            bundled::translated(&summary).unwrap_or_else(|| clipped(sentence, SUMMARY_COLUMNS).to_owned());
        skill_entry(&format!("{name} {hint}"), &about, draw::size().0)
    };
    Vec::from_iter(setting.skills.verbs().map(line).collect::<BTreeSet<_>>()).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_a_start_or_another_agents_word_leads_to_the_command() {
        let skills = ["/comment", "/commit-message"].map(str::to_owned);
        let names = Vec::from_iter(verbs().map(|verb| verb.name).chain(skills));
        assert_eq!(
            ["/reveiw", "/commit", "/clear", "/changelog"].map(|word| meant(word, &names)),
            [Some("/review"), Some("/commit-message"), Some("/new"), None]
        );
        assert_eq!(meant("/doctor", &names), Some("!palisade doctor"));
    }

    #[test]
    fn what_a_skill_does_starts_in_one_column_however_long_its_usage_is() {
        for usage in ["/release LEVEL", "/docs readme|api|architecture|components"] {
            let entry = skill_entry(usage, "Write it.", 80);
            assert!(entry.starts_with(usage), "{entry}");
            assert_eq!(entry.lines().last().unwrap().find("Write it."), Some(SKILL_COLUMNS + 1));
        }
    }

    #[test]
    fn the_help_fits_each_window_in_each_language_and_loses_no_letter() {
        let letters = |text: &str| text.replace([' ', '\n'], "");
        for language in palisade_words::Language::all() {
            let whole = String::from_iter(
                language.speak(rows).into_iter().map(|(usage, about)| usage.to_owned() + &about),
            );
            for columns in [60, 80, 120] {
                let help = language.speak(|| help(columns));
                assert!(help.lines().all(|line| draw::width(line) < columns), "{help}");
                assert_eq!(letters(&help), letters(&whole));
            }
        }
    }
}
