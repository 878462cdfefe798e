//! The index on disk: one file, written whole and never changed, of which a query reads only what it needs.
//!
//! It holds each file's facts and keys, then the postings in buckets by key, then the table of all those,
//! then where the table is. Each piece has its checksum. Two terminals need no lock, as each keeps open the
//! version that it has loaded.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use palisade_platform::fs::FileExt;
use palisade_syntax::Facts;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use crate::key::Key;
use crate::record::{Header, Record};

/// Raised with any change to the layout or the keys. Another version is not read, but built anew.
const VERSION: u32 = 3;
const POSTINGS_PER_BUCKET: usize = 512;
const TRAILER_BYTES: u64 = 24;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Piece {
    offset: u64,
    length: u64,
    checksum: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stored {
    pub(crate) header: Header,
    facts: Piece,
    keys: Piece,
}

#[derive(Default, Serialize, Deserialize)]
struct Table {
    /// Sorted by path.
    files: Vec<Stored>,
    buckets: Vec<Piece>,
}

/// Each key, with the index of each file that has it and the count there.
type Bucket = Vec<(Key, Vec<(u32, u32)>)>;

pub(crate) struct Segment {
    file: File,
    table: Table,
}

pub(crate) fn name() -> String {
    format!("index-{VERSION}.{}-{}", palisade_syntax::VERSION, env!("CARGO_PKG_VERSION"))
}

/// Whether a folder has an index that this version reads.
pub fn is_stored(folder: &Path) -> bool {
    folder.join(name()).exists()
}

/// Removes that index.
pub fn discard(folder: &Path) -> io::Result<()> {
    let files = [folder.join(name()), crate::recent::path(folder)];
    files.iter().filter(|file| file.exists()).try_for_each(std::fs::remove_file)
}

fn bucket_of(key: Key, buckets: usize) -> usize {
    ((u64::from(key.0) * buckets as u64) >> 32) as usize
}

fn bytes(file: &File, piece: Piece) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; piece.length as usize];
    file.read_exact_at(&mut bytes, piece.offset)?;
    if xxh3_64(&bytes) == piece.checksum { Ok(bytes) } else { Err(io::ErrorKind::InvalidData.into()) }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    postcard::from_bytes(bytes).map_err(io::Error::other)
}

fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    postcard::to_allocvec(value).map_err(io::Error::other)
}

impl Segment {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let end = file.metadata()?.len().checked_sub(TRAILER_BYTES).ok_or(io::ErrorKind::InvalidData)?;
        let mut trailer = [[0; 8]; 3];
        file.read_exact_at(trailer.as_flattened_mut(), end)?;
        let [offset, length, checksum] = trailer.map(u64::from_le_bytes);
        if offset.checked_add(length) != Some(end) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(Self { table: decode(&bytes(&file, Piece { offset, length, checksum })?)?, file })
    }

    pub(crate) fn files(&self) -> &[Stored] {
        &self.table.files
    }

    pub(crate) fn facts(&self, index: u32) -> io::Result<Facts> {
        decode(&bytes(&self.file, self.table.files[index as usize].facts)?)
    }

    /// One file's pieces, for the next segment.
    pub(crate) fn packed(&self, index: u32, header: Header) -> io::Result<Packed> {
        let Stored { facts, keys, .. } = self.table.files[index as usize];
        Ok(Packed { header, facts: bytes(&self.file, facts)?, keys: decode(&bytes(&self.file, keys)?)? })
    }

    pub(crate) fn postings(&self, key: Key) -> io::Result<Vec<(u32, u32)>> {
        let Some(&piece) = self.table.buckets.get(bucket_of(key, self.table.buckets.len())) else {
            return Ok(Vec::new());
        };
        let bucket: Bucket = decode(&bytes(&self.file, piece)?)?;
        Ok(bucket.into_iter().find(|(own, _)| *own == key).map(|(_, files)| files).unwrap_or_default())
    }
}

/// A record that is ready to be written.
pub(crate) struct Packed {
    header: Header,
    facts: Vec<u8>,
    keys: Vec<(Key, u32)>,
}

impl Packed {
    pub(crate) fn of(record: &Record) -> io::Result<Self> {
        Ok(Self { header: record.header.clone(), facts: encode(&record.facts)?, keys: record.keys.clone() })
    }
}

pub(crate) struct Writer {
    file: BufWriter<NamedTempFile>,
    written: u64,
    table: Table,
    /// By the top byte of the key, so that they are sorted in parts.
    postings: Vec<Vec<(Key, u32, u32)>>,
}

impl Writer {
    pub(crate) fn new(folder: &Path) -> io::Result<Self> {
        let file = BufWriter::with_capacity(1 << 20, NamedTempFile::new_in(folder)?);
        Ok(Self { file, written: 0, table: Table::default(), postings: vec![Vec::new(); 256] })
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<Piece> {
        self.file.write_all(bytes)?;
        let piece = Piece { offset: self.written, length: bytes.len() as u64, checksum: xxh3_64(bytes) };
        self.written += piece.length;
        Ok(piece)
    }

    /// In the order of their paths.
    pub(crate) fn add(&mut self, Packed { header, facts, keys }: Packed) -> io::Result<()> {
        let index = self.table.files.len() as u32;
        keys.iter().for_each(|&(key, count)| self.postings[bucket_of(key, 256)].push((key, index, count)));
        let stored = Stored { header, facts: self.put(&facts)?, keys: self.put(&encode(&keys)?)? };
        self.table.files.push(stored);
        Ok(())
    }

    /// It is not synced: a crash can only damage it, which the checksums show.
    pub(crate) fn finish(mut self, path: &Path) -> io::Result<Segment> {
        use rayon::prelude::*;
        let parts = std::mem::take(&mut self.postings);
        let per_part = parts.iter().map(Vec::len).sum::<usize>().div_ceil(256 * POSTINGS_PER_BUCKET).max(1);
        let encoded = parts.into_par_iter().map(|mut part| {
            part.sort_unstable();
            let mut buckets = vec![Bucket::new(); per_part];
            for same in part.chunk_by(|one, next| one.0 == next.0) {
                let files = same.iter().map(|&(_, file, count)| (file, count)).collect();
                buckets[bucket_of(same[0].0, 256 * per_part) % per_part].push((same[0].0, files));
            }
            buckets.iter().map(encode).collect::<io::Result<Vec<_>>>()
        });
        for bucket in encoded.collect::<io::Result<Vec<_>>>()?.into_iter().flatten() {
            let piece = self.put(&bucket)?;
            self.table.buckets.push(piece);
        }
        let Piece { offset, length, checksum } = self.put(&encode(&self.table)?)?;
        self.file.write_all([offset, length, checksum].map(u64::to_le_bytes).as_flattened())?;
        let file = self.file.into_inner().map_err(io::IntoInnerError::into_error)?.persist(path)?;
        Ok(Segment { file, table: self.table })
    }
}
