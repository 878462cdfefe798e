//! Text in and out of a tool: a file's bytes as text, without losing track of the bytes; counts; blank arguments.

/// How a file's text is stored. Only a byte-order mark selects anything but `Plain`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// No mark. Read as UTF-8; bytes that are not UTF-8 show as U+FFFD.
    Plain,
    /// UTF-8 with a mark.
    Utf8,
    /// UTF-16, little-endian.
    Utf16Le,
    /// UTF-16, big-endian.
    Utf16Be,
}

impl Encoding {
    /// The encoding of a file that starts with these bytes.
    pub fn of(start: &[u8]) -> Self {
        [Self::Utf8, Self::Utf16Le, Self::Utf16Be]
            .into_iter()
            .find(|encoding| start.starts_with(encoding.mark()))
            .unwrap_or(Self::Plain)
    }

    /// The byte-order mark.
    pub fn mark(self) -> &'static [u8] {
        match self {
            Self::Plain => b"",
            Self::Utf8 => b"\xef\xbb\xbf",
            Self::Utf16Le => b"\xff\xfe",
            Self::Utf16Be => b"\xfe\xff",
        }
    }

    /// Whether ASCII text is stored as something other than itself.
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Utf16Le | Self::Utf16Be)
    }

    /// Appends `text` in this encoding, with no mark.
    pub fn encode(self, text: &str, bytes: &mut Vec<u8>) {
        match self {
            Self::Plain | Self::Utf8 => bytes.extend_from_slice(text.as_bytes()),
            Self::Utf16Le => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            Self::Utf16Be => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        }
    }
}

/// The characters of a whole file, after its mark, each with the number of bytes that it takes.
pub fn characters(file: &[u8]) -> Box<dyn Iterator<Item = (char, usize)> + '_> {
    const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
    let encoding = Encoding::of(file);
    let body = &file[encoding.mark().len()..];
    if encoding.is_wide() {
        let unit = if encoding == Encoding::Utf16Le { u16::from_le_bytes } else { u16::from_be_bytes };
        let (pairs, odd) = body.as_chunks();
        let whole = char::decode_utf16(pairs.iter().copied().map(unit))
            .map(|decoded| decoded.map_or((UNKNOWN, 2), |c| (c, c.len_utf16() * 2)));
        Box::new(whole.chain(odd.iter().map(|_| (UNKNOWN, 1))))
    } else {
        Box::new(body.utf8_chunks().flat_map(|chunk| {
            let invalid = (!chunk.invalid().is_empty()).then_some((UNKNOWN, chunk.invalid().len()));
            chunk.valid().chars().map(|c| (c, c.len_utf8())).chain(invalid)
        }))
    }
}

/// The text of a whole file, without its mark.
pub fn decode(file: &[u8]) -> String {
    characters(file).map(|(character, _)| character).collect()
}

/// Whether a file that starts with these bytes is binary: as for git, a NUL comes early.
pub fn is_binary(start: &[u8]) -> bool {
    // UTF-32's mark starts like UTF-16's.
    let utf16 = Encoding::of(start).is_wide() && !start.starts_with(b"\xff\xfe\0\0");
    !utf16 && start.iter().take(8000).any(|&byte| byte == 0)
}

/// `1 line`, `2 lines`: a count with a noun whose plural ends in `s`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// An optional argument, unless it is blank. Models send an empty string for one that they mean to leave out.
pub fn given(argument: Option<String>) -> Option<String> {
    argument.filter(|text| !text.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_belongs_to_the_mark_or_to_one_character() {
        let mut random = fastrand::Rng::with_seed(1);
        for encoding in [Encoding::Plain, Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be] {
            for _ in 0..500 {
                let mut file = encoding.mark().to_vec();
                file.extend((0..random.usize(..20)).map(|_| random.u8(..)));
                let widths: usize = characters(&file).map(|(_, width)| width).sum();
                assert_eq!(Encoding::of(&file).mark().len() + widths, file.len(), "{file:?}");
            }
        }
    }

    #[test]
    fn text_survives_each_encoding() {
        for encoding in [Encoding::Plain, Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be] {
            let mut file = encoding.mark().to_vec();
            encoding.encode("café 日本 🦀\r\n", &mut file);
            assert_eq!(decode(&file), "café 日本 🦀\r\n");
            assert!(!is_binary(&file));
        }
    }
}
