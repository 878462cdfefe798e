//! Keeps long text out of the line that is edited. The editor cannot redraw more than a window.

use palisade_words::t;

use crate::{draw, input};

const MAX_LINES: usize = 12;
const MAX_BYTES: usize = 1000;
const OPENING: &str = "[";
/// A paste is kept up to here, which is enough for its message to be refused.
pub(super) const KEPT_BYTES: usize = 2 * input::MAX_PROMPT_BYTES;

/// Each long text, after the label that stands for it.
#[derive(Default)]
pub(super) struct Pastes(Vec<(String, String)>);

fn is_long(text: &str) -> bool {
    text.len() > MAX_BYTES || text.lines().count() > MAX_LINES
}

/// With one kind of line ending, and nothing that a terminal would obey.
pub(super) fn cleaned(text: &str) -> String {
    draw::clean(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

impl Pastes {
    /// What goes into the line for a paste.
    pub(super) fn paste(&mut self, text: &str) -> String {
        let text = cleaned(text);
        if is_long(&text) { self.label(text) } else { text }
    }

    /// The line for a whole message. Its first line stays, for the user to know it by.
    pub(super) fn fold(&mut self, text: &str) -> String {
        match text.split_once('\n') {
            _ if !is_long(text) => text.to_owned(),
            Some((first, rest)) if !is_long(first) => format!("{first}\n{}", self.label(rest.to_owned())),
            // The editor copes with one long line, such as a paragraph that was typed.
            None if text.len() <= 2 * MAX_BYTES => text.to_owned(),
            _ => self.label(text.to_owned()),
        }
    }

    fn label(&mut self, text: String) -> String {
        if let Some((label, _)) = self.0.iter().find(|(_, known)| *known == text) {
            return label.clone();
        }
        let size = match text.lines().count() {
            1 => t!("repl-paste-characters", count = text.chars().count()),
            lines => t!("repl-paste-lines", count = lines),
        };
        let label = format!("{OPENING}{}: {size}]", t!("repl-paste-name", number = self.0.len() + 1));
        self.0.push((label.clone(), text));
        label
    }

    /// The message that a line stands for.
    pub(super) fn unfold(&self, line: &str) -> String {
        let (mut message, mut rest) = (String::new(), line);
        while let Some(at) = rest.find(OPENING) {
            let known = self.0.iter().find(|(label, _)| rest[at..].starts_with(label));
            let (label, text) = known.map_or((OPENING, OPENING), |(label, text)| (label, text));
            message.extend([&rest[..at], text]);
            rest = &rest[at + label.len()..];
        }
        message + rest
    }

    /// Fails if part of a label is left, as its text would be dropped unnoticed.
    pub(super) fn check(&self, line: &str) -> anyhow::Result<()> {
        let is_broken = |label: &str| {
            label.split_inclusive(':').next().is_some_and(|it| line.contains(it)) && !line.contains(label)
        };
        match self.0.iter().find(|(label, _)| is_broken(label)) {
            Some((label, _)) => {
                anyhow::bail!(t!("repl-paste-broken", label))
            }
            None => Ok(()),
        }
    }

    /// The length of the label that this text ends with, as it is erased whole.
    pub(super) fn label_ending(&self, text: &str) -> Option<usize> {
        self.0.iter().find(|(label, _)| text.ends_with(label)).map(|(label, _)| label.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_folded_is_short_and_unfolds_to_itself() {
        let pieces = ["\n", "\n", "é", "[text ", "]", &"x".repeat(300)];
        let (mut random, mut pastes) = (fastrand::Rng::with_seed(3), Pastes::default());
        for _ in 0..300 {
            let text: String =
                (0..random.usize(..60)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            for line in [pastes.fold(&text), pastes.paste(&text)] {
                assert!(line.len() <= 2 * MAX_BYTES && line.lines().count() <= MAX_LINES);
                assert_eq!(pastes.unfold(&line), text);
            }
        }
    }
}
