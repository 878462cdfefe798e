//! The same for cap-std's types, whose paths cannot leave their folder.

use std::io;
use std::path::Path;

use cap_std::fs::{Dir, OpenOptions, Permissions, PermissionsExt};
pub use cap_std::fs::{MetadataExt, OpenOptionsExt};
use rustix::fs::OFlags;

/// Sets the permission bits of what a path leads to.
pub fn set_mode(folder: &Dir, path: impl AsRef<Path>, mode: u32) -> io::Result<()> {
    folder.set_permissions(path, Permissions::from_mode(mode))
}

/// Makes a symlink, which can point anywhere.
pub fn symlink(folder: &Dir, target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    folder.symlink_contents(target, link)
}

/// Opens a file or folder for reading. A pipe does not make it wait.
pub fn open_at_once(folder: &Dir, path: impl AsRef<Path>) -> io::Result<std::fs::File> {
    let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
    Ok(folder.open_with(path, OpenOptions::new().read(true).custom_flags(flags))?.into_std())
}
