//! `palisade session replay`: a recording takes the model's place.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use palisade_agent::{Emitter, Ending, Kind};
use palisade_model::{Call, Item, Reply, Stop, Usage};
use palisade_runtime::{Caller, Note, Outcome, Runtime, Scope, ToolResult, Toolbox};
use palisade_store::SessionId;
use tokio::sync::mpsc::unbounded_channel;
use tokio_util::sync::CancellationToken;

use super::Kept;
use super::export::{Entry, Recording};
use crate::draw::{self, Screen};
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};

#[derive(clap::Args)]
pub(crate) struct Replay {
    /// A session of this folder, or a file from --record or `export --json`
    source: String,
    /// Run its calls again here, under the usual policy, and stop at one that ends otherwise
    #[arg(long)]
    run: bool,
    /// Print one JSON event per line
    #[arg(long)]
    json: bool,
}

struct Tools {
    toolbox: Toolbox,
    runtime: Runtime,
    scope: Arc<Scope>,
    cancel: CancellationToken,
}

impl Tools {
    async fn call(
        &self,
        name: &str,
        call: &str,
        arguments: serde_json::Value,
        outlet: &Emitter,
    ) -> ToolResult {
        let (events, id) = (outlet.clone(), call.to_owned());
        let observer = Arc::new(move |note| match note {
            Note::Output(text) => events.emit(Kind::ToolOutput { id: id.clone(), text }),
            Note::Changed { path, diff } => events.emit(Kind::FileChanged { id: id.clone(), path, diff }),
            Note::Notice(text) => events.notice(text),
            // As in `run`, nobody is asked.
            _ => {}
        });
        let (runtime, scope, cancel) = (&self.runtime, &self.scope, &self.cancel);
        let caller = Caller { runtime, scope, turn: outlet.turn, cancel };
        caller.run(call, self.toolbox.resolve(name, arguments), observer).await
    }
}

pub(crate) async fn replay(setting: &Setting, Replay { source, run, json }: Replay) -> Result<Status> {
    let recording = if Path::new(&source).exists() {
        Recording::load(source.as_ref()).map_err(usage)?
    } else {
        let project = setting.project()?;
        let id = Kept(&project)
            .find(&source)
            .map_err(|error| usage(anyhow!("there is no such file, and {error}")))?;
        Recording::of(&project, &id)?
    };
    let surroundings = run.then(|| setting.surroundings()).transpose()?;
    let tools = surroundings.as_ref().map(|surroundings| {
        crate::review::go_without(setting, "replaying calls with no review")?;
        let (shown, profile) = (Some(Default::default()), setting.profile(None)?);
        let scope =
            Scope::new(Arc::clone(surroundings), SessionId::fresh(), profile, shown, Default::default());
        let (toolbox, runtime) = (setting.toolbox()?, setting.runtime()?);
        anyhow::Ok(Tools { toolbox, runtime, scope: Arc::new(scope), cancel: Signals::all()?.cancelling() })
    });
    let tools = tools.transpose()?;

    let (sender, mut events) = unbounded_channel();
    let mut outlet = Emitter::new(0, sender);
    let mut status = Ok(Status::Done);
    for entries in recording.items.chunk_by(|one, next| one.turn == next.turn) {
        outlet.turn = entries[0].turn;
        let play = async {
            let (outcome, cause) = turn(entries, tools.as_ref(), &outlet).await.err().unzip();
            let (outcome, usage) = (outcome.unwrap_or(Ending::Done), Usage::default());
            outlet.emit(Kind::TurnFinished { outcome, cause, usage, session_usage: usage });
            std::future::pending().await
        };
        let show = async {
            if json {
                draw::print_events(&mut events).await
            } else {
                Screen::replaying(setting.config.display).follow(&mut events, |_, _| Ok(false)).await
            }
        };
        status = tokio::select! { status = show => status, status = play => status };
        if !matches!(status, Ok(Status::Done)) {
            break;
        }
    }
    wiring::tell(surroundings.iter().flat_map(|surroundings| surroundings.close()));
    status
}

async fn turn(entries: &[Entry], tools: Option<&Tools>, outlet: &Emitter) -> Result<(), (Ending, String)> {
    let mut awaited = VecDeque::new();
    for (at, Entry { item, .. }) in entries.iter().enumerate() {
        // For the screen to keep up, or the events would be a second copy of a long turn.
        tokio::task::yield_now().await;
        match item {
            Item::User { text } if at == 0 => outlet.emit(Kind::TurnStarted { prompt: text.clone() }),
            Item::User { text } if palisade_rules::is_rules(text) || palisade_memory::is_notes(text) => {}
            Item::User { text } if palisade_workflow::starter::is_pack(text) => {}
            Item::User { text } => {
                outlet.notice(text);
                // An edit that follows counts on these having been read.
                for (tools, path) in
                    palisade_workflow::attach::paths(text).filter_map(|path| Some((tools?, path)))
                {
                    tools.call("read", "mention", serde_json::json!({"path": path}), outlet).await;
                }
            }
            Item::Image(image) => outlet.notice(format!("An image: {}", image.name)),
            Item::Assistant(reply) => awaited = say(reply, outlet),
            Item::Tool { text, failed, .. } => {
                let Some(call) = awaited.pop_front() else { continue };
                let arguments: serde_json::Value = serde_json::from_str(&call.arguments).unwrap_or_default();
                let (id, tool) = (call.id.clone(), call.name.clone());
                outlet.emit(Kind::ToolStarted {
                    id: id.clone(),
                    tool: tool.clone(),
                    arguments: arguments.clone(),
                });
                let recorded = palisade_conversation::recorded_result(text, *failed);
                let ToolResult { outcome, text, .. } = match tools {
                    // What was refused, stopped or never ran is not tried now.
                    Some(tools)
                        if call.fault.is_none()
                            && matches!(recorded.outcome, Outcome::Ok | Outcome::Failed) =>
                    {
                        tools.call(&call.name, &call.id, arguments, outlet).await
                    }
                    _ => recorded.clone(),
                };
                outlet.emit(Kind::ToolFinished { id, tool: tool.clone(), outcome, text });
                if outcome != recorded.outcome {
                    let ending = match outcome {
                        Outcome::Interrupted => Ending::Interrupted,
                        Outcome::Denied | Outcome::Blocked => Ending::Refused,
                        Outcome::Ok | Outcome::Failed | Outcome::TimedOut | Outcome::Limit => Ending::Failed,
                    };
                    let then = recorded.outcome;
                    return Err((
                        ending,
                        format!("{tool} ended as \"{outcome}\", and as \"{then}\" in the recording"),
                    ));
                }
            }
        }
    }
    Ok(())
}

/// Returns its calls.
fn say<'a>(reply: &'a Reply, outlet: &Emitter) -> VecDeque<&'a Call> {
    let (text, calls) = (reply.text(), VecDeque::from_iter(reply.calls()));
    if !text.is_empty() {
        outlet.emit(Kind::Text { text: text.clone() });
    }
    outlet.emit(Kind::Reply { text, calls: calls.len(), stop: Stop::Finished, usage: Usage::default() });
    calls
}
