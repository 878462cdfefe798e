//! Confining a process, and finding out how far that works here by trying it.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use ::landlock::ABI;
use palisade_policy::{Access, Confinement};
use rustix::process::{Resource, Rlimit, WaitOptions};
use rustix::thread::CapabilitySet;

use super::{descriptors, enclosure, landlock, namespaces, seccomp, supervisor};
use crate::protocol::Group;
use crate::{Abilities, Bounds, Mechanism};

/// How many processes and threads a command can add to those that there are.
const MAX_NEW_TASKS: u64 = 8192;

/// The part of the confinement that is the same for every program, worked out once.
#[derive(Clone)]
pub(crate) struct Fence {
    abi: ABI,
    filter: seccompiler::BpfProgram,
    pub(crate) supervised: bool,
    full: bool,
    /// Whether mounts can stand in for Landlock.
    encloses: bool,
}

impl Fence {
    fn new(supervised: bool, full: bool) -> Result<Self, String> {
        let abi = landlock::abi()?;
        let filter =
            seccomp::filter(abi, supervised).map_err(|error| format!("cannot use seccomp: {error}"))?;
        // Root would lose its rights over other users' checkouts in a user namespace.
        let encloses = full && abi == ABI::V1 && !rustix::process::geteuid().is_root();
        Ok(Self { abi, filter, supervised, full, encloses })
    }

    /// The strongest fence that works, or why none does. `namespaces` says whether this process is
    /// in its own.
    pub(crate) fn probe(namespaces: Result<(), String>) -> (Result<Self, String>, Abilities) {
        let tried = |supervised| {
            let fence = Self::new(supervised, namespaces.is_ok())?;
            fence.clone().tried().or_else(|cause| {
                if fence.encloses { Self { encloses: false, ..fence }.tried() } else { Err(cause) }
            })
        };
        let (fence, supervisor) = match tried(true) {
            Ok(fence) => (Ok(fence), Ok(())),
            Err(cause) => (tried(false), Err(cause)),
        };
        let mechanism =
            fence.as_ref().map(|fence| Mechanism::Landlock(fence.abi as i32)).map_err(String::clone);
        let moves = fence.as_ref().is_ok_and(|fence| fence.encloses || fence.abi > ABI::V1);
        (fence, Abilities { mechanism, namespaces, moves, supervisor })
    }

    /// Confines a child as a program would be, and reaches into it as its keeper would.
    fn tried(self) -> Result<Self, String> {
        let trial = || {
            let confinement = Confinement {
                open: vec![("/dev/null".into(), Access::Write), ("/dev/pts".into(), Access::Write)],
                hidden: vec!["/dev/zero".into()],
                ..Confinement::default()
            };
            let bounds = Bounds {
                confinement,
                group: Group { shared_memory: "/dev/pts".into(), ..Group::default() },
                ..Bounds::default()
            };
            let (ours, theirs) = UnixStream::pair()?;
            let Some(child) = super::launcher::fork()? else {
                drop(ours);
                let confined =
                    std::env::set_current_dir("/dev/pts").and_then(|()| self.confine(&bounds, &theirs));
                let said = confined.map_or_else(|error| format!("!{error}"), |()| "+".to_owned());
                // It stays until the parent has looked at it.
                let _ = rustix::io::write(&theirs, said.as_bytes());
                let _ = (theirs.shutdown(std::net::Shutdown::Write), (&theirs).read(&mut [0]));
                super::launcher::exit(0)
            };
            drop(theirs);
            if self.supervised {
                descriptors::receive::<1>(&ours)?;
            }
            let said = io::read_to_string(&ours)?;
            let reached = if self.supervised { supervisor::try_reaching(child) } else { Ok(()) };
            drop(ours);
            rustix::process::waitpid(Some(child), WaitOptions::empty())?;
            if said == "+" { reached } else { Err(io::Error::other(said.trim_start_matches('!'))) }
        };
        trial().map(|()| self.clone()).map_err(|error| error.to_string())
    }

    /// Confines this process, and all that it starts, for good. What its supervised calls arrive on
    /// is sent to `keeper`.
    pub(crate) fn confine(&self, bounds: &Bounds, keeper: &UnixStream) -> io::Result<()> {
        limit_tasks()?;
        let extras = namespaces::extras(bounds, self.full);
        let folder = std::env::current_dir()?;
        let enclosed = self.encloses && enclosure::suits(&bounds.confinement, &folder);
        if self.full {
            enclosed.then(enclosure::separate).transpose()?;
            namespaces::arrange(bounds)?;
            enclosed.then(|| enclosure::enter(&bounds.confinement, &extras)).transpose()?;
            // Until now, it is in the folder that has just been covered.
            std::env::set_current_dir(folder)?;
        }
        let ruleset =
            (!enclosed).then(|| landlock::ruleset(self.abi, &bounds.confinement, &extras)).transpose()?;
        drop_privileges()?;
        ruleset.map_or_else(|| Ok(rustix::thread::set_no_new_privs(true)?), landlock::enter)?;
        let calls: Option<OwnedFd> = seccomp::install(&self.filter, self.supervised)
            .map_err(|error| io::Error::other(format!("cannot install a seccomp filter: {error}")))?;
        calls.map_or(Ok(()), |calls| descriptors::send(keeper, &[calls.as_fd()]))
    }
}

/// The kernel counts all of a user's tasks against the limit, and exempts root.
fn limit_tasks() -> io::Result<()> {
    let load = std::fs::read_to_string("/proc/loadavg")?;
    let tasks: u64 = load.split(['/', ' ']).nth(4).and_then(|count| count.parse().ok()).unwrap_or(0);
    let most = Some(
        rustix::process::getrlimit(Resource::Nproc).current.unwrap_or(u64::MAX).min(tasks + MAX_NEW_TASKS),
    );
    Ok(rustix::process::setrlimit(Resource::Nproc, Rlimit { current: most, maximum: most })?)
}

/// Root keeps only what it needs to work in a checkout that another user owns, which is usual in
/// containers. `no_new_privs`, set with Landlock, stops `exec` from giving the rest back.
fn drop_privileges() -> io::Result<()> {
    let kept = CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER | CapabilitySet::CHOWN;
    let mut sets = rustix::thread::capabilities(None)?;
    sets.effective &= kept;
    sets.permitted &= kept;
    sets.inheritable = CapabilitySet::empty();
    Ok(rustix::thread::set_capabilities(None, sets)?)
}
