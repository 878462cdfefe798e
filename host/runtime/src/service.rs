//! Tools that native code serves, such as an MCP server's. They pass the same gate as a component's.

use std::pin::Pin;
use std::sync::Arc;

use palisade_policy::{Action, Profile};
use palisade_sandbox::{Process, Streams};
use reqwest::{Client, Url};
use serde_json::Value;

use crate::call::Call;
use crate::gate::Gate;
use crate::{Note, ToolResult};

/// What serves a plugin's tools.
pub trait Service: Send + Sync {
    /// Runs one tool. The future is dropped if the user stops the call, or its time runs out.
    fn call<'a>(
        &'a self,
        loan: Loan<'a>,
        tool: &'a str,
        arguments: Value,
    ) -> Pin<Box<dyn Future<Output = ToolResult> + Send + 'a>>;
}

/// One call's authority. An error is the result that the call should end with.
pub struct Loan<'a>(pub(crate) &'a mut Call);

impl Loan<'_> {
    /// The session's ceiling.
    pub fn profile(&self) -> Profile {
        self.0.gate.authority.profile
    }

    /// Asks the policy, and the user if it says so, and records the answer.
    pub async fn permit(&mut self, action: Action<'_>) -> Result<(), ToolResult> {
        Ok(self.0.gate.permit(action).await?)
    }

    /// Shows text while the call runs.
    pub fn progress(&mut self, text: &str) {
        (self.0.invocation.observer)(Note::Output(self.0.scrubber.whole(text)));
    }

    /// The plugin's program that still runs in this session, if there is one.
    pub async fn running(&mut self) -> Result<Option<Arc<Process>>, ToolResult> {
        let name = self.0.plugin_name().to_owned();
        if !self.0.scope.state().kept.get(&name, &name).is_some_and(|child| child.process.is_alive()) {
            return Ok(None);
        }
        // What it changes from here on is this call's doing.
        self.0.commands.inside = true;
        Ok(Some(self.0.take_up(&name).await?.process))
    }

    /// Starts it in the sandbox, to be spoken to through [`Process::take_pipes`]. It is stopped when the
    /// session ends or its profile narrows.
    pub async fn start(&mut self, words: Vec<String>) -> Result<Arc<Process>, ToolResult> {
        let streams = Streams { open_input: true, direct: true, ..Streams::default() };
        let child = self.0.start(words, streams, false).await?;
        self.0.children.push(child.clone());
        self.0.keep_child(child.clone(), self.0.plugin_name().to_owned()).await?;
        Ok(child.process)
    }

    /// The network, with this call's authority, for as long as the session lasts.
    pub fn network(&self) -> Network {
        Network(Arc::clone(&self.0.gate))
    }
}

/// Gives clients for hosts that the policy allows.
#[derive(Clone)]
pub struct Network(Arc<Gate>);

impl Network {
    /// One for this address's host alone, which follows no redirect. It must be sent nowhere else.
    pub async fn client(&self, url: &Url) -> Result<Client, ToolResult> {
        let host = crate::exchange::host_of(url)?;
        Ok(self.0.client(url, host).await?)
    }
}
