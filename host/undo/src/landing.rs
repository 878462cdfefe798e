//! Writes a set of files all or not at all, even across a kill, as one turn that can be undone.
//!
//! Both versions of every file are saved, and then the intent. Whoever finds that can carry it out again.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use palisade_store::{Document, Journal, Log, Result};
use serde::{Deserialize, Serialize};

use crate::entry::{ANY_MODE, Entry, same};
use crate::hands::Hands;
use crate::objects::Objects;
use crate::record::{self, Cause, Change, Record, Step};
use crate::{Folder, failed, reach};

const EXECUTABLE: u32 = 0o111;

/// Changes on their way into a folder. Only one process at a time may use a `place`.
pub struct Landing {
    folder: Folder,
    place: PathBuf,
    intent: Intent,
}

#[derive(Default, Serialize, Deserialize)]
struct Intent {
    /// What undo calls the session.
    session: String,
    turn: u64,
    /// Tells this landing from any other.
    mark: String,
    /// Each folder comes before what is in it.
    changes: Vec<Change>,
}

fn document(place: &Path) -> Document {
    Document { path: place.join("intent.json"), field: "intent" }
}

fn refused(path: &Path, why: &str) -> palisade_store::Error {
    failed("write", path)(io::Error::other(why))
}

fn is_folder(entry: &Option<Entry>) -> bool {
    entry.as_ref().is_some_and(Entry::is_folder)
}

impl Landing {
    /// Saves what is at these paths now, in `place`, for a turn of a session. `mark` has only letters and digits.
    pub fn begin(
        folder: Folder,
        place: &Path,
        paths: &[PathBuf],
        (session, turn, mark): (&str, u64, &str),
    ) -> Result<Self> {
        let intent = Intent { session: session.to_owned(), turn, mark: mark.to_owned(), changes: Vec::new() };
        let mut landing = Self { folder, place: place.to_owned(), intent };
        landing.clear()?;
        let (mut hands, mut seen) = (landing.hands(&landing.folder.root)?, BTreeMap::new());
        for path in paths.iter().flat_map(|path| path.ancestors()).filter(|path| path.parent().is_some()) {
            if !seen.contains_key(path) {
                seen.insert(path, landing.save(&mut hands, path)?);
            }
        }
        for (path, before) in seen {
            if before.is_some() && !is_folder(&before) && !paths.iter().any(|named| named == path) {
                return Err(refused(path, "it is a link or a file, where a folder is needed"));
            }
            landing.intent.changes.push(Change::new(path.to_owned(), before, None));
        }
        Ok(landing)
    }

    /// The one that a killed process has left in `place`.
    pub fn unfinished(folder: Folder, place: &Path) -> Result<Option<Self>> {
        let intent = document(place).read::<Option<Intent>>()?;
        Ok(intent.map(|intent| Self { folder, place: place.to_owned(), intent }))
    }

    /// Its session and its mark.
    pub fn name(&self) -> (&str, &str) {
        (&self.intent.session, &self.intent.mark)
    }

    /// Those of its paths where there is a file or a link.
    pub fn present(&self) -> impl Iterator<Item = &Path> {
        let present =
            self.intent.changes.iter().filter(|change| change.before.is_some() && !is_folder(&change.before));
        present.map(|change| change.path.0.as_path())
    }

    /// Takes what is under `model` for what its paths are to hold, and stores that intent.
    pub fn aim(&mut self, model: &Path) -> Result<()> {
        let mut hands = model.exists().then(|| self.hands(model)).transpose()?;
        let (root, mut changes) = (self.hands(&self.folder.root)?, BTreeMap::<PathBuf, Change>::new());
        for mut change in std::mem::take(&mut self.intent.changes).into_iter().rev() {
            let path = change.path.0.clone();
            let is_emptied = || {
                let is_removed =
                    |name: &_| changes.get(&path.join(name)).is_some_and(|inner| inner.after.is_none());
                let names = reach::folder(&root.root, &path).and_then(|folder| reach::names(&folder));
                names.map(|names| names.iter().all(is_removed)).map_err(failed("list", &path))
            };
            let wanted = hands.as_mut().map_or(Ok(None), |hands| self.save(hands, &path))?;
            change.after = match (&change.before, wanted) {
                (before, wanted) if is_folder(before) && is_folder(&wanted) => before.clone(),
                (before, wanted) if is_folder(before) && !is_emptied()? => match wanted {
                    None => before.clone(),
                    Some(_) => return Err(refused(&path, "a folder with other files in it stands there")),
                },
                (_, Some(Entry::Folder { .. })) => Some(Entry::Folder { mode: ANY_MODE }),
                // Git knows only whether a file can be run.
                (Some(Entry::File { mode: old, .. }), Some(Entry::File { digest, mode })) => {
                    let mode = match (old & 0o100, mode & 0o100) {
                        (0, 0o100) => old | (old >> 2) & EXECUTABLE,
                        (0o100, 0) => old & !EXECUTABLE,
                        _ => *old,
                    };
                    Some(Entry::File { digest, mode })
                }
                (_, wanted) => wanted,
            };
            changes.insert(path, change);
        }
        let differs = |change: &Change| !same(change.before.as_ref(), change.after.as_ref());
        self.intent.changes = changes.into_values().filter(differs).collect();
        let document = document(&self.place);
        palisade_store::replace_file(&document.path, document.text(&self.intent)?.as_bytes())
    }

    /// Writes what is not written yet. After an error, what it has written is taken back.
    pub fn carry_out(&self, is_protected: impl Fn(&Path) -> bool) -> Result<()> {
        let Intent { session, mark, changes, .. } = &self.intent;
        let log =
            self.folder.project.journal_path().join(record::STEPS).join(format!("{session}.{mark}.jsonl"));
        let mut hands = self.hands(&self.folder.root)?;
        let landed = self.settle(&mut hands, true).and_then(|()| {
            // Only now, as the new files can have made a git folder.
            match changes.iter().find(|change| is_protected(&change.path.0)) {
                Some(change) => Err(refused(&change.path.0, "it could run outside the sandbox")),
                None if log.exists() => Ok(()),
                None => self.log(log),
            }
        });
        landed.or_else(|error| self.settle(&mut hands, false).and(Err(error)))
    }

    /// Forgets it, whether it has been carried out or not.
    pub fn clear(&self) -> Result<()> {
        record::remove(&document(&self.place).path)?;
        reach::present(std::fs::remove_dir_all(&self.place)).map(drop).map_err(failed("remove", &self.place))
    }

    fn hands(&self, root: &Path) -> Result<Hands> {
        Hands::new(&Folder { root: root.to_owned(), ..self.folder.clone() }).map_err(failed("open", root))
    }

    fn objects(&self) -> Objects {
        Objects(self.place.join("objects"))
    }

    fn save(&self, hands: &mut Hands, path: &Path) -> Result<Option<Entry>> {
        Ok(match hands.look(None, path).map_err(failed("read", path))?.entry {
            Some(Entry::File { mode, .. }) => Some(Entry::File {
                digest: self.objects().copy(hands.open(path).map_err(failed("read", path))?)?,
                mode,
            }),
            Some(Entry::Unsaved { .. }) => return Err(refused(path, "it is too large, or no regular file")),
            other => other,
        })
    }

    /// What somebody else has changed meanwhile stops it on its way forward, and is left alone on its way back.
    fn settle(&self, hands: &mut Hands, forward: bool) -> Result<()> {
        let mut due = Vec::new();
        for Change { path, before, after, .. } in &self.intent.changes {
            let (path, (from, to)) =
                (path.0.as_path(), if forward { (before, after) } else { (after, before) });
            let now = hands.look(None, path).map_err(failed("read", path))?;
            let is_replaced = to.is_none() || is_folder(from) != is_folder(to);
            if now.is(to.as_ref()) {
                continue;
            } else if now.is(from.as_ref()) || is_replaced && now.entry.is_none() {
                due.push((path, to, is_replaced));
            } else if forward {
                return Err(refused(path, "it has changed just now"));
            }
        }
        for (path, to, _) in due.iter().rev().filter(|(.., is_replaced)| *is_replaced) {
            match hands.remove(path) {
                Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty && to.is_none() => {}
                removed => removed.map_err(failed("remove", path))?,
            }
        }
        for (path, to, _) in due {
            let put = match to {
                Some(Entry::Folder { mode }) => hands.make_folder(path, *mode),
                Some(Entry::Link(target)) => hands.symlink(path, &target.0),
                Some(Entry::File { digest, mode }) => {
                    self.objects().open(digest).and_then(|content| hands.write(path, content, *mode))
                }
                _ => Ok(()),
            };
            put.map_err(failed("write", path))?;
        }
        Ok(())
    }

    fn log(&self, path: PathBuf) -> Result<()> {
        let Intent { session, turn, changes, .. } = &self.intent;
        let _held = Journal::hold(&self.folder.project.journal_path())?;
        for digest in changes
            .iter()
            .flat_map(|change| [&change.before, &change.after])
            .flatten()
            .filter_map(Entry::digest)
        {
            Objects::of(&self.folder.project)
                .copy(self.objects().open(digest).map_err(failed("read", &self.place))?)?;
        }
        let (session, turn, now) = (session.clone(), *turn, Timestamp::now());
        let step = Step { session, turn, call: "apply".to_owned(), cause: Cause::Tool, started: now };
        Log::new(path, record::FORMAT).append(&Record { time: now, step, changes: changes.clone() }).map(drop)
    }
}
