//! An error's signature: the words of the line that names it, less places, numbers and addresses.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::redact::redact;

const MAX_ERRORS: usize = 20;
const MAX_LINE_BYTES: usize = 400;
/// How far a compiler's label, or a failing test's name, is looked for.
const NEARBY_LINES: usize = 30;

/// In lower case. The first kind names a cause, and the second does if nothing else has.
const CAUSES: [&str; 10] = [
    "error:",
    "error[",
    "error ts",
    "error cs",
    "exception:",
    "exception in",
    "panicked at",
    "panic:",
    "fatal:",
    "error [",
];
const SYMPTOMS: [&str; 14] = [
    "● ",
    "assertionerror",
    "not found",
    "no such file",
    "undefined",
    "cannot ",
    "denied",
    "refused",
    "segmentation fault",
    "--- fail",
    "not ok ",
    "fail:",
    "failed",
    "error",
];
/// These come with any error at all.
const SUMMARIES: [&str; 12] = [
    "could not compile",
    "aborting due to",
    "to rerun pass",
    "test result:",
    "failed (",
    "failed in ",
    "failed, ",
    "exit status",
    "exit code",
    "make: ***",
    "npm error",
    "build failed",
];
const TESTS: [&str; 6] = ["FAIL: ", "--- FAIL", "not ok ", "✖ ", "● ", "___"];

static NOISE: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let patterns = [
        (r"\x1b\[[0-9;]*[A-Za-z]", ""),
        // A place in a file, as compilers and shells give it.
        (r"[^\s'`(]+\.\w+(?::\d+|\(\d+,|: line \d+| (?:on|at) line \d+)", " "),
        // Of any other path the last name stays, as it is often what is missing.
        (r#"[^\s'"`(]*[/\\]"#, " "),
        (r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b", " "),
    ];
    patterns.into_iter().filter_map(|(pattern, with)| Some((Regex::new(pattern).ok()?, with))).collect()
});

/// One error in a command's output.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sign {
    /// As it was printed, less credentials.
    pub(crate) line: String,
    pub(crate) signature: String,
}

/// Of a line of output, or of what a person has put under `error`. A signature is its own.
pub(crate) fn signature(line: &str) -> String {
    let plain = NOISE
        .iter()
        .fold(line.to_owned(), |line, (noise, with)| noise.replace_all(&line, *with).into_owned());
    // A number, a time, an address or a hash. E0308 and TS2304 name an error.
    let varies = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            || word.len() >= 7
                && word.contains(|c: char| c.is_ascii_digit())
                && word.chars().all(|c| c.is_ascii_hexdigit())
    };
    let plain = plain.to_lowercase();
    let words = plain.split(|c: char| !c.is_alphanumeric() && c != '_').map(|word| word.trim_matches('_'));
    Vec::from_iter(words.filter(|word| !word.is_empty() && !varies(word))).join(" ")
}

/// A line that says little alone is joined by the one that tells it from others like it.
fn detailed(lines: &[&str], at: usize, lower: &str) -> String {
    let after = lines.iter().skip(at + 1).take(NEARBY_LINES);
    let detail = match () {
        () if lower.contains("panicked at") => lines.get(at + 1).copied(),
        () if lower.contains("assert") => {
            let mut before = lines[..at].iter().rev().take(NEARBY_LINES).copied();
            before
                .find(|line| TESTS.iter().any(|start| line.starts_with(start)))
                .map(|line| line.split(" (").next().unwrap_or(line))
        }
        () if lower.starts_with("error[") => {
            after.take_while(|line| !line.is_empty()).find_map(|line| Some(line.rsplit_once("^ ")?.1))
        }
        () => None,
    };
    format!("{} {}", lines[at], detail.unwrap_or_default()).trim().to_owned()
}

/// The likeliest cause first. Output that names no error has none.
pub(crate) fn errors(output: &str) -> Vec<Sign> {
    // What follows the status is Palisade's own advice, which reads like an error.
    let (output, _) = palisade_checks::command::ending_of(output);
    let lines =
        Vec::from_iter(output.lines().map(|line| line[..line.floor_char_boundary(MAX_LINE_BYTES)].trim()));
    let lowered = Vec::from_iter(lines.iter().map(|line| line.to_lowercase()));
    // Source that a traceback quotes, a test that has passed, and a warning.
    let is_bystander = |lower: &str| {
        ["raise ", "throw ", "except ", "ok ", "✓", "✔", "warning", "file \"", "at "]
            .iter()
            .any(|start| lower.starts_with(start))
            || [" ok", " passed"].iter().any(|end| lower.ends_with(end))
            || lower.contains(" | ")
            || SUMMARIES.iter().any(|summary| lower.contains(summary))
    };
    let with = |signs: &'static [&str]| {
        let has = move |(_, lower): &(usize, &String)| {
            signs.iter().any(|sign| lower.contains(sign)) && !is_bystander(lower)
        };
        lowered.iter().enumerate().filter(has)
    };
    let mut found = Vec::<Sign>::new();
    for (at, lower) in with(&CAUSES).chain(with(&SYMPTOMS)).take(MAX_ERRORS) {
        let line = redact(&detailed(&lines, at, lower));
        let signature = signature(&line);
        if signature.contains(' ') && found.iter().all(|known| known.signature != signature) {
            found.push(Sign { line: line.replace(char::is_control, " "), signature });
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(output: &str) -> Option<String> {
        errors(output).into_iter().next().map(|sign| sign.signature)
    }

    #[test]
    fn places_numbers_and_addresses_do_not_count_and_names_do() {
        for (one, other, expected) in [
            (
                "src/a.c:3:9: error: 'n' undeclared",
                "/tmp/x/lib/b.c:120:1: error: 'n' undeclared",
                "error n undeclared",
            ),
            (
                "a.ts(3,9): error TS2304: Cannot find name 'x'.",
                "lib/b.ts(40,1): error TS2304: Cannot find name 'x'.",
                "error ts2304 cannot find name x",
            ),
            (
                "TypeError: <Cart at 0x7f3a12> is odd",
                "TypeError: <Cart at 0x55aa> is odd",
                "typeerror cart at is odd",
            ),
            (
                "OSError: No file: '/tmp/a1/conf.json'",
                "OSError: No file: 'C:\\b\\conf.json'",
                "oserror no file conf json",
            ),
            (
                "./t.sh: line 3: jq: command not found",
                "ci/u.sh: line 81: jq: command not found",
                "jq command not found",
            ),
            (
                "thread 'sum' (41) panicked at src/a.rs:3:5:\nno rate",
                "thread 'sum' (7) panicked at b.rs:9:1:\nno rate",
                "thread sum panicked at no rate",
            ),
            (
                "FAIL: test_a (m.T.test_a)\nAssertionError: 1 != 2",
                "FAIL: test_a (p.m.T.test_a)\nAssertionError: 3 != 4",
                "assertionerror fail test_a",
            ),
        ] {
            assert_eq!([first(one), first(other)], [Some(expected.to_owned()), Some(expected.to_owned())]);
        }
        assert_ne!(first("KeyError: 'region'"), first("KeyError: 'zone'"));
        for nameless in ["", "1 failed, 2 passed in 0.1s\n[Exit status 1]", "test errors::a ... ok", "Error"]
        {
            assert_eq!(first(nameless), None, "{nameless}");
        }
    }

    #[test]
    fn a_remark_after_the_status_is_no_error_of_the_commands() {
        let ending = "[Exit status 1]\n[Commands cannot see .env.]";
        assert_eq!(first(ending), None);
        assert_eq!(errors(&format!("KeyError: 'zone'\n{ending}")), errors("KeyError: 'zone'"));
    }

    /// These are what the programs printed.
    #[test]
    fn each_output_of_rustc_python_and_node_has_a_signature_of_its_own_wherever_it_ran() {
        let folder =
            std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../plugins/checks/src/outputs");
        let mut seen = std::collections::BTreeSet::new();
        let (number, path) = (Regex::new(r"\b\d+\b").unwrap(), Regex::new(r#"([ "(])(/\w+/)"#).unwrap());
        for file in folder.read_dir().unwrap() {
            let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
            let signature = first(&text).unwrap_or_else(|| panic!("{text}"));
            let moved =
                path.replace_all(&number.replace_all(&text, "${0}7"), "${1}/else/where${2}").into_owned();
            assert_eq!(first(&moved).as_ref(), Some(&signature));
            assert!(seen.insert(signature), "{text}");
        }
        assert!(seen.len() >= 18);
    }

    #[test]
    fn a_signature_is_its_own_signature() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = [
            "error: ",
            "İ",
            "é",
            "a.rs:3",
            "/",
            "_",
            "0x1f",
            "\n",
            " ",
            "panicked at",
            "^ ",
            "error[",
            "assert",
            "E0308",
        ];
        for _ in 0..500 {
            let text = String::from_iter((0..random.usize(..30)).filter_map(|_| random.choice(pieces)));
            errors(&text)
                .iter()
                .for_each(|sign| assert_eq!(signature(&sign.signature), sign.signature, "{text:?}"));
        }
    }
}
