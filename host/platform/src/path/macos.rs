//! An open file's path on macOS.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use super::from_bytes;

/// Where an open file is now, as the kernel has it.
pub fn real(file: &File) -> io::Result<PathBuf> {
    Ok(from_bytes(rustix::fs::getpath(file)?.as_bytes()).into_owned().into())
}
