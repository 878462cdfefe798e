//! The user's commands that run before and after a tool, and at the end of a turn.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use futures_util::future::BoxFuture;
use palisade_agent::{Advice, Aide, Desk, Ending, Planned};
use palisade_model::Item;
use palisade_policy::{Pattern, Profile, Review};
use palisade_runtime::{Outcome, ToolResult};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::program::{Ended, Line, Program, Seconds, Station, with_output};

/// Of what a hook is given.
const VERSION: u32 = 1;
/// How often the hooks at the end of one turn can send the model back to work.
const MAX_RETURNS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum When {
    BeforeTool,
    AfterTool,
    TurnEnd,
}

/// One of the config's `[hooks]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    when: When,
    /// Without a list, it is for every tool.
    tools: Option<Vec<Pattern>>,
    command: Line,
    #[serde(default)]
    timeout_s: Seconds,
}

impl Hook {
    fn is_for(&self, when: When, tool: &str) -> bool {
        let listed = |tools: &Vec<Pattern>| tools.iter().any(|pattern| pattern.matches_name(tool));
        self.when == when && self.tools.as_ref().is_none_or(listed)
    }
}

/// Runs hooks, and tells the user of those that do not work.
#[derive(Default)]
struct Runner {
    /// The user hears of each once.
    forbidden: BTreeSet<String>,
}

impl Runner {
    /// `about` is added to its input, and `id` is the call that it belongs to.
    async fn run(
        &mut self,
        station: &dyn Station,
        id: &str,
        (name, hook): (&String, &Hook),
        about: Value,
    ) -> (Ended, String) {
        let mut input = json!({"version": VERSION, "hook": name, "when": hook.when, "turn": station.turn()});
        input
            .as_object_mut()
            .into_iter()
            .zip(about.as_object())
            .for_each(|(input, more)| input.extend(more.clone()));
        // What it wrote would go unreviewed, and asking before each call would make hooks useless.
        let writes = station.scope().reviewing() == Review::Off;
        let (line, timeout, input) = (hook.command.clone(), hook.timeout_s, format!("{input}\n"));
        let program =
            Program { hook: Some(name.clone()), line, arguments: Vec::new(), input, timeout, writes };
        let (ended, mut output) = program.run(station, &format!("{id}-{name}")).await;
        match &ended {
            Ended::Forbidden if self.forbidden.insert(name.clone()) => {
                station.notice(format!("The hook {name} does not run, as {output}."));
            }
            Ended::Broken(how) => station.notice(with_output(&format!("The hook {name} {how}"), &output)),
            Ended::Objected(_) if !writes => {
                output +=
                    "\n[In review mode a hook cannot write in the workspace, and sees no change that waits.]";
            }
            Ended::Objected(_) if station.scope().profile() == Profile::Restricted => {
                output += "\n[The workspace is read-only now, for a hook too.]";
            }
            _ => {}
        }
        (ended, output.trim_start().to_owned())
    }
}

/// What the model is told of a hook that has not kept a call from running.
fn remark(name: &str, ended: &Ended, output: &str) -> Option<String> {
    let how = match ended {
        Ended::Passed if output.is_empty() => return None,
        Ended::Forbidden | Ended::Interrupted => return None,
        Ended::Passed => "says".to_owned(),
        Ended::Objected(code) => format!("failed with exit status {code}"),
        Ended::Broken(how) => how.clone(),
    };
    Some(format!("\n[{}]", with_output(&format!("The hook {name} {how}"), output)))
}

/// The hooks around one agent's calls.
pub struct ToolHooks {
    hooks: BTreeMap<String, Hook>,
    /// Calls that only read run together, but their hooks can write, so those take turns.
    state: Mutex<State>,
    checked: AtomicBool,
}

#[derive(Default)]
struct State {
    runner: Runner,
    /// The calls that the hooks before them have let run, each with what those said.
    passed: BTreeMap<String, String>,
}

impl ToolHooks {
    /// They run in the order of their names.
    pub fn new(hooks: BTreeMap<String, Hook>) -> Self {
        Self { hooks, state: Mutex::default(), checked: AtomicBool::new(false) }
    }

    /// A hook for a tool that has been misspelt would let every call pass, and nobody would know.
    fn check(&self, desk: &Desk) {
        for (name, Hook { when, tools, .. }) in &self.hooks {
            let Some(patterns) = tools else { continue };
            if *when == When::TurnEnd {
                desk.events.notice(format!(
                    "The hook {name} runs at the end of every turn, whatever its `tools` are."
                ));
                continue;
            }
            let (toolbox, offers) = (desk.parts.toolbox.whole(), desk.parts.toolbox.offers());
            let tools = toolbox.tools();
            let names = || tools.iter().map(|tool| &tool.name).chain(offers.iter().map(|offer| &offer.name));
            for pattern in patterns.iter().filter(|pattern| !names().any(|name| pattern.matches_name(name))) {
                desk.events.notice(format!(
                    "The hook {name} is for `{pattern}`, which is no tool here. `palisade tool list` has their names."
                ));
            }
        }
    }

    /// Runs those that come before a call. One that is given a result is not to run.
    pub async fn before(&self, station: &dyn Station, call: &Planned) -> Option<ToolResult> {
        let (mut state, mut said) = (self.state.lock().await, String::new());
        for hook @ (name, _) in
            self.hooks.iter().filter(|(_, hook)| hook.is_for(When::BeforeTool, &call.tool))
        {
            let about = json!({"id": call.id, "tool": call.tool, "arguments": call.arguments});
            let (ended, output) = state.runner.run(station, &call.id, hook, about).await;
            let (outcome, why) = match &ended {
                Ended::Passed | Ended::Forbidden => {
                    said.extend(remark(name, &ended, &output));
                    continue;
                }
                Ended::Objected(_) => (Outcome::Denied, format!("The user's hook {name} refused it")),
                Ended::Broken(how) => {
                    (Outcome::Denied, format!("The user's hook {name} has to allow it, and {how}"))
                }
                Ended::Interrupted => {
                    return Some(ToolResult::new(
                        Outcome::Interrupted,
                        "The user stopped this call before it ran.",
                    ));
                }
            };
            return Some(ToolResult::new(
                outcome,
                with_output(&format!("This call was not run. {why}"), &output),
            ));
        }
        state.passed.insert(call.id.clone(), said);
        None
    }

    /// Runs those that follow it, and adds what they say to its result.
    pub async fn after(
        &self,
        station: &dyn Station,
        call: &Planned,
        written: &[String],
        result: &mut ToolResult,
    ) {
        let mut state = self.state.lock().await;
        let Some(mut said) = state.passed.remove(&call.id) else { return };
        for hook @ (name, _) in self.hooks.iter().filter(|(_, hook)| hook.is_for(When::AfterTool, &call.tool))
        {
            let about = json!({
                "id": call.id, "tool": call.tool, "arguments": call.arguments,
                "outcome": result.outcome, "text": result.text, "written": written,
            });
            let (ended, output) = state.runner.run(station, &call.id, hook, about).await;
            if let Ended::Objected(code) = ended {
                station.notice(format!(
                    "The hook {name} failed with exit status {code}, and the model is told."
                ));
            }
            said.extend(remark(name, &ended, &output));
        }
        result.text += &said;
    }
}

impl Aide for ToolHooks {
    fn begin(&self, desk: &Desk) {
        if !self.checked.swap(true, Ordering::Relaxed) {
            self.check(desk);
        }
    }

    fn before_call<'a>(&'a self, desk: &'a Desk, call: &'a Planned) -> BoxFuture<'a, Option<ToolResult>> {
        Box::pin(self.before(desk, call))
    }

    fn after_call<'a>(
        &'a self,
        desk: &'a Desk,
        call: &'a Planned,
        written: &'a [String],
        result: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        Box::pin(self.after(desk, call, written, result))
    }
}

/// The hooks that run when the model has given its answer.
pub struct EndHooks {
    hooks: BTreeMap<String, Hook>,
    runner: Mutex<Runner>,
    /// How often they have sent the model back in this turn.
    returns: AtomicU32,
}

impl EndHooks {
    /// They run in the order of their names, until one fails.
    pub fn new(mut hooks: BTreeMap<String, Hook>) -> Self {
        hooks.retain(|_, hook| hook.when == When::TurnEnd);
        Self { hooks, runner: Mutex::default(), returns: AtomicU32::new(0) }
    }

    async fn judge(&self, desk: &Desk, items: &[Item]) -> Option<Advice> {
        let returns = self.returns.load(Ordering::Relaxed);
        for hook @ (name, _) in &self.hooks {
            let answer =
                if let Some(Item::Assistant(reply)) = items.last() { reply.text() } else { String::new() };
            let about = json!({"answer": answer, "attempt": returns + 1});
            let (ended, output) = self.runner.lock().await.run(desk, "end", hook, about).await;
            let failed = |code| format!("The hook {name} failed with exit status {code}");
            match ended {
                Ended::Passed if !output.is_empty() => {
                    desk.events.notice(format!("The hook {name} says:\n{output}"))
                }
                Ended::Passed | Ended::Forbidden => {}
                Ended::Interrupted => return None,
                Ended::Broken(how) => {
                    return Some(Advice::End(Ending::Failed, format!("the hook {name} {how}")));
                }
                Ended::Objected(code) => {
                    let said = with_output(&failed(code), &output);
                    desk.events.notice(&said);
                    return Some(if self.returns.fetch_add(1, Ordering::Relaxed) < MAX_RETURNS {
                        Advice::Tell(format!("[{said}]\nDeal with that, and then answer again."))
                    } else {
                        Advice::End(
                            Ending::Failed,
                            format!("the hook {name} still fails after {MAX_RETURNS} more tries"),
                        )
                    });
                }
            }
        }
        None
    }
}

impl Aide for EndHooks {
    fn begin(&self, _: &Desk) {
        self.returns.store(0, Ordering::Relaxed);
    }

    fn after_answer<'a>(&'a self, desk: &'a Desk, items: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        Box::pin(self.judge(desk, items))
    }
}
