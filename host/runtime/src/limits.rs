//! What one call may use, and the means that hold it to that.

use std::future::{Future, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use wasmtime::{Engine, ResourceLimiter};

use crate::Outcome;

/// How often running code gives way, so that it can be timed and cancelled.
const TICK: Duration = Duration::from_millis(10);
/// Instances, memories and tables in one component. Those built from Python have dozens.
const MAX_PARTS: usize = 256;

/// The limits on each call.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// All of its memories and tables together.
    pub memory_bytes: usize,
    /// The time that it computes. Waiting on a command or a search does not count.
    pub compute: Duration,
    /// The time from its start to its end.
    pub total: Duration,
    /// The text of its result. More is cut, with a notice.
    pub result_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_bytes: 256 << 20,
            compute: Duration::from_secs(30),
            // Past the longest timeout that a command can have.
            total: Duration::from_secs(3660),
            result_bytes: 64 << 10,
        }
    }
}

/// The host's reason for ending a call.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Exceeded {
    #[error("needed more than its {0} MiB of memory (`limits.memory_mib`)")]
    Memory(usize),
    #[error("computed for more than its {0:?} (`limits.compute_s`)")]
    Compute(Duration),
    #[error("ran for more than its {0:?} (`limits.call_s`)")]
    Total(Duration),
    #[error("reported more than {0} MiB of progress and log text")]
    Reports(usize),
    #[error("held more than {0} {1}")]
    Count(usize, &'static str),
}

impl Exceeded {
    pub(crate) fn outcome(&self) -> Outcome {
        match self {
            Self::Compute(_) | Self::Total(_) => Outcome::TimedOut,
            Self::Memory(_) | Self::Reports(_) | Self::Count(..) => Outcome::Limit,
        }
    }
}

/// Counts what an instance allocates, and what the host holds for it.
pub(crate) struct Memory {
    limit: usize,
    used: usize,
}

impl Memory {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, used: 0 }
    }

    pub(crate) fn give(&mut self, bytes: usize) {
        self.used = self.used.saturating_sub(bytes);
    }

    /// Traps past the limit. A mere refusal would end as an abort that names no cause.
    pub(crate) fn take(&mut self, bytes: usize) -> wasmtime::Result<()> {
        self.used = self.used.saturating_add(bytes);
        if self.used > self.limit { Err(Exceeded::Memory(self.limit >> 20).into()) } else { Ok(()) }
    }
}

impl ResourceLimiter for Memory {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.take(desired.saturating_sub(current)).map(|()| true)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.take(desired.saturating_sub(current).saturating_mul(size_of::<usize>())).map(|()| true)
    }

    fn instances(&self) -> usize {
        MAX_PARTS
    }

    fn tables(&self) -> usize {
        MAX_PARTS
    }

    fn memories(&self) -> usize {
        MAX_PARTS
    }
}

/// Advances the engine's epoch while a call runs, and sleeps otherwise.
pub(crate) struct Ticker {
    calls: Arc<()>,
    thread: Thread,
}

impl Ticker {
    pub(crate) fn start(engine: &Engine) -> std::io::Result<Self> {
        let calls = Arc::new(());
        let (engine, watched) = (engine.weak(), Arc::downgrade(&calls));
        let tick = move || {
            while watched.strong_count() > 0 {
                if watched.strong_count() == 1 {
                    thread::park();
                }
                thread::sleep(TICK);
                engine.upgrade().inspect(Engine::increment_epoch);
            }
        };
        let thread = thread::Builder::new().name("ticker".to_owned()).spawn(tick)?.thread().clone();
        Ok(Self { calls, thread })
    }

    /// Runs guest code within the limits on time. It computes only while it is being polled.
    pub(crate) async fn time<T>(
        &self,
        limits: &Limits,
        work: impl Future<Output = wasmtime::Result<T>>,
    ) -> wasmtime::Result<T> {
        let _running = Arc::clone(&self.calls);
        self.thread.unpark();
        let (mut work, mut computed) = (pin!(work), Duration::ZERO);
        let metered = poll_fn(|context| {
            let start = Instant::now();
            let state = work.as_mut().poll(context);
            computed += start.elapsed();
            if state.is_pending() && computed > limits.compute {
                return Poll::Ready(Err(Exceeded::Compute(limits.compute).into()));
            }
            state
        });
        let timed = tokio::time::timeout(limits.total, metered).await;
        timed.unwrap_or_else(|_| Err(Exceeded::Total(limits.total).into()))
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.calls = Arc::new(());
        self.thread.unpark();
    }
}
