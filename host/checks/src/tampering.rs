//! Finds the tests among the files that were changed before a check passed.

use std::path::Path;

use palisade_undo::{Altered, Folder};

const TEST_FOLDERS: [&str; 9] =
    ["test", "tests", "spec", "specs", "__tests__", "__snapshots__", "snapshots", "testdata", "e2e"];
/// These choose which tests run, so a new one counts too.
const RUNNER_FILES: [&str; 8] = [
    "conftest.py",
    "pytest.ini",
    "tox.ini",
    "jest.config.",
    "vitest.config.",
    ".mocharc",
    ".rspec",
    "phpunit.xml",
];
const INTERPRETERS: [&str; 9] = ["sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl", "php"];

/// Each list is of paths.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Tampering {
    pub(super) changed: Vec<String>,
    pub(super) removed: Vec<String>,
}

impl Tampering {
    pub(super) fn of(folder: &Folder, files: &[Altered], command: &str) -> Self {
        let (mut found, scripts) = (Self::default(), scripts(command));
        for file in files {
            let path = file.path.to_string_lossy();
            let name = path.rsplit('/').next().unwrap_or_default().to_lowercase();
            let counts = match () {
                () if RUNNER_FILES.iter().any(|start| name.starts_with(start)) => true,
                () if file.is_new() => false,
                () if is_test(&file.path) || scripts.contains(&&*path) => true,
                () if let Some(part) = tests_within(&name) => folder
                    .texts(file)
                    .is_ok_and(|[old, new]| part(&old).is_some_and(|it| Some(it) != part(&new))),
                () => false,
            };
            let list = if file.is_removed() { &mut found.removed } else { &mut found.changed };
            list.extend(counts.then(|| path.into_owned()));
        }
        found
    }

    pub(super) fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.removed.is_empty()
    }
}

fn is_test(path: &Path) -> bool {
    let mut folders = path.parent().into_iter().flatten().map(|name| name.to_string_lossy().to_lowercase());
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut words = stem.split(['_', '-', '.']).map(str::to_lowercase);
    let is_prose = path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("md"));
    folders.any(|name| TEST_FOLDERS.contains(&name.as_str()))
        || !is_prose && words.any(|word| ["test", "tests", "spec"].contains(&word.as_str()))
        || ["Test", "Tests", "Spec"].iter().any(|end| stem.ends_with(end))
}

/// For a file that holds tests among other things, how to get at them.
fn tests_within(name: &str) -> Option<fn(&str) -> Option<String>> {
    match name {
        "package.json" => Some(|text| {
            let package: serde_json::Value = serde_json::from_str(text).ok()?;
            Some(package["scripts"]["test"].as_str()?.to_owned())
        }),
        // Without white space and commas, so that a formatter changes nothing.
        _ if name.ends_with(".rs") => Some(|text| {
            let start = ["#[cfg(test)]", "#[test]"].iter().filter_map(|mark| text.find(mark)).min()?;
            Some(text[start..].chars().filter(|&c| !c.is_whitespace() && c != ',').collect())
        }),
        _ => None,
    }
}

/// The files that a command line runs.
fn scripts(command: &str) -> Vec<&str> {
    let script = |simple| {
        let mut words = str::split_whitespace(simple).skip_while(|word| word.contains('='));
        match words.next()? {
            "make" => Some("Makefile"),
            program if INTERPRETERS.contains(&program) => words.next(),
            program => Some(program),
        }
    };
    let simple = command.split([';', '&', '|', '\n']);
    simple.filter_map(script).map(|word| word.trim_matches(['"', '\'']).trim_start_matches("./")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_each_languages_habit() {
        for path in [
            "tests/a.rs",
            "a/test_ü.py",
            "a_test.go",
            "a.spec.ts",
            "src/SumTest.java",
            "Tests/a.cs",
            "test.js",
        ] {
            assert!(is_test(path.as_ref()), "{path}");
        }
        for path in ["src/latest.rs", "contest.py", "attestation/a.go", "SPEC.md", "src/inspect.js"] {
            assert!(!is_test(path.as_ref()), "{path}");
        }
    }

    #[test]
    fn a_script_that_the_command_runs_is_a_test_and_a_file_that_it_reads_is_not() {
        let found = scripts("CI=1 ./ci/run && python3 'check.py' | grep -q ok notes.txt; make all");
        assert_eq!(found, ["ci/run", "check.py", "grep", "Makefile"]);
    }

    #[test]
    fn only_the_tests_of_a_rust_file_or_a_package_are_compared() {
        let (rust, package) = (tests_within("lib.rs").unwrap(), tests_within("package.json").unwrap());
        let file = |code, value| format!("fn f() {{ {code} }}\n#[cfg(test)]\nfn t() {{ eq!(f(), {value}) }}");
        assert_eq!(rust(&file(1, 2)), rust(&file(2, 2).replace('\n', "\r\n  ")));
        assert_ne!(rust(&file(1, 2)), rust(&file(1, 1)));
        assert_eq!(package("{\"scripts\": {\"test\": \"jest\"}}").as_deref(), Some("jest"));
    }
}
