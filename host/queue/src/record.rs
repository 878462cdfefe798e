//! A task as it is stored, and the steps from one state to the next.

use std::path::{Component, Path};

use jiff::Timestamp;
use palisade_drive::Reply;
use palisade_store::Digest;
use serde::{Deserialize, Serialize};

use crate::webhook::Call;
use crate::{ErrorKind, Result, State, Task, Terminal};

pub(crate) const VERSION: u32 = 1;
pub(crate) const ID_DIGITS: usize = 10;
pub(crate) const MAX_PROMPT_BYTES: usize = 64 << 10;
pub(crate) const MAX_ROUNDS: u32 = 100;
pub(crate) const MAX_DIFF_BYTES: u64 = 32 << 20;
/// A task that brings down whoever runs it must not do so for ever.
const MAX_ATTEMPTS: u32 = 3;
/// While a webhook is down, the oldest news gives way.
const MAX_CALLS: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) version: u32,
    pub(crate) task: Task,
    /// A team's workers have their own.
    pub(crate) terminal: Option<Terminal>,
    /// When this round began to wait for a slot.
    pub(crate) queued: Timestamp,
    /// What the conversation does not have yet.
    pub(crate) unheard: String,
    /// The mark of the attempt that alone may end it, or has.
    pub(crate) claim: Option<String>,
    pub(crate) cancelling: bool,
    /// For the question with this number.
    pub(crate) reply: Option<(u64, Reply)>,
    /// This and the diffs name its parts.
    pub(crate) conversation: Option<Digest>,
    pub(crate) diff: Option<Digest>,
    /// The diffs that earlier rounds had applied, in order. `diff` comes after them.
    pub(crate) landed: Vec<Digest>,
    /// The mark of the last `apply`, and the state before it.
    pub(crate) application: Option<(String, State)>,
    pub(crate) calls: Vec<Call>,
}

/// Tells one attempt, call or application from any other.
pub(crate) fn fresh_mark() -> String {
    format!("{:032x}", fastrand::u128(..))
}

pub(crate) fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// As much of its start as fits.
pub(crate) fn cut(text: &str, max_bytes: usize) -> String {
    match text.floor_char_boundary(max_bytes) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

/// Reads anything that the queue stores, unless a newer Palisade has written it.
pub(crate) fn versioned<T: serde::de::DeserializeOwned>(bytes: &[u8], version: fn(&T) -> u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let read = serde_json::from_slice(bytes);
    let found = read
        .as_ref()
        .map(version)
        .or_else(|_| serde_json::from_slice(bytes).map(|Versioned { version }| version));
    match found {
        Ok(found) if found > VERSION => {
            Err(ErrorKind::Failed
                .because(format!("it has format version {found}, which needs a newer Palisade")))
        }
        _ => Ok(read?),
    }
}

impl Record {
    pub(crate) fn new(task: Task, terminal: Option<Terminal>) -> Self {
        let (claim, cancelling, reply, conversation, diff, landed, application, calls) = Default::default();
        let (version, queued, unheard) = (VERSION, task.added, task.prompt.clone());
        Self {
            version,
            task,
            terminal,
            queued,
            unheard,
            claim,
            cancelling,
            reply,
            conversation,
            diff,
            landed,
            application,
            calls,
        }
    }

    /// Anybody who can reach a team's server can have written it. Its names go into paths, subjects and git's arguments.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let record = versioned(bytes, |record: &Self| record.version)?;
        let Self { task, conversation, diff, landed, calls, .. } = &record;
        let is_plain = Path::new(&task.folder)
            .components()
            .all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")));
        let mut digests = conversation.iter().chain(diff).chain(landed);
        let checks = [
            ("id", is_hex(&task.id, ID_DIGITS)),
            ("base", palisade_git::is_object_id(&task.base)),
            ("folder", is_plain && !task.folder.contains(char::is_control)),
            ("digest", digests.all(|digest| is_hex(digest.as_str(), 64))),
            ("round", task.round <= MAX_ROUNDS && landed.len() <= MAX_ROUNDS as usize),
            ("count of attempts", task.attempts <= MAX_ATTEMPTS),
            ("list of calls", calls.len() <= MAX_CALLS && calls.iter().all(|call| is_hex(&call.id, 32))),
            ("list of webhooks", task.webhooks.len() <= MAX_CALLS),
        ];
        match checks.into_iter().find(|(_, is_valid)| !is_valid) {
            Some((field, _)) => Err(ErrorKind::Failed.because(format!("its {field} is not valid"))),
            None => Ok(record),
        }
    }

    pub(crate) fn is_held(&self) -> bool {
        matches!(self.task.state, State::Running | State::Waiting)
    }

    pub(crate) fn is_held_by(&self, claim: &str) -> bool {
        self.is_held() && self.claim.as_deref() == Some(claim)
    }

    /// Whether a runner has anything to do for it.
    pub(crate) fn needs_runner(&self) -> bool {
        !self.task.state.has_ended() || !self.calls.is_empty()
    }

    /// Whether deleting it would lose no work that anybody is waiting for.
    pub(crate) fn is_settled(&self) -> bool {
        !self.needs_runner()
            && (self.diff.is_none() || matches!(self.task.state, State::Applied | State::Cancelled))
    }

    /// The news for its webhooks is stored with the change itself, so that no crash comes between them.
    pub(crate) fn enter(&mut self, state: State) {
        (self.task.state, self.task.updated) = (state, Timestamp::now());
        if state != State::Waiting {
            (self.task.question, self.task.need) = (None, None);
        }
        if !matches!(state, State::Queued | State::Running | State::Applied) {
            self.calls.extend(self.task.webhooks.iter().map(|webhook| Call::new(webhook, &self.task)));
            self.calls.drain(..self.calls.len().saturating_sub(MAX_CALLS));
        }
    }

    pub(crate) fn claim(&mut self, claim: &str, worker: Option<&str>) {
        (self.claim, self.reply, self.task.worker) =
            (Some(claim.to_owned()), None, worker.map(str::to_owned));
        self.task.attempts = (self.task.attempts + 1).min(MAX_ATTEMPTS);
        self.enter(State::Running);
    }

    /// Its attempt is over, with no result. The next starts from where this round did.
    pub(crate) fn release(&mut self) {
        self.claim = None;
        if std::mem::take(&mut self.cancelling) {
            self.enter(State::Cancelled);
        } else if self.task.attempts >= MAX_ATTEMPTS {
            let cause = format!(
                "it was cut off {MAX_ATTEMPTS} times, as whatever ran it died; continue it to try again"
            );
            self.task.cause = Some(cause);
            self.enter(State::Failed);
        } else {
            self.enter(State::Queued);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn sample() -> Value {
        let log = include_str!("../../../tests/samples/queue-1.jsonl");
        serde_json::from_str::<Value>(log.lines().last().unwrap()).unwrap()["record"].take()
    }

    #[test]
    fn names_that_could_leave_a_folder_or_be_an_option_are_refused() {
        assert!(Record::parse(sample().to_string().as_bytes()).is_ok());
        for (pointer, value, cause) in [
            ("/task/id", json!("../../../a"), "its id is not valid"),
            ("/task/base", json!("--upload-pack=x"), "its base is not valid"),
            ("/task/folder", json!("a/../.."), "its folder is not valid"),
            ("/task/folder", json!("/etc"), "its folder is not valid"),
            ("/task/folder", json!(".GIT/hooks"), "its folder is not valid"),
            ("/diff", json!("*.>"), "its digest is not valid"),
            ("/task/attempts", json!(u32::MAX), "its count of attempts is not valid"),
            ("/version", json!(2), "it has format version 2, which needs a newer Palisade"),
        ] {
            let mut record = sample();
            *record.pointer_mut(pointer).unwrap() = value;
            assert_eq!(Record::parse(record.to_string().as_bytes()).unwrap_err().to_string(), cause);
        }
    }
}
