//! What has lately happened to a folder's files, for whoever checks the work. It takes no lock.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use palisade_runtime::Site;
use palisade_store::{Digest, Result};

use crate::Folder;
use crate::entry::{Entry, same};
use crate::hands::Hands;
use crate::objects::Objects;
use crate::record::{self, Record};

/// A file server's clock can be this far behind.
const SKEW: Duration = Duration::from_secs(3600);
const MAX_TEXT_BYTES: u64 = 2 << 20;
/// What running a program leaves behind, where no ignore file says so. Notes are no work to check either.
const LITTER: [&str; 6] =
    [".palisade", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node_modules"];

/// A file that differs from what it was. Ignored files and those too large to save are not followed.
#[derive(Debug)]
pub struct Altered {
    /// Within its folder.
    pub path: PathBuf,
    before: Option<Entry>,
    after: Option<Entry>,
}

impl Altered {
    /// Whether there was no such file.
    pub fn is_new(&self) -> bool {
        self.before.is_none()
    }

    /// Of what it holds now, if it is a file.
    pub fn digest(&self) -> Option<&Digest> {
        self.after.as_ref().and_then(Entry::digest)
    }

    /// Whether there is none now.
    pub fn is_removed(&self) -> bool {
        self.after.is_none()
    }

    fn counts(&self) -> bool {
        let (before, after) = (self.before.as_ref(), self.after.as_ref());
        let is_file = |entry: Option<&Entry>| matches!(entry, Some(Entry::File { .. } | Entry::Link(_)));
        let is_litter = self.path.iter().any(|name| LITTER.iter().any(|litter| name == *litter));
        (is_file(before) || is_file(after)) && !same(before, after) && !is_litter
    }
}

impl Folder {
    /// For reading a site's journals, which no setting bears on.
    pub fn of(site: &Site) -> Self {
        let (root, reserved) = (site.workspace.root().to_owned(), site.workspace.reserved().to_vec());
        Self { root, reserved, project: site.project.clone(), settings: Default::default() }
    }

    /// The sum of what any session has done from a time on, and of all that one has ever done.
    pub fn altered(&self, since: SystemTime, whole: Option<&str>) -> Result<Vec<Altered>> {
        let (mut records, first) = (Vec::new(), Timestamp::try_from(since).unwrap_or(Timestamp::MIN));
        for (session, log) in record::logs(&self.project)? {
            let is_whole = whole == Some(&session);
            let is_old = log.metadata().and_then(|log| log.modified()).is_ok_and(|time| time + SKEW < since);
            if is_whole || !is_old {
                let wanted = |record: &Record| is_whole || record.time >= first;
                records.extend(record::read(&session, &log)?.records.into_iter().filter(wanted));
            }
        }
        records.sort_by_key(|record| record.time);
        let mut files = BTreeMap::new();
        for change in records.into_iter().flat_map(|record| record.changes) {
            if change.git.is_none() {
                let first = Altered { path: change.path.0.clone(), before: change.before, after: None };
                files.entry(change.path.0).or_insert(first).after = change.after;
            }
        }
        Ok(files.into_values().filter(Altered::counts).collect())
    }

    /// The start of what a file held, and of what it holds now. Either is empty where there is none.
    pub fn texts(&self, file: &Altered) -> std::io::Result<[String; 2]> {
        let text = |file: Option<std::io::Result<std::fs::File>>| {
            let mut bytes = Vec::new();
            file.map(|file| file?.take(MAX_TEXT_BYTES).read_to_end(&mut bytes)).transpose()?;
            std::io::Result::Ok(encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0.into_owned())
        };
        let [old, new]: [Option<&Digest>; 2] =
            [&file.before, &file.after].map(|entry| entry.as_ref().and_then(Entry::digest));
        Ok([
            text(old.map(|digest| Objects::of(&self.project).open(digest)))?,
            text(new.map(|_| Hands::new(self)?.open(&file.path)))?,
        ])
    }
}
