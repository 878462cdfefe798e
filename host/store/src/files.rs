//! Private folders, atomically replaced files, and their text.

use std::borrow::Cow;
use std::fs::DirBuilder;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use palisade_platform::fs::DirBuilderExt;

use crate::{Error, Result};

/// Creates a folder and its parents, for this user alone.
pub fn create_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(Error::io("create", path))
}

pub(crate) fn create_parent(path: &Path) -> Result<&Path> {
    let parent = path.parent().unwrap_or(path);
    create_folder(parent).map(|()| parent)
}

/// The logs in a folder, which need not exist.
pub(crate) fn logs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir().and_then(|list| list.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match paths {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        paths => paths.map_err(Error::io("list", folder))?,
    };
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    Ok(paths)
}

/// The text of a file that must be UTF-8, with no byte-order mark.
pub fn utf8(content: &[u8]) -> io::Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode_with_bom_removal(content) {
        (text, false) => Ok(text),
        (_, true) => Err(io::Error::new(ErrorKind::InvalidData, "it is not UTF-8; save it as that")),
    }
}

/// Writes a file that only this user can read. A reader sees all of the old or all of the new.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    let parent = create_parent(path)?;
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(parent)?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(Error::io("write", path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_is_dropped_and_other_encodings_are_refused() {
        assert_eq!(["é", "\u{feff}é"].map(|saved| utf8(saved.as_bytes()).unwrap()), ["é"; 2]);
        for saved in [&b"caf\xe9"[..], b"\xff\xfea\0"] {
            assert_eq!(utf8(saved).unwrap_err().to_string(), "it is not UTF-8; save it as that");
        }
    }
}
