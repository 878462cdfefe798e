//! The texts that policy decides by: names, patterns and git's config.

use palisade_policy::git_config::{credentials, harmless_part, references};
use palisade_policy::{Host, HostPattern, Pattern};

use crate::{text, texts};

/// By the definition, with no shortcut.
fn matches(pattern: &str, name: &str) -> bool {
    let mut reached = Vec::from_iter((0..=name.len()).map(|length| length == 0));
    for byte in pattern.bytes() {
        let before = std::mem::replace(&mut reached, vec![false; name.len() + 1]);
        for at in 0..=name.len() {
            reached[at] = match byte {
                b'*' => before[at] || at > 0 && reached[at - 1],
                _ => at > 0 && before[at - 1] && name.as_bytes()[at - 1] == byte,
            };
        }
    }
    reached[name.len()]
}

/// An input is a pattern and a name. A host has one spelling, and its approval covers no other host.
pub(crate) fn names(input: &[u8]) {
    let [pattern, name] = texts(&input[..input.len().min(300)]);
    assert_eq!(Pattern(pattern.clone()).matches(&name), matches(&pattern, &name));
    let Some(host) = Host::parse(&name, Some(443)) else { return };
    assert_eq!(Host::parse(&host.to_string().to_uppercase(), None).as_ref(), Some(&host));
    assert!(HostPattern::from(&host).matches(&host));
    if let Some(other) = Host::parse(&pattern, Some(443)) {
        assert_eq!(HostPattern::from(&other).matches(&host), other == host);
    }
    if pattern.starts_with("*.")
        && HostPattern::try_from(pattern.clone()).is_ok_and(|pattern| pattern.matches(&host))
    {
        let domain = pattern.split(':').next().unwrap().trim_matches(['*', '.']).to_lowercase();
        assert!(domain.starts_with('[') || host.name().ends_with(&format!(".{domain}")));
    }
}

/// An input is what a command adds to a config. No line of it stays that names a program or another file.
pub(crate) fn git_config(input: &[u8]) {
    const OLD: &str = "[core]\n\tbare = false\n\thooksPath = mine\n[alias]\n\tx = !a \\\n b\n";
    const RUNS: [&str; 8] = ["command", "editor", "fsmonitor", "helper", "pack", "pager", "path", "program"];
    let new = format!("{OLD}{}", text(input));
    assert!(credentials(&new).all(|login| new.contains(login)));
    let kept = harmless_part(OLD, &new);
    assert!(kept.starts_with(OLD));
    assert_eq!(
        (harmless_part(OLD, &kept).as_str(), references(kept.as_bytes())),
        (kept.as_str(), references(OLD.as_bytes()))
    );
    for line in kept.split('\n').filter(|line| !OLD.contains(line)).map(str::trim) {
        let (key, value) = line.split_once('=').filter(|_| !line.starts_with('[')).unwrap_or_default();
        assert!(!RUNS.iter().any(|end| key.trim().to_lowercase().ends_with(end)), "{line:?}");
        assert!(
            !line.contains(['\\', '#', ';']) && !value.contains("::") && line.rfind('[') <= Some(0),
            "{line:?}"
        );
    }
}
