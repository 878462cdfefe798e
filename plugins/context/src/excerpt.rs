//! Chooses the lines of a symbol that are worth their tokens.

use std::ops::Range;

use palisade_lookup::one_line;
use palisade_sdk::code::Symbol;

use crate::question::Question;

const LINE_CHARACTERS: usize = 160;
/// The fewest that are shown around a line that matters.
const WINDOW: usize = 5;

/// A Python docstring's lines. They have a question's words more often than the code, and would crowd it out.
fn docstring(lines: &[&str], head: usize) -> Option<Range<usize>> {
    const QUOTES: &str = "\"\"\"";
    let open = (head..lines.len()).find(|&at| lines[at].trim_end().ends_with(':'))? + 1;
    let text = lines.get(open)?.trim_start().trim_start_matches('r').strip_prefix(QUOTES)?;
    let close = (open + 1..lines.len()).find(|&at| lines[at].contains(QUOTES))?;
    (!text.contains(QUOTES)).then_some(open..close + 1)
}

/// Runs of lines, each line after its number and a tab as `read` has it, and `…` where some are left out.
pub(crate) fn of(symbol: &Symbol, text: &str, question: &Question<'_>, most: usize) -> String {
    let first = symbol.first_line.max(1) as usize;
    let lines = Vec::from_iter(text.lines().take(symbol.last_line as usize).skip(first - 1));
    let mut shown = vec![lines.len() <= most; lines.len()];
    if lines.len() > most {
        let mut weights = Vec::from_iter(lines.iter().map(|line| question.weight(line)));
        let head = (symbol.line as usize).saturating_sub(first).min(lines.len() - 1);
        let prose = docstring(&lines, head).unwrap_or_default();
        weights[prose.clone()].fill(0);
        for (order, line) in question.lines_of(&symbol.path).into_iter().enumerate() {
            if let Some(weight) = (line as usize).checked_sub(first).and_then(|at| weights.get_mut(at)) {
                *weight += 1000 - order.min(500);
            }
        }
        (shown[head], weights[head]) = (true, 0);
        let (size, mut left) = (WINDOW.max(most / 3).min(most - 1), most - 1);
        while left >= size {
            // The middle counts most, so that the line that matters has others on both sides.
            let worth = |start: &usize| {
                (0..size).map(|at| weights[start + at] * (size + at.min(size - 1 - at))).sum::<usize>()
            };
            let best = (0..=lines.len() - size).rev().max_by_key(worth).filter(|start| worth(start) > 0);
            let Some(start) = best else { break };
            shown[start..start + size].fill(true);
            weights[start..start + size].fill(0);
            left -= size;
        }
        // What is left goes to its start, with one line of a docstring.
        let prose = prose.start + 1..prose.end;
        let rest = shown
            .iter_mut()
            .enumerate()
            .skip(head)
            .filter(|(at, is_shown)| !**is_shown && !prose.contains(at));
        rest.take(left).for_each(|(_, is_shown)| *is_shown = true);
    }
    let mut excerpt = String::new();
    for (at, line) in lines.iter().enumerate() {
        if shown[at] && !line.trim().is_empty() {
            excerpt += &format!("{}\t{}\n", first + at, one_line(line, LINE_CHARACTERS));
        } else if !shown[at] && at > 0 && shown[at - 1] {
            excerpt += "…\n";
        }
    }
    excerpt
}
