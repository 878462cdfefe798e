//! Hears which files have been written, and where the kernel cannot be relied on for that, says so.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;

/// Each path with whether something has come or gone there, rather than been written.
pub type Heard = BTreeMap<PathBuf, bool>;

/// Of some folders, but not of those in them.
#[cfg(target_os = "linux")]
pub struct Watch {
    queue: std::os::fd::OwnedFd,
    folders: std::collections::HashMap<i32, PathBuf>,
}

/// File systems that other machines write too: NFS, three of SMB, FUSE, 9P, Ceph, two of AFS,
/// Lustre, GPFS and VirtualBox's shared folders.
#[cfg(target_os = "linux")]
const REMOTE: [u32; 12] = [
    0x6969,
    0x517b,
    0xff53_4d42,
    0xfe53_4d42,
    0x6573_5546,
    0x0102_1997,
    0x00c3_6400,
    0x5346_414f,
    0x6b41_4653,
    0x0bd0_0bd0,
    0x4750_4653,
    0x786f_4256,
];

#[cfg(target_os = "linux")]
impl Watch {
    /// The error is why there can be none.
    pub fn new() -> Result<Self, &'static str> {
        use rustix::fs::inotify::{CreateFlags, init};
        let queue = init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK);
        Ok(Self {
            queue: queue.map_err(|_| "fs.inotify.max_user_instances is used up")?,
            folders: Default::default(),
        })
    }

    /// The open folder's events are heard under this path from now on.
    pub fn add(&mut self, folder: &Dir, path: &Path) -> Result<(), &'static str> {
        use rustix::fs::inotify::{WatchFlags as On, add_watch};
        if rustix::fs::fstatfs(folder).is_ok_and(|system| REMOTE.contains(&(system.f_type as u32))) {
            return Err("this is a network file system");
        }
        // A write through a mapping shows only as the closing of the file.
        let events =
            On::CREATE | On::DELETE | On::MOVE | On::ATTRIB | On::MODIFY | On::CLOSE_WRITE | On::EXCL_UNLINK;
        let open = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(folder));
        let number = add_watch(&self.queue, open, events).map_err(|error| match error {
            rustix::io::Errno::NOSPC => "fs.inotify.max_user_watches is used up",
            _ => "a folder cannot be watched",
        })?;
        self.folders.insert(number, path.to_owned());
        Ok(())
    }

    /// All since the last time, or `None` if the kernel has dropped some.
    pub fn drain(&mut self) -> Option<Heard> {
        use rustix::fs::inotify::{ReadFlags as Was, Reader};
        /// A process that never stops writing must not keep this going.
        const MAX_EVENTS: usize = 1 << 17;
        let (mut buffer, mut heard) = ([std::mem::MaybeUninit::uninit(); 32 << 10], Some(Heard::new()));
        let mut reader = Reader::new(&self.queue, &mut buffer);
        for _ in 0..MAX_EVENTS {
            let event = match reader.next() {
                Ok(event) => event,
                Err(error) => return heard.filter(|_| error == rustix::io::Errno::AGAIN),
            };
            if event.events().intersects(Was::QUEUE_OVERFLOW | Was::UNMOUNT) {
                heard = None;
            } else if event.events().contains(Was::IGNORED) {
                self.folders.remove(&event.wd());
            } else if let Some((heard, folder)) = heard.as_mut().zip(self.folders.get(&event.wd())) {
                let name = event.file_name().map(|name| {
                    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name.to_bytes())
                });
                *heard.entry(name.map_or(folder.clone(), |name| folder.join(name))).or_default() |=
                    event.events().intersects(Was::CREATE | Was::DELETE | Was::MOVED_FROM | Was::MOVED_TO);
            }
        }
        None
    }
}

/// macOS and Windows report after a delay, so a command's last writes would be missed.
#[cfg(not(target_os = "linux"))]
pub struct Watch;

#[cfg(not(target_os = "linux"))]
impl Watch {
    const NONE: &str = "this system has no inotify";

    /// The error is why there can be none.
    pub fn new() -> Result<Self, &'static str> {
        Err(Self::NONE)
    }

    /// Always fails.
    pub fn add(&mut self, _: &Dir, _: &Path) -> Result<(), &'static str> {
        Err(Self::NONE)
    }

    /// Always `None`.
    pub fn drain(&mut self) -> Option<Heard> {
        None
    }
}
