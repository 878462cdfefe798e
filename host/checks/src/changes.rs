//! Follows what a session's calls do to files, with the help of undo's journals.

use std::time::SystemTime;

use palisade_agent::Desk;
use palisade_runtime::causes;
use palisade_undo::{Altered, Folder};

/// In the workspace. `None` if the journals cannot be read, which the user is told.
pub fn since(desk: &Desk, time: SystemTime, whole: Option<&str>) -> Option<Vec<Altered>> {
    let tell = |error: &palisade_store::Error| {
        desk.events.notice(format!("It is not known which files have changed: {}", causes(error)));
    };
    Folder::of(&desk.parts.surroundings).altered(time, whole).inspect_err(tell).ok()
}

/// The first few paths, and a count of the rest.
pub(super) fn listed(files: &[Altered]) -> String {
    const SHOWN: usize = 5;
    let names = Vec::from_iter(files.iter().take(SHOWN).map(|file| file.path.to_string_lossy())).join(", ");
    match files.len().saturating_sub(SHOWN) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}
