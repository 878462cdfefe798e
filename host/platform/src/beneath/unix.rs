//! With `openat` and `O_NOFOLLOW`.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt as _;
use std::path::Path;

use cap_std::fs::{Dir, Metadata, MetadataExt, Permissions, PermissionsExt};
use rustix::fs::{Access, AtFlags, CWD, Mode, OFlags};
use rustix::io::Errno;

fn open(folder: impl AsFd, name: &OsStr, flags: OFlags) -> io::Result<File> {
    let always = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOCTTY;
    Ok(rustix::fs::openat(folder, name, always | flags, Mode::empty())?.into())
}

/// A folder by its path, through any symlink.
pub fn ambient(path: &Path) -> io::Result<Dir> {
    open(CWD, path.as_os_str(), OFlags::DIRECTORY).map(Dir::from_std_file)
}

/// A folder by its path, whose last part is no symlink.
pub fn root(path: &Path) -> io::Result<Dir> {
    open(CWD, path.as_os_str(), OFlags::DIRECTORY | OFlags::NOFOLLOW).map(Dir::from_std_file)
}

/// A folder in another.
pub fn folder(from: &Dir, name: &OsStr) -> io::Result<Dir> {
    open(from, name, OFlags::DIRECTORY | OFlags::NOFOLLOW).map(Dir::from_std_file)
}

/// Something to read, which need not be a regular file. A pipe does not make it wait.
pub fn file(from: &Dir, name: &OsStr) -> io::Result<File> {
    open(from, name, OFlags::NOFOLLOW)
}

/// Whether opening has failed because it is a symlink.
pub fn is_link(error: &io::Error) -> bool {
    Errno::from_io_error(error) == Some(Errno::LOOP)
}

/// Whether this user can list a folder, and open what is in it.
pub fn can_list(from: &Dir, name: &OsStr) -> bool {
    rustix::fs::accessat(from, name, Access::READ_OK | Access::EXEC_OK, AtFlags::empty()).is_ok()
}

/// Whether a folder is one such as `/proc`, whose files are no files.
pub fn is_virtual(folder: &Dir) -> bool {
    rustix::fs::fstatvfs(folder).is_ok_and(|system| system.f_blocks == 0)
}

/// Whether this user owns it.
pub fn is_own(found: &Metadata) -> bool {
    found.uid() == rustix::process::geteuid().as_raw()
}

/// Removes anything but a folder.
pub fn remove(from: &Dir, name: &OsStr) -> io::Result<()> {
    from.remove_file(name)
}

/// Of a file or a folder, even one that cannot be read.
pub fn set_mode(from: &Dir, name: &OsStr, mode: u32) -> io::Result<()> {
    match file(from, name) {
        Ok(file) => file.set_permissions(std::fs::Permissions::from_mode(mode)),
        // A symlink would have given another error.
        Err(error) if Errno::from_io_error(&error) == Some(Errno::ACCESS) => {
            from.set_permissions(name, Permissions::from_mode(mode))
        }
        Err(error) => Err(error),
    }
}
