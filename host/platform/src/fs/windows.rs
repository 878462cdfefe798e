//! Files on Windows.

#![allow(unsafe_code, reason = "calls that the standard library lacks; each block says why it is safe")]

use std::fs::{DirBuilder, File, Metadata, OpenOptions, TryLockError};
use std::io;
use std::os::windows::fs::{FileExt as _, MetadataExt as _, OpenOptionsExt as _};
use std::os::windows::io::{AsHandle, AsRawHandle, HandleOrInvalid, OwnedHandle};
use std::path::Path;

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_CANT_RESOLVE_FILENAME, ERROR_LOCK_VIOLATION,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetKernelObjectSecurity, SetKernelObjectSecurity,
};
use windows_sys::Win32::Storage::FileSystem as system;
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::Stat;

/// Windows counts in tenths of a microsecond, from 1601.
const TICKS_A_SECOND: i64 = 10_000_000;
const TICKS_TO_1970: i64 = 11_644_473_600 * TICKS_A_SECOND;
/// An access list has at most 64 KiB. This is in words, for their alignment.
const DESCRIPTOR_WORDS: usize = (65 << 10) / 4;
/// The owner and the group of every file. It is not root's number, so that no check for root passes.
const NOBODY: u32 = u32::MAX;

/// What is known of a file, its identity included.
#[derive(Clone, Debug)]
pub struct Status {
    metadata: Metadata,
    volume: u32,
    index: u64,
    links: u32,
    changed: i64,
}

impl std::ops::Deref for Status {
    type Target = Metadata;

    fn deref(&self) -> &Metadata {
        &self.metadata
    }
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl Stat for File {
    fn status(&self) -> io::Result<Status> {
        let (metadata, handle) = (self.metadata()?, self.as_raw_handle());
        let (mut found, mut times) =
            (system::BY_HANDLE_FILE_INFORMATION::default(), system::FILE_BASIC_INFO::default());
        // SAFETY: the handle is open, and each call gets the structure that it fills.
        unsafe {
            succeeded(system::GetFileInformationByHandle(handle, &mut found))?;
            let size = size_of_val(&times) as u32;
            succeeded(system::GetFileInformationByHandleEx(
                handle,
                system::FileBasicInfo,
                (&raw mut times).cast(),
                size,
            ))?;
        }
        Ok(Status {
            metadata,
            volume: found.dwVolumeSerialNumber,
            index: u64::from(found.nFileIndexHigh) << 32 | u64::from(found.nFileIndexLow),
            links: found.nNumberOfLinks,
            // FAT keeps no time of change.
            changed: if times.ChangeTime == 0 { times.LastWriteTime } else { times.ChangeTime },
        })
    }
}

/// Opens a file or folder only to ask about it, which no other program's use of it prevents.
fn status_with(path: &Path, flags: u32) -> io::Result<Status> {
    let flags = flags | system::FILE_FLAG_BACKUP_SEMANTICS;
    File::options().access_mode(system::FILE_READ_ATTRIBUTES).custom_flags(flags).open(path)?.status()
}

impl Stat for Path {
    fn status(&self) -> io::Result<Status> {
        status_with(self, 0)
    }
}

/// Of a symlink or junction itself, if that is what is there.
pub fn link_status(path: &Path) -> io::Result<Status> {
    status_with(path, system::FILE_FLAG_OPEN_REPARSE_POINT)
}

/// What Unix says of a file.
#[allow(missing_docs, reason = "the names are those of `stat`")]
pub trait MetadataExt {
    fn dev(&self) -> u64;
    fn ino(&self) -> u64;
    fn nlink(&self) -> u64;
    fn mode(&self) -> u32;
    fn size(&self) -> u64;
    /// When its content and when anything of it last changed, in the system's own ticks.
    fn ticks(&self) -> [i64; 2];

    fn uid(&self) -> u32 {
        NOBODY
    }

    fn gid(&self) -> u32 {
        NOBODY
    }

    fn mtime(&self) -> i64 {
        since_1970(self.ticks()[0]).0
    }

    fn mtime_nsec(&self) -> i64 {
        since_1970(self.ticks()[0]).1
    }

    fn ctime(&self) -> i64 {
        since_1970(self.ticks()[1]).0
    }

    fn ctime_nsec(&self) -> i64 {
        since_1970(self.ticks()[1]).1
    }
}

/// Seconds and nanoseconds.
fn since_1970(ticks: i64) -> (i64, i64) {
    let ticks = ticks.saturating_sub(TICKS_TO_1970);
    (ticks.div_euclid(TICKS_A_SECOND), ticks.rem_euclid(TICKS_A_SECOND) * 100)
}

/// On a folder, the read-only mark means only that it has an icon of its own.
pub(super) fn made_up_mode(is_folder: bool, read_only: bool) -> u32 {
    match (is_folder, read_only) {
        (true, _) => 0o700,
        (false, true) => 0o400,
        (false, false) => 0o600,
    }
}

impl MetadataExt for Status {
    fn dev(&self) -> u64 {
        self.volume.into()
    }

    fn ino(&self) -> u64 {
        self.index
    }

    fn nlink(&self) -> u64 {
        self.links.into()
    }

    fn mode(&self) -> u32 {
        made_up_mode(self.is_dir(), self.permissions().readonly())
    }

    fn size(&self) -> u64 {
        self.len()
    }

    fn ticks(&self) -> [i64; 2] {
        [self.last_write_time().cast_signed(), self.changed]
    }
}

/// A new file takes its folder's access list, whatever mode is asked for.
pub trait OpenOptionsExt {
    /// Changes nothing.
    fn mode(&mut self, _mode: u32) -> &mut Self {
        self
    }
}

impl OpenOptionsExt for OpenOptions {}

/// So does a new folder.
pub trait DirBuilderExt {
    /// Changes nothing.
    fn mode(&mut self, _mode: u32) -> &mut Self {
        self
    }
}

impl DirBuilderExt for DirBuilder {}

/// Reading and writing at a place. Unlike on Unix, these move the file's cursor.
pub trait FileExt {
    /// Fills the buffer.
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
    /// Writes all of it.
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;
}

impl FileExt for File {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let mut done = 0;
        while done < buffer.len() {
            match self.seek_read(&mut buffer[done..], offset.saturating_add(done as u64))? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                read => done += read,
            }
        }
        Ok(())
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            match self.seek_write(&bytes[done..], offset.saturating_add(done as u64))? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                written => done += written,
            }
        }
        Ok(())
    }
}

/// Makes a symlink, which takes Developer Mode or an administrator.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    match link.as_ref().with_file_name(target.as_ref()).is_dir() {
        true => std::os::windows::fs::symlink_dir(target, link),
        false => std::os::windows::fs::symlink_file(target, link),
    }
}

/// Marks a file read-only if its owner may not write it by this mode, and unmarks it otherwise.
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let access = system::FILE_READ_ATTRIBUTES | system::FILE_WRITE_ATTRIBUTES;
    let file =
        File::options().access_mode(access).custom_flags(system::FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
    set_file_mode(&file, mode)
}

/// The same for an open file.
pub fn set_file_mode(file: &impl AsHandle, mode: u32) -> io::Result<()> {
    let file = File::from(file.as_handle().try_clone_to_owned()?);
    let (found, read_only) = (file.metadata()?, mode & 0o200 == 0);
    let mut permissions = found.permissions();
    if found.is_dir() || permissions.readonly() == read_only {
        return Ok(());
    }
    permissions.set_readonly(read_only);
    file.set_permissions(permissions)
}

/// Changes nothing: a file is owned by whoever made it, and its access list says who can use it.
pub fn keep_owner(_file: &impl AsHandle, _user: u32, _group: u32) -> io::Result<()> {
    Ok(())
}

/// Gives a file the read-only mark of the one that it will replace, and if it can its access list.
pub fn copy_metadata(old: &File, status: &Status, new: &impl AsHandle) -> io::Result<()> {
    if let Err(error) = copy_access_list(old, new) {
        tracing::warn!("a replaced file could not keep its access list: {error}");
    }
    set_file_mode(new, status.mode())
}

fn copy_access_list(old: &File, new: &impl AsHandle) -> io::Result<()> {
    let (mut descriptor, mut needed) = (vec![0_u32; DESCRIPTOR_WORDS], 0);
    let (bytes, descriptor) = (size_of_val(&descriptor[..]) as u32, descriptor.as_mut_ptr().cast());
    let shared = system::FILE_SHARE_READ | system::FILE_SHARE_WRITE | system::FILE_SHARE_DELETE;
    // SAFETY: both handles are open, the buffer has the size that is given, and the new handle has no
    // other owner.
    unsafe {
        let part = DACL_SECURITY_INFORMATION;
        succeeded(GetKernelObjectSecurity(old.as_raw_handle(), part, descriptor, bytes, &mut needed))?;
        let reopened = system::ReOpenFile(new.as_handle().as_raw_handle(), system::WRITE_DAC, shared, 0);
        let reopened = OwnedHandle::try_from(HandleOrInvalid::from_raw_handle(reopened))
            .map_err(|_| io::Error::last_os_error())?;
        succeeded(SetKernelObjectSecurity(reopened.as_raw_handle(), part, descriptor))
    }
}

/// Opens a file for reading, unless the path ends in a symlink or a junction.
pub fn open_no_follow(path: &Path) -> io::Result<File> {
    let flags = system::FILE_FLAG_OPEN_REPARSE_POINT | system::FILE_FLAG_BACKUP_SEMANTICS;
    let file = File::options().read(true).custom_flags(flags).open(path)?;
    if file.metadata()?.is_symlink() { Err(too_many_links()) } else { Ok(file) }
}

/// Always so: what keeps other users out is the access list of the profile's folder.
pub fn is_own(_status: &Status) -> bool {
    true
}

/// There is no root here.
pub fn is_root() -> bool {
    false
}

/// A new folder, which is removed when it is dropped. It is as private as its parent.
pub fn private_temp_folder(prefix: &str, parent: &Path) -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(prefix).tempdir_in(parent)
}

/// A lock here keeps others from reading what it covers, so it covers one byte far past any end. The
/// standard library's locks cover that byte too.
fn lock_with(file: &File, flags: u32) -> io::Result<()> {
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous.OffsetHigh = 1 << 30;
    let flags = flags | system::LOCKFILE_EXCLUSIVE_LOCK;
    // SAFETY: the handle is open and synchronous, so the call has done with `place` when it returns.
    succeeded(unsafe { system::LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut place) })
}

/// Takes a file's exclusive lock, without waiting. Others can still read the file.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    lock_with(file, system::LOCKFILE_FAIL_IMMEDIATELY).map_err(|error| {
        match error.raw_os_error() == Some(ERROR_LOCK_VIOLATION.cast_signed()) {
            true => TryLockError::WouldBlock,
            false => TryLockError::Error(error),
        }
    })
}

/// Shortens a file that is open for appending, which that handle may not do.
pub fn truncate(_file: &File, path: &Path, length: u64) -> io::Result<()> {
    File::options().write(true).open(path)?.set_len(length)
}

/// The system's error for a chain of symlinks that does not end.
pub fn too_many_links() -> io::Error {
    io::Error::from_raw_os_error(ERROR_CANT_RESOLVE_FILENAME.cast_signed())
}

/// The system's error for a file that may not be opened.
pub fn access_denied() -> io::Error {
    io::Error::from_raw_os_error(ERROR_ACCESS_DENIED.cast_signed())
}
