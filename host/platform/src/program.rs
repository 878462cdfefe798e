//! The programs that run as the user: Palisade itself, their shell, their editor, and tools by name.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::fs::{MetadataExt, Stat};

/// For a user who has set neither `VISUAL` nor `EDITOR`.
pub const USUAL_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };
/// The folder in which a virtualenv has its programs.
pub const VIRTUALENV_PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
/// What stands between the folders in `PATH`.
pub const PATH_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// The endings of the files that Windows can start. The others that `PATHEXT` lists, such as `.JS`, only
/// its own shells can.
const ENDINGS: [&str; 4] = ["com", "exe", "bat", "cmd"];

/// This program, to start it again. On Linux it stays this very build, even after an upgrade has replaced the file.
pub fn own() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// The files that a program's path can stand for, in the order that they are tried.
fn spellings(program: PathBuf) -> Vec<PathBuf> {
    match cfg!(windows) {
        true => with_endings(program, &std::env::var("PATHEXT").unwrap_or(".COM;.EXE;.BAT;.CMD".to_owned())),
        false => vec![program],
    }
}

/// npm puts a script for `sh` under the bare name, so that counts only if it has such an ending already.
fn with_endings(program: PathBuf, endings: &str) -> Vec<PathBuf> {
    let can_start = |ending: &String| ENDINGS.contains(&ending.as_str());
    let plain = |ending: &str| ending.trim().trim_start_matches('.').to_ascii_lowercase();
    if program.extension().is_some_and(|own| can_start(&plain(&own.to_string_lossy()))) {
        return vec![program];
    }
    endings
        .split(';')
        .map(plain)
        .filter(can_start)
        .map(|ending| program.with_added_extension(ending))
        .collect()
}

/// The file that a program's path stands for, if there is one that can be run.
pub fn at(program: PathBuf) -> Option<PathBuf> {
    // On Windows its ending has said so.
    let runs = |path: &Path| cfg!(windows) || path.status().is_ok_and(|found| found.mode() & 0o111 != 0);
    spellings(program).into_iter().find(|path| path.is_file() && runs(path))
}

/// The program with this name on a `PATH`. It is never one in the current folder.
pub(crate) fn find_on(path: &OsStr, name: &str) -> Option<PathBuf> {
    std::env::split_paths(path).filter(|folder| folder.is_absolute()).find_map(|folder| at(folder.join(name)))
}

/// What to start for a program's name, given this `PATH`. By itself, Windows would find only an `.exe`.
pub fn resolve(program: &str, path: Option<&OsStr>) -> OsString {
    let find = || match Path::new(program).components().count() {
        1 => find_on(path?, program),
        _ => at(program.into()).filter(|found| found.is_absolute()),
    };
    cfg!(windows).then(find).flatten().map_or(program.into(), PathBuf::into_os_string)
}

/// Runs a program by its name, with this process's `PATH`.
pub fn command(program: &str) -> Command {
    Command::new(resolve(program, std::env::var_os("PATH").as_deref()))
}

/// A command line, ready to be split into words by a POSIX shell's rules. On Windows a backslash is part of a path.
pub fn splittable(line: &str) -> Cow<'_, str> {
    if cfg!(windows) { keeping_backslashes(line).into() } else { line.into() }
}

fn keeping_backslashes(line: &str) -> String {
    let (mut kept, mut quote) = (String::new(), None);
    for character in line.chars() {
        match character {
            '\\' if quote != Some('\'') => kept.push('\\'),
            '\'' | '"' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
        kept.push(character);
    }
    kept
}

/// The words that run a script in this system's shell, with arguments that are never read as a part of it.
/// It has them as `"$@"`, and the first as `$1`. `name` is what bash's errors call it.
pub fn script_with(script: &str, name: &str, arguments: &[String]) -> Vec<String> {
    match arguments {
        [] => crate::shell::command(script),
        _ if cfg!(windows) => crate::shell::command(for_powershell(script, arguments)),
        _ => [&crate::shell::command(script)[..], &[name.to_owned()], arguments].concat(),
    }
}

fn for_powershell(script: &str, arguments: &[String]) -> String {
    // It takes curly quotes for straight ones too.
    let escaped = |c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 });
    let quoted =
        arguments.iter().map(|word| format!("'{}'", String::from_iter(word.chars().flat_map(escaped))));
    let script = script.replace("\"$@\"", "@given");
    format!("$given = @({}); $1 = $given[0]; {script}", Vec::from_iter(quoted).join(", "))
}

/// Runs a line in the user's own shell: `$SHELL`, or PowerShell on Windows.
pub fn in_users_shell(line: &str) -> io::Result<Command> {
    if cfg!(windows) {
        return crate::shell::powershell::direct(line);
    }
    let named = std::env::var("SHELL").unwrap_or_default();
    let mut command = Command::new(Some(named.trim()).filter(|name| !name.is_empty()).unwrap_or("/bin/sh"));
    command.args(["-c", line]);
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gets_the_endings_that_windows_can_start() {
        let spelled = |name: &str| with_endings(name.into(), ".EXE; .JS;.Cmd;");
        assert_eq!(spelled("npm"), ["npm.exe", "npm.cmd"].map(PathBuf::from));
        assert_eq!(spelled("python3.12"), ["python3.12.exe", "python3.12.cmd"].map(PathBuf::from));
        assert_eq!(spelled("build.BAT"), [PathBuf::from("build.BAT")]);
    }

    #[test]
    fn no_quote_in_an_argument_ends_it_in_powershell() {
        let script = for_powershell(r#"tidy "$@""#, &["./a'; b".to_owned(), "./c’$d".to_owned()]);
        assert_eq!(script, "$given = @('./a''; b', './c’’$d'); $1 = $given[0]; tidy @given");
    }

    #[test]
    fn backslashes_are_doubled_but_in_single_quotes() {
        assert_eq!(keeping_backslashes(r#"C:\a "D:\it's\" 'E:\c' \d"#), r#"C:\\a "D:\\it's\\" 'E:\c' \\d"#);
    }
}
