//! The same for cap-std's types, whose paths cannot leave their folder.

use std::io;
use std::path::Path;

// cap-fs-ext has these too, but panics where a value is missing.
use cap_primitives::fs::_WindowsByHandle as ByHandle;
use cap_std::fs::{Dir, Metadata, MetadataExt as _, OpenOptions, OpenOptionsExt as _};
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_BACKUP_SEMANTICS;

use crate::fs::windows::made_up_mode;
pub use crate::fs::windows::{MetadataExt, OpenOptionsExt};

/// A folder's entry has no identity, and none has a time of change but that of its content.
impl MetadataExt for Metadata {
    fn dev(&self) -> u64 {
        ByHandle::volume_serial_number(self).map_or(0, u64::from)
    }

    fn ino(&self) -> u64 {
        ByHandle::file_index(self).unwrap_or(0)
    }

    fn nlink(&self) -> u64 {
        ByHandle::number_of_links(self).map_or(1, u64::from)
    }

    fn mode(&self) -> u32 {
        made_up_mode(self.is_dir(), self.permissions().readonly())
    }

    fn size(&self) -> u64 {
        self.len()
    }

    fn ticks(&self) -> [i64; 2] {
        [self.last_write_time().cast_signed(); 2]
    }
}

impl OpenOptionsExt for OpenOptions {}

/// Marks a file read-only if its owner may not write it by this mode, and unmarks it otherwise.
pub fn set_mode(folder: &Dir, path: impl AsRef<Path>, mode: u32) -> io::Result<()> {
    let found = folder.metadata(&path)?;
    let mut permissions = found.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    if found.is_dir() { Ok(()) } else { folder.set_permissions(path, permissions) }
}

/// Makes a symlink, which takes Developer Mode or an administrator. Its target must be relative.
pub fn symlink(folder: &Dir, target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    match folder.is_dir(link.as_ref().with_file_name(target.as_ref())) {
        true => folder.symlink_dir(target, link),
        false => folder.symlink_file(target, link),
    }
}

/// Opens a file or folder for reading. It can still be replaced meanwhile.
pub fn open_at_once(folder: &Dir, path: impl AsRef<Path>) -> io::Result<std::fs::File> {
    let mut options = OpenOptions::new();
    Ok(folder.open_with(path, options.read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS))?.into_std())
}
