//! What the system and the terminal tell a process: signals on Unix, and a console's control events on Windows.

use std::io;
use std::task::{Context, Poll};

/// Once one has been listened for, it never again ends the process by itself.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// Ctrl-C.
    Interrupt,
    /// Ctrl-\, which Windows lacks.
    Quit,
    /// SIGTERM, or Ctrl-Break on Windows.
    Terminate,
    /// The terminal has closed.
    Hangup,
    /// The process goes on after Ctrl-Z, which Windows lacks.
    Resume,
}

type Source = Box<dyn FnMut(&mut Context<'_>) -> Poll<Option<()>> + Send + Sync>;

/// Hears some kinds, from when it is made.
pub struct Listener(Vec<Source>);

impl Listener {
    /// Needs a tokio runtime.
    pub fn new(kinds: &[Kind]) -> io::Result<Self> {
        kinds.iter().map(|&kind| source(kind)).collect::<io::Result<_>>().map(Self)
    }

    /// Waits for the next one. `None` if no more can come.
    pub async fn recv(&mut self) -> Option<()> {
        std::future::poll_fn(|context| {
            self.0.iter_mut().map(|source| source(context)).find(Poll::is_ready).unwrap_or(Poll::Pending)
        })
        .await
    }
}

#[cfg(unix)]
fn source(kind: Kind) -> io::Result<Source> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut signal = signal(match kind {
        Kind::Interrupt => SignalKind::interrupt(),
        Kind::Quit => SignalKind::quit(),
        Kind::Terminate => SignalKind::terminate(),
        Kind::Hangup => SignalKind::hangup(),
        Kind::Resume => SignalKind::from_raw(libc::SIGCONT),
    })?;
    Ok(Box::new(move |context| signal.poll_recv(context)))
}

#[cfg(windows)]
fn source(kind: Kind) -> io::Result<Source> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    macro_rules! hear {
        ($listen:ident) => {{
            // With no listener left, tokio would let the event end the process.
            static KEPT: std::sync::Once = std::sync::Once::new();
            let mut event = $listen()?;
            KEPT.call_once(|| std::mem::forget($listen()));
            Box::new(move |context| event.poll_recv(context))
        }};
    }
    Ok(match kind {
        Kind::Interrupt => hear!(ctrl_c),
        Kind::Terminate => hear!(ctrl_break),
        Kind::Hangup => hear!(ctrl_close),
        Kind::Quit | Kind::Resume => Box::new(|_| Poll::Pending),
    })
}
