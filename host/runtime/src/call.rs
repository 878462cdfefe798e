//! The host's state for one call, and the gate that every use of a capability passes.

use std::sync::Arc;

use palisade_policy::{Action, Authority, Decision};
use palisade_store::SessionId;
use serde::Serialize;
use serde_json::Value;
use wasmtime::component::{Resource, ResourceTable};

use crate::bindings::{Error, ErrorKind};
use crate::capability::process::Child;
use crate::limits::{Exceeded, Memory};
use crate::{Scope, Shown, Tool};

const MAX_HANDLES: usize = 64;

/// One call to make.
pub struct Invocation {
    /// What to run.
    pub tool: Arc<Tool>,
    /// A JSON object.
    pub arguments: Value,
    /// The turn that it belongs to, for the journal and the audit log.
    pub turn: u64,
    /// Its id in the session.
    pub id: String,
    /// Hears what happens while it runs.
    pub observer: Box<dyn Fn(Note) + Send + Sync>,
}

/// Something that a running call has to show the user.
#[derive(Debug)]
pub enum Note {
    /// Live text.
    Output(String),
    /// A file was written.
    Changed {
        /// Relative to the workspace.
        path: String,
        /// Unified hunks, unless the file is binary or huge.
        diff: Option<String>,
    },
}

#[derive(Serialize)]
struct AuditEvent<'a> {
    session: &'a SessionId,
    turn: u64,
    call: &'a str,
    tool: &'a str,
    action: Action<'a>,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

pub(crate) struct Call {
    pub(crate) scope: Arc<Scope>,
    pub(crate) invocation: Invocation,
    pub(crate) authority: Authority,
    pub(crate) memory: Memory,
    pub(crate) table: ResourceTable,
    /// Started by this call, and not kept.
    pub(crate) children: Vec<Child>,
    pub(crate) shown: Shown,
    pub(crate) reported_bytes: usize,
    pub(crate) last_log: Option<String>,
}

impl Call {
    pub(crate) fn new(scope: Arc<Scope>, invocation: Invocation, memory: Memory) -> Self {
        let authority = Authority {
            profile: scope.profile(),
            grant: invocation.tool.plugin.grant.clone(),
            effects: invocation.tool.manifest().effects.clone(),
        };
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        let (children, shown) = (Vec::new(), Shown::new());
        Self {
            scope,
            invocation,
            authority,
            memory,
            table,
            children,
            shown,
            reported_bytes: 0,
            last_log: None,
        }
    }

    /// Asks the policy, and records its answer. What cannot be recorded is not allowed.
    pub(crate) fn permit(&self, action: Action<'_>) -> Result<(), Error> {
        let denial = match self.authority.decide(action) {
            Decision::Allow => None,
            Decision::Deny(denial) => Some(denial.to_string()),
        };
        let Invocation { tool, turn, id, .. } = &self.invocation;
        let event = AuditEvent {
            session: &self.scope.session,
            turn: *turn,
            call: id,
            tool: &tool.name,
            action,
            allowed: denial.is_none(),
            reason: denial.as_deref(),
        };
        self.scope.surroundings.audit.record(&event).map_err(|error| {
            Error::new(
                ErrorKind::Failed,
                format!("Nothing runs without the audit log: {}", crate::causes(&error)),
            )
        })?;
        denial.map_or(Ok(()), |reason| Err(Error::new(ErrorKind::Denied, reason)))
    }

    /// Gives the plugin a handle on something.
    pub(crate) fn lend<T: Send + 'static>(&mut self, value: T) -> wasmtime::Result<Resource<T>> {
        self.table.push(value).map_err(|_| Exceeded::Count(MAX_HANDLES, "open handles").into())
    }

    /// Stops what the call left running, so that the next call starts after it.
    pub(crate) async fn finish(self) -> Shown {
        for child in &self.children {
            child.process.kill().await;
        }
        self.shown
    }
}
