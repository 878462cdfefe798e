//! Takes the values of secrets out of text. It stops accidents; a program that encodes a value
//! gets it through.

pub(crate) const MARK: &str = "[secret]";

#[derive(Default)]
pub(crate) struct Scrubber {
    /// The longest first, as one can hold another.
    values: Vec<String>,
    /// Live text that may be the start of a value.
    held: String,
}

impl Scrubber {
    pub(crate) fn new(values: Vec<String>) -> Self {
        let mut scrubber = Self::default();
        scrubber.add(values);
        scrubber
    }

    pub(crate) fn add(&mut self, values: Vec<String>) {
        self.values.extend(values);
        self.values.sort_by(|one, other| other.len().cmp(&one.len()).then(one.cmp(other)));
        self.values.dedup();
    }

    pub(crate) fn bytes(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.values.iter().fold(bytes, |bytes, value| {
            let (mut kept, mut from) = (Vec::new(), 0);
            for at in memchr::memmem::find_iter(&bytes, value) {
                kept.extend_from_slice(&bytes[from..at]);
                kept.extend_from_slice(MARK.as_bytes());
                from = at + value.len();
            }
            if from == 0 { bytes } else { [&kept, &bytes[from..]].concat() }
        })
    }

    /// Also cuts a text that is longer than any command, as a plugin chooses some.
    pub(crate) fn json(&self, value: &mut serde_json::Value) {
        match value {
            serde_json::Value::String(text) => {
                *text = self.whole(text);
                text.truncate(text.floor_char_boundary(128 << 10));
            }
            serde_json::Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            serde_json::Value::Object(fields) => fields.values_mut().for_each(|field| self.json(field)),
            _ => {}
        }
    }

    pub(crate) fn whole(&self, text: &str) -> String {
        self.values.iter().fold(text.to_owned(), |text, value| {
            if text.contains(value) { text.replace(value, MARK) } else { text }
        })
    }

    /// The part of the text so far that is safe to show.
    pub(crate) fn feed(&mut self, text: &str) -> String {
        let text = std::mem::take(&mut self.held) + text;
        let mut text = self.whole(&text);
        let starts_value = |&at: &usize| {
            text.get(at..).is_some_and(|end| self.values.iter().any(|value| value.starts_with(end)))
        };
        let earliest = text.len().saturating_sub(self.values.first().map_or(0, String::len));
        self.held = text.split_off((earliest..text.len()).find(starts_value).unwrap_or(text.len()));
        text
    }

    pub(crate) fn rest(&mut self) -> String {
        std::mem::take(&mut self.held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_removed_wherever_the_text_is_split() {
        let characters: Vec<char> = "é tok-é-123 tok-é-12 tok-tok-é-123 tok".chars().collect();
        for size in 1..20 {
            let mut scrubber = Scrubber::new(vec!["tok-é-123".to_owned()]);
            let shown: String =
                characters.chunks(size).map(|piece| scrubber.feed(&String::from_iter(piece))).collect();
            assert_eq!(shown + &scrubber.rest(), "é [secret] tok-é-12 tok-[secret] tok");
        }
    }
}
