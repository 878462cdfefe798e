//! The full level: namespaces of the launcher's own, and a view of the files for each program.

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;

use palisade_policy::Access;
use rustix::fs::CWD;
use rustix::mount::{self, MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags};

use crate::Bounds;

pub(super) const SHARED_MEMORY: &str = "/dev/shm";
pub(super) const READ_ONLY: u64 = 0x1;
const NO_DEVICES: u64 = 0x4;

pub(super) fn context<T>(
    what: impl std::fmt::Display,
    result: Result<T, impl Into<io::Error>>,
) -> io::Result<T> {
    result
        .map_err(Into::into)
        .map_err(|error| io::Error::new(error.kind(), format!("cannot {what}: {error}")))
}

fn unshare(flags: libc::c_int) -> io::Result<()> {
    // SAFETY: takes no pointer, and these flags leave the descriptor table shared.
    if unsafe { libc::unshare(flags) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// The same, with a user namespace in which this user is who they were.
pub(super) fn unshare_as_user(flags: libc::c_int) -> io::Result<()> {
    let (user, group) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    context("make a user namespace", unshare(flags | libc::CLONE_NEWUSER))?;
    [
        ("setgroups", "deny".to_owned()),
        ("uid_map", format!("{user} {user} 1")),
        ("gid_map", format!("{group} {group} 1")),
    ]
    .into_iter()
    .try_for_each(|(file, line)| {
        context(format_args!("write {file}"), std::fs::write(format!("/proc/self/{file}"), line))
    })
}

/// Moves to new namespaces. The next child is the first process in the one for process ids.
pub(crate) fn enter() -> io::Result<()> {
    let flags = libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWIPC;
    // Root does without a user namespace where it can, as in one it could not work in a checkout
    // that another user owns.
    if !rustix::process::geteuid().is_root() || unshare(flags).is_err() {
        unshare_as_user(flags)?;
    }
    context(
        "detach the mounts",
        mount::mount_change("/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC),
    )
}

/// Gives the namespaces their own process list and terminals. Their first process calls it.
pub(crate) fn furnish() -> io::Result<()> {
    let plain = MountFlags::NOSUID | MountFlags::NOEXEC;
    context("mount /proc", mount::mount("proc", "/proc", "proc", plain | MountFlags::NODEV, None))?;
    context(
        "mount /dev/pts",
        mount::mount("devpts", "/dev/pts", "devpts", plain, c"newinstance,ptmxmode=0666,mode=0600"),
    )?;
    context("mount /dev/ptmx", mount::mount_bind("/dev/pts/ptmx", "/dev/ptmx"))
}

/// A mount of what is at a path, not yet attached. A symlink is taken as itself.
pub(super) fn detached(path: &Path) -> io::Result<OwnedFd> {
    let flags =
        OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC | OpenTreeFlags::AT_RECURSIVE;
    Ok(mount::open_tree(CWD, path, flags | OpenTreeFlags::AT_SYMLINK_NOFOLLOW)?)
}

pub(super) fn restrict(tree: impl AsFd, attributes: u64) -> io::Result<()> {
    // `struct mount_attr`: what to set, what to clear, the propagation and a user namespace.
    let change: [u64; 4] = [attributes, 0, 0, 0];
    let (tree, flags) = (tree.as_fd().as_raw_fd(), libc::AT_EMPTY_PATH | libc::AT_RECURSIVE);
    // SAFETY: both pointers are valid for the call, and the size is that of `change`.
    let result = unsafe {
        libc::syscall(libc::SYS_mount_setattr, tree, c"".as_ptr(), flags, &change, size_of_val(&change))
    };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(super) fn attach(tree: OwnedFd, path: &Path) -> io::Result<()> {
    Ok(mount::move_mount(tree, "", CWD, path, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
}

pub(super) fn cover(path: &Path, with: &Path, attributes: u64) -> io::Result<()> {
    let covered = detached(with).and_then(|tree| {
        if attributes != 0 {
            restrict(&tree, attributes)?;
        }
        attach(tree, path)
    });
    match covered {
        // What has gone needs no cover.
        Err(error) if error.kind() == io::ErrorKind::NotFound && path.symlink_metadata().is_err() => Ok(()),
        covered => context(format_args!("mount over {}", path.display()), covered),
    }
}

/// Gives this process a view of its own: read-only but for what it may write, with the protected
/// paths covered.
pub(crate) fn arrange(Bounds { confinement, group, .. }: &Bounds) -> io::Result<()> {
    context("copy the mounts", unshare(libc::CLONE_NEWNS))?;
    let writable = confinement.open.iter().filter(|(path, access)| *access == Access::Write && path.is_dir());
    let mut trees = Vec::new();
    for (path, _) in writable {
        trees.push((context(format_args!("mount {}", path.display()), detached(path))?, path.as_path()));
    }
    if has_own_shared_memory(confinement) {
        trees.push((detached(&group.shared_memory)?, SHARED_MEMORY.as_ref()));
    }
    // A folder that is a mount point anywhere cannot be renamed or removed. These mounts end up
    // beneath the writable ones, so files can still move in and out of their folders.
    confinement.pinned.iter().rev().try_for_each(|path| cover(path, &group.register, 0))?;
    if confinement.access("/".as_ref()) != Access::Write {
        context("make the root read-only", restrict(std::fs::File::open("/")?, READ_ONLY))?;
    }
    trees
        .into_iter()
        .try_for_each(|(tree, path)| context(format_args!("mount {}", path.display()), attach(tree, path)))?;

    confinement.frozen.iter().try_for_each(|path| cover(path, path, READ_ONLY))?;
    confinement.replaced.iter().try_for_each(|(path, with)| cover(path, with, READ_ONLY))?;
    // A device where devices are off refuses even root, and tools that look for a file pass it by.
    confinement.hidden.iter().try_for_each(|path| cover(path, "/dev/null".as_ref(), READ_ONLY | NO_DEVICES))
}

/// Not if that would cover the workspace or a temp folder.
pub(super) fn has_own_shared_memory(confinement: &palisade_policy::Confinement) -> bool {
    Path::new(SHARED_MEMORY).is_dir()
        && !confinement.open.iter().any(|(path, _)| path.starts_with(SHARED_MEMORY))
}

/// The devices and shared memory that a program gets besides its confinement.
pub(crate) fn extras(bounds: &Bounds, full: bool) -> Vec<&Path> {
    match full {
        true => vec![&bounds.group.shared_memory, "/dev/pts".as_ref(), "/dev/ptmx".as_ref()],
        // The machine's terminals are the user's, and a command could read or type in them.
        false => vec![SHARED_MEMORY.as_ref()],
    }
}
