//! The host's side of a keeper's socket: asking for a program, and following what becomes of it.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Weak};

use palisade_platform::process::{Ends, Pipes, Receiver, Streams, drain};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::watch;

use crate::process::State;
use crate::protocol::{self, DESCRIPTORS, Report};
use crate::{Error, Exit, Gatekeeper, Process, Program};

const READ_BYTES: usize = 64 << 10;

/// The keeper stops everything when this closes.
#[derive(Debug)]
pub(crate) struct Lifeline(OwnedWriteHalf);

impl Lifeline {
    pub(crate) fn cut(&self) {
        // This fails only if the keeper has already gone.
        let _ = rustix::net::shutdown(self.0.as_ref(), rustix::net::Shutdown::Write);
    }
}

impl Process {
    pub(crate) async fn start(
        program: &Program,
        streams: Streams,
        gatekeeper: Gatekeeper,
        send: impl FnOnce(&[BorrowedFd<'_>; DESCRIPTORS]) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut request = Vec::new();
        protocol::send(&mut request, program).map_err(|error| Error::Refused(error.to_string()))?;

        let (socket, keeper) = std::os::unix::net::UnixStream::pair()?;
        let ends = Ends::open(streams, |[input, output, errors]| {
            send(&[keeper.as_fd(), input.as_fd(), output.as_fd(), errors.as_fd()])
        })?;
        drop(keeper);

        socket.set_nonblocking(true)?;
        let (reports, mut lifeline) = UnixStream::from_std(socket)?.into_split();
        lifeline.write_all(&request).await?;
        let Pipes { input, outputs, direct } = ends.attach()?;

        let mut reports = BufReader::new(reports).lines();
        match next_report(&mut reports).await {
            Some(Report::Started) => {}
            Some(Report::Failed(cause)) => return Err(Error::Refused(cause)),
            Some(Report::Denied(cause)) => return Err(Error::Denied(cause)),
            Some(Report::Exited { .. } | Report::Wants(_)) | None => {
                return Err(io::Error::other("it gave no answer").into());
            }
        }
        let (publisher, state) = watch::channel(State::default());
        let lifeline = Arc::new(Lifeline(lifeline));
        tokio::spawn(pump(reports, outputs, publisher, gatekeeper, Arc::downgrade(&lifeline)));
        Ok(Self::new(state, input, direct, lifeline))
    }
}

async fn next_report(reports: &mut Lines<BufReader<OwnedReadHalf>>) -> Option<Report> {
    serde_json::from_str(&reports.next_line().await.ok()??).ok()
}

/// Moves output and the keeper's reports into the shared state, until the keeper has gone.
async fn pump(
    mut reports: Lines<BufReader<OwnedReadHalf>>,
    pipes: [Receiver; 2],
    state: watch::Sender<State>,
    gatekeeper: Gatekeeper,
    lifeline: Weak<Lifeline>,
) {
    let mut buffer = Vec::with_capacity(READ_BYTES);
    let (mut open, mut questions) = ([true; 2], tokio::task::JoinSet::new());
    loop {
        let channel = tokio::select! {
            _ = pipes[0].readable(), if open[0] => 0,
            _ = pipes[1].readable(), if open[1] => 1,
            Some(allowed) = questions.join_next() => {
                // The keeper has gone, or is about to, if this fails.
                lifeline.upgrade().map(|keeper| keeper.0.try_write(&[u8::from(allowed.unwrap_or(false))]));
                continue;
            }
            report = next_report(&mut reports) => {
                let (exit, gone) = match report {
                    Some(Report::Exited { exit, left_others }) => (exit, !left_others),
                    Some(Report::Wants(destination)) => {
                        questions.spawn(gatekeeper(destination));
                        continue;
                    }
                    _ => (Exit::KILLED, true),
                };
                state.send_modify(|state| {
                    for (pipe, output) in pipes.iter().zip(&mut state.outputs) {
                        drain(pipe, &mut buffer, |bytes| output.push(bytes));
                    }
                    state.exit.get_or_insert(exit);
                    state.gone = gone;
                });
                if gone {
                    return;
                }
                continue;
            }
        };
        buffer.clear();
        match pipes[channel].try_read_buf(&mut buffer) {
            Ok(1..) => state.send_modify(|state| state.outputs[channel].push(&buffer)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Ok(0) | Err(_) => open[channel] = false,
        }
        // A program that prints without pause must not keep the report of its exit waiting.
        tokio::task::consume_budget().await;
    }
}
