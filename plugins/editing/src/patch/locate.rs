//! Finds the one place in a file that a hunk means. Its lines decide; its numbers and anchors only
//! choose among the places that have those lines.

use palisade_sdk::{Error, ErrorKind, Result};

use super::parse::{Hunk, Sign};
use crate::closest;

const LISTED: usize = 10;

/// From the strictest on.
const COMPARISONS: [fn(&str, &str) -> bool; 3] = [
    |a, b| a == b,
    |a, b| a.trim_end() == b.trim_end(),
    |a, b| a.split_whitespace().eq(b.split_whitespace()),
];

/// The index of its first line. The hunk before it ended at `previous`. An error continues "Hunk 2 of PATH".
pub(crate) fn locate(text: &str, lines: &[&str], hunk: &Hunk<'_>, previous: usize) -> Result<usize> {
    let old = hunk.without(Sign::Added);
    // A program's diff can have thousands of hunks, and is right about each, so they need no search.
    if let Some(stated) = hunk.offset.filter(|&at| lines.get(at..).is_some_and(|rest| rest.starts_with(&old)))
    {
        return Ok(stated);
    }
    let anchor = anchor(lines, &hunk.anchors);
    if old.is_empty() {
        let ends = (hunk.at_end || lines.is_empty()).then_some(lines.len());
        let place = ends.or(anchor.map(|at| at + 1));
        return place.ok_or_else(|| Error::invalid("does not say where its lines go. Add lines of context."));
    }

    let mut places = places(lines, &old);
    if places.is_empty() {
        let new = hunk.without(Sign::Removed);
        let made = !new.is_empty() && self::places(lines, &new).len() == 1;
        let hint = if made { " Its new lines are there: it may have been applied." } else { "" };
        let message = format!("does not match the file.{hint} {}", closest::show(text, &old.join("\n")));
        return Err(Error::new(ErrorKind::NotFound, message));
    }
    if let Some(stated) = hunk.offset.filter(|offset| places.contains(offset)) {
        return Ok(stated);
    }
    // After numbers, the line is only a diff program's guess at a heading.
    if let Some(anchor) =
        anchor.filter(|&anchor| hunk.offset.is_none() && places.iter().all(|at| at + old.len() <= anchor))
    {
        let message =
            format!("matches only before its `@@` line, which is line {}. Read the file again.", anchor + 1);
        return Err(Error::new(ErrorKind::NotFound, message));
    }

    let mut prefer = |test: &dyn Fn(usize) -> bool| {
        if places.iter().any(|&at| test(at)) {
            places.retain(|&at| test(at));
        }
    };
    prefer(&|at| hunk.at_end && at + old.len() == lines.len());
    if let Some(anchor) = anchor {
        let end = block_end(lines, anchor);
        prefer(&|at| at + old.len() > anchor);
        prefer(&|at| at < end.max(anchor + 2));
    }
    prefer(&|at| at >= previous);
    if let [only] = places[..] {
        return Ok(only);
    }
    let listed = Vec::from_iter(places.iter().take(LISTED).map(|at| (at + 1).to_string())).join(", ");
    let more = if places.len() > LISTED { ", ..." } else { "" };
    let message = format!("matches in {} places (lines {listed}{more}). Add lines of context.", places.len());
    Err(Error::new(ErrorKind::Conflict, message))
}

fn places(lines: &[&str], wanted: &[&str]) -> Vec<usize> {
    let by = |same: fn(&str, &str) -> bool| {
        let windows = lines.windows(wanted.len()).enumerate();
        let matching = windows.filter(|(_, window)| window.iter().zip(wanted).all(|(a, b)| same(a, b)));
        Vec::from_iter(matching.map(|(at, _)| at))
    };
    COMPARISONS.into_iter().map(by).find(|places| !places.is_empty()).unwrap_or_default()
}

/// The line that the last anchor names, if there is no doubt of it. Each is looked for under the one before.
fn anchor(lines: &[&str], anchors: &[&str]) -> Option<usize> {
    let (mut within, mut found) = (0..lines.len(), None);
    for anchor in anchors {
        let with =
            |test: &dyn Fn(&str) -> bool| Vec::from_iter(within.clone().filter(|&at| test(lines[at].trim())));
        let whole = with(&|line| line == *anchor);
        let [at] = (if whole.is_empty() { with(&|line| line.contains(anchor)) } else { whole })[..] else {
            return None;
        };
        (within, found) = (at + 1..block_end(lines, at), Some(at));
    }
    found
}

/// Where the lines that are indented under this one end.
fn block_end(lines: &[&str], head: usize) -> usize {
    let depth = |line: &str| line.len() - line.trim_start().len();
    // A brace on a line of its own, or the end of a long list of parameters, goes on with the head.
    let ends = |line: &str| {
        depth(line) <= depth(lines[head]) && line.trim_start().starts_with(|c| !matches!(c, '{' | ')'))
    };
    (head + 1..lines.len()).find(|&at| ends(lines[at])).unwrap_or(lines.len())
}
