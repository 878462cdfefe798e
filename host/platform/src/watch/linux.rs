//! Hears which entries of some folders have come, gone or changed their mode.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};

/// The folders, and the kernel's queue of what has happened in them.
pub struct Watch {
    events: OwnedFd,
    folders: HashMap<i32, PathBuf>,
}

impl Watch {
    /// `None` where there can be none.
    pub fn new() -> Option<Self> {
        Some(Self {
            events: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?,
            folders: Default::default(),
        })
    }

    /// False if the kernel has no room for it.
    pub fn add(&mut self, folder: &Path) -> bool {
        let watched = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::ATTRIB;
        let added = inotify::add_watch(&self.events, folder, watched | WatchFlags::DONT_FOLLOW);
        self.folders.extend(added.map(|number| (number, folder.to_owned())));
        !matches!(added, Err(rustix::io::Errno::NOSPC | rustix::io::Errno::NOMEM))
    }

    /// Passes on each entry's folder, its name, and whether it is a folder. `None` if some were missed.
    pub fn drain(&mut self, mut hear: impl FnMut(&Path, &OsStr, bool)) -> Option<()> {
        let mut buffer = [std::mem::MaybeUninit::uninit(); 16 << 10];
        let mut events = Reader::new(&self.events, &mut buffer);
        while let Ok(event) = events.next() {
            if event.events().contains(ReadFlags::QUEUE_OVERFLOW) {
                return None;
            }
            if event.events().contains(ReadFlags::IGNORED) {
                self.folders.remove(&event.wd());
            }
            if let Some((folder, name)) = self.folders.get(&event.wd()).zip(event.file_name()) {
                let name = std::os::unix::ffi::OsStrExt::from_bytes(name.to_bytes());
                hear(folder, name, event.events().contains(ReadFlags::ISDIR));
            }
        }
        Some(())
    }
}
