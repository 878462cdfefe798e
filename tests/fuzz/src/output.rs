//! A command's output. An input is choices, and a text that is repeated so as to pass the limit.

use palisade_bash::Transcript;

use crate::{parts, pick, text};

/// Chunks change nothing, and what the model gets is bounded and has no escape sequence.
pub(crate) fn kept(input: &[u8]) {
    let [choices, piece] = parts(input);
    let output = piece.repeat(pick(&[1, 1, 2, 30], choices, 0));
    let read = |chunk_bytes| {
        let mut transcript = Transcript::default();
        let live = String::from_iter(output.chunks(chunk_bytes).map(|chunk| transcript.push_live(chunk)));
        (live, transcript.finish())
    };
    let (live, kept) = read(usize::MAX);
    assert!(text(&output).strip_prefix(&live).is_some_and(|rest| rest.chars().count() <= 1));
    assert!(str::from_utf8(kept.as_bytes()).is_ok() && !kept.contains(['\x1b', '\r']), "{kept:?}");
    // A byte that is not UTF-8 becomes three.
    assert!(kept.len() < 3 * (25 << 10));
    assert_eq!(read(pick(&[1, 3, 1000], choices, 1) + output.len() / 500), (live, kept));
}
