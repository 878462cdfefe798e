//! Changes a file's text and none of its other bytes, for `edit` and `patch`.
//!
//! Matching happens on the text as `read` shows it (`document`). What was matched is then compared
//! with its replacement, and only the characters that differ are spliced into the file (`splice`).

mod closest;
mod document;
mod loose;
pub mod patch;
pub mod replace;
mod splice;

use document::Document;
