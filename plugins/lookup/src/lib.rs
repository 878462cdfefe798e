//! What the tools that look at code share.

pub mod git;
mod written;

use palisade_sdk::files::File;
pub use palisade_sdk::text::given;
use palisade_sdk::{Error, ErrorKind, Result, text};
pub use written::Written;

/// The largest file whose lines are read.
pub const MAX_FILE_BYTES: u32 = 2 << 20;

/// At most so many characters on one line, so that the project's text cannot pass for a line of the result.
pub fn one_line(text: &str, most: usize) -> String {
    let plain = |c: char| if c.is_control() && c != '\t' { ' ' } else { c };
    let mut characters = text.trim_end().chars().map(plain);
    let mut line = String::from_iter(characters.by_ref().take(most));
    line.extend(characters.next().map(|_| '…'));
    line
}

/// A text file of the workspace.
pub fn text_of(path: &str) -> Result<String> {
    let file = File::open(path)?;
    if file.size() > MAX_FILE_BYTES.into() {
        let message = format!("{path} is larger than {} MiB.", MAX_FILE_BYTES >> 20);
        return Err(Error::new(ErrorKind::Limit, message));
    }
    decoded(path, file.read(0, MAX_FILE_BYTES)?)
}

/// The text in a file's bytes.
pub fn decoded(path: &str, bytes: Vec<u8>) -> Result<String> {
    if text::is_binary(&bytes) {
        return Err(Error::invalid(format!("{path} is not text.")));
    }
    Ok(match String::from_utf8(bytes) {
        Ok(plain) if !plain.starts_with('\u{feff}') => plain,
        Ok(marked) => text::decode(marked.as_bytes()),
        Err(other) => text::decode(other.as_bytes()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_cut_between_characters_and_has_no_breaks() {
        assert_eq!([one_line("é\né\x1b \r\n", 4), one_line("ééé", 2)], ["é é ", "éé…"]);
    }
}
