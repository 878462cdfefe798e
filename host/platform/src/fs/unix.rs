//! Files on Linux and macOS.

use std::fs::{File, Permissions, TryLockError};
use std::io;
use std::os::fd::AsFd;
pub use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, symlink};
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::{Mode, OFlags, RawMode, XattrFlags};

use super::Stat;

/// The kernel's cap on a list of attributes, and on one value.
const ATTRIBUTE_BYTES: usize = 64 << 10;

/// What is known of a file, its identity included.
pub type Status = std::fs::Metadata;

impl Stat for Path {
    fn status(&self) -> io::Result<Status> {
        self.metadata()
    }
}

impl Stat for File {
    fn status(&self) -> io::Result<Status> {
        self.metadata()
    }
}

/// Of a symlink itself, if that is what is there.
pub fn link_status(path: &Path) -> io::Result<Status> {
    path.symlink_metadata()
}

/// Sets the permission bits of what a path leads to.
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Sets an open file's permission bits.
pub fn set_file_mode(file: &impl AsFd, mode: u32) -> io::Result<()> {
    Ok(rustix::fs::fchmod(file, Mode::from_raw_mode(mode as RawMode))?)
}

/// Only root can give a file away. Anyone else keeps the group if they can, as editors do.
pub fn keep_owner(file: &impl AsFd, user: u32, group: u32) -> io::Result<()> {
    fchown(file, Some(user), Some(group)).or_else(|_| fchown(file, None, Some(group)))
}

/// Gives a file the mode of the one that it will replace, and as far as it can its owner and attributes.
pub fn copy_metadata(old: &File, status: &Status, new: &impl AsFd) -> io::Result<()> {
    if let Err(error) = keep_owner(new, status.uid(), status.gid()) {
        tracing::warn!("a replaced file could not keep its owner: {error}");
    }
    set_file_mode(new, status.mode())?;

    let mut names = Vec::with_capacity(ATTRIBUTE_BYTES);
    // This fails on a file system that has no attributes.
    if rustix::fs::flistxattr(old, rustix::buffer::spare_capacity(&mut names)).is_ok() {
        for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            let mut value = Vec::with_capacity(ATTRIBUTE_BYTES);
            let read = rustix::fs::fgetxattr(old, name, rustix::buffer::spare_capacity(&mut value));
            if let Err(error) =
                read.and_then(|_| rustix::fs::fsetxattr(new, name, &value, XattrFlags::empty()))
            {
                tracing::warn!("a replaced file could not keep {}: {error}", name.escape_ascii());
            }
        }
    }
    Ok(())
}

/// Opens a file for reading, unless the path ends in a symlink. A pipe does not make it wait.
pub fn open_no_follow(path: &Path) -> io::Result<File> {
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    File::options().read(true).custom_flags(flags).open(path)
}

/// Whether this user owns it.
pub fn is_own(status: &Status) -> bool {
    status.uid() == rustix::process::geteuid().as_raw()
}

/// Whether this process is root's.
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// A new folder for this user alone, which is removed when it is dropped.
pub fn private_temp_folder(prefix: &str, parent: &Path) -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir_in(parent)
}

/// Takes a file's exclusive lock, without waiting. Others can still read the file.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

/// Shortens a file that is open for appending.
pub fn truncate(file: &File, _path: &Path, length: u64) -> io::Result<()> {
    file.set_len(length)
}

/// The system's error for a chain of symlinks that does not end.
pub fn too_many_links() -> io::Error {
    rustix::io::Errno::LOOP.into()
}

/// The system's error for a file that may not be opened.
pub fn access_denied() -> io::Error {
    rustix::io::Errno::ACCESS.into()
}
