//! An append-only JSON Lines file: a header with the format's version, then one record a line.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use palisade_platform::fs::{OpenOptionsExt, truncate, try_lock};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, files};

/// Several times the longest record, which is a snapshot of a large workspace.
pub(crate) const MAX_LINE_BYTES: usize = 256 << 20;

/// A kind of log, and the version of it that this Palisade writes.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Format {
    /// The header's `format`.
    #[serde(rename = "format")]
    pub name: &'static str,
    /// The header's `version`.
    pub version: u32,
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize)]
struct Line<'a, R> {
    time: Timestamp,
    #[serde(flatten)]
    record: &'a R,
}

/// The one writer of a log. The file comes to exist with its first record.
#[derive(Debug)]
pub struct Log {
    path: PathBuf,
    format: Format,
    file: Option<File>,
    /// Where the last whole line ends.
    length: u64,
}

/// What a log held when it was opened.
#[derive(Debug, PartialEq)]
pub struct Contents<R> {
    /// Every record that could be read.
    pub records: Vec<R>,
    /// The numbers of the lines that could not. They stay in the file.
    pub damaged: Vec<usize>,
}

impl<R: DeserializeOwned> Contents<R> {
    fn add(&mut self, number: usize, line: &[u8]) {
        match serde_json::from_slice(line) {
            Ok(record) => self.records.push(record),
            Err(_) => self.damaged.push(number),
        }
    }
}

/// The rest of a log's lines, each with its line feed if it has one.
pub fn lines(log: impl Read, path: &Path) -> impl Iterator<Item = Result<Vec<u8>>> {
    let mut reader = BufReader::new(log);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        match (&mut reader).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line) {
            Ok(0) => None,
            Ok(MAX_LINE_BYTES) if !line.ends_with(b"\n") => Some(Err(Error::LongLine(path.to_owned()))),
            read => Some(read.map(|_| line).map_err(Error::io("read", path))),
        }
    })
}

impl Log {
    /// A log to append to. If the file exists by then, it is continued.
    pub fn new(path: PathBuf, format: Format) -> Self {
        Self { path, format, file: None, length: 0 }
    }

    /// Takes over an existing log, and reads it.
    pub fn open<R: DeserializeOwned>(path: PathBuf, format: Format) -> Result<(Self, Contents<R>)> {
        let mut log = Self::new(path, format);
        let mut contents = Contents { records: Vec::new(), damaged: Vec::new() };
        log.attach(|number, line| contents.add(number, line))?;
        Ok((log, contents))
    }

    /// Reads a log that another process may be writing.
    pub fn read<R: DeserializeOwned>(path: PathBuf, format: Format) -> Result<Contents<R>> {
        let file = File::open(&path).map_err(Error::io("open", &path))?;
        let mut contents = Contents { records: Vec::new(), damaged: Vec::new() };
        Self::new(path, format).scan(&file, |number, line| contents.add(number, line)).map(|_| contents)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds a record, which must serialise as an object, and returns its line. The line reaches
    /// the kernel in one write before this returns, so it survives the process being killed.
    pub fn append(&mut self, record: &impl Serialize) -> Result<Vec<u8>> {
        if self.file.is_none() {
            self.attach(|_, _| ())?;
        }
        if self.length == 0 {
            let format = self.format;
            self.write_line(&format)?;
        }
        self.write_line(&Line { time: Timestamp::now(), record })
    }

    fn write_line(&mut self, value: &impl Serialize) -> Result<Vec<u8>> {
        let mut write = || {
            let file = self.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
            let mut line = serde_json::to_vec(value)?;
            line.push(b'\n');
            if let Err(error) = file.write_all(&line) {
                // A full disk can take half a line, which would spoil the next one too.
                truncate(file, &self.path, self.length)?;
                return Err(error);
            }
            self.length += line.len() as u64;
            Ok(line)
        };
        write().map_err(Error::io("write", &self.path))
    }

    /// Locks the file, checks its header, and ends a last line that a crash left unfinished.
    fn attach(&mut self, each: impl FnMut(usize, &[u8])) -> Result<()> {
        let path = &self.path;
        files::create_parent(path)?;
        let file = OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path);
        let mut file = file.map_err(Error::io("open", path))?;
        try_lock(&file).map_err(|error| match error {
            TryLockError::WouldBlock => Error::InUse(path.clone()),
            TryLockError::Error(error) => Error::io("lock", path)(error),
        })?;

        let (mut length, ended) = self.scan(&file, each)?;
        if !ended {
            file.write_all(b"\n").map_err(Error::io("repair", path))?;
            length += 1;
        }
        (self.file, self.length) = (Some(file), length);
        Ok(())
    }

    /// Returns its length, and whether its last line is whole.
    fn scan(&self, file: &File, mut each: impl FnMut(usize, &[u8])) -> Result<(u64, bool)> {
        let (mut length, mut ended) = (0, true);
        for (line, number) in lines(file, &self.path).zip(1..) {
            let line = line?;
            (length, ended) = (length + line.len() as u64, line.ends_with(b"\n"));
            if number == 1 {
                self.check_header(&line)?;
            } else if !line.trim_ascii().is_empty() {
                each(number, &line);
            }
        }
        Ok((length, ended))
    }

    fn check_header(&self, line: &[u8]) -> Result<()> {
        let (path, Format { name, version }) = (self.path.clone(), self.format);
        match serde_json::from_str(&encoding_rs::UTF_8.decode_with_bom_removal(line).0) {
            Ok(Header { format, version: found }) if format == name => {
                if found > version {
                    Err(Error::Newer { path, found })
                } else {
                    Ok(())
                }
            }
            _ => Err(Error::Foreign { path, format: name }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: Format = Format { name: "test", version: 1 };

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Record {
        n: u32,
    }

    #[test]
    fn a_log_cut_at_any_byte_keeps_its_whole_records_and_takes_new_ones() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        let mut log = Log::new(path.clone(), FORMAT);
        let lines: Vec<usize> = (0..3).map(|n| log.append(&Record { n }).unwrap().len()).collect();
        drop(log);
        let whole = std::fs::read(&path).unwrap();
        let header = whole.len() - lines.iter().sum::<usize>();

        for cut in header..=whole.len() {
            std::fs::write(&path, &whole[..cut]).unwrap();
            Log::new(path.clone(), FORMAT).append(&Record { n: 9 }).unwrap();
            let survivors = (0..3).filter(|&n| header + lines[..=n].iter().sum::<usize>() - 1 <= cut);
            let expected: Vec<_> = survivors.map(|n| n as u32).chain([9]).map(|n| Record { n }).collect();
            assert_eq!(Log::open::<Record>(path.clone(), FORMAT).unwrap().1.records, expected);
        }
    }

    #[test]
    fn a_line_with_no_end_is_refused_at_the_limit() {
        let error = lines(io::repeat(b'x'), "log".as_ref()).next().unwrap().unwrap_err();
        assert_eq!(error.to_string(), "log has a line of more than 256 MiB; remove that line, or the file");
    }

    #[test]
    fn a_second_writer_and_a_newer_version_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        let mut log = Log::new(path.clone(), Format { version: 2, ..FORMAT });
        log.append(&Record { n: 0 }).unwrap();
        assert!(matches!(Log::open::<Record>(path.clone(), FORMAT), Err(Error::InUse(_))));
        drop(log);
        assert!(matches!(Log::open::<Record>(path, FORMAT), Err(Error::Newer { found: 2, .. })));
    }
}
