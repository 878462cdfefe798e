//! Keeps a project's mark for untrusted text between sessions. A client's conversation outlives its connection,
//! and nothing in MCP says whether a new one continues it.

use jiff::{SignedDuration, Timestamp};
use palisade_runtime::causes;
use palisade_store::{Document, Project};
use serde::{Deserialize, Serialize};

/// With no call from a marked session for so long, its conversation is taken to be over.
const LAPSE: SignedDuration = SignedDuration::from_hours(8);
/// So that not every call writes the file.
const RENEWAL: SignedDuration = SignedDuration::from_mins(1);

#[derive(Serialize, Deserialize)]
struct Kept {
    source: String,
    used: Timestamp,
}

/// One project's.
pub struct Mark(Document);

impl Mark {
    /// Reads nothing yet.
    pub fn of(project: &Project) -> Self {
        Self(Document { path: project.path("lent-mark.json"), field: "mark" })
    }

    fn younger_than(&self, age: SignedDuration) -> palisade_store::Result<Option<String>> {
        let kept: Option<Kept> = self.0.read()?;
        Ok(kept.filter(|kept| Timestamp::now().duration_since(kept.used) < age).map(|kept| kept.source))
    }

    /// Where the text came from that a new session has to reckon with.
    pub(crate) fn source(&self) -> Result<Option<String>, String> {
        self.younger_than(LAPSE).map_err(|error| {
            format!("Nothing runs, as {}. `palisade mcp unmark` removes that file.", causes(&error))
        })
    }

    /// A marked session has made a call.
    pub(crate) fn renew(&self, source: String) -> palisade_store::Result<()> {
        if self.younger_than(RENEWAL)?.is_none() {
            self.0.change(|kept| {
                *kept = Some(Kept { source, used: Timestamp::now() });
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Returns whether there was one.
    pub fn clear(&self) -> std::io::Result<bool> {
        match std::fs::remove_file(&self.0.path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true),
        }
    }
}
