//! One project's results. Each is a file, in `unread/` or `read/`, so that counting the unread ones opens none,
//! marking one is a rename, and writers need no lock.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use palisade_store::{Document, Project};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Past this, the oldest go: first those that have been read.
pub const MAX_ITEMS: usize = 500;
/// A longer text is cut, and says so.
pub const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_TITLE_CHARACTERS: usize = 200;

/// A result, before it is posted. All of it is plain text, which can come from a model, a repository or a feed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = InboxMessage)]
pub struct Message {
    /// The automation's name.
    pub source: String,
    /// One line.
    pub title: String,
    /// Lines, to be shown as they are.
    pub text: String,
    /// Whether it tells of a failure.
    pub failed: bool,
    /// The task that it is the answer of.
    pub task: Option<String>,
}

/// A result in the inbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = InboxItem)]
pub struct Item {
    /// Names sort by time.
    pub name: String,
    /// When it was posted.
    pub time: Timestamp,
    /// Whether it has been shown.
    pub read: bool,
    /// What it says.
    #[serde(flatten)]
    pub message: Message,
}

/// What a file holds. Its name and its folder say the rest.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    time: Timestamp,
    #[serde(flatten)]
    message: Message,
}

/// Why the inbox cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum InboxError {
    #[error("the inbox has no item {0:?}; `palisade inbox list` shows them")]
    Unknown(String),
    #[error("cannot use {}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Store(#[from] palisade_store::Error),
}

type Result<T> = std::result::Result<T, InboxError>;

/// Any number of processes can use one at once.
#[derive(Clone, Debug)]
pub struct Inbox(PathBuf);

/// `None` if the file is not there, as when another process has moved it.
fn present<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(|source| InboxError::Io { path: path.to_owned(), source }),
    }
}

impl Inbox {
    /// It touches nothing yet.
    pub fn of(project: &Project) -> Self {
        Self(project.path("inbox"))
    }

    fn folder(&self, read: bool) -> PathBuf {
        self.0.join(if read { "read" } else { "unread" })
    }

    fn document(&self, name: &str, read: bool) -> Result<Document> {
        match (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            true => Ok(Document { path: self.folder(read).join(format!("{name}.json")), field: "item" }),
            false => Err(InboxError::Unknown(format!("{name:.80}"))),
        }
    }

    /// Oldest first.
    fn names(&self, read: bool) -> Result<Vec<String>> {
        let folder = self.folder(read);
        let files =
            folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let files: Vec<_> = present(&folder, files)?.unwrap_or_default();
        let names = files.iter().filter_map(|file| file.to_str()?.strip_suffix(".json"));
        let mut names =
            Vec::from_iter(names.filter(|name| self.document(name, read).is_ok()).map(str::to_owned));
        names.sort();
        Ok(names)
    }

    /// One that is damaged, or from a newer Palisade, says so in its own place and hides no other.
    fn load(&self, name: &str, read: bool) -> Result<Option<Item>> {
        let document = self.document(name, read)?;
        let stored = document.read::<Option<Stored>>().unwrap_or_else(|error| {
            let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
            let message = Message {
                source: "inbox".to_owned(),
                title: "This item cannot be read".to_owned(),
                text: format!("{error}{}", cause.unwrap_or_default()),
                failed: true,
                task: None,
            };
            Some(Stored { time: Timestamp::now(), message })
        });
        Ok(stored.map(|Stored { time, message }| Item { name: name.to_owned(), time, read, message }))
    }

    /// Adds one, unread.
    pub fn post(&self, mut message: Message) -> Result<Item> {
        message.title = format!("{:.MAX_TITLE_CHARACTERS$}", message.title.replace(char::is_control, " "));
        if message.text.len() > MAX_TEXT_BYTES {
            message.text.truncate(message.text.floor_char_boundary(MAX_TEXT_BYTES));
            message.text += &format!("\n[Cut at {} KiB.]", MAX_TEXT_BYTES >> 10);
        }
        let time = Timestamp::now();
        let name = format!("{}-{:06x}", time.strftime("%Y%m%d-%H%M%S%3f"), fastrand::u32(..1 << 24));
        let (document, stored) = (self.document(&name, false)?, Stored { time, message });
        palisade_store::replace_file(&document.path, document.text(&stored)?.as_bytes())?;
        let all = [self.names(true)?, self.names(false)?].concat();
        for old in &all[..all.len().saturating_sub(MAX_ITEMS)] {
            self.discard(old)?;
        }
        Ok(Item { name, time, read: false, message: stored.message })
    }

    /// The same, in place of any unread one that says just that, so that a reminder does not pile up.
    pub fn remind(&self, message: Message) -> Result<Item> {
        let (earlier, item) = (self.names(false)?, self.post(message)?);
        for name in earlier {
            if self.load(&name, false)?.is_some_and(|old| old.message == item.message) {
                self.discard(&name)?;
            }
        }
        Ok(item)
    }

    /// How many have not been read.
    pub fn unread(&self) -> Result<usize> {
        self.names(false).map(|names| names.len())
    }

    /// Newest first.
    pub fn list(&self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for read in [false, true] {
            for name in self.names(read)? {
                items.extend(self.load(&name, read)?);
            }
        }
        items.sort_by(|one, other| other.name.cmp(&one.name));
        items.dedup_by(|one, other| one.name == other.name);
        Ok(items)
    }

    /// The one with exactly this name.
    pub fn get(&self, name: &str) -> Result<Item> {
        match self.load(name, false)? {
            Some(item) => Ok(item),
            None => self.load(name, true)?.ok_or_else(|| InboxError::Unknown(name.to_owned())),
        }
    }

    /// It can have been read already.
    pub fn mark_read(&self, name: &str) -> Result<()> {
        let (from, to) = (self.document(name, false)?.path, self.document(name, true)?.path);
        palisade_store::create_folder(&self.folder(true))?;
        match present(&from, fs::rename(&from, &to))?.is_some() || to.exists() {
            true => Ok(()),
            false => Err(InboxError::Unknown(name.to_owned())),
        }
    }

    /// Read or not.
    pub fn remove(&self, name: &str) -> Result<()> {
        self.discard(name)?.then_some(()).ok_or_else(|| InboxError::Unknown(name.to_owned()))
    }

    /// Removes those that have been read and were posted before a time. Returns how many.
    pub fn expire(&self, before: Timestamp) -> Result<usize> {
        let mut count = 0;
        for item in self.list()?.iter().filter(|item| item.read && item.time < before) {
            count += usize::from(self.discard(&item.name)?);
        }
        Ok(count)
    }

    /// Whether it was there.
    fn discard(&self, name: &str) -> Result<bool> {
        let mut found = false;
        for read in [false, true] {
            let path = self.document(name, read)?.path;
            found |= present(&path, fs::remove_file(&path))?.is_some();
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_inbox_gives_up_what_has_been_read_before_what_is_older() {
        let data = tempfile::tempdir().unwrap();
        let inbox = Inbox::of(&Project::new(data.path(), "/work".as_ref()));
        let names = Vec::from_iter((0..MAX_ITEMS).map(|_| inbox.post(Message::default()).unwrap().name));
        inbox.mark_read(&names[300]).unwrap();
        let long = inbox.post(Message { text: "é".repeat(MAX_TEXT_BYTES), ..Message::default() }).unwrap();
        assert!(matches!(inbox.get(&names[300]), Err(InboxError::Unknown(_))));
        assert_eq!(inbox.unread().unwrap(), MAX_ITEMS);
        assert_eq!(long.message.text, "é".repeat(MAX_TEXT_BYTES / 2) + "\n[Cut at 64 KiB.]");
    }
}
