//! What a task's session is started with. From a team's server, only what narrows is taken.

use palisade_drive::{Choice, Driver, Mode};
use palisade_policy::{Profile, Review};
use serde_json::{Map, Value, json};
use tokio::process::Command;

use super::Runner;
use crate::handover::Values;
use crate::{ErrorKind, Result, Terminal};

/// The kinds of record in a session's log that hold the conversation, and no authority or choice of model.
const CONVERSATION: [&str; 7] = ["compacted", "exposure", "item", "note", "rewound", "shortened", "spent"];

pub(super) fn driver(runner: &Runner, terminal: &Terminal, offline: bool) -> Driver {
    let offline =
        Some("--offline").filter(|flag| offline && !terminal.flags.iter().any(|other| other == flag));
    let flags = terminal.flags.iter().map(String::as_str).chain(offline).map(Into::into).collect();
    Driver { program: runner.program.clone(), flags }
}

impl Terminal {
    /// The variable that names its `policy`.
    pub const POLICY: &str = "PALISADE_EXTRA_POLICY";

    /// Whether a variable with this name says where requests go.
    pub fn is_address(name: &str) -> bool {
        ["_BASE_URL", "_ENDPOINT", "_HOST", "_PROXY", "_REGION"]
            .iter()
            .any(|ending| name.to_uppercase().ends_with(ending))
    }

    fn addresses(&self) -> impl Iterator<Item = (&String, &String)> {
        self.variables.iter().filter(|(name, _)| Self::is_address(name))
    }

    /// What was not `sent` is taken from the runner, unless its keys would go to another address than they are for.
    pub(super) fn supply(&self, command: &mut Command, sent: &Values, runner: &Self) {
        let is_alike = self.addresses().eq(runner.addresses());
        let value =
            |name| sent.get(name).map(Into::into).or_else(|| std::env::var_os(name).filter(|_| is_alike));
        let inherited = self.inherited.iter().filter_map(|name| Some((name, value(name)?)));
        command.env_clear().envs(inherited).envs(&self.variables);
        command.envs(self.policy.iter().map(|path| (Self::POLICY, path)));
    }
}

/// What a worker, whose profile is `widest`, grants of a task's wishes.
pub(super) fn narrowed(wishes: Choice, widest: Option<Profile>, models: &[String]) -> Result<Choice> {
    let Choice { model, effort, mode, review, profile, language } = wishes;
    if let Some(model) = model.as_ref().filter(|model| !models.contains(model)) {
        return Err(ErrorKind::Refused.because(format!(
            "it asks for the model {model:.80}, which queue.models does not list on this worker; list it, or add the \
             task with no --model"
        )));
    }
    let review = review.filter(|name| name.parse().is_ok_and(|review: Review| review != Review::Off));
    let (mode, profile) = (mode.filter(|&mode| mode != Mode::Agent), profile.into_iter().chain(widest).min());
    Ok(Choice { model, effort, mode, review, profile, language })
}

/// A session's log without its further folders, its instructions, and the hosts that it counts as approved.
pub(super) fn conversation_alone(log: &[u8]) -> Vec<u8> {
    let mut lines = log.split(|&byte| byte == b'\n');
    let mut kept = lines.next().unwrap_or_default().to_owned();
    for mut record in lines.filter_map(|line| serde_json::from_slice::<Map<String, Value>>(line).ok()) {
        if record.get("type").and_then(Value::as_str).is_some_and(|kind| CONVERSATION.contains(&kind)) {
            record.entry("hosts").and_modify(|hosts| *hosts = json!([]));
            kept.extend(format!("\n{}", Value::Object(record)).bytes());
        }
    }
    kept.push(b'\n');
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_grants_only_the_wishes_that_narrow() {
        let wide = Choice {
            mode: Some(Mode::Agent),
            review: Some("OFF".to_owned()),
            profile: Some(Profile::Trusted),
            ..Choice::default()
        };
        let own = Some(Profile::Standard);
        assert_eq!(narrowed(wide, own, &[]).unwrap(), Choice { profile: own, ..Choice::default() });
        let narrow = Choice {
            model: Some("small".to_owned()),
            effort: Some("low".to_owned()),
            mode: Some(Mode::Ask),
            review: Some("each".to_owned()),
            profile: Some(Profile::Restricted),
            language: Some("de".to_owned()),
        };
        assert_eq!(narrowed(narrow.clone(), own, &["small".to_owned()]).unwrap(), narrow);
        assert_eq!(narrowed(narrow, own, &[]).unwrap_err().kind(), ErrorKind::Refused);
    }

    #[test]
    fn a_conversation_from_a_server_brings_no_authority() {
        let log = r#"{"format":"palisade-session","version":1}
{"type":"prefix","model":"another/model"}
{"type":"folders","paths":["/home"]}
{"type":"note","type":"folders","paths":["/home"]}
{"type":"mode","mode":"agent"}
{"type":"exposure","mark":"a page","hosts":["example.com:443"]}
torn
{"type":"note","text":"kept"}"#;
        let kept = r#"{"format":"palisade-session","version":1}
{"type":"exposure","mark":"a page","hosts":[]}
{"type":"note","text":"kept"}
"#;
        assert_eq!(String::from_utf8(conversation_alone(log.as_bytes())).unwrap(), kept);
    }
}
