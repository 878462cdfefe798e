//! Carries a session's events and questions to the task's record, and answers and a cancel back.

use std::collections::VecDeque;
use std::time::Duration;

use palisade_drive::{Ending, Event, Kind, Order, Question, Reply, Report, Reports, Session};
use palisade_policy::Need;
use tokio::time::{Instant, MissedTickBehavior};

use super::attempt::Attempt;
use crate::events::Writer;
use crate::record::Record;
use crate::store::Store;
use crate::{ErrorKind, Result, State};

const TICK: Duration = Duration::from_millis(250);
/// How long a turn gets to stop before its session is closed.
const STOPPING: Duration = Duration::from_secs(10);
/// It has to fit in a record, and nobody may be asked to allow what they have seen a part of.
const MAX_QUESTION_BYTES: usize = 256 << 10;

/// How a round's turn has ended.
pub(super) struct Ended {
    pub(super) state: State,
    pub(super) cause: Option<String>,
    pub(super) answer: Option<String>,
    pub(super) cost_usd: Option<f64>,
    /// Whether the session has taken the prompt, or refused it. If not, the next round has it too.
    pub(super) is_heard: bool,
}

impl Ended {
    pub(super) fn failure(cause: String) -> Self {
        Self { state: State::Failed, cause: Some(cause), answer: None, cost_usd: None, is_heard: false }
    }
}

pub(super) struct Talk<'a> {
    attempt: &'a Attempt,
    store: &'a Store,
    session: &'a Session,
    events: &'a mut Writer,
    ended: Ended,
    /// That of the event before a question.
    need: Option<Need>,
    /// The first is put to users.
    questions: VecDeque<(Question, Option<Need>, Instant)>,
    cancelled: Option<Instant>,
}

impl<'a> Talk<'a> {
    pub(super) fn new(
        attempt: &'a Attempt,
        store: &'a Store,
        session: &'a Session,
        events: &'a mut Writer,
    ) -> Self {
        let ended =
            Ended { state: State::Cancelled, cause: None, answer: None, cost_usd: None, is_heard: false };
        Self {
            attempt,
            store,
            session,
            events,
            ended,
            need: None,
            questions: VecDeque::new(),
            cancelled: None,
        }
    }

    /// `None` if the session has died, the runner is stopping, or the task has gone to another.
    pub(super) async fn follow(mut self, mut reports: Reports) -> Option<Ended> {
        let mut ticks = tokio::time::interval_at(Instant::now() + TICK, TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while self.cancelled.is_none_or(|since| since.elapsed() < STOPPING) {
            tokio::select! {
                () = self.attempt.stop.cancelled() => return None,
                report = reports.recv() => match report? {
                    Report::Event(event) => self.hear(event),
                    Report::Question(question) => self.ask(question),
                    Report::Notice(text) => self.events.notice(text),
                    Report::Ended { ending, cause } => {
                        self.ended.state = match ending {
                            Ending::Done | Ending::Refused => State::Done,
                            Ending::Failed | Ending::Limit => State::Failed,
                            Ending::Interrupted => State::Cancelled,
                        };
                        self.ended.is_heard |= ending != Ending::Interrupted;
                        return Some(Ended { cause, ..self.ended });
                    }
                    _ => {}
                },
                _ = ticks.tick() => match self.exchange().await {
                    Ok(true) => {}
                    Err(error) if error.kind() != ErrorKind::NotFound => tracing::warn!("a task goes on unheard: {error}"),
                    _ => return None,
                },
            }
        }
        Some(self.ended)
    }

    fn hear(&mut self, event: Event) {
        match &event.kind {
            Kind::TurnStarted { .. } => self.ended.is_heard = true,
            Kind::Reply { text, .. } if !text.trim().is_empty() => self.ended.answer = Some(text.clone()),
            Kind::TurnFinished { session_usage, .. } => self.ended.cost_usd = session_usage.cost_usd,
            Kind::ApprovalNeeded { need, .. } => self.need = Some(need.clone()),
            Kind::ToolFinished { id, .. } => self.questions.retain(|(question, ..)| question.call != *id),
            _ => {}
        }
        self.events.push(event);
    }

    fn ask(&mut self, mut question: Question) {
        let need = self.need.take().filter(|need| !matches!(need, Need::Review(_)));
        // What is allowed for good goes with the worktree.
        question.can_last = false;
        question.files.iter_mut().for_each(|file| (file.before, file.after) = (None, None));
        if question.files.is_empty() && !self.attempt.runner.takes_answers {
            self.reject(
                question.number,
                "Nobody can allow it on this worker, which was started without --take-answers.",
            );
        } else if serde_json::to_vec(&(&question, &need)).is_ok_and(|bytes| bytes.len() <= MAX_QUESTION_BYTES)
        {
            self.questions.push_back((question, need, Instant::now()));
        } else {
            self.reject(question.number, "It is too large to put to the user. Do it in smaller steps.");
        }
    }

    fn reject(&mut self, number: u64, reason: &str) {
        self.events.notice(format!("Question {number} is rejected. {reason}"));
        self.session.send(Order::Answer(number, Reply::Reject { reason: reason.to_owned() }));
    }

    /// False if the task is no longer this attempt's.
    async fn exchange(&mut self) -> Result<bool> {
        let Attempt { queue, runner, record, claim, .. } = self.attempt;
        let (id, store) = (&record.task.id, self.store);
        let record = store.one(id).await?.record;
        if !record.is_held_by(claim) {
            return Ok(false);
        }
        self.events.flush(store, id).await?;
        if record.cancelling && self.cancelled.is_none() {
            self.cancelled = Some(Instant::now());
            self.session.send(Order::Cancel);
        }
        if let Some((number, reply)) = &record.reply
            && self.questions.pop_front_if(|(question, ..)| question.number == *number).is_some()
        {
            self.session.send(Order::Answer(*number, reply.clone()));
        }
        if let Some((question, ..)) =
            self.questions.pop_front_if(|(.., since)| since.elapsed() > runner.patience)
        {
            self.reject(question.number, &format!("Nobody has answered in {} s.", runner.patience.as_secs()));
        }

        let first = self.questions.front();
        let number = first.map(|(question, ..)| question.number);
        let is_behind = |record: &Record| {
            let is_answered = record.reply.as_ref().is_some_and(|(answered, _)| Some(*answered) == number);
            record.is_held_by(claim)
                && !is_answered
                && record.task.question.as_ref().map(|shown| shown.number) != number
        };
        if is_behind(&record) {
            let show = |record: &mut Record| {
                let is_due = is_behind(record);
                (record.task.question, record.task.need) =
                    first.map_or((None, None), |(question, need, _)| (Some(question.clone()), need.clone()));
                record.enter(if first.is_some() { State::Waiting } else { State::Running });
                Ok(is_due)
            };
            let record = store.change(id, show).await?;
            if record.task.state == State::Waiting {
                queue.setup().host.announce(&record.task);
            }
        }
        Ok(true)
    }
}
