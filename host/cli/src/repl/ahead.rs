//! The line that is typed during a turn, and the messages that wait for it to end.

use std::collections::VecDeque;
use std::time::Instant;

use unicode_width::UnicodeWidthChar;

use super::keys::Key;
use super::meanwhile::is_command;
use super::paste::Pastes;

pub(super) const PROMPT: &str = "» ";

/// Long pastes are folded in all of it.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Ahead {
    /// The line up to the cursor. The next prompt starts with it.
    pub(super) text: String,
    /// The rest of the line.
    pub(super) after: String,
    /// Each was ended with Enter or Tab, and is sent when its time comes.
    pub(super) queued: VecDeque<String>,
    /// Commands that were taken out of the queue, which the user has yet to be told.
    pub(super) unrun: Vec<String>,
    pub(super) last_key: Option<Instant>,
}

impl Ahead {
    pub(super) fn line(&self) -> String {
        format!("{}{}", self.text, self.after)
    }

    pub(super) fn take_line(&mut self) -> String {
        std::mem::take(&mut self.text) + &std::mem::take(&mut self.after)
    }

    /// These, all that is queued and the line, as one draft.
    pub(super) fn unsent(&self, earlier: &[String]) -> String {
        let line = self.line();
        let all = earlier.iter().chain(&self.queued).chain([&line]).filter(|text| !text.is_empty());
        let mut all = Vec::from_iter(all.cloned());
        part_commands(&mut all);
        all.join("\n")
    }

    /// Puts these, and then all that is queued, before what is in the line. Nothing is then sent unasked.
    pub(super) fn give_back(&mut self, earlier: impl IntoIterator<Item = String>) {
        let mut all = Vec::from_iter(earlier.into_iter().chain(self.queued.drain(..)));
        if !self.text.is_empty() || !self.after.is_empty() {
            all.push(std::mem::take(&mut self.text));
        }
        self.unrun.extend(part_commands(&mut all));
        self.text = all.join("\n");
    }

    pub(super) fn edit(&mut self, key: Key, pastes: &mut Pastes) {
        let Self { text, after, .. } = self;
        // An accent that is a character of its own goes with its letter.
        let has_width = |c: char| c.width() != Some(0);
        let previous = match pastes.label_ending(text) {
            Some(length) => text.len() - length,
            None => text.rfind(has_width).unwrap_or(0),
        };
        let next =
            after.char_indices().skip(1).find(|&(_, c)| has_width(c)).map_or(after.len(), |(at, _)| at);
        let word_start = text.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len();
        let word_end =
            after.len() - after.trim_start().trim_start_matches(|c: char| !c.is_whitespace()).len();
        match key {
            Key::Character(character) => text.push(character),
            Key::Paste(pasted) => *text += &pastes.paste(&pasted),
            Key::NewLine => text.push('\n'),
            Key::Left => after.insert_str(0, &text.split_off(previous)),
            Key::WordLeft => after.insert_str(0, &text.split_off(word_start)),
            Key::Home => after.insert_str(0, &text.split_off(0)),
            Key::Right => text.extend(after.drain(..next)),
            Key::WordRight => text.extend(after.drain(..word_end)),
            Key::End => *text += &std::mem::take(after),
            Key::Backspace => text.truncate(previous),
            Key::EraseWord => text.truncate(word_start),
            Key::EraseToStart => text.clear(),
            Key::Delete => after.replace_range(..next, ""),
            Key::EraseToEnd => after.clear(),
            Key::Enter | Key::Tab | Key::BackTab | Key::Escape | Key::Up => {}
        }
    }

    /// As much of the text before the cursor as fits one row.
    pub(super) fn row(&self, columns: usize) -> String {
        format!("{PROMPT}{}", crate::draw::ending(&flattened(&self.text), columns.saturating_sub(2)))
    }
}

/// Takes the commands out of lines that are to be joined, as the next line would become a part of each.
fn part_commands(lines: &mut Vec<String>) -> Vec<String> {
    let is_joined = lines.len() > 1;
    lines.extract_if(.., |line| is_joined && is_command(line)).collect()
}

/// On one row.
pub(super) fn flattened(text: &str) -> String {
    text.replace('\n', "↵").replace('\t', " ")
}

#[cfg(test)]
mod tests {
    use unicode_width::UnicodeWidthStr;

    use super::super::keys::Decoder;
    use super::*;

    fn typed(keys: &str) -> Ahead {
        let mut ahead = Ahead::default();
        for key in Decoder::default().feed(keys.as_bytes()) {
            ahead.edit(key, &mut Pastes::default());
        }
        ahead
    }

    #[test]
    fn the_usual_keys_edit_the_line() {
        assert_eq!(
            typed("one two\x17thre\u{301}\x7fee\x01\x1b[3~O\x1bf,\x05\x1b\rend").line(),
            "One, three\nend"
        );
        assert_eq!(typed("one two three\x1bb\x0b\x1b[D\x15").line(), " ");
    }

    #[test]
    fn the_row_fits_whatever_is_typed() {
        let pieces =
            ["word ", "文字", "e\u{301}", "\x1b\r", "\x1b[D", "\x1b[C", "\x1bb", "\x1bf", "\x7f", "\x04"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..1000 {
            let keys: String = (0..40).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let columns = random.usize(10..60);
            let row = typed(&keys).row(columns);
            assert!(row.width() <= columns && !row.contains('\n'), "{keys:?}");
        }
    }
}
