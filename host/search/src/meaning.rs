//! What a word roughly means, as a vector. `words/distil.py` makes the table.

use std::sync::LazyLock;

const DIMENSIONS: usize = 256;
const MAX_WORD_BYTES: usize = 40;
/// Sorted. One that starts with `##` goes on from another.
static PIECES: LazyLock<Vec<&str>> = LazyLock::new(|| include_str!("../words/pieces.txt").lines().collect());
/// Two bits for each dimension of each piece, the lowest first.
static LEVELS: &[u8] = include_bytes!("../words/vectors.bin");

/// Of length 1, or all zeros for a word in another script.
#[derive(Clone)]
pub(crate) struct Meaning([f32; DIMENSIONS]);

impl Meaning {
    /// The sum of the longest pieces that a lower-case word splits into.
    pub(crate) fn of(word: &str) -> Self {
        let (mut sum, mut rest) = ([0.0; DIMENSIONS], &word[..word.floor_char_boundary(MAX_WORD_BYTES)]);
        let mut mark = "";
        while let Some((end, index)) = (1..=rest.len()).rev().find_map(|end| {
            Some((end, PIECES.binary_search(&[mark, rest.get(..end)?].concat().as_str()).ok()?))
        }) {
            for (dimension, value) in sum.iter_mut().enumerate() {
                *value +=
                    f32::from(LEVELS[(index * DIMENSIONS + dimension) / 4] >> (dimension % 4 * 2) & 3) - 1.5;
            }
            (rest, mark) = (&rest[end..], "##");
        }
        Self(sum).normal()
    }

    /// That of words together, each with a weight.
    pub(crate) fn of_all<'a>(words: impl Iterator<Item = (&'a Self, f32)>) -> Self {
        let mut sum = [0.0; DIMENSIONS];
        for (word, weight) in words {
            sum.iter_mut().zip(&word.0).for_each(|(sum, value)| *sum += weight * value);
        }
        Self(sum).normal()
    }

    fn normal(self) -> Self {
        let length = self.nearness(&self).sqrt().max(f32::MIN_POSITIVE);
        Self(self.0.map(|value| value / length))
    }

    /// From -1 to 1.
    pub(crate) fn nearness(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(one, other)| one * other).sum()
    }
}
