//! How the runtime tells whatever keeps undo's snapshots that commands are about to change files.

use std::path::Path;
use std::pin::Pin;

use palisade_policy::{Capability, Effect};
use palisade_store::SessionId;
use tokio_util::sync::CancellationToken;

use crate::plugin::Body;
use crate::{Tool, ToolResult};

/// The call that is running.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    /// Its session.
    pub session: &'a SessionId,
    /// Its turn.
    pub turn: u64,
    /// Its id in the session.
    pub call: &'a str,
}

/// Follows the workspace around each call that can run a program. Its functions may block.
pub trait Chronicle: Send + Sync {
    /// Starts the first snapshot in the background.
    fn warm(&self);

    /// Ends once all that the call could overwrite is saved. The user is told of a long wait, and can
    /// stop it. After an error, the call does not run.
    fn begin<'a>(
        &'a self,
        moment: Moment<'a>,
        cancel: &'a CancellationToken,
        tell: &'a (dyn Fn(Vec<String>) + Sync),
    ) -> Pin<Box<dyn Future<Output = Result<(), ToolResult>> + Send + 'a>>;

    /// Records what the call has changed, and returns what to tell the user.
    fn after(&self, moment: Moment<'_>) -> Vec<String>;

    /// Says, ahead of `after`, that a process which can write is still running.
    fn linger(&self);

    /// Records what such processes have changed since, and returns what to tell the user.
    fn catch_up(&self) -> Vec<String>;

    /// The same for the last time, once they have all been stopped.
    fn close(&self) -> Vec<String>;

    /// What a program would plainly destroy for good, if it ran in that folder.
    fn irreversible(&self, words: &[String], folder: &Path) -> Option<String>;
}

impl Tool {
    /// Whether a chronicle has to follow its calls. File tools journal their own writes.
    pub fn runs_programs(&self) -> bool {
        let served = matches!(self.plugin.body, Body::Served(_));
        // A subagent's calls are followed one by one.
        let delegates = self.plugin.grant.capabilities == [Capability::Agent].into();
        // `git log` need not wait for a snapshot, and what the user saves while a language server is being
        // waited for is not the call's change.
        let has = |effect| self.manifest().effects.contains(&effect);
        let is_ours = self.plugin.is_core() || self.manifest().attributes.contains_key("incidental");
        let looks_on = is_ours && !has(Effect::Write);
        !self.only_reads() && !delegates && (served || has(Effect::Execute) && !looks_on)
    }
}
