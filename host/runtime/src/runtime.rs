//! Runs one call: a fresh instance, within its limits, until it returns or is stopped.

use std::path::Path;
use std::sync::Arc;

use palisade_policy::{Action, Effect, Review};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use wasmtime::{Engine, Store, Trap, UpdateDeadline};

use crate::call::Call;
use crate::compiler::{self, Compiler};
use crate::limits::{Exceeded, Memory, Ticker};
use crate::plugin::Body;
use crate::{
    Invocation, Limits, LoadError, Loan, Moment, Outcome, Reviewed, Scope, Surroundings, Tool, ToolResult,
    bindings, causes, dialect,
};

/// The most that a plugin can hand the host at once: the largest body, and room to spare.
const TRANSFER_BYTES: usize = 33 << 20;

/// The WebAssembly engine. One serves every session of a process.
pub struct Runtime {
    engine: Engine,
    compiler: Arc<Compiler>,
    ticker: Ticker,
    limits: Limits,
}

impl Runtime {
    /// A runtime that keeps native code under `cache`.
    pub fn new(cache: &Path, limits: Limits) -> Result<Self, LoadError> {
        let engine = compiler::engine()?;
        let compiler = Arc::new(Compiler::new(&engine, cache));
        Ok(Self { ticker: Ticker::start(&engine).map_err(wasmtime::Error::from)?, engine, compiler, limits })
    }

    /// Finds the workspace's protected files in the background, so that the first call does not wait.
    pub fn survey(surroundings: &Arc<Surroundings>) {
        let surroundings = Arc::clone(surroundings);
        tokio::task::spawn_blocking(move || surroundings.guard.secrets());
    }

    /// Runs a call to its end. Whatever the plugin does, only this call fails.
    pub async fn call(
        &self,
        scope: &Arc<Scope>,
        invocation: Invocation,
        cancel: &CancellationToken,
    ) -> ToolResult {
        if cancel.is_cancelled() {
            return ToolResult::new(Outcome::Interrupted, "The user stopped this call before it ran.");
        }
        let tool = Arc::clone(&invocation.tool);
        let arguments = invocation.arguments.clone();
        let call = Call::new(Arc::clone(scope), invocation, Memory::new(self.limits.memory_bytes));
        if let Err(refusal) = call.gate.permit(Action::Call(&tool.name)).await {
            return refusal.into();
        }
        let Invocation { turn, id, observer, .. } = &call.invocation;
        let (turn, id, observer) = (*turn, id.clone(), Arc::clone(observer));
        if tool.sees_the_disk()
            && let Some(unrun) = held_up(scope.review(turn, true, &*observer, cancel).await, cancel)
        {
            return unrun;
        }
        let moment = Moment { session: &scope.session, turn, call: &id };
        let (is_deputy, writes) = (scope.deputy.is_some(), call.gate.authority.has(Effect::Write));
        let _alone = match is_deputy && writes {
            true => cancel.run_until_cancelled(scope.lead().changing.lock()).await,
            false => None,
        };
        let sites = if tool.runs_programs() && (writes || !is_deputy) && !cancel.is_cancelled() {
            call.sites.clone()
        } else {
            Vec::new()
        };
        for (index, site) in sites.iter().enumerate() {
            if let Err(unrun) = site.before(moment, &*observer, cancel).await {
                sites[..index].iter().for_each(|site| site.after(moment, &*observer));
                return unrun;
            }
        }
        let mut store = new_store(&self.engine, call, |call| &mut call.memory);
        let ended = cancel.run_until_cancelled(self.run(&mut store, &tool, arguments)).await;
        if ended.is_none() && matches!(tool.plugin.body, Body::Served(_)) {
            // Its server is being told, and a headless run is about to exit.
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
        let mut call = store.into_data();
        call.log_output();
        if !tool.plugin.bundled {
            scope.hear(format!("the plugin {}", tool.plugin.manifest.name));
        }
        let result = match ended {
            Some(Ok(result)) => result,
            Some(Err(error)) => stopped(&tool.name, &error, call.last_log.as_deref()),
            None => {
                let text = "The user stopped this call while it ran. It may have done part of its work.";
                ToolResult::new(Outcome::Interrupted, text)
            }
        };
        let proposed = call.proposed;
        let mut result = call.finish(result, self.limits.result_bytes).await;
        sites.iter().for_each(|site| site.after(moment, &*observer));
        let reviewed = match proposed.then(|| scope.reviewing()) {
            Some(Review::Each) => scope.review(turn, true, &*observer, cancel).await,
            _ => Reviewed { waiting: proposed.into(), ..Reviewed::default() },
        };
        match reviewed {
            Reviewed { report: Some(text), written, .. } if written.is_empty() => {
                (result.outcome, result.text) = (Outcome::Denied, text)
            }
            Reviewed { report: Some(text), .. } => result.text += &format!("\n{text}"),
            Reviewed { waiting: 1.., .. } => {
                result.text += "\n[This waits for the user's review. File tools show it already.]"
            }
            Reviewed { .. } => {}
        }
        result
    }

    async fn run(
        &self,
        store: &mut Store<Call>,
        tool: &Tool,
        arguments: Value,
    ) -> wasmtime::Result<ToolResult> {
        let own = tool.manifest();
        let code = match &tool.plugin.body {
            Body::Component(code) => code,
            Body::Served(service) => {
                let call = service.call(Loan(store.data_mut()), &own.name, arguments);
                return self.ticker.time(&self.limits, async { Ok(call.await) }).await;
            }
        };
        let compiled = match self.compiler.ready(code).await {
            Ok(compiled) => compiled,
            Err(error) => {
                let text = format!("{} cannot run: {}", tool.name, causes(&error));
                return Ok(ToolResult::new(Outcome::Failed, text));
            }
        };
        let call = async {
            let instance = compiled.instantiate_async(&mut *store).await?;
            if let Some(dialect) = code.dialect {
                return dialect::call(dialect, store, instance, own, &arguments).await;
            }
            let exports = bindings::Plugin::new(&mut *store, &instance)?;
            let returned =
                exports.palisade_plugin_tools().call_call(store, &own.name, &arguments.to_string()).await;
            returned.map(ToolResult::returned)
        };
        self.ticker.time(&self.limits, call).await
    }
}

/// The result of a call that counted on writes which have not all landed.
fn held_up(Reviewed { waiting, report, .. }: Reviewed, cancel: &CancellationToken) -> Option<ToolResult> {
    let waits =
        (waiting > 0).then_some("Your changes still wait for the user's review, and it would not see them.");
    let why: Vec<_> = report.as_deref().into_iter().chain(waits).collect();
    let outcome = if cancel.is_cancelled() { Outcome::Interrupted } else { Outcome::Denied };
    (!why.is_empty()).then(|| ToolResult::new(outcome, format!("This call was not run. {}", why.join("\n"))))
}

pub(crate) fn new_store<T: Send>(engine: &Engine, data: T, memory: fn(&mut T) -> &mut Memory) -> Store<T> {
    let mut store = Store::new(engine, data);
    store.limiter(move |data| memory(data));
    store.set_hostcall_fuel(TRANSFER_BYTES);
    store.set_epoch_deadline(1);
    // Tokio's own yield lets it see to timers and signals before the guest goes on.
    store.epoch_deadline_callback(|_| Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now()))));
    store
}

fn stopped(tool: &str, error: &wasmtime::Error, last_log: Option<&str>) -> ToolResult {
    if let Some(exceeded) = error.downcast_ref::<Exceeded>() {
        return ToolResult::new(exceeded.outcome(), format!("{tool} {exceeded}, and was stopped."));
    }
    let cause = error.downcast_ref::<Trap>().map_or_else(|| format!("{error:#}"), Trap::to_string);
    let said = last_log.map(|line| format!(" It last said: {line}")).unwrap_or_default();
    ToolResult::new(Outcome::Failed, format!("{tool} crashed ({cause}).{said}"))
}
