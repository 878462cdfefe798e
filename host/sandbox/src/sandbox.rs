//! The host's handle on the launcher.

use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::net::{self, AddressFamily, SendAncillaryBuffer, SendAncillaryMessage, SendFlags};
use rustix::net::{Shutdown, SocketFlags, SocketType};

use crate::protocol::DESCRIPTORS;
use crate::{Process, Program, Streams, landlock, launcher};

/// How long the host waits, as it exits, for the launcher to stop everything.
const SHUTDOWN: Duration = Duration::from_secs(3);

/// Why a program did not start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("cannot make a private temp folder in {}; set TMPDIR to a writable one", .0.display())]
    Scratch(PathBuf, #[source] io::Error),
    #[error("cannot reach the sandbox's launcher")]
    Launcher(#[from] io::Error),
    #[error("{0}")]
    Refused(String),
}

/// Starts programs in the sandbox. Dropping it stops them all and removes their temp folders.
#[derive(Debug)]
pub struct Sandbox {
    launcher: Mutex<Option<Launcher>>,
}

#[derive(Debug)]
struct Launcher {
    child: Child,
    socket: OwnedFd,
    scratch: tempfile::TempDir,
}

impl Sandbox {
    /// Starts the launcher, without waiting for it. `main` must call [`crate::run_if_launcher`].
    pub fn start() -> Self {
        // Only commands need it, and the first of them tries again and reports the cause.
        let launcher = Launcher::start().inspect_err(|error| tracing::debug!(?error, "no launcher yet"));
        Self { launcher: Mutex::new(launcher.ok()) }
    }

    /// A private temp folder with this name, which lasts as long as the launcher.
    pub fn scratch(&self, name: &str) -> Result<PathBuf, Error> {
        self.with_launcher(|launcher| {
            let path = launcher.scratch.path().join(name);
            let made = std::fs::create_dir_all(&path).and_then(|()| path.canonicalize());
            made.map_err(|error| Error::Scratch(launcher.scratch.path().to_owned(), error))
        })
    }

    /// Starts a program. It runs confined or not at all.
    pub async fn spawn(&self, program: &Program, streams: Streams) -> Result<Process, Error> {
        Process::start(program, streams, |descriptors| {
            self.with_launcher(|launcher| Ok(launcher.send(descriptors)?))
        })
        .await
    }

    /// Uses the launcher, after starting another if it has died.
    fn with_launcher<T>(&self, work: impl FnOnce(&Launcher) -> Result<T, Error>) -> Result<T, Error> {
        let mut slot = self.launcher.lock().unwrap_or_else(PoisonError::into_inner);
        slot.take_if(|launcher| !launcher.is_running());
        match &mut *slot {
            Some(launcher) => work(launcher),
            empty => work(empty.insert(Launcher::start()?)),
        }
    }
}

impl Launcher {
    fn start() -> Result<Self, Error> {
        let scratch = tempfile::Builder::new()
            .prefix("palisade-")
            .permissions(std::fs::Permissions::from_mode(0o700))
            .tempdir()
            .map_err(|error| Error::Scratch(std::env::temp_dir(), error))?;
        let (socket, theirs) =
            net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)
                .map_err(io::Error::from)?;
        // This path still works after an upgrade has replaced the binary on disk.
        let child = Command::new(Path::new("/proc/self/exe"))
            .arg0(launcher::NAME)
            .arg(scratch.path())
            .env_clear()
            .envs(std::env::var_os(landlock::ABI_LIMIT).map(|limit| (landlock::ABI_LIMIT, limit)))
            .current_dir("/")
            .stdin(theirs)
            .stdout(Stdio::null())
            // Out of the terminal's foreground group, so that Ctrl-C does not reach it.
            .process_group(0)
            .spawn()?;
        Ok(Self { child, socket, scratch })
    }

    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    fn send(&self, descriptors: &[BorrowedFd<'_>; DESCRIPTORS]) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(DESCRIPTORS))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(descriptors));
        let flags = SendFlags::NOSIGNAL | SendFlags::DONTWAIT;
        net::sendmsg(&self.socket, &[IoSlice::new(&[0])], &mut control, flags)?;
        Ok(())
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
