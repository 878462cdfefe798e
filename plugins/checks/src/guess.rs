//! Guesses a project's check command from the files at its top.

use palisade_sdk::files::File;
use palisade_sdk::{serde_json, text};

const MAX_BYTES: u64 = 1 << 20;
const PYTEST: &str = "python3 -m pytest";

/// A file, what it has to hold, and the command.
const GUESSES: [(&str, &str, &str); 8] = [
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pytest.ini", "", PYTEST),
    ("pyproject.toml", "pytest", PYTEST),
    ("pom.xml", "", "mvn -q test"),
    ("gradlew", "", "./gradlew test"),
    ("Makefile", "\ncheck:", "make check"),
    ("Makefile", "\ntest:", "make test"),
];
const LOCK_FILES: [(&str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm test"),
    ("yarn.lock", "yarn test"),
    ("bun.lock", "bun run test"),
    ("bun.lockb", "bun run test"),
];

/// With a line's end before it, so that a sign can name the start of any line. A file that tools may not read counts
/// as missing.
fn content(name: &str) -> Option<String> {
    let file = File::open(name).ok().filter(|file| file.size() <= MAX_BYTES)?;
    Some(format!("\n{}", text::decode(&file.read_all().ok()?)))
}

fn node() -> Option<&'static str> {
    let package: serde_json::Value = serde_json::from_str(&content("package.json")?).ok()?;
    // `npm init` writes a script that only fails.
    package["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"))?;
    Some(LOCK_FILES.iter().find(|(name, _)| File::open(name).is_ok()).map_or("npm test", |found| found.1))
}

/// It is always one of a few fixed commands, and holds nothing from the files.
pub(super) fn command() -> Option<&'static str> {
    let fits = |(name, sign, _): &&(&str, &str, &str)| content(name).is_some_and(|text| text.contains(sign));
    match node().or_else(|| GUESSES.iter().find(fits).map(|found| found.2))? {
        // The user need not have activated it, and the system's Python lacks the project's packages.
        PYTEST if File::open(".venv/bin/pytest").is_ok() => Some(".venv/bin/python -m pytest"),
        command => Some(command),
    }
}

#[cfg(test)]
mod tests {
    use palisade_sdk::testing::{Host, json};

    const PACKAGE: (&str, &str) = ("package.json", "\u{feff}{\"scripts\": {\"test\": \"a\"}}");

    fn guess(files: &[(&str, &str)]) -> Option<String> {
        let mut host =
            files.iter().fold(Host::of::<crate::Plugin>(), |host, (name, text)| host.file(name, *text));
        super::serde_json::from_str(&host.call("guess_command", json!({})).unwrap()).unwrap()
    }

    #[test]
    fn a_package_is_tested_by_the_manager_that_its_lock_file_names() {
        for (lock, expected) in
            [("package-lock.json", "npm test"), ("yarn.lock", "yarn test"), ("bun.lockb", "bun run test")]
        {
            assert_eq!(guess(&[PACKAGE, (lock, "")]).as_deref(), Some(expected));
        }
    }

    #[test]
    fn pytest_runs_in_the_projects_virtualenv_if_that_has_it() {
        let with = |file| guess(&[("pytest.ini", ""), (file, "")]).unwrap();
        assert_eq!(with(".venv/bin/pytest"), ".venv/bin/python -m pytest");
        assert_eq!(with(".venv/bin/pip"), "python3 -m pytest");
    }

    #[test]
    fn a_file_counts_only_if_it_has_tests_to_run() {
        let unwritten = ("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#);
        assert_eq!(guess(&[unwritten, ("pyproject.toml", "[project]"), ("Makefile", "recheck:")]), None);
        assert_eq!(guess(&[unwritten, ("Makefile", "test:\r\n")]).as_deref(), Some("make test"));
    }
}
