//! Plugins as things that are packed, signed, installed and granted. Only packing runs their code.

mod installed;
mod pack;
mod permission;
mod signature;

pub use installed::{Installed, Shelf, ShelfError};
pub use pack::{Error, pack};
pub use permission::Permission;
pub use signature::{against, check_policy};
