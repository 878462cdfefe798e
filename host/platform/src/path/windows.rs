//! An open file's path on Windows.

use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::AsRawHandle;
use std::path::PathBuf;

use windows_sys::Win32::Storage::FileSystem::GetFinalPathNameByHandleW;

use super::plain;

/// Where an open file is now, as the kernel has it.
#[allow(unsafe_code, reason = "the standard library has this call only for paths")]
pub fn real(file: &File) -> io::Result<PathBuf> {
    let mut name = vec![0; 512];
    loop {
        // SAFETY: the handle is open, and the buffer has the length that is given.
        match unsafe {
            GetFinalPathNameByHandleW(file.as_raw_handle(), name.as_mut_ptr(), name.len() as u32, 0)
        } as usize
        {
            0 => return Err(io::Error::last_os_error()),
            length if length < name.len() => {
                return Ok(plain(std::ffi::OsString::from_wide(&name[..length]).into()));
            }
            needed => name.resize(needed + 1, 0),
        }
    }
}
