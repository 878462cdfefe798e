//! A session's events, numbered and on disk. Every client reads them from there, at its own pace, so none is queued for.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use palisade_drive::Kind;
use palisade_platform::fs::FileExt;
use palisade_store::{Contents, Format, Log};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::import::SoFar;
use crate::error::{Error, Result};
use crate::event::{Event, is_delta};

const FORMAT: Format = Format { name: "palisade-events", version: 1 };
/// What one client has in memory at a time, or else one event.
const STREAM_BYTES: usize = 128 << 10;
const PAGE_BYTES: usize = 4 << 20;
/// A file of this size takes no more deltas, which are most of it.
const LIVE_BYTES: u64 = 128 << 20;
/// One of this size takes no more messages.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Line<E> {
    event: E,
    /// For one that was made from the session's log, how far that had been read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    imported: Option<u64>,
}

/// As much of an event as it takes to know where a log stands.
#[derive(Deserialize)]
struct Head {
    seq: u64,
    turn: u64,
    #[serde(rename = "type")]
    kind: String,
    approval: Option<Value>,
}

#[derive(Clone, Copy)]
struct Place {
    seq: u64,
    start: u64,
    length: usize,
    is_delta: bool,
}

/// Part of a session's history.
#[derive(Serialize, ToSchema)]
pub(crate) struct Page {
    /// The oldest first, and without the deltas.
    #[schema(value_type = Vec<Event>)]
    events: Vec<Box<RawValue>>,
    /// Whether there are older ones.
    more: bool,
    /// Where to start the stream, so that it has all that the newest page lacks.
    after: u64,
}

pub(super) struct Events {
    log: Log,
    file: File,
    places: Vec<Place>,
    bytes: u64,
    /// The last event's.
    pub(super) turn: u64,
    /// The last turn that the server has run itself, and so needs no import of.
    pub(super) own_turn: u64,
    /// The last turn that has begun, here or in a REPL.
    pub(super) begun: u64,
    /// How much of the session's log is accounted for.
    pub(super) imported: u64,
    pub(super) so_far: SoFar,
    /// Whether a process of this server has the session.
    pub(super) driven: bool,
    in_turn: bool,
    in_prompt: bool,
    /// The `prompt_queued` event of each message that has not ended.
    prompts: VecDeque<Place>,
    unanswered: BTreeSet<String>,
    /// The first delta that no whole event has taken the place of.
    partial_from: Option<u64>,
}

impl Events {
    /// Takes the file's lock, and ends what a killed server has left open.
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let (log, Contents { records, damaged }) = Log::open::<Line<Head>>(path, FORMAT)?;
        let mut events = Self {
            file: File::open(log.path())?,
            log,
            places: Vec::with_capacity(records.len()),
            bytes: 0,
            turn: 0,
            own_turn: 0,
            begun: 0,
            imported: 0,
            so_far: SoFar::default(),
            driven: false,
            in_turn: false,
            in_prompt: false,
            prompts: VecDeque::new(),
            unanswered: BTreeSet::new(),
            partial_from: None,
        };
        let (mut records, mut start) = (records.into_iter(), 0);
        for (line, number) in BufReader::new(events.file.try_clone()?).split(b'\n').zip(1..) {
            let line = line?;
            let is_record =
                number > 1 && !line.trim_ascii().is_empty() && damaged.binary_search(&number).is_err();
            if let Some(record) = is_record.then(|| records.next()).flatten() {
                events.note(record, start, line.len());
            }
            start += line.len() as u64 + 1;
        }
        if !damaged.is_empty() {
            tracing::warn!("the lines {damaged:?} of {} are left out", events.log.path().display());
        }
        events.bytes = start;
        events.wind_up("the server has ended")?;
        Ok(events)
    }

    fn note(
        &mut self,
        Line { event: Head { seq, turn, kind, approval }, imported }: Line<Head>,
        start: u64,
        length: usize,
    ) {
        let place = Place { seq, start, length, is_delta: is_delta(&kind) };
        self.places.push(place);
        self.turn = turn;
        self.begun = self.begun.max(turn);
        match (kind.as_str(), approval) {
            _ if let Some(offset) = imported => self.imported = offset,
            ("turn_started", _) => (self.own_turn, self.in_turn, self.in_prompt) = (turn, true, true),
            ("turn_finished", _) => (self.in_turn, self.partial_from) = (false, None),
            ("prompt_queued", _) => self.prompts.push_back(place),
            ("prompt_ended", _) => {
                (self.in_prompt, self.partial_from) = (false, None);
                self.prompts.pop_front();
            }
            ("reply" | "tool_finished", _) => self.partial_from = None,
            ("approval_needed", Some(approval)) => {
                self.unanswered.extend(approval["id"].as_str().map(str::to_owned))
            }
            ("approval_settled", Some(Value::String(id))) => drop(self.unanswered.remove(&id)),
            (kind, _) if is_delta(kind) => self.partial_from = self.partial_from.or(Some(seq)),
            _ => {}
        }
    }

    pub(super) fn last(&self) -> u64 {
        self.places.last().map_or(0, |place| place.seq)
    }

    pub(super) fn add(&mut self, event: Event) -> Result<()> {
        if self.bytes >= LIVE_BYTES && is_delta(&event.kind) { Ok(()) } else { self.append(event, None) }
    }

    pub(super) fn append(&mut self, event: Event, imported: Option<u64>) -> Result<()> {
        let event = Event { seq: self.last() + 1, ..event };
        let length = self.log.append(&Line { event: &event, imported })?.len();
        let Event { seq, turn, kind, mut fields, .. } = event;
        self.bytes = self.file.metadata()?.len();
        let start = self.bytes.saturating_sub(length as u64);
        self.note(
            Line { event: Head { seq, turn, kind, approval: fields.remove("approval") }, imported },
            start,
            length,
        );
        Ok(())
    }

    pub(super) fn settle(&mut self, approval: &str, answer: &str, user: Option<&str>) -> Result<()> {
        self.add(Event::new(
            self.turn,
            "approval_settled",
            json!({"approval": approval, "answer": answer, "user": user}),
        ))
    }

    /// Stores a message before its session hears of it, so that none is lost unsaid.
    pub(super) fn queue_prompt(&mut self, user: &str, text: &str) -> Result<()> {
        if self.bytes >= MAX_BYTES {
            return Err(Error::Conflict(format!(
                "this session has {} MiB of events, which is the most; begin another, or copy it with `palisade session fork`",
                MAX_BYTES >> 20
            )));
        }
        self.add(Event::new(self.turn, "prompt_queued", json!({"user": user, "text": text})))?;
        if self.bytes >= LIVE_BYTES {
            let text = "This session is so long that each reply is shown only once it is whole.".to_owned();
            self.add(Event::of(self.turn, &Kind::Notice { text }))?;
        }
        Ok(())
    }

    /// Ends the oldest message.
    pub(super) fn end_prompt(&mut self, outcome: Value, cause: Option<&str>) -> Result<()> {
        let (queued, waiting) =
            (self.prompts.front().map(|place| place.seq), self.prompts.len().saturating_sub(1));
        let fields = json!({"outcome": outcome, "cause": cause, "began": self.in_prompt, "queued": queued, "waiting": waiting});
        self.add(Event::new(self.turn, "prompt_ended", fields))
    }

    /// Ends all that is open, as its process has gone.
    pub(super) fn wind_up(&mut self, cause: &str) -> Result<()> {
        self.unanswered.clone().iter().try_for_each(|id| self.settle(id, "lapsed", None))?;
        if self.in_turn {
            self.add(Event::new(
                self.turn,
                "turn_finished",
                json!({"outcome": "interrupted", "cause": cause}),
            ))?;
        }
        if self.in_prompt {
            self.end_prompt("interrupted".into(), Some(cause))?;
        }
        for place in self.prompts.clone() {
            let queued: Value = serde_json::from_str(self.event_at(&place)?.get())?;
            let text = queued["text"].as_str().unwrap_or_default();
            let cause = format!("{cause} before this message could run; send it again: {text:.2000}");
            self.end_prompt("interrupted".into(), Some(&cause))?;
        }
        Ok(())
    }

    fn event_at(&self, place: &Place) -> Result<Box<RawValue>> {
        let mut line = vec![0; place.length];
        self.file.read_exact_at(&mut line, place.start)?;
        Ok(serde_json::from_slice::<Line<_>>(&line)?.event)
    }

    /// From the first of these, as many as fit.
    fn read<'a>(
        &self,
        places: impl Iterator<Item = &'a Place>,
        most: usize,
    ) -> Result<Vec<(u64, Box<RawValue>)>> {
        let (mut found, mut bytes) = (Vec::new(), 0);
        for place in places {
            bytes += place.length;
            if bytes > most && !found.is_empty() {
                break;
            }
            found.push((place.seq, self.event_at(place)?));
        }
        Ok(found)
    }

    /// The next few, each with its number.
    pub(super) fn after(&self, seq: u64) -> Result<Vec<(u64, Box<RawValue>)>> {
        self.read(self.places[self.places.partition_point(|place| place.seq <= seq)..].iter(), STREAM_BYTES)
    }

    pub(super) fn page(&self, before: Option<u64>, limit: usize) -> Result<Page> {
        let after = self.partial_from.map_or(self.last(), |first| first.saturating_sub(1));
        let end = self
            .places
            .partition_point(|place| before.map_or(place.seq <= after, |before| place.seq < before));
        let mut whole = self.places[..end].iter().rev().filter(|place| !place.is_delta);
        let found = self.read(whole.clone().take(limit), PAGE_BYTES)?;
        let more = whole.nth(found.len()).is_some();
        Ok(Page { events: found.into_iter().rev().map(|(_, event)| event).collect(), more, after })
    }
}
