//! A task's events, numbered across its attempts and rounds, and stored in batches that are named by their last.

use jiff::Timestamp;
use palisade_drive::{Event, Kind};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::record::{VERSION, versioned};
use crate::store::Store;

const PREFIX: &str = "events-";
const MAX_EVENT_BYTES: usize = 256 << 10;
/// Of one attempt's.
const MAX_BYTES: usize = 32 << 20;
const MAX_BATCHES: usize = 10_000;
/// A batch is closed, and a page of them is full, from this size on.
const BATCH_BYTES: usize = 1 << 20;
const PAGE_BATCHES: usize = 64;

/// An event as `run --json` prints it, with its time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Logged {
    /// When the runner heard of it.
    pub time: Timestamp,
    /// Its `seq` counts all of the task's.
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Serialize, Deserialize)]
struct Batch<E> {
    version: u32,
    events: E,
}

/// The last number of each, in order.
async fn batches(store: &Store, id: &str) -> Result<Vec<u64>> {
    let names = store.names(id).await?;
    let numbers = names.iter().filter_map(|name| name.strip_prefix(PREFIX)?.parse::<u32>().ok());
    let mut ends = Vec::from_iter(numbers.map(u64::from));
    ends.sort_unstable();
    Ok(ends)
}

pub(crate) async fn read(store: &Store, id: &str, mut after: u64) -> Result<Vec<Logged>> {
    let (mut events, mut bytes, mut ends) = (Vec::new(), 0, batches(store, id).await?);
    ends.retain(|&end| end > after);
    for end in ends.into_iter().take(PAGE_BATCHES) {
        let content = store.get(id, format!("{PREFIX}{end}"), 2 * BATCH_BYTES as u64).await?;
        for logged in versioned(&content, |batch: &Batch<Vec<Logged>>| batch.version)?.events {
            // A worker that seemed dead can have written one that overlaps.
            if logged.event.seq > after {
                after = logged.event.seq;
                events.push(logged);
            }
        }
        bytes += content.len();
        if bytes >= BATCH_BYTES {
            break;
        }
    }
    Ok(events)
}

/// One attempt's.
pub(crate) struct Writer {
    seq: u64,
    turn: u64,
    /// Each with its size.
    pending: Vec<(Logged, usize)>,
    bytes: usize,
    batches: usize,
    is_full: bool,
}

impl Writer {
    pub(crate) async fn open(store: &Store, id: &str) -> Result<Self> {
        let seq = batches(store, id).await?.pop().unwrap_or(0);
        Ok(Self { seq, turn: 0, pending: Vec::new(), bytes: 0, batches: 0, is_full: false })
    }

    pub(crate) fn notice(&mut self, text: impl Into<String>) {
        self.push(Event { kind: Kind::Notice { text: text.into() }, seq: 0, turn: self.turn });
    }

    pub(crate) fn push(&mut self, Event { mut kind, turn, .. }: Event) {
        let mut size = serde_json::to_vec(&kind).map_or(usize::MAX, |bytes| bytes.len() + 100);
        let is_over = self.bytes > MAX_BYTES || self.batches > MAX_BATCHES;
        match kind {
            // Only a live screen has a use for these.
            Kind::Calling { .. } | Kind::Argument(_) | Kind::Waiting { .. } => return,
            Kind::TurnFinished { .. } if size <= MAX_EVENT_BYTES => {}
            _ if self.is_full => return,
            _ if is_over || size > MAX_EVENT_BYTES => {
                let text = match is_over {
                    true => "This attempt has too many events, and the rest are left out.",
                    false => "An event of more than 256 KiB is left out.",
                };
                (kind, size, self.is_full) = (Kind::Notice { text: text.to_owned() }, 200, is_over);
            }
            _ => {}
        }
        (self.seq, self.turn, self.bytes) = (self.seq + 1, turn, self.bytes + size);
        self.pending
            .push((Logged { time: Timestamp::now(), event: Event { kind, seq: self.seq, turn } }, size));
    }

    /// What is not stored stays for the next time.
    pub(crate) async fn flush(&mut self, store: &Store, id: &str) -> Result<()> {
        loop {
            let mut bytes = 0;
            let fitting = self.pending.iter().take_while(|(_, size)| {
                bytes += size;
                bytes <= BATCH_BYTES
            });
            let events = Vec::from_iter(fitting.map(|(logged, _)| logged));
            let (Some(last), count) = (events.last(), events.len()) else { return Ok(()) };
            let name = format!("{PREFIX}{}", last.event.seq);
            store.put(id, name, serde_json::to_vec(&Batch { version: VERSION, events })?).await?;
            self.pending.drain(..count);
            self.batches += 1;
        }
    }
}
