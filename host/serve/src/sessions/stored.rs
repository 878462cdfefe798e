//! Follows a session's own log, whoever is writing it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::Path;

use jiff::Timestamp;
use palisade_conversation::record::{FORMAT, Record};
use palisade_model::{Item, Usage};
use serde::Deserialize;

use crate::error::Result;

#[derive(Deserialize)]
pub(super) struct Line {
    pub(super) time: Timestamp,
    #[serde(flatten)]
    pub(super) record: Record,
}

/// Gives each whole line after `offset`, with where it ends. One that cannot be read is `None`.
pub(super) fn read_on(
    path: &Path,
    offset: &mut u64,
    mut take: impl FnMut(Option<Line>, u64) -> Result<()>,
) -> Result<()> {
    #[derive(Deserialize)]
    struct Header {
        format: String,
        version: u32,
    }

    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(*offset))?;
    for line in palisade_store::lines(file, path) {
        let line = line?;
        if !line.ends_with(b"\n") {
            break;
        }
        let end = *offset + line.len() as u64;
        if *offset == 0 {
            let path = path.to_owned();
            match serde_json::from_str(&encoding_rs::UTF_8.decode_with_bom_removal(&line).0) {
                Ok(Header { format, version }) if format == FORMAT.name && version <= FORMAT.version => {}
                Ok(Header { format, version: found }) if format == FORMAT.name => {
                    return Err(palisade_store::Error::Newer { path, found }.into());
                }
                _ => return Err(palisade_store::Error::Foreign { path, format: FORMAT.name }.into()),
            }
        } else if !line.trim_ascii().is_empty() {
            take(serde_json::from_slice(&line).ok(), end)?;
        }
        *offset = end;
    }
    Ok(())
}

/// What a log comes to, as far as it has been read.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    offset: u64,
    /// The start of its first message, or why it cannot be read.
    pub(crate) about: String,
    /// The turns that have not been taken back.
    pub(crate) turns: Vec<u64>,
    last_turn: u64,
    model: String,
    pub(crate) used: Timestamp,
    /// By the day in UTC, and the model.
    pub(crate) spent: BTreeMap<(String, String), Usage>,
}

impl Tally {
    pub(super) fn follow(&mut self, path: &Path) -> Result<()> {
        let (file, mut offset) = (path.metadata()?, self.offset);
        self.used = file.modified()?.try_into().unwrap_or_default();
        if file.len() == offset {
            return Ok(());
        }
        let read = read_on(path, &mut offset, |line, _| {
            line.into_iter().for_each(|line| self.add(line));
            Ok(())
        });
        self.offset = offset;
        read
    }

    fn add(&mut self, Line { time, record }: Line) {
        let start = |text: &str| format!("{:.60}", text.lines().next().unwrap_or_default());
        match record {
            Record::Item { turn, item: Item::User { text }, .. } if turn > self.last_turn => {
                if self.turns.is_empty() {
                    self.about = start(&text);
                }
                self.turns.push(turn);
                self.last_turn = turn;
            }
            Record::Typed { turn, text } if self.turns == [turn] => self.about = start(&text),
            Record::Prefix(prefix) => self.model = prefix.model,
            Record::Rewound { to, .. } => self.turns.retain(|turn| *turn < to),
            Record::Spent(usage) => {
                *self.spent.entry((time.strftime("%F").to_string(), self.model.clone())).or_default() +=
                    usage;
            }
            _ => {}
        }
    }

    pub(crate) fn total(&self) -> Usage {
        let mut total = Usage::default();
        self.spent.values().for_each(|usage| total += *usage);
        total
    }
}
