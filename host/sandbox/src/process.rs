//! The host's handle on one confined program and all that it starts.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use palisade_excerpt::{Chunk, Output};
#[cfg(windows)]
use palisade_platform::process::Lifeline;
use palisade_platform::process::{Receiver, Sender, foreground_folder};
use tokio::io::AsyncWriteExt;
use tokio::sync::{Mutex, watch};

#[cfg(unix)]
use crate::reports::Lifeline;
use crate::{Destination, Exit};

/// How long `kill` waits for the keeper to finish.
const KILL_WAIT: Duration = Duration::from_secs(3);

/// Says whether a program may connect somewhere. The program waits meanwhile.
pub type Gatekeeper = Box<dyn Fn(Destination) -> Pin<Box<dyn Future<Output = bool> + Send>> + Send + Sync>;

/// One of a program's two outputs.
#[derive(Clone, Copy, Debug)]
pub enum Channel {
    /// Descriptor 1.
    Stdout,
    /// Descriptor 2.
    Stderr,
}

/// A running or finished program. Dropping it kills whatever is left.
#[derive(Debug)]
pub struct Process {
    started: Instant,
    state: watch::Receiver<State>,
    input: Mutex<Option<Sender>>,
    direct: Mutex<Option<Receiver>>,
    /// Everything stops when this is dropped.
    lifeline: Arc<Lifeline>,
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub(crate) outputs: [Output; 2],
    pub(crate) exit: Option<Exit>,
    pub(crate) gone: bool,
}

impl Process {
    pub(crate) fn new(
        state: watch::Receiver<State>,
        input: Option<Sender>,
        direct: Option<Receiver>,
        lifeline: Arc<Lifeline>,
    ) -> Self {
        Self { started: Instant::now(), state, input: input.into(), direct: direct.into(), lifeline }
    }

    /// Waits up to `wait` for output after `cursor`, or for the exit. The exit is returned only
    /// with the last of the output that came before it.
    pub async fn read(&self, channel: Channel, cursor: u64, wait: Duration) -> (Chunk, Option<Exit>) {
        let mut state = self.state.clone();
        let ready = |state: &State| state.exit.is_some() || state.outputs[channel as usize].total() > cursor;
        // However the wait ends, the answer is whatever there is by then.
        drop(tokio::time::timeout(wait, state.wait_for(ready)).await);
        let state = state.borrow();
        let output = &state.outputs[channel as usize];
        let chunk = output.read(cursor);
        let exit = state.exit.filter(|_| chunk.next == output.total());
        (chunk, exit)
    }

    /// Writes to the program's input.
    pub async fn write(&self, data: &[u8]) -> io::Result<()> {
        let mut input = self.input.lock().await;
        input.as_mut().ok_or_else(|| io::Error::other("its input was not left open"))?.write_all(data).await
    }

    /// Where its terminal's foreground program is now, if the system tells.
    pub async fn folder(&self) -> Option<std::path::PathBuf> {
        foreground_folder(self.input.lock().await.as_ref()?)
    }

    /// Its output and its input, once, if it was started for that.
    pub async fn take_pipes(&self) -> Option<(Receiver, Sender)> {
        Some((self.direct.lock().await.take()?, self.input.lock().await.take()?))
    }

    /// Whether the program, or anything that it started, still runs.
    pub fn is_alive(&self) -> bool {
        !self.state.borrow().gone
    }

    /// Ends once nothing that it started is left. It does not keep the process alive.
    pub fn ended(&self) -> impl Future<Output = ()> + use<> {
        let mut state = self.state.clone();
        async move { drop(state.wait_for(|state| state.gone).await) }
    }

    /// The time since it started.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Has the program and all that it started stopped.
    pub fn stop(&self) {
        self.lifeline.cut();
    }

    /// The same, and waits for that.
    pub async fn kill(&self) {
        let mut state = self.state.clone();
        self.stop();
        if tokio::time::timeout(KILL_WAIT, state.wait_for(|state| state.gone)).await.is_err() {
            tracing::warn!("a command has not stopped yet");
        }
    }
}
