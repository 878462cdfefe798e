//! Turns what a session's process reports into its events.

use std::sync::Arc;
use std::time::Instant;

use palisade_drive::{Kind, Question, Report, Reports};
use palisade_policy::Need;
use serde_json::json;
use tokio::sync::OwnedSemaphorePermit;

use super::Open;
use super::events::Events;
use crate::approval::Approval;
use crate::changes::Topic;
use crate::error::{Result, lock};
use crate::event::Event;

const BATCH: usize = 256;
/// Of each turn. A call's result has its text in any case.
const MAX_LIVE_OUTPUT_BYTES: usize = 4 << 20;
const MAX_REASONING_BYTES: usize = 256 << 10;

#[derive(Default)]
struct Relay {
    /// Since the last reply.
    reasoning: String,
    output_bytes: usize,
    /// The number of the question that is about to come, and what it is for.
    need: Option<(u64, Need)>,
}

/// Until the process ends, which frees its `room`.
pub(super) async fn run(open: Arc<Open>, mut reports: Reports, room: OwnedSemaphorePermit) {
    let (mut relay, mut batch) = (Relay::default(), Vec::new());
    while reports.recv_many(&mut batch, BATCH).await > 0 {
        let batch = std::mem::take(&mut batch);
        let written = open.with_events(move |open, events| {
            joined(batch).into_iter().try_for_each(|report| relay.take(open, events, report)).map(|()| relay)
        });
        match written.await {
            Ok(same) => relay = same,
            Err(error) => {
                tracing::error!("the session {} ends, as its events cannot be kept: {error}", open.id);
                break;
            }
        }
    }
    let live = lock(&open.state).live.take();
    if let Some((session, _)) = live {
        session.close().await;
    }
    {
        let mut state = lock(&open.state);
        state.approvals.clear();
        state.prompts.clear();
        state.steers = 0;
    }
    let ended = open.with_events(move |_, events| {
        events.driven = false;
        events.wind_up("the session's process has ended")
    });
    ended.await.unwrap_or_else(|error| tracing::error!("cannot end the events of {}: {error}", open.id));
    open.changes.touch(Topic::Sessions);
    open.changes.touch(Topic::Approvals);
    drop(room);
}

/// Makes one of neighbouring deltas, so that the more there are, the less each costs.
fn joined(reports: Vec<Report>) -> Vec<Report> {
    let mut joined = Vec::with_capacity(reports.len());
    for report in reports {
        if let Report::Event(next) = &report {
            let last =
                if let Some(Report::Event(last)) = joined.last_mut() { Some(&mut last.kind) } else { None };
            match (last, &next.kind) {
                // The call's start has its arguments whole.
                (_, Kind::Argument(_)) => {}
                (Some(Kind::Text { text }), Kind::Text { text: more })
                | (Some(Kind::Reasoning { text }), Kind::Reasoning { text: more }) => *text += more,
                (Some(Kind::Calling { bytes }), Kind::Calling { bytes: now }) => *bytes = *now,
                _ => joined.push(report),
            }
        } else {
            joined.push(report);
        }
    }
    joined
}

/// Those of one call, or all.
fn lapse(open: &Open, events: &mut Events, call: Option<&str>) -> Result<()> {
    let is_over = |approval: &mut Approval| call.is_none_or(|call| approval.call == call);
    let lapsed = Vec::from_iter(lock(&open.state).approvals.extract_if(.., is_over));
    for approval in lapsed {
        events.settle(&approval.id, "lapsed", None)?;
        open.changes.touch(Topic::Approvals);
    }
    Ok(())
}

impl Relay {
    fn take(&mut self, open: &Open, events: &mut Events, report: Report) -> Result<()> {
        match report {
            Report::Event(event) => self.event(open, events, event.turn, &event.kind),
            Report::Question(question) => self.ask(open, events, question),
            Report::Notice(text) => events.add(Event::of(events.turn, &Kind::Notice { text })),
            Report::Ended { ending, cause } => {
                lapse(open, events, None)?;
                {
                    let mut state = lock(&open.state);
                    state.prompts.pop_front();
                    (state.worked, state.steers) = (Instant::now(), 0);
                }
                open.changes.touch(Topic::Sessions);
                events.end_prompt(json!(ending), cause.as_deref())
            }
            _ => Ok(()),
        }
    }

    fn event(&mut self, open: &Open, events: &mut Events, turn: u64, kind: &Kind) -> Result<()> {
        match kind {
            // Its need has the files' bytes, unscrubbed. The question that follows is what people see.
            Kind::ApprovalNeeded { question, need, .. } => {
                self.need = Some((*question, need.clone()));
                return Ok(());
            }
            Kind::TurnStarted { .. } => {
                *self = Self::default();
                let (user, attachments) = lock(&open.state).prompts.front().cloned().unwrap_or_default();
                return events.add(Event::of(turn, kind).with("user", user).with("attachments", attachments));
            }
            Kind::Reply { .. } if !self.reasoning.is_empty() => {
                return events
                    .add(Event::of(turn, kind).with("reasoning", std::mem::take(&mut self.reasoning)));
            }
            Kind::Reasoning { text } if self.reasoning.len() < MAX_REASONING_BYTES => self.reasoning += text,
            Kind::Steered { .. } => open.count_steered(),
            Kind::Retry { .. } | Kind::Failover { .. } => self.reasoning.clear(),
            Kind::ToolOutput { .. } if self.output_bytes >= MAX_LIVE_OUTPUT_BYTES => return Ok(()),
            Kind::ToolOutput { text, .. } => self.output_bytes += text.len(),
            Kind::ToolFinished { id, .. } => lapse(open, events, Some(id))?,
            Kind::TurnFinished { .. } => lapse(open, events, None)?,
            _ => {}
        }
        events.add(Event::of(turn, kind))
    }

    fn ask(&mut self, open: &Open, events: &mut Events, question: Question) -> Result<()> {
        let need = self.need.take().and_then(|(number, need)| (number == question.number).then_some(need));
        let mut approval = Approval::new(format!("{}.{}", open.id, events.last() + 1), question, need);
        approval.session = Some(open.id.to_string());
        events.add(Event::new(events.turn, "approval_needed", json!({"approval": approval})))?;
        lock(&open.state).approvals.push(approval);
        open.changes.touch(Topic::Approvals);
        open.changes.touch(Topic::Sessions);
        Ok(())
    }
}
