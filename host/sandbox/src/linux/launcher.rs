//! The launcher process: forks a keeper for each request, and cleans up when the host is gone.

use std::io::{self, Write};
use std::path::Path;

use palisade_platform::fs::remove_tree;
use rustix::process::{Pid, WaitOptions};

use super::fence::Fence;
use super::{descriptors, keeper, namespaces, tree};
use crate::Abilities;

/// The `argv[0]` that makes this binary the launcher. Its temp folder and its level follow.
pub(crate) const NAME: &str = "palisade-launcher";

/// Becomes the launcher, and never returns, if this process was started as one. Call it first in
/// `main`, before any thread exists.
pub fn run_if_launcher() {
    let mut arguments = std::env::args_os();
    if arguments.next().is_some_and(|name| name == NAME)
        && let Some(scratch) = arguments.next()
    {
        let served = run(arguments.next().is_some_and(|level| level == "full"));
        tree::stop_descendants();
        let result = served.and(remove_tree(Path::new(&scratch)));
        if let Err(error) = &result {
            eprintln!("{NAME}: {error}");
        }
        std::process::exit(result.is_err().into());
    }
}

/// `None` in the child.
pub(crate) fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: the launcher and its forks have one thread when they call this, so the child's copy
    // of the process is consistent.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}

pub(crate) fn exit(status: i32) -> ! {
    // SAFETY: ends a fork without running its parent's exit handlers.
    unsafe { libc::_exit(status) }
}

fn run(full: bool) -> io::Result<()> {
    // SAFETY: nothing in this process owns a descriptor past the standard three yet. These are
    // leftovers of whatever started the host, and no command may inherit them.
    let closed = unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) } == 0;
    // A kernel that is too old for that has no sandbox either.
    if let Some(error) = (!closed).then(io::Error::last_os_error).filter(|_| super::landlock::abi().is_ok()) {
        return Err(error);
    }
    tree::adopt_orphans()?;
    let cause = if full { serve_in_namespaces()? } else { "the basic level was asked for".to_owned() };
    if cause.is_empty() { Ok(()) } else { serve(Fence::probe(Err(cause))) }
}

/// Returns why that does not work, or nothing once the host has gone. A namespace can be made and
/// still be powerless, and there is no way back out of one, so it is all tried in a child.
fn serve_in_namespaces() -> io::Result<String> {
    let (causes, mut cause) = io::pipe()?;
    let Some(child) = fork()? else {
        let inside = || {
            namespaces::enter()?;
            if let Some(first) = fork()? {
                return Ok(rustix::process::waitpid(Some(first), WaitOptions::empty()).map(drop)?);
            }
            namespaces::furnish()?;
            let (fence, abilities) = Fence::probe(Ok(()));
            let served = serve((Ok(fence.map_err(io::Error::other)?), abilities));
            tree::stop_descendants();
            served
        };
        exit(inside().or_else(|error: io::Error| write!(cause, "{error}")).is_err().into())
    };
    drop(cause);
    let cause = io::read_to_string(causes)?;
    rustix::process::waitpid(Some(child), WaitOptions::empty())?;
    Ok(cause)
}

fn serve((fence, abilities): (Result<Fence, String>, Abilities)) -> io::Result<()> {
    // This fails only if the host has gone, which the first request shows.
    let _ =
        rustix::net::send(io::stdin(), &serde_json::to_vec(&abilities)?, rustix::net::SendFlags::NOSIGNAL);
    // SAFETY: ignoring a signal installs no handler. The kernel then reaps finished keepers.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
    while let Some(descriptors) = descriptors::receive(io::stdin())? {
        // If the fork fails, the descriptors close, which the host reports.
        if let Ok(None) = fork() {
            keeper::run(descriptors, &fence);
            exit(0)
        }
    }
    Ok(())
}
