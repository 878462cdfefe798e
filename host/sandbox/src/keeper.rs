//! The keeper process: starts one program confined, reports its exit, and outlives all that it
//! starts. The keeper itself stays outside the fence.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use ::landlock::ABI;
use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;
use rustix::thread::CapabilitySet;

use crate::protocol::{DESCRIPTORS, Report};
use crate::{Exit, Program, landlock, seccomp, tree};

/// The part of the confinement that is the same for every program, worked out once.
#[derive(Clone)]
pub(crate) struct Fence {
    abi: ABI,
    filters: Vec<seccompiler::BpfProgram>,
}

impl Fence {
    /// The fence, or why this machine has none.
    pub(crate) fn prepare() -> Result<Self, String> {
        let abi = landlock::abi()?;
        let filters = seccomp::filters(abi).map_err(|error| format!("cannot use seccomp: {error}"))?;
        Ok(Self { abi, filters })
    }
}

pub(crate) fn run(descriptors: [OwnedFd; DESCRIPTORS], fence: &Result<Fence, String>) {
    let [socket, streams @ ..] = descriptors;
    let socket = UnixStream::from(socket);
    // An error here means that the host has gone or cannot be told; either way, all must stop.
    let _ = match start(&socket, streams, fence) {
        Ok(program) => report(&socket, &Report::Started).and_then(|()| watch(&socket, program)),
        Err(error) => report(&socket, &Report::Failed(error.to_string())),
    };
    tree::stop_descendants();
}

fn report(mut socket: &UnixStream, report: &Report) -> io::Result<()> {
    let mut line = serde_json::to_vec(report)?;
    line.push(b'\n');
    socket.write_all(&line)
}

fn start(socket: &UnixStream, streams: [OwnedFd; 3], fence: &Result<Fence, String>) -> io::Result<Pid> {
    // Holding the launcher's socket open would hide the launcher's death from the host.
    rustix::stdio::dup2_stdin(socket)?;
    // SAFETY: restores the default, so that this process and the program can wait for children.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    tree::adopt_orphans()?;

    let mut line = String::new();
    BufReader::with_capacity(64 << 10, socket).read_line(&mut line)?;
    let program: Program = serde_json::from_str(&line)?;
    let Fence { abi, filters } = fence.clone().map_err(io::Error::other)?;
    let mut ruleset = Some(landlock::ruleset(abi, &program.confinement)?);

    let (name, arguments) = program.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let [input, output, errors] = streams;
    let mut command = Command::new(name);
    command.args(arguments).current_dir(&program.folder).env_clear().envs(program.environment);
    command.stdin(input).stdout(output).stderr(errors);
    let confine = move || {
        rustix::process::setsid()?;
        drop_privileges()?;
        landlock::enter(ruleset.take())?;
        filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter).map_err(io::Error::other))
    };
    // SAFETY: the keeper has one thread, so its child may do anything between fork and exec.
    let child = unsafe { command.pre_exec(confine) }.spawn();
    let child =
        child.map_err(|error| io::Error::other(format!("cannot start {name} in the sandbox: {error}")))?;
    Ok(Pid::from_child(&child))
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

/// Returns when no descendant is left, or the host has closed the socket.
fn watch(socket: &UnixStream, program: Pid) -> io::Result<()> {
    let mut exits = std::fs::File::from(child_signals()?);
    loop {
        let mut exit = None;
        let left_others = tree::reap(|pid, status| {
            if pid == program {
                exit = status.exit_status().map(Exit::Code).or(status.terminating_signal().map(Exit::Signal));
            }
        });
        if let Some(exit) = exit {
            report(socket, &Report::Exited { exit, left_others })?;
        }
        if !left_others {
            return Ok(());
        }
        let mut watched = [PollFd::new(socket, PollFlags::IN), PollFd::new(&exits, PollFlags::IN)];
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, None))?;
        if !watched[0].revents().is_empty() {
            return Ok(());
        }
        exits.read_exact(&mut [0; size_of::<libc::signalfd_siginfo>()])?;
    }
}

/// A descriptor that becomes readable when a child exits.
fn child_signals() -> io::Result<OwnedFd> {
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
