//! One change to one file: worked out first, and then written whole or not at all.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use palisade_platform::fs::{MetadataExt, Stat, keep_owner, set_file_mode};

use crate::{Error, Result, places};

/// Claude Code keeps its history in the same file.
pub(crate) const MAX_BYTES: u64 = 64 << 20;
const BOM: &str = "\u{feff}";

/// A change that is still to be made.
pub struct Edit {
    /// The file, as the client names it.
    pub path: PathBuf,
    /// Where its links lead.
    real: PathBuf,
    before: String,
    after: String,
}

impl Edit {
    /// `within` is a project, whose links must not lead the change to some other file of the user's.
    pub(crate) fn plan(
        path: PathBuf,
        within: Option<&Path>,
        change: impl Fn(&str) -> Result<String>,
    ) -> Result<Self> {
        let plan = || -> Result<Self> {
            let real = places::followed(&path)?;
            if within.is_some_and(|root| !real.starts_with(root)) {
                return Err(Error::Outside);
            }
            let before = read(&real)?;
            let (mark, text) = before.strip_prefix(BOM).map_or(("", &*before), |text| (BOM, text));
            let after = format!("{mark}{}", change(text)?);
            Ok(Self { path: path.clone(), real, before, after })
        };
        plan().map_err(|cause| Error::Unusable { path, source: Box::new(cause) })
    }

    pub(crate) fn changes(&self) -> bool {
        self.before != self.after
    }

    /// With no lines around the change, which can hold other servers' keys.
    pub fn diff(&self) -> String {
        let diff = similar::TextDiff::from_lines(&self.before, &self.after);
        diff.unified_diff().context_radius(0).to_string()
    }

    /// A file that is there keeps its owner and its mode.
    pub fn write(&self, new_mode: u32) -> Result<()> {
        let folder = self.real.parent().ok_or(Error::NoFile)?;
        std::fs::create_dir_all(folder)?;
        let old = self.real.status().ok();
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(Error::ReadOnly);
        }
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(self.after.as_bytes())?;
        if let Some(old) = &old {
            keep_owner(file.as_file(), old.uid(), old.gid())?;
            if file.as_file().status()?.uid() != old.uid() {
                return Err(Error::AnotherUsers);
            }
        }
        set_file_mode(file.as_file(), old.map_or(new_mode, |old| old.mode()))?;
        file.as_file().sync_all()?;
        if read(&self.real)? != self.before {
            return Err(Error::Changed);
        }
        file.persist(&self.real).map_err(io::Error::from)?;
        Ok(())
    }
}

/// A file that is not there is an empty one.
fn read(path: &Path) -> Result<String> {
    let found = match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(String::new()),
        found => found?,
    };
    // A pipe would never end.
    if !found.is_file() {
        return Err(Error::NoFile);
    }
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(Error::Large);
    }
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or(Error::NotUtf8)
}
