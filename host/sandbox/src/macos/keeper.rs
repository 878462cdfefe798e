//! Starts one program in a session of its own, reports its exit, and stops its process group.

use std::io::{self, BufRead, BufReader, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::time::Duration;

use palisade_platform::process::Tree;

use super::seatbelt;
use crate::protocol::{self, Report};
use crate::{Exit, Program};

/// How often a group is looked at.
const PACE: Duration = Duration::from_millis(300);

pub(super) fn run(socket: &UnixStream, streams: [OwnedFd; 3]) {
    // An error here means that the host has gone or cannot be told.
    let _ = match start(socket, streams) {
        Ok((tree, child)) => watch(socket, &tree, child),
        Err(error) => protocol::send(socket, &Report::Failed(error.to_string())),
    };
    let _ = socket.shutdown(std::net::Shutdown::Both);
}

fn start(socket: &UnixStream, [input, output, errors]: [OwnedFd; 3]) -> io::Result<(Tree, Child)> {
    let mut line = String::new();
    BufReader::new(socket).read_line(&mut line)?;
    let Program { command: words, folder, environment, bounds } = serde_json::from_str(&line)?;
    let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = bounds.map_or_else(|| Command::new(name), |bounds| seatbelt::command(&bounds, name));
    command.args(arguments).current_dir(folder).env_clear().envs(environment);
    command.stdin(input).stdout(output).stderr(errors);
    Tree::spawn(&mut command)
}

fn watch(mut socket: &UnixStream, tree: &Tree, mut child: Child) -> io::Result<()> {
    let started = protocol::send(socket, &Report::Started).and(socket.set_read_timeout(Some(PACE)));
    std::thread::scope(|threads| {
        let reporter = socket;
        threads.spawn(move || {
            let status = child.wait()?;
            let exit = status.code().map_or(status.signal().map_or(Exit::KILLED, Exit::Signal), Exit::Code);
            protocol::send(reporter, &Report::Exited { exit, left_others: tree.is_left() })
        });
        let waits = |read: io::Result<usize>| {
            read.is_err_and(|error| {
                matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
            })
        };
        while started.is_ok() && tree.is_left() && waits(socket.read(&mut [0])) {}
        tree.stop();
    });
    started
}
