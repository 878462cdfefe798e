//! Puts the writes that wait before the user, and makes those that they accept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use palisade_policy::{Action, Need, Profile, Proposal, Target};
use palisade_store::Digest;
use palisade_waiting::{Manner, Report, Reviewed, Write};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::bindings::{Error, ErrorKind};
use crate::workspace::Replacement;
use crate::{Answer, Moment, Note, Observer, Scope, Site};

const CALL: &str = "review";

/// The user's answer for one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ruling {
    /// What it is to hold, or `None` to leave it as it is.
    pub content: Option<Vec<u8>>,
    /// For the model: what was rejected, and why.
    pub remark: String,
}

struct Round<'a> {
    scope: &'a Scope,
    moment: Moment<'a>,
    observer: &'a Observer,
    left: BTreeMap<PathBuf, Write>,
    report: Report,
}

impl Scope {
    /// Asks about all that waits. Without `again`, not if the user has left that very question unanswered.
    pub async fn review(
        &self,
        turn: u64,
        again: bool,
        observer: &Observer,
        cancel: &CancellationToken,
    ) -> Reviewed {
        let unreadable = |error: palisade_waiting::Error| observer(Note::Notice(crate::causes(&error)));
        if self.waiting.all().is_ok_and(|all| all.is_empty()) {
            return Reviewed::default();
        }
        let _turn = cancel.run_until_cancelled(self.asking.lock()).await;
        let Ok(left) = self.waiting.all().map_err(unreadable) else {
            return Reviewed { waiting: 1, ..Reviewed::default() };
        };
        let moment = Moment { session: &self.session, turn, call: CALL };
        let mut round = Round { scope: self, moment, observer, left, report: Report::default() };
        if !cancel.is_cancelled() && (again || !self.state().postponed) {
            round.hold(cancel).await;
            self.waiting.keep(&round.left).unwrap_or_else(unreadable);
        }
        let mut reviewed = round.report.finish(round.left.len());
        reviewed.report = reviewed.report.map(|text| self.scrub(&text));
        observer(Note::Reviewed(reviewed.clone()));
        reviewed
    }
}

impl Round<'_> {
    async fn hold(&mut self, cancel: &CancellationToken) {
        let mut proposals = Vec::new();
        for (path, write) in self.left.clone() {
            let after = match self.scope.waiting.content(&write) {
                Ok(after) => after,
                Err(cause) => {
                    self.left.remove(&path);
                    self.fail(&path, &cause.to_string(), "");
                    continue;
                }
            };
            let on_disk = self.site(&path).and_then(|site| {
                let replacement = site.workspace.prepare(&path, &after, write.manner)?;
                let before = replacement.previous().map(|previous| previous.content.clone());
                // After a crash, one that has landed can still be listed.
                let landed = before.as_ref() == write.manner.leaves(&after);
                if landed { Ok(None) } else { unchanged(&replacement, &write).map(|()| Some(before)) }
            });
            match on_disk {
                Ok(None) => drop(self.left.remove(&path)),
                Ok(Some(before)) => {
                    proposals.push(Proposal { path, before, after, removes: write.manner == Manner::Removal })
                }
                Err(cause) => self.set_aside(&path, &after, &cause.message),
            }
        }
        if proposals.is_empty() {
            return;
        }
        let (reply, answer) = oneshot::channel();
        (self.observer)(Note::Question { need: Need::Review(proposals.clone()), reply });
        let answer = cancel.run_until_cancelled(answer).await.and_then(Result::ok);
        self.scope.state().postponed = answer.is_none();
        let whole = |Proposal { after, .. }: &Proposal| Ruling {
            content: Some(after.clone()),
            remark: String::new(),
        };
        let rulings = match answer {
            Some(Answer::Once | Answer::Always) => proposals.iter().map(whole).collect(),
            Some(Answer::Reject(remark)) => vec![Ruling { content: None, remark }; proposals.len()],
            Some(Answer::Rulings(rulings)) if rulings.len() == proposals.len() => rulings,
            Some(Answer::Rulings(_) | Answer::Edit(_)) | None => return,
        };
        proposals.iter().zip(rulings).for_each(|(proposal, ruling)| self.obey(proposal, ruling));
    }

    /// The folder of a file that may still be written: the fence can have moved since its write was allowed.
    fn site(&self, path: &Path) -> Result<Arc<Site>, Error> {
        let (site, target) = crate::scope::resolve(&self.scope.sites(), &path.to_string_lossy(), true)?;
        let writable = self.scope.surroundings.rules()?.cap(self.scope.profile()) != Profile::Restricted;
        match target {
            Target::Path(now) | Target::Secret(now) if now == path && writable => Ok(site),
            _ => Err(Error::new(ErrorKind::Denied, "this session can no longer write there")),
        }
    }

    fn obey(&mut self, Proposal { path, before, after, removes }: &Proposal, ruling: Ruling) {
        let Ruling { content, remark } = ruling;
        let content = content.filter(|content| *removes || Some(content) != before.as_ref());
        let land = || {
            let (site, surroundings) = (self.site(path)?, &self.scope.surroundings);
            let event = serde_json::json!({
                "session": self.moment.session, "turn": self.moment.turn, "call": CALL, "tool": CALL,
                "action": Action::Write(&Target::Path(path.clone())), "allowed": content.is_some(), "reason": "the user's review",
            });
            surroundings.record(&*surroundings.rules()?, &event).map_err(|error| Error::failed(&error))?;
            let Some(content) = &content else { return Ok(()) };
            let replacement = site.workspace.prepare(path, content, self.left[path].manner)?;
            unchanged(&replacement, &self.left[path])?;
            self.scope.commit(&site, self.moment, &replacement)
        };
        match (land(), content) {
            (Err(cause), Some(content)) => return self.set_aside(path, &content, &cause.message),
            (_, None) => self.report.rejected(path, &remark),
            (Ok(()), Some(content)) => self.report.written(path, after, &content, &remark),
        }
        self.left.remove(path);
    }

    /// What cannot be written is kept where the user finds it, or else goes on waiting.
    fn set_aside(&mut self, path: &Path, content: &[u8], cause: &str) {
        let kept =
            self.scope.surroundings.guard.set_aside(path, content).inspect(|_| drop(self.left.remove(path)));
        let place = kept
            .map_or(" It still waits.".to_owned(), |kept| format!(" The change is in {}.", kept.display()));
        self.fail(path, cause, &place);
    }

    fn fail(&mut self, path: &Path, cause: &str, place: &str) {
        (self.observer)(Note::Notice(self.report.failed(path, cause) + place));
    }
}

fn unchanged(replacement: &Replacement<'_>, write: &Write) -> Result<(), Error> {
    let now: Option<&Digest> = replacement.previous().map(|previous| &previous.digest);
    (now == write.before.as_ref())
        .then_some(())
        .ok_or(Error::new(ErrorKind::Conflict, "it has changed on disk meanwhile"))
}
