//! Paths: their bytes, and the one spelling by which two can be compared.

#[cfg(not(target_os = "linux"))]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use crate::{WINDOWS, names};
#[cfg(not(target_os = "linux"))]
pub use system::real;

/// On Unix, the bytes that the kernel has. On Windows, UTF-8 wherever the name is Unicode.
pub fn bytes(name: &OsStr) -> &[u8] {
    name.as_encoded_bytes()
}

/// The reverse. On Windows, what is not UTF-8 is lost.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, OsStr> {
    #[cfg(unix)]
    return Cow::Borrowed(std::os::unix::ffi::OsStrExt::from_bytes(bytes));
    #[cfg(windows)]
    Cow::Owned(String::from_utf8_lossy(bytes).into_owned().into())
}

/// With `/` between its parts, as plugins, git and globs take it.
pub fn slashed(path: &Path) -> Cow<'_, str> {
    let text = path.to_string_lossy();
    if WINDOWS && !text.starts_with(r"\\?\") { text.replace('\\', "/").into() } else { text }
}

/// The same, as a path. It equals the one that was given.
pub fn with_slashes(path: &Path) -> PathBuf {
    if WINDOWS && path.to_str().is_some() { slashed(path).into_owned().into() } else { path.to_owned() }
}

/// Has a canonical form.
pub trait Canonical {
    /// Absolute, with symlinks followed, and each name as it is on disk. On Windows it has no `\\?\`
    /// unless it needs one, as most programs cannot take that.
    fn canonical(&self) -> io::Result<PathBuf>;
}

impl Canonical for Path {
    fn canonical(&self) -> io::Result<PathBuf> {
        self.canonicalize().map(plain)
    }
}

fn plain(path: PathBuf) -> PathBuf {
    if WINDOWS { path.to_str().and_then(names::plain).map_or(path, PathBuf::from) } else { path }
}

/// On Windows, where a file answers to any letter case and to a short name, gives a path that has no
/// symlinks the names that it has on disk, if something is there.
pub fn respell(path: &mut PathBuf) {
    if WINDOWS && let Ok(real) = path.canonical() {
        *path = real;
    }
}

/// Whether a path is a folder or under it, by the system's rules for names. Neither need exist.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    path.starts_with(folder)
        || WINDOWS && names::is_within(&path.to_string_lossy(), &folder.to_string_lossy())
}

/// Where an open file is now, as the kernel has it.
#[cfg(target_os = "linux")]
pub fn real(file: &std::fs::File) -> io::Result<PathBuf> {
    std::fs::read_link(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)))
}
