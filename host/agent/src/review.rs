//! Puts the changes that wait before the user.

use palisade_conversation::Halt;
use palisade_runtime::{Note, Reviewed, causes};
use tokio_util::sync::CancellationToken;

use crate::Kind;
use crate::agent::Agent;
use crate::calls::event_of;

impl Agent {
    /// When the model has finished. Returns what to tell it, if it has to go on.
    pub(crate) async fn review(&mut self, cancel: &CancellationToken) -> Result<Option<String>, Halt> {
        let Reviewed { report, waiting, .. } = self.hold_review(true, false, cancel).await;
        if waiting > 0 && cancel.is_cancelled() {
            report.map(|report| self.session.tell(report)).transpose()?;
            return Err(Halt::Interrupted);
        }
        Ok(report)
    }

    /// Between turns. The model hears of it with the next message.
    pub(crate) async fn review_now(&mut self, again: bool, cancel: &CancellationToken) {
        let Reviewed { report, written, waiting } = self.hold_review(again, true, cancel).await;
        if let Some(Err(error)) = report.map(|report| self.session.tell(report)) {
            self.events.notice(causes(&error));
        }
        self.events.emit(Kind::Reviewed { written, waiting, asked: true });
    }

    async fn hold_review(&self, again: bool, asked: bool, cancel: &CancellationToken) -> Reviewed {
        let (events, questions) = (self.events.clone(), self.questions.clone());
        let observer = move |note| {
            if !(asked && matches!(note, Note::Reviewed(_))) {
                events.emit(event_of(note, "review", &questions));
            }
        };
        self.scope.review(self.events.turn, again, &observer, cancel).await
    }
}
