//! Works out what taking some changes back would do, what it must ask first, and what it cannot do.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use palisade_policy::protected;
use palisade_store::Result;

use crate::entry::{Entry, Name, Why, same, shown};
use crate::hands::{Hands, Sight};
use crate::left::Left;
use crate::objects::Objects;
use crate::record::{Cause, Change, Record};
use crate::{History, failed, refs};

/// Why a change is not taken back without asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Somebody else has changed it since.
    Changed,
    /// Another session was at work there at the same time.
    Shared,
    /// It changed during a command whose end was not seen, or later.
    Interrupted,
    /// It changed between calls, while a command's process was running.
    Background,
    /// What is there now could not be brought back.
    Large,
    /// It may be all that is left of something that undo cannot bring back.
    Last,
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Changed => "has changed since",
            Self::Shared => "may have been changed by another session",
            Self::Interrupted => "was changed by a command that was cut short, or by you after it",
            Self::Background => "was changed by a background process, or by you while it ran",
            Self::Large => "is too large to keep a copy of",
            Self::Last => "may be all that is left of a file that undo has no copy of",
        })
    }
}

/// One file, folder or ref to put back.
#[derive(Debug)]
pub struct Item {
    /// For a person to read.
    pub name: String,
    /// Why it should be asked about.
    pub doubt: Option<Doubt>,
    /// Whether to put it back. It starts as false where there is a doubt.
    pub wanted: bool,
    pub(crate) folder: usize,
    /// From what is there now to what should be.
    pub(crate) change: Change,
    pub(crate) identity: Option<String>,
}

/// What taking some changes back would do. Nothing has been changed yet.
#[derive(Debug)]
pub struct Plan {
    /// Whose changes they are.
    pub session: String,
    /// In which of its turns.
    pub turns: Vec<u64>,
    /// Those that differ from what they should be, by path.
    pub items: Vec<Item>,
    /// The other sessions that were changing files at the same time, and its own if that is running a command.
    pub overlaps: Vec<String>,
    /// What it cannot restore.
    pub notes: Vec<String>,
    pub(crate) cause: Cause,
    pub(crate) folders: BTreeSet<usize>,
    /// Right already, though where case does not count, removing another name removes these.
    pub(crate) settled: Vec<Item>,
}

/// All that some records did to one path.
struct Chain<'r> {
    first: &'r Change,
    last: &'r Change,
    doubt: Option<Doubt>,
}

/// A folder's index, a git folder, and a path.
type Place<'r> = (usize, Option<&'r Path>, &'r Path);

fn place(folder: usize, change: &Change) -> Place<'_> {
    (folder, change.git.as_ref().map(|git| git.0.as_path()), &change.path.0)
}

fn digest(change: &Change) -> Option<&str> {
    Some(change.after.as_ref()?.digest()?.as_str())
}

impl Record {
    fn span(&self) -> (Timestamp, Timestamp) {
        (self.step.started, if self.step.cause.is_vague() { self.step.started } else { self.time })
    }
}

fn meet(one: (Timestamp, Timestamp), other: (Timestamp, Timestamp)) -> bool {
    one.0 <= other.1 && other.0 <= one.1
}

impl History {
    /// For a session's turns from one on. `None` if they have changed nothing that still stands.
    pub fn plan(&self, session: &str, turns: impl std::ops::RangeBounds<u64>) -> Result<Option<Plan>> {
        let chosen = |(_, record): &&(usize, Record)| {
            record.step.session == session && turns.contains(&record.step.turn)
        };
        let records: Vec<_> = self.standing().filter(chosen).collect();
        let turns =
            Vec::from_iter(records.iter().map(|(_, record)| record.step.turn).collect::<BTreeSet<_>>());
        // A second try goes on under the first one's id, so that a redo takes back both.
        let begun = self.records.iter().find_map(|(_, Record { step, .. })| match &step.cause {
            Cause::Undo { id, turns: these }
                if step.session == session && *these == turns && self.is_unfinished(&step.cause) =>
            {
                Some(*id)
            }
            _ => None,
        });
        let cause =
            Cause::Undo { id: begun.unwrap_or_else(|| fastrand::u64(..1 << 53)), turns: turns.clone() };
        (!records.is_empty()).then(|| self.reverse(session, turns, cause, &records)).transpose()
    }

    /// For the last undo that has not been taken back, in one session or in any.
    pub fn plan_redo(&self, session: Option<&str>) -> Result<Option<Plan>> {
        let last = self.records.iter().rev().find_map(|(_, Record { step, .. })| match &step.cause {
            Cause::Undo { id, turns }
                if session.map_or(self.is_ours(step), |session| session == step.session) =>
            {
                (!self.has(|cause| *cause == Cause::Redone { id: *id })).then_some((step, *id, turns))
            }
            _ => None,
        });
        let Some((step, id, turns)) = last else { return Ok(None) };
        let records: Vec<_> =
            self.records.iter().filter(|(_, record)| record.step.cause == step.cause).collect();
        self.reverse(&step.session, turns.clone(), Cause::Redo { id }, &records).map(Some)
    }

    /// The sessions that overlapped these turns, and the paths that they may have changed.
    fn overlaps<'r>(
        &self,
        session: &str,
        records: &[&'r (usize, Record)],
    ) -> (Vec<String>, HashSet<Place<'r>>) {
        let mut turns = HashMap::new();
        let work =
            records.iter().filter(|(_, record)| matches!(record.step.cause, Cause::Tool | Cause::Command));
        for (folder, record) in work.clone() {
            turns.entry((*folder, record.step.turn)).or_insert(record.span()).1 = record.time;
        }
        let logged = self
            .records
            .iter()
            .map(|(folder, record)| (*folder, &record.step, record.span(), &record.changes[..]));
        let running = self
            .running
            .iter()
            .map(|(folder, step)| (*folder, step, (step.started, Timestamp::MAX), &[][..]));
        let (mut sessions, mut shared) = (BTreeSet::new(), HashSet::new());
        let is_busy =
            self.running.iter().any(|(_, step)| step.session == session && step.cause == Cause::Command);
        sessions.extend(is_busy.then(|| session.to_owned()));
        for (folder, step, span, changes) in logged
            .chain(running)
            .filter(|(_, step, ..)| step.session != session && step.cause != Cause::Background)
        {
            if !turns.iter().any(|((ours, _), turn)| *ours == folder && meet(*turn, span)) {
                continue;
            }
            sessions.insert(step.session.clone());
            let theirs: HashSet<_> = changes.iter().map(|change| &change.path.0).collect();
            for (_, record) in work.clone().filter(|(ours, record)| {
                *ours == folder && record.step.cause == Cause::Command && meet(record.span(), span)
            }) {
                // A command that has not ended has not said what it changes.
                let both = record.changes.iter().filter(|change| {
                    changes.is_empty() && step.cause.is_work() || theirs.contains(&change.path.0)
                });
                shared.extend(both.map(|change| place(folder, change)));
            }
        }
        (Vec::from_iter(sessions), shared)
    }

    fn reverse(
        &self,
        session: &str,
        turns: Vec<u64>,
        cause: Cause,
        records: &[&(usize, Record)],
    ) -> Result<Plan> {
        let (overlaps, shared) = self.overlaps(session, records);
        let arrived = records.iter().flat_map(|(_, record)| &record.changes).filter(|change| change.arrived);
        let arrived: HashSet<_> = arrived.filter_map(digest).collect();
        let mut chains = BTreeMap::<Place<'_>, Chain<'_>>::new();
        for (folder, Record { step, changes, .. }) in records {
            for change in changes {
                let chain = chains.entry(place(*folder, change)).or_insert(Chain {
                    first: change,
                    last: change,
                    doubt: None,
                });
                // A file tool's write is logged first, and may then have failed.
                let follows = [&chain.last.after, &chain.last.before]
                    .iter()
                    .any(|known| same(known.as_ref(), change.before.as_ref()));
                chain.doubt = chain.doubt.or(match step.cause {
                    Cause::Interrupted => Some(Doubt::Interrupted),
                    Cause::Background => Some(Doubt::Background),
                    _ if step.cause.is_work() && !follows => Some(Doubt::Changed),
                    _ if change.arrived || digest(change).is_some_and(|digest| arrived.contains(digest)) => {
                        Some(Doubt::Last)
                    }
                    _ => shared.contains(&place(*folder, change)).then_some(Doubt::Shared),
                });
                chain.last = change;
            }
        }
        let stopped = self
            .records
            .iter()
            .filter(|(_, record)| record.step.session == session && self.is_unfinished(&record.step.cause));
        let halfway: HashSet<_> = stopped
            .flat_map(|(folder, record)| record.changes.iter().map(|change| place(*folder, change)))
            .collect();

        let folders = records.iter().map(|(folder, _)| *folder).collect();
        let (items, settled, notes) = Default::default();
        let mut plan =
            Plan { session: session.to_owned(), turns, items, overlaps, notes, cause, folders, settled };
        let mut left = Left::default();
        for index in plan.folders.clone() {
            let folder = &self.folders[index];
            let mut hands = Hands::new(folder).map_err(failed("open", &folder.root))?;
            // The last folder that a command closed and nobody has opened since. What it did there was not seen.
            let mut closed = None;
            for (place, Chain { first, last, doubt }) in chains.iter().filter(|(place, _)| place.0 == index) {
                let (name, target) = (self.name(*place), first.before.as_ref());
                let now = match hands.look(place.1, place.2) {
                    Ok(now) => now,
                    Err(error) => {
                        left.add(format!("Cannot be read ({error}), so left as it is"), name);
                        continue;
                    }
                };
                let is_unseen = closed.is_some_and(|folder| place.1.is_none() && place.2.starts_with(folder));
                if !is_unseen
                    && last.after.as_ref().and_then(Entry::why) == Some(Why::Unreadable)
                    && matches!(now.entry, Some(Entry::Folder { mode }) if mode & 0o500 != 0o500)
                {
                    closed = Some(place.2);
                }
                let is_half_done = halfway.contains(place) && now.entry.as_ref().is_none_or(Entry::is_folder);
                let doubt = match () {
                    () if !now.is(last.after.as_ref())
                        && !now.is(last.before.as_ref())
                        && !is_half_done
                        && !is_unseen =>
                    {
                        Some(Doubt::Changed)
                    }
                    () if now.entry.as_ref().and_then(Entry::why) == Some(Why::Large) => Some(Doubt::Large),
                    () => *doubt,
                };
                let (is_settled, Sight { entry, identity }) = (now.is(target), now);
                let change = Change { before: entry, after: target.cloned(), ..(*first).clone() };
                let item = Item { name, doubt, wanted: doubt.is_none(), folder: index, change, identity };
                if is_settled {
                    plan.settled.push(item);
                } else if same(target, last.after.as_ref()) && !halfway.contains(place) {
                    // The turns left it as they found it, so the difference is somebody else's.
                } else if self.can_restore(&item, last.after.as_ref(), &hands, &mut left) {
                    plan.items.push(item);
                }
            }
        }
        plan.notes = left.notes(&mut plan.items);
        Ok(plan)
    }

    /// Whether it can be put back. If not, that is noted.
    fn can_restore(&self, item: &Item, last: Option<&Entry>, hands: &Hands, left: &mut Left) -> bool {
        let (Change { git, path: Name(path), before: now, after: target, .. }, folder) =
            (&item.change, &self.folders[item.folder]);
        let name = item.name.clone();
        let copy =
            target.as_ref().and_then(Entry::digest).map(|digest| Objects::of(&folder.project).path(digest));
        match (git, target) {
            (Some(_), Some(Entry::Ref(hash))) if path == Path::new("refs/stash") => {
                left.add(
                    "Undo never changes the stash. To get back the entry that was on top".to_owned(),
                    format!("git stash store {hash}"),
                );
            }
            (Some(_), _) if path == Path::new("refs/stash") => {
                left.add("Undo never changes the stash, which has gained an entry".to_owned(), name)
            }
            (Some(_), _) if path.starts_with("refs/remotes") => {
                left.add("A push or a fetch is not taken back".to_owned(), name)
            }
            (Some(git), Some(Entry::Ref(value)))
                if !refs::open(&hands.root, &git.0).is_ok_and(|git| refs::has_object(&git, value)) =>
            {
                left.add(
                    "Not restored, as git no longer has the commit".to_owned(),
                    format!("{name} at {value}"),
                );
            }
            (Some(_), _) => return true,
            (None, Some(Entry::Unsaved { why, identity, .. })) => {
                if now.is_none() && !matches!(why, Why::Special | Why::Git) && !crate::danger::is_output(path)
                {
                    left.lost.insert(identity.clone());
                }
                left.unsaved.push((*why, identity.clone(), name, now.is_none()));
                left.whole.push((item.folder, path.clone()));
            }
            // Of a large or closed file, a copy is made now. A pipe or a socket holds nothing.
            (None, None)
                if let Some(Entry::Unsaved { why, folder, .. }) = last
                    && (matches!(why, Why::Ignored | Why::Git) || *folder && *why != Why::Unreadable) =>
            {
                left.new.push((*why, item.identity.clone(), name));
            }
            _ if copy.as_ref().is_some_and(|copy| !copy.exists()) => left.add(
                "Not restored, as the copy has gone to keep within undo.max_history_mb".to_owned(),
                name,
            ),
            (None, Some(_)) if self.is_protected(item.folder, path) => {
                let copy =
                    copy.map(|copy| format!(" (it held what {} does)", copy.display())).unwrap_or_default();
                left.add("Not restored, as it could run outside the sandbox".to_owned(), name + &copy);
            }
            (None, _) => return true,
        }
        false
    }

    pub(crate) fn is_protected(&self, folder: usize, path: &Path) -> bool {
        let is_named = |part: &std::ffi::OsStr| {
            part.eq_ignore_ascii_case(".git") || protected::is_trigger(&part.to_string_lossy())
        };
        (path.iter().any(is_named) || (self.protected)(folder, path)) && !self.is_noted(folder, path)
    }

    /// Whether it is a note, or a folder of theirs, that the gate has let a tool write and no command has touched.
    fn is_noted(&self, folder: usize, path: &Path) -> bool {
        let touches = |(index, record): &&(usize, Record)| {
            *index == folder
                && record.step.cause.is_work()
                && record.changes.iter().any(|change| change.path.0 == path)
        };
        let mut causes = self.records.iter().filter(touches).map(|(_, record)| &record.step.cause);
        (protected::is_note(path) || Path::new(protected::NOTES).starts_with(path))
            && causes.next() == Some(&Cause::Tool)
            && causes.all(|cause| *cause == Cause::Tool)
    }

    pub(crate) fn name(&self, (folder, git, path): Place<'_>) -> String {
        let whole = |path: &Path| {
            shown(&if folder == 0 { path.to_owned() } else { self.folders[folder].root.join(path) })
        };
        let Some(git) = git else { return whole(path) };
        let kinds = [("refs/heads", "branch"), ("refs/tags", "tag"), ("refs/remotes", "remote branch")];
        let short = kinds
            .into_iter()
            .find_map(|(prefix, kind)| Some(format!("{kind} {}", shown(path.strip_prefix(prefix).ok()?))));
        let short =
            short.unwrap_or_else(|| if path.starts_with("refs") { shown(path) } else { "HEAD".to_owned() });
        let tree = whole(git.parent().filter(|_| git.is_relative()).unwrap_or("".as_ref()));
        if tree == "." { format!("git's {short}") } else { format!("git's {short} in {tree}") }
    }
}
