//! Hears which entries of some folders have come, gone or changed their mode.

use std::ffi::OsStr;
use std::path::Path;

/// The folders, and the kernel's queue of what has happened in them.
#[cfg(target_os = "linux")]
pub struct Watch {
    events: std::os::fd::OwnedFd,
    folders: std::collections::HashMap<i32, std::path::PathBuf>,
}

#[cfg(target_os = "linux")]
impl Watch {
    /// `None` where there can be none.
    pub fn new() -> Option<Self> {
        use rustix::fs::inotify::{self, CreateFlags};
        Some(Self {
            events: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?,
            folders: Default::default(),
        })
    }

    /// False if the kernel has no room for it.
    pub fn add(&mut self, folder: &Path) -> bool {
        use rustix::fs::inotify::{self, WatchFlags};
        let watched = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::ATTRIB;
        let added = inotify::add_watch(&self.events, folder, watched | WatchFlags::DONT_FOLLOW);
        self.folders.extend(added.map(|number| (number, folder.to_owned())));
        !matches!(added, Err(rustix::io::Errno::NOSPC | rustix::io::Errno::NOMEM))
    }

    /// Passes on each entry's folder, its name, and whether it is a folder. `None` if some were missed.
    pub fn drain(&mut self, mut hear: impl FnMut(&Path, &OsStr, bool)) -> Option<()> {
        use rustix::fs::inotify::{ReadFlags, Reader};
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

/// macOS and Windows report changes only after a delay, in which a new hook would be missed.
#[cfg(not(target_os = "linux"))]
pub enum Watch {}

#[cfg(not(target_os = "linux"))]
#[allow(missing_docs, reason = "there is none to call them on")]
impl Watch {
    /// `None` where there can be none.
    pub fn new() -> Option<Self> {
        None
    }

    pub fn add(&mut self, _: &Path) -> bool {
        match *self {}
    }

    pub fn drain(&mut self, _: impl FnMut(&Path, &OsStr, bool)) -> Option<()> {
        match *self {}
    }
}
