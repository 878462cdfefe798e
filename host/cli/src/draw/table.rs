//! Lines up a Markdown table, which takes all of its rows.

use anstyle::Style;

use super::columns::{flush_right, padded, wrapped};
use super::markdown::inline;
use super::rows::{Wrapper, width};
use super::{BOLD, DIM, clean, styled};

const MAX_COLUMNS: usize = 32;
/// No column is squeezed below this.
const NARROWEST: usize = 8;
const GAP: &str = "  ";

/// `None` if the lines are no table, or the window cannot hold it.
pub(super) fn table(text: &str, columns: usize) -> Option<String> {
    let text = clean(text);
    let mut rows = Vec::from_iter(text.lines().map(cells));
    let is_rule = |cell: &String| cell.contains('-') && cell.chars().all(|c| "-:".contains(c));
    let rule = (rows.len() > 1).then(|| rows.remove(1)).filter(|rule| rule.iter().all(is_rule))?;
    if rule.len() > MAX_COLUMNS || rows.iter().any(|row| row.len() != rule.len()) {
        return None;
    }
    for (index, row) in rows.iter_mut().enumerate() {
        row.iter_mut().for_each(|cell| *cell = inline(cell, if index == 0 { BOLD } else { Style::new() }).0);
    }
    let widest =
        |column: usize, measure: fn(&str) -> usize| rows.iter().map(|row| measure(&row[column])).max();
    let mut widths = Vec::from_iter((0..rule.len()).filter_map(|column| widest(column, width)));
    let least = Vec::from_iter((0..rule.len()).filter_map(|column| widest(column, longest_word)));
    widths.iter_mut().for_each(|width| *width = columns.min(*width));
    while widths.iter().sum::<usize>() + GAP.len() * (rule.len() - 1) > columns {
        let yielding =
            widths.iter_mut().zip(&least).filter(|(width, least)| **width > NARROWEST.max(**least));
        *yielding.map(|(width, _)| width).max()? -= 1;
    }
    let line = styled(DIM, &Vec::from_iter(widths.iter().map(|width| "─".repeat(*width))).join(GAP)) + "\n";
    let mut drawn = rows.iter().map(|row| row_of(row, &widths, &rule));
    Some(drawn.next()? + &line + &String::from_iter(drawn))
}

/// The widest piece that cannot be wrapped.
fn longest_word(cell: &str) -> usize {
    wrapped(&clean(cell), 1).iter().map(|piece| width(piece)).max().unwrap_or(0)
}

fn cells(line: &str) -> Vec<String> {
    // No cleaned text has a NUL.
    let line = line.trim().replace("\\|", "\0");
    let line = line.strip_prefix('|').unwrap_or(&line);
    line.strip_suffix('|').unwrap_or(line).split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}

fn row_of(cells: &[String], widths: &[usize], rule: &[String]) -> String {
    let wrap = |(cell, width): (&String, &usize)| Wrapper::unmarked().feed(&format!("{cell}\n"), *width);
    let cells = Vec::from_iter(cells.iter().zip(widths).map(wrap));
    let (mut cells, mut out) =
        (Vec::from_iter(cells.iter().map(|cell| cell.lines().peekable())), String::new());
    while cells.iter_mut().any(|cell| cell.peek().is_some()) {
        let aligned = cells.iter_mut().zip(widths).zip(rule).map(|((cell, room), rule)| {
            let text = cell.next().unwrap_or_default();
            if rule.ends_with(':') && !rule.starts_with(':') {
                flush_right(text, *room)
            } else {
                padded(text, *room)
            }
        });
        out += Vec::from_iter(aligned).join(GAP).trim_end();
        out.push('\n');
    }
    out
}

#[test]
fn a_table_is_lined_up_and_its_widest_column_wraps_in_a_narrow_window() {
    let text =
        "| Name | Why | n |\n|---|:-:|--:|\n| `a\\|b` | one two three four | 1 |\n| 日本 | **x** | 20 |\n";
    let drawn = |text, columns| table(text, columns).map(|rows| clean(&rows));
    assert_eq!(
        drawn(text, 80).unwrap(),
        "Name  Why                  n\n────  ──────────────────  ──\na|b   one two three four   1\n日本  x                   20\n"
    );
    assert_eq!(
        drawn(text, 20).unwrap(),
        "Name  Why          n\n────  ──────────  ──\na|b   one two      1\n      three four\n日本  x           20\n"
    );
    assert_eq!(
        [drawn(text, 12), drawn("| a |\n| b |\n", 80), drawn("|a|\n|-|\n|b|c|", 80)],
        [None, None, None]
    );
}

#[test]
fn the_last_column_starts_in_one_place_whatever_the_script_and_the_window() {
    let pieces =
        ["語", "。", "「", "」", "ー", "ọ̀rọ̀ ", "configuration", " ", "🦀", "⚠\u{fe0f}", "⭐\u{fe0f}"];
    let (mut random, mut tables) = (fastrand::Rng::with_seed(14), 0);
    for _ in 0..1000 {
        let mut cell = || String::from_iter((0..12).map(|_| pieces[random.usize(..pieces.len())]));
        let text = format!("| {} | # |\n|-|-|\n| {} | # |\n", cell(), cell());
        let columns = random.usize(12..60);
        let Some(drawn) = table(&text, columns).map(|rows| clean(&rows)) else { continue };
        let starts = Vec::from_iter(drawn.lines().filter_map(|row| Some(width(row.split_once('#')?.0))));
        assert!(starts.len() == 2 && starts[0] == starts[1], "{drawn}");
        assert!(drawn.lines().all(|row| width(row) <= columns), "{columns}:\n{drawn}");
        tables += 1;
    }
    assert!(tables > 300, "{tables}");
}
