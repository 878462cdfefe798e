//! Calls an automation's tools, with nobody to ask, and joins what they say.

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use jiff::{SignedDuration, Timestamp};
use palisade_policy::{Effect, HostPattern, Reach};
use palisade_runtime::{Invocation, Outcome, Resolved, Runtime, Scope, Surroundings, Toolbox};
use palisade_store::SessionId;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::catalogue::{NEWS, feed_hosts};
use super::runner::Finding;
use super::{cleanup, facts};
use crate::review;
use crate::status::{Status, refusal};
use crate::wiring::{self, Setting};

const CHORES: &str = "chores";

type Options = Map<String, Value>;

pub(super) struct Steps<'a> {
    pub(super) setting: &'a Setting,
    cancel: &'a CancellationToken,
    surroundings: Arc<Surroundings>,
    runtime: Runtime,
    toolbox: OnceCell<Toolbox>,
}

/// The time so many of an option's units ago. `None` for 0.
pub(super) fn ago(options: &Options, name: &str, hours_each: i64) -> Result<Option<Timestamp>> {
    let count = options.get(name).and_then(Value::as_u64).and_then(|count| u32::try_from(count).ok());
    let count = count.with_context(|| format!("its skill needs a whole number for the option {name}"))?;
    let time = Timestamp::now().saturating_sub(SignedDuration::from_hours(i64::from(count) * hours_each))?;
    Ok((count > 0).then_some(time))
}

impl<'a> Steps<'a> {
    /// One tool's failure hides nothing of another's.
    pub(super) async fn run(
        setting: &'a Setting,
        tools: &[&str],
        options: &Options,
        cancel: &'a CancellationToken,
    ) -> Result<Finding> {
        let (runtime, surroundings) = (setting.runtime()?, setting.surroundings()?);
        let (steps, mut found) =
            (Self { setting, cancel, surroundings, runtime, toolbox: OnceCell::new() }, Vec::new());
        for tool in tools {
            let result = if cancel.is_cancelled() {
                Err(anyhow!("It was interrupted."))
            } else {
                steps.step(tool, options).await
            };
            found.push(result.map_or_else(
                |error| Finding::failure(format!("{tool} failed"), &error),
                |text| Finding::of(&text),
            ));
        }
        wiring::tell(steps.surroundings.close());
        let joined = |part: fn(&Finding) -> &str, between| {
            Vec::from_iter(found.iter().map(part).filter(|part| !part.is_empty())).join(between)
        };
        Ok(Finding {
            title: joined(|step| &step.title, "; "),
            text: joined(|step| &step.text, "\n\n"),
            status: found
                .iter()
                .map(|step| step.status)
                .find(|&status| status != Status::Done)
                .unwrap_or(Status::Done),
            quiet: found.iter().all(|step| step.quiet),
        })
    }

    async fn step(&self, tool: &str, options: &Options) -> Result<String> {
        let since = || anyhow::Ok(ago(options, "hours", 1)?.unwrap_or_else(Timestamp::now));
        match tool {
            "palisade.errors" => facts::errors(self.setting, since()?).await,
            "palisade.usage" => facts::usage(self.setting, since()?).await,
            "palisade.tickets" => facts::tickets(self).await,
            "palisade.cleanup" => cleanup::run(self.setting, options).await,
            _ if tool.starts_with("chores.") => self.chore(tool, options.clone()).await,
            _ => self.call(tool, options.clone().into()).await,
        }
    }

    pub(super) fn toolbox(&self) -> Result<&Toolbox> {
        match self.toolbox.get() {
            Some(toolbox) => Ok(toolbox),
            None => self.setting.toolbox().map(|toolbox| self.toolbox.get_or_init(|| toolbox)),
        }
    }

    /// One of the tools that a model has.
    pub(super) async fn call(&self, tool: &str, options: Value) -> Result<String> {
        self.call_in(self.toolbox()?, tool, options, SessionId::fresh(), true).await
    }

    /// The plugin gets no host but a feed's, and can write only for a checkpoint.
    async fn chore(&self, tool: &str, mut options: Options) -> Result<String> {
        let plugin = palisade_bundle::apart(CHORES)?;
        let mut grant = plugin.manifest().requested()?;
        let hosts = options.get("feeds").filter(|_| tool == NEWS).map_or(Ok(Vec::new()), feed_hosts)?;
        let local = hosts.iter().filter(|host| host.evident_reach() == Some(Reach::Loopback));
        (grant.any_host, grant.ports) = (false, local.map(|host| host.port()).collect());
        grant.hosts = hosts.iter().map(HostPattern::from).collect();
        let writes = options.get("checkpoint") == Some(&Value::Bool(true));
        grant.withheld.extend((!writes).then_some(Effect::Write));
        let protected = self.setting.config.git.courier().protected_branches;
        options.insert("protected".to_owned(), protected.into_iter().map(|pattern| pattern.0).collect());

        let (toolbox, session) = (palisade_catalogue::alone(plugin.granted(grant))?, SessionId::fresh());
        let result = self.call_in(&toolbox, tool, options.into(), session.clone(), writes).await;
        // `palisade undo` is for the user's last turn, and a checkpoint must not take that one's place.
        palisade_undo::forget(&self.surroundings.project, &session)?;
        result
    }

    /// The tool gets those of the options that it has parameters for.
    async fn call_in(
        &self,
        toolbox: &Toolbox,
        name: &str,
        options: Value,
        session: SessionId,
        writes: bool,
    ) -> Result<String> {
        let (tool, mut arguments) = match toolbox.resolve(name, options) {
            Resolved::Run(tool, arguments) => (tool, arguments),
            Resolved::Answered(_) => {
                return Err(anyhow!("There is no tool named {name}. `palisade tool list` shows them."));
            }
        };
        let schema = Value::from(tool.manifest().schema.parsed());
        arguments
            .as_object_mut()
            .into_iter()
            .for_each(|all| all.retain(|key, _| schema["properties"].get(key).is_some()));
        if writes && tool.manifest().effects.contains(&Effect::Write) {
            review::go_without(self.setting, &format!("calling {name} with no review"))?;
        }
        let (around, profile) = (Arc::clone(&self.surroundings), self.setting.profile(None)?);
        let scope = Arc::new(Scope::new(around, session, profile, None, Default::default()));
        let invocation =
            Invocation { tool, arguments, turn: 1, id: "automation".to_owned(), observer: Arc::new(drop) };
        let result = self.runtime.call(&scope, invocation, self.cancel).await;
        match result.outcome {
            // That a command has succeeded goes without saying.
            Outcome::Ok => Ok(result.text.trim_end().trim_end_matches("[Exit status 0]").to_owned()),
            Outcome::Denied | Outcome::Blocked => Err(refusal(anyhow!(result.text))),
            _ => Err(anyhow!(result.text)),
        }
    }
}
