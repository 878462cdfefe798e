//! How a process stands to its terminal, and to the processes that it starts.
#![allow(unsafe_code, reason = "std has none of these")]

use std::io;
#[cfg(unix)]
use std::os::unix::process::{CommandExt, ExitStatusExt};
#[cfg(windows)]
use std::os::windows::process::CommandExt;
use std::process::{Command, ExitStatus};

#[cfg(windows)]
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

/// Sets a program apart from the one that starts it.
pub trait Apart {
    /// What it takes its own name to be, where that can differ from its file's.
    fn known_as(&mut self, name: &str) -> &mut Self;

    /// The terminal's Ctrl-C does not reach it.
    fn own_group(&mut self) -> &mut Self;

    /// It cannot read the terminal, and outlasts it.
    fn own_session(&mut self) -> &mut Self;
}

#[cfg(unix)]
impl Apart for Command {
    fn known_as(&mut self, name: &str) -> &mut Self {
        self.arg0(name)
    }

    fn own_group(&mut self) -> &mut Self {
        self.process_group(0)
    }

    fn own_session(&mut self) -> &mut Self {
        // SAFETY: one plain system call, which allocates nothing and takes no lock.
        unsafe { self.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }
    }
}

#[cfg(windows)]
impl Apart for Command {
    fn known_as(&mut self, _: &str) -> &mut Self {
        self
    }

    fn own_group(&mut self) -> &mut Self {
        keep_streams();
        self.creation_flags(CREATE_NEW_PROCESS_GROUP)
    }

    fn own_session(&mut self) -> &mut Self {
        keep_streams();
        // With no console at all, each program that it starts would open a window.
        self.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW)
    }
}

/// Or else a child gets this process's streams beside its own, and holds a pipe open after this one has ended.
#[cfg(windows)]
pub(crate) fn keep_streams() {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it takes no pointer. It fails for a stream that is not there, which no child can get.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Sends [`Terminate`](crate::signals::Kind::Terminate) to a child that has its [own group](Apart::own_group).
pub fn ask_to_stop(id: u32) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process};
        Ok(kill_process(Pid::from_raw(id.cast_signed()).ok_or(io::ErrorKind::InvalidInput)?, Signal::TERM)?)
    }
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent};
        // SAFETY: it takes no pointer.
        crate::win32::check(unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, id) })
    }
}

/// The signal that has ended a process. On Windows each has an exit code.
pub fn fatal_signal(status: ExitStatus) -> Option<i32> {
    #[cfg(unix)]
    return status.signal();
    #[cfg(windows)]
    status.code().and(None)
}

/// Lets the user's own work come first. Where that cannot be had, this process only competes.
pub fn lower_priority() {
    #[cfg(unix)]
    let _ = rustix::process::nice(5);
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::Threading::{
            BELOW_NORMAL_PRIORITY_CLASS, GetCurrentProcess, SetPriorityClass,
        };
        // SAFETY: neither takes a pointer.
        unsafe { SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS) };
    }
}

/// Raises the limit on open files to this, or as near as it may.
#[cfg(unix)]
pub fn allow_open_files(count: u64) -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.map(|current| current.max(count.min(maximum.unwrap_or(u64::MAX))));
    Ok(setrlimit(Resource::Nofile, Rlimit { current, maximum })?)
}

/// A process there can have millions of handles already.
#[cfg(windows)]
pub fn allow_open_files(_count: u64) -> io::Result<()> {
    Ok(())
}
