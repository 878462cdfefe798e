//! Follows a call that another agent makes, which has no turn around it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::SystemTime;

use opentelemetry::{Context, KeyValue};
use palisade_policy::Need;
use palisade_runtime::{Answer, Surroundings, ToolResult};
use serde_json::Value;

use crate::Telemetry;
use crate::recorder::{Place, Recorder};

/// Its span is a trace of its own.
pub struct LentCall {
    id: String,
    recorder: Mutex<Recorder>,
}

impl LentCall {
    /// The tool is one that exists.
    pub fn begin(
        telemetry: &Arc<Telemetry>,
        surroundings: &Arc<Surroundings>,
        session: String,
        id: String,
        tool: &str,
        arguments: &Value,
    ) -> Self {
        let marks = vec![KeyValue::new("gen_ai.conversation.id", session)];
        let place = Place { role: None, marks, parent: Context::new() };
        let mut recorder = Recorder::new(Arc::clone(telemetry), place, Weak::new(), surroundings);
        recorder.begin_call(&id, tool, arguments, SystemTime::now());
        Self { id, recorder: Mutex::new(recorder) }
    }

    fn recorder(&self) -> MutexGuard<'_, Recorder> {
        self.recorder.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It has one question open at a time.
    pub fn ask(&self, need: &Need, attended: bool) {
        self.recorder().question(0, &self.id, need, &need.to_string(), attended);
    }

    /// The open question has ended.
    pub fn answer(&self, answer: Option<&Answer>) {
        self.recorder().answer(0, answer);
    }

    /// Returns what to tell the user of a loss.
    pub fn end(&self, result: &ToolResult) -> Option<String> {
        let mut recorder = self.recorder();
        recorder.answer(0, None);
        recorder.end_call(&self.id, result.outcome, &result.text, SystemTime::now());
        recorder.telemetry.complaint()
    }
}
