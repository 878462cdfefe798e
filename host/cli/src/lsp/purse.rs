//! What one language server has spent on completions and actions, against the spending limit.

use std::cell::Cell;

use anyhow::{Result, bail};
use palisade_model::Dollars;

pub(super) struct Purse {
    pub(super) limit: Option<f64>,
    spent: Cell<f64>,
}

impl Purse {
    pub(super) fn new(limit: Option<Dollars>) -> Self {
        Self { limit: limit.map(|limit| limit.0), spent: Cell::default() }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.limit.filter(|&limit| self.spent.get() >= limit) {
            Some(limit) => {
                bail!("the spending limit of ${limit} is reached; restart the language server to go on")
            }
            None => Ok(()),
        }
    }

    /// Puts the cost of some work in the place of what has been counted for it so far.
    pub(super) fn recount(&self, counted: &mut f64, cost: f64) {
        self.spent.set(self.spent.get() + cost - std::mem::replace(counted, cost));
    }
}
