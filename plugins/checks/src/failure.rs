//! Says what kind of failure a check's output shows, and which line shows it.

const MAX_LINE_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Syntax,
    Type,
    Test,
    Lint,
    Dependency,
    Permission,
    Network,
    Timeout,
    Resource,
    Runtime,
    Other,
}

/// In lower case, and causes before their effects: a missing module also fails the tests that import it.
/// `^` stands for the start of a line.
const SIGNS: [(Class, &[&str]); 10] = [
    (
        Class::Syntax,
        &[
            "syntaxerror",
            "indentationerror",
            "taberror",
            "syntax error",
            "parse error",
            "^error: expected",
            ": error: expected",
            "unclosed delimiter",
            "closing delimiter",
            "unknown start of token",
            "]: unterminated",
            "error ts1",
            "^error: failed to parse manifest",
        ],
    ),
    (
        Class::Network,
        &[
            "could not resolve host",
            "couldn't resolve host",
            "temporary failure in name resolution",
            "name or service not known",
            "connection refused",
            "network is unreachable",
            "econnrefused",
            "getaddrinfo ",
            "etimedout",
            "connect tunnel failed",
            "certificate verify failed",
            "^error: failed to download",
        ],
    ),
    (
        Class::Dependency,
        &[
            "modulenotfounderror",
            "no module named",
            "cannot find module",
            "cannot find package",
            "command not found",
            "no matching package",
            "no matching distribution",
            "failed to select a version",
            "can't find crate",
            "unlinked crate",
            "undeclared crate",
            "missing crate",
            "no required module provides",
            "eresolve",
            "error while loading shared libraries",
            "^sh: 1: ",
        ],
    ),
    (Class::Permission, &["permission denied", "eacces", "operation not permitted", "read-only file system"]),
    (Class::Resource, &["no space left on device", "out of memory", "^memoryerror", "too many open files"]),
    (
        Class::Type,
        &[
            "^error[e0",
            "error ts",
            "incompatible type",
            "[attr-defined]",
            "[name-defined]",
            ": undefined: ",
            ": cannot use ",
            "cannot find symbol",
            "undeclared (first use",
        ],
    ),
    (
        Class::Lint,
        &[
            "-d warnings",
            "#[deny(",
            "^diff in ",
            "would reformat",
            "code style issues",
            "problem (",
            "problems (",
            "fixable with the",
            "[-werror",
        ],
    ),
    (
        Class::Test,
        &[
            "^test result: failed",
            "^fail:",
            "^failed ",
            "^not ok ",
            "^--- fail",
            "^fail ",
            "^✖ ",
            "assertionerror",
            "assertion failed",
            "assertion `",
            " failing",
            "tests failed",
            "test failed",
        ],
    ),
    (Class::Type, &["typeerror", "nameerror", "attributeerror", "referenceerror", "importerror"]),
    (
        Class::Runtime,
        &["panicked at", "^panic: ", "segmentation fault", "^[killed by signal", "^traceback ("],
    ),
];

impl Class {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Type => "type",
            Self::Test => "test",
            Self::Lint => "lint",
            Self::Dependency => "dependency",
            Self::Permission => "permission",
            Self::Network => "network",
            Self::Timeout => "timeout",
            Self::Resource => "resource",
            Self::Runtime => "runtime",
            Self::Other => "other",
        }
    }

    /// For the model.
    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::Syntax => "Read the place that the first error names, and repair it.",
            Self::Type => {
                "Read the definition of what the first error names, and make its uses agree with it."
            }
            Self::Test => "Fix the code under test. Do not weaken, skip or remove a test.",
            Self::Lint => "Fix what is reported. Do not silence it.",
            Self::Dependency => "Check the name, and then declare or install it as this project does.",
            Self::Permission => "If the sandbox refused it, do not work around that: tell the user.",
            Self::Network => "If the code is not the cause, leave it alone, and tell the user.",
            Self::Timeout => "Look for an endless loop, or for something that waits for input.",
            Self::Resource => "Look for growth without bound. If the machine is the cause, tell the user.",
            Self::Runtime | Self::Other => "Find the cause in the output, and fix it.",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Failure {
    pub(super) class: Class,
    pub(super) line: String,
}

/// Runners name the tests that pass too, and a test's name can hold any word.
fn tells_of_success(line: &str) -> bool {
    [" ok", " passed", " ignored"].iter().any(|end| line.ends_with(end))
        || ["ok ", "✓", "✔", "# subtest", "pass ", "--- pass", "=== run"]
            .iter()
            .any(|it| line.starts_with(it))
}

/// What the command has printed, without the status that the shell adds.
fn printed(output: &str) -> &str {
    output.rsplit_once("[Exit status ").map_or(output, |(printed, _)| printed)
}

/// `outcome` is how the call ended, as an event names it.
pub(super) fn of(outcome: &str, output: &str) -> Failure {
    let lines = Vec::from_iter(output.lines().map(str::trim).map(|line| (line, line.to_lowercase())));
    let last =
        |text: &str| text.lines().rfind(|line| !line.trim().is_empty()).map(|line| line.trim().to_owned());
    let shown = |(class, signs): &(Class, &[&str])| {
        let has = |line: &str, sign: &str| {
            sign.strip_prefix('^').map_or(line.contains(sign), |it| line.starts_with(it))
        };
        let tells = |lower: &str| !tells_of_success(lower) && signs.iter().any(|sign| has(lower, sign));
        lines.iter().find(|(_, lower)| tells(lower)).map(|(line, _)| (*class, Some((*line).to_owned())))
    };
    // Of a command that has printed nothing, the status; the host's remarks follow that.
    let ending = || {
        last(printed(output))
            .or(lines.iter().find(|(line, _)| !line.is_empty()).map(|(line, _)| (*line).to_owned()))
    };
    let (class, line) = match outcome {
        "timed_out" => (Class::Timeout, Some("it did not end within verify.timeout_s".to_owned())),
        "blocked" if last(output).is_some_and(|note| note.contains("connecting to")) => {
            (Class::Network, last(output))
        }
        "blocked" | "denied" => (Class::Permission, last(output)),
        _ => match SIGNS.iter().find_map(shown) {
            // Python says what happened at the end.
            Some((class, Some(line))) if line.starts_with("Traceback") => (class, ending()),
            // The shell has not found a program.
            None if output.contains("[Exit status 127]") => (Class::Dependency, ending()),
            found => found.unwrap_or((Class::Other, ending())),
        },
    };
    let mut line = line.unwrap_or_default();
    line.truncate(line.floor_char_boundary(MAX_LINE_BYTES));
    Failure { class, line }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is what the program in its name printed, and has its class first.
    #[test]
    fn the_outputs_of_rustc_python_and_node_get_their_classes() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/outputs");
        let files = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        assert!(files.len() >= 18);
        for file in files {
            let (name, text) =
                (file.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&file).unwrap());
            let Failure { class, line } = of("failed", &format!("{text}[Exit status 1]"));
            assert_eq!(Some(class.name()), name.split('-').next(), "{name}: {line}");
            assert!(!line.is_empty() && text.contains(&line), "{name}: {line}");
        }
    }

    #[test]
    fn how_the_call_ended_counts_before_its_output() {
        assert_eq!(of("timed_out", "SyntaxError\n").class, Class::Timeout);
        let blocked = |cause| of("blocked", &format!("[Exit status 1]\n[Blocked by the sandbox: {cause}.]"));
        assert_eq!(blocked("connecting to example.com:443 needs approval").class, Class::Network);
        assert_eq!(blocked("/etc/x is read-only").class, Class::Permission);
    }

    #[test]
    fn a_program_that_is_not_at_its_path_is_a_dependency() {
        let line = "bash: line 1: .venv/bin/pytest: No such file or directory".to_owned();
        assert_eq!(
            of("failed", &format!("{line}\n[Exit status 127]")),
            Failure { class: Class::Dependency, line }
        );
    }

    #[test]
    fn the_name_of_a_test_that_passes_is_no_sign() {
        let output = "ok 1 - throws a SyntaxError\nnot ok 2 - adds\n[Exit status 1]";
        assert_eq!(of("failed", output), Failure { class: Class::Test, line: "not ok 2 - adds".to_owned() });
    }

    #[test]
    fn a_remark_after_the_status_is_not_why_a_silent_command_has_failed() {
        assert_eq!(of("failed", "[Exit status 1]\n[Commands cannot see .env.]").line, "[Exit status 1]");
    }

    #[test]
    fn any_output_gives_a_short_line_of_it() {
        assert_eq!(of("failed", "[Exit status 3]").line, "[Exit status 3]");
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let pieces =
                ["İ", "é", "🦀", " ", "TypeError", "\r", "[Exit status ", "1]", "aaaaaaaaaaaaaaaaaaaaa"];
            let text = String::from_iter((0..random.usize(..80)).filter_map(|_| random.choice(pieces)));
            let line = of("failed", &text).line;
            assert!(line.len() <= MAX_LINE_BYTES && text.contains(&line));
        }
    }
}
