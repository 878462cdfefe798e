//! A program and what it starts, on Unix: a process group. A program can leave it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use rustix::process::{self, Pid, Signal};

use super::lead_session;

/// How long programs get to clean up before they are killed.
const GRACE: Duration = Duration::from_millis(300);

/// A program and what it has started.
#[derive(Debug)]
pub struct Tree(Pid);

impl Tree {
    /// Starts a program in a session of its own.
    #[allow(unsafe_code, reason = "starting a session")]
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        // SAFETY: its two system calls are safe between fork and exec, whatever other threads were doing.
        let child = unsafe { command.pre_exec(lead_session) }.spawn()?;
        Ok((Self(Pid::from_child(&child)), child))
    }

    /// Whether any of them still runs.
    pub fn is_left(&self) -> bool {
        process::test_kill_process_group(self.0).is_ok()
    }

    /// Asks them to stop, and a moment later kills them.
    pub fn stop(&self) {
        if process::kill_process_group(self.0, Signal::TERM).is_ok() {
            std::thread::sleep(GRACE);
            // This fails if they have all obeyed.
            let _ = process::kill_process_group(self.0, Signal::KILL);
        }
    }
}
