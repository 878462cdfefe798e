//! Messages on the standard streams. `lsp_server`'s reader allocates any length that it is told, ends at one
//! bad message and quotes it whole, so only its writer is used.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::json;

use crate::Error;

pub(crate) const MAX_MESSAGE_BYTES: u64 = 128 << 20;
const MAX_HEADER_BYTES: u64 = 4096;

pub(crate) enum Incoming {
    Message(Message),
    /// It is not JSON-RPC, and may have been an edit.
    Garbled {
        is_edit: bool,
    },
}

/// `None` at the end of the input.
pub(crate) fn read(input: &mut impl BufRead) -> Result<Option<Incoming>, Error> {
    let (mut length, mut header) = (None, input.by_ref().take(MAX_HEADER_BYTES));
    loop {
        let mut line = Vec::new();
        if header.read_until(b'\n', &mut line)? == 0 {
            let is_clean = header.limit() == MAX_HEADER_BYTES;
            return if is_clean { Ok(None) } else { Err(Error::Framing("a header does not end")) };
        }
        match String::from_utf8_lossy(&line).trim().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse::<u64>().ok();
            }
            Some((name, _)) if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => {}
            None if line.trim_ascii().is_empty() => break,
            _ => return Err(Error::Framing("a message must start with headers")),
        }
    }
    let length = length.ok_or(Error::Framing("a message has no Content-Length"))?;
    if length > MAX_MESSAGE_BYTES {
        return Err(Error::TooLarge);
    }
    let mut body = Vec::new();
    if (input.take(length).read_to_end(&mut body)? as u64) < length {
        return Err(Error::Framing("it ends within a message"));
    }
    let body = String::from_utf8_lossy(&body);
    let garbled = |_| Incoming::Garbled { is_edit: body.contains("didChange") };
    Ok(Some(serde_json::from_str(&body).map_or_else(garbled, Incoming::Message)))
}

pub(crate) fn write(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// The answer to a garbled message has a null id, which [`Message`] cannot hold.
pub(crate) fn write_parse_error() -> io::Result<()> {
    let error = json!({"code": ErrorCode::ParseError as i32, "message": "This is not a JSON-RPC message."});
    let (body, mut output) =
        (json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string(), io::stdout());
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

#[test]
fn a_sound_message_is_read_whatever_follows_and_noise_ends_in_an_error_or_the_end() {
    let mut random = fastrand::Rng::with_seed(9);
    let pieces = ["Content-Length", ": ", "\r\n", "\n", "2", "99999999999999999999", "-1", "{}", "é", "x"];
    for _ in 0..2000 {
        let noise: String = (0..random.usize(..12)).filter_map(|_| random.choice(pieces)).collect();
        let text = format!("content-length:15\r\nContent-Type: a\r\n\r\n{{\"method\":\"é\"}}{noise}");
        let mut input = text.as_bytes();
        let first = read(&mut input);
        assert!(matches!(first, Ok(Some(Incoming::Message(Message::Notification(it)))) if it.method == "é"));
        while let Ok(Some(incoming)) = read(&mut input) {
            assert!(matches!(incoming, Incoming::Garbled { is_edit: false }), "{noise}");
        }
    }
}
