//! Guesses a project's check command from the files at its top.

use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

/// A file, what it has to hold, and the command.
const GUESSES: [(&str, &str, &str); 8] = [
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pytest.ini", "", "python3 -m pytest"),
    ("pyproject.toml", "pytest", "python3 -m pytest"),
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

/// It is always one of a few fixed commands, and holds nothing from the files.
pub fn detect(root: &Path) -> Option<&'static str> {
    let text = |name: &str| {
        let path = root.join(name);
        // A link could lead anywhere, and a pipe would never end.
        path.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_BYTES)?;
        Some(format!(
            "\n{}",
            String::from_utf8_lossy(&std::fs::read(path).ok()?).trim_start_matches('\u{feff}')
        ))
    };
    let node = || {
        let package: serde_json::Value = serde_json::from_str(&text("package.json")?).ok()?;
        // `npm init` writes a script that only fails.
        package["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"))?;
        Some(LOCK_FILES.iter().find(|(name, _)| root.join(name).exists()).map_or("npm test", |found| found.1))
    };
    let fits = |(name, sign, _): &&(&str, &str, &str)| text(name).is_some_and(|text| text.contains(sign));
    node().or_else(|| GUESSES.iter().find(fits).map(|found| found.2))
}

#[test]
fn a_package_is_tested_by_the_manager_that_its_lock_file_names() {
    for (lock, expected) in
        [("package-lock.json", "npm test"), ("yarn.lock", "yarn test"), ("bun.lockb", "bun run test")]
    {
        let folder = tempfile::tempdir().unwrap();
        for name in ["package.json", lock] {
            std::fs::write(folder.path().join(name), "\u{feff}{\"scripts\": {\"test\": \"a\"}}").unwrap();
        }
        assert_eq!(detect(folder.path()), Some(expected));
    }
}
