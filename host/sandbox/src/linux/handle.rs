//! The host's handle on the launcher process.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use palisade_policy::Level;
use rustix::net::sockopt::Timeout;
use rustix::net::{self, AddressFamily, RecvFlags, Shutdown, SocketFlags, SocketType};

use super::{descriptors, landlock, launcher};
use crate::Abilities;
use crate::protocol::DESCRIPTORS;

/// How long the host waits, as it exits, for the launcher to stop everything.
const SHUTDOWN: Duration = Duration::from_secs(3);
const STARTUP: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(crate) struct Launcher {
    child: Child,
    socket: OwnedFd,
}

impl Launcher {
    pub(crate) fn start(level: Level, scratch: &Path) -> io::Result<Self> {
        let (socket, theirs) =
            net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        net::sockopt::set_socket_timeout(&socket, Timeout::Recv, Some(STARTUP))?;
        // AppArmor's profile must not reach a run outside the sandbox, whose launcher is a basic one.
        let packaged = level == Level::Full && crate::is_packaged();
        // The second path still works after an upgrade has replaced the binary on disk.
        let child = Command::new(if packaged { crate::PACKAGED_LAUNCHER } else { "/proc/self/exe" })
            .arg0(launcher::NAME)
            .arg(scratch)
            .arg(level.to_string())
            .env_clear()
            .envs(std::env::var_os(landlock::ABI_LIMIT).map(|limit| (landlock::ABI_LIMIT, limit)))
            .current_dir("/")
            .stdin(theirs)
            .stdout(Stdio::null())
            // Out of the terminal's foreground group, so that Ctrl-C does not reach it.
            .process_group(0)
            .spawn()?;
        Ok(Self { child, socket })
    }

    /// Its first and only message.
    pub(crate) fn abilities(&self) -> io::Result<Abilities> {
        let mut message = Vec::with_capacity(16 << 10);
        rustix::io::retry_on_intr(|| {
            net::recv(&self.socket, rustix::buffer::spare_capacity(&mut message), RecvFlags::empty())
        })?;
        Ok(serde_json::from_slice(&message)?)
    }

    pub(crate) fn launch(&self, descriptors: &[BorrowedFd<'_>; DESCRIPTORS]) -> io::Result<()> {
        descriptors::send(&self.socket, descriptors)
    }

    pub(crate) fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        let deadline = Instant::now() + SHUTDOWN;
        if net::shutdown(&self.socket, Shutdown::Both).is_ok() {
            while self.is_running() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_micros(250));
            }
        }
    }
}
