//! The fake of `palisade:plugin/assets`: the files that a test has given the plugin.
#![allow(missing_docs, reason = "the WIT documents each function")]

use super::world::with;
use crate::Result;

pub fn names() -> Result<Vec<String>> {
    Ok(with(|world| world.assets.keys().cloned().collect()))
}

pub fn read(name: &str) -> Result<Option<Vec<u8>>> {
    Ok(with(|world| world.assets.get(name).cloned()))
}
