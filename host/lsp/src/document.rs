//! One buffer as the editor has it, and the way between its positions and byte offsets.

use std::ops::Range as Span;

use gen_lsp_types::{DiagnosticSeverity, Position, Range};
use serde::{Deserialize, Serialize};

/// What the `character` of a position counts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Encoding {
    #[serde(rename = "utf-8")]
    Utf8,
    #[default]
    #[serde(rename = "utf-16")]
    Utf16,
    #[serde(rename = "utf-32")]
    Utf32,
}

impl Encoding {
    fn width(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

/// A review's finding. It moves with its text, and goes when that is edited.
#[derive(Debug, PartialEq)]
pub(crate) struct Finding {
    pub(crate) span: Span<usize>,
    pub(crate) severity: DiagnosticSeverity,
    pub(crate) message: String,
}

pub(crate) struct Document {
    text: String,
    /// The offset of each line.
    starts: Vec<usize>,
    encoding: Encoding,
    pub(crate) version: i32,
    pub(crate) findings: Vec<Finding>,
}

impl Document {
    pub(crate) fn new(text: &str, version: i32, encoding: Encoding) -> Self {
        let mut document = Self { text: String::new(), starts: vec![0], encoding, version, findings: vec![] };
        document.replace(0..0, text);
        document
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn replace(&mut self, Span { start, end }: Span<usize>, new: &str) {
        self.text.replace_range(start..end, new);
        let (bytes, moved) = (self.text.as_bytes(), |at: usize| at - end + start + new.len());
        // Whether a line starts at an offset depends on the bytes on both sides of it.
        let is_start = |&at: &usize| {
            at == 0 || bytes[at - 1] == b'\n' || bytes[at - 1] == b'\r' && bytes.get(at) != Some(&b'\n')
        };
        let first = self.starts.partition_point(|&at| at < start);
        let later = self.starts.partition_point(|&at| at <= end);
        self.starts[later..].iter_mut().for_each(|at| *at = moved(*at));
        self.starts.splice(first..later, (start..=start + new.len()).filter(is_start));

        self.findings.retain(|Finding { span, .. }| span.end <= start || span.start >= end);
        for Finding { span, .. } in self.findings.iter_mut().filter(|finding| finding.span.start >= end) {
            *span = moved(span.start)..moved(span.end);
        }
    }

    pub(crate) fn line_count(&self) -> usize {
        self.starts.len()
    }

    /// Past the last line, the end of the text.
    pub(crate) fn start_of(&self, line: usize) -> usize {
        self.starts.get(line).copied().unwrap_or(self.text.len())
    }

    /// Without its line break.
    pub(crate) fn line(&self, line: usize) -> &str {
        self.text[self.start_of(line)..self.start_of(line + 1)].trim_end_matches(['\r', '\n'])
    }

    pub(crate) fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&at| at <= offset) - 1
    }

    /// A position past its line's end is that end, and one within a character is that character's start.
    pub(crate) fn offset(&self, Position { line, character }: Position) -> usize {
        let (text, mut units) = (self.line(line as usize), 0);
        let found = text.char_indices().find(|&(_, c)| {
            units += self.encoding.width(c);
            units > character as usize
        });
        self.start_of(line as usize) + found.map_or(text.len(), |(at, _)| at)
    }

    pub(crate) fn span(&self, range: Range) -> Span<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub(crate) fn range(&self, span: &Span<usize>) -> Range {
        let position = |offset: usize| {
            let line = self.line_at(offset);
            let units = self.text[self.start_of(line)..offset].chars().map(|c| self.encoding.width(c));
            Position { line: line as u32, character: units.sum::<usize>() as u32 }
        };
        Range { start: position(span.start), end: position(span.end) }
    }

    /// Text with `\n` for its line breaks, given those of the line at an offset, or else of the line before.
    pub(crate) fn with_own_breaks(&self, text: &str, offset: usize) -> String {
        let ending = |line| &self.text[self.start_of(line) + self.line(line).len()..self.start_of(line + 1)];
        let line = self.line_at(offset);
        let found = [line, line.saturating_sub(1)].into_iter().map(ending).find(|found| !found.is_empty());
        text.replace('\n', found.unwrap_or("\n"))
    }
}

/// With `\n` for every line break, as models are used to.
pub(crate) fn with_plain_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[test]
fn after_any_edits_the_lines_are_those_of_the_text_and_positions_lead_back_to_their_offsets() {
    let mut random = fastrand::Rng::with_seed(9);
    for encoding in [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32] {
        let mut document = Document::new("", 0, encoding);
        for _ in 0..1000 {
            let mut anywhere = || Position { line: random.u32(..8), character: random.u32(..8) };
            let span = document.span(Range { start: anywhere(), end: anywhere() });
            assert_eq!(document.span(document.range(&span)), span);
            let pieces = ["a", "é", "😀", "\r", "\n", "\r\n"];
            let new: String = (0..random.usize(..9)).filter_map(|_| random.choice(pieces)).collect();
            document.replace(span, &new);
            let lines = Vec::from_iter((0..document.line_count()).map(|line| document.line(line)));
            assert_eq!(lines, Vec::from_iter(with_plain_breaks(document.text()).split('\n')));
        }
    }
}
