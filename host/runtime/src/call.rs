//! The host's state for one call.

use std::sync::Arc;

use palisade_policy::{Authority, Capability, Need, Profile};
use serde_json::Value;
use tokio::sync::oneshot;
use wasmtime::component::{Resource, ResourceTable};

use crate::capability::process::Child;
use crate::capability::wasi::Wasi;
use crate::gate::Gate;
use crate::limits::{Exceeded, Memory};
use crate::scrub::Scrubber;
use crate::{Answer, Error, Outcome, Reviewed, Scope, Shown, Site, Tool, ToolResult, bindings};

const MAX_HANDLES: usize = 64;

/// Hears what happens while a call runs.
pub type Observer = dyn Fn(Note) + Send + Sync;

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
    pub observer: Arc<Observer>,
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
    /// Something that the host has done, which the user should know.
    Notice(String),
    /// The writes that waited have been put to the user.
    Reviewed(Reviewed),
    /// The call waits for the user.
    Question {
        /// What it would take to go on.
        need: Need,
        /// Dropping it means that there is nobody to ask.
        reply: oneshot::Sender<Answer>,
    },
}

pub(crate) struct Call {
    pub(crate) scope: Arc<Scope>,
    pub(crate) invocation: Invocation,
    pub(crate) gate: Arc<Gate>,
    /// The workspace, and then the further folders that it gets.
    pub(crate) sites: Vec<Arc<Site>>,
    /// Whether a write of its own waits for review.
    pub(crate) proposed: bool,
    pub(crate) rehearsing: bool,
    /// Whether it has had the index brought up to date.
    pub(crate) queried: bool,
    pub(crate) memory: Memory,
    pub(crate) table: ResourceTable,
    /// Made when it is first used.
    pub(crate) wasi: Option<Wasi>,
    /// Started by this call, and not kept.
    pub(crate) children: Vec<Child>,
    pub(crate) commands: Started,
    pub(crate) shown: Shown,
    pub(crate) scrubber: Scrubber,
    pub(crate) reported_bytes: usize,
    pub(crate) last_log: Option<String>,
    /// What the host adds to the result.
    pub(crate) remarks: Vec<String>,
}

/// What a call's commands mean for its end.
#[derive(Default)]
pub(crate) struct Started {
    pub(crate) inside: bool,
    pub(crate) outside: bool,
    /// A secret file that they could not see.
    pub(crate) hidden: Option<String>,
}

impl Call {
    pub(crate) fn new(scope: Arc<Scope>, mut invocation: Invocation, memory: Memory) -> Self {
        let Invocation { tool, id, .. } = &mut invocation;
        let mut grant = tool.plugin.grant.clone();
        grant.withheld.extend(scope.surroundings.rules().iter().flat_map(|rules| &rules.withheld));
        if let Some(deputy) = &scope.deputy {
            *id = format!("{}/{id}", deputy.name);
            let withheld = &tool.manifest().effects - &deputy.effects;
            grant.delegated = !withheld.is_empty();
            grant.withheld.extend(withheld);
            grant.capabilities.remove(&Capability::Desktop);
            grant.narrow_to(deputy.folder.as_deref());
        }
        let Invocation { tool, observer, .. } = &invocation;
        for terms in scope.surroundings.vault.terms() {
            if tool.plugin.bundled
                && terms.variable.is_some()
                && grant.capabilities.contains(&Capability::Process)
            {
                grant.secrets.insert(terms.name.clone());
            } else if grant.secrets.contains(&terms.name) {
                grant.hosts.push(terms.hosts.clone());
            }
        }
        let authority =
            Authority { profile: scope.profile(), grant, effects: tool.manifest().effects.clone() };
        let gate = Arc::new(Gate::new(&scope, authority, &invocation));
        scope.state().observer = Some(Arc::downgrade(observer));
        let (mut sites, scrubber) = (scope.sites(), scope.scrubber());
        // Any other plugin has been granted the workspace, and no more.
        if !tool.plugin.is_core() {
            sites.truncate(1);
        }
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        let (children, commands, shown, remarks) = Default::default();
        Self {
            scope,
            invocation,
            gate,
            sites,
            proposed: false,
            rehearsing: false,
            queried: false,
            memory,
            table,
            wasi: None,
            children,
            commands,
            shown,
            scrubber,
            reported_bytes: 0,
            last_log: None,
            remarks,
        }
    }

    /// Gives the plugin a handle on something.
    pub(crate) fn lend<T: Send + 'static>(&mut self, value: T) -> wasmtime::Result<Resource<T>> {
        self.table.push(value).map_err(|_| Exceeded::Count(MAX_HANDLES, "open handles").into())
    }

    /// The same for what it has asked for, unless that has failed.
    pub(crate) fn lend_made<T: Send + 'static>(
        &mut self,
        made: Result<T, Error>,
    ) -> bindings::Answer<Resource<T>> {
        made.map_or_else(|error| Ok(Err(error)), |value| self.lend(value).map(Ok))
    }

    /// Tells both the user and the model.
    pub(crate) fn announce(&mut self, notices: Vec<String>) {
        for notice in notices {
            (self.invocation.observer)(Note::Notice(notice.clone()));
            self.remarks.push(notice);
        }
    }

    /// Repairs what they should not have changed, unless they ran `outside` the sandbox.
    pub(crate) fn after_commands(&mut self, outside: bool) {
        let notices =
            self.sites.iter().flat_map(|site| site.placed(site.guard.after_command(outside))).collect();
        self.announce(notices);
    }

    /// Stops what the call left running and repairs what it should not have changed, so that the
    /// next call starts after all that.
    pub(crate) async fn finish(mut self, mut result: ToolResult, max_bytes: usize) -> ToolResult {
        for child in &self.children {
            child.process.kill().await;
        }
        if self.commands.inside || self.commands.outside {
            self.after_commands(self.commands.outside);
        }
        if let Some(file) = self
            .commands
            .hidden
            .take()
            .filter(|_| result.outcome == Outcome::Failed && self.invocation.tool.plugin.bundled)
            && !std::mem::replace(&mut self.scope.state().told_of_secrets, true)
        {
            self.remarks.push(format!("Commands cannot see {file}. If one needs it, put `cat {file} >/dev/null &&` first, and the user is asked."));
        }
        if self.wasi.is_some() {
            // All that the guest was told is a number.
            let refusals = std::mem::take(&mut self.gate.state().refusals);
            if result.outcome == Outcome::Failed && !refusals.is_empty() {
                result.outcome = Outcome::Denied;
            }
            let untold = refusals.into_iter().filter(|reason| !result.text.contains(reason));
            self.remarks.extend(untold.map(|reason| format!("Refused: {reason}.")));
        }
        if let Some(source) = self.scope.settle_mark().filter(|_| self.scope.profile() == Profile::Standard) {
            (self.invocation.observer)(Note::Notice(format!(
                "This session has read text from {source}, so new hosts, and changes made by plugins or with secrets, now need approval."
            )));
        }
        self.scrubber.add(self.scope.surroundings.vault.known());
        if let Some(rest) = Some(self.scrubber.rest()).filter(|rest| !rest.is_empty()) {
            (self.invocation.observer)(Note::Output(rest));
        }
        result.text = self.scrubber.whole(&result.text);
        let mut result = result.cut_to(max_bytes);
        // A tool can walk the same tree several times.
        let mut said = std::collections::BTreeSet::new();
        self.remarks.retain(|remark| said.insert(remark.clone()));
        result.text.extend(self.remarks.iter().map(|remark| format!("\n[{}]", self.scrubber.whole(remark))));
        ToolResult { shown: self.shown, ..result }
    }
}
