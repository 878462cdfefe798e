//! Matches whole lines whatever their whitespace, and fits the replacement to the file's own.

use std::ops::Range;

use similar::DiffTag;

use crate::splice;

/// Every run of whole lines in `text` that has the words of `old`, line by line. Blank lines
/// around `old` are ignored. A range ends before its last line's ending, unless `old` has one.
pub fn find(text: &str, old: &str) -> Vec<Range<usize>> {
    let (_, wanted, blank_after) = core(old);
    if wanted.is_empty() {
        return Vec::new();
    }
    let same = |a: &str, b: &str| a.split_whitespace().eq(b.split_whitespace());
    let from = |start: usize| {
        let (mut lines, mut end) = (text[start..].split_inclusive('\n'), start);
        for wanted in &wanted {
            end += lines.next().filter(|line| same(line, wanted))?.len();
        }
        Some(start..end - usize::from(blank_after == 0 && text[..end].ends_with('\n')))
    };
    [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).filter_map(from).collect()
}

/// How many blank lines come first, the lines after them, and how many blank ones come last.
fn core(text: &str) -> (usize, Vec<&str>, usize) {
    let lines: Vec<&str> = text.split('\n').collect();
    let before = lines.iter().take_while(|line| line.trim().is_empty()).count();
    let after = lines[before..].iter().rev().take_while(|line| line.trim().is_empty()).count();
    (before, lines[before..lines.len() - after].to_vec(), after)
}

/// What should replace `found`, given that the model took it for `old` and wants `new`. Lines
/// that it left alone stay as they are in the file; the others get the file's indentation.
pub fn reindent(found: &str, old: &str, new: &str) -> String {
    let (before, old, after) = core(old);
    let actual: Vec<&str> = found.split('\n').take(old.len()).collect();
    let mut new: Vec<&str> = if new.is_empty() { Vec::new() } else { new.split('\n').collect() };
    // The blank lines that were ignored around `old` are ignored around `new` too.
    let blank = |line: &&&str| line.trim().is_empty();
    new.drain(..new.iter().take(before).take_while(blank).count());
    new.truncate(new.len() - new.iter().rev().take(after).take_while(blank).count());

    let mut lines = Vec::new();
    for change in splice::compare(&old, &new) {
        if change.tag() == DiffTag::Equal {
            lines.extend(actual[change.old_range()].iter().map(|&line| line.to_owned()));
            continue;
        }
        for (step, line) in new[change.new_range()].iter().enumerate() {
            lines.push(fit(line, change.old_range().start + step, &old, &actual));
        }
    }
    let ending = if found.ends_with('\n') && !lines.is_empty() { "\n" } else { "" };
    lines.join("\n") + ending
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// Indents `line` as the file indents the line of `old` that is most like it: nearest in depth,
/// then nearest to `position`.
pub fn fit(line: &str, position: usize, old: &[&str], actual: &[&str]) -> String {
    let depth = |line: &str| indentation(line).chars().count();
    let written = (0..old.len()).filter(|&index| !old[index].trim().is_empty());
    let model = written
        .clone()
        .min_by_key(|&index| (depth(old[index]).abs_diff(depth(line)), index.abs_diff(position)));
    let Some(model) = model.filter(|_| !line.trim().is_empty()) else { return String::new() };

    // One level may be four spaces for the model and a tab in the file. Any two lines at different
    // depths give the ratio; with only one depth, tabs against spaces count as one to four.
    let span = |lines: &[&str]| {
        let depths = written.clone().map(|index| depth(lines[index]));
        depths.clone().max().unwrap_or(0) - depths.min().unwrap_or(0)
    };
    let pad = actual.iter().find_map(|line| indentation(line).chars().next());
    let pad = pad.or(indentation(line).chars().next()).unwrap_or(' ');
    let (theirs, ours) = match (span(old), span(actual), line.starts_with('\t'), pad == '\t') {
        (theirs @ 1.., ours @ 1.., _, _) if theirs % ours == 0 || ours % theirs == 0 => (theirs, ours),
        (_, _, false, true) => (4, 1),
        (_, _, true, false) => (1, 4),
        _ => (1, 1),
    };
    let base = indentation(actual[model]);
    let change = (depth(line).abs_diff(depth(old[model])) * ours).div_ceil(theirs);
    let indent: String = if depth(line) >= depth(old[model]) {
        base.chars().chain(std::iter::repeat_n(pad, change)).collect()
    } else {
        base.chars().take(depth(base).saturating_sub(change)).collect()
    };
    indent + line.trim_start()
}
