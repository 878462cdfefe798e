//! Reading a pipe that may stay open, and a named pipe that keeps what is in it.

use std::fs::File;
use std::io::{self, Read};
#[cfg(unix)]
use std::os::fd::AsFd as Handle;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Handle;
use std::path::Path;
use std::time::Duration;

/// `None` if nothing comes in time, and 0 at its end.
pub fn read_within(
    pipe: &mut (impl Read + Handle),
    buffer: &mut [u8],
    time: Duration,
) -> io::Result<Option<usize>> {
    is_ready(&*pipe, time)?.then(|| pipe.read(buffer)).transpose()
}

#[cfg(target_os = "linux")]
pub(crate) fn is_ready(source: impl Handle, time: Duration) -> io::Result<bool> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let time = Timespec::try_from(time).map_err(io::Error::other)?;
    Ok(rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&source, PollFlags::IN)], Some(&time)))? > 0)
}

/// There, `poll` does not take devices such as a terminal.
#[cfg(target_os = "macos")]
#[allow(unsafe_code, reason = "`select` takes descriptors by their numbers")]
pub(crate) fn is_ready(source: impl Handle, time: Duration) -> io::Result<bool> {
    use rustix::event::{FdSetElement, Timespec, fd_set_insert, fd_set_num_elements, select};
    let number = std::os::fd::AsRawFd::as_raw_fd(&source.as_fd());
    let time = Timespec::try_from(time).map_err(io::Error::other)?;
    let wait = || {
        let mut set = vec![FdSetElement::default(); fd_set_num_elements(1, number + 1)];
        fd_set_insert(&mut set, number);
        // SAFETY: `source` keeps the one descriptor open.
        unsafe { select(number + 1, Some(&mut set), None, None, Some(&time)) }
    };
    Ok(rustix::io::retry_on_intr(wait)? > 0)
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "std cannot look into a pipe")]
pub(crate) fn is_ready(source: impl Handle, time: Duration) -> io::Result<bool> {
    use std::ptr::null_mut;
    let handle = std::os::windows::io::AsRawHandle::as_raw_handle(&source.as_handle());
    until(time, || {
        let mut waiting = 0;
        // SAFETY: `source` keeps the handle open, and only the count is asked for.
        let peeked = unsafe {
            windows_sys::Win32::System::Pipes::PeekNamedPipe(
                handle,
                null_mut(),
                0,
                null_mut(),
                &mut waiting,
                null_mut(),
            )
        };
        // It fails at a pipe's end, and on a file. To read either does not wait.
        Ok(peeked == 0 || waiting > 0)
    })
}

/// Asks again and again, for what Windows has no way to wait on.
#[cfg(windows)]
pub(crate) fn until(time: Duration, mut has_come: impl FnMut() -> io::Result<bool>) -> io::Result<bool> {
    let start = std::time::Instant::now();
    while !has_come()? {
        match time.saturating_sub(start.elapsed()) {
            Duration::ZERO => return Ok(false),
            left => std::thread::sleep(left.min(Duration::from_millis(10))),
        }
    }
    Ok(true)
}

/// Opens both ends of a private named pipe, and makes it if need be. It keeps what is written for as long as
/// anybody has it open, and neither end ever waits.
#[cfg(unix)]
pub fn named(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::FileTypeExt;

    use rustix::fs::{Mode, OFlags};
    make_named(path).or_else(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Ok(()),
        _ => Err(error),
    })?;
    let pipe =
        File::from(rustix::fs::open(path, OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?);
    // A copy of its folder can have a plain file in its place, where what is written would last.
    if pipe.metadata()?.file_type().is_fifo() { Ok(pipe) } else { Err(io::Error::other("it is no pipe")) }
}

/// Always fails. What one process writes to a named pipe there, no later one can read.
#[cfg(windows)]
pub fn named(_: &Path) -> io::Result<File> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "Windows has no pipe that outlasts its writer"))
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "rustix has no way to make one on macOS")]
fn make_named(path: &Path) -> io::Result<()> {
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: the name ends with a NUL.
    if unsafe { libc::mkfifo(path.as_ptr(), 0o600) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Lets a pipe hold so many bytes.
#[cfg(target_os = "linux")]
pub fn enlarge(pipe: &File, bytes: usize) -> io::Result<()> {
    Ok(rustix::pipe::fcntl_setpipe_size(pipe, bytes).map(drop)?)
}

/// Always fails, as only Linux can.
#[cfg(not(target_os = "linux"))]
pub fn enlarge(_: &File, _bytes: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Moves the standard input to where no program that this one starts gets it, and leaves an empty one.
#[cfg(unix)]
pub fn take_input() -> io::Result<File> {
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(input.into())
}

/// Moves the standard input to where no program that this one starts gets it, and leaves an empty one.
#[cfg(windows)]
#[allow(unsafe_code, reason = "std cannot replace a standard handle")]
pub fn take_input() -> io::Result<File> {
    use std::os::windows::io::IntoRawHandle;

    use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, SetStdHandle};
    let (input, empty) = (io::stdin().as_handle().try_clone_to_owned()?, File::open("NUL")?);
    crate::child::keep_streams();
    // SAFETY: the new handle is never closed.
    crate::win32::check(unsafe { SetStdHandle(STD_INPUT_HANDLE, empty.into_raw_handle()) })?;
    Ok(input.into())
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_silent_pipe_is_told_from_one_that_has_ended() {
        let ((mut reader, mut writer), mut buffer) = (io::pipe().unwrap(), [0; 8]);
        let mut read = |seconds| read_within(&mut reader, &mut buffer, Duration::from_secs(seconds)).unwrap();
        assert_eq!(read(0), None);
        writer.write_all(b"abc").unwrap();
        drop(writer);
        assert_eq!([read(60), read(60)], [Some(3), Some(0)]);
    }

    #[test]
    fn a_named_pipe_outlasts_its_writer_and_a_file_does_not_pass_for_one() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut buffer) = (folder.path().join("pipe"), [0; 3]);
        let mut writer = named(&path).unwrap();
        writer.write_all(b"key").unwrap();
        let mut reader = named(&path).unwrap();
        drop(writer);
        reader.read_exact(&mut buffer).unwrap();
        assert_eq!(&buffer, b"key");

        File::create(folder.path().join("file")).unwrap();
        assert_eq!(named(&folder.path().join("file")).unwrap_err().to_string(), "it is no pipe");
    }
}
