//! Which source files have changed on disk, whoever has changed them. Servers cannot see that
//! themselves, or rely on their client to.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use palisade_platform::fs::{MetadataExt, link_status};
use palisade_platform::path::slashed;

/// A walk stops after so many entries.
const MAX_ENTRIES: usize = 200_000;
/// A server that is further behind is started again.
const MAX_LISTED: usize = 5000;

/// LSP's numbers.
const CREATED: u8 = 1;
const CHANGED: u8 = 2;
const DELETED: u8 = 3;

type Stamp = (u64, u64, i64, i64);

/// A numbered list that grows with each look. Every server has a cursor in it.
#[derive(Default)]
pub(super) struct Changes {
    /// `None` until the first look.
    stamps: Option<BTreeMap<String, Stamp>>,
    latest: VecDeque<(String, u8)>,
    pub(super) count: u64,
}

impl Changes {
    pub(super) fn look(&mut self, root: &Path, wanted: impl Fn(&Path) -> bool) {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.require_git(false).parents(false).filter_entry(|entry| entry.file_name() != "node_modules");
        // What cannot be read here, the server cannot read either.
        let entries = walk.build().take(MAX_ENTRIES).flatten().filter(|entry| wanted(entry.path()));
        let now = BTreeMap::from_iter(entries.filter_map(|entry| {
            let (name, it) =
                (entry.path().strip_prefix(root).ok()?.to_str()?, link_status(entry.path()).ok()?);
            Some((slashed(name.as_ref()).into_owned(), (it.ino(), it.len(), it.ctime(), it.ctime_nsec())))
        }));
        if let Some(mut before) = self.stamps.take() {
            for (name, stamp) in &now {
                match before.remove(name) {
                    Some(earlier) if earlier == *stamp => {}
                    earlier => self.note(name.clone(), if earlier.is_some() { CHANGED } else { CREATED }),
                }
            }
            before.into_keys().for_each(|name| self.note(name, DELETED));
        }
        self.stamps = Some(now);
    }

    fn note(&mut self, name: String, kind: u8) {
        if self.latest.len() == MAX_LISTED {
            self.latest.pop_front();
        }
        self.latest.push_back((name, kind));
        self.count += 1;
    }

    /// `None` if they are no longer all known.
    pub(super) fn since(&self, cursor: u64) -> Option<Vec<&(String, u8)>> {
        let wanted = usize::try_from(self.count.checked_sub(cursor)?).ok()?;
        Some(self.latest.range(self.latest.len().checked_sub(wanted)?..).collect())
    }
}

#[test]
fn each_cursor_gets_what_has_happened_since_or_hears_that_it_is_too_far_behind() {
    let (folder, mut changes) = (tempfile::tempdir().unwrap(), Changes::default());
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let look = |changes: &mut Changes| {
        changes.look(folder.path(), |path| path.extension().is_some_and(|it| it == "py"))
    };
    ["a.py", "b.py", ".gitignore"].into_iter().for_each(|name| write(name, "built.py"));
    look(&mut changes);
    ["a.py", "c.py", "c.txt", "built.py"].into_iter().for_each(|name| write(name, "new"));
    std::fs::remove_file(folder.path().join("b.py")).unwrap();
    look(&mut changes);
    assert_eq!(format!("{:?}", changes.since(0).unwrap()), r#"[("a.py", 2), ("c.py", 1), ("b.py", 3)]"#);
    (0..MAX_LISTED).for_each(|_| changes.note(String::new(), CHANGED));
    assert_eq!(
        [2, 3, changes.count, u64::MAX].map(|at| changes.since(at).map(|all| all.len())),
        [None, Some(MAX_LISTED), Some(0), None]
    );
}
