//! Keeps a session within the model's window: drops old output, then summarises, and cuts last.

use palisade_history::window::{self, Context, Step};
use palisade_history::{self as history, Gauge, Summary};
use palisade_model::{Item, Model, Progress, Request, Role, Usage};
use palisade_runtime::causes;
use tokio_util::sync::CancellationToken;

use crate::prompt::{Prefix, Terms};
use crate::{Emitter, Halt, Kind};

/// The session that is compacted. It logs each change, and holds the summary's requests to the spending limit.
pub trait Ledger {
    /// The conversation, as it is sent.
    fn items(&self) -> &[Item];
    /// The message that began the last turn, and the terms that the model knows of.
    fn task(&self) -> (&str, &Terms);
    /// Sends less of the history from here on.
    fn take(&mut self, step: Step) -> Result<(), Halt>;
    /// Sends only the start of what has been added since the last reply.
    fn shorten(&mut self) -> Result<(), Halt>;
    /// Before each request, as its cost is known only afterwards.
    fn check_spending(&self) -> Result<(), Halt>;
    /// Counts a request.
    fn spend(&mut self, usage: Usage) -> Result<(), Halt>;
}

/// One session's share of its model's window.
pub struct Room<'a, L> {
    session: L,
    gauge: &'a mut Gauge,
    model: &'a Model,
    events: &'a Emitter,
}

impl<'a, L: Ledger> Room<'a, L> {
    /// Measures the window anew, as a failover or a server's report can change it.
    pub fn new(session: L, gauge: &'a mut Gauge, model: &'a Model, events: &'a Emitter) -> Self {
        gauge.measure(model.window());
        Self { session, gauge, model, events }
    }

    /// What the window holds.
    pub fn context(&self, Prefix { system, tools, .. }: Prefix, spent: Usage) -> Context {
        let Gauge { window, bytes_per_token, .. } = *self.gauge;
        Context { system, tools, items: self.session.items().to_vec(), window, bytes_per_token, spent }
    }

    /// Before each request.
    pub async fn make(&mut self) -> Result<(), Halt> {
        if !self.gauge.is_full(self.session.items()) {
            self.gauge.warning(self.session.items()).into_iter().for_each(|text| self.events.notice(text));
            return Ok(());
        }
        self.compact(false).await?;
        if let Some(step) = self.gauge.cut(self.session.items()) {
            self.session.take(step)?;
            self.events.notice("The last results are too long for the model, and only the start is kept.");
        }
        Ok(())
    }

    /// After a request that was too long. Returns whether it is now shorter, and worth sending.
    pub async fn recover(&mut self) -> Result<bool, Halt> {
        if self.gauge.refuse(self.session.items()) {
            self.gauge.measure(self.model.window());
            if self.compact(false).await? {
                return Ok(true);
            }
        }
        self.shorten()
    }

    /// Cuts what has been added since the last reply, which would otherwise fail every later request
    /// too. Returns whether to ask again: half of the user's message is not what they asked.
    fn shorten(&mut self) -> Result<bool, Halt> {
        if !history::has_long_additions(self.session.items()) {
            return Ok(false);
        }
        self.session.shorten()?;
        let results = matches!(history::additions(self.session.items()).first(), Some(Item::Tool { .. }));
        let what = if results { "The last results are" } else { "The message is" };
        self.events.notice(format!("{what} too long for the model, and only the start is kept."));
        self.events.emit(Kind::PrefixReset { reason: "repair".into() });
        Ok(results)
    }

    /// An image that a provider cannot take would fail every later request. Returns whether one seems
    /// to be the cause, and has gone.
    pub fn withdraw_images(&mut self, error: &palisade_model::Error) -> Result<bool, Halt> {
        let palisade_model::Error::Status { status, message, .. } = error else { return Ok(false) };
        let suspects = match (message.to_lowercase().contains("image"), status.as_u16()) {
            (true, 400 | 404 | 415 | 422 | 500) => self.session.items(),
            (false, 400 | 415 | 422) => history::additions(self.session.items()),
            _ => &[],
        };
        let any = suspects.iter().any(|item| matches!(item, Item::Image(_)));
        if any {
            self.session.take(Step::Blind)?;
            self.events.notice(format!("The session goes on without its images, as {}", causes(error)));
            self.events.emit(Kind::PrefixReset { reason: "repair".into() });
        }
        Ok(any)
    }

    /// `/compact`. It always ends with a `Compacted` event.
    pub async fn compact_now(&mut self, cancel: &CancellationToken) {
        let before = self.gauge.tokens(self.session.items());
        match cancel.run_until_cancelled(self.compact(true)).await.unwrap_or(Err(Halt::Interrupted)) {
            Ok(true) => return,
            Ok(false) => {}
            Err(halt) => self.events.notice(format!("Nothing is summarised: {}.", causes(&halt))),
        }
        let after = self.gauge.tokens(self.session.items());
        self.events.emit(Kind::Compacted { before, after, asked: true });
    }

    /// Returns whether the history has shrunk.
    async fn compact(&mut self, asked: bool) -> Result<bool, Halt> {
        let (plan, before) =
            (self.gauge.plan(self.session.items(), asked), self.gauge.tokens(self.session.items()));
        let stand_in = if plan.wants_summary { Some(self.stand_in(plan.keep).await?) } else { None };
        let steps = plan.steps(stand_in);
        if steps.is_empty() {
            return Ok(false);
        }
        steps.into_iter().try_for_each(|step| self.session.take(step))?;
        self.gauge.warned = false;
        self.events.emit(Kind::PrefixReset { reason: "compaction".into() });
        self.events.emit(Kind::Compacted { before, after: self.gauge.tokens(self.session.items()), asked });
        Ok(true)
    }

    /// The message that stands for all before the last `keep` replies. A failure that may pass is an error, so
    /// that it costs no context.
    async fn stand_in(&mut self, keep: usize) -> Result<String, Halt> {
        let (boundary, own) =
            (window::boundary(self.session.items(), keep), self.model.window_of(Role::Summary));
        let mut summary = Summary::of(&self.session.items()[..boundary], self.gauge, own);
        self.events.notice(&summary.notice);
        while let Some(question) = summary.question() {
            self.session.check_spending()?;
            let request = Request { system: Summary::INSTRUCTIONS, tools: &[], items: &[question] };
            let mut observer = |progress: Progress<'_>| match Kind::from(progress) {
                Kind::Text { .. } | Kind::Calling { .. } | Kind::Argument(_) => {}
                kind => self.events.emit(kind),
            };
            self.events.emit(Kind::Summarising);
            match self.model.complete_as(Role::Summary, request, &mut observer).await {
                Err(error) if error.is_too_long() => summary.hear(""),
                answer => {
                    let response = answer?;
                    self.events.emit(Kind::Summarised { stop: response.stop, usage: response.usage });
                    self.session.spend(response.usage)?;
                    summary.hear(&response.reply.text());
                }
            }
        }
        if summary.is_empty() {
            self.events
                .notice("The model wrote no summary, so the earlier conversation is cut. The log keeps it.");
        }
        let (request, told) = self.session.task();
        let mut text = summary.stand_in(self.gauge, &self.session.items()[boundary..], request);
        text.extend(told.news(&Terms::default()).map(|rule| format!("\n\n{rule}")));
        Ok(text)
    }
}
