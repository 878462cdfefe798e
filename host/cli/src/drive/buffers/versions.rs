//! Tells a buffer with the user's changes from one that is only spelled otherwise, or has not been reloaded.

use std::collections::VecDeque;

use palisade_store::Digest;

const MAX_VERSIONS: usize = 32;

/// The same for a file and for what an editor makes of it, which can lack its BOM, its CRs and its last newline.
/// The newlines before that do not count either, as nothing says whether the editor has left one out.
pub(super) fn gist(text: &str) -> Digest {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    Digest::of(text.trim_end_matches('\n').as_bytes())
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// It holds what the file does, or what the file did.
    Saved,
    /// It holds changes to the file as it is now.
    Unsaved,
    /// The file has changed under it, so to save it would take that change back.
    Overtaken,
}

/// Those of one file since its buffer last agreed with it.
#[derive(Default)]
pub(super) struct Versions {
    past: VecDeque<Digest>,
    /// The buffer, if it had changes when it was last judged.
    unsaved: Option<Digest>,
}

impl Versions {
    /// Returns whether it is new.
    pub(super) fn note(&mut self, version: Digest) -> bool {
        let is_new = !self.past.contains(&version);
        if is_new {
            self.past.truncate(MAX_VERSIONS - 1);
            self.past.push_front(version);
        }
        is_new
    }

    /// `is_fresh` says that the file has changed during this turn.
    pub(super) fn judge(&mut self, buffer: &str, file: &str, is_fresh: bool) -> Standing {
        let (buffer, file) = (gist(buffer), gist(file));
        if buffer == file {
            self.past.clear();
        }
        // A save would have left the file as the buffer is.
        let is_untouched = self.unsaved.take().is_some_and(|last| last == buffer);
        let is_unexplained = self.note(file) && (is_fresh || is_untouched);
        if self.past.contains(&buffer) {
            Standing::Saved
        } else if is_unexplained {
            self.note(buffer);
            Standing::Overtaken
        } else {
            self.unsaved = Some(buffer);
            Standing::Unsaved
        }
    }
}
