//! The keeper process: starts one program confined, supervises it, reports its exit, and outlives
//! all that it starts. The keeper itself stays outside the fence.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, WaitOptions};

use super::fence::Fence;
use super::starter::Starter;
use super::supervisor::Supervisor;
use super::{descriptors, tree};
use crate::protocol::{self, DESCRIPTORS, Report};
use crate::{Exit, Program};

pub(super) type Request = [OwnedFd; DESCRIPTORS];

/// Waits for the host's next request, unless it is given one, and writes a byte to `taken` when it has it.
pub(super) fn run(
    given: Option<Request>,
    mut taken: impl Write,
    fence: &Result<Fence, String>,
) -> io::Result<()> {
    // SAFETY: restores the defaults, so that the program can be interrupted, and both can wait for children.
    let _ = [libc::SIGCHLD, libc::SIGINT].map(|signal| unsafe { libc::signal(signal, libc::SIG_DFL) });
    tree::adopt_orphans()?;
    let starter = Starter::fork(fence)?;
    let program = starter.pid;
    let request = if given.is_none() && starter.awaits(io::stdin())? {
        descriptors::receive(io::stdin())?
    } else {
        given
    };
    let Some([socket, streams @ ..]) = request else {
        drop(starter);
        return Ok(rustix::process::waitpid(Some(program), WaitOptions::empty()).map(drop)?);
    };
    let socket = UnixStream::from(socket);
    // Holding the launcher's socket open would hide the launcher's death from the host.
    rustix::stdio::dup2_stdin(&socket)?;
    let request =
        protocol::line(&socket).and_then(|request| starter.ask(streams, &request).map(|()| request));
    // If the launcher has gone, this program is still wanted.
    let _ = taken.write_all(&[0]);

    match request.and_then(|request| supervise(starter, &request, &socket, fence)) {
        Ok(supervisor) => {
            let watched = protocol::send(&socket, &Report::Started)
                .and_then(|()| watch(&socket, program, supervisor.as_ref()));
            supervisor.inspect(|supervisor| supervisor.register.leave());
            watched
        }
        Err(error) => protocol::send(&socket, &Report::Failed(error.to_string())),
    }
}

fn supervise(
    starter: Starter,
    request: &str,
    socket: &UnixStream,
    fence: &Result<Fence, String>,
) -> io::Result<Option<Arc<Supervisor>>> {
    let Program { command, bounds, .. } = serde_json::from_str(request)?;
    let bounds = bounds.filter(|_| fence.as_ref().is_ok_and(|fence| fence.supervised));
    let calls = starter.started(bounds.is_some()).map_err(|cause| {
        let name = command.first().map_or("", String::as_str);
        io::Error::other(format!("cannot start {name} in the sandbox: {cause}"))
    })?;
    let supervisor = |(calls, bounds)| Ok(Arc::new(Supervisor::new(calls, socket.try_clone()?, bounds)));
    calls.zip(bounds).map(supervisor).transpose()
}

/// Returns when no descendant is left, or the host has closed the socket.
fn watch(socket: &UnixStream, program: Pid, supervisor: Option<&Arc<Supervisor>>) -> io::Result<()> {
    let (mut exits, mut listening) = (std::fs::File::from(tree::child_signals()?), supervisor);
    loop {
        let mut exit = None;
        let left_others = tree::reap(|pid, status| {
            if pid == program {
                exit = status.exit_status().map(Exit::Code).or(status.terminating_signal().map(Exit::Signal));
            }
        });
        if let Some(exit) = exit {
            supervisor.filter(|_| left_others).map(|supervisor| supervisor.register.stay()).transpose()?;
            protocol::send(socket, &Report::Exited { exit, left_others })?;
        }
        if !left_others {
            return Ok(());
        }

        // The host's answers are read by the thread that asked. This one looks only for its end.
        let mut watched = vec![PollFd::new(socket, PollFlags::RDHUP), PollFd::new(&exits, PollFlags::IN)];
        watched.extend(
            listening.map(|supervisor| PollFd::from_borrowed_fd(supervisor.calls.as_fd(), PollFlags::IN)),
        );
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, None))?;
        let ready: Vec<PollFlags> = watched.iter().map(PollFd::revents).collect();
        if !ready[0].is_empty() {
            return Ok(());
        }
        if !ready[1].is_empty() {
            exits.read_exact(&mut [0; size_of::<libc::signalfd_siginfo>()])?;
        }
        match listening.zip(ready.get(2)) {
            Some((supervisor, flags)) if flags.contains(PollFlags::IN) => supervisor.serve_next(),
            Some((_, flags)) if !flags.is_empty() => listening = None,
            Some(_) | None => {}
        }
    }
}
