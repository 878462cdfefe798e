//! This machine's name, its usual folders, and what can be done in them.

use std::path::{Path, PathBuf};

/// The temp folder for commands. The user's own on macOS leaves no room for a socket's name, of at most 104 bytes.
pub fn short_temp() -> PathBuf {
    if cfg!(target_os = "macos") { "/private/tmp".into() } else { std::env::temp_dir() }
}

/// Where desktop programs keep their settings. `None` if there is no home folder.
pub fn app_settings() -> Option<PathBuf> {
    let (variable, usual) = match std::env::consts::OS {
        "macos" => (None, "Library/Application Support"),
        "windows" => (Some("APPDATA"), r"AppData\Roaming"),
        _ => (Some("XDG_CONFIG_HOME"), ".config"),
    };
    let set = variable.and_then(|name| std::env::var(name).ok()).filter(|set| !set.trim().is_empty());
    set.map(|set| set.trim().into()).or_else(|| Some(std::env::home_dir()?.join(usual)))
}

/// Whether its file system runs no program. Only Linux machines are set up so.
#[cfg(target_os = "linux")]
pub fn is_noexec(folder: &Path) -> bool {
    rustix::fs::statvfs(folder)
        .is_ok_and(|found| found.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC))
}

/// Whether its file system runs no program. Only Linux machines are set up so.
#[cfg(not(target_os = "linux"))]
pub fn is_noexec(_: &Path) -> bool {
    false
}

/// Whether this user can make things in a folder.
#[cfg(unix)]
pub fn is_writable(folder: &Path) -> bool {
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Whether this user can make things in a folder.
#[cfg(windows)]
pub fn is_writable(folder: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;

    use windows_sys::Win32::Storage::FileSystem::{FILE_ADD_SUBDIRECTORY, FILE_FLAG_BACKUP_SEMANTICS};
    let mut options = std::fs::File::options();
    options.access_mode(FILE_ADD_SUBDIRECTORY).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder).is_ok()
}

/// Waits until a file, or the names in a folder, are on the disk. NTFS logs names by itself, and syncs no folder.
pub fn sync(path: &Path) -> std::io::Result<()> {
    if cfg!(windows) && path.is_dir() {
        return Ok(());
    }
    std::fs::File::options().read(true).write(cfg!(windows)).open(path)?.sync_all()
}

/// A name in the temp folder that differs between users. On Windows each has a temp folder of their own.
pub fn own_temp(name: &str) -> PathBuf {
    #[cfg(unix)]
    let name = format!("{name}-of-{}", rustix::process::geteuid().as_raw());
    std::env::temp_dir().join(name)
}

/// The file that the standard output goes to, if it is one.
pub fn output_file() -> Option<PathBuf> {
    #[cfg(unix)]
    let output = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let output = std::os::windows::io::AsHandle::as_handle(&std::io::stdout()).try_clone_to_owned();
    let file =
        output.map(std::fs::File::from).ok().filter(|file| file.metadata().is_ok_and(|it| it.is_file()))?;
    crate::path::real(&file).ok()
}

/// This machine's name.
#[cfg(unix)]
#[allow(unsafe_code, reason = "std does not have it")]
pub fn machine_name() -> Option<String> {
    let mut name = [0_u8; 256];
    // SAFETY: it writes no more than that length.
    (unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) } == 0).then_some(())?;
    Some(std::ffi::CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy().into_owned())
}

/// This machine's name.
#[cfg(windows)]
pub fn machine_name() -> Option<String> {
    std::env::var("COMPUTERNAME").ok()
}
