//! Plugins and skills as things that are packed, signed, installed and granted. Only packing a plugin
//! runs any of their code.

mod installed;
mod pack;
mod permission;
mod plain;
mod signature;
pub mod skill;
mod source;
mod tree;

pub use installed::{Installed, Kind, Shelf};
pub use pack::{Error, pack, wrap};
pub use permission::Permission;
pub use plain::manifest_of;
pub use signature::{against, check_policy, forbids};
pub use source::{Git, Image, Source};
pub use tree::{SIGNATURE_FILE, Tree};

/// The attribute of a manifest that says, a line each, what of its package does not work here.
pub const LEFT_OUT: &str = "left-out";

/// The letters and digits of a text, in lower case, with hyphens between.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}
