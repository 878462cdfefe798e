//! Makes a file's new bytes from its old ones and its hunks.

use std::ops::Range;

use palisade_sdk::{Error, Result, text};

use super::locate::locate;
use super::parse::{Hunk, Sign, shown};
use crate::splice::{self, Splice};
use crate::{Document, loose};

/// Neighbouring lines that one hunk replaces.
struct Run {
    hunk: usize,
    lines: Range<usize>,
    text: String,
}

/// The content of a new file.
pub fn created(path: &str, hunks: &[Hunk<'_>]) -> Result<Vec<u8>> {
    let mut content = String::new();
    for &(sign, line) in hunks.iter().flat_map(|hunk| &hunk.lines) {
        if sign != Sign::Added && !line.is_empty() {
            return Err(Error::invalid(format!(
                "{path} is new, so each of its lines starts with `+`: {line:.200}"
            )));
        }
        content.extend([line, "\n"]);
    }
    if hunks.last().is_some_and(|hunk| hunk.unended[1]) {
        content.pop();
    }
    Ok(content.into_bytes())
}

/// A file's bytes after its hunks. `path` is for errors.
pub fn updated(path: &str, bytes: &[u8], hunks: &[Hunk<'_>]) -> Result<Vec<u8>> {
    if text::is_binary(bytes) {
        return Err(Error::invalid(format!("{path} is binary, not text.")));
    }
    // Every line ends while the hunks are applied, so that the last is like any other.
    let ended = with_last_newline(bytes.to_vec(), true)?;
    let document = Document::new(&ended);
    let (text, was_unended) = (document.text(), ended.len() > bytes.len());
    if was_unended && text.strip_suffix('\n') != Some(Document::new(bytes).text()) {
        return Err(Error::invalid(format!(
            "{path} ends in a lone carriage return or half a character. Use edit."
        )));
    }
    // Growing it would take twice the room, and a file can have millions.
    let mut lines = Vec::with_capacity(text.matches('\n').count());
    lines.extend(text.split_terminator('\n'));

    let (mut runs, mut previous, mut unended) = (Vec::<Run>::new(), 0, was_unended);
    for (index, hunk) in hunks.iter().enumerate() {
        let start = locate(text, &lines, hunk, previous).map_err(|error| Error {
            message: format!("Hunk {} of {path} {}", index + 1, error.message),
            ..error
        })?;
        let (own, end) = runs_of(hunk, index + 1, start, &lines);
        if end == lines.len() && hunk.unended[0] != hunk.unended[1] {
            unended = hunk.unended[1];
        }
        // The next one's context can overlap this one's.
        previous = own.last().map_or(start + 1, |run| run.lines.end);
        for run in own {
            let at = runs.partition_point(|other| {
                (other.lines.start, other.lines.end) <= (run.lines.start, run.lines.end)
            });
            runs.insert(at, run);
        }
    }
    if let Some([one, other]) = runs
        .array_windows()
        .find(|[one, other]| one.lines.end > other.lines.start || one.lines == other.lines)
    {
        let line = other.lines.start + 1;
        return Err(Error::invalid(format!(
            "Hunks {} and {} of {path} both change line {line}.",
            one.hunk, other.hunk
        )));
    }

    let (mut line, mut offset) = (0, 0);
    let mut seek = |to: usize| {
        offset +=
            lines[std::mem::replace(&mut line, to)..to].iter().map(|line| line.len() + 1).sum::<usize>();
        offset
    };
    let splices = runs.iter().flat_map(|run| {
        let (start, end) = (seek(run.lines.start), seek(run.lines.end));
        splice::between(&text[start..end], &run.text).into_iter().map(move |splice| splice.shifted(start))
    });
    let spliced = document.spliced(splices);
    let spliced =
        spliced.map_err(|error| Error { message: format!("{path}: {}", error.message), ..error })?;
    with_last_newline(spliced, !unended)
}

/// What a hunk that starts at this line replaces, and where it ends.
fn runs_of(hunk: &Hunk<'_>, number: usize, start: usize, lines: &[&str]) -> (Vec<Run>, usize) {
    let old = hunk.without(Sign::Added);
    let actual = &lines[start..start + old.len()];
    let misindented = old.iter().zip(actual).any(|(old, actual)| old.trim_end() != actual.trim_end());
    let (mut runs, mut at) = (Vec::new(), start);
    for group in hunk.lines.chunk_by(|one, other| (one.0 == Sign::Kept) == (other.0 == Sign::Kept)) {
        let (from, mut text) = (at, String::new());
        at += group.iter().filter(|(sign, _)| *sign != Sign::Added).count();
        for (step, &(_, line)) in group.iter().filter(|(sign, _)| *sign == Sign::Added).enumerate() {
            match shown(line) {
                line if misindented => text += &loose::fit(line, from - start + step, &old, actual),
                line => text += line,
            }
            text.push('\n');
        }
        if group[0].0 != Sign::Kept {
            runs.push(Run { hunk: number, lines: from..at, text });
        }
    }
    (runs, at)
}

fn with_last_newline(bytes: Vec<u8>, wanted: bool) -> Result<Vec<u8>> {
    let document = Document::new(&bytes);
    let end = document.text().len();
    let splice = match (document.text().ends_with('\n'), wanted) {
        (false, true) if end > 0 => Splice { range: end..end, text: "\n" },
        (true, false) => Splice { range: end - 1..end, text: "" },
        _ => return Ok(bytes),
    };
    document.spliced([splice].into_iter())
}
