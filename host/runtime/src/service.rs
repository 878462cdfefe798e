//! Tools that native code serves, such as an MCP server's. They pass the same gate as a component's.

use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use palisade_policy::{Action, Host, Need, Reach, Switches};
use palisade_sandbox::{Error, Judge, Process, Refusal, Streams};
use reqwest::{Client, Url};
use serde_json::Value;

use crate::call::Call;
use crate::exchange::{Request, Response, host_of};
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
    /// Whether the admin policy leaves a switch on.
    pub fn allows(&self, switch: impl Fn(&Switches) -> bool) -> bool {
        self.0.scope.surroundings.rules().is_ok_and(|rules| rules.allow(switch))
    }

    /// A secret's value, if the user agrees.
    pub async fn disclose(&mut self, secret: &str) -> Result<String, ToolResult> {
        Ok(self.0.disclose(secret.to_owned()).await?)
    }

    /// Asks the policy, and the user if it says so, and records the answer.
    pub async fn permit(&mut self, action: Action<'_>) -> Result<(), ToolResult> {
        Ok(self.0.gate.permit(action).await?)
    }

    /// Shows text while the call runs.
    pub fn progress(&mut self, text: &str) {
        self.0.scrubber.add(self.0.scope.surroundings.vault.known());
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
    /// session ends or its profile narrows. `explain` words the sandbox's failure to start it.
    pub async fn start(
        &mut self,
        words: Vec<String>,
        explain: impl FnOnce(Error) -> ToolResult,
    ) -> Result<Arc<Process>, ToolResult> {
        let streams = Streams { open_input: true, direct: true, ..Streams::default() };
        let child = self.0.start(words, streams, false).await?.map_err(explain)?;
        self.0.children.push(child.clone());
        self.0.keep_child(child.clone(), self.0.plugin_name().to_owned()).await?;
        Ok(child.process)
    }

    /// Starts a program in the sandbox, which ends with the call at the latest.
    pub async fn spawn(&mut self, words: Vec<String>, streams: Streams) -> Result<Arc<Process>, ToolResult> {
        let child = self.0.start(words, streams, false).await?.map_err(ToolResult::failed)?;
        self.0.children.push(child.clone());
        Ok(child.process)
    }

    /// The workspace and the sandbox, and the `TMPDIR` of the call's programs.
    pub fn places(&self) -> Result<(Arc<crate::Surroundings>, std::path::PathBuf), crate::Error> {
        Ok((Arc::clone(&self.0.scope.surroundings), self.0.places(&self.0.gate.authority)?.0.temp))
    }

    /// Drops this when the call ends.
    pub fn hold(&mut self, value: impl Send + 'static) {
        drop(self.0.table.push(value));
    }

    /// Judges hosts as [`Lease::client`] does, but opens none of them to the call's own programs.
    pub fn judge(&self, near: Vec<Reach>) -> impl Judge + use<> {
        let gate = Arc::new(Gate::new(&self.0.scope, self.0.gate.authority.clone(), &self.0.invocation));
        Chosen { gate, near, found: Mutex::default() }
    }

    /// This call's authority, for what outlasts it.
    pub fn lease(&self) -> Lease {
        Lease(Arc::clone(&self.0.gate))
    }
}

/// One call's authority, for as long as its session lasts. The program that it started has the same.
#[derive(Clone)]
pub struct Lease(Arc<Gate>);

impl Lease {
    /// Whether its session goes on, with the profile that it had.
    pub fn is_current(&self) -> bool {
        self.0.scope().is_ok_and(|scope| scope.profile() == self.0.authority.profile)
    }

    /// How long the user has taken over its questions.
    pub fn waited(&self) -> Duration {
        self.0.waited()
    }

    /// What its program has been refused since this was last asked.
    pub fn refusals(&self) -> Vec<String> {
        std::mem::take(&mut self.0.state().refusals)
    }

    /// A client for this address's host alone, which follows no redirect and must be sent nowhere else.
    /// The user has chosen the host, so it needs no approval unless its addresses have a reach outside
    /// `near`. Every rule that can refuse it holds. Also returns the reaches that they have.
    pub async fn client(&self, url: &Url, near: &[Reach]) -> Result<(Client, Vec<Reach>), ToolResult> {
        let judge = Chosen { gate: Arc::clone(&self.0), near: near.to_vec(), found: Mutex::default() };
        let client = self.0.client(url, host_of(url)?, &judge).await?;
        Ok((client, judge.found.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }
}

/// The gate, for a host that the user has chosen.
struct Chosen {
    gate: Arc<Gate>,
    near: Vec<Reach>,
    found: Mutex<Vec<Reach>>,
}

/// Whether choosing a host approves an address of it. One approval covers private and link-local
/// addresses alike, so the second kind, where clouds keep their credentials, is refused here.
fn approves(near: &[Reach], host: &Host, reach: Reach) -> Result<bool, String> {
    match reach {
        Reach::LinkLocal => Err(format!("{host} has a link-local address, which no service may use")),
        _ => Ok(near.contains(&reach)),
    }
}

impl Judge for Chosen {
    async fn name(&self, host: &Host) -> Result<(), String> {
        self.gate.approve(Need::NewHost(host.clone()));
        self.gate.name(host).await
    }

    async fn address(&self, host: &Host, reach: Reach) -> Result<(), String> {
        if let (true, Some(need)) =
            (approves(&self.near, host, reach)?, Action::Resolved { host, reach }.need())
        {
            self.gate.approve(need);
        }
        self.found.lock().unwrap_or_else(PoisonError::into_inner).push(reach);
        self.gate.address(host, reach).await
    }

    async fn forward(&self, secret: &str, path: &str, request: Request) -> Result<Response, Refusal> {
        self.gate.forward(secret, path, request).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choosing_a_host_approves_only_the_reaches_that_are_named_and_never_a_link_local_one() {
        let host = Host::parse("a.test:443", None).unwrap();
        let near = [Reach::Private, Reach::LinkLocal];
        let approved = [Reach::Private, Reach::Loopback, Reach::LinkLocal]
            .map(|reach| approves(&near, &host, reach).ok());
        assert_eq!(approved, [Some(true), Some(false), None]);
    }
}
