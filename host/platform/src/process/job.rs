//! A program and what it starts, on Windows: a job object. No program can leave it, and the system ends
//! them all when its handle closes, which also happens when the host is killed.

#![allow(unsafe_code, reason = "the standard library has no jobs; each block says why it is safe")]

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::null;

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects as jobs;
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

/// What a shell on Unix reports of a program that was killed.
const KILLED: u32 = 137;

/// A program and what it has started.
#[derive(Debug)]
pub struct Tree(OwnedHandle);

/// # Safety
///
/// A call has just returned the handle, and nothing else owns it.
unsafe fn own(handle: RawHandle) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and the caller vouches for the rest.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

impl Tree {
    /// Starts a program with a hidden console of its own, which Ctrl-C does not reach. It is in the job
    /// before it runs, so that nothing can start outside.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let tree = Self::new()?;
        let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open.
        let joined =
            match unsafe { jobs::AssignProcessToJobObject(tree.0.as_raw_handle(), child.as_raw_handle()) } {
                0 => Err(io::Error::last_os_error()),
                _ => resume(child.id()),
            };
        joined.inspect_err(|_| drop(child.kill()))?;
        Ok((tree, child))
    }

    fn new() -> io::Result<Self> {
        let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // The second keeps a program that crashes from waiting for a click.
        limits.BasicLimitInformation.LimitFlags =
            jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | jobs::JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (jobs::JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the job is new, and the structure is the one of that class.
        unsafe {
            let job = own(jobs::CreateJobObjectW(null(), null()))?;
            match jobs::SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
            {
                0 => Err(io::Error::last_os_error()),
                _ => Ok(Self(job)),
            }
        }
    }

    /// Kills them.
    pub fn stop(&self) {
        // SAFETY: the handle is open. If this fails, closing the handle still ends them.
        unsafe { jobs::TerminateJobObject(self.0.as_raw_handle(), KILLED) };
    }
}

/// The standard library keeps the handle of a new process's thread to itself, so this looks it up.
fn resume(process: u32) -> io::Result<()> {
    let mut entry = THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    let mut resumed = false;
    // SAFETY: each handle is new and is used while it is open, and the entry has its size in it.
    unsafe {
        let threads = own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        let mut found = Thread32First(threads.as_raw_handle(), &mut entry);
        while found != 0 {
            if entry.th32OwnerProcessID == process {
                let thread = own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
                resumed |= ResumeThread(thread.as_raw_handle()) != u32::MAX;
            }
            found = Thread32Next(threads.as_raw_handle(), &mut entry);
        }
    }
    if resumed { Ok(()) } else { Err(io::Error::other("its thread could not be started")) }
}
