//! Points the model to what can do what a command could not, and to a success that is none.

/// What git says when it lacks a login or a way to the remote.
const NO_REMOTE: [&str; 4] = [
    "terminal prompts disabled",
    "Could not read from remote repository",
    "fatal: unable to access 'http",
    "fatal: Authentication failed",
];
const NO_KEY: &str = "fatal: failed to write commit object";
const NO_PACKAGE: [&str; 2] = ["No module named ", "pytest: command not found"];
/// How unittest, pytest and Node's two reporters start the line that says so.
const NO_TESTS: [&str; 4] = ["Ran 0 tests in ", "no tests ran in ", "# tests 0", "ℹ tests 0"];
const FILTERS: [&str; 4] = ["tail", "head", "tee", "grep"];
const FAILURES: [&str; 5] = ["FAIL", " failed in ", " failed, ", "error[E", "Traceback ("];

/// A line to add to a command's output, or nothing.
pub(crate) fn after(command: &str, output: &str, has_succeeded: bool) -> &'static str {
    let runs = |verb| command.contains("git ") && command.contains(verb);
    let says = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    if [" push", " fetch", " pull"].into_iter().any(runs) && says(&NO_REMOTE) {
        "[Commands have no git login. The tools git.push, git.fetch and git.pull can use the user's.]\n"
    } else if runs(" ") && output.contains(NO_KEY) {
        "[Commands have no signing key. The tools git.commit and git.pull can use the user's.]\n"
    } else if !has_succeeded && says(&NO_PACKAGE) && !command.contains("venv") && !command.contains("uv ") {
        "[No virtual environment is activated for you. If the project has one, run its Python, as in .venv/bin/python.]\n"
    } else if command.contains("test") && output.lines().any(tells_of_no_tests) {
        "[No test ran, so this shows nothing. Check which tests the command names.]\n"
    } else if has_succeeded && command.contains("test") && ends_in_filter(command) && says(&FAILURES) {
        "[The status is that of the pipe's last command, not of the tests. `set -o pipefail` changes that.]\n"
    } else {
        ""
    }
}

fn tells_of_no_tests(line: &str) -> bool {
    NO_TESTS.iter().any(|sign| line.trim_start_matches(['=', ' ']).starts_with(sign))
}

fn ends_in_filter(command: &str) -> bool {
    let last = command.rsplit_once('|').and_then(|(_, last)| last.split_whitespace().next());
    last.is_some_and(|program| FILTERS.contains(&program)) && !command.contains("pipefail")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_that_misleads_is_explained_and_a_plain_one_is_left_alone() {
        let missing = "ModuleNotFoundError: No module named 'yaml'\n";
        for (command, output, has_succeeded, start) in [
            ("python3 x.py", missing, false, "[No virtual"),
            (".venv/bin/python x.py", missing, false, ""),
            ("cat log", missing, true, ""),
            ("python3 -m unittest a.py", "\n---\nRan 0 tests in 0.000s\n\nOK\n", true, "[No test ran"),
            ("pytest a.py", "==== no tests ran in 0.01s ====\n", false, "[No test ran"),
            ("node --test", "# tests 0\n", true, "[No test ran"),
            ("python3 -m unittest", "Ran 10 tests in 0.000s\n\nOK\n", true, ""),
            ("pytest 2>&1 | tail -3", "1 failed in 0.1s\n", true, "[The status"),
            ("set -o pipefail; pytest | tail", "1 failed in 0.1s\n", true, ""),
            ("pytest | tail", "3 passed in 0.1s\n", true, ""),
            ("cargo test | tail", "test result: ok. 3 passed; 0 failed\n", true, ""),
            ("cargo test | tail", "test result: FAILED. 3 passed; 1 failed\n", true, "[The status"),
        ] {
            let said = after(command, output, has_succeeded);
            assert!(said.starts_with(start) && said.is_empty() == start.is_empty(), "{command}: {said}");
        }
    }
}
