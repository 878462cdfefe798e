//! One turn: ask the model, run its calls, and ask again until it calls nothing.

use std::pin::pin;
use std::time::Duration;

use palisade_conversation::record::Record;
use palisade_conversation::{Halt, Ledger, Next, Tally};
use palisade_history as history;
use palisade_model::{Call, Item, Progress, Request, Response};
use palisade_runtime::causes;
use tokio_util::sync::CancellationToken;

use crate::agent::Agent;
use crate::{Advice, Desk, Kind};

/// A model that takes this long leaves time to look through the workspace before the first call.
const WARM_AFTER: Duration = Duration::from_millis(150);

impl Agent {
    pub(crate) async fn turn(&mut self, text: String, typed: Option<String>, cancel: &CancellationToken) {
        self.events.turn = self.session.turn + 1;
        let text = self.scrubbed(text);
        self.events.emit(Kind::TurnStarted { prompt: text.clone() });
        let mut tally = Tally::default();
        let halt = self.work(text, typed, &mut tally, cancel).await.err();
        // If this cannot be saved, the next turn closes this one.
        if let Some(Err(error)) = halt.as_ref().map(|halt| self.close_turn(&tally.last_words(halt))) {
            tracing::warn!("{}", causes(&error));
        }
        let (outcome, cause) = tally.ending(halt, self.questions.take_unasked());
        self.session.thread.turn = self.events.turn;
        tracing::info!(session = %self.session.id, turn = self.session.turn, ?outcome, cause, "turn finished");
        let (usage, session_usage) = (tally.usage, self.session.spent);
        self.events.emit(Kind::TurnFinished { outcome, cause, usage, session_usage });
    }

    fn scrubbed(&self, typed: String) -> String {
        let text = self.parts.surroundings.scrub(&typed);
        if text != typed {
            self.events.notice("A secret's value is left out of the message.");
        }
        text
    }

    fn close_turn(&mut self, note: &str) -> palisade_store::Result<()> {
        history::closing(&self.session.items, note).into_iter().try_for_each(|item| self.session.push(item))
    }

    fn begin(&mut self, text: String, typed: Option<String>) -> palisade_store::Result<()> {
        self.close_turn("[Stopped: Palisade exited during this turn.]")?;
        // There was no log for these, and a rewind to this turn needs them.
        let notes =
            if self.session.turn == 0 { std::mem::take(&mut self.session.thread.notes) } else { Vec::new() };
        self.session.thread.turn = self.events.turn;
        self.follow_model()?;
        notes.into_iter().try_for_each(|note| self.session.tell(note))?;
        self.keep_terms()?;
        let typed = typed.map_or_else(|| text.clone(), |typed| self.parts.surroundings.scrub(&typed));
        let text = self.session.with_news(text, &self.session.terms);
        let typed = (typed != text).then_some(Record::Typed { turn: self.events.turn, text: typed });
        self.session.push(Item::User { text })?;
        typed.map_or(Ok(()), |typed| self.session.record(typed))?;
        self.attached.drain(..).try_for_each(|image| self.session.push(Item::Image(image)))
    }

    /// The user can switch the model or the language between turns, and a failover the model at any time.
    fn follow_model(&mut self) -> palisade_store::Result<()> {
        self.prefix.follow(&self.parts.model);
        if let Some(old) = &self.session.prefix {
            if *old == self.prefix {
                return Ok(());
            }
            let reason = if old.model == self.prefix.model { "instructions" } else { "model" };
            self.events.emit(Kind::PrefixReset { reason: reason.into() });
        }
        self.gauge = history::Gauge::new(&self.prefix.system, &self.prefix.tools);
        self.session.record(Record::Prefix(self.prefix.clone()))
    }

    async fn work(
        &mut self,
        text: String,
        typed: Option<String>,
        tally: &mut Tally,
        cancel: &CancellationToken,
    ) -> Result<(), Halt> {
        self.begin(text, typed)?;
        let (desk, aides) = (&self.desk(cancel), self.aides.clone());
        aides.iter().for_each(|aide| aide.begin(desk));
        loop {
            if history::repair(&mut self.session.thread.items) {
                self.events.emit(Kind::PrefixReset { reason: "repair".into() });
            }
            self.account(&mut tally.usage).check_spending()?;
            cancel
                .run_until_cancelled(self.room(&mut tally.usage).make())
                .await
                .ok_or(Halt::Interrupted)??;
            for aide in &aides {
                self.heed(aide.before_request(desk, &self.session.items).await, desk)?;
            }
            let asked = cancel.run_until_cancelled(self.ask(&mut tally.streamed, desk)).await;
            let Response { mut reply, stop, usage, reminder } = match asked.ok_or(Halt::Interrupted)? {
                Err(error) if error.is_too_long() => {
                    let recovered = cancel.run_until_cancelled(self.room(&mut tally.usage).recover()).await;
                    if recovered.ok_or(Halt::Interrupted)?? { continue } else { return Err(error.into()) }
                }
                Err(error) if self.room(&mut tally.usage).withdraw_images(&error)? => continue,
                answer => answer?,
            };
            self.follow_model()?;
            self.gauge.calibrate(&self.session.items, usage);
            tally.streamed.clear();
            let (empty, text) = (history::is_empty(&reply), reply.text());
            history::admit(&self.session.items, &mut reply);
            let calls: Vec<Call> = reply.calls().cloned().collect();
            self.session.push(Item::Assistant(reply))?;
            self.account(&mut tally.usage).spend(usage)?;
            self.events.emit(Kind::Reply { text, calls: calls.len(), stop, usage });
            self.run_calls(&calls, tally, desk).await?;
            match tally.after_reply(stop, reminder, empty, calls.len())? {
                Next::Ask => {}
                Next::Remind(reminder) => {
                    self.events.notice("That was no readable call, and the model is told so.");
                    self.session.push(Item::User { text: reminder.to_owned() })?;
                }
                Next::Finish => match self.review(cancel).await? {
                    Some(text) => self.session.push(Item::User { text })?,
                    None if self.goes_on(desk).await? => {}
                    None => return Ok(()),
                },
            }
        }
    }

    pub(crate) fn desk(&self, cancel: &CancellationToken) -> Desk {
        let (parts, scope, events) = (self.parts.clone(), self.scope.clone(), self.events.clone());
        Desk { parts, scope, events, cancel: cancel.clone(), questions: self.questions.clone() }
    }

    /// Returns whether the model has been told something.
    fn heed(&mut self, advice: Option<Advice>, desk: &Desk) -> Result<bool, Halt> {
        self.session.set_exposure(self.scope.exposure())?;
        match advice {
            // Even in a turn that has just been stopped, as the user has seen it go.
            Some(Advice::Relay(text, shown, images)) => {
                self.aides.iter().for_each(|aide| aide.steered(desk, &shown));
                let (turn, item) = (desk.events.turn, Item::User { text });
                self.session.record(Record::Item { turn, item, shown })?;
                images.into_iter().try_for_each(|image| self.session.push(Item::Image(image)))?;
                Ok(true)
            }
            _ if desk.cancel.is_cancelled() => Err(Halt::Interrupted),
            Some(Advice::Tell(text)) => Ok(self.session.push(Item::User { text }).map(|()| true)?),
            Some(Advice::End(ending, cause)) => Err(Halt::Advised(ending, cause)),
            None => Ok(false),
        }
    }

    async fn goes_on(&mut self, desk: &Desk) -> Result<bool, Halt> {
        for aide in self.aides.clone() {
            if self.heed(aide.after_answer(desk, &self.session.items).await, desk)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn ask(&mut self, streamed: &mut String, desk: &Desk) -> Result<Response, palisade_model::Error> {
        let events = &self.events;
        let mut observer = |mut progress: Progress<'_>| {
            if let Progress::Argument(_, Some(veto)) = &mut progress {
                *veto.fault = self.aides.iter().find_map(|aide| aide.during_call(desk, veto.calls));
            }
            let kind = Kind::from(progress);
            match &kind {
                Kind::Text { text } => *streamed += text,
                Kind::Retry { .. } | Kind::Failover { .. } => {
                    tracing::info!("{kind:?}");
                    streamed.clear();
                }
                _ => {}
            }
            events.emit(kind);
        };
        let request =
            Request { system: &self.prefix.system, tools: &self.prefix.tools, items: &self.session.items };
        let mut answer = pin!(self.parts.model.complete(request, &mut observer));
        if !self.warmed {
            if let Ok(answer) = tokio::time::timeout(WARM_AFTER, &mut answer).await {
                return answer;
            }
            palisade_runtime::Runtime::survey(&self.parts.surroundings);
            self.parts.surroundings.chronicle.iter().for_each(|chronicle| chronicle.warm());
            self.warmed = true;
        }
        answer.await
    }
}
