//! Makes a resolved call on behalf of a session.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::{Invocation, Observer, Resolved, Runtime, Scope, ToolResult};

/// Whose calls they are.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    /// What runs them.
    pub runtime: &'a Runtime,
    /// Their authority.
    pub scope: &'a Arc<Scope>,
    /// For the journal and the audit log.
    pub turn: u64,
    /// Stops them.
    pub cancel: &'a CancellationToken,
}

impl Caller<'_> {
    /// Makes one call. Only the observer hears of it.
    pub async fn run(self, id: &str, resolved: Resolved, observer: Arc<Observer>) -> ToolResult {
        match resolved {
            Resolved::Answered(result) => result,
            Resolved::Run(tool, arguments) => {
                let invocation = Invocation { tool, arguments, turn: self.turn, id: id.to_owned(), observer };
                self.runtime.call(self.scope, invocation, self.cancel).await
            }
        }
    }
}
