//! Measures styled text in columns, and cuts or wraps it to a window's width.

use unicode_width::UnicodeWidthChar;

use super::breaks::can_break;

const RESET: &str = "\x1b[0m";
const TAB: &str = "    ";

/// A style's sequence, or one character.
fn atoms(mut text: &str) -> impl Iterator<Item = (&str, Option<char>)> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let end =
            if first == '\x1b' { text.find('m').map_or(text.len(), |m| m + 1) } else { first.len_utf8() };
        let (atom, rest) = text.split_at(end);
        text = rest;
        Some((atom, (first != '\x1b').then_some(first)))
    })
}

/// Measures characters in their order.
#[derive(Default)]
struct Ruler {
    last: char,
}

impl Ruler {
    /// Where terminals differ, the most that any takes.
    fn columns(&mut self, c: char) -> usize {
        match (std::mem::replace(&mut self.last, c), c) {
            (_, '\t') => TAB.len(),
            // It makes the sign before it an emoji, which takes two.
            (sign, '\u{fe0f}') => usize::from(sign.width() == Some(1)),
            _ => c.width().unwrap_or(0),
        }
    }
}

pub(crate) fn width(text: &str) -> usize {
    let mut ruler = Ruler::default();
    atoms(text).filter_map(|(_, c)| Some(ruler.columns(c?))).sum()
}

/// The first line, in at most so many columns, with a mark if there was more.
pub(crate) fn fitted(text: &str, columns: usize) -> String {
    let (mut row, mut used, mut marked) = (String::new(), 0, 0);
    let mut ruler = Ruler::default();
    for (atom, c) in atoms(text) {
        used += c.map_or(0, |c| ruler.columns(c));
        if used > columns || c == Some('\n') {
            row.truncate(marked);
            let reset = if row.contains('\x1b') { RESET } else { "" };
            return row + if columns > 0 { "…" } else { "" } + reset;
        }
        row += if c == Some('\t') { TAB } else { atom };
        marked = if used < columns { row.len() } else { marked };
    }
    row
}

/// Plain text in rows of at most so many columns, cut anywhere, as a terminal would.
pub(super) fn folded(text: &str, columns: usize) -> Vec<String> {
    let (mut rows, mut row, mut used) = (Vec::new(), String::new(), 0);
    let mut ruler = Ruler::default();
    for c in text.chars() {
        let taken = ruler.columns(c);
        if c == '\n' || used > 0 && used + taken > columns {
            rows.push(std::mem::take(&mut row));
            used = 0;
        }
        row.extend((c != '\n').then_some(c));
        used += taken;
    }
    rows.push(row);
    rows
}

/// Wraps styled prose between words while it streams. A word longer than a row, such as an address,
/// stays whole for the terminal to wrap, so that it can be copied.
#[derive(Default)]
pub(super) struct Wrapper {
    /// The row that has not ended.
    pub(super) row: String,
    used: usize,
    /// The sequences in force.
    style: String,
    /// The last place where the row can end: its byte, its column and the style there.
    place: Option<(usize, usize, String)>,
    /// What the line's further rows start with, once it has any.
    indent: Option<String>,
    has_word: bool,
    ruler: Ruler,
}

impl Wrapper {
    /// For text that starts with no list's mark, and so can end a row after its first sign or number.
    pub(super) fn unmarked() -> Self {
        Self { has_word: true, ..Self::default() }
    }

    /// Returns the rows that have ended.
    pub(super) fn feed(&mut self, text: &str, columns: usize) -> String {
        let mut out = String::new();
        for (atom, c) in atoms(text) {
            match c {
                None if atom == RESET => self.style.clear(),
                None => self.style += atom,
                Some('\n') => {
                    if self.indent.is_none() || self.used > self.indent.as_deref().map_or(0, width) {
                        out += &self.row;
                        out.push('\n');
                    }
                    *self = Self::default();
                    continue;
                }
                Some(c) if !self.place_character(c, columns, &mut out) => continue,
                Some(_) => {}
            }
            self.row += if c == Some('\t') { TAB } else { atom };
            if c == Some(' ') && self.has_word {
                self.mark();
            }
        }
        out
    }

    fn mark(&mut self) {
        self.place = Some((self.row.len(), self.used, self.style.clone()));
    }

    /// Returns whether it is shown, which a space at the edge is not.
    fn place_character(&mut self, c: char, columns: usize, out: &mut String) -> bool {
        let (before, taken) = (self.ruler.last, self.ruler.columns(c));
        let overflows = self.used + taken > columns;
        if c == ' ' && overflows || self.has_word && can_break(before, c) {
            self.mark();
        }
        if let Some((byte, column, style)) = self.place.take_if(|_| overflows) {
            let indent = self.indent.get_or_insert_with(|| hanging(&super::clean(&self.row), columns));
            *out += &format!("{}{}\n", &self.row[..byte], if style.is_empty() { "" } else { RESET });
            self.row = format!("{indent}{style}{}", &self.row[byte..]);
            (self.used, self.has_word) = (width(indent) + self.used - column, self.used > column);
        }
        if c == ' ' && overflows {
            return false;
        }
        self.used += taken;
        self.has_word |= c.is_alphabetic() || taken == 2 || self.indent.is_some();
        true
    }
}

/// What lines up a line's further rows with its text.
fn hanging(first: &str, columns: usize) -> String {
    let text = first.trim_start_matches(' ');
    let mark = match text.split_once(' ').map_or("", |(mark, _)| mark) {
        "│" => "│ ".to_owned(),
        "•" => "  ".to_owned(),
        mark if mark.strip_suffix('.').is_some_and(|number| number.parse::<u16>().is_ok()) => {
            " ".repeat(mark.len() + 1)
        }
        _ => String::new(),
    };
    Some(format!("{}{mark}", &first[..first.len() - text.len()]))
        .filter(|all| width(all) < columns / 2)
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::{BOLD, clean, styled};

    #[test]
    fn prose_wraps_between_words_under_its_own_start() {
        let text = format!(
            "• one {} four\n12. 日本語の文章です and http://example.com/long x\n",
            styled(BOLD, "two three")
        );
        let wrapped = Wrapper::default().feed(&text, 12);
        assert_eq!(
            clean(&wrapped),
            "• one two \n  three four\n12. 日本語の\n    文章です\n    and \n    http://example.com/long\n    x\n"
        );
        assert!(wrapped.contains(&format!("{RESET}\n  {BOLD}three")), "{wrapped:?}");
    }

    #[test]
    fn no_row_starts_with_closing_punctuation_or_a_mark_nor_ends_with_an_opening_one() {
        let wrapped = |text: &str, columns| Wrapper::default().feed(&format!("{text}\n"), columns);
        assert_eq!(wrapped("这是测试。然后（再）试", 8), "这是测\n试。然后\n（再）试\n");
        assert_eq!(wrapped("新しいサーバーを使ってcargoを", 8), "新しい\nサーバー\nを使って\ncargoを\n");
        assert_eq!(wrapped("🦀🦀👍🏽🦀", 6), "🦀🦀\n👍🏽🦀\n");
        let text = "設定は「ちょっと」（例：サーバー）変わる。ọ̀rọ̀ àṣẹ、か\u{3099}！";
        for columns in 2..40 {
            for row in wrapped(text, columns).lines().skip(1) {
                assert!(!row.starts_with([
                    '。', '、', '」', '）', '：', '！', 'ー', 'ょ', 'っ', '\u{300}', '\u{3099}'
                ]));
                assert!(!row.ends_with(['「', '（']), "{columns}: {row}");
            }
        }
    }

    #[test]
    fn marks_take_no_column_and_an_emoji_takes_two() {
        assert_eq!(["ọ̀rọ̀", "日本ｙ", "⚠\u{fe0f}", "⭐\u{fe0f}", "🦀"].map(width), [3, 6, 2, 2, 2]);
    }

    #[test]
    fn a_row_is_cut_by_columns_and_never_inside_a_character() {
        assert_eq!(
            ["日本語", "日本", "a\nb", "e\u{301}tés"].map(|text| fitted(text, 4)),
            ["日…", "日本", "a…", "e\u{301}tés"]
        );
        assert_eq!(folded("ab日本\nc", 3), ["ab", "日", "本", "c"]);
    }

    #[test]
    fn at_any_width_no_letter_is_lost_and_only_a_long_word_passes_the_edge() {
        let bold = styled(BOLD, "b b");
        let (pieces, mut random) =
            (["ab ", "é ", " ", "語", "\n", "• ", "│ ", "🦀 ", &bold, "\t "], fastrand::Rng::with_seed(12));
        for _ in 0..3000 {
            let text = String::from_iter((0..30).map(|_| pieces[random.usize(..pieces.len())])) + "\n";
            let (columns, mut wrapper) = (random.usize(..40), Wrapper::default());
            let wrapped = String::from_iter(atoms(&text).map(|(atom, _)| wrapper.feed(atom, columns)));
            let letters = |text: &str| clean(text).replace(|c: char| !c.is_alphabetic(), "");
            assert_eq!(letters(&wrapped), letters(&text));
            for row in wrapped.lines().filter(|row| width(row) > columns) {
                let words = clean(row).split(' ').filter(|word| word.contains(char::is_alphabetic)).count();
                assert!(words <= 1, "{columns}: {row:?}");
            }
            assert!(width(&fitted(&text, columns)) <= columns);
        }
    }
}
