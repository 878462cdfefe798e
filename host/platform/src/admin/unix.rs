//! Root's files, and the user's groups.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use super::Account;

/// Where the admin policy is.
pub const POLICY: &str = "/etc/palisade/policy.toml";
/// Who must own it, in a message.
pub const ADMINISTRATOR: &str = "root";

/// Whether the administrator owns a file or a folder, and nobody else can write it.
pub fn is_theirs_alone(path: &Path) -> io::Result<bool> {
    path.metadata().map(|found| found.uid() == 0 && found.mode() & 0o022 == 0)
}

/// The system's own program knows directory accounts, and no variable of the user's reaches it.
fn id(flags: &str) -> io::Result<String> {
    let output = Command::new("/usr/bin/id").arg(flags).env_clear().output();
    let output =
        output.map_err(|error| io::Error::new(error.kind(), format!("cannot run /usr/bin/id: {error}")))?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Who is running this.
#[cfg(target_os = "linux")]
pub fn account() -> io::Result<Account> {
    let groups = id("-Gnz")?.split_terminator('\0').map(str::to_owned).collect();
    Ok(Account { name: id("-unz")?.replace('\0', ""), groups })
}

/// Who is running this. There, `id` puts spaces between names that can hold spaces, so it is asked for numbers.
#[cfg(target_os = "macos")]
#[allow(unsafe_code, reason = "std cannot name a group")]
pub fn account() -> io::Result<Account> {
    let name = |number: &str| {
        // SAFETY: on macOS the record is null or this thread's own, with a name, until its next such call.
        let name =
            unsafe { std::ffi::CStr::from_ptr(libc::getgrgid(number.parse().ok()?).as_ref()?.gr_name) };
        Some(name.to_string_lossy().into_owned())
    };
    let groups = id("-G")?.split_whitespace().filter_map(name).collect();
    Ok(Account { name: id("-un")?.trim_end().to_owned(), groups })
}
