//! The fake of `palisade:plugin/report`: text that the test can read afterwards.
#![allow(missing_docs, reason = "the WIT documents each function")]

use super::world;

pub fn progress(text: &str) {
    world::with(|world| world.progress += text);
}

pub fn log(message: &str) {
    world::with(|world| world.log.push(message.to_owned()));
}
