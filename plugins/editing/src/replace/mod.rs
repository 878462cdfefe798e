//! Replaces one text with another: where it is exactly, or else where it is apart from whitespace.

#[cfg(test)]
mod tests;

use std::ops::Range;

use palisade_sdk::text::counted;
use palisade_sdk::{Error, ErrorKind, Result};

use crate::{Document, closest, loose, splice};

/// A file after a replacement.
#[derive(Debug)]
pub struct Edited {
    /// All of it.
    pub bytes: Vec<u8>,
    /// Continues "Edited PATH".
    pub summary: String,
}

const ADDING: &str = "To add text, put a nearby line in `old`, and that line with the addition in `new`.";

/// Unless `all` are wanted, `old` has to be in one place.
pub fn apply(bytes: &[u8], old: &str, new: &str, all: bool) -> Result<Edited> {
    let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    if old.is_empty() {
        return Err(Error::invalid(format!("`old` is empty. {ADDING}")));
    }
    if old == new {
        return Err(Error::invalid(format!(
            "`old` and `new` are the same, so nothing was changed. `new` is what the file should say instead. {ADDING}"
        )));
    }

    let document = Document::new(bytes);
    let text = document.text();
    let exact = occurrences(text, &old, all);
    let (places, new, note) = if exact.is_empty() {
        let mut loose = loose::find(text, &old);
        if loose.len() > 1 {
            let advice = "Copy it exactly, with more of the surrounding lines.";
            return Err(ambiguous(text, &loose, "matches, apart from whitespace,", advice));
        }
        let place = loose.pop().ok_or_else(|| missing(text, &old, &new))?;
        let new = loose::reindent(&text[place.clone()], &old, &new);
        if new == text[place.clone()] {
            return Err(missing(text, &old, &new));
        }
        (vec![place], new, " `old` differed in whitespace; the file's indentation was kept.")
    } else if exact.len() > 1 && !all {
        let advice = "Add surrounding lines to pick one, or set `all` to true.";
        return Err(ambiguous(text, &exact, "occurs", advice));
    } else {
        (exact, new, "")
    };

    let splices = splice::between(&text[places[0].clone()], &new);
    let everywhere = places.iter().flat_map(|place| splices.iter().map(|splice| splice.shifted(place.start)));
    let line = line_at(text, places[0].start);
    let summary = match places.len() {
        1 => format!("at line {line}.{note}"),
        count => format!("in {}, from line {line}.", counted(count as u64, "place")),
    };
    Ok(Edited { bytes: document.spliced(everywhere)?, summary })
}

/// Where `old` is. Unless all are to be replaced, overlapping occurrences count too, as a match
/// that could start in two places is not unique.
fn occurrences(text: &str, old: &str, all: bool) -> Vec<Range<usize>> {
    let mut starts: Vec<usize> = text.match_indices(old).map(|(start, _)| start).collect();
    if let (&[only], false) = (starts.as_slice(), all) {
        starts.extend(text.rfind(old).filter(|&last| last != only));
    }
    starts.into_iter().map(|start| start..start + old.len()).collect()
}

fn missing(text: &str, old: &str, new: &str) -> Error {
    let numbered = |line: &str| {
        line.trim_start().split_once('\t').is_some_and(|(number, _)| number.parse::<u64>().is_ok())
    };
    let hint = if old.lines().all(numbered) {
        " Leave out the line numbers and the tab after them."
    } else if !new.trim().is_empty() && text.matches(new).count() == 1 {
        " `new` is there already: this edit may have been made."
    } else {
        ""
    };
    let message =
        format!("`old` is not in the file, so nothing was changed.{hint} {}", closest::show(text, old));
    Error::new(ErrorKind::NotFound, message)
}

fn ambiguous(text: &str, places: &[Range<usize>], verb: &str, advice: &str) -> Error {
    const LISTED: usize = 10;
    let lines = places.iter().take(LISTED).map(|place| line_at(text, place.start).to_string());
    let lines = lines.collect::<Vec<_>>().join(", ");
    let more = if places.len() > LISTED { ", ..." } else { "" };
    let message = format!("`old` {verb} in {} places (lines {lines}{more}). {advice}", places.len());
    Error::new(ErrorKind::Conflict, message)
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}
