//! The keeper process: starts one program confined, supervises it, reports its exit, and outlives
//! all that it starts. The keeper itself stays outside the fence.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;

use super::fence::Fence;
use super::supervisor::Supervisor;
use super::{descriptors, tree};
use crate::protocol::{self, DESCRIPTORS, Report};
use crate::{Exit, Program};

pub(crate) fn run(descriptors: [OwnedFd; DESCRIPTORS], fence: &Result<Fence, String>) {
    let [socket, streams @ ..] = descriptors;
    let socket = UnixStream::from(socket);
    // An error here means that the host has gone or cannot be told; either way, all must stop.
    let _ = match start(&socket, streams, fence) {
        Ok((program, supervisor)) => {
            let watched = protocol::send(&socket, &Report::Started)
                .and_then(|()| watch(&socket, program, supervisor.as_ref()));
            supervisor.inspect(|supervisor| supervisor.register.leave());
            watched
        }
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            protocol::send(&socket, &Report::Denied(error.to_string()))
        }
        Err(error) => protocol::send(&socket, &Report::Failed(error.to_string())),
    };
    tree::stop_descendants();
}

fn start(
    socket: &UnixStream,
    streams: [OwnedFd; 3],
    fence: &Result<Fence, String>,
) -> io::Result<(Pid, Option<Arc<Supervisor>>)> {
    // Holding the launcher's socket open would hide the launcher's death from the host.
    rustix::stdio::dup2_stdin(socket)?;
    // SAFETY: restores the defaults, so that the program can be interrupted, and both can wait for children.
    let _ = [libc::SIGCHLD, libc::SIGINT].map(|signal| unsafe { libc::signal(signal, libc::SIG_DFL) });
    tree::adopt_orphans()?;

    let mut line = String::new();
    BufReader::with_capacity(64 << 10, socket).read_line(&mut line)?;
    let Program { command: words, folder, environment, bounds } = serde_json::from_str(&line)?;
    let fenced = bounds
        .map(|bounds| fence.clone().map(|fence| (fence, bounds)))
        .transpose()
        .map_err(io::Error::other)?;

    let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let [input, output, errors] = streams;
    let mut command = Command::new(name);
    command.args(arguments).current_dir(folder).env_clear().envs(environment);
    command.stdin(input).stdout(output).stderr(errors);
    let ((ours, theirs), inner) = (UnixStream::pair()?, fenced.clone());
    let prepare = move || {
        palisade_platform::process::lead_session()?;
        let confined = inner.as_ref().map_or(Ok(()), |(fence, bounds)| fence.confine(bounds, &theirs));
        // Only an error's number gets back through `spawn`.
        confined.inspect_err(|error| drop(write!(&theirs, "{error}")))
    };
    // SAFETY: the keeper has one thread, so its child may do anything between fork and exec.
    let child = unsafe { command.pre_exec(prepare) }.spawn();
    drop(command);
    let child = child.map_err(|error| {
        let said = io::read_to_string(&ours).ok().filter(|said| said.len() > 1);
        let error = said.map_or(error, io::Error::other);
        io::Error::new(error.kind(), format!("cannot start {name} in the sandbox: {error}"))
    })?;

    let supervisor = fenced.filter(|(fence, _)| fence.supervised).map(|(_, bounds)| {
        let [calls] = descriptors::receive(&ours)?.ok_or(io::ErrorKind::UnexpectedEof)?;
        io::Result::Ok(Arc::new(Supervisor::new(calls, socket.try_clone()?, bounds)))
    });
    Ok((Pid::from_child(&child), supervisor.transpose()?))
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
