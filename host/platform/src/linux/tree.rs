//! Finding and stopping everything that this process has started, however it has detached itself.

use std::collections::HashMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::process::{self, Pid, Signal, WaitOptions, WaitStatus};

/// How long programs get to clean up, such as git its lock files, before they are killed.
const GRACE: Duration = Duration::from_millis(300);
/// A process stuck in the kernel cannot be killed. Waiting for it ends here.
const GIVE_UP: Duration = Duration::from_secs(10);

/// Makes orphaned descendants children of this process, so that none can leave the tree.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

/// A descriptor that becomes readable when a child exits.
#[allow(unsafe_code, reason = "rustix has no signalfd")]
pub fn child_signals() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised before use, and a new descriptor has no other owner.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, libc::SIGCHLD);
        libc::sigprocmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
        match libc::signalfd(-1, &set, libc::SFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(OwnedFd::from_raw_fd(descriptor)),
        }
    }
}

/// Collects the children that have exited, and returns whether any is still running.
pub fn reap(mut exited: impl FnMut(Pid, WaitStatus)) -> bool {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some((pid, status))) => exited(pid, status),
            Ok(None) => return true,
            Err(_no_children) => return false,
        }
    }
}

/// Asks them all to stop, kills those that do not, and waits for that.
pub fn stop_descendants() {
    let start = Instant::now();
    let mut asked = false;
    while reap(|_, _| ()) && start.elapsed() < GIVE_UP {
        if !asked {
            signal_descendants(Signal::TERM);
            asked = true;
        } else if start.elapsed() > GRACE {
            signal_descendants(Signal::KILL);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A process's parent, while it runs.
pub fn parent(pid: i32) -> Option<i32> {
    // The name in parentheses can hold anything; the state and the parent come after it.
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?.split_whitespace().nth(1)?.parse().ok()
}

/// The process that a thread belongs to.
pub fn process_of(thread: u32) -> Option<Pid> {
    let status = std::fs::read(format!("/proc/{thread}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    Pid::from_raw(status.lines().find_map(|line| line.strip_prefix("Tgid:"))?.trim().parse().ok()?)
}

fn signal_descendants(signal: Signal) {
    let mut children: HashMap<i32, Vec<i32>> = HashMap::new();
    for (pid, parent) in std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        Some((pid, parent(pid)?))
    }) {
        children.entry(parent).or_default().push(pid);
    }

    let mut pending = children.remove(&process::getpid().as_raw_pid()).unwrap_or_default();
    while let Some(pid) = pending.pop() {
        pending.extend(children.remove(&pid).unwrap_or_default());
        if let Some(pid) = Pid::from_raw(pid) {
            // Either fails only if there is nothing left to signal. A group's signal also reaches
            // members that were forked after the scan.
            let _ = process::kill_process_group(pid, signal);
            let _ = process::kill_process(pid, signal);
        }
    }
}
