//! Cuts a numbered page out of a stream of bytes, in bounded memory.

use std::fmt::Write;

use palisade_sdk::text::counted;
use palisade_sdk::{Error, Result};

const PAGE_BYTES: usize = 48 << 10;
const LINE_BYTES: usize = 2000;

#[derive(Default)]
pub(crate) struct Page {
    first: u64,
    limit: u64,
    text: String,
    shown: u64,
    /// Lines that have ended so far.
    lines: u64,
    /// The start of the line in progress, and its whole length.
    line: Vec<u8>,
    line_length: u64,
    ends_in_return: bool,
    not_utf8: bool,
    bare_return: bool,
}

impl Page {
    pub(crate) fn new(first: u64, limit: u64) -> Self {
        Self { first, limit, ..Self::default() }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.shown >= self.limit || self.text.len() >= PAGE_BYTES
    }

    fn wants_line(&self) -> bool {
        self.lines + 1 >= self.first && !self.is_full()
    }

    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let content = piece.strip_suffix(b"\n").unwrap_or(piece);
            self.line_length += content.len() as u64;
            self.ends_in_return = content.last().map_or(self.ends_in_return, |&byte| byte == b'\r');
            if self.wants_line() {
                let room = LINE_BYTES - self.line.len();
                self.line.extend_from_slice(&content[..content.len().min(room)]);
            }
            if content.len() < piece.len() {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        self.line_length -= u64::from(std::mem::take(&mut self.ends_in_return));
        if self.wants_line() {
            let line = String::from_utf8_lossy(self.line.strip_suffix(b"\r").unwrap_or(&self.line));
            let number = self.lines + 1;
            self.bare_return |= line.contains('\r');
            if self.line_length > LINE_BYTES as u64 {
                // The cut may fall inside a character.
                let start = line.trim_end_matches(char::REPLACEMENT_CHARACTER);
                let length = self.line_length;
                let _ = writeln!(
                    self.text,
                    "{number}\t{start} [cut: the line has {length} bytes; search finds more]"
                );
            } else {
                self.not_utf8 |= str::from_utf8(&self.line).is_err();
                let _ = writeln!(self.text, "{number}\t{line}");
            }
            self.shown += 1;
        }
        self.lines += 1;
        self.line.clear();
        self.line_length = 0;
    }

    /// The page and its notes. `unread_size` is the file's size if it was not fed to the end.
    pub(crate) fn finish(mut self, unread_size: Option<u64>) -> Result<String> {
        if self.line_length > 0 {
            self.end_line();
        }
        let Self { first, lines, mut text, .. } = self;
        if lines == 0 {
            return Ok("[The file is empty.]".to_owned());
        }
        if self.shown == 0 {
            let length = counted(lines, "line");
            return Err(Error::invalid(format!("offset {first} is past the end: the file has {length}.")));
        }
        if self.not_utf8 {
            text.push_str("[Bytes that are not UTF-8 show as \u{fffd}. Edits keep them.]\n");
        }
        if self.bare_return {
            text.push_str(
                "[A carriage return alone ends no line here. To edit across one, write it as \\r.]\n",
            );
        }
        let last = first + self.shown - 1;
        if last < lines || unread_size.is_some() {
            let whole = unread_size.map_or(lines.to_string(), |size| format!("a file of {size} bytes"));
            let _ = write!(text, "[Lines {first}-{last} of {whole}. Continue with offset {}.]", last + 1);
        }
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(chunks: &[&[u8]], first: u64, limit: u64) -> Result<String> {
        let mut page = Page::new(first, limit);
        chunks.iter().for_each(|chunk| page.feed(chunk));
        page.finish(None)
    }

    #[test]
    fn where_chunks_end_does_not_change_the_page() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces: [&[u8]; 6] = [b"a", b"\n", b"\r\n", "é".as_bytes(), b"\xff", &[b'x'; 900]];
        for _ in 0..500 {
            let file = (0..random.usize(..30)).flat_map(|_| pieces[random.usize(..6)]);
            let file: Vec<u8> = file.copied().collect();
            let (first, limit) = (random.u64(1..5), random.u64(1..5));
            let chunks: Vec<&[u8]> = file.chunks(random.usize(1..50)).collect();
            assert_eq!(page(&chunks, first, limit), page(&[&file], first, limit));
        }
    }

    #[test]
    fn a_crlf_ending_does_not_count_towards_the_length_of_its_line() {
        let line = "x".repeat(LINE_BYTES);
        assert_eq!(page(&[line.as_bytes(), b"\r", b"\n\n"], 1, 10), Ok(format!("1\t{line}\n2\t\n")));
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let line = format!("x{}", "é".repeat(5000));
        let expected =
            format!("1\tx{} [cut: the line has 10001 bytes; search finds more]\n", "é".repeat(999));
        assert_eq!(page(&[line.as_bytes()], 1, 10), Ok(expected));
    }
}
