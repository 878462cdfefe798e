//! Files' modes, identity, links and locks.
//!
//! On Unix the traits are the standard library's own. Windows has traits of the same names, in which a
//! mode is made up from the read-only mark, and a new file takes its folder's access list.

#[cfg_attr(unix, path = "cap/unix.rs")]
#[cfg_attr(windows, path = "cap/windows.rs")]
pub mod cap;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Has a [`Status`]. Use it in place of `metadata` where [`MetadataExt`] is needed.
pub trait Stat {
    /// With symlinks followed.
    fn status(&self) -> io::Result<Status>;
}

/// Tells that a file has not changed without reading it.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp(u64, u64, i64, i64);

impl Stamp {
    /// `None` for a file so new that a second change could get the same time.
    pub fn of(metadata: &Status) -> Option<Self> {
        let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(metadata.ctime().try_into().ok()?);
        let stamp = Self(metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec());
        (changed.elapsed().ok()? > Duration::from_secs(2)).then_some(stamp)
    }
}

/// Removes a folder even where commands left parts of it read-only, as Go does with its modules.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    fn unlock(folder: &Path) -> io::Result<()> {
        set_mode(folder, 0o700)?;
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                unlock(&entry.path())?;
            }
        }
        Ok(())
    }
    match std::fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(_) => unlock(path).and_then(|()| std::fs::remove_dir_all(path)),
        Ok(()) => Ok(()),
    }
}
