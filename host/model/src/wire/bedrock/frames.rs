//! Splits an AWS event stream into its events.
//!
//! A frame is its own length, that of its headers, a checksum of those two, the headers, a
//! payload, and a checksum of it all. Each number is four bytes, the highest first.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::Error;
use crate::wire::check_event;

const PRELUDE_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 4;
const STRING: u8 = 7;

#[derive(Default)]
pub(in crate::wire) struct Frames {
    held: Vec<u8>,
}

impl Frames {
    /// Each event is `{"<its type>": <its payload>}`, and a failure is `{"error": ...}`.
    /// Those before a damaged frame are added too.
    pub(in crate::wire) fn feed(&mut self, bytes: &[u8], events: &mut Vec<String>) -> Result<(), Error> {
        self.held.extend_from_slice(bytes);
        let mut rest = &self.held[..];
        // A frame is shorter than 16 MiB, so anything that starts otherwise is text.
        while let Some(prelude @ [0, ..]) = rest.get(..PRELUDE_BYTES) {
            let lengths = checked(prelude)?;
            let Some((frame, after)) = rest.split_at_checked(number(&lengths[..4])) else { break };
            let parts = checked(frame)?
                .get(PRELUDE_BYTES..)
                .and_then(|body| body.split_at_checked(number(&lengths[4..])));
            parts.map_or(Ok(()), |(_, payload)| check_event(payload))?;
            let event = parts.and_then(|(head, payload)| event(&headers(head)?, payload));
            events.push(event.ok_or_else(|| Error::malformed(&String::from_utf8_lossy(frame)))?.to_string());
            rest = after;
        }
        self.held.drain(..self.held.len() - rest.len());
        Ok(())
    }
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

/// The bytes before the checksum. Damage on the way is worth another try, as a cut is.
fn checked(bytes: &[u8]) -> Result<&[u8], Error> {
    let (covered, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>().ok_or(Error::Cut(None))?;
    let mut crc = flate2::Crc::new();
    crc.update(covered);
    if crc.sum() == u32::from_be_bytes(*checksum) { Ok(covered) } else { Err(Error::Cut(None)) }
}

/// The headers that are strings.
fn headers(mut rest: &[u8]) -> Option<HashMap<&str, &str>> {
    let mut headers = HashMap::new();
    while !rest.is_empty() {
        let length = number(rest.split_off(..1)?);
        let (name, kind) = (rest.split_off(..length)?, *rest.split_off_first()?);
        let length = match kind {
            6 | STRING => number(rest.split_off(..2)?),
            // Two booleans, four widths of integer, bytes, a string, a time and a UUID.
            _ => *[0, 0, 1, 2, 4, 8, 0, 0, 8, 16].get(usize::from(kind))?,
        };
        let value = rest.split_off(..length)?;
        if kind == STRING {
            headers.insert(str::from_utf8(name).ok()?, str::from_utf8(value).ok()?);
        }
    }
    Some(headers)
}

fn event(headers: &HashMap<&str, &str>, payload: &[u8]) -> Option<Value> {
    let payload = serde_json::from_slice::<Value>(payload).ok();
    let Some(failure) = headers.get(":exception-type").or(headers.get(":error-code")) else {
        return Some(json!({*headers.get(":event-type")?: payload?}));
    };
    let code = match failure.to_lowercase().as_str() {
        "throttlingexception" => 429,
        "validationexception" => 400,
        "accessdeniedexception" => 403,
        _ => 500,
    };
    let said = payload.as_ref().and_then(|payload| payload["message"].as_str());
    let message = said.or(headers.get(":error-message").copied()).unwrap_or_default();
    Some(json!({"error": {"code": code, "message": format!("{failure}: {message}")}}))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(headers: &[u8], payload: &[u8]) -> Vec<u8> {
        let seal = |mut bytes: Vec<u8>| {
            let mut crc = flate2::Crc::new();
            crc.update(&bytes);
            bytes.extend(crc.sum().to_be_bytes());
            bytes
        };
        let lengths =
            [16 + headers.len() + payload.len(), headers.len()].map(|length| (length as u32).to_be_bytes());
        seal([&seal(lengths.concat()), headers, payload].concat())
    }

    #[test]
    fn frames_survive_any_chunking_and_a_damaged_one_gives_no_event() {
        let one = frame(b"\x01t\x08timetime\x01b\x00\x0b:event-type\x07\x00\x01e", "\"é\"".as_bytes());
        let (stream, mut random) = (one.repeat(3), fastrand::Rng::with_seed(21));
        for _ in 0..500 {
            let (mut frames, mut events) = (Frames::default(), Vec::new());
            stream.chunks(random.usize(1..70)).for_each(|chunk| frames.feed(chunk, &mut events).unwrap());

            let mut damaged = one.clone();
            damaged[random.usize(1..one.len())] ^= random.u8(1..);
            assert!(matches!(Frames::default().feed(&damaged, &mut events), Err(Error::Cut(None))));

            let noise = Vec::from_iter((0..random.usize(..20)).map(|_| random.u8(..12)));
            assert!(matches!(
                Frames::default().feed(&frame(&noise, b"{}"), &mut events),
                Err(Error::Malformed(_))
            ));
            assert_eq!(events, [r#"{"e":"é"}"#; 3]);
        }
    }
}
