//! Words what the user is asked to allow. `Need`'s own wording is English, for events and the model.

use palisade_policy::{Gesture, Input, Need, Transfer};
use palisade_words::{retold, t};

const CHANGE_CHARACTERS: usize = 200;

/// A noun phrase, with all that the user has to see.
pub(crate) fn worded(need: &Need) -> String {
    match need {
        Need::Host(host) => t!("need-host", host),
        Need::PrivateHost(host) => t!("need-private-host", host),
        Need::Port(port) => t!("need-port", port),
        Need::Socket(path) => t!("need-socket", path = path.display()),
        Need::Secret(path) => t!("need-secret", path = path.display()),
        Need::Read(path) => t!("need-read", path = path.display()),
        Need::Command(command) => t!("need-command", command),
        Need::Destruction { command, loss } => t!("need-destruction", command, loss = retold(loss)),
        Need::Unreviewed(command) => t!("need-unreviewed", command),
        Need::Review(files) if let [file] = &files[..] => t!("need-review-file", path = file.path.display()),
        Need::Review(files) => t!("need-review", count = files.len()),
        Need::Outside(command) => t!("need-outside", command),
        Need::NewHost(host) => t!("need-new-host", host),
        Need::ExposedHost(host) => t!("need-exposed-host", host),
        Need::Change { host, request } => t!("need-change", host, request),
        Need::Announced { service, change } => {
            let change = change.lines().next().unwrap_or_default();
            t!("need-announced", service, change = super::text::start(change, CHANGE_CHARACTERS))
        }
        Need::Note(change) => retold(change),
        Need::Onward(cause) => t!("need-onward", cause = retold(cause)),
        Need::Transfer(Transfer { address, refs, risk, .. }) => match (refs.join(", "), risk) {
            (refs, _) if refs.is_empty() => t!("need-fetch", address),
            (refs, None) => t!("need-push", refs, address),
            (refs, Some(risks)) => {
                let risk = Vec::from_iter(risks.split("; ").map(retold)).join("; ");
                t!("need-risky-push", refs, address, risk)
            }
        },
        Need::Own { plugin, need } => t!("need-own", need = worded(need), plugin),
        Need::Disclosure { secret, plugin } => t!("need-disclosure", secret, plugin),
        Need::Look => t!("need-look"),
        Need::Input(Input { gesture, window: None }) => acted(gesture),
        Need::Input(Input { gesture, window: Some(window) }) => {
            t!("need-in-window", part = acted(gesture), window = format!("{window:?}"))
        }
    }
}

fn acted(gesture: &Gesture) -> String {
    let place = |at: &(u32, u32)| format!("{at:?}");
    match gesture {
        Gesture::Move(at) => t!("need-move", at = place(at)),
        Gesture::Click { at, button, count } => t!("need-click", at = place(at), button, count),
        Gesture::Scroll { at, right, down } => t!("need-scroll", at = place(at), right, down),
        Gesture::Drag { from, to } => t!("need-drag", from = place(from), to = place(to)),
        Gesture::Type(text) => t!("need-type", text = format!("{text:?}")),
        Gesture::Press(keys) => t!("need-press", keys),
    }
}

/// For a notification, which others can see. What would be typed can be a password.
pub(super) fn hinted(need: &Need) -> String {
    if let Need::Input(_) = need { t!("need-input") } else { worded(need) }
}

#[test]
fn english_reads_as_the_policy_has_it_and_no_language_drops_a_fact() {
    use palisade_words::Language;
    use serde_json::json;

    let (host, file) = ("fact1.example:8443", json!({"path": "fact1"}));
    let transfer = |refs: &[&str], risk: Option<&str>| json!({"transfer": {"address": "fact1", "host": null, "refs": refs, "risk": risk}});
    let note = "saving the rule user/fact1, for all your projects, which says \"fact2\", after reading untrusted text";
    let mut needs = vec![
        json!({"port": 8443}),
        json!({"destruction": {"command": "fact1", "loss": "undo has no copy of fact2"}}),
        json!({"review": [file]}),
        json!({"review": [{"path": "a"}, {"path": "b"}]}),
        json!({"change": {"host": host, "request": "fact2"}}),
        json!({"announced": {"service": "fact1", "change": "fact2\nmore"}}),
        json!({"disclosure": {"secret": "fact1", "plugin": "fact2"}}),
        json!({"own": {"plugin": "fact2", "need": {"host": host}}}),
        json!({"note": note}),
        transfer(&[], None),
        transfer(&["fact2", "fact3"], None),
        transfer(&["fact2"], Some("forced: it overwrites fact3; fact4 is protected")),
    ];
    needs.extend(["host", "private_host", "new_host", "exposed_host"].map(|kind| json!({kind: host})));
    let gestures = [
        json!({"move": [8443, 2]}),
        json!({"click": {"at": [1, 8443], "button": "left", "count": 2}}),
        json!({"scroll": {"at": [1, 2], "right": -1, "down": 8443}}),
        json!({"drag": {"from": [1, 2], "to": [8443, 4]}}),
        json!({"type": "fact1\n"}),
        json!({"press": "ctrl+s fact1"}),
    ];
    needs.extend(gestures.map(|gesture| json!({"input": {"gesture": gesture, "window": "fact2"}})));
    needs.push(json!("look"));
    let plain = ["socket", "secret", "read", "command", "unreviewed", "outside", "onward"];
    needs.extend(plain.map(|kind| json!({kind: "fact1"})));
    for need in needs.into_iter().map(|need| serde_json::from_value::<Need>(need).unwrap()) {
        let english = worded(&need);
        assert_eq!(english, format!("{need:#}"));
        assert!(!matches!(need, Need::Input(_)) || !hinted(&need).contains("fact"));
        for language in Language::all().skip(1) {
            let said = language.speak(|| worded(&need));
            for fact in ["fact1", "fact2", "fact3", "fact4", "8443"] {
                assert_eq!(said.contains(fact), english.contains(fact), "{language:?}: {said}");
            }
            let left = ["ing ", "no copy", "is protected", "the rule", "your"];
            assert!(!left.iter().any(|word| said.contains(word)), "{language:?}: {said}");
        }
    }
}
