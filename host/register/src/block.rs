//! The marked block in a file of standing instructions.

use crate::{Error, Result};

pub(crate) const BEGIN: &str = "<!-- palisade:begin -->";
pub(crate) const END: &str = "<!-- palisade:end -->";

/// Adds or renews the block, or with no advice takes it out. A text that has gained and lost it is as it was.
pub(crate) fn edit(text: &str, advice: Option<&str>) -> Result<String> {
    let (newline, wanted) = (crate::newline(text), advice.is_some());
    let opening = "## Palisade\n\nWhen you have the tools of the `palisade` MCP server:";
    let block = format!("{BEGIN}\n{opening}\n\n{}\n{END}", advice.unwrap_or_default()).replace('\n', newline);
    // A mark counts only at the start of a line, so that a sentence can speak of one.
    let marks = |mark| {
        let starts_line = |at: &usize| *at == 0 || text[..*at].ends_with('\n');
        Vec::from_iter(text.match_indices(mark).map(|(at, _)| at).filter(starts_line))
    };
    let (before, after) = match (&marks(BEGIN)[..], &marks(END)[..]) {
        ([], []) if !wanted => return Ok(text.to_owned()),
        ([], []) if text.is_empty() => return Ok(block + newline),
        ([], []) if text.ends_with('\n') => return Ok([text, newline, &block, newline].concat()),
        ([], []) => return Ok([text, newline, newline, &block].concat()),
        (&[begin], &[end]) if begin < end => (&text[..begin], &text[end + END.len()..]),
        _ => return Err(Error::Marks),
    };
    if wanted {
        return Ok([before, &block, after].concat());
    }
    let gap = [newline, newline].concat();
    Ok(match after.strip_prefix("\r\n").or(after.strip_prefix('\n')) {
        None if after.is_empty() => before.strip_suffix(&gap).unwrap_or(before).to_owned(),
        None => [before, after].concat(),
        Some(rest) => {
            let spaced = before.strip_suffix(newline).filter(|earlier| earlier.ends_with('\n'));
            [spaced.unwrap_or(before), rest].concat()
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADVICE: Option<&str> = Some("- Call `context_pack`.\n- Keep notes.");

    #[test]
    fn any_text_gains_the_block_once_and_loses_it_without_a_trace() {
        let (pieces, mut random) = (["\n", "\r\n", "é", "# Rules", " ", "<!--"], fastrand::Rng::with_seed(9));
        for _ in 0..5000 {
            let text = String::from_iter((0..random.usize(..6)).filter_map(|_| random.choice(pieces)));
            let added = edit(&text, ADVICE).expect("no marks");
            assert!(added.starts_with(&text) && added.contains("context_pack"), "{text:?}");
            assert_eq!(edit(&added, ADVICE).expect("one block"), added);
            assert_eq!(edit(&added, None).expect("one block"), text);
        }
    }
}
