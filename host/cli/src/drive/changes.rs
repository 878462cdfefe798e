//! Finds a file's whole text before and after a write, by the journal.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use palisade_drive::Proposed;
use palisade_runtime::{Scope, Site};
use palisade_store::{Digest, Journal, Previous};
use serde::Deserialize;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
struct Write {
    turn: u64,
    call: String,
    path: PathBuf,
    before: Option<Previous>,
    after: Option<Digest>,
}

/// The folder of the file that tools know by this name. Only those in further folders have absolute ones.
pub(super) fn site(scope: &Scope, name: &Path) -> Option<Arc<Site>> {
    scope.sites().into_iter().find(|site| name.is_relative() || name.starts_with(site.workspace.root()))
}

/// All of a text file.
pub(super) fn text(file: File, max_bytes: u64) -> Result<String> {
    let mut text = String::new();
    file.take(max_bytes + 1).read_to_string(&mut text)?;
    ensure!(text.len() as u64 <= max_bytes && !text.contains('\0'), "it is too large, or binary");
    Ok(text)
}

pub(super) fn find(scope: &Scope, turn: u64, call: &str, path: &str) -> Result<Proposed> {
    let site = site(scope, path.as_ref()).context("its folder has left the session")?;
    let journal = site.project.journal_path();
    let mut writes = Journal::read::<Write>(&journal.join(format!("{}.jsonl", scope.session())))?.records;
    let root = site.workspace.root();
    writes.retain(|write| write.turn == turn && root.join(&write.path) == root.join(path));
    // A subagent's writes are under ids of its own.
    let own = Vec::from_iter(writes.iter().filter(|write| write.call == call));
    let [first, last] = [own.first(), own.last()].map(|write| write.copied().or(writes.last()));
    let (first, last) = first.zip(last).context("it is not in the journal")?;

    // If the file has been written again by now, the journal has kept this version.
    let version = |digest: &Digest| {
        let files =
            [site.workspace.open_path(&last.path), File::open(journal.join("objects").join(digest.as_str()))];
        let mut texts = files.into_iter().flatten().filter_map(|file| text(file, MAX_BYTES).ok());
        let found = texts.find(|text| Digest::of(text.as_bytes()) == *digest);
        found.map(|text| scope.scrub(&text)).context("it is too large, binary or gone")
    };
    let before = first.before.as_ref().map(|previous| version(&previous.digest)).transpose()?;
    let after = last.after.as_ref().map(version).transpose()?;
    Ok(Proposed { path: path.to_owned(), before, after, diff: None })
}
