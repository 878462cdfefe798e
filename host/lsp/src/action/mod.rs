//! The code actions: offering them, and starting and stopping the agent's work on one.

mod findings;
mod outcome;
mod selection;
mod wording;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use gen_lsp_types::{ExecuteCommandParams, MessageType};
use lsp_server::ErrorCode;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::AbortHandle;
use url::Url;

use crate::document::{Document, with_plain_breaks};
use crate::editor::{Editor, Fault, printable};
use crate::excerpt::Excerpt;
use crate::server::Server;
use crate::{Host, Step};
use selection::{MAX_BYTES, Remark, Selection};

const STOP: &str = "palisade.stop";
const DISMISS: &str = "palisade.dismiss";
const MAX_RUNNING: usize = 4;
/// The bytes that are sent from before the selection, and from after it.
const AROUND: (usize, usize) = (8 << 10, 4 << 10);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Instruct,
    Explain,
    Comment,
    Refactor,
    Review,
}

impl Action {
    const ALL: [Self; 5] = [Self::Instruct, Self::Explain, Self::Comment, Self::Refactor, Self::Review];

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn command(self) -> String {
        format!("palisade.{}", self.name())
    }

    fn edits(self) -> bool {
        !matches!(self, Self::Explain | Self::Review)
    }
}

pub(crate) fn commands() -> Vec<String> {
    Action::ALL.map(Action::command).into_iter().chain([STOP, DISMISS].map(str::to_owned)).collect()
}

/// A command's one argument.
#[derive(Deserialize)]
struct Target {
    uri: Url,
    #[serde(default)]
    range: gen_lsp_types::Range,
    /// That of the buffer which the range is in.
    version: Option<i32>,
    instruction: Option<String>,
}

/// An action on a buffer as it was when the action began.
struct Job {
    action: Action,
    uri: Url,
    name: String,
    version: i32,
    lines: Range<usize>,
    span: Range<usize>,
    context: String,
}

pub(crate) struct Running {
    pub(crate) uri: Url,
    /// That of its progress.
    pub(crate) token: String,
    task: AbortHandle,
}

#[derive(Default)]
pub(crate) struct Actions {
    running: RefCell<Vec<Running>>,
    count: Cell<u64>,
}

impl Actions {
    pub(crate) fn stop(&self, is_such: impl Fn(&Running) -> bool) {
        self.running.borrow_mut().extract_if(.., |running| is_such(running)).for_each(|it| it.task.abort());
    }
}

/// Ends when it is dropped, as it is when its task is stopped.
struct Progress<'a>(&'a Editor, &'a str);

impl Progress<'_> {
    fn send(&self, value: Value) {
        self.0.notify("$/progress", json!({"token": self.1, "value": value}));
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.send(json!({"kind": "end"}));
    }
}

impl<H: Host> Server<H> {
    /// Editors ask at each move of the cursor, so nothing here reads a file.
    pub(crate) fn offer(&self, params: Value) -> Result<Value, Fault> {
        let uri = Url::deserialize(&params["textDocument"]["uri"])?;
        let range = gen_lsp_types::Range::deserialize(&params["range"])?;
        let only = Option::<Vec<String>>::deserialize(&params["context"]["only"])?;
        let state = self.with(&uri, |document| {
            let mut selection = Selection::of(document, document.span(range));
            let fits = selection.span(document).len() <= MAX_BYTES;
            (
                document.version,
                fits.then(|| selection.take_remark(document)).flatten(),
                document.findings.len(),
            )
        });
        let Ok((version, remark, findings)) = state else { return Ok(json!([])) };

        let mut offers = Vec::new();
        if self.actions.running.borrow().iter().any(|running| running.uri == uri) {
            offers.push(("Stop".to_owned(), STOP.to_owned(), false));
        }
        for action in Action::ALL {
            let title = match (action, &remark) {
                (Action::Instruct, None) => continue,
                (Action::Instruct, Some(remark)) => printable(&remark.instruction),
                _ => format!("{action:?}"),
            };
            offers.push((title, action.command(), action.edits()));
        }
        offers.extend((findings > 0).then(|| ("Dismiss the findings".to_owned(), DISMISS.to_owned(), false)));
        // Editors run `source` actions on save, and hide them from the usual menu, so the others have no kind.
        let is_wanted = |edits: bool| {
            let covers = |kind: &String| {
                kind.is_empty() || edits && ["refactor", "refactor.rewrite"].contains(&&**kind)
            };
            only.as_ref().is_none_or(|kinds| kinds.is_empty() || kinds.iter().any(covers))
        };
        let arguments = json!([{"uri": uri, "range": range, "version": version}]);
        let offer = |(title, command, edits): (String, String, bool)| {
            let title = format!("Palisade: {title}");
            let command = json!({"title": title, "command": command, "arguments": arguments});
            match (self.editor.can.action_literals, edits) {
                (false, _) => command,
                (true, false) => json!({"title": title, "command": command}),
                (true, true) => json!({"title": title, "kind": "refactor.rewrite", "command": command}),
            }
        };
        Ok(offers.into_iter().filter(|offer| is_wanted(offer.2)).map(offer).collect())
    }

    /// It is answered as soon as the work has begun: some editors freeze until then, and others give up.
    pub(crate) fn execute(self: &Rc<Self>, params: Value) -> Result<(), Fault> {
        let ExecuteCommandParams { command, arguments, .. } = serde_json::from_value(params)?;
        if !commands().contains(&command) {
            return Err(Fault(
                ErrorCode::InvalidParams,
                format!("The commands are {}.", commands().join(", ")),
            ));
        }
        let target = Target::deserialize(arguments.into_iter().flatten().next().unwrap_or(json!({})))?;
        match Action::ALL.into_iter().find(|action| action.command() == command) {
            Some(action) => {
                // Many editors only log a command's error.
                self.start(action, &target)
                    .inspect_err(|cause| self.editor.tell(MessageType::Warning, cause))?;
            }
            None if command == STOP => self.actions.stop(|running| running.uri == target.uri),
            None => self.dismiss(&target.uri),
        }
        Ok(())
    }

    fn start(self: &Rc<Self>, action: Action, target: &Target) -> Result<(), String> {
        let Actions { running, count } = &self.actions;
        if running.borrow().len() >= MAX_RUNNING {
            return Err(format!("{MAX_RUNNING} actions are running. Wait for one, or stop it."));
        }
        let name = self.admit(&target.uri)?;
        let job = self.with(&target.uri, |document| self.prepare(action, target, name, document))??;
        count.set(count.get() + 1);
        let token = format!("palisade/{}", count.get());
        let (server, own) = (Rc::clone(self), token.clone());
        let task = tokio::task::spawn_local(async move {
            let answer = server.work(&job, &own).await;
            if let Err(cause) = async { server.deliver(&job, &with_plain_breaks(&answer?)).await }.await {
                server.editor.tell(MessageType::Error, &cause);
            }
            server.actions.running.borrow_mut().retain(|running| running.token != own);
        });
        running.borrow_mut().push(Running { uri: target.uri.clone(), token, task: task.abort_handle() });
        Ok(())
    }

    fn prepare(
        &self,
        action: Action,
        target: &Target,
        name: String,
        document: &Document,
    ) -> Result<Job, String> {
        let version = document.version;
        if target.version.is_some_and(|offered| offered != version) {
            return Err(format!("{name} has changed since this action was offered. Choose it again."));
        }
        let mut selection = Selection::of(document, document.span(target.range));
        if selection.is_implied && action == Action::Review && document.text().len() <= MAX_BYTES {
            selection.lines = 0..document.line_at(document.text().trim_end().len()) + 1;
        }
        let given = target.instruction.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let remark = match (action, given) {
            (Action::Instruct, None) => Some(selection.take_remark(document).ok_or(
                "There is no instruction. Write one in a comment such as `// ai: ...` on or above the selection.",
            )?),
            _ => None,
        };
        let (span, wish) = (selection.span(document), given.or(remark.as_ref().map(|it| &*it.instruction)));
        let selected = &document.text()[span.clone()];
        if selected.len().max(wish.map_or(0, str::len)) > MAX_BYTES {
            return Err(format!("An action takes at most {} KiB of text. Select less.", MAX_BYTES >> 10));
        } else if selected.trim().is_empty() && action != Action::Instruct {
            return Err("There is no code here. Select some, or put the cursor on its first line.".into());
        }

        let scrub = |text: &str| self.host.scrub(text);
        // An edit would put the mark that stands for a secret in the secret's place.
        let mut excerpt = Excerpt::of(document.text(), span.clone(), AROUND, scrub)
            .filter(|excerpt| !action.edits() || excerpt.inside == with_plain_breaks(selected))
            .ok_or("The selection has a secret's value in it. Select lines without one.")?;
        if let Some(Remark { line, code, .. }) = remark {
            let kept = selection.lines.clone().filter(|&other| other != line || code > 0);
            let text =
                |other| if other == line { &document.line(line)[..code] } else { document.line(other) };
            excerpt.inside = Vec::from_iter(kept.map(text)).join("\n");
        }
        let context = action.context(&name, &selection.lines, &excerpt, wish.map(scrub).as_deref());
        Ok(Job { action, uri: target.uri.clone(), name, version, lines: selection.lines, span, context })
    }

    async fn work(&self, Job { action, name, context, .. }: &Job, token: &str) -> Result<String, String> {
        let (editor, title) = (&self.editor, printable(&format!("{action:?}: {name}")));
        let create = editor.ask("window/workDoneProgress/create", json!({"token": token}));
        let progress = (editor.can.progress && create.await.is_ok()).then(|| Progress(editor, token));
        match &progress {
            Some(progress) => progress.send(json!({"kind": "begin", "title": title, "cancellable": true})),
            None => editor.tell(MessageType::Info, &format!("{title}…")),
        }
        let hear = |step| match step {
            Step::Call(tool) => {
                progress
                    .iter()
                    .for_each(|it| it.send(json!({"kind": "report", "message": printable(&tool)})));
            }
            Step::Notice(text) => editor.tell(MessageType::Log, &text),
        };
        self.host.ask(action.prompt(), context.clone(), hear).await
    }
}
