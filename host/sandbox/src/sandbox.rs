//! Starts programs through the system's launcher, and owns their temp folders.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use palisade_platform::fs::{MetadataExt, Stat};
use palisade_platform::path::Canonical;
use palisade_policy::Level;

use crate::{Abilities, Gatekeeper, Group, Process, Program, Streams, system};

/// Where a package keeps a second name of the binary, for an AppArmor profile to attach to the launcher alone.
pub const PACKAGED_LAUNCHER: &str = "/usr/libexec/palisade/launcher";

/// Whether that is the very file that this process runs.
pub fn is_packaged() -> bool {
    let file = |path: &str| Path::new(path).status().ok().map(|found| (found.dev(), found.ino()));
    file(PACKAGED_LAUNCHER).is_some_and(|packaged| file("/proc/self/exe") == Some(packaged))
}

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
    /// The system would not execute it, as where it or its interpreter is out of bounds.
    #[error("{0}")]
    Denied(String),
}

/// Starts programs in the sandbox. Dropping it stops them all and removes their temp folders.
#[derive(Debug)]
pub struct Sandbox {
    level: Level,
    temp: PathBuf,
    /// The second is in no namespace, and is started by the first run outside the sandbox.
    launchers: [Mutex<Option<Launcher>>; 2],
}

#[derive(Debug)]
struct Launcher {
    own: system::Launcher,
    scratch: tempfile::TempDir,
    abilities: Option<Abilities>,
}

impl Sandbox {
    /// Starts the launcher, at this level or the best below it, without waiting for it. `main` must
    /// call [`crate::run_if_launcher`].
    pub fn start(level: Level, temp: PathBuf) -> Self {
        // Only commands need it, and the first of them tries again and reports the cause.
        let launcher =
            Launcher::start(level, &temp).inspect_err(|error| tracing::debug!(?error, "no launcher yet"));
        Self { level, temp, launchers: [Mutex::new(launcher.ok()), Mutex::new(None)] }
    }

    /// What works on this machine.
    pub fn abilities(&self) -> Result<Abilities, Error> {
        self.with_launcher(true, |launcher| {
            if let Some(abilities) = &launcher.abilities {
                return Ok(abilities.clone());
            }
            Ok(launcher.abilities.insert(launcher.own.abilities()?).clone())
        })
    }

    /// The group with this name. Its folders last as long as the launcher.
    pub fn group(&self, name: &str) -> Result<Group, Error> {
        self.with_launcher(true, |launcher| {
            let folder = |part| {
                let path = launcher.scratch.path().join(name).join(part);
                let made = path
                    .canonical()
                    .or_else(|_| std::fs::create_dir_all(&path).and_then(|()| path.canonical()));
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
        #[cfg(unix)]
        return Process::start(program, streams, gatekeeper, |descriptors| {
            self.with_launcher(program.bounds.is_some(), |launcher| Ok(launcher.own.launch(descriptors)?))
        })
        .await;
        #[cfg(windows)]
        self.with_launcher(true, |launcher| launcher.own.launch(program, streams, gatekeeper))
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
        slot.take_if(|launcher| !launcher.own.is_running());
        match &mut *slot {
            Some(launcher) => work(launcher),
            empty => work(
                empty.insert(Launcher::start(if confined { self.level } else { Level::Basic }, &self.temp)?),
            ),
        }
    }
}

impl Launcher {
    fn start(level: Level, temp: &Path) -> Result<Self, Error> {
        let scratch = palisade_platform::fs::private_temp_folder("palisade-", temp)
            .map_err(|error| Error::Scratch(temp.to_owned(), error))?;
        Ok(Self { own: system::Launcher::start(level, scratch.path())?, scratch, abilities: None })
    }
}
