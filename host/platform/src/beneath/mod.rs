//! Opening one name in a folder without following any symlink. cap-std alone would follow one that stays inside.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;

pub use system::{ambient, can_list, file, folder, is_link, is_own, is_virtual, remove, root, set_mode};

/// Whether an error says that a symlink or a file stands where a folder should, or a symlink where a file should.
pub fn is_obstacle(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::NotADirectory || is_link(error)
}
