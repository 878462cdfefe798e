//! Snapshots of a workspace, and taking changes back.
//!
//! A [`Recorder`] keeps a snapshot current and logs what each command changes in it. A [`History`]
//! reads those logs with the file tools' journals, and makes a [`Plan`] to show and to apply.
//!
//! All of it runs outside the sandbox, on files that commands control. So every path in the
//! workspace is opened one name at a time, and no symlink is ever followed.

mod danger;
mod diff;
mod entry;
mod hands;
mod history;
mod landing;
mod left;
mod objects;
mod plan;
mod reach;
mod recent;
mod record;
mod recorder;
mod refs;
mod restore;
mod rules;
mod scan;
mod snapshot;
mod sweep;
mod watch;

use std::io;
use std::path::{Path, PathBuf};

use palisade_store::{Error, Project};

pub use history::{History, Turn};
pub use landing::Landing;
pub use plan::{Doubt, Item, Plan};
pub use recent::Altered;
pub use recorder::Recorder;
pub use restore::Report;
pub use sweep::{expire, forget, sweep};
pub use watch::{Heard, Watch};

/// The `[undo]` table of the config.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether commands are followed, besides file tools.
    pub commands: bool,
    /// Whether to trust the kernel to report changes, where it can.
    pub watch: bool,
    /// The largest file in a snapshot.
    pub max_file_mb: u32,
    /// The most files and folders in one.
    pub max_files: u32,
    /// The most that its files hold together.
    pub max_snapshot_mb: u32,
    /// The most that earlier versions hold together.
    pub max_history_mb: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            commands: true,
            watch: true,
            max_file_mb: 16,
            max_files: 200_000,
            max_snapshot_mb: 1024,
            max_history_mb: 2048,
        }
    }
}

/// A folder whose changes can be taken back.
#[derive(Clone, Debug)]
pub struct Folder {
    /// Its canonical path.
    pub root: PathBuf,
    /// Palisade's own files, which may be inside it.
    pub reserved: Vec<PathBuf>,
    /// Where its journal is.
    pub project: Project,
    /// How much of it is saved.
    pub settings: Settings,
}

fn bytes(megabytes: u32) -> u64 {
    u64::from(megabytes) << 20
}

fn failed(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { verb, path: path.to_owned(), source }
}

/// The first few, and a count of the rest.
fn listed(names: &[String]) -> String {
    const SHOWN: usize = 8;
    match names.split_at_checked(SHOWN) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
