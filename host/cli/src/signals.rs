//! The signals that ask Palisade to stop. Dying of one would skip the repair after commands.

use std::io;

use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio_util::sync::CancellationToken;

pub(crate) struct Signals(Vec<Signal>);

impl Signals {
    /// SIGTERM and SIGHUP.
    pub(crate) fn ending() -> io::Result<Self> {
        Ok(Self(vec![signal(SignalKind::terminate())?, signal(SignalKind::hangup())?]))
    }

    /// SIGINT too.
    pub(crate) fn all() -> io::Result<Self> {
        let mut signals = Self::ending()?;
        signals.0.push(signal(SignalKind::interrupt())?);
        Ok(signals)
    }

    /// The next one ends the process, as it would have if none had been listened for.
    pub(crate) fn end_process(mut self) {
        tokio::spawn(async move {
            self.next().await;
            std::process::exit(crate::status::Status::Interrupted as i32);
        });
    }

    /// A token that the next one cancels.
    pub(crate) fn cancelling(mut self) -> CancellationToken {
        let cancel = CancellationToken::new();
        let guard = cancel.clone().drop_guard();
        tokio::spawn(async move {
            self.next().await;
            drop(guard);
        });
        cancel
    }

    pub(crate) async fn next(&mut self) {
        std::future::poll_fn(|context| {
            self.0
                .iter_mut()
                .map(|signal| signal.poll_recv(context))
                .find(std::task::Poll::is_ready)
                .unwrap_or(std::task::Poll::Pending)
        })
        .await;
    }
}
