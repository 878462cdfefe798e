//! Stands in for a watch on folders, where the system has none that can be relied on.

use std::ffi::OsStr;
use std::path::Path;

/// macOS and Windows report changes only after a delay, in which a new hook would be missed.
pub enum Watch {}

#[allow(missing_docs, reason = "there is none to call them on")]
impl Watch {
    /// `None` where there can be none.
    pub fn new() -> Option<Self> {
        None
    }

    pub fn add(&mut self, _: &Path) -> bool {
        match *self {}
    }

    pub fn drain(&mut self, _: impl FnMut(&Path, &OsStr, bool)) -> Option<()> {
        match *self {}
    }
}
