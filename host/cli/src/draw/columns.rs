//! Lines text up by the columns that it takes. `{:<8}` and `{:.8}` count characters, of which one
//! can take two columns or none.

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

/// Prose in one row or more, of at most so many columns unless a word is longer.
pub(crate) fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let rows = Wrapper::default().feed(&format!("{text}\n"), columns);
    rows.lines().map(|row| row.trim_end_matches(' ').to_owned()).collect()
}
