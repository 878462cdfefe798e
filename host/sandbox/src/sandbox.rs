//! The host's handle on the launcher.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use palisade_policy::Level;
use rustix::net::sockopt::Timeout;
use rustix::net::{self, AddressFamily, RecvFlags, Shutdown, SocketFlags, SocketType};

use crate::{Abilities, Gatekeeper, Group, Process, Program, Streams, descriptors, landlock, launcher};

/// How long the host waits, as it exits, for the launcher to stop everything.
const SHUTDOWN: Duration = Duration::from_secs(3);
const STARTUP: Duration = Duration::from_secs(30);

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
    level: Level,
    /// The second is in no namespace, and is started by the first run outside the sandbox.
    launchers: [Mutex<Option<Launcher>>; 2],
}

#[derive(Debug)]
struct Launcher {
    child: Child,
    socket: OwnedFd,
    scratch: tempfile::TempDir,
    abilities: Option<Abilities>,
}

impl Sandbox {
    /// Starts the launcher, at this level or the best below it, without waiting for it. `main` must
    /// call [`crate::run_if_launcher`].
    pub fn start(level: Level) -> Self {
        // Only commands need it, and the first of them tries again and reports the cause.
        let launcher = Launcher::start(level).inspect_err(|error| tracing::debug!(?error, "no launcher yet"));
        Self { level, launchers: [Mutex::new(launcher.ok()), Mutex::new(None)] }
    }

    /// What works on this machine.
    pub fn abilities(&self) -> Result<Abilities, Error> {
        self.with_launcher(true, |launcher| {
            if let Some(abilities) = &launcher.abilities {
                return Ok(abilities.clone());
            }
            let mut message = Vec::with_capacity(16 << 10);
            let mut receive = || {
                net::recv(&launcher.socket, rustix::buffer::spare_capacity(&mut message), RecvFlags::empty())
            };
            rustix::io::retry_on_intr(&mut receive).map_err(io::Error::from)?;
            Ok(launcher.abilities.insert(serde_json::from_slice(&message).map_err(io::Error::from)?).clone())
        })
    }

    /// The group with this name. Its folders last as long as the launcher.
    pub fn group(&self, name: &str) -> Result<Group, Error> {
        self.with_launcher(true, |launcher| {
            let folder = |part| {
                let path = launcher.scratch.path().join(name).join(part);
                let made = path
                    .canonicalize()
                    .or_else(|_| std::fs::create_dir_all(&path).and_then(|()| path.canonicalize()));
                made.map_err(|error| Error::Scratch(launcher.scratch.path().to_owned(), error))
            };
            Ok(Group { temp: folder("tmp")?, shared_memory: folder("shm")?, register: folder("register")? })
        })
    }

    /// Starts a program. If it has bounds, it runs within them or not at all.
    pub async fn spawn(
        &self,
        program: &Program,
        streams: Streams,
        gatekeeper: Gatekeeper,
    ) -> Result<Process, Error> {
        Process::start(program, streams, gatekeeper, |descriptors| {
            self.with_launcher(program.bounds.is_some(), |launcher| {
                Ok(descriptors::send(&launcher.socket, descriptors)?)
            })
        })
        .await
    }

    /// Stops every program, and waits for that.
    pub fn stop(&self) {
        self.launchers
            .iter()
            .for_each(|slot| drop(slot.lock().unwrap_or_else(PoisonError::into_inner).take()));
    }

    /// Uses a launcher, after starting another if it has died.
    fn with_launcher<T>(
        &self,
        confined: bool,
        work: impl FnOnce(&mut Launcher) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut slot = self.launchers[usize::from(!confined)].lock().unwrap_or_else(PoisonError::into_inner);
        slot.take_if(|launcher| !launcher.is_running());
        match &mut *slot {
            Some(launcher) => work(launcher),
            empty => work(empty.insert(Launcher::start(if confined { self.level } else { Level::Basic })?)),
        }
    }
}

impl Launcher {
    fn start(level: Level) -> Result<Self, Error> {
        let scratch = tempfile::Builder::new()
            .prefix("palisade-")
            .permissions(std::fs::Permissions::from_mode(0o700))
            .tempdir()
            .map_err(|error| Error::Scratch(std::env::temp_dir(), error))?;
        let (socket, theirs) =
            net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)
                .map_err(io::Error::from)?;
        net::sockopt::set_socket_timeout(&socket, Timeout::Recv, Some(STARTUP)).map_err(io::Error::from)?;
        // This path still works after an upgrade has replaced the binary on disk.
        let child = Command::new(Path::new("/proc/self/exe"))
            .arg0(launcher::NAME)
            .arg(scratch.path())
            .arg(level.to_string())
            .env_clear()
            .envs(std::env::var_os(landlock::ABI_LIMIT).map(|limit| (landlock::ABI_LIMIT, limit)))
            .current_dir("/")
            .stdin(theirs)
            .stdout(Stdio::null())
            // Out of the terminal's foreground group, so that Ctrl-C does not reach it.
            .process_group(0)
            .spawn()?;
        Ok(Self { child, socket, scratch, abilities: None })
    }

    fn is_running(&mut self) -> bool {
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
