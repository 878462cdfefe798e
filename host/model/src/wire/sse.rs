//! Splits server-sent events, or lines of JSON, into their data, wherever the chunks happen to end.

/// Event names are dropped, as every wire format repeats them in the data.
#[derive(Default)]
pub(super) struct Events {
    line: Vec<u8>,
    after_carriage_return: bool,
    data: String,
    /// Whether the data has more than one line.
    continued: bool,
}

impl Events {
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut events = Vec::new();
        for &byte in bytes {
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\n' | b'\r' => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
            self.after_carriage_return = byte == b'\r';
        }
        events
    }

    /// The last event, if the stream ended without the blank line after it.
    pub(super) fn finish(&mut self) -> Vec<String> {
        self.feed(b"\n\n\n")
    }

    fn end_line(&mut self) -> Option<String> {
        let bytes = std::mem::take(&mut self.line);
        let (line, _) = encoding_rs::UTF_8.decode_with_bom_removal(&bytes);
        let Some(data) = line.strip_prefix("data:") else {
            return (line.is_empty() && !self.data.is_empty()).then(|| std::mem::take(&mut self.data));
        };
        let data = data.trim();
        // Some servers leave out the blank line between events, which then have one line each.
        self.continued &= !self.data.is_empty();
        let starts_event = !self.continued && (data.starts_with('{') || data == "[DONE]");
        if starts_event && serde_json::from_str::<serde::de::IgnoredAny>(&self.data).is_ok() {
            return Some(std::mem::replace(&mut self.data, data.to_owned()));
        }
        if !self.data.is_empty() {
            self.data.push('\n');
            self.continued = true;
        }
        self.data += data;
        None
    }
}

/// JSON, one value to a line.
#[derive(Default)]
pub(super) struct Lines {
    line: Vec<u8>,
    /// Whether the first line was one of Ollama's events. If not, the body is no such stream.
    is_stream: Option<bool>,
}

impl Lines {
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                let line = String::from_utf8_lossy(std::mem::take(&mut self.line).trim_ascii()).into_owned();
                let is_event = || {
                    super::check_event(line.as_bytes()).is_ok()
                        && serde_json::from_str::<serde_json::Value>(&line)
                            .is_ok_and(|event| event.get("done").is_some())
                };
                if !line.is_empty() && *self.is_stream.get_or_insert_with(is_event) {
                    lines.push(line);
                }
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_survive_any_line_ending_and_any_chunking() {
        let stream = "\u{feff}data: {\"a\":\"é🦀\"}\n\n: ping\n\nevent: x\ndata:{\"b\":\ndata: {}}\n\ndata: {}\ndata: [DONE]";
        let mut random = fastrand::Rng::with_seed(3);
        for ending in ["\n", "\r\n", "\r"] {
            let stream = stream.replace('\n', ending);
            for _ in 0..200 {
                let mut events = Events::default();
                let chunks = stream.as_bytes().chunks(random.usize(1..20));
                let mut data: Vec<_> = chunks.flat_map(|chunk| events.feed(chunk)).collect();
                data.extend(events.finish());
                assert_eq!(data, ["{\"a\":\"é🦀\"}", "{\"b\":\n{}}", "{}", "[DONE]"]);
            }
        }
    }
}
