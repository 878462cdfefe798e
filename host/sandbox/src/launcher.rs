//! The launcher process: forks a keeper for each request, and cleans up when the host is gone.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};

use crate::keeper::{self, Fence};
use crate::protocol::DESCRIPTORS;
use crate::tree;

/// The `argv[0]` that makes this binary the launcher.
pub(crate) const NAME: &str = "palisade-launcher";

/// Becomes the launcher, and never returns, if this process was started as one. Call it first in
/// `main`, before any thread exists.
pub fn run_if_launcher() {
    let mut arguments = std::env::args_os();
    if arguments.next().is_some_and(|name| name == NAME)
        && let Some(scratch) = arguments.next()
    {
        let served = serve();
        tree::stop_descendants();
        let result = served.and(remove_tree(Path::new(&scratch)));
        if let Err(error) = &result {
            eprintln!("{NAME}: {error}");
        }
        std::process::exit(result.is_err().into());
    }
}

fn serve() -> io::Result<()> {
    // SAFETY: nothing in this process owns a descriptor past the standard three yet. These are
    // leftovers of whatever started the host, and no command may inherit them.
    if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: ignoring a signal installs no handler. The kernel then reaps finished keepers.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
    tree::adopt_orphans()?;
    let fence = Fence::prepare();

    while let Some(descriptors) = receive()? {
        // SAFETY: this process has one thread, so the child's copy of it is consistent. If the
        // fork fails, the descriptors close, which the host reports.
        if unsafe { libc::fork() } == 0 {
            keeper::run(descriptors, &fence);
            // SAFETY: ends the keeper without running the launcher's exit handlers.
            unsafe { libc::_exit(0) }
        }
    }
    Ok(())
}

/// The next request, or `None` once the host has gone.
fn receive() -> io::Result<Option<[OwnedFd; DESCRIPTORS]>> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(DESCRIPTORS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    rustix::io::retry_on_intr(|| {
        net::recvmsg(io::stdin(), &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC)
    })?;
    Ok(match control.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(received)) => received.collect::<Vec<_>>().try_into().ok(),
        _ => None,
    })
}

/// Removes a folder even where commands left parts of it read-only, as Go does with its modules.
fn remove_tree(path: &Path) -> io::Result<()> {
    fn unlock(folder: &Path) -> io::Result<()> {
        std::fs::set_permissions(folder, std::fs::Permissions::from_mode(0o700))?;
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                unlock(&entry.path())?;
            }
        }
        Ok(())
    }
    match std::fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(_) => unlock(path).and_then(|()| std::fs::remove_dir_all(path)),
        Ok(()) => Ok(()),
    }
}
