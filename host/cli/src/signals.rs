//! The signals that ask Palisade to stop. Dying of one would skip the repair after commands.

use std::io;

use palisade_platform::signals::{Kind, Listener};
use tokio_util::sync::CancellationToken;

pub(crate) struct Signals(Listener);

impl Signals {
    /// SIGTERM and SIGHUP.
    pub(crate) fn ending() -> io::Result<Self> {
        Listener::new(&[Kind::Terminate, Kind::Hangup]).map(Self)
    }

    /// SIGINT too.
    pub(crate) fn all() -> io::Result<Self> {
        Listener::new(&[Kind::Terminate, Kind::Hangup, Kind::Interrupt]).map(Self)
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
        self.0.recv().await;
    }
}
