//! Win32's conventions for errors and text.

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;

/// Of a function that returns zero when it fails.
pub(crate) fn check(returned: i32) -> io::Result<()> {
    if returned == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// UTF-16, with a NUL at its end.
pub(crate) fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}
