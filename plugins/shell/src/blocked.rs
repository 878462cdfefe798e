//! Tells a command that the sandbox stopped from one that failed by itself.
//!
//! The kernel tells only the command, so this reads its error messages, and checks any path that
//! they name against the sandbox's real rules.

use palisade_sdk::process::Access;

const NO_NETWORK: [&str; 7] = [
    "network is unreachable",
    "enetunreach",
    "could not resolve host",
    "failure in name resolution",
    "eai_again",
    "couldn't connect to server",
    "could not connect to server",
];
const REFUSED: &str = "permission denied";

/// What the sandbox blocked, if a command's output shows that it did.
pub(crate) fn explain(output: &str, access: impl Fn(&str) -> Access) -> Option<String> {
    let lower = output.to_ascii_lowercase();
    let mut paths = lower.rmatch_indices(REFUSED).take(20).filter_map(|(at, _)| refused_path(output, at));
    let by_path = paths.find_map(|path| match access(path) {
        Access::None => Some(format!(
            "Blocked by the sandbox: {path} is outside it. Work in the workspace or $TMPDIR, or ask the user."
        )),
        Access::Read => Some(format!("Blocked by the sandbox: {path} is read-only in it.")),
        Access::Write => None,
    });
    by_path.or_else(|| {
        let offline = NO_NETWORK.iter().any(|sign| lower.contains(sign));
        offline.then(|| "Blocked by the sandbox: commands have no network, not even localhost.".to_owned())
    })
}

/// The path that the "permission denied" at this offset is about.
fn refused_path(output: &str, at: usize) -> Option<&str> {
    const QUOTES: [char; 5] = ['\'', '"', '`', '‘', '’'];
    // Python and Node quote it afterwards.
    let after = output[at + REFUSED.len()..].lines().next().unwrap_or("");
    if let Some(quoted) = after.split(QUOTES).nth(1) {
        return Some(quoted);
    }
    // Everything else names it just before; Cargo puts "Caused by:" between.
    let before = output[..at].trim_end().trim_end_matches("Caused by:").trim_end().trim_end_matches(':');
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
        explain(output, |path| if path.starts_with("/etc") { Access::Read } else { Access::Write })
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
            "error: failed to create directory `/etc/x`\n\nCaused by:\n  Permission denied (os error 13)\n",
        ] {
            let expected = "Blocked by the sandbox: /etc/x is read-only in it.";
            assert_eq!(explained(output).as_deref(), Some(expected), "{output}");
        }
    }

    #[test]
    fn an_ordinary_failure_is_not_blamed_on_the_sandbox() {
        assert_eq!(explained("/etc/bash: line 1: ./run.sh: Permission denied\n"), None);
        assert_eq!(explained("Permission denied"), None);
        assert_eq!(explained("test failed\n"), None);
    }
}
