//! Puts a check's result in words.

use anstyle::Style;
use palisade_words::t;

use super::{GOOD, WARNING};

const LISTED: usize = 8;

pub(super) fn failed(by: &str, class: &str, detail: &str) -> (Style, String) {
    let class = t!("draw-check-class", class);
    match by {
        "goal" => (WARNING, t!("draw-goal-missed", class, detail)),
        _ => (WARNING, t!("draw-check-failed", class, detail)),
    }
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
    match (list(changed), list(removed)) {
        (None, None) => (GOOD, t!("draw-passed", result)),
        (Some(changed), None) => (WARNING, t!("draw-passed-changed", result, changed)),
        (None, Some(removed)) => (WARNING, t!("draw-passed-removed", result, removed)),
        (Some(changed), Some(removed)) => {
            (WARNING, t!("draw-passed-changed-and-removed", result, changed, removed))
        }
    }
}
