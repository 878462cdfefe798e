//! The watch on a snapshot's folders.

use std::path::Path;

use cap_std::fs::Dir;
pub use palisade_platform::changes::{Heard, Watch};

/// A watch, or why there is none.
pub(crate) struct Ears(pub(crate) Result<Watch, &'static str>);

impl Ears {
    /// After one failure the whole watch goes, which leaves the kernel's share to others.
    pub(crate) fn add(&mut self, folder: &Dir, path: &Path) {
        if let Ok(Err(why)) = self.0.as_mut().map(|watch| watch.add(folder, path)) {
            self.0 = Err(why);
        }
    }
}
