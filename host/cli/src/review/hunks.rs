//! Splits a change into hunks, and joins those that are chosen. It splices bytes, so all else stays as it was.

use std::ops::Range;
use std::time::{Duration, Instant};

use encoding_rs::{UTF_8, UTF_16BE};
use similar::{Algorithm, DiffOp, DiffTag};

const CONTEXT_LINES: usize = 3;
/// After this, the hunks are still right but no longer the smallest.
const DIFF_TIME: Duration = Duration::from_millis(500);

/// Only a byte-order mark selects UTF-16, which is worked on as UTF-8.
#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Bytes,
    Utf16 { big: bool },
}

impl Encoding {
    /// `None` for what is no text.
    fn decode(bytes: &[u8]) -> Option<(Self, Vec<u8>)> {
        let (encoding, text) = match UTF_8.decode(bytes) {
            (_, found, _) if found == UTF_8 => (Self::Bytes, bytes.to_vec()),
            (text, wide, false) => (Self::Utf16 { big: wide == UTF_16BE }, text.into_owned().into_bytes()),
            (_, _, true) => return None,
        };
        (!text.contains(&0)).then_some((encoding, text))
    }

    fn encode(self, text: Vec<u8>) -> Vec<u8> {
        let Self::Utf16 { big } = self else { return text };
        let text = String::from_utf8_lossy(&text);
        [0xfeff]
            .into_iter()
            .chain(text.encode_utf16())
            .flat_map(if big { u16::to_be_bytes } else { u16::to_le_bytes })
            .collect()
    }
}

/// A change to a text file.
pub(crate) struct Change {
    encoding: Encoding,
    old: Vec<Vec<u8>>,
    new: Vec<Vec<u8>>,
    pub(crate) hunks: Vec<Hunk>,
}

/// Changed lines that are near each other.
pub(crate) struct Hunk {
    /// From its first changed line to its last.
    old: Range<usize>,
    new: Range<usize>,
    /// With the lines around those.
    steps: Vec<DiffOp>,
}

impl Hunk {
    /// Where it is in the file as it was, from 1.
    pub(crate) fn line(&self) -> usize {
        self.old.start + 1
    }
}

impl Change {
    /// `None` if it can only be taken whole: a side is binary, or the encoding changes.
    pub(crate) fn of(before: &[u8], after: &[u8]) -> Option<Self> {
        let ((was, old), (encoding, new)) = (Encoding::decode(before)?, Encoding::decode(after)?);
        if was != encoding && !before.is_empty() {
            return None;
        }
        let [old, new] = [old, new]
            .map(|text| Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec)));
        let steps = similar::capture_diff_slices_deadline(
            Algorithm::Patience,
            &old,
            &new,
            Some(Instant::now() + DIFF_TIME),
        );
        let hunks = similar::group_diff_ops(in_order(steps), CONTEXT_LINES).into_iter().filter_map(|steps| {
            let mut changed = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
            let first = changed.next()?;
            let last = changed.next_back().unwrap_or(first);
            let (old, new) = (
                first.old_range().start..last.old_range().end,
                first.new_range().start..last.new_range().end,
            );
            Some(Hunk { old, new, steps })
        });
        Some(Self { encoding, hunks: hunks.collect(), old, new })
    }

    /// A hunk's lines, each after its sign: a space, `-` or `+`.
    pub(crate) fn lines<'a>(&'a self, hunk: &'a Hunk) -> impl Iterator<Item = (char, &'a [u8])> {
        hunk.steps.iter().flat_map(|step| {
            let (sign, added) =
                if step.tag() == DiffTag::Equal { (' ', 0..0) } else { ('-', step.new_range()) };
            let old = self.old[step.old_range()].iter().map(move |line| (sign, &line[..]));
            old.chain(self.new[added].iter().map(|line| ('+', &line[..])))
        })
    }

    /// Whether no line on either side ends with a bare LF, and some end with CRLF.
    pub(crate) fn is_crlf(&self) -> bool {
        let mut ended = self.old.iter().chain(&self.new).filter(|line| line.ends_with(b"\n")).peekable();
        ended.peek().is_some() && ended.all(|line| line.ends_with(b"\r\n"))
    }

    /// What a hunk puts in place of its old lines.
    pub(crate) fn proposed(&self, hunk: &Hunk) -> Vec<u8> {
        self.new[hunk.new.clone()].concat()
    }

    /// The whole new text, as it is edited.
    pub(crate) fn whole(&self) -> Vec<u8> {
        self.new.concat()
    }

    /// The file's bytes for a whole text.
    pub(crate) fn encoded(&self, text: Vec<u8>) -> Vec<u8> {
        self.encoding.encode(text)
    }

    /// Takes back what editors do unasked to a hunk, or with none to the whole: they add or drop the
    /// last newline, and start new lines with a bare LF.
    pub(crate) fn fitted(&self, hunk: Option<&Hunk>, edited: &[u8]) -> Vec<u8> {
        let last = hunk.is_none_or(|hunk| hunk.new.end == self.new.len());
        let open_ended = last && self.new.last().is_some_and(|line| !line.ends_with(b"\n"));
        let (crlf, mut text) = (self.is_crlf(), Vec::new());
        let mut lines = edited.split_inclusive(|&byte| byte == b'\n').peekable();
        while let Some(line) = lines.next() {
            let bare = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
            text.extend(bare);
            text.extend(match &line[bare.len()..] {
                _ if open_ended && lines.peek().is_none() => &b""[..],
                _ if crlf => b"\r\n",
                b"" => b"\n",
                ending => ending,
            });
        }
        text
    }

    /// The file's bytes, with each hunk's old lines replaced by what is given for it.
    pub(crate) fn apply(&self, choices: &[Option<Vec<u8>>]) -> Vec<u8> {
        let (mut text, mut done) = (Vec::new(), 0);
        for (hunk, lines) in
            self.hunks.iter().zip(choices).filter_map(|(hunk, lines)| Some((hunk, lines.as_ref()?)))
        {
            text.extend(self.old[done..hunk.old.start].iter().flatten().chain(lines));
            done = hunk.old.end;
        }
        text.extend(self.old[done..].iter().flatten());
        self.encoded(text)
    }
}

/// The same steps, each starting where the one before ends. An insertion's place among the old lines
/// is otherwise not always that.
fn in_order(steps: Vec<DiffOp>) -> Vec<DiffOp> {
    let (mut old_index, mut new_index) = (0, 0);
    let placed = |step: DiffOp| {
        let (old_len, new_len) = (step.old_range().len(), step.new_range().len());
        let placed = match step.tag() {
            DiffTag::Equal => DiffOp::Equal { old_index, new_index, len: old_len },
            _ => DiffOp::Replace { old_index, old_len, new_index, new_len },
        };
        (old_index, new_index) = (old_index + old_len, new_index + new_len);
        placed
    };
    steps.into_iter().map(placed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_choice_of_hunks_changes_those_lines_and_no_other_byte() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let encoding = [Encoding::Bytes, Encoding::Utf16 { big: random.bool() }][random.usize(..2)];
            let accent: &[u8] = if encoding == Encoding::Bytes { b"\xe9" } else { "é🦀".as_bytes() };
            let (mut parts, count) = (Vec::new(), random.usize(1..5));
            for part in 0..count {
                let mut lines = |name: &str, count: usize| -> Vec<u8> {
                    let line = |line| {
                        [
                            format!("{name}{part}.{line}").as_bytes(),
                            accent,
                            [&b"\n"[..], b"\r\n"][random.usize(..2)],
                        ]
                        .concat()
                    };
                    (0..count).flat_map(line).collect()
                };
                let (old, new) = [(0, 2), (2, 0), (1, 3)][part % 3];
                parts.push((lines("same", 7), lines("old", old), lines("new", new)));
            }
            let end: &[u8] = [&b""[..], b"no newline"][random.usize(..2)];
            let file = |taken: &[bool]| {
                let parts = parts
                    .iter()
                    .zip(taken)
                    .flat_map(|((same, old, new), &taken)| same.iter().chain(if taken { new } else { old }));
                encoding.encode(parts.chain(end).copied().collect())
            };
            let change = Change::of(&file(&[false; 4]), &file(&[true; 4])).unwrap();
            let taken: Vec<_> = (0..count).map(|_| random.bool()).collect();
            let choices: Vec<_> = change
                .hunks
                .iter()
                .zip(&taken)
                .map(|(hunk, taken)| taken.then(|| change.proposed(hunk)))
                .collect();
            assert_eq!((change.hunks.len(), change.apply(&choices)), (count, file(&taken)));
        }
    }

    #[test]
    fn all_hunks_give_the_new_file_and_none_the_old_however_alike_the_lines() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let before: Vec<u8> =
                (0..random.usize(..120)).map(|_| b"ab\r\n\n\n"[random.usize(..6)]).collect();
            let mut after = before.clone();
            for _ in 0..random.usize(..5) {
                let at = random.usize(..=after.len());
                after.splice(
                    at..after.len().min(at + random.usize(..4)),
                    b"\na\n"[random.usize(..4)..].iter().copied(),
                );
            }
            let change = Change::of(&before, &after).unwrap();
            let all: Vec<_> = change.hunks.iter().map(|hunk| Some(change.proposed(hunk))).collect();
            assert_eq!([change.apply(&[]), change.apply(&all)], [before, after]);
        }
    }

    #[test]
    fn an_edit_gets_the_line_endings_of_its_file() {
        let fitted = |before: &str, after: &str, edited: &str| {
            let change = Change::of(before.as_bytes(), after.as_bytes()).unwrap();
            String::from_utf8(change.apply(&[Some(change.fitted(change.hunks.first(), edited.as_bytes()))]))
                .unwrap()
        };
        assert_eq!(fitted("a\r\nb\r\n", "x\r\nb\r\n", "y\nz"), "y\r\nz\r\nb\r\n");
        assert_eq!(fitted("a\nb", "a\nx", "y\n"), "a\ny");
        assert_eq!(fitted("a\r\nb\n", "x\r\nb\n", "y\r\nz\n"), "y\r\nz\nb\n");
        assert_eq!(fitted("a\nb\n", "x\nb\n", ""), "b\n");
    }

    #[test]
    fn binary_files_broken_utf16_and_a_change_of_encoding_have_no_hunks() {
        for (before, after) in
            [(&b"a\0"[..], &b"a"[..]), (b"", b"\xff\xfea"), (b"", b"\xff\xfe\0\xd8"), (b"a", b"\xff\xfea\0")]
        {
            assert!(Change::of(before, after).is_none(), "{after:?}");
        }
    }
}
