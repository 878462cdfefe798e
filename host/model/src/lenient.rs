//! JSON as weak models write it, with raw line breaks and tabs inside strings.

/// The text so far, with those escaped.
#[derive(Default)]
pub(crate) struct Lenient {
    pub(crate) json: String,
    pub(crate) in_string: bool,
    escaped: bool,
}

impl Lenient {
    /// `None` if the text ends inside a string.
    pub(crate) fn mended(text: &str) -> Option<String> {
        let mut lenient = Self::default();
        text.chars().for_each(|c| lenient.push(c));
        (!lenient.in_string).then_some(lenient.json)
    }

    pub(crate) fn push(&mut self, c: char) {
        if self.in_string && !self.escaped && c < ' ' {
            self.json += &format!("\\u{:04x}", c as u32);
        } else {
            self.json.push(c);
        }
        self.in_string ^= c == '"' && !self.escaped;
        self.escaped = c == '\\' && !self.escaped;
    }
}
