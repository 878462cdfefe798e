//! What is risky about a version range, by the rules of its ecosystem.

use palisade_survey::paths;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Risk {
    Any,
    Wildcard,
    OpenEnded,
    Moving,
    Branch,
    Untagged,
    Unencrypted,
}

impl Risk {
    /// The gravest first, each with its heading.
    pub(crate) const ALL: [(Self, &str); 7] = [
        (Self::Unencrypted, "Fetched without TLS"),
        (Self::Branch, "A git branch, and no fixed commit"),
        (Self::Moving, "A name that moves to new versions"),
        (Self::Any, "Any version will do"),
        (Self::Wildcard, "A wildcard"),
        (Self::OpenEnded, "No upper bound"),
        (Self::Untagged, "A commit that is no release"),
    ];
}

/// The comparisons that Cargo, npm, Composer and Python share.
fn comparison(range: &str) -> Option<Risk> {
    range.split('|').map(str::trim).filter(|choice| !choice.is_empty()).find_map(|choice| {
        // An exclusion such as `!=1.*` admits nothing.
        let terms = || choice.split(',').map(str::trim).filter(|term| !term.starts_with("!="));
        let is_wild = |term: &str| term.split(['.', ' ']).any(|part| ["*", "x", "X"].contains(&part));
        match () {
            () if ["*", "x", "X", "*.*", "*.*.*"].contains(&choice) => Some(Risk::Any),
            () if terms().any(is_wild) => Some(Risk::Wildcard),
            () if !choice.contains('<') && terms().all(|term| term.starts_with('>')) => Some(Risk::OpenEnded),
            () => None,
        }
    })
}

fn npm(range: &str) -> Option<Risk> {
    let starts = |words: &str| words.split(' ').any(|word| range.starts_with(word));
    let is_fixed = || {
        let name = range.split_once('#').unwrap_or_default().1;
        name.len() >= 7 && name.chars().all(|c| c.is_ascii_hexdigit())
            || name.starts_with("semver:")
            || name.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
    };
    match range.strip_prefix("npm:") {
        Some(alias) => npm(alias
            .trim_start_matches('@')
            .split_once('@')
            .unwrap_or_default()
            .1
            .trim_start_matches("npm:")),
        None if range.is_empty() => Some(Risk::Any),
        None if starts("workspace: file: link: portal: catalog: patch: . / ~/") => None,
        None if starts("http: git: git+http:") => Some(Risk::Unencrypted),
        None if starts("https:") && !range.contains(".git") => None,
        None if range.contains('/') => (!is_fixed()).then_some(Risk::Branch),
        None if range.len() > 1 && range.chars().all(|c| c.is_ascii_alphabetic() || c == '-') => {
            Some(Risk::Moving)
        }
        None => comparison(range),
    }
}

/// For Maven, Gradle and NuGet. With no range, a parent or a platform chooses.
fn bracketed(range: &str) -> Option<Risk> {
    match range {
        "*" | "+" => Some(Risk::Any),
        "LATEST" | "RELEASE" => Some(Risk::Moving),
        _ if range.starts_with("latest.") || range.ends_with("-SNAPSHOT") => Some(Risk::Moving),
        _ if range.ends_with(['*', '+']) => Some(Risk::Wildcard),
        _ => range.replace(' ', "").ends_with(",)").then_some(Risk::OpenEnded),
    }
}

fn go(version: &str) -> Option<Risk> {
    let is_time = |part: &str| part.len() == 14 && part.bytes().all(|byte| byte.is_ascii_digit());
    match version.strip_prefix('v').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
        Some(_) => version.split(['-', '.']).any(is_time).then_some(Risk::Untagged),
        None => Some(Risk::Moving),
    }
}

/// For a dependency with no range: its value, or its table, without spaces. `None` if it is not a key of TOML.
fn declaration(text: &str, name: &str) -> Option<String> {
    let table =
        text.split_once(&format!("dependencies.{name}]")).and_then(|(_, rest)| rest.split("\n[").next());
    let inline = || {
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        pairs
            .filter(|(key, _)| key.trim().trim_matches('"') == name)
            .map(|(_, value)| value)
            .find(|value| value.contains('{'))
    };
    table.or_else(inline).map(|value| value.replace(' ', ""))
}

/// For Cargo and Python.
fn rangeless(text: &str, name: &str) -> Option<Risk> {
    let has_address = |line: &str| {
        let (start, address) = line.split_once('@').unwrap_or_default();
        address.contains("://") && start.to_ascii_lowercase().replace('_', "-").contains(name)
    };
    match declaration(text, name) {
        Some(value) if value.contains("git=") => {
            (!["rev=", "tag=", "ref="].iter().any(|key| value.contains(key))).then_some(Risk::Branch)
        }
        Some(value) => (!["path=", "workspace=", "url=", "file="].iter().any(|key| value.contains(key)))
            .then_some(Risk::Any),
        None => (!text.lines().any(has_address)).then_some(Risk::Any),
    }
}

/// The repositories that Python is to install from with no revision. The manifests' reader keeps no address.
pub(crate) fn followed_by_pip<'a>(path: &str, text: &'a str) -> impl Iterator<Item = &'a str> {
    let is_pips = path.ends_with(".txt") || paths::name(path) == "pyproject.toml";
    text.lines().filter(move |line| is_pips && !line.trim_start().starts_with('#')).filter_map(|line| {
        let address = line.split_once("git+")?.1.split(['"', '\'', ' ', '#', '?', ';']).next()?;
        let place = address.split_once("://")?.1.split_once('/')?.1;
        let (place, revision) = place.split_once('@').unwrap_or((place, "HEAD"));
        ["HEAD", "main", "master", "develop"]
            .contains(&revision)
            .then(|| paths::name(place).trim_end_matches(".git"))
    })
}

/// `text` is the whole manifest's.
pub(crate) fn judge(path: &str, text: &str, name: &str, range: &str) -> Option<Risk> {
    match paths::name(path) {
        "package.json" => npm(range),
        // The language and its extensions are not installed from a registry.
        "composer.json" if !name.contains('/') => None,
        "composer.json" if range.starts_with("dev-") || range.ends_with("dev") => {
            (!range.contains('#')).then_some(Risk::Branch)
        }
        "composer.json" => comparison(range),
        "go.mod" => go(range),
        file if file == "pom.xml" || file.starts_with("build.gradle") || file.ends_with(".csproj") => {
            bracketed(range)
        }
        _ if range.is_empty() => rangeless(text, name),
        _ => comparison(range.trim_matches(['(', ')'])),
    }
}

#[cfg(test)]
mod tests {
    use super::Risk::*;
    use super::*;

    #[test]
    fn each_ecosystems_ranges_are_judged_by_its_own_rules() {
        let cases: [(&str, Option<Risk>, &[&str]); 21] = [
            (
                "package.json",
                None,
                &[
                    "^1.2.3",
                    "~1",
                    "1.0.0-next.1",
                    ">=1 <2",
                    "workspace:*",
                    "../own",
                    "a/b#v1.2",
                    "a/b#0123abc",
                ],
            ),
            ("package.json", None, &["npm:@a/b@^1", "https://a.test/b.tgz", "1 - 2"]),
            ("package.json", Some(Any), &["*", "", "x", "npm:@a/b", "^1 || *"]),
            ("package.json", Some(Wildcard), &["1.x", "1.2.*"]),
            ("package.json", Some(OpenEnded), &[">=1", "^1 || >2"]),
            ("package.json", Some(Moving), &["latest", "npm:b@next"]),
            ("package.json", Some(Branch), &["a/b", "github:a/b#main", "git+https://a.test/b.git"]),
            ("package.json", Some(Unencrypted), &["http://a.test/b.tgz", "git://a.test/b#0123abc"]),
            ("composer.json", Some(Branch), &["dev-main", "2.x-dev"]),
            ("Cargo.toml", None, &["1", "=1.2.3", ">=1, <3"]),
            ("Cargo.toml", Some(Wildcard), &["1.*"]),
            ("requirements.txt", None, &["==1.2", "~=1.2,!=1.3.*", ">=1,<2", "(==1)"]),
            ("requirements.txt", Some(OpenEnded), &[">=1", ">=1,!=1.3.*", "!=2"]),
            ("requirements.txt", Some(Any), &[""]),
            ("go.mod", None, &["v1.2.3", "v2.0.0+incompatible"]),
            (
                "go.mod",
                Some(Untagged),
                &["v0.0.0-20240101120000-0123456789ab", "v1.2.4-0.20240101120000-0123456789ab"],
            ),
            ("go.mod", Some(Moving), &["latest", "very-new"]),
            ("pom.xml", None, &["", "1.0", "[1,2)", "${version}"]),
            ("pom.xml", Some(Moving), &["LATEST", "1-SNAPSHOT"]),
            ("build.gradle.kts", Some(Wildcard), &["1.+"]),
            ("App.csproj", Some(OpenEnded), &["[1.0, )"]),
        ];
        for (path, risk, ranges) in cases {
            ranges.iter().for_each(|range| assert_eq!(judge(path, "", "a/b", range), risk, "{path} {range}"));
        }
    }

    #[test]
    fn with_no_range_it_goes_by_where_the_package_comes_from() {
        let text = "[dependencies]\na = { git = \"u\" }\nb = { git = \"u\", rev = \"1\" }\nc = { optional = true }\n\
                    [dependencies.d]\npath = \"d\"\n[dependencies.e]\ngit = \"u\"\n[x]\ntag = 1\n";
        let risks = ["a", "b", "c", "d", "e"].map(|name| judge("Cargo.toml", text, name, ""));
        assert_eq!(risks, [Some(Branch), None, Some(Any), None, Some(Branch)]);
        let text = "My_Own @ git+https://u:p@h/x/own.git@v1\ngit+ssh://git@h/x/free.git#egg=free\n# git+https://h/x/gone\n";
        assert_eq!(judge("requirements.txt", text, "my-own", ""), None);
        assert_eq!(Vec::from_iter(followed_by_pip("requirements.txt", text)), ["free"]);
    }

    #[test]
    fn whatever_a_range_holds_an_alternative_of_any_version_makes_it_risky() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = [
            "1", ".", "*", ">", "<", "=", "!", ",", " ", "|", "é", "npm:", "@", "#", "/", "git+", "://", "v",
        ];
        for _ in 0..3000 {
            let range = String::from_iter((0..random.usize(..8)).filter_map(|_| random.choice(pieces)));
            for path in ["package.json", "go.mod", "pom.xml", "Pipfile"] {
                judge(path, &range, "é", &range);
            }
            assert!(followed_by_pip("a.txt", &range).all(|name| range.contains(name)));
            assert!(comparison(&format!("{range}||*")).is_some(), "{range}");
        }
    }
}
