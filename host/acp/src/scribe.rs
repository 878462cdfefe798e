//! Turns a session's events into the updates that an editor draws.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, Diff, ImageContent, MessageId, Notice, NoticeSeverity, SessionId,
    SessionNotification, SessionUpdate, ToolCall, ToolCallId, ToolCallStatus, ToolCallUpdate,
    ToolCallUpdateFields as Fields, ToolKind,
};
use palisade_drive::{Kind, Past, Proposed};
use palisade_runtime::{Outcome, ToolResult};

use crate::Link;
use crate::calls::{self, Call};
use crate::plan::Tasks;

/// The most notices that wait for a prompt.
const MAX_HELD: usize = 50;

/// Who is speaking. Each run of one voice is a message.
#[derive(Clone, Copy, PartialEq)]
enum Voice {
    User,
    Model,
    Thought,
    Host,
}

pub(crate) struct Scribe {
    pub(crate) link: Link,
    pub(crate) session: SessionId,
    pub(crate) folder: PathBuf,
    pub(crate) spelled: fn(&str) -> String,
    /// Whether the editor has a place for notices outside the conversation.
    shows_notices: bool,
    /// Between prompts, notices that would be a part of the conversation wait here.
    held: Option<Vec<String>>,
    /// Ids must differ from those of the session's earlier processes, and its calls' own ids repeat.
    epoch: u128,
    count: u64,
    speaking: Option<(Voice, MessageId)>,
    /// Some of a reply has been sent, which a retry would void.
    is_midway: bool,
    calls: BTreeMap<String, Call>,
    tasks: Tasks,
}

impl Scribe {
    pub(crate) fn new(
        link: Link,
        session: SessionId,
        folder: PathBuf,
        spelled: fn(&str) -> String,
        shows_notices: bool,
    ) -> Self {
        let epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let (count, speaking, is_midway, calls, tasks) = Default::default();
        let held = Some(Vec::new());
        Self {
            link,
            session,
            folder,
            spelled,
            shows_notices,
            held,
            epoch,
            count,
            speaking,
            is_midway,
            calls,
            tasks,
        }
    }

    pub(crate) fn send(&self, update: SessionUpdate) {
        if let Err(error) =
            self.link.send_notification(SessionNotification::new(self.session.clone(), update))
        {
            tracing::debug!("the editor has gone before an update: {error}");
        }
    }

    pub(crate) fn update(&self, id: &ToolCallId, fields: Fields) {
        self.send(SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(id.clone(), fields)));
    }

    fn fresh_id(&mut self) -> String {
        self.count += 1;
        format!("{:x}-{}", self.epoch, self.count)
    }

    fn say(&mut self, voice: Voice, content: impl Into<ContentBlock>) {
        let going_on = self.speaking.take().filter(|(last, _)| *last == voice && voice != Voice::Host);
        let id = going_on.map_or_else(|| MessageId::new(self.fresh_id()), |(_, id)| id);
        self.speaking = Some((voice, id.clone()));
        let chunk = ContentChunk::new(content.into()).message_id(id);
        self.send(match voice {
            Voice::User => SessionUpdate::UserMessageChunk(chunk),
            Voice::Thought => SessionUpdate::AgentThoughtChunk(chunk),
            Voice::Model | Voice::Host => SessionUpdate::AgentMessageChunk(chunk),
        });
    }

    /// The host's own words, in the conversation. Some editors join messages, so it keeps its distance.
    pub(crate) fn remark(&mut self, text: &str) {
        let text = (self.spelled)(text.trim());
        let lines = text.lines().map(|line| format!("> {line}"));
        self.say(Voice::Host, format!("\n\n{}\n\n", Vec::from_iter(lines).join("  \n")));
    }

    pub(crate) fn notice(&mut self, text: &str) {
        match &mut self.held {
            _ if self.shows_notices => {
                let text = (self.spelled)(text.trim());
                let title = calls::headline(&text);
                let description = Some(text).filter(|text| *text != title);
                self.send(SessionUpdate::Notice(
                    Notice::new(NoticeSeverity::Info, title).description(description),
                ));
            }
            Some(held) if held.len() < MAX_HELD => held.push(text.to_owned()),
            Some(_) => tracing::warn!("the editor is not told: {text}"),
            None => self.remark(text),
        }
    }

    /// As a prompt begins.
    pub(crate) fn begin(&mut self) {
        self.held.take().into_iter().flatten().for_each(|text| self.remark(&text));
    }

    /// As it ends. Only a session that dies leaves calls unfinished.
    pub(crate) fn end(&mut self) {
        for call in std::mem::take(&mut self.calls).into_values() {
            self.update(&call.id, Fields::new().status(ToolCallStatus::Failed));
        }
        (self.speaking, self.is_midway, self.held) = (None, false, Some(Vec::new()));
    }

    pub(crate) fn draw(&mut self, kind: Kind) {
        match kind {
            Kind::Text { text } => {
                self.is_midway = true;
                self.say(Voice::Model, text);
            }
            Kind::Reasoning { text } => self.say(Voice::Thought, text),
            Kind::Reply { .. } => (self.speaking, self.is_midway) = (None, false),
            Kind::Retry { cause, .. } => self.void(&format!("The model is asked again, after: {cause}")),
            Kind::Failover { to, cause, .. } => self.void(&format!("{to} takes over, after: {cause}")),
            Kind::ToolStarted { id, tool, arguments } => {
                let title = calls::headline(&(self.spelled)(&calls::title(&tool, &arguments)));
                let call = Call::new(self.fresh_id().into(), title);
                self.send(SessionUpdate::ToolCall(call.announcement(&tool, arguments, &self.folder)));
                self.calls.insert(id, call);
            }
            Kind::ToolOutput { id, text } => {
                self.calls.get_mut(&id).into_iter().for_each(|call| call.hear(&text))
            }
            Kind::ToolFinished { id, tool, outcome, text } => self.finish(&id, &tool, outcome, text),
            Kind::Compacted { before, after, .. } if before == after => {
                self.remark(&format!("The session stays at about {after} tokens."));
            }
            Kind::Compacted { before, after, .. } => {
                self.remark(&format!(
                    "Compacted from about {before} tokens to {after}. The log keeps everything."
                ));
            }
            Kind::Reviewed { waiting: 1.., .. } => {
                self.remark("Changes wait, and are not on disk. /waiting shows them.")
            }
            Kind::Reviewed { asked: true, .. } => self.remark("No changes wait for review now."),
            Kind::Checked { command, failure: Some(failure), .. } => {
                self.notice(&format!("`{command}` fails ({failure})."))
            }
            Kind::Checked { command, tests_changed, tests_removed, .. } => {
                self.remark(&match [tests_changed, tests_removed].concat().join(", ") {
                    tests if tests.is_empty() => format!("`{command}` passes."),
                    tests => {
                        format!("`{command}` passes, but after these tests were changed or removed: {tests}")
                    }
                });
            }
            Kind::Waiting { seconds } => self.notice(&format!("The model has been silent for {seconds} s.")),
            Kind::Notice { text } => self.notice(&text),
            _ => {}
        }
    }

    /// The protocol cannot take text back, so the conversation says that it is void.
    fn void(&mut self, cause: &str) {
        match std::mem::take(&mut self.is_midway) {
            true => self.remark(&format!("The reply above broke off, and does not count. {cause}")),
            false => self.notice(cause),
        }
        self.speaking = None;
    }

    fn finish(&mut self, id: &str, tool: &str, outcome: Outcome, text: String) {
        let Some(call) = self.calls.remove(id) else { return };
        let (status, text) = match outcome {
            Outcome::Ok => (ToolCallStatus::Completed, text),
            _ => {
                (ToolCallStatus::Failed, palisade_conversation::result_text(&ToolResult::new(outcome, text)))
            }
        };
        let fields =
            Fields::new().status(status).content(call.content(Some(&text))).locations(call.locations());
        self.update(&call.id, fields);
        if let Some(plan) = (outcome == Outcome::Ok).then(|| self.tasks.follow(tool, &text)).flatten() {
            self.send(SessionUpdate::Plan(plan));
        }
    }

    pub(crate) fn change(&mut self, call: &str, change: Proposed) {
        if let Some(call) = self.calls.get_mut(call) {
            call.change(calls::diff(change, &self.folder));
        }
    }

    pub(crate) fn is_behind(&self) -> bool {
        self.calls.values().any(|call| call.is_behind)
    }

    /// Sends the live output that has come since the last time.
    pub(crate) fn catch_up(&mut self) {
        for call in self.calls.values().filter(|call| call.is_behind) {
            self.update(&call.id, Fields::new().content(call.content(None)));
        }
        self.calls.values_mut().for_each(|call| call.is_behind = false);
    }

    pub(crate) fn call(&self, id: &str) -> Option<&Call> {
        self.calls.get(id)
    }

    /// For a question that belongs to no call, as the protocol asks only about calls.
    pub(crate) fn stand_in(&mut self, title: &str, kind: ToolKind) -> ToolCallId {
        let id = ToolCallId::from(self.fresh_id());
        self.send(SessionUpdate::ToolCall(ToolCall::new(id.clone(), title).kind(kind)));
        id
    }

    pub(crate) fn replay(&mut self, past: Vec<Past>) {
        let mut edit = None;
        for step in past {
            match step {
                Past::Said(text) => {
                    self.speaking = None;
                    self.say(Voice::User, text);
                }
                Past::Shown(image) => {
                    self.say(
                        Voice::User,
                        ContentBlock::Image(ImageContent::new(image.data, image.media_type)),
                    );
                }
                Past::Event(Kind::Notice { text }) => self.remark(&text),
                // Whole files are not in the log, but the part that an edit replaced is.
                Past::Event(kind) => {
                    match &kind {
                        Kind::ToolStarted { tool, arguments, .. } => {
                            let [path, old, new] =
                                ["path", "old", "new"].map(|name| arguments[name].as_str());
                            edit = path.zip(new).filter(|_| tool == "edit").map(|(path, new)| {
                                Diff::new(self.folder.join(path), new).old_text(old.map(str::to_owned))
                            });
                        }
                        Kind::ToolFinished { id, outcome: Outcome::Ok, .. } => {
                            if let Some((call, edit)) = self.calls.get_mut(id).zip(edit.take()) {
                                call.recall(edit);
                            }
                        }
                        _ => {}
                    }
                    self.draw(kind);
                }
            }
        }
        self.end();
    }
}
