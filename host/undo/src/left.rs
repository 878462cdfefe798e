//! What a plan leaves as it is, and how the user is told why.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use crate::entry::{Entry, Why};
use crate::{Doubt, Item, listed};

#[derive(Default)]
pub(crate) struct Left {
    reasons: BTreeMap<String, Vec<String>>,
    /// What had no copy: why, its identity, its name, and whether it is gone.
    pub(crate) unsaved: Vec<(Why, String, String, bool)>,
    /// The identities of those that are gone, and that no build makes again.
    pub(crate) lost: HashSet<String>,
    /// What is new and has no copy.
    pub(crate) new: Vec<(Why, Option<String>, String)>,
    /// All that is in these stays too, as it may have been there before.
    pub(crate) whole: Vec<(usize, PathBuf)>,
}

impl Left {
    pub(crate) fn add(&mut self, reason: String, name: String) {
        self.reasons.entry(reason).or_default().push(name);
    }

    /// Also spares what has no copy and has only been moved, which would pass for something new.
    pub(crate) fn notes(mut self, items: &mut Vec<Item>) -> Vec<String> {
        let added = items.iter().filter(|item| item.change.after.is_none());
        let added: HashMap<_, _> = added.filter_map(|item| Some((item.identity.as_ref()?, item))).collect();
        let mut new: HashMap<_, _> = std::mem::take(&mut self.new)
            .into_iter()
            .map(|(why, identity, name)| (identity, (why, name)))
            .collect();
        for (why, identity, name, is_gone) in std::mem::take(&mut self.unsaved) {
            let item = added.get(&identity);
            if item.is_some() || new.contains_key(&Some(identity.clone())) {
                self.lost.remove(&identity);
            }
            self.whole.extend(item.map(|item| (item.folder, item.change.path.0.clone())));
            match item.map(|item| item.name.clone()).or_else(|| Some(new.remove(&Some(identity))?.1)) {
                Some(now) => self.add(
                    format!("Moved and {}, so move it back yourself", why.words()),
                    format!("{now} to {name}"),
                ),
                None => self.add(
                    format!(
                        "{} and {}, so not restored",
                        if is_gone { "Removed" } else { "Changed" },
                        why.words()
                    ),
                    name,
                ),
            }
        }
        let mut new = Vec::from_iter(new.into_values());
        new.sort_by(|one, other| one.1.cmp(&other.1));
        new.into_iter()
            .for_each(|(why, name)| self.add(format!("New and {}, so left in place", why.words()), name));
        let whole: HashSet<_> = self.whole.iter().map(|(folder, path)| (*folder, path.as_path())).collect();
        items.retain(|item| {
            item.change.after.is_some()
                || item.change.git.is_some()
                || !item.change.path.0.ancestors().any(|path| whole.contains(&(item.folder, path)))
        });
        // As after `gzip` of a large file.
        let is_new_file = |item: &&mut Item| {
            item.change.after.is_none() && item.change.before.as_ref().and_then(Entry::digest).is_some()
        };
        for item in items.iter_mut().filter(is_new_file).filter(|_| !self.lost.is_empty()) {
            (item.doubt, item.wanted) = (item.doubt.or(Some(Doubt::Last)), false);
        }
        self.reasons.iter().map(|(reason, names)| format!("{reason}: {}", listed(names))).collect()
    }
}
