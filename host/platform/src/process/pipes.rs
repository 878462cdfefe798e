//! The pipes or the terminal between the host and a program that another process starts.

use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{Mode, OFlags};
use rustix::{pty, termios};

use super::{Receiver, Sender, Streams};

/// Enough to empty the largest pipe that an ordinary user can make.
const DRAIN_BYTES: usize = 1 << 20;

/// The host's ends, before they are waited on.
pub struct Ends {
    input: Option<OwnedFd>,
    stdout: OwnedFd,
    stderr: OwnedFd,
    direct: bool,
}

/// The same, ready for tokio.
pub struct Pipes {
    /// If it was left open.
    pub input: Option<Sender>,
    /// Its output and its error output.
    pub outputs: [Receiver; 2],
    /// Its output, if that is handed over. The first of the others is then a pipe that has ended.
    pub direct: Option<Receiver>,
}

fn pipe() -> io::Result<(OwnedFd, OwnedFd)> {
    io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))
}

impl Ends {
    /// `hand` gets the program's input, output and error output, which are closed after it.
    pub fn open<E: From<io::Error>>(
        streams: Streams,
        hand: impl FnOnce([&OwnedFd; 3]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let ((their_input, input), (stdout, their_stdout)) = if streams.terminal {
            let (ours, theirs) = terminal()?;
            ((theirs.try_clone()?, Some(ours.try_clone()?)), (ours, theirs))
        } else if streams.open_input {
            (pipe().map(|(reader, writer)| (reader, Some(writer)))?, pipe()?)
        } else {
            ((std::fs::File::open("/dev/null")?.into(), None), pipe()?)
        };
        let (stderr, their_stderr) = pipe()?;
        let their_errors =
            if streams.merge_output || streams.terminal { &their_stdout } else { &their_stderr };
        hand([&their_input, &their_stdout, their_errors])?;
        Ok(Self { input, stdout, stderr, direct: streams.direct })
    }

    /// A step of its own, so that it can come while the program starts.
    pub fn attach(self) -> io::Result<Pipes> {
        let Self { input, stdout, stderr, direct } = self;
        let (stdout, direct) = if direct { (pipe()?.0, Some(stdout)) } else { (stdout, None) };
        let direct = direct.map(Receiver::from_owned_fd).transpose()?;
        // Tokio's own check would refuse a terminal.
        input.iter().chain([&stdout]).try_for_each(|end| rustix::io::ioctl_fionbio(end, true))?;
        let outputs = [Receiver::from_owned_fd_unchecked(stdout)?, Receiver::from_owned_fd(stderr)?];
        Ok(Pipes { input: input.map(Sender::from_owned_fd_unchecked).transpose()?, outputs, direct })
    }
}

/// The host's end and the program's. It does not echo, and is wide, so that few lines are cut.
fn terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let open = |path: &std::ffi::CStr| {
        rustix::fs::open(path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())
    };
    let ours = open(c"/dev/ptmx")?;
    pty::grantpt(&ours).and_then(|()| pty::unlockpt(&ours))?;
    let theirs = open(&pty::ptsname(&ours, Vec::new())?)?;
    let mut modes = termios::tcgetattr(&theirs)?;
    modes.local_modes -= termios::LocalModes::ECHO;
    termios::tcsetattr(&theirs, termios::OptionalActions::Now, &modes)?;
    termios::tcsetwinsize(&theirs, termios::Winsize { ws_row: 50, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 })?;
    Ok((ours, theirs))
}

/// Takes what is in the pipe now, through the buffer's capacity. It asks the kernel, as tokio may not
/// have heard of it yet.
pub fn drain(pipe: &Receiver, buffer: &mut Vec<u8>, mut take: impl FnMut(&[u8])) {
    for _ in 0..DRAIN_BYTES / buffer.capacity().max(1) {
        buffer.clear();
        match rustix::io::read(pipe, rustix::buffer::spare_capacity(buffer)) {
            Ok(1..) => take(buffer),
            Ok(0) | Err(_) => return,
        }
    }
}
