//! With cap-std's own way not to follow, which takes junctions for symlinks too.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsMaybeDirExt};
use cap_std::fs::{Dir, Metadata, OpenOptions};
use windows_sys::Win32::Foundation::{ERROR_STOPPED_ON_SYMLINK, ERROR_TOO_MANY_LINKS};

fn refuse_if(is_link: bool) -> io::Result<()> {
    if is_link { Err(io::Error::from_raw_os_error(ERROR_STOPPED_ON_SYMLINK.cast_signed())) } else { Ok(()) }
}

/// A folder by its path, through any symlink.
pub fn ambient(path: &Path) -> io::Result<Dir> {
    Dir::open_ambient_dir(path, cap_std::ambient_authority())
}

/// A folder by its path, whose last part is no symlink.
pub fn root(path: &Path) -> io::Result<Dir> {
    let folder = ambient(path)?;
    refuse_if(path.symlink_metadata()?.is_symlink()).map(|()| folder)
}

/// A folder in another.
pub fn folder(from: &Dir, name: &OsStr) -> io::Result<Dir> {
    from.open_dir_nofollow(name)
}

/// Something to read, which need not be a regular file.
pub fn file(from: &Dir, name: &OsStr) -> io::Result<File> {
    let opened =
        from.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).maybe_dir(true));
    opened.map(cap_std::fs::File::into_std)
}

/// Whether opening has failed because it is a symlink.
pub fn is_link(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error().map(i32::cast_unsigned),
        Some(ERROR_STOPPED_ON_SYMLINK | ERROR_TOO_MANY_LINKS)
    )
}

/// Whether this user can list a folder, and open what is in it.
pub fn can_list(from: &Dir, name: &OsStr) -> bool {
    folder(from, name).and_then(|folder| folder.entries()).is_ok()
}

/// Windows mounts nothing like `/proc` in a folder.
pub fn is_virtual(_: &Dir) -> bool {
    false
}

/// Always so, as no file there runs as its owner.
pub fn is_own(_: &Metadata) -> bool {
    true
}

/// Removes anything but a folder. A symlink to one is removed as a folder is, and a read-only file has to lose that mark.
pub fn remove(from: &Dir, name: &OsStr) -> io::Result<()> {
    from.remove_file_or_symlink(name).or_else(|error| match error.kind() {
        io::ErrorKind::PermissionDenied if set_mode(from, name, 0o600).is_ok() => from.remove_file(name),
        _ => Err(error),
    })
}

/// All that a mode decides there is whether a file is read-only.
pub fn set_mode(from: &Dir, name: &OsStr, mode: u32) -> io::Result<()> {
    let found = from.symlink_metadata(name)?;
    refuse_if(found.is_symlink())?;
    if found.is_dir() { Ok(()) } else { crate::fs::cap::set_mode(from, Path::new(name), mode) }
}
