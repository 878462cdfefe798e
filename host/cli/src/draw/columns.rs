//! Lines text up by the columns that it takes. `{:<8}` and `{:.8}` count characters, of which one
//! can take two columns or none.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::rows::{Wrapper, width};

/// With spaces after it, up to so many columns.
pub(crate) fn padded(text: &str, columns: usize) -> String {
    format!("{text}{}", gap(text, columns))
}

/// With spaces before it, up to so many columns.
pub(super) fn flush_right(text: &str, columns: usize) -> String {
    gap(text, columns) + text
}

fn gap(text: &str, columns: usize) -> String {
    " ".repeat(columns.saturating_sub(width(text)))
}

/// As much of a text as fits so many columns, with no mark.
pub(crate) fn clipped(text: &str, columns: usize) -> &str {
    let mut used = 0;
    let overflows = |c: char| {
        used += c.width().unwrap_or(1);
        used > columns
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

/// The end of a text, in at most so many columns, with a mark if there was more.
pub(crate) fn ending(text: &str, columns: usize) -> String {
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(1);
        used < columns
    };
    let kept: usize = text.chars().rev().take_while(fits).map(char::len_utf8).sum();
    if text.width() <= columns { text.to_owned() } else { format!("…{}", &text[text.len() - kept..]) }
}

/// Prose in one row or more, of at most so many columns unless a word is longer.
pub(crate) fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let rows = Wrapper::default().feed(&format!("{text}\n"), columns);
    rows.lines().map(|row| row.trim_end_matches(' ').to_owned()).collect()
}
