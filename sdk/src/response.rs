//! Reading a response whole.

use crate::Result;
use crate::http::Response;

impl Response {
    /// The rest of the body.
    pub fn read_all(&self) -> Result<Vec<u8>> {
        // The host has the whole body by now, of at most 32 MiB.
        let mut body = Vec::new();
        loop {
            match self.read(1 << 20)? {
                part if part.is_empty() => return Ok(body),
                part => body.extend(part),
            }
        }
    }
}
