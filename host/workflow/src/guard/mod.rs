//! The guard: pauses an agent that has done much without its user, or that goes round in circles.

mod loops;
mod meter;
mod settings;

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use futures_util::future::BoxFuture;
use palisade_agent::{Advice, Aide, Desk, Ending, Planned};
use palisade_model::{Item, Role};
use palisade_policy::{Effect, Need};
use palisade_runtime::{Answer, Outcome, Shown, ToolResult};

use loops::{Finding, Loops};
use meter::Meter;
use palisade_checks::changes;
pub use settings::{Limits, Settings};

const NEAR_LOOP: &str =
    "\n[You have had this before, and nothing has changed since. Try another way, or say what stops you.]";

/// Why the guard steps in.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Trip {
    Calls(u64),
    Tool(String, u64),
    Events(u64),
    Time(Duration),
    /// What has recurred, and how often.
    Loop(String, u32),
}

impl fmt::Display for Trip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = "the turn reached its limit of";
        match self {
            Self::Calls(most) => write!(f, "{limit} {most} tool calls (--max-tool-calls)"),
            Self::Tool(tool, most) => write!(f, "{limit} {most} calls of {tool} (guard.tools)"),
            Self::Events(most) => write!(f, "{limit} {most} events (guard.events)"),
            Self::Time(most) => write!(f, "{limit} {} s without the user (guard.time_s)", most.as_secs()),
            Self::Loop(what, times) => {
                write!(f, "the turn seems stuck: {what} came {times} times with no progress (guard.repeats)")
            }
        }
    }
}

/// One agent's.
pub struct Guard {
    limits: Limits,
    state: Mutex<State>,
    /// Calls that run together meet a limit together, and the user is asked once.
    asking: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    meter: Meter,
    loops: Loops,
    /// How many answers the user had given when this last looked.
    answers: u64,
    /// When the last call began that runs programs.
    command_began: Option<SystemTime>,
    /// A loop that is put to the user before the next request.
    found: Option<Trip>,
    /// What is to come before the next request. Until then, no call runs.
    verdict: Option<Advice>,
}

impl State {
    fn reset(&mut self) {
        self.meter.reset(Instant::now());
        self.loops.reset();
        self.found = None;
    }
}

impl Guard {
    /// With nothing counted yet.
    pub fn new(limits: Limits) -> Self {
        Self { limits, state: Mutex::default(), asking: tokio::sync::Mutex::new(()) }
    }

    /// Any answer shows that the user is there.
    fn state(&self, desk: &Desk) -> MutexGuard<'_, State> {
        let (mut state, answers) =
            (self.state.lock().unwrap_or_else(PoisonError::into_inner), desk.answers());
        if std::mem::replace(&mut state.answers, answers) != answers {
            state.reset();
        }
        state
    }

    /// The user has spoken, so every count starts again.
    fn reset(&self, desk: &Desk) {
        let mut state = self.state(desk);
        state.reset();
        state.verdict = None;
    }

    /// `None` if the user lets the work go on as it is.
    async fn pause(&self, desk: &Desk, id: &str, trip: &Trip) -> Option<Advice> {
        let (answer, way_out) = match desk.parts.attended {
            true => (desk.ask(id, Need::Onward(trip.to_string())).await, "say \"go on\" to continue"),
            false => (None, "--continue goes on from here"),
        };
        match answer {
            Some(Answer::Once | Answer::Always) => None,
            Some(Answer::Reject(instead)) if !instead.is_empty() => {
                Some(Advice::Tell(desk.parts.surroundings.scrub(&instead)))
            }
            _ => Some(Advice::End(Ending::Limit, format!("{trip}; {way_out}"))),
        }
    }
}

/// Whether its time is that of programs or subagents. A local write takes none, unless it waits for those.
fn runs_programs(call: &Planned) -> bool {
    let has = |effect| call.resolved.as_ref().is_some_and(|tool| tool.manifest().effects.contains(&effect));
    has(Effect::Execute) || has(Effect::Write) && !has(Effect::External)
}

impl Aide for Guard {
    fn begin(&self, desk: &Desk) {
        // A turn that was interrupted has left the time running.
        self.state(desk).meter.rest(Instant::now());
        self.reset(desk);
    }

    fn steered(&self, desk: &Desk, _: &Shown) {
        self.reset(desk);
    }

    fn before_request<'a>(&'a self, desk: &'a Desk, _: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        Box::pin(async move {
            let (mut advice, trip) = {
                let mut state = self.state(desk);
                state.meter.rest(Instant::now());
                (state.verdict.take(), state.found.take().or(state.meter.refuses_request(&self.limits)))
            };
            if let (None, Some(trip)) = (&advice, trip) {
                advice = self.pause(desk, "guard", &trip).await;
            }
            let is_local = desk.parts.model.current(Role::Main).endpoint.address.is_local();
            let mut state = self.state(desk);
            state.meter.request(is_local, Instant::now());
            state.loops.next_reply();
            advice
        })
    }

    fn before_call<'a>(&'a self, desk: &'a Desk, call: &'a Planned) -> BoxFuture<'a, Option<ToolResult>> {
        Box::pin(async move {
            let _alone = self.asking.lock().await;
            let trip = {
                let state = self.state(desk);
                state.meter.refuses_call(&self.limits, &call.tool).filter(|_| state.verdict.is_none())
            };
            if let Some(trip) = trip {
                let verdict = self.pause(desk, &call.id, &trip).await;
                self.state(desk).verdict = verdict;
            }
            let (is_command, mut state) = (runs_programs(call), self.state(desk));
            if state.verdict.is_some() {
                let text = "This call was not run. The turn has used all the calls that it may make.";
                return Some(ToolResult::new(Outcome::Limit, text));
            }
            state.command_began = is_command.then(SystemTime::now);
            state.meter.start(&call.id, &call.tool, is_command, Instant::now());
            None
        })
    }

    fn after_call<'a>(
        &'a self,
        desk: &'a Desk,
        call: &'a Planned,
        written: &'a [String],
        result: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        let mut state = self.state(desk);
        state.meter.finish(&call.id, !written.is_empty(), Instant::now());
        let finding = self.limits.repeats.and_then(|most| state.loops.call(most, call, written, result));
        // Only now, as it takes a look at the journals: a command's edits are progress too.
        let began = state.command_began.filter(|_| finding.is_some() && written.is_empty());
        let files = began.and_then(|began| changes::since(desk, began, None)).unwrap_or_default();
        let versions =
            Vec::from_iter(files.iter().map(|file| (&file.path, file.digest().map(|it| it.as_str()))));
        match finding {
            Some(_) if !versions.is_empty() && state.loops.is_news(versions) => {}
            Some(Finding::Near) => result.text += NEAR_LOOP,
            Some(Finding::Loop(trip)) => state.found = Some(trip),
            None => {}
        }
        Box::pin(async {})
    }

    fn after_answer<'a>(&'a self, desk: &'a Desk, _: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        let mut state = self.state(desk);
        state.meter.rest(Instant::now());
        if let Some(Finding::Loop(trip)) = self.limits.repeats.and_then(|most| state.loops.answer(most)) {
            state.found = Some(trip);
        }
        Box::pin(async { None })
    }
}
