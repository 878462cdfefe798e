//! Explains a miss by showing the lines that are most like what the model looked for.

use std::fmt::Write;

use palisade_sdk::{Error, ErrorKind};

const COMPARED_LINES: usize = 8;
const SHOWN_LINES: usize = 20;
const SHOWN_BYTES: usize = 400;

pub(crate) fn explain(text: &str, old: &str, new: &str) -> Error {
    let mut message = "`old` is not in the file, so nothing was changed.".to_owned();
    let numbered = |line: &str| {
        line.trim_start().split_once('\t').is_some_and(|(number, _)| number.parse::<u64>().is_ok())
    };
    if old.lines().all(numbered) {
        message.push_str(" Leave out the line numbers and the tab after them.");
    } else if !new.trim().is_empty() && text.matches(new).count() == 1 {
        message.push_str(" `new` is there already: this edit may have been made.");
    }

    let lines: Vec<&str> = text.lines().collect();
    let wanted: Vec<&str> = old.trim().lines().collect();
    match best_start(&lines, &wanted) {
        Some(start) => {
            message.push_str(" The closest lines are:\n");
            let shown = (wanted.len() + 2).min(SHOWN_LINES);
            for (index, line) in lines.iter().enumerate().skip(start.saturating_sub(1)).take(shown) {
                let _ =
                    writeln!(message, "{}\t{}", index + 1, &line[..line.floor_char_boundary(SHOWN_BYTES)]);
            }
        }
        None => message.push_str(" No line is like it; read the file again."),
    }
    Error::new(ErrorKind::NotFound, message)
}

/// Where the lines are most like `wanted`, if anywhere at all.
fn best_start(lines: &[&str], wanted: &[&str]) -> Option<usize> {
    let lines: Vec<Pairs> = lines.iter().map(|line| Pairs::of(line)).collect();
    let wanted: Vec<Pairs> = wanted.iter().take(COMPARED_LINES).map(|line| Pairs::of(line)).collect();
    let score = |start: usize| wanted.iter().zip(&lines[start..]).map(|(a, b)| a.likeness(b)).sum::<u32>();
    // Reversed, so that the first of equals wins.
    (0..lines.len()).rev().max_by_key(|&start| score(start)).filter(|&start| score(start) >= 25)
}

/// The pairs of adjacent bytes in a line, hashed into 256 bits. Unlike an edit distance, comparing
/// two takes constant time, so the largest file is scanned within a call's limits.
struct Pairs([u64; 4]);

impl Pairs {
    fn of(line: &str) -> Self {
        let mut bits = [0; 4];
        for pair in line.trim().as_bytes().windows(2).take(120) {
            let hash = pair[0].to_ascii_lowercase().wrapping_mul(31) ^ pair[1].to_ascii_lowercase();
            bits[usize::from(hash >> 6)] |= 1 << (hash & 63);
        }
        Self(bits)
    }

    /// The Dice coefficient, from 0 to 100.
    fn likeness(&self, other: &Self) -> u32 {
        let words = || self.0.iter().zip(&other.0);
        let shared: u32 = words().map(|(a, b)| (a & b).count_ones()).sum();
        let total: u32 = words().map(|(a, b)| a.count_ones() + b.count_ones()).sum();
        200 * shared / total.max(1)
    }
}
