//! Tells a command that the sandbox stopped from one that failed by itself.
//!
//! The kernel tells only the command, so this reads its error messages, and checks any path that
//! they name against the sandbox's real rules.

use std::fmt;

use palisade_sdk::process::Access;

/// Each with whether only a write gets it.
const REFUSALS: [(&str, bool); 3] =
    [("permission denied", false), ("read-only file system", true), ("device or resource busy", true)];
const ABSENCES: [&str; 2] = ["no such file or directory", "directory nonexistent"];
const WRITING: [&str; 5] = ["create", "mkdir", "remove", "touch", "write"];
/// bash puts this between the path in a script's `#!` line and the error.
const INTERPRETER: &str = ": bad interpreter";

#[derive(Debug, PartialEq)]
pub(crate) struct Blocked<'a> {
    pub(crate) path: &'a str,
    /// As far as the message tells.
    pub(crate) writing: bool,
    readable: bool,
}

impl fmt::Display for Blocked<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}", self.path, if self.readable { "read-only" } else { "closed" })
    }
}

/// The path that the sandbox refused, if a command's output shows that it did.
pub(crate) fn find(
    output: &str,
    access: impl Fn(&str) -> Access,
    conceals: impl Fn(&str) -> bool,
) -> Option<Blocked<'_>> {
    let lower = output.to_ascii_lowercase();
    let mut signs =
        REFUSALS.into_iter().chain(ABSENCES.map(|sign| (sign, false))).flat_map(|(sign, writing)| {
            lower.rmatch_indices(sign).take(20).map(move |(at, _)| (at..at + sign.len(), writing))
        });
    signs.find_map(|(place, writing)| {
        let line = lower[..place.start].rsplit('\n').next()?;
        let absent = ABSENCES.contains(&&lower[place.clone()]);
        let path = refused_path(output, place).filter(|path| !absent || conceals(path))?;
        let readable = Some(access(path)).filter(|&access| access != Access::Write)? == Access::Read;
        if line.contains(INTERPRETER) {
            return (!readable).then_some(Blocked { path, readable, writing: false });
        }
        Some(Blocked {
            path,
            readable,
            writing: writing || readable || WRITING.iter().any(|verb| line.contains(verb)),
        })
    })
}

/// The path that the message at this place is about.
fn refused_path(output: &str, place: std::ops::Range<usize>) -> Option<&str> {
    const QUOTES: [char; 5] = ['\'', '"', '`', '‘', '’'];
    // Python and Node quote it afterwards.
    let after = output[place.end..].lines().next().unwrap_or("");
    if let Some(quoted) = after.split(QUOTES).nth(1) {
        return Some(quoted);
    }
    // Everything else names it just before; Cargo puts "Caused by:" between.
    let before =
        output[..place.start].trim_end().trim_end_matches("Caused by:").trim_end().trim_end_matches(':');
    let before = before.trim_end_matches(INTERPRETER);
    match before.strip_suffix(QUOTES) {
        Some(quoted) => quoted.rsplit(QUOTES).next(),
        None => before.rsplit(char::is_whitespace).next(),
    }
    .filter(|path| !path.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained(output: &str) -> Option<String> {
        find(output, |path| if path.starts_with("/etc") { Access::Read } else { Access::Write }, |_| false)
            .map(|blocked| blocked.to_string())
    }

    #[test]
    fn the_refused_path_is_found_as_common_programs_print_it() {
        for output in [
            "/usr/bin/bash: line 1: /etc/x: Permission denied\n",
            "touch: cannot touch '/etc/x': Permission denied\n",
            "mkdir: cannot create directory ‘/etc/x’: Permission denied\n",
            "PermissionError: [Errno 13] Permission denied: '/etc/x'\n",
            "Error: EACCES: permission denied, open '/etc/x'\n",
            "open /etc/x: permission denied\n",
            "OSError: [Errno 30] Read-only file system: '/etc/x'\n",
            "error: failed to create directory `/etc/x`\n\nCaused by:\n  Permission denied (os error 13)\n",
        ] {
            let expected = "/etc/x is read-only";
            assert_eq!(explained(output).as_deref(), Some(expected), "{output}");
        }
    }

    #[test]
    fn a_scripts_interpreter_is_blamed_only_if_it_is_closed_and_is_never_a_write() {
        let output = "bash: ./create: /own/sh: bad interpreter: Permission denied\n";
        let found = [Access::None, Access::Read].map(|access| find(output, |_| access, |_| false));
        assert_eq!(found, [Some(Blocked { path: "/own/sh", writing: false, readable: false }), None]);
    }

    #[test]
    fn an_ordinary_failure_is_not_blamed_on_the_sandbox() {
        assert_eq!(explained("/etc/bash: line 1: ./run.sh: Permission denied\n"), None);
        assert_eq!(explained("Permission denied"), None);
        assert_eq!(explained("cat: /etc/x: No such file or directory"), None);
        assert_eq!(explained("test failed\n"), None);
    }
}
