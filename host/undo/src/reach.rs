//! Opening what is below a folder without following any symlink, which could lead to a hook or a secret.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path};

use cap_std::fs::{Dir, Metadata};
use palisade_platform::beneath;
pub(crate) use palisade_platform::beneath::root;

pub(crate) fn folder(from: &Dir, path: &Path) -> io::Result<Dir> {
    path.components().try_fold(from.try_clone()?, |folder, part| match part {
        Component::Normal(name) => beneath::folder(&folder, name),
        _ => Err(io::ErrorKind::InvalidFilename.into()),
    })
}

/// A path's folder and its name there. The root is `.` in itself.
pub(crate) fn split(path: &Path) -> (&Path, &OsStr) {
    (path.parent().unwrap_or(path), path.file_name().unwrap_or(".".as_ref()))
}

pub(crate) fn file(folder: &Dir, name: &OsStr) -> io::Result<File> {
    let file = beneath::file(folder, name)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is no regular file")) }
}

pub(crate) fn open(from: &Dir, path: &Path) -> io::Result<File> {
    let (parent, name) = split(path);
    file(&folder(from, parent)?, name)
}

pub(crate) fn read(from: &Dir, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    all_of(open(from, path)?, max_bytes)
}

pub(crate) fn all_of(file: File, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(max_bytes) as usize + 1);
    file.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

pub(crate) fn names(folder: &Dir) -> io::Result<Vec<std::ffi::OsString>> {
    folder.entries()?.map(|entry| Ok(entry?.file_name())).collect()
}

pub(crate) fn metadata(folder: &Dir, name: &OsStr) -> io::Result<Option<Metadata>> {
    present(folder.symlink_metadata(name))
}

/// `None` if it is not there, or something else stands where one of its folders should.
pub(crate) fn present<T>(found: io::Result<T>) -> io::Result<Option<T>> {
    match found {
        Err(error) if error.kind() == io::ErrorKind::NotFound || beneath::is_obstacle(&error) => Ok(None),
        found => found.map(Some),
    }
}
