//! Finding PowerShell, and handing it a script.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::POWERSHELL;
use crate::program::find_on;

/// A variable on Windows holds at most 32,767 characters.
const PIECE_BYTES: usize = 16 << 10;

/// What PowerShell is really given. It has no double quote and no line break, so no rule of quoting
/// applies to it.
const STARTER: &str = include_str!("starter.ps1");

/// A script for the host itself to start.
pub(crate) fn direct(script: &str) -> io::Result<Command> {
    let mut command = Command::new(find_powershell(&std::env::var_os("PATH").unwrap_or_default())?);
    give(&mut command, script);
    Ok(command)
}

pub(crate) fn script_in(words: &[String]) -> Option<&str> {
    words.split_last().filter(|(_, start)| **start == POWERSHELL).map(|(script, _)| script.as_str())
}

/// PowerShell 7 if it is on this `PATH`, and otherwise the one that comes with Windows.
pub fn find_powershell(path: &OsStr) -> io::Result<PathBuf> {
    let built_in = || {
        let folder = Path::new(&std::env::var_os("SYSTEMROOT")?).join(r"System32\WindowsPowerShell\v1.0");
        Some(folder.join("powershell.exe")).filter(|program| program.is_file())
    };
    // Never a batch file, whose arguments cmd would read again.
    let named = |name: &str| find_on(path, &[name, std::env::consts::EXE_SUFFIX].concat());
    named("pwsh").or_else(built_in).or_else(|| named("powershell")).ok_or_else(|| {
        io::Error::new(io::ErrorKind::NotFound, "neither pwsh nor powershell is on PATH; install PowerShell")
    })
}

/// The script travels in variables. A command line would be too short for it, a file would be subject to
/// the execution policy, and `-EncodedCommand` makes errors come out as XML.
pub(crate) fn give(command: &mut Command, mut script: &str) {
    let lines = STARTER.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    // By Windows's default, not even `npm` would run, as it is `npm.ps1`. Group Policy overrides this.
    command.args(["-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "RemoteSigned"]);
    command.arg("-Command").arg(Vec::from_iter(lines).join(" "));
    let mut pieces = 0;
    while !script.is_empty() {
        let (piece, rest) = script.split_at(script.floor_char_boundary(PIECE_BYTES));
        command.env(format!("PALISADE_SCRIPT_{pieces}"), piece);
        (script, pieces) = (rest, pieces + 1);
    }
    command.env("PALISADE_SCRIPT_PIECES", pieces.to_string());
}
