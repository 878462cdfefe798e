//! JSON as weak models write it: with raw line breaks in strings, or as a Python literal.

const WORDS: [(&str, &str); 3] = [("True", "true"), ("False", "false"), ("None", "null")];

/// The text so far, as JSON.
#[derive(Default)]
pub(crate) struct Lenient {
    pub(crate) json: String,
    /// The braces that are open.
    pub(crate) depth: isize,
    quote: Option<char>,
    escaped: bool,
}

impl Lenient {
    /// `None` if that does not make it JSON. Only its grammar is checked, which takes no memory for its values,
    /// so parsing can still fail: on deep nesting, a lone surrogate or a number out of range.
    pub(crate) fn mended(text: &str) -> Option<String> {
        let mut lenient = Self::default();
        text.chars().for_each(|c| lenient.push(c));
        serde_json::from_str::<serde::de::IgnoredAny>(&lenient.json).is_ok().then_some(lenient.json)
    }

    pub(crate) fn in_string(&self) -> bool {
        self.quote.is_some()
    }

    pub(crate) fn push(&mut self, c: char) {
        match (self.quote, std::mem::take(&mut self.escaped), c) {
            (None, _, '"' | '\'') => {
                self.quote = Some(c);
                self.json.push('"');
            }
            (None, _, _) => {
                self.depth += isize::from(c == '{') - isize::from(c == '}');
                self.json.push(c);
                if let Some((python, json)) =
                    WORDS.into_iter().find(|(python, _)| self.json.ends_with(python))
                {
                    self.json.replace_range(self.json.len() - python.len().., json);
                }
            }
            (Some(_), true, '\'') => self.json.push(c),
            (Some(_), true, _) => self.json.extend(['\\', c]),
            (Some(_), false, '\\') => self.escaped = true,
            (Some(quote), false, _) if c == quote => {
                self.quote = None;
                self.json.push('"');
            }
            (Some(_), false, '"') => self.json += "\\\"",
            (Some(_), false, ..' ') => self.json += &format!("\\u{:04x}", c as u32),
            (Some(_), false, _) => self.json.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_becomes_json_and_json_stays_as_it_is() {
        let python = "{'a': 'it\\'s \"True\"\n', \"b\": [True, None]}";
        assert_eq!(Lenient::mended(python).unwrap(), r#"{"a": "it's \"True\"\u000a", "b": [true, null]}"#);

        let (pieces, mut random) = (["'", "\"", "\\", "\n", "True", "{", "é"], fastrand::Rng::with_seed(11));
        for _ in 0..1000 {
            let text: String = (0..8).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let json = serde_json::json!({text.clone(): [text, false]}).to_string();
            assert_eq!(Lenient::mended(&json), Some(json));
        }
    }
}
