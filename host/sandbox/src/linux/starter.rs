//! The process that becomes a program. It is forked before anyone asks, as that takes longer than
//! confining it, and has no part of any fence until then: each is set up from the files as they are.

use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;

use super::fence::Fence;
use super::{descriptors, launcher};
use crate::Program;
use crate::protocol::line;

/// Its keeper's handle on it. If that is dropped unused, it exits.
pub(super) struct Starter {
    pub(super) pid: Pid,
    socket: UnixStream,
}

impl Starter {
    pub(super) fn fork(fence: &Result<Fence, String>) -> io::Result<Self> {
        let (socket, keeper) = UnixStream::pair()?;
        let Some(pid) = launcher::fork()? else {
            drop(socket);
            if let Err(error) = become_program(&keeper, fence) {
                // The first byte is lost if the keeper takes it for the one that comes with a descriptor.
                let _ = write!(&keeper, "!{error}");
            }
            launcher::exit(1)
        };
        Ok(Self { pid, socket })
    }

    /// Waits until `requests` has something to read. False if this process has been killed by then.
    pub(super) fn awaits(&self, requests: impl AsFd) -> io::Result<bool> {
        let mut watched = [PollFd::new(&self.socket, PollFlags::IN), PollFd::new(&requests, PollFlags::IN)];
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, None))?;
        Ok(watched[0].revents().is_empty())
    }

    /// `request` is the host's line.
    pub(super) fn ask(&self, streams: [OwnedFd; 3], request: &str) -> io::Result<()> {
        descriptors::send(&self.socket, &streams.each_ref().map(AsFd::as_fd))?;
        (&self.socket).write_all(request.as_bytes())
    }

    /// Waits until the program runs. If it is supervised, returns what its calls arrive on.
    pub(super) fn started(self, supervised: bool) -> io::Result<Option<OwnedFd>> {
        let calls = if supervised { descriptors::receive(&self.socket)? } else { None };
        match io::read_to_string(&self.socket)?.trim_start_matches('!') {
            "" if supervised && calls.is_none() => Err(io::ErrorKind::UnexpectedEof.into()),
            "" => Ok(calls.map(|[calls]| calls)),
            cause => Err(io::Error::other(cause)),
        }
    }
}

fn become_program(keeper: &UnixStream, fence: &Result<Fence, String>) -> io::Result<()> {
    let Some([input, output, errors]) = descriptors::receive(keeper)? else { return Ok(()) };
    let Program { command: words, folder, environment, bounds } = serde_json::from_str(&line(keeper)?)?;
    let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    rustix::stdio::dup2_stdin(input)?;
    rustix::stdio::dup2_stdout(output)?;
    rustix::stdio::dup2_stderr(errors)?;
    std::env::set_current_dir(folder)?;
    palisade_platform::process::lead_session()?;
    if let Some(bounds) = bounds {
        fence.as_ref().map_err(|cause| io::Error::other(cause.clone()))?.confine(&bounds, keeper)?;
    }
    Err(Command::new(name).args(arguments).env_clear().envs(environment).exec())
}
