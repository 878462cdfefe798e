//! A skill on disk: a folder with a `SKILL.md`, or a loose Markdown file.

use std::io::{self, Error, Read};
use std::path::{Path, PathBuf};

use palisade_platform::path::Canonical;
use palisade_runtime::Manifest;

use crate::{SIGNATURE_FILE, Tree};

const MAX_BYTES: usize = 1 << 20;

/// The path of a skill's Markdown file.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry(pub PathBuf);

/// With line feeds alone, and whether all of it was text. A byte-order mark selects UTF-16.
fn decode(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    let is_text = !is_lossy && !text.contains('\0');
    let text =
        if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    (text, is_text)
}

pub(super) fn text_of(bytes: &[u8]) -> String {
    decode(bytes).0
}

pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    // A pipe would never end.
    let (found, mut bytes) = (path.metadata()?, Vec::new());
    if !found.is_file() || found.len() > MAX_BYTES as u64 {
        return Err(Error::other(format!("it must be a plain file of up to {} MiB", MAX_BYTES >> 20)));
    }
    bytes.reserve(found.len() as usize + 1);
    std::fs::File::open(path)?.take(MAX_BYTES as u64).read_to_end(&mut bytes).map(|_| bytes)
}

impl Entry {
    /// Its folder. A loose file has none.
    pub fn folder(&self) -> Option<&Path> {
        self.0
            .parent()
            .filter(|_| self.0.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md")))
    }

    /// What it is called if it has no `name`.
    pub fn fallback_name(&self) -> String {
        let named = self.folder().map_or(self.0.file_stem(), Path::file_name);
        let named = named.unwrap_or_default().to_string_lossy().to_lowercase();
        crate::slug(named.strip_suffix("skill").filter(|_| self.folder().is_none()).unwrap_or(&named))
    }

    /// The file's text.
    pub fn text(&self) -> io::Result<String> {
        match decode(&read(&self.0)?) {
            (text, true) => Ok(text),
            _ => Err(Error::other("it is not UTF-8; save it as that")),
        }
    }

    /// What it says of itself.
    pub fn manifest(&self) -> io::Result<Manifest> {
        super::manifest(&self.text()?, &self.fallback_name()).map_err(Error::other)
    }

    /// Where its folder and its file really are. A link must lead to a Markdown file, and so to no secret.
    pub fn resolve(&self) -> io::Result<(Option<PathBuf>, PathBuf)> {
        let folder = self.folder().map(Path::canonical).transpose()?;
        let file = match folder.as_ref().zip(self.0.file_name()).filter(|_| !self.0.is_symlink()) {
            Some((folder, name)) => folder.join(name),
            None => self.0.canonical()?,
        };
        match file.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("md")) {
            true => Ok((folder, file)),
            false => {
                Err(Error::other(format!("it is a link to {}, which is no Markdown file", file.display())))
            }
        }
    }

    /// The same, with fewer system calls for one that is under `top` by no link. `real` is where `top` really is.
    pub fn resolve_under(&self, top: &Path, real: &Path) -> io::Result<(Option<PathBuf>, PathBuf)> {
        let direct = || !self.0.ancestors().take_while(|path| *path != top).any(Path::is_symlink);
        match self.0.strip_prefix(top) {
            Ok(rest) if self.folder().is_some() && direct() => {
                let file = real.join(rest);
                Ok((file.parent().map(Path::to_owned), file))
            }
            _ => self.resolve(),
        }
    }

    /// Fails unless it is inside this canonical folder, wherever its links lead.
    pub fn check_inside(&self, bounds: &Path) -> io::Result<()> {
        let (folder, file) = self.resolve()?;
        match folder.iter().chain([&file]).all(|path| path.starts_with(bounds)) {
            true => Ok(()),
            false => Err(Error::other("it is a link that leads out of the package")),
        }
    }

    /// Its package, and the signature that it has beside it. No link may lead out of `bounds`.
    pub fn pack(&self, bounds: &Path) -> io::Result<(Vec<u8>, Option<String>)> {
        self.check_inside(bounds)?;
        let mut tree = self.folder().map_or(Ok(Tree::default()), |folder| Tree::of_folder(folder, bounds))?;
        tree.remove("SKILL.md");
        tree.add("SKILL.md".as_ref(), 0, &read(&self.0)?[..])?;
        let signature = self
            .folder()
            .map_or(self.0.with_added_extension("minisig"), |folder| folder.join(SIGNATURE_FILE));
        // It is stored and exported, so it must be no link to some other file.
        let signature =
            signature.symlink_metadata().is_ok_and(|found| found.is_file()).then(|| read(&signature));
        Ok((tree.to_tar()?, signature.transpose()?.map(|bytes| text_of(&bytes))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_gives_its_text_or_is_refused_and_never_loses_a_character() {
        let folder = tempfile::tempdir().unwrap();
        let entry = Entry(folder.path().join("SKILL.md"));
        let text = |bytes: &[u8]| {
            std::fs::write(&entry.0, bytes).unwrap();
            entry.text().map_err(|error| error.to_string())
        };
        for saved in [&b"\xef\xbb\xbf\xc3\xa9\r\n"[..], b"\xff\xfe\xe9\0\r\0"] {
            assert_eq!(text(saved).as_deref(), Ok("é\n"));
        }
        for saved in [&b"caf\xe9"[..], b"a\0b\0"] {
            assert_eq!(text(saved), Err("it is not UTF-8; save it as that".to_owned()));
        }
    }
}
