//! A skill's files, and the one tar file that stands for them wherever they came from.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Error, Read, Write};
use std::path::{Component, Path};

use palisade_platform::fs::{MetadataExt, OpenOptionsExt, Stat};
use palisade_platform::path::Canonical;
use palisade_platform::{WINDOWS, names};
use palisade_policy::protected::{holds_secret, is_fixture, may_be_secret};

/// The most that a tree's files can hold together.
const MAX_TREE_BYTES: usize = 64 << 20;
/// Where a skill's folder has its signature, which is no part of what is signed.
pub const SIGNATURE_FILE: &str = "skill.minisig";
const MAX_FILES: usize = 10_000;
const MAX_PATH_BYTES: usize = 1024;
/// What tools leave in a folder. It would give each copy another digest.
pub(crate) const LITTER: [&str; 6] =
    [".DS_Store", ".git", ".venv", "__MACOSX", "__pycache__", "node_modules"];

/// Files by their relative paths, each with whether it is a program.
#[derive(Debug, Default, PartialEq)]
pub struct Tree {
    pub(crate) files: BTreeMap<String, (Vec<u8>, bool)>,
    bytes: usize,
}

impl Tree {
    pub(crate) fn add(&mut self, path: &Path, mode: u32, content: impl Read) -> io::Result<()> {
        let refused = |why: &str| Error::other(format!("{:.200} {why}", path.to_string_lossy()));
        let parts = path.components().filter(|part| *part != Component::CurDir).map(|part| match part {
            Component::Normal(name) => name.to_str().ok_or_else(|| refused("has a name that is not UTF-8")),
            _ => Err(refused("leads out of the package")),
        });
        let parts = parts.collect::<io::Result<Vec<_>>>()?;
        let (name, mut bytes) = (parts.join("/"), Vec::new());
        if name.is_empty() || name.len() > MAX_PATH_BYTES {
            return Err(refused("has a name that is empty, or too long"));
        } else if WINDOWS && names::fault(&name, "").is_some() {
            return Err(refused("has a name that Windows cannot store"));
        }
        self.bytes += content.take((MAX_TREE_BYTES - self.bytes) as u64 + 1).read_to_end(&mut bytes)?;
        if self.bytes > MAX_TREE_BYTES || self.files.len() >= MAX_FILES {
            let most = MAX_TREE_BYTES >> 20;
            return Err(Error::other(format!("it holds more than {most} MiB, or {MAX_FILES} files")));
        }
        if parts.iter().any(|part| LITTER.contains(part)) {
            return Ok(());
        }
        match self.files.insert(name, (bytes, mode & 0o100 != 0)) {
            Some(_) => Err(refused("is in the package twice")),
            None => Ok(()),
        }
    }

    /// In any letter case. What it held no longer counts towards the limit.
    pub(crate) fn remove(&mut self, name: &str) {
        let gone = self.files.extract_if(.., |other, _| other.eq_ignore_ascii_case(name));
        self.bytes -= gone.map(|(_, (content, _))| content.len()).sum::<usize>();
    }

    /// A link is read as what it leads to, which must be inside `bounds`, a canonical folder.
    pub(crate) fn of_folder(folder: &Path, bounds: &Path) -> io::Result<Self> {
        let (mut tree, walk) =
            (Self::default(), walkdir::WalkDir::new(folder).follow_links(true).min_depth(1));
        let wanted = |entry: &walkdir::DirEntry| {
            !LITTER.iter().chain([&SIGNATURE_FILE]).any(|name| entry.file_name() == *name)
        };
        for (count, entry) in walk.into_iter().filter_entry(wanted).enumerate() {
            let entry = entry.map_err(|error| Error::other(error.to_string()))?;
            let path = entry.path().strip_prefix(folder).map_err(Error::other)?;
            if entry.path_is_symlink() && !entry.path().canonical()?.starts_with(bounds) {
                return Err(Error::other(format!(
                    "{} is a link that leads out of the package",
                    path.display()
                )));
            } else if count > 2 * MAX_FILES {
                return Err(Error::other(format!("it holds more than {MAX_FILES} files")));
            } else if entry.file_type().is_file() {
                let file = std::fs::File::open(entry.path())?;
                tree.add(path, file.status()?.mode(), file)?;
            }
        }
        Ok(tree)
    }

    /// Whether these bytes are a zip file, or a tar file that may be gzipped.
    pub fn is_archive(bytes: &[u8]) -> bool {
        bytes.starts_with(b"PK\x03\x04")
            || bytes.starts_with(b"\x1f\x8b")
            || bytes.get(257..262) == Some(b"ustar")
    }

    /// Reads one of those. It can hold only files and folders.
    pub fn of_archive(bytes: &[u8]) -> io::Result<Self> {
        let mut tree = Self::default();
        let odd =
            |path: &Path| Error::other(format!("{} is a link or a device, and not a file", path.display()));
        if bytes.starts_with(b"PK") {
            let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
            for index in 0..archive.len() {
                let file = archive.by_index(index)?;
                let path = file.name().replace('\\', "/");
                if file.is_symlink() {
                    return Err(odd(path.as_ref()));
                } else if !path.ends_with('/') {
                    tree.add(path.as_ref(), file.unix_mode().unwrap_or(0), file)?;
                }
            }
            return Ok(tree);
        }
        let plain: Box<dyn Read> = if bytes.starts_with(b"\x1f\x8b") {
            Box::new(flate2::read::GzDecoder::new(bytes))
        } else {
            Box::new(bytes)
        };
        // Headers and long names are read whole, so they need a limit too.
        let mut archive = tar::Archive::new(plain.take(2 * MAX_TREE_BYTES as u64));
        for entry in archive.entries()? {
            let entry = entry?;
            let (kind, path) = (entry.header().entry_type(), entry.path()?.into_owned());
            if kind.is_file() {
                tree.add(&path, entry.header().mode()?, entry)?;
            } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
                return Err(odd(&path));
            }
        }
        // One that is cut between two files would pass for whole. Reading on also checks gzip's sum.
        match io::copy(&mut archive.into_inner(), &mut io::sink())? {
            0 => Err(Error::other("it is cut short")),
            _ => Ok(tree),
        }
    }

    /// The same bytes for the same files, in every version: signatures and lock files depend on them.
    pub(crate) fn to_tar(&self) -> io::Result<Vec<u8>> {
        let mut archive = tar::Builder::new(Vec::new());
        for (path, (content, program)) in &self.files {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            header.set_mode(if *program { 0o755 } else { 0o644 });
            archive.append_data(&mut header, path, &content[..])?;
        }
        archive.into_inner()
    }

    /// The first of its files that seems to hold a secret.
    pub fn secret_file(&self) -> Option<&str> {
        let holds = |path: &str, content| {
            !is_fixture(path.as_ref())
                && path
                    .rsplit('/')
                    .next()
                    .is_some_and(|name| may_be_secret(name) && holds_secret(name, content))
        };
        self.files.iter().find(|(path, (content, _))| holds(path, content)).map(|(path, _)| path.as_str())
    }

    /// Writes the files into a folder that has none of them.
    pub fn unpack(&self, folder: &Path) -> io::Result<()> {
        self.files.iter().try_for_each(|(name, (content, program))| {
            let path = folder.join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mode = if *program { 0o755 } else { 0o644 };
            std::fs::File::options().write(true).create_new(true).mode(mode).open(path)?.write_all(content)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_archive_is_refused_or_stays_inside_its_folder() {
        let mut tree = Tree::default();
        tree.add("SKILL.md".as_ref(), 0, &b"text"[..]).unwrap();
        tree.add(format!("{}/run", "long".repeat(40)).as_ref(), 0o755, &[7; 600][..]).unwrap();
        let (whole, mut random) = (tree.to_tar().unwrap(), fastrand::Rng::with_seed(4));
        assert_eq!(Tree::of_archive(&whole).unwrap(), tree);
        for length in (0..whole.len() - 512).step_by(64) {
            assert!(Tree::of_archive(&whole[..length]).is_err(), "{length}");
        }
        for _ in 0..3000 {
            let (mut bytes, at) = (whole.clone(), random.usize(..whole.len() - 4));
            bytes[at..at + 4]
                .copy_from_slice(random.choice([b"/../", b"../a", b"\0\0\0\0", b"7777"]).unwrap());
            for name in Tree::of_archive(&bytes).unwrap_or_default().files.keys() {
                assert!(name.split('/').all(|part| !["", ".", ".."].contains(&part)), "{name}");
            }
        }
    }

    #[test]
    fn a_removed_file_takes_no_room() {
        let mut tree = Tree::default();
        tree.add("skill.md".as_ref(), 0, &b"text"[..]).unwrap();
        tree.remove("SKILL.md");
        assert_eq!(tree, Tree::default());
    }
}
