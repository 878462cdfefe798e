//! Counts what a session's requests cost and stops it at the user's limit, a compaction's requests too.

use palisade_conversation::prompt::Terms;
use palisade_conversation::record::Record;
use palisade_conversation::{Halt, Ledger, Room, spending_warning};
use palisade_history::window::Step;
use palisade_model::{Item, Model, Role, Usage};

use crate::agent::Agent;
use crate::{Emitter, Session};

pub(crate) struct Account<'a> {
    session: &'a mut Session,
    turn: &'a mut Usage,
    model: &'a Model,
    events: &'a Emitter,
}

impl Agent {
    pub(crate) fn account<'a>(&'a mut self, turn: &'a mut Usage) -> Account<'a> {
        Account { session: &mut self.session, turn, model: &self.parts.model, events: &self.events }
    }

    pub(crate) fn room<'a>(&'a mut self, turn: &'a mut Usage) -> Room<'a, Account<'a>> {
        let (model, events) = (&*self.parts.model, &self.events);
        Room::new(Account { session: &mut self.session, turn, model, events }, &mut self.gauge, model, events)
    }
}

impl Ledger for Account<'_> {
    fn items(&self) -> &[Item] {
        &self.session.items
    }

    fn task(&self) -> (&str, &Terms) {
        (&self.session.request, &self.session.told)
    }

    fn take(&mut self, step: Step) -> Result<(), Halt> {
        Ok(self.session.record(Record::Compacted(step))?)
    }

    fn shorten(&mut self) -> Result<(), Halt> {
        Ok(self.session.record(Record::Shortened)?)
    }

    fn check_spending(&self) -> Result<(), Halt> {
        let is_free =
            || self.model.current(Role::Main).price.as_ref().is_some_and(|price| price.blended() == 0.0);
        match self.session.spent.cost_usd.zip(self.model.spending_limit()) {
            Some((spent, limit)) if spent >= limit && !is_free() => Err(Halt::Spent { spent, limit }),
            _ => Ok(()),
        }
    }

    fn spend(&mut self, usage: Usage) -> Result<(), Halt> {
        *self.turn += usage;
        self.session.record(Record::Spent(usage))?;
        if let Some(warning) = spending_warning(self.session.spent, self.model)
            && !std::mem::replace(&mut self.session.warned_of_spending, true)
        {
            self.events.notice(warning);
        }
        Ok(())
    }
}
