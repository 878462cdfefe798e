//! What Palisade keeps on disk: session logs, the change journal and the audit log.
//!
//! Logs are append-only, versioned JSON Lines files with one writer each. Everything else is a
//! plain file, replaced atomically. All of it is private to the user.

mod audit;
mod digest;
mod document;
mod error;
mod files;
mod grants;
mod journal;
mod log;
mod project;

pub use audit::Audit;
pub use digest::Digest;
pub use document::{Document, newer_version};
pub use error::{Error, Result};
pub use files::{create_folder, replace_file, utf8};
pub use grants::Grants;
pub use journal::{Change, Journal, Previous};
pub use log::{Contents, Format, Log, lines};
pub use project::{Project, SessionId};
