//! Fits a model's text between what is on both sides of the cursor.

use crate::Suggestion;
use crate::document::with_plain_breaks;
use crate::excerpt::head;

const MAX_BYTES: usize = 8 << 10;
/// A line of this many bytes does not come twice by chance.
const TELLING: usize = 8;

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn fitted(Suggestion { text, is_cut, .. }: &Suggestion, before: &str, after: &str) -> String {
    let text = with_plain_breaks(head(text, MAX_BYTES));
    let text = text.split(|c: char| c.is_control() && c != '\n' && c != '\t').next().unwrap_or_default();
    let whole_lines = text.rsplit_once('\n').filter(|(lines, _)| *is_cut && !lines.trim().is_empty());
    let text = without_echo(whole_lines.map_or(text, |(lines, _)| lines), before);
    let text = without_overlap(text, after);
    // At the end of a line, a last line break would only leave a blank line.
    if after.is_empty() || after.starts_with('\n') { text.trim_end() } else { text }.to_owned()
}

/// Chat models start the cursor's line again.
fn without_echo<'a>(text: &'a str, before: &str) -> &'a str {
    let line = last_line(before).trim_start();
    let rest = text.trim_start_matches([' ', '\t']).strip_prefix(line);
    rest.filter(|_| line.len() > 2 && line.contains(is_word)).unwrap_or(text)
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

/// Ends where it runs into what follows the cursor.
fn without_overlap<'a>(text: &'a str, after: &str) -> &'a str {
    let (gap, ahead) = after.split_at(after.len() - after.trim_start().len());
    let next_line = ahead.lines().next().unwrap_or_default();
    let joins = |left: &str, right: &str| left.ends_with(is_word) && right.starts_with(is_word);
    let repeats = |&(kept, rest): &(&str, &str)| {
        let is_last = ahead.strip_prefix(rest.trim_end()).is_some_and(|more| !joins(rest, more));
        let runs_on = next_line.len() >= TELLING && rest.lines().next() == Some(next_line);
        !rest.starts_with(char::is_whitespace)
            && (is_last || runs_on)
            && !joins(kept, rest)
            // What is on a later line is repeated only at its own indentation.
            && (!gap.contains('\n') || kept.contains('\n') && last_line(kept) == last_line(gap))
            && (unmatched(kept).0 == 0 || unmatched(rest).1 == 0)
    };
    match text.char_indices().map(|(at, _)| text.split_at(at)).find(repeats) {
        Some((kept, _)) if gap.contains('\n') => kept.trim_end(),
        Some((kept, _)) => kept.strip_suffix(gap).unwrap_or(kept),
        None => text,
    }
}

/// How many brackets it leaves open, and how many it closes that it has not opened.
fn unmatched(text: &str) -> (usize, usize) {
    text.chars().fold((0, 0), |(open, closed), c| match c {
        '(' | '[' | '{' => (open + 1, closed),
        ')' | ']' | '}' if open > 0 => (open - 1, closed),
        ')' | ']' | '}' => (open, closed + 1),
        _ => (open, closed),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(before: &str, text: &str, after: &str, is_cut: bool) -> String {
        fitted(&Suggestion { text: text.to_owned(), is_cut, notices: vec![] }, before, after)
    }

    #[test]
    fn what_is_already_there_is_left_out_and_the_suggestions_own_brackets_stay() {
        for (before, text, after, kept) in [
            ("f(", "a, b)", ")", "a, b"),
            ("f(", "g(a)", ")", "g(a)"),
            ("e(f(", "g(a))", "))", "g(a)"),
            ("say(\"", "hi\");\n", "\");\n", "hi"),
            ("f(", ")", ")", ""),
            ("x = ", "value", "end", "value"),
            ("x = ", "a + b", "bar", "a + b"),
            ("{\n  ", "a();\n}", "\n}\n", "a();"),
            ("{\n", "if a {\n  b();\n}", "\n}\n", "if a {\n  b();\n}"),
            ("  ", "a = 1\n  return a + b\n\ndef g():", "\n  return a + b\n", "a = 1"),
            ("  ", "if a:\n    return None", "\n  return None\n", "if a:\n    return None"),
            ("  return ", "return a\r\n", "\n", "a"),
            ("", "a\n", "b", "a\n"),
            ("x", "a\x1b[2Jb", "", "a"),
        ] {
            assert_eq!(fit(before, text, after, false), kept, "{text:?}");
        }
        assert_eq!([fit("", "a\nb(", "", true), fit("", "b(", "", true)], ["a", "b("]);
    }

    #[test]
    fn whatever_the_three_texts_are_only_a_piece_of_the_models_is_kept() {
        let mut random = fastrand::Rng::with_seed(9);
        let pieces = ["a", "é", "😀", " ", "\u{a0}", "\n", "(", ")", "long_enough"];
        for _ in 0..5000 {
            let [before, text, after]: [String; 3] =
                [(); 3].map(|()| (0..random.usize(..7)).filter_map(|_| random.choice(pieces)).collect());
            assert!(text.contains(&fit(&before, &text, &after, random.bool())));
        }
    }
}
