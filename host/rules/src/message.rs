//! How rules are put to the model. What it knows is read back from these messages, so that a resume, a rewind
//! and a compaction need no record of their own.

use palisade_model::Item;
use palisade_store::Digest;
use serde_json::Value;

use super::Entry;

/// Sessions that were stored with this are recognised by it, so it must not change.
const OPENING: &str = "[Rules]\n";
const INTRODUCTION: &str = "These are standing instructions from the user and the project. Follow them as you go \
    on with the request. Where they differ, a deeper folder's win. A file's new version replaces its earlier one.";
const START: &str = "<rules file=";
const END: &str = "</rules>";

/// Whether a message in the user's place holds rules.
pub fn is_rules(text: &str) -> bool {
    text.starts_with(OPENING)
}

/// One file, as the model knows it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Told {
    pub(super) name: String,
    pub(super) folder: String,
    /// Empty once it has been withdrawn.
    pub(super) version: String,
}

impl Told {
    pub(super) fn of(entry: &Entry) -> Self {
        let whole = format!("{}\n{}\n{}", entry.paths, entry.cut_from().is_some(), entry.text);
        let version = format!("{:.8}", Digest::of(whole.as_bytes()));
        Self { name: entry.name.clone(), folder: entry.folder.clone(), version }
    }

    /// A file that several folders import counts for each.
    pub(super) fn is(&self, name: &str, folder: &str) -> bool {
        self.name == name && self.folder == folder
    }

    fn block(&self, paths: &str, text: &str) -> String {
        let attributes = [("folder", self.folder.as_str()), ("paths", paths), ("version", &self.version)];
        let attributes = attributes.into_iter().filter(|(_, value)| !value.is_empty());
        let attributes: String =
            attributes.map(|(key, value)| format!(" {key}={}", Value::from(value))).collect();
        // No file speaks for another.
        let text = text.replace(START, "&lt;rules file=").replace(END, "&lt;/rules>");
        format!("\n\n{START}{}{attributes}>\n{text}\n{END}", Value::from(self.name.as_str()))
    }

    fn parse(line: &str) -> Option<Self> {
        let (mut rest, mut told) = (line.strip_prefix("<rules")?, <[String; 3]>::default());
        while let Some((key, after)) = rest.split_once('=') {
            let mut values = serde_json::Deserializer::from_str(after).into_iter::<String>();
            let value = values.next()?.ok()?;
            rest = after.get(values.byte_offset()..)?;
            if let Some(at) = [" file", " folder", " version"].iter().position(|known| *known == key) {
                told[at] = value;
            }
        }
        let [name, folder, version] = told;
        Some(Self { name, folder, version })
    }
}

/// What holds as far as the model knows, in the order in which it came.
pub(super) fn told(items: &[Item]) -> Vec<Told> {
    let mut all = Vec::<Told>::new();
    for item in items {
        let Item::User { text } = item else { continue };
        let mut open = None;
        for line in text.strip_prefix(OPENING).unwrap_or_default().lines() {
            if line.starts_with(START) {
                open = Told::parse(line);
            // One that was cut for lack of room has no end, and does not count.
            } else if line == END
                && let Some(told) = open.take()
            {
                match all.iter_mut().find(|earlier| earlier.is(&told.name, &told.folder)) {
                    Some(earlier) => *earlier = told,
                    None => all.push(told),
                }
            }
        }
    }
    all.retain(|told| !told.version.is_empty());
    all
}

pub(super) fn write(new: &[&Entry], gone: &[&Told]) -> String {
    let new = new.iter().map(|entry| {
        let rest = entry.cut_from().map_or("", |_| "\n[The rest does not fit here. Read the file for it.]");
        Told::of(entry).block(&entry.paths, &format!("{}{rest}", entry.text))
    });
    let gone = gone.iter().map(|&told| {
        Told { version: String::new(), ..told.clone() }.block("", "What this file said no longer holds.")
    });
    [OPENING.to_owned(), INTRODUCTION.to_owned()].into_iter().chain(new).chain(gone).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Standing;

    #[test]
    fn whatever_a_file_is_named_or_says_exactly_it_is_read_back() {
        let mut random = fastrand::Rng::with_seed(6);
        let pieces =
            ["a", "é", "\"", "\\", "\n", "=", ">", " version=\"1\"", "<rules file=\"x\"", END, OPENING];
        for _ in 0..2000 {
            let mut noise =
                || (0..random.usize(..9)).filter_map(|_| random.choice(pieces)).collect::<String>();
            let (name, folder, paths, text) = (noise(), noise(), noise(), noise());
            let standing = Standing::Holds { whole: text.len() };
            let entry = Entry { name, folder, paths, late: false, text, standing };
            let mut items = vec![Item::User { text: write(&[&entry], &[]) }];
            assert_eq!(told(&items), [Told::of(&entry)], "{items:?}");
            items.push(Item::User { text: write(&[], &[&Told::of(&entry)]) });
            assert_eq!(told(&items), []);
        }
    }
}
