//! Which lines an action is about, and the `ai:` comment among them.

use std::ops::Range;

use crate::document::Document;

pub(super) const MAX_BYTES: usize = 64 << 10;
const OPENERS: [&str; 9] = ["//", "/*", "#", "--", "<!--", ";", "%", "(*", "\""];
const CLOSERS: [&str; 3] = ["*/", "-->", "*)"];

/// An instruction in a comment.
#[derive(Debug, PartialEq)]
pub(super) struct Remark {
    pub(super) line: usize,
    /// The bytes of code before it on that line.
    pub(super) code: usize,
    pub(super) instruction: String,
}

impl Remark {
    fn on(document: &Document, line: usize) -> Option<Self> {
        let text = document.line(line);
        let comment = |(colon, _): (usize, &str)| {
            let mark = colon.checked_sub(2).filter(|&at| text.is_char_boundary(at))?;
            let lead = text[..mark].trim_end();
            let opener = OPENERS.iter().filter(|it| lead.ends_with(**it)).max_by_key(|it| it.len())?;
            let code = lead.trim_end_matches(opener).trim_end_matches(['/', '-']);
            // Only Vim script's comments start with a quote, and it has to be alone to tell.
            let is_apart = code.trim().is_empty() || *opener != "\"" && code.ends_with(char::is_whitespace);
            let is_string = *opener == "\"" && text[colon..].contains('"');
            let said = text[colon + 1..].trim();
            let said = CLOSERS.iter().find_map(|closer| said.strip_suffix(closer)).unwrap_or(said).trim_end();
            (text[mark..colon].eq_ignore_ascii_case("ai") && is_apart && !is_string && !said.is_empty())
                .then(|| Self { line, code: code.trim_end().len(), instruction: said.to_owned() })
        };
        text.match_indices(':').filter(|&(at, _)| text[..at].ends_with(['i', 'I'])).take(16).find_map(comment)
    }
}

/// Whole lines.
pub(super) struct Selection {
    pub(super) lines: Range<usize>,
    /// Whether there was only a cursor. Some editors select the character under it.
    pub(super) is_implied: bool,
}

impl Selection {
    /// The lines that a span touches. For a cursor, the block that starts on its line.
    pub(super) fn of(document: &Document, span: Range<usize>) -> Self {
        let (first, is_implied) =
            (document.line_at(span.start), document.text()[span.clone()].chars().nth(1).is_none());
        let end = if is_implied { block_end(document, first) } else { document.line_at(span.end - 1) + 1 };
        Self { lines: first..end, is_implied }
    }

    /// Finds the comment that is alone just above the lines, or else the first on them, and takes it in. A cursor
    /// on one also takes in the block below.
    pub(super) fn take_remark(&mut self, document: &Document) -> Option<Remark> {
        let above = self.lines.start.checked_sub(1).and_then(|line| Remark::on(document, line));
        let within = || self.lines.clone().find_map(|line| Remark::on(document, line));
        let remark = above.filter(|remark| remark.code == 0).or_else(within)?;
        if remark.code == 0 && self.lines == (remark.line..remark.line + 1) {
            let has_code = !document.line(self.lines.end).trim().is_empty();
            self.lines.end = if has_code { block_end(document, self.lines.end) } else { self.lines.end };
        }
        self.lines.start = self.lines.start.min(remark.line);
        Some(remark)
    }

    /// Without the last line's break.
    pub(super) fn span(&self, document: &Document) -> Range<usize> {
        let last = self.lines.end - 1;
        document.start_of(self.lines.start)..document.start_of(last) + document.line(last).len()
    }
}

/// A block has the lines that are indented further, and those at its own depth that go on with it.
fn block_end(document: &Document, first: usize) -> usize {
    let depth = |line| document.line(line).len() - document.line(line).trim_start().len();
    let mut end = first + 1;
    for line in (end..document.line_count()).filter(|&line| !document.line(line).trim().is_empty()) {
        let text = document.line(line).trim();
        let goes_on = text.starts_with(['{', '}', ')', ']']) || text.starts_with("</") || text == "end";
        let is_decorated = document.line(end - 1).trim_start().starts_with('@')
            || document.line(end - 1).trim_start().starts_with("#[");
        let is_inside =
            depth(line) > depth(first) || depth(line) == depth(first) && (goes_on || is_decorated);
        if !is_inside || document.line(first).trim().is_empty() {
            break;
        }
        end = line + 1;
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Encoding;

    fn document(text: &str) -> Document {
        Document::new(text, 0, Encoding::Utf8)
    }

    #[test]
    fn an_instruction_is_found_in_each_kind_of_comment_and_in_no_code() {
        let found = |line| Remark::on(&document(line), 0).map(|it| (it.code, it.instruction));
        for line in [
            "// ai: go",
            "\t#AI:go ",
            "/// ai: go",
            "/* ai: go */",
            "<!-- ai: go -->",
            ";; ai: go",
            "\" ai: go",
        ] {
            assert_eq!(found(line), Some((0, "go".to_owned())), "{line}");
        }
        assert_eq!(found("é: 1  -- ai: go"), Some((5, "go".to_owned())));
        for line in
            ["ai: go", "// openai: go", "// ai:", "x = \"ai: go\"", "\"ai: go\",", "http://ai:80", "éi: go"]
        {
            assert_eq!(found(line), None, "{line}");
        }
    }

    #[test]
    fn a_cursor_takes_the_block_that_starts_on_its_line() {
        let text = document("#[test]\nfn a(\n  b\n) {\n\n  c\n}\n\nfn d() {}\n");
        let lines = |line| Selection::of(&text, text.start_of(line)..text.start_of(line)).lines;
        assert_eq!([0, 1, 2, 4, 8, 9].map(lines), [0..7, 1..7, 2..3, 4..5, 8..9, 9..10]);
    }

    #[test]
    fn whatever_is_selected_its_lines_hold_its_start_and_its_instruction() {
        let mut random = fastrand::Rng::with_seed(9);
        let pieces = ["// ", "ai:", "# ai: x", "é", "i:", " ", "\n", "\r\n", "}", "*/", "\""];
        for _ in 0..3000 {
            let text: String = (0..random.usize(..14)).filter_map(|_| random.choice(pieces)).collect();
            let [one, other] = [(); 2].map(|()| text.floor_char_boundary(random.usize(..=text.len())));
            let document = document(&text);
            let mut selection = Selection::of(&document, one.min(other)..one.max(other));
            let remark = selection.take_remark(&document);
            let chosen = &text[selection.span(&document)];
            assert!(selection.lines.contains(&document.line_at(one.min(other))), "{text:?}");
            assert!(remark.is_none_or(|remark| chosen.contains(&remark.instruction)), "{text:?}");
        }
    }
}
