//! What a tool remembers from one call to the next: lines, after one that has their version.

use palisade_sdk::state::{self, Span};
use palisade_sdk::{Error, ErrorKind, Result};

const VERSION: &str = "version 1";

pub(crate) fn recall(key: &str) -> Result<Vec<String>> {
    let Some(text) = state::get(Span::Project, key)? else { return Ok(Vec::new()) };
    let mut lines = text.lines();
    match lines.next() {
        Some(VERSION) => Ok(lines.map(str::to_owned).collect()),
        _ => {
            Err(Error::new(ErrorKind::Failed, format!("What is stored for `{key}` needs a newer Palisade.")))
        }
    }
}

pub(crate) fn keep(key: &str, lines: &[String]) -> Result<()> {
    state::set(Span::Project, key, Some(&format!("{VERSION}\n{}", lines.join("\n"))))
}

/// FNV-1a, which unlike the standard hasher is the same in every build.
pub(crate) fn fingerprint(parts: [&str; 2]) -> String {
    let bytes = parts.into_iter().flat_map(|part| part.bytes().chain([0]));
    format!(
        "{:016x}",
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte))
            .wrapping_mul(0x100_0000_01b3))
    )
}
