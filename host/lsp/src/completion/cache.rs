//! The suggestions that were used last. One also serves a user who types on along it.

use std::collections::VecDeque;

use url::Url;

use super::{AHEAD, BACK};
use crate::excerpt::{head, tail};

const ENTRIES: usize = 50;

struct Entry {
    uri: Url,
    /// The offset of `before`.
    start: usize,
    before: String,
    after: String,
    suggestion: String,
}

impl Entry {
    /// What is left of the suggestion, if all that has happened since is typing a part of it.
    fn rest(&self, text: &str, cursor: usize) -> Option<&str> {
        let typed = text.get(self.start..cursor)?.strip_prefix(&self.before)?;
        let rest = self.suggestion.strip_prefix(typed)?;
        (head(&text[cursor..], AHEAD) == self.after && (typed.is_empty() || !rest.is_empty())).then_some(rest)
    }
}

/// The most recently used comes first.
#[derive(Default)]
pub(super) struct Cache(VecDeque<Entry>);

impl Cache {
    pub(super) fn find(&mut self, uri: &Url, text: &str, cursor: usize) -> Option<String> {
        let mut own = self.0.iter().enumerate().filter(|(_, entry)| entry.uri == *uri);
        let (index, rest) =
            own.find_map(|(index, entry)| Some((index, entry.rest(text, cursor)?.to_owned())))?;
        let entry = self.0.remove(index)?;
        self.0.push_front(entry);
        Some(rest)
    }

    pub(super) fn put(&mut self, uri: &Url, text: &str, cursor: usize, suggestion: &str) {
        let [before, after, suggestion] =
            [tail(&text[..cursor], BACK), head(&text[cursor..], AHEAD), suggestion].map(str::to_owned);
        self.0.push_front(Entry {
            uri: uri.clone(),
            start: cursor - before.len(),
            before,
            after,
            suggestion,
        });
        self.0.truncate(ENTRIES);
    }
}
