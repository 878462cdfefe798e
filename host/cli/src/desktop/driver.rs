//! The display as the runtime wants it: on other threads, within a time, and stopped with its call.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use palisade_desktop::{Desktop, Error as Fault, Pair};
use palisade_policy::{Gesture, Input};
use palisade_runtime::net::Pending;
use palisade_runtime::{Error, ErrorKind};

/// For all but input.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
/// For waiting its turn, and then typing the longest text on lent keys.
const INPUT: Duration = Duration::from_secs(180);
const PARTING: Duration = Duration::from_secs(2);

pub(super) struct Driver {
    desktop: Arc<Desktop>,
    /// Whether something has failed through no fault of the request's.
    pub(super) has_failed: Arc<AtomicBool>,
}

/// Stops a thread's work, and waits for it to put the keyboard back, as the process can be about to exit.
struct Leash {
    stop: Arc<AtomicBool>,
    ended: mpsc::Receiver<()>,
}

impl Drop for Leash {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        // If the server hangs, there is nothing to wait for.
        let _ = self.ended.recv_timeout(PARTING);
    }
}

fn error(fault: Fault) -> Error {
    let kind = match fault {
        Fault::Invalid(_) => ErrorKind::Invalid,
        Fault::Changed(_) => ErrorKind::Conflict,
        Fault::Own => ErrorKind::Denied,
        Fault::Stopped => ErrorKind::Cancelled,
        Fault::Unavailable(_) | Fault::Server(_) => ErrorKind::Failed,
    };
    Error::new(kind, fault.to_string())
}

impl Driver {
    pub(super) fn new(settings: &super::Settings) -> Self {
        Self { desktop: Desktop::new(settings.display.clone()).into(), has_failed: Arc::default() }
    }

    /// Nothing starts until it is awaited.
    async fn run<T: Send + 'static>(
        &self,
        most: Duration,
        work: impl FnOnce(&Desktop, &AtomicBool) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Error> {
        let (desktop, stop, (running, ended)) =
            (Arc::clone(&self.desktop), Arc::<AtomicBool>::default(), mpsc::channel::<()>());
        let _leash = Leash { stop: Arc::clone(&stop), ended };
        let thread = tokio::task::spawn_blocking(move || {
            let _running = running;
            work(&desktop, &stop)
        });
        let late = |_| Error::new(ErrorKind::TimedOut, format!("The X server has not answered in {most:?}."));
        let ended = tokio::time::timeout(most, thread).await.map_err(late)?;
        let ended = ended.map_err(|cause| Error::failed(&cause)).and_then(|ended| ended.map_err(error));
        ended.inspect_err(|error| self.has_failed.store(error.kind != ErrorKind::Invalid, Ordering::Relaxed))
    }
}

impl palisade_runtime::Desktop for Driver {
    fn size(&self) -> Pending<'_, Pair> {
        Box::pin(self.run(PATIENCE, |desktop, _| desktop.size()))
    }

    fn capture(&self, corner: Pair, area: Pair, shown: Pair) -> Pending<'_, Vec<u8>> {
        Box::pin(self.run(PATIENCE, move |desktop, _| desktop.capture(corner, area, shown)))
    }

    fn aim(&self, gesture: Gesture) -> Pending<'_, (Input, Result<Pending<'_, ()>, Error>)> {
        Box::pin(async move {
            let aimed = self.run(PATIENCE, |desktop, _| desktop.aim(gesture)).await?;
            let input = aimed.input.clone();
            if aimed.is_own {
                return Ok((input, Err(error(Fault::Own))));
            }
            let act: Pending<'_, ()> =
                Box::pin(self.run(INPUT, move |desktop, stop| desktop.give(&aimed, stop)));
            Ok((input, Ok(act)))
        })
    }
}
