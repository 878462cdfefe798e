//! A program with what it needs around it on Windows.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::Command;

use crate::program;
use crate::shell::powershell;

/// The host's variables without which programs on Windows cannot find the system or open a socket.
const NEEDED: [&str; 7] = ["COMSPEC", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "WINDIR"];

/// A program's console is hidden, so nobody can page, edit or type a password there.
const USUAL: [(&str, &str); 7] = [
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // Or cmd would prefer the workspace's `git.bat` to git.
    ("NODEFAULTCURRENTDIRECTORYINEXEPATH", "1"),
    ("NO_COLOR", "1"),
    ("POWERSHELL_UPDATECHECK", "Off"),
    ("PYTHONIOENCODING", "utf-8"),
    ("PYTHONUNBUFFERED", "1"),
];

/// The command for these words, in a folder and with these variables. A name is looked for on their
/// `PATH`. The words for a PowerShell script become whichever PowerShell is there.
pub fn command(words: &[String], folder: &Path, variables: &[(String, OsString)]) -> io::Result<Command> {
    let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let path = variables.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let path = path.map_or(OsStr::new(""), |(_, path)| path);
    let script = powershell::script_in(words);
    let program = match script {
        Some(_) => Some(powershell::find_powershell(path)?),
        None if name.contains(std::path::is_separator) => program::at(folder.join(name)),
        None => program::find_on(path, name),
    };
    let missing =
        || io::Error::new(io::ErrorKind::NotFound, "there is no such program, or it is not on PATH");
    let mut command = Command::new(program.ok_or_else(missing)?);
    let needed = NEEDED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.current_dir(folder).env_clear().envs(needed).envs(variables.iter().cloned()).envs(USUAL);
    if let Some(script) = script {
        powershell::give(&mut command, script);
    } else {
        command.args(arguments);
    }
    Ok(command)
}
