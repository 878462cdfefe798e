//! Runs a program with no keeper, as Windows has none: threads of the host's read its output and wait
//! for it. Only [`Tree`] differs by system, so this is tested on Linux too.

use std::io::{self, PipeReader, Read};
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread::Builder;
use std::time::Duration;

use super::{Receiver, Sender, Streams, Tree};

const READ_BYTES: usize = 64 << 10;
/// How long its end waits for the rest of its output, should something outside the tree hold a pipe.
const DRAIN_WAIT: Duration = Duration::from_secs(2);

/// What a program has done.
#[derive(Debug)]
pub enum Event<'a> {
    /// It has written this to its output (0) or its error output (1).
    Wrote(usize, &'a [u8]),
    /// It has exited, with this status if it has one, and what it started has been stopped.
    Ended(Option<i32>),
}

/// Stops the program and all that it started when it is cut or dropped.
#[derive(Debug)]
pub struct Lifeline(std::sync::Weak<Tree>);

impl Lifeline {
    /// Does nothing once the program has ended.
    pub fn cut(&self) {
        self.0.upgrade().inspect(|tree| tree.stop());
    }
}

impl Drop for Lifeline {
    fn drop(&mut self) {
        self.cut();
    }
}

/// A program that has started.
#[derive(Debug)]
pub struct Running {
    /// What keeps it running.
    pub lifeline: Lifeline,
    /// If it was left open.
    pub input: Option<Sender>,
    /// Its output, if that is handed over.
    pub direct: Option<Receiver>,
}

/// Starts a program. `hear` is called from other threads.
pub fn run(
    mut command: Command,
    streams: Streams,
    hear: impl Fn(Event<'_>) + Send + Sync + 'static,
) -> io::Result<Running> {
    if streams.terminal {
        return Err(io::Error::new(io::ErrorKind::Unsupported, "programs get no terminal on this system"));
    }
    let ((stdout, their_stdout), (stderr, their_stderr)) = (io::pipe()?, io::pipe()?);
    command.stdin(if streams.open_input { Stdio::piped() } else { Stdio::null() });
    command.stderr(if streams.merge_output { their_stdout.try_clone()? } else { their_stderr });
    command.stdout(their_stdout);
    let (tree, mut child) = Tree::spawn(&mut command)?;
    // It holds the program's ends of the pipes.
    drop(command);
    let (tree, hear) = (Arc::new(tree), Arc::new(hear));
    let lifeline = Lifeline(Arc::downgrade(&tree));

    #[cfg(unix)]
    let (sender, receiver) = (
        |end: std::process::ChildStdin| Sender::from_owned_fd(end.into()),
        |end: PipeReader| Receiver::from_owned_fd(end.into()),
    );
    #[cfg(windows)]
    let (sender, receiver) = (Sender::from_std, |end: PipeReader| {
        Receiver::from_std(std::os::windows::io::OwnedHandle::from(end).into())
    });
    let input = child.stdin.take().map(sender).transpose()?;
    let (stdout, direct) =
        if streams.direct { (None, Some(receiver(stdout)?)) } else { (Some(stdout), None) };

    let (reading, finished) = mpsc::channel::<()>();
    for (channel, pipe) in stdout.map(|pipe| (0, pipe)).into_iter().chain([(1, stderr)]) {
        let (hear, reading) = (Arc::clone(&hear), reading.clone());
        Builder::new().spawn(move || {
            relay(pipe, |bytes| hear(Event::Wrote(channel, bytes)));
            drop(reading);
        })?;
    }
    Builder::new().spawn(move || {
        let status = child.wait();
        tree.stop();
        drop(tree);
        // Nothing is sent: this returns once both readers have finished.
        let _ = finished.recv_timeout(DRAIN_WAIT);
        hear(Event::Ended(status.ok().and_then(|status| status.code())));
    })?;
    Ok(Running { lifeline, input, direct })
}

fn relay(mut pipe: PipeReader, take: impl Fn(&[u8])) {
    let mut buffer = vec![0; READ_BYTES];
    loop {
        match pipe.read(&mut buffer) {
            Ok(read @ 1..) => take(&buffer[..read]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
        }
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    /// With a way to wait for its two outputs and its status.
    fn start(
        script: &str,
        streams: Streams,
    ) -> (Running, impl FnOnce() -> ([String; 2], Option<i32>) + use<>) {
        let (mut command, (sender, events)) = (Command::new("sh"), mpsc::channel());
        command.args(["-c", script]);
        let hear = move |event: Event<'_>| match event {
            Event::Wrote(channel, bytes) => drop(sender.send(Ok((channel, bytes.to_vec())))),
            Event::Ended(status) => drop(sender.send(Err(status))),
        };
        let end = move || {
            let mut outputs = [String::new(), String::new()];
            loop {
                match events.recv_timeout(Duration::from_secs(60)).unwrap() {
                    Ok((channel, bytes)) => outputs[channel] += str::from_utf8(&bytes).unwrap(),
                    Err(status) => return (outputs, status),
                }
            }
        };
        (run(command, streams, hear).unwrap(), end)
    }

    #[test]
    fn all_output_comes_before_the_end_which_a_background_program_does_not_hold_up() {
        let script = "sleep 600 & cat; seq 100000; echo oh >&2; exit 3";
        let numbers: String = (1..=100_000).map(|number| format!("{number}\n")).collect();
        let (_apart, end) = start(script, Streams::default());
        assert!(end() == ([numbers.clone(), "oh\n".into()], Some(3)));
        let (_merged, end) = start(script, Streams { merge_output: true, ..Streams::default() });
        assert!(end() == ([numbers + "oh\n", String::new()], Some(3)));
    }

    #[tokio::test]
    async fn a_program_is_spoken_to_directly_and_ends_with_its_children_when_it_is_dropped() {
        let streams = Streams { open_input: true, direct: true, merge_output: true, terminal: false };
        let (Running { lifeline, input, direct }, end) = start("sleep 600 & cat >&2", streams);
        let (mut input, mut output, mut echo) = (input.unwrap(), direct.unwrap(), [0; 2]);
        input.write_all(b"hi").await.unwrap();
        output.read_exact(&mut echo).await.unwrap();
        drop(lifeline);
        assert_eq!((&echo, end().1), (b"hi", None));
        // `sleep` had this pipe too.
        assert_eq!(output.read(&mut echo).await.unwrap(), 0);
    }
}
