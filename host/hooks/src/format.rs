//! Format on save: runs the user's formatters on what the file tools have written.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use palisade_agent::{Advice, Aide, Desk, Kind, Planned};
use palisade_model::Item;
use palisade_policy::Review;
use palisade_rules::saved::{self, Unusable};
use palisade_rules::{Globs, Ignores};
use palisade_runtime::{Outcome, Shown, Site, ToolResult};
use palisade_store::Digest;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use crate::program::{Ended, Line, Program, Seconds, with_output};

/// The model is shown no longer diff.
const MAX_DIFF_BYTES: usize = 4 << 10;

/// One of the config's `[formatters]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Formatter {
    files: Files,
    command: Command,
    #[serde(default)]
    timeout_s: Seconds,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Files(Globs);

impl TryFrom<Vec<String>> for Files {
    type Error = String;

    fn try_from(globs: Vec<String>) -> Result<Self, String> {
        let globs = Globs::of(globs.iter().map(|glob| glob.trim().trim_start_matches("./")));
        globs.map(Self).map_err(|(number, fault)| format!("number {number} of the files {fault}"))
    }
}

/// It gets the names as arguments, so none of them is ever read as a part of the line.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Line")]
struct Command {
    line: Line,
    /// Whether it takes one file at a time.
    single: bool,
}

impl TryFrom<Line> for Command {
    type Error = &'static str;

    fn try_from(Line(line): Line) -> Result<Self, Self::Error> {
        let has = |marks: &[&str]| marks.iter().any(|mark| line.contains(mark));
        let single = has(&["$1", "${1"]);
        if single || has(&["$@", "${@"]) {
            Ok(Self { line: Line(line), single })
        } else if has(&["{file}", "{path}", "{}", "$FILE", "${FILE"]) {
            Err(
                "the files' names are added at the end of the command; to have one elsewhere, write \"$1\" there",
            )
        } else {
            Ok(Self { line: Line(format!("{line} \"$@\"")), single })
        }
    }
}

/// A file that has been written.
struct Saved {
    name: String,
    site: Arc<Site>,
    content: Vec<u8>,
}

impl Saved {
    fn read(site: &Site, name: &str) -> Result<Vec<u8>, Unusable> {
        if site.is_secret(name.as_ref()) {
            return Err(Unusable::Secret);
        }
        saved::bytes(site.workspace.open_path(name.as_ref())?)
    }

    fn relative(&self) -> &Path {
        Path::new(&self.name).strip_prefix(self.site.workspace.root()).unwrap_or(self.name.as_ref())
    }
}

/// One agent's formatters.
pub struct Formatting {
    formatters: BTreeMap<String, Formatter>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The writes that wait for review. One is formatted if it lands as it was proposed.
    proposed: Shown,
    /// What was done after the model's last answer.
    untold: String,
}

impl Formatting {
    /// Those that match one file run in the order of their names.
    pub fn new(formatters: BTreeMap<String, Formatter>) -> Self {
        Self { formatters, state: Mutex::default() }
    }

    /// `None` if no formatter is for it.
    fn saved(&self, desk: &Desk, name: &str) -> Option<Result<Saved, Unusable>> {
        let path = desk.parts.surroundings.workspace.root().join(name);
        let site = desk.scope.sites().into_iter().find(|site| path.starts_with(site.workspace.root()))?;
        let mut saved = Saved { name: name.to_owned(), site, content: Vec::new() };
        let wanted = self.formatters.values().any(|formatter| formatter.files.0.cover(saved.relative()));
        // Undo keeps no copy of what a command does to a file that git ignores.
        (wanted && !Ignores::by_git(saved.site.workspace.root(), &path)).then(|| {
            saved.content = Saved::read(&saved.site, name)?;
            Ok(saved)
        })
    }

    /// Takes the proposals that the user has accepted whole. What they have edited stays as they left it.
    fn landed(&self, desk: &Desk, proposed: &mut Shown) -> Vec<Saved> {
        let mut landed = Vec::new();
        proposed.retain(|name, digest| match self.saved(desk, name) {
            Some(Ok(saved)) if Digest::of(&saved.content) == *digest => {
                landed.push(saved);
                false
            }
            other => other.is_some(),
        });
        landed
    }

    /// Returns what to tell the model, and the versions that it then knows.
    async fn format(&self, desk: &Desk, id: &str, mut files: Vec<Saved>) -> (String, Shown) {
        let (mut said, mut shown) = (String::new(), Shown::new());
        for (name, Formatter { files: globs, command, timeout_s }) in &self.formatters {
            let mut own: Vec<_> = files.iter_mut().filter(|file| globs.0.cover(file.relative())).collect();
            for batch in own.chunks_mut(if command.single { 1 } else { usize::MAX }) {
                // From `./`, no name can pass for an option.
                let arguments =
                    batch.iter().map(|file| Path::new(".").join(&file.name).display().to_string());
                let (line, arguments, timeout) = (command.line.clone(), arguments.collect(), *timeout_s);
                let program =
                    Program { hook: None, line, arguments, input: String::new(), timeout, writes: true };
                let (ended, output) = program.run(desk, &format!("{id}-{name}")).await;
                let how = match ended {
                    Ended::Objected(code) => Some(format!("failed with exit status {code}")),
                    Ended::Broken(how) => Some(how),
                    Ended::Passed | Ended::Forbidden | Ended::Interrupted => None,
                };
                if let Some(how) = how {
                    let failure = with_output(&format!("The formatter {name} {how}"), &output);
                    desk.events.notice(&failure);
                    said += &format!("\n[{failure}]");
                }
                for file in batch {
                    said.extend(
                        compare(desk, id, name, file, &mut shown).map(|change| format!("\n[{change}]")),
                    );
                }
            }
        }
        desk.scope.show(&shown);
        (said, shown)
    }

    async fn after(&self, desk: &Desk, call: &Planned, written: &[String], result: &mut ToolResult) {
        let mut state = self.state.lock().await;
        // Subagents have formatted their own, and this agent has not read them.
        let written = if palisade_subagents::delegates(call) { &[] } else { written };
        if desk.scope.reviewing() != Review::Off && result.outcome == Outcome::Ok && call.can_write() {
            state.proposed.extend(result.shown.clone());
        }
        let mut files = self.landed(desk, &mut state.proposed);
        for name in std::collections::BTreeSet::from_iter(written) {
            match self.saved(desk, name) {
                Some(Ok(saved)) => files.push(saved),
                Some(Err(cause)) if desk.parts.surroundings.workspace.root().join(name).exists() => {
                    result.text += &format!("\n[{name} is not formatted, as {cause}.]");
                }
                _ => {}
            }
        }
        let (said, shown) = self.format(desk, &call.id, files).await;
        result.text += &said;
        result.shown.extend(shown);
    }
}

/// Shows the user what a formatter has done to a file, and returns the same for the model.
fn compare(desk: &Desk, id: &str, formatter: &str, file: &mut Saved, shown: &mut Shown) -> Option<String> {
    let name = &file.name;
    let now = match Saved::read(&file.site, name) {
        Ok(now) if now == file.content => return None,
        Ok(now) => now,
        Err(cause) => {
            return Some(format!("After the formatter {formatter}, {name} cannot be read: {cause}."));
        }
    };
    let diff = palisade_excerpt::diff(&file.content, &now).map(|diff| desk.scope.scrub(&diff));
    desk.events.notice(format!("The formatter {formatter} changed {name}."));
    desk.events.emit(Kind::FileChanged { id: id.to_owned(), path: name.clone(), diff: diff.clone() });
    shown.insert(name.clone(), Digest::of(&now));
    file.content = now;
    Some(match diff.filter(|diff| diff.len() <= MAX_DIFF_BYTES) {
        Some(diff) => format!("The formatter {formatter} changed {name}:\n{diff}"),
        None => format!(
            "The formatter {formatter} changed much of {name}. Read a part again before you quote it."
        ),
    })
}

impl Aide for Formatting {
    fn before_request<'a>(&'a self, _: &'a Desk, _: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        Box::pin(async {
            let untold = std::mem::take(&mut self.state.lock().await.untold);
            (!untold.is_empty()).then(|| Advice::Tell(untold.trim_start().to_owned()))
        })
    }

    fn after_call<'a>(
        &'a self,
        desk: &'a Desk,
        call: &'a Planned,
        written: &'a [String],
        result: &'a mut ToolResult,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            if !self.formatters.is_empty() {
                self.after(desk, call, written, result).await;
            }
        })
    }

    /// The review of a set has just been held. Formatting is no reason for another request.
    fn after_answer<'a>(&'a self, desk: &'a Desk, _: &'a [Item]) -> BoxFuture<'a, Option<Advice>> {
        Box::pin(async {
            let mut state = self.state.lock().await;
            let files = self.landed(desk, &mut std::mem::take(&mut state.proposed));
            // It belongs to none of the model's calls, so the user sees it as one of its own.
            let (id, tool) = (format!("format-{}", desk.events.turn), "format".to_owned());
            let arguments = json!({"path": files.iter().map(|file| file.name.clone()).reduce(|all, name| all + ", " + &name)?});
            desk.events.emit(Kind::ToolStarted { id: id.clone(), tool: tool.clone(), arguments });
            let (said, _) = self.format(desk, &id, files).await;
            desk.events.emit(Kind::ToolFinished { id, tool, outcome: Outcome::Ok, text: String::new() });
            state.untold += &said;
            None
        })
    }
}
