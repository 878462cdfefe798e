//! One process's picture of the workspace. It is logged as it changes, so the next start reads only
//! the files that differ, and can tell what a command did if this process is killed during it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use palisade_platform::fs::OpenOptionsExt;
use palisade_store::{Error, Format, Journal, Log, Project, Result};
use serde::{Deserialize, Serialize};

use crate::entry::{Entry, Name, Why};
use crate::objects::Objects;
use crate::record::{self, Cause, Change, Step, Writer};
use crate::refs::{self, Refs};
use crate::rules::Rules;
use crate::scan::{Files, Known, Scan, Tally, Updates, sets_rules};
use crate::watch::{Ears, Heard, Watch};
use crate::{Folder, failed, reach};

pub(crate) const FORMAT: Format = Format { name: "palisade-snapshot", version: 1 };
const MAX_TWINS: usize = 4;
/// Files' times come from a clock that lags by up to a tick of the kernel.
const CLOCK_LAG: std::time::Duration = std::time::Duration::from_millis(50);

/// What has changed since the line before.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Batch {
    /// Whose the next changes are.
    running: Option<Step>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    files: Vec<(Name, Option<Known>)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    repositories: Vec<(Name, Option<Refs>)>,
}

#[derive(Default)]
pub(crate) struct Picture {
    pub(crate) running: Option<Step>,
    pub(crate) files: Files,
    repositories: BTreeMap<PathBuf, Refs>,
    /// How much has been logged, current or not.
    logged: usize,
}

impl Picture {
    pub(crate) fn of(batches: Vec<Batch>) -> Self {
        let mut picture = Self::default();
        batches.into_iter().for_each(|batch| picture.apply(batch));
        picture
    }

    fn apply(&mut self, Batch { running, files, repositories }: Batch) {
        fn update<T>(map: &mut BTreeMap<PathBuf, T>, updates: Vec<(Name, Option<T>)>) {
            for (Name(path), new) in updates {
                match new {
                    Some(new) => map.insert(path, new),
                    None => map.remove(&path),
                };
            }
        }
        self.logged +=
            1 + files.len() + repositories.iter().flat_map(|(_, refs)| refs).map(Refs::len).sum::<usize>();
        self.running = running;
        update(&mut self.files, files);
        update(&mut self.repositories, repositories);
    }

    /// Writes it whole to a new log.
    fn start_log(&mut self, project: &Project) -> Result<Log> {
        let mut log = Log::new(record::fresh_log(&folder(project), ""), FORMAT);
        let batch = Batch {
            running: self.running.clone(),
            files: self.files.iter().map(|(path, known)| (Name(path.clone()), Some(known.clone()))).collect(),
            repositories: self
                .repositories
                .iter()
                .map(|(git, refs)| (Name(git.clone()), Some(refs.clone())))
                .collect(),
        };
        log.append(&batch).or_else(|error| record::remove(log.path()).and(Err(error)))?;
        self.logged = self.size();
        Ok(log)
    }

    fn size(&self) -> usize {
        self.files.len() + self.repositories.values().map(Refs::len).sum::<usize>()
    }
}

pub(crate) fn folder(project: &Project) -> PathBuf {
    project.journal_path().join("snapshots")
}

pub(crate) fn lock_file(project: &Project, name: &str) -> Result<(File, PathBuf)> {
    palisade_store::create_folder(&project.journal_path())?;
    let path = project.journal_path().join(name);
    let file = File::options().read(true).append(true).create(true).mode(0o600).open(&path);
    Ok((file.map_err(failed("open", &path))?, path))
}

/// Held while logs are taken over, started or removed.
fn choosing(project: &Project) -> Result<File> {
    let (file, path) = lock_file(project, "snapshots.lock")?;
    file.lock().map_err(failed("lock", &path)).map(|()| file)
}

pub(crate) struct Snapshot {
    folder: Folder,
    pub(crate) root: Dir,
    log: Log,
    steps: Writer,
    pub(crate) picture: Picture,
    rules: Rules,
    pub(crate) ears: Ears,
    /// `None` if the next look has to be at everything.
    tally: Option<Tally>,
    /// The folders whose ignore rules a step has changed.
    unruled: BTreeSet<PathBuf>,
    /// Whether this process has been through all the files by the ignore rules.
    has_begun: bool,
    /// Those of unsaved things that this process's commands have made.
    pub(crate) made: HashSet<String>,
    /// Bytes that have been saved since this was last taken.
    pub(crate) saved: u64,
}

impl Snapshot {
    fn new(folder: &Folder, log: Log, mut picture: Picture) -> Result<Self> {
        let stored: HashSet<_> = record::inside(&Objects::of(&folder.project).0)?
            .iter()
            .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
            .collect();
        for known in picture
            .files
            .values_mut()
            .filter(|known| known.entry.digest().is_some_and(|digest| !stored.contains(digest.as_str())))
        {
            known.changed = None;
        }
        Ok(Self {
            root: reach::root(&folder.root).map_err(failed("open", &folder.root))?,
            steps: Writer::new(&folder.project),
            rules: Rules::new(&folder.root),
            ears: Ears(if folder.settings.watch { Watch::new() } else { Err("undo.watch is off") }),
            folder: folder.clone(),
            log,
            picture,
            tally: None,
            unruled: BTreeSet::new(),
            has_begun: false,
            made: HashSet::new(),
            saved: 0,
        })
    }

    /// Takes over one that its process has left, or else starts from a copy of one in use.
    pub(crate) fn open(folder: &Folder) -> Result<Self> {
        let (project, _held) = (&folder.project, Journal::hold(&folder.project.journal_path())?);
        let (choosing, mut left, mut in_use) = (choosing(project)?, Vec::new(), None);
        for path in record::inside(&self::folder(project))? {
            match Log::open(path.clone(), FORMAT) {
                Ok((log, contents)) => left.push((log, Picture::of(contents.records))),
                Err(Error::InUse(_)) => in_use = Some(path),
                Err(Error::Foreign { .. } | Error::LongLine(_)) => record::remove(&path)?,
                Err(Error::Newer { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        left.sort_by_key(|(_, picture)| picture.files.len());
        let (log, picture) = match left.pop() {
            Some(fullest) => fullest,
            None => {
                let batches =
                    in_use.and_then(|path| Log::read(path, FORMAT).ok()).map(|contents| contents.records);
                let mut picture = Picture { running: None, ..Picture::of(batches.unwrap_or_default()) };
                (picture.start_log(project)?, picture)
            }
        };
        drop(choosing);
        for (log, picture) in left {
            let path = log.path().to_owned();
            let _locked = if picture.running.is_some() {
                Self::new(folder, log, picture)?.recovered()?.log
            } else {
                log
            };
            self::choosing(project).and_then(|_choosing| record::remove(&path))?;
        }
        let mut snapshot = Self::new(folder, log, picture)?;
        snapshot.prepare(None)?;
        Ok(snapshot)
    }

    fn recovered(mut self) -> Result<Self> {
        self.settle(false, None).map(|()| self)
    }

    /// Logs what the commands of killed processes did. Returns the steps that others are running.
    pub(crate) fn recover(folder: &Folder) -> Result<Vec<Step>> {
        #[derive(Deserialize)]
        struct Marker {
            running: Option<Step>,
        }

        let (_held, mut others) = (Journal::hold(&folder.project.journal_path())?, Vec::new());
        for path in record::inside(&self::folder(&folder.project))? {
            let choosing = choosing(&folder.project)?;
            let last = Log::read::<Marker>(path.clone(), FORMAT)
                .ok()
                .and_then(|mut contents| contents.records.pop());
            let Some(step) = last.and_then(|marker| marker.running) else { continue };
            let opened = Log::open(path, FORMAT);
            drop(choosing);
            match opened {
                Ok((log, contents)) => {
                    drop(Self::new(folder, log, Picture::of(contents.records))?.recovered()?)
                }
                Err(Error::InUse(_)) => others.push(step),
                Err(error) => return Err(error),
            }
        }
        Ok(others)
    }

    /// Whether its log is still there. `palisade clear` removes it.
    pub(crate) fn is_stored(&self) -> bool {
        self.log.path().exists()
    }

    /// Saves all that has changed, so that the changes from here on are those of `next`.
    pub(crate) fn prepare(&mut self, next: Option<Step>) -> Result<()> {
        if self.picture.running.is_some() {
            self.settle(false, None)?;
        }
        self.settle(false, next)
    }

    /// Logs what has changed as the running step's, if there is one. `ended` is whether its command
    /// has only just ended.
    pub(crate) fn settle(&mut self, ended: bool, next: Option<Step>) -> Result<()> {
        let _held = Journal::hold(&self.folder.project.journal_path())?;
        let mut step = self.picture.running.clone();
        if let Some(step) = step.as_mut().filter(|step| step.cause == Cause::Command && !ended) {
            step.cause = Cause::Interrupted;
        }
        // Until this has succeeded, what was heard is not in the picture.
        let known = self.tally.take().zip(self.ears.0.as_mut().ok().and_then(Watch::drain));
        let everything = known.is_none();
        let (tally, mut heard) = known.unwrap_or_else(|| {
            let files = &self.picture.files;
            (
                Tally { files: files.len() as u64, bytes: files.values().map(|known| known.size).sum() },
                Heard::from([(PathBuf::new(), true)]),
            )
        });
        // New ignore rules hold for what was there already only from the next step on.
        let ruled = |path: &Path| {
            Some(reach::split(path)).filter(|(_, name)| sets_rules(name)).map(|(folder, _)| folder.to_owned())
        };
        if step.is_none() {
            self.unruled.extend(heard.keys().filter_map(|path| ruled(path)));
            heard.extend(std::mem::take(&mut self.unruled).into_iter().map(|folder| (folder, true)));
        }
        let keeps = self.has_begun;
        let Self { folder, root, picture, rules, ears, .. } = self;
        let (files, steady) = (&picture.files, step.is_some());
        let mut scan =
            Scan { folder, root, files, rules, ears, heard, steady, keeps, tally, updates: Updates::new() };
        scan.run()?;
        let Scan { updates, tally, heard, .. } = scan;

        let mut changes = step.as_ref().map(|step| self.changes(&updates, step)).unwrap_or_default();
        self.unruled.extend(changes.iter().filter_map(|change| ruled(&change.path.0)));
        let repositories = self.read_refs(&updates, (!everything).then_some(&heard), &mut changes);
        if let Some(step) = step.filter(|_| !changes.is_empty()) {
            self.note_made(&step, &changes);
            self.steps.append(step, changes)?;
        }
        self.saved += updates.values().flatten().map(|known| known.size).sum::<u64>();
        let files = updates.into_iter().map(|(path, known)| (Name(path), known)).collect();
        self.commit(Batch { running: next, files, repositories })?;
        self.tally = Some(tally);
        self.has_begun |= !steady;
        Ok(())
    }

    fn commit(&mut self, batch: Batch) -> Result<()> {
        if batch.running == self.picture.running && batch.files.is_empty() && batch.repositories.is_empty() {
            return Ok(());
        }
        self.log.append(&batch)?;
        self.picture.apply(batch);
        if self.picture.logged > 2 * self.picture.size() + 10_000 {
            let mut shorten = || {
                let _choosing = choosing(&self.folder.project)?;
                let old = std::mem::replace(&mut self.log, self.picture.start_log(&self.folder.project)?);
                record::remove(old.path())
            };
            shorten().unwrap_or_else(|error| {
                tracing::warn!("a snapshot's log stays long: {}", palisade_runtime::causes(&error))
            });
        }
        Ok(())
    }

    fn changes(&self, updates: &Updates, step: &Step) -> Vec<Change> {
        let (files, mut links) = (&self.picture.files, HashMap::<u64, Vec<&PathBuf>>::new());
        if updates.keys().any(|path| files.get(path).is_some_and(|old| old.linked)) {
            files
                .iter()
                .filter(|(_, known)| known.linked)
                .for_each(|(path, known)| links.entry(known.inode).or_default().push(path));
        }
        let covered: HashSet<_> = updates
            .keys()
            .filter_map(|path| files.get(path))
            .filter(|old| old.entry.digest().is_some())
            .map(|old| old.inode)
            .collect();
        let started = std::time::UNIX_EPOCH + step.started.as_duration().unsigned_abs() - CLOCK_LAG;
        let has_arrived = |new: &Known| {
            !new.linked && new.born.is_some_and(|born| born < started) && !covered.contains(&new.inode)
        };
        let change = |(path, new): (&PathBuf, &Option<Known>)| {
            let old = files.get(path);
            let (before, after) = (old.map(|old| &old.entry), new.as_ref().map(|new| &new.entry));
            let twins =
                old.and_then(|old| links.get(&old.inode)).into_iter().flatten().filter(|twin| **twin != path);
            (before != after).then(|| Change {
                arrived: new.as_ref().is_some_and(has_arrived),
                twins: twins.take(MAX_TWINS).map(|twin| Name((*twin).clone())).collect(),
                ..Change::new(path.clone(), before.cloned(), after.cloned())
            })
        };
        updates.iter().filter_map(change).collect()
    }

    fn note_made(&mut self, step: &Step, changes: &[Change]) {
        fn identity(entry: &Option<Entry>) -> Option<&String> {
            if let Some(Entry::Unsaved { identity, .. }) = entry { Some(identity) } else { None }
        }
        // Anything new could be an older thing under another name, or hold one.
        let has_moved = changes.iter().any(|change| {
            change.after.is_none() && identity(&change.before).is_some_and(|old| !self.made.contains(old))
        });
        for change in changes.iter().filter(|_| step.cause == Cause::Command && !has_moved) {
            if change.before.is_none() || identity(&change.before).is_some_and(|old| self.made.contains(old))
            {
                self.made.extend(identity(&change.after).cloned());
            }
        }
    }

    /// Reads the refs that can have moved, or all if nothing was `heard`, and adds to the changes.
    fn read_refs(
        &mut self,
        updates: &Updates,
        heard: Option<&Heard>,
        changes: &mut Vec<Change>,
    ) -> Vec<(Name, Option<Refs>)> {
        let Picture { files, repositories, .. } = &self.picture;
        let is_git = |known: &Known| known.entry.why() == Some(Why::Git) && known.entry.is_folder();
        let stirred = |git: &&PathBuf| {
            heard
                .is_none_or(|heard| heard.keys().any(|path| path.strip_prefix(git).is_ok_and(refs::concerns)))
        };
        let mut wanted: BTreeSet<PathBuf> = repositories.keys().filter(stirred).cloned().collect();
        wanted.extend(
            updates
                .iter()
                .filter(|(path, new)| new.iter().chain(files.get(*path)).any(is_git))
                .map(|(path, _)| path.clone()),
        );
        let may_be_linked = heard.is_none() || wanted.iter().any(|git| git.is_absolute());
        let outside = may_be_linked.then(|| refs::outside(&self.folder.root, &self.root)).flatten();
        wanted.extend(outside.iter().map(|(git, _)| git.clone()));

        let mut read = Vec::new();
        for git in wanted {
            let head = match &outside {
                Some((common, head)) if *common == git => Some(head.as_path()),
                _ => updates
                    .get(&git)
                    .map_or(files.get(&git), Option::as_ref)
                    .is_some_and(is_git)
                    .then_some("HEAD".as_ref()),
            };
            let opened = head.zip(refs::open(&self.root, &git).ok());
            let new = opened.as_ref().map(|(head, folder)| {
                refs::read(folder, head, |inner, path| self.ears.add(inner, &git.join(path)))
            });
            let old = repositories.get(&git);
            if old == new.as_ref() {
                continue;
            }
            // The refs of a repository that has been replaced are nothing to the new one.
            if let (Some(old), Some(new), Some((head, folder)), false) =
                (old, &new, &opened, updates.contains_key(&git))
            {
                let theirs = refs::checked_out_elsewhere(folder, head);
                let names: BTreeSet<_> = old
                    .keys()
                    .chain(new.keys())
                    .filter(|name| old.get(*name) != new.get(*name) && !theirs.contains(name))
                    .collect();
                changes.extend(names.into_iter().map(|name| {
                    let [before, after] = [old, new].map(|refs| refs.get(name).cloned().map(Entry::Ref));
                    Change { git: Some(Name(git.clone())), ..Change::new(name.into(), before, after) }
                }));
            }
            read.push((Name(git), new));
        }
        read
    }
}
