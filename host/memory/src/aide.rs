//! Memory's part in a turn. With no folder of notes and no server, it makes no call.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use palisade_agent::{Advice, Aide, Desk, Planned};
use palisade_checks::command::has_passed;
use palisade_model::Item;
use palisade_notes::Notes;
use palisade_policy::Profile;
use palisade_runtime::{Outcome, Shown, ToolResult, causes};

use crate::fixes::{self, Failing, Failure};
use crate::signature::{self, Sign};
use crate::{Clerk, Folders, Settings, recall, today};

const SYNC_EVERY: Duration = Duration::from_secs(300);
const MAX_PROBLEMS: usize = 5;

/// For the agent that the user talks to.
pub struct Memory {
    settings: Settings,
    folders: Folders,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The user has spoken since the last request.
    is_addressed: bool,
    query: String,
    /// How many items the last request had. Fewer mean a compaction, which may have taken the notes.
    items: usize,
    is_compacted: bool,
    is_due: bool,
    failing: Failing,
    /// Those that have come since the last request.
    errors: Vec<Sign>,
    synced: Option<Instant>,
    /// No turn waits for a server that has failed. Only a change to a shared note tries it again.
    is_cut_off: bool,
    said: BTreeSet<String>,
}

fn clerk(desk: &Desk, may_ask: bool) -> Clerk<'_> {
    // A headless run that had put a question would end as refused.
    let asked = (may_ask && desk.parts.attended).then(|| desk.observer("memory"));
    Clerk { caller: desk.caller(), asked }
}

impl Memory {
    /// For one session.
    pub fn new(settings: Settings, folders: Folders) -> Self {
        Self { settings, folders, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn say_once(&self, desk: &Desk, text: String) {
        if self.state().said.insert(text.clone()) {
            desk.events.notice(text);
        }
    }

    /// A refusal is what the user or their administrator has set, and the audit log has it.
    fn report(&self, desk: &Desk, what: &str, ToolResult { outcome, text, .. }: ToolResult) {
        if !matches!(outcome, Outcome::Denied | Outcome::Interrupted) {
            self.say_once(desk, format!("{what}: {text}"));
        }
    }

    async fn notes(&self, desk: &Desk) -> Notes {
        if !self.folders.exist() {
            return Notes::default();
        }
        let read = clerk(desk, false).notes().await;
        let all =
            read.map_err(|failure| self.report(desk, "No note is recalled", failure)).unwrap_or_default();
        for (file, cause) in all.problems.iter().take(MAX_PROBLEMS) {
            self.say_once(desk, format!("{file} is not used as a note: {cause}."));
        }
        if all.problems.len() > MAX_PROBLEMS {
            self.say_once(desk, "More files are not used as notes. /memory lists them.".to_owned());
        }
        all
    }

    async fn sync(&self, desk: &Desk) {
        if self.settings.postgres.is_none() || desk.scope.profile() == Profile::Restricted {
            return;
        }
        let synced = clerk(desk, true).sync(&self.settings, &desk.parts.surroundings).await;
        let state = &mut *self.state();
        match synced {
            Ok(report) => {
                report.lines().skip(1).for_each(|warning| desk.events.notice(warning));
                (state.synced, state.is_cut_off) = (Some(Instant::now()), false);
            }
            Err(ToolResult { outcome: Outcome::Interrupted, .. }) => {}
            Err(_) if state.is_cut_off => {}
            Err(ToolResult { text, .. }) => {
                state.is_cut_off = true;
                let cause = text.trim_end_matches('.');
                desk.events.notice(format!(
                    "The shared notes are as they were last fetched: {cause}. /memory sync tries again."
                ));
            }
        }
    }

    /// The query to recall for, if it is time to, and the errors to look up.
    fn take_work(&self, items: &[Item]) -> (Option<String>, Vec<Sign>) {
        let state = &mut *self.state();
        state.is_compacted |= std::mem::replace(&mut state.items, items.len()) > items.len();
        if std::mem::take(&mut state.is_addressed) && self.settings.recall {
            (state.query, state.is_due, state.is_compacted) = (recall::query(items), true, false);
        }
        let query = (std::mem::take(&mut state.is_due) && self.settings.recall).then(|| state.query.clone());
        (query, std::mem::take(&mut state.errors))
    }

    async fn news(&self, desk: &Desk, items: &[Item]) -> Option<String> {
        let is_stale =
            |state: &State| !state.is_cut_off && state.synced.is_none_or(|then| then.elapsed() > SYNC_EVERY);
        if Some(self.state()).is_some_and(|state| state.is_addressed && is_stale(&state)) {
            self.sync(desk).await;
        }
        let (query, errors) = self.take_work(items);
        if query.is_none() && errors.is_empty() {
            return None;
        }
        let all = self.notes(desk).await;
        let chosen = query.map(|query| recall::choose(&all, &query, today(), desk.parts.model.window()));
        let (mut chosen, left_out) = chosen.unwrap_or_default();
        if left_out > 0 {
            self.say_once(
                desk,
                format!(
                    "{left_out} of the rules in memory do not fit. Shorten some, or move them to AGENTS.md."
                ),
            );
        }
        let fixes = fixes::known(&all, &errors);
        chosen.retain(|note| !fixes.contains(note));
        let chosen = recall::untold([fixes, chosen].concat(), items);
        if chosen.is_empty() {
            return None;
        }
        desk.events.notice(format!(
            "Recalled: {}",
            Vec::from_iter(chosen.iter().map(|note| note.name())).join(", ")
        ));
        Some(desk.scope.scrub(&recall::message(&chosen)))
    }

    /// Nobody is asked, so where a note would need approval there is none.
    async fn learn(&self, desk: &Desk, fixed: Vec<Failure>) {
        if fixed.is_empty()
            || desk.scope.exposure().mark.is_some()
            || desk.scope.profile() == Profile::Restricted
        {
            return;
        }
        let note = |failure: &Failure| {
            failure.note(&desk.parts.surroundings, today(), |text| desk.scope.scrub(text))
        };
        let new = Vec::from_iter(fixed.iter().map(note));
        let gone = fixes::surplus(&self.notes(desk).await, &new).into_iter().map(|file| (file, None));
        let files = gone.chain(new.iter().map(|note| (note.file.clone(), Some(note.render())))).collect();
        match clerk(desk, false).keep(files).await {
            Ok(()) if desk.parts.attended => {
                let names = Vec::from_iter(new.iter().map(|note| note.name())).join(", ");
                desk.events.notice(format!("Remembered the fix: {names}"));
            }
            Ok(()) => {}
            Err(failure) => self.report(desk, "A fix is not remembered", failure),
        }
    }

    /// Returns what has been put right.
    fn follow(&self, call: &Planned, result: &ToolResult) -> Option<Vec<Failure>> {
        let (passed, command) = (has_passed(call, result)?, fixes::command(call)?);
        let state = &mut *self.state();
        // The status of `cargo test 2>&1 | tail` is tail's.
        let is_masked = command.contains("2>&1 |") || command.contains("2>&1|") || command.contains("|&");
        let errors = if !passed || is_masked { signature::errors(&result.text) } else { Vec::new() };
        if !passed || !errors.is_empty() {
            state.failing.add(command, errors.first()?.clone());
            state.errors.extend(errors);
            return None;
        }
        state.failing.has(&command).then(|| {
            let (mut fixed, errors) = (state.failing.pass(&command), signature::errors(&result.text));
            // One whose status has been silenced still prints its error.
            fixed.retain(|failure| errors.iter().all(|sign| sign.signature != failure.sign.signature));
            fixed
        })
    }
}

impl Aide for Memory {
    fn begin(&self, _: &Desk) {
        self.state().is_addressed = true;
    }

    fn steered(&self, _: &Desk, _: &Shown) {
        self.state().is_addressed = true;
    }

    fn before_request<'a>(&'a self, desk: &'a Desk, items: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        Box::pin(async { self.news(desk, items).await.map(Advice::Tell) })
    }

    fn before_call<'a>(&'a self, desk: &'a Desk, call: &'a Planned) -> BoxFuture<'a, Option<ToolResult>> {
        if let Some(Err(error)) =
            fixes::command(call).map(|command| self.state().failing.retry(&command, &desk.parts.surroundings))
        {
            tracing::warn!("a fix cannot be remembered, as its edits are not known: {}", causes(&error));
        }
        Box::pin(async { None })
    }

    fn after_call<'a>(
        &'a self,
        desk: &'a Desk,
        call: &'a Planned,
        _: &'a [String],
        result: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {
            {
                // Not before the model has answered, as the request may have been shortened because it did not fit.
                let state = &mut *self.state();
                state.is_due |= std::mem::take(&mut state.is_compacted);
            }
            if call.tool.starts_with("memory.")
                && call.tool != "memory.search"
                && result.text.contains("shared/")
            {
                self.sync(desk).await;
            }
            if let Some(fixed) = self.settings.fixes.then(|| self.follow(call, result)).flatten() {
                self.learn(desk, fixed).await;
            }
        })
    }
}
