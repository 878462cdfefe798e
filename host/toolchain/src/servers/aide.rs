//! After each edit, has the `lsp` plugin find the errors that it has caused, and tells the model.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use futures_util::future::BoxFuture;
use palisade_agent::{Advice, Aide, Desk, Planned};
use palisade_checks::changes;
use palisade_model::Item;
use palisade_policy::Review;
use palisade_rules::saved;
use palisade_runtime::{Outcome, ToolResult};
use palisade_undo::Folder;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use super::Servers;

const TOOL: &str = "lsp.after_edit";
const MAX_FAILURES: u8 = 3;
/// As many as the plugin keeps open.
const MAX_EDITS: usize = 16;
/// Of the files that were read last. They are the likeliest to use what is edited.
const MAX_RELATED: usize = 6;

/// The lead agent's. It checks what subagents have written when they report.
pub struct AfterEdit {
    servers: Arc<Servers>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// When the last call began that can write.
    began: Option<SystemTime>,
    read: Vec<String>,
    /// The server for each extension that has come up in this turn.
    chosen: BTreeMap<String, Option<String>>,
    by_server: BTreeMap<String, Followed>,
    sent_back: bool,
}

#[derive(Default)]
struct Followed {
    /// The files that it has not finished with, each with its text before, unless it is new.
    edits: Vec<(String, Option<String>)>,
    failures: u8,
    /// Whether the model knows that errors can come late.
    told_of_delay: bool,
    /// What it has last said is wrong with the project.
    complaint: Option<String>,
}

#[derive(Deserialize)]
struct Report {
    errors: String,
    pending: bool,
    crashed: Option<String>,
    complaint: Option<String>,
}

impl State {
    fn server(&mut self, servers: &Servers, name: &str) -> Option<String> {
        let extension = Path::new(name).extension()?.to_str()?.to_owned();
        let server =
            self.chosen.entry(extension).or_insert_with(|| servers.serving(name.as_ref())).clone()?;
        self.by_server.get(&server).is_none_or(|it| it.failures < MAX_FAILURES).then_some(server)
    }
}

impl Followed {
    /// The user hears of the first failure and of the last, and the model of the last.
    fn fail(&mut self, desk: &Desk, server: &str, cause: &str, for_good: bool) -> Option<String> {
        self.failures = if for_good { MAX_FAILURES } else { self.failures + 1 };
        let cause = cause.trim_end_matches('.');
        if self.failures < MAX_FAILURES {
            if self.failures == 1 {
                desk.events.notice(format!("{cause}. The next edit starts it again."));
            }
            return None;
        }
        let last = format!("Edits are not checked with {server} for the rest of this session: {cause}.");
        desk.events.notice(&last);
        self.edits.clear();
        Some(last)
    }
}

impl AfterEdit {
    /// It starts no server until a file is written that one is for.
    pub fn new(servers: Arc<Servers>) -> Self {
        Self { servers, state: Mutex::default() }
    }

    /// Notes the files that a call has written. Returns the servers that they are for.
    fn note(&self, desk: &Desk, state: &mut State, mut names: Vec<String>) -> (Vec<String>, usize) {
        names.sort();
        names.dedup();
        let served = Vec::from_iter(
            names.into_iter().filter_map(|name| Some((state.server(&self.servers, &name)?, name))),
        );
        if served.is_empty() {
            return (Vec::new(), 0);
        }
        let (mut servers, unchecked) = (Vec::new(), served.len().saturating_sub(MAX_EDITS));
        let altered = state.began.and_then(|began| changes::since(desk, began, None)).unwrap_or_default();
        for (server, name) in served.into_iter().take(MAX_EDITS) {
            let edits = &mut state.by_server.entry(server.clone()).or_default().edits;
            let earlier = edits.iter().position(|(other, _)| *other == name).map(|at| edits.remove(at).1);
            let before =
                earlier.unwrap_or_else(|| match altered.iter().find(|file| file.path == Path::new(&name)) {
                    Some(file) if file.is_new() => None,
                    Some(file) => {
                        let texts = Folder::of(&desk.parts.surroundings).texts(file);
                        texts
                            .inspect_err(|error| tracing::warn!("{name} counts as new: {error}"))
                            .ok()
                            .map(|[old, _]| old)
                    }
                    // The write waits for review, so the disk has the old text.
                    None => desk
                        .parts
                        .surroundings
                        .workspace
                        .open_path(name.as_ref())
                        .ok()
                        .and_then(|it| saved::text(it).ok()),
                });
            // Text with NULs was UTF-16, whose old errors then count as new.
            edits.push((name, before.filter(|text| !text.contains('\0'))));
            edits.drain(..edits.len().saturating_sub(MAX_EDITS));
            servers.push(server);
        }
        (servers, unchecked)
    }

    /// Returns the new errors, and any other news.
    async fn check(
        &self,
        desk: &Desk,
        state: &mut State,
        id: &str,
        server: &str,
        occasion: &str,
    ) -> [Option<String>; 2] {
        let mut related = state.read.clone();
        related.retain(|name| state.server(&self.servers, name).as_deref() == Some(server));
        let followed = state.by_server.entry(server.to_owned()).or_default();
        let edits = Vec::from_iter(
            followed.edits.iter().map(|(path, before)| json!({"path": path, "before": before})),
        );
        let arguments = json!({"server": server, "edits": edits, "related": related, "occasion": occasion});
        let resolved = desk.parts.toolbox.whole().resolve(TOOL, arguments);
        let ToolResult { outcome, text, .. } =
            desk.caller().run(&format!("{id}-lsp"), resolved, desk.observer(id)).await;

        // The host's remarks follow on lines of their own.
        let report = text.lines().next().and_then(|line| serde_json::from_str(line).ok());
        let Report { errors, pending, crashed, complaint } = match (outcome, report) {
            (Outcome::Ok, Some(report)) => report,
            (Outcome::Interrupted, _) => return [None, None],
            _ => {
                followed.edits.clear();
                return [None, followed.fail(desk, server, &text, outcome == Outcome::Denied)];
            }
        };
        let mut news =
            crashed.and_then(|cause| followed.fail(desk, server, &desk.scope.scrub(&cause), false));
        if let Some(complaint) =
            complaint.filter(|it| news.is_none() && followed.complaint.as_ref() != Some(it))
        {
            let said = format!("{server} may miss errors. It says: {}", desk.scope.scrub(&complaint));
            desk.events.notice(&said);
            (news, followed.complaint) = (Some(said), Some(complaint));
        }
        if !pending {
            followed.edits.clear();
        } else if news.is_none() && !std::mem::replace(&mut followed.told_of_delay, true) {
            news = Some(format!(
                "{server} has not finished checking. Errors that it finds come with a later result."
            ));
        }
        let since = if occasion == "edit" { "" } else { " after your earlier edits" };
        [
            (!errors.is_empty())
                .then(|| format!("New errors{since}, from {server}:\n{}", desk.scope.scrub(&errors))),
            news,
        ]
    }

    fn pending(state: &State) -> Vec<String> {
        state.by_server.iter().filter(|(_, it)| !it.edits.is_empty()).map(|(name, _)| name.clone()).collect()
    }

    async fn after(&self, desk: &Desk, call: &Planned, written: &[String], result: &mut ToolResult) {
        let state = &mut *self.state.lock().await;
        let mut names = written.to_vec();
        if !call.can_write() {
            for name in result.shown.keys() {
                state.read.retain(|other| other != name);
                state.read.insert(0, name.clone());
            }
            state.read.truncate(MAX_RELATED);
        } else if result.outcome == Outcome::Ok
            && !result.shown.is_empty()
            && desk.scope.reviewing() != Review::Off
        {
            names.extend(result.shown.keys().cloned());
        }
        let (edited, unchecked) = self.note(desk, state, names);
        for server in Self::pending(state) {
            let occasion = if edited.contains(&server) { "edit" } else { "call" };
            let said = self.check(desk, state, &call.id, &server, occasion).await;
            result.text.extend(said.iter().flatten().map(|text| format!("\n[{text}]")));
        }
        if unchecked > 0 {
            result.text += &format!(
                "\n[Only {MAX_EDITS} files are checked for errors at a time, which leaves out {unchecked}.]"
            );
        }
    }
}

impl Aide for AfterEdit {
    fn begin(&self, _: &Desk) {
        // No call runs between turns, so nothing holds it.
        if let Ok(mut state) = self.state.try_lock() {
            state.chosen.clear();
            state.sent_back = false;
        }
    }

    fn before_call<'a>(&'a self, _: &'a Desk, call: &'a Planned) -> BoxFuture<'a, Option<ToolResult>> {
        Box::pin(async {
            if call.can_write() {
                self.state.lock().await.began = Some(SystemTime::now());
            }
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
        Box::pin(self.after(desk, call, written, result))
    }

    /// Errors that the model has not heard of send it back, once in a turn.
    fn after_answer<'a>(&'a self, desk: &'a Desk, _: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        Box::pin(async {
            let (state, mut found) = (&mut *self.state.lock().await, Vec::new());
            for server in if state.sent_back { Vec::new() } else { Self::pending(state) } {
                let [errors, _] = self.check(desk, state, "answer", &server, "answer").await;
                found.extend(errors.map(|errors| format!("[{errors}]")));
            }
            state.sent_back |= !found.is_empty();
            (!found.is_empty()).then(|| Advice::Tell(found.join("\n")))
        })
    }
}
