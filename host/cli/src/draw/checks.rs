//! Puts a check's result in words.

use anstyle::Style;
use palisade_words::t;

use super::{GOOD, WARNING};

const LISTED: usize = 8;
/// These succeed whatever they are given, as `grep` does not.
const FILTERS: [&str; 7] = ["tail", "head", "tee", "cat", "cut", "sort", "wc"];

pub(super) fn failed(by: &str, class: &str, detail: &str) -> (Style, String) {
    let class = t!("draw-check-class", class);
    match by {
        "goal" => (WARNING, t!("draw-goal-missed", class, detail)),
        _ => (WARNING, t!("draw-check-failed", class, detail)),
    }
}

/// The filter that ends a command, if its status takes the place of what is piped into it.
fn masking_filter(command: &str) -> Option<&str> {
    let (before, last) = command.rsplit_once('|').filter(|_| !command.contains("pipefail"))?;
    let is_last = !before.ends_with('|') && !last.contains([';', '\n', ')', '`']) && !last.contains("&&");
    last.trim_start_matches('&').split_whitespace().next().filter(|word| is_last && FILTERS.contains(word))
}

pub(super) fn passed(by: &str, command: &str, changed: &[String], removed: &[String]) -> (Style, String) {
    let result = match by {
        "goal" => t!("draw-goal-reached"),
        "model" => t!("draw-command-passes", command),
        _ => t!("draw-check-passed"),
    };
    let list = |paths: &[String]| match paths.split_at_checked(LISTED) {
        _ if paths.is_empty() => None,
        Some((first, rest @ [_, ..])) => {
            Some(t!("draw-names-and-more", names = first.join(", "), count = rest.len()))
        }
        _ => Some(paths.join(", ")),
    };
    let (style, said) = match (list(changed), list(removed)) {
        (None, None) => (GOOD, t!("draw-passed", result)),
        (Some(changed), None) => (WARNING, t!("draw-passed-changed", result, changed)),
        (None, Some(removed)) => (WARNING, t!("draw-passed-removed", result, removed)),
        (Some(changed), Some(removed)) => {
            (WARNING, t!("draw-passed-changed-and-removed", result, changed, removed))
        }
    };
    match masking_filter(command).filter(|_| by != "model") {
        Some(filter) => (WARNING, format!("{said} {}", t!("draw-passed-piped", filter))),
        None => (style, said),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_is_doubted_where_a_filter_has_hidden_the_status() {
        for command in ["npm test 2>&1 | tail -5", "make |& tail >log 2>&1", "a | grep b|tail"] {
            let (style, said) = passed("verify", command, &[], &[]);
            assert!(style == WARNING && said.contains("the status of tail"), "{command}: {said}");
        }
        for command in [
            "npm test",
            "set -o pipefail; npm test | tail",
            "npm test | grep -q ok",
            "npm test || cat log",
            "npm test | tee log && grep -q ok log",
            "test $(ls | wc -l) = 4",
        ] {
            assert_eq!(
                passed("verify", command, &[], &[]),
                (GOOD, "The check passed.".to_owned()),
                "{command}"
            );
        }
    }
}
