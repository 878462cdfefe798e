//! Makes untrusted text safe to print.

use anstream::adapter::StripStr;
use unicode_width::UnicodeWidthChar;

/// No script puts more on one letter.
const MARKS: usize = 4;

/// Strips escape sequences from text that arrives in pieces.
#[derive(Default)]
pub(super) struct Cleaner(StripStr);

impl Cleaner {
    pub(super) fn feed(&mut self, text: &str) -> String {
        let mut clean = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            let content = line.trim_end_matches('\n');
            clean.extend(self.0.strip_next(content).flat_map(str::chars).filter(|&c| !is_hidden(c)));
            if content.len() < line.len() {
                clean.push('\n');
                // A sequence that never ends must not swallow the lines after it.
                self.0 = StripStr::new();
            }
        }
        clean
    }
}

/// Control characters, and those that reverse the text around them.
fn is_hidden(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Without escape sequences and control characters.
pub(crate) fn clean(text: &str) -> String {
    Cleaner::default().feed(text)
}

/// With them spelled out, for commands and diffs, where nothing may go unseen.
pub(crate) fn spelled(text: &str) -> String {
    text.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// So many characters, and the accents that follow the last of them.
pub(super) fn start(text: &str, characters: usize) -> &str {
    let end = text.char_indices().nth(characters).map_or(text.len(), |(end, _)| end);
    let marks = text[end..].chars().take(MARKS).take_while(|c| c.width() == Some(0));
    &text[..end + marks.map(char::len_utf8).sum::<usize>()]
}

/// The same, and a mark if there were more.
pub(super) fn shortened(text: &str, characters: usize) -> String {
    let start = start(text, characters);
    format!("{start}{}", if start.len() < text.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_go_and_the_text_around_them_stays() {
        assert_eq!(clean("a\x1b[2Jb\x1b]52;c;x\x07c\r\x08\u{9b}\u{202e}é\x1b]0;open\nnext"), "abcé\nnext");
        assert_eq!(spelled("rm\x1b[8m\r"), r"rm\u{1b}[8m\r");
    }

    #[test]
    fn a_letter_that_is_kept_keeps_its_tone_mark() {
        assert_eq!([1, 3, 9].map(|characters| shortened("ọ̀rọ̀ mi", characters)), ["ọ̀…", "ọ̀r…", "ọ̀rọ̀ mi"]);
    }

    #[test]
    fn no_control_character_gets_through_however_the_text_is_split() {
        let pieces = ["\x1b", "[", "]", "31", "m", "\x07", "\n", "\r", "é", "\u{9b}", "\\", "P", "🦀"];
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..2000 {
            let parts: Vec<_> = (0..10).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let mut cleaner = Cleaner::default();
            let shown: String = parts.iter().map(|part| cleaner.feed(part)).collect();
            assert!(!shown.contains(is_hidden), "{parts:?}");
            assert_eq!(shown.matches('\n').count(), parts.concat().matches('\n').count());
        }
    }
}
