//! The part of a buffer that goes to a model, less its secrets.

use std::ops::Range;

use crate::document::with_plain_breaks;

/// Scrubbed beyond each end, so that a secret there is seen whole.
const MARGIN: usize = 16 << 10;

/// A span and its surroundings, with `\n` for line breaks.
pub(crate) struct Excerpt {
    pub(crate) before: String,
    pub(crate) inside: String,
    pub(crate) after: String,
}

/// At most so many bytes at the end, from the start of a line if there is one.
pub(crate) fn tail(text: &str, bytes: usize) -> &str {
    let (lost, kept) = text.split_at(text.ceil_char_boundary(text.len().saturating_sub(bytes)));
    let lines = kept.split_once('\n').filter(|(_, lines)| !lost.is_empty() && lines.len() > bytes / 2);
    lines.map_or(kept, |(_, lines)| lines)
}

/// The same at the start.
pub(crate) fn head(text: &str, bytes: usize) -> &str {
    let (kept, lost) = text.split_at(text.floor_char_boundary(bytes));
    kept.rfind('\n').filter(|&end| !lost.is_empty() && end > bytes / 2).map_or(kept, |end| &kept[..=end])
}

impl Excerpt {
    /// With so many bytes before and after. `None` if the span starts or ends within a secret.
    pub(crate) fn of(
        text: &str,
        span: Range<usize>,
        (back, ahead): (usize, usize),
        scrub: impl Fn(&str) -> String,
    ) -> Option<Self> {
        let (before, after) =
            (tail(&text[..span.start], back + MARGIN), head(&text[span.end..], ahead + MARGIN));
        let parts = [before, &text[span], after].map(with_plain_breaks);
        let whole = parts.concat();
        let scrubbed = scrub(&whole);
        let parts = if scrubbed == whole { parts } else { parts.map(|part| scrub(&part)) };
        let is_sound = parts.concat() == scrubbed;
        let [before, inside, after] = parts;
        is_sound.then(|| Self {
            before: tail(&before, back).into(),
            inside,
            after: head(&after, ahead).into(),
        })
    }
}

#[test]
fn no_part_of_a_secret_is_left_wherever_the_cursor_and_the_ends_fall() {
    let text = "é(SECRET)é\r\n(SECRET)";
    for (cursor, _) in text.char_indices() {
        for bytes in 0..30 {
            let found = Excerpt::of(text, cursor..cursor, (bytes, bytes), |text| text.replace("SECRET", "-"));
            let (before, after) = text.split_at(cursor);
            let is_within = before.ends_with(char::is_uppercase) && after.starts_with(char::is_uppercase);
            assert_eq!(found.is_none(), is_within);
            assert!(found.is_none_or(|it| !(it.before + &it.after).contains(char::is_uppercase)));
        }
    }
}
