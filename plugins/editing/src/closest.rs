//! Explains a miss by showing the lines that are most like what the model looked for.

use std::collections::VecDeque;
use std::fmt::Write;

const COMPARED_LINES: usize = 8;
const SHOWN_LINES: usize = 20;
const SHOWN_BYTES: usize = 400;

/// A sentence that shows the lines of `text` that are most like `old`, or says that none are.
pub fn show(text: &str, old: &str) -> String {
    let wanted: Vec<&str> = old.trim().lines().collect();
    match best_start(text, &wanted) {
        Some(start) => {
            let mut message = "The closest lines are:\n".to_owned();
            let shown = (wanted.len() + 2).min(SHOWN_LINES);
            for (index, line) in text.lines().enumerate().skip(start.saturating_sub(1)).take(shown) {
                let _ =
                    writeln!(message, "{}\t{}", index + 1, &line[..line.floor_char_boundary(SHOWN_BYTES)]);
            }
            message + unseen(text.lines().skip(start).take(wanted.len()), old)
        }
        None => "No line is like it; read the file again.".to_owned() + unseen(text.lines(), old),
    }
}

/// How lines that look like `old` can still differ from it.
fn unseen<'a>(lines: impl Iterator<Item = &'a str> + Clone, old: &str) -> &'static str {
    // Combining accents, the voicing marks of kana, and the parts of Hangul syllables.
    let is_apart = |c| matches!(c, '\u{300}'..='\u{36f}' | '\u{3099}'..='\u{309a}' | '\u{1100}'..='\u{11ff}');
    let has = |test: &dyn Fn(char) -> bool| {
        [lines.clone().any(|line| line.chars().any(test)), old.chars().any(test)]
    };
    match (has(&|c| c == '\r'), has(&is_apart)) {
        ([true, false], _) => " [The file has a carriage return with no line feed. Write it as \\r.]",
        (_, [true, false]) if !old.is_ascii() => {
            " [The file stores accents apart from their letters (NFD). Copy them so, or leave those letters out.]"
        }
        (_, [false, true]) => {
            " [Your text stores accents apart from their letters (NFD), and the file does not.]"
        }
        _ => "",
    }
}

/// Where the lines are most like `wanted`, if anywhere at all.
fn best_start(text: &str, wanted: &[&str]) -> Option<usize> {
    let wanted: Vec<Pairs> = wanted.iter().take(COMPARED_LINES).map(|line| Pairs::of(line)).collect();
    // A file can have millions of lines, so only those that are being compared are held.
    let mut lines = text.lines().map(Pairs::of);
    let mut window = VecDeque::from_iter(lines.by_ref().take(wanted.len()));
    let scores = std::iter::from_fn(|| {
        let score: u32 = wanted.iter().zip(&window).map(|(a, b)| a.likeness(b)).sum();
        window.pop_front()?;
        window.extend(lines.next());
        Some(score)
    });
    // The first of equals wins.
    let best = scores.enumerate().min_by_key(|&(_, score)| std::cmp::Reverse(score));
    best.filter(|&(_, score)| score >= 25).map(|(start, _)| start)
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
