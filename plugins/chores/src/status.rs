//! The workspace's files that are not committed.

use palisade_sdk::files::File;
use palisade_sdk::{Error, ErrorKind, Result};
use palisade_survey::git;

pub(crate) struct Changed {
    /// Relative to the workspace.
    pub(crate) path: String,
    pub(crate) change: &'static str,
    /// The id of its committed content, if it has any.
    pub(crate) base: String,
}

pub(crate) struct Status {
    /// `None` if HEAD is detached.
    pub(crate) branch: Option<String>,
    pub(crate) has_commit: bool,
    /// Whether the workspace is all of the repository.
    pub(crate) is_top: bool,
    pub(crate) files: Vec<Changed>,
}

impl Changed {
    pub(crate) fn line(&self) -> String {
        format!("{} ({})", self.path, self.change)
    }

    /// A secret file, or one that `.palisadeignore` hides.
    pub(crate) fn is_closed(&self) -> bool {
        palisade_sdk::git::is_secret(&self.path, None, self.change != "untracked")
            || File::open(&self.path).is_err_and(|error| error.kind == ErrorKind::Denied)
    }
}

/// `NotFound` outside a repository.
pub(crate) fn read() -> Result<Status> {
    let prefix = git::text("rev-parse --show-prefix", &[]).map_err(|error| {
        match error.message.contains("not a git repository") {
            true => Error::new(ErrorKind::NotFound, "This folder is not in a git repository."),
            false => error,
        }
    })?;
    let listing =
        git::text("status --porcelain=v2 -z --branch --no-renames --untracked-files=all -- .", &[])?;
    let mut status = Status { branch: None, has_commit: true, is_top: prefix.is_empty(), files: Vec::new() };
    for record in listing.split('\0') {
        let field = |index| record.split(' ').nth(index).unwrap_or_default();
        let (change, base, before_path) = match (field(0), field(1)) {
            ("#", "branch.oid") => {
                status.has_commit = field(2) != "(initial)";
                continue;
            }
            ("#", "branch.head") => {
                status.branch = (field(2) != "(detached)").then(|| field(2).to_owned());
                continue;
            }
            ("1", state) if state.contains('D') => ("removed", field(6), 8),
            ("1", state) if state.contains('A') => ("added", "", 8),
            ("1", _) => ("changed", field(6), 8),
            ("u", _) => ("in conflict", field(8), 10),
            ("?", _) => ("untracked", "", 1),
            _ => continue,
        };
        let path = record.splitn(before_path + 1, ' ').last().unwrap_or_default();
        let file = Changed {
            path: path.strip_prefix(&prefix).unwrap_or(path).to_owned(),
            change,
            base: base.to_owned(),
        };
        // The sandbox covers a closed file, so to git it always differs.
        if file.base.is_empty() || !file.is_closed() {
            status.files.push(file);
        }
    }
    Ok(status)
}
