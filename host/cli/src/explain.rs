//! `palisade policy explain`: puts to the rules what doing something would put to them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use palisade_platform::path::Canonical;
use palisade_policy::{
    Action, Approvals, Authority, Capability, Decision, Effect, Gesture, Grant, Host, Input, Level, Reach,
    Review, Target, protected,
};
use palisade_runtime::Workspace;

use crate::arguments::Explained;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{draw, review};

/// A secret file, a path that needs a grant, or `None` if commands can read it anyway.
fn closed(setting: &Setting, subject: &str) -> Result<Option<Target>> {
    let root = wiring::root()?;
    let named: PathBuf = root.join(subject).components().collect();
    let path = named.canonical().unwrap_or(named);
    if let Ok(relative) = path.strip_prefix(&root) {
        let secret = protected::may_be_secret(&relative.file_name().unwrap_or_default().to_string_lossy());
        return Ok(secret.then(|| Target::Secret(relative.to_owned())));
    }
    let allowed = setting.rulebook.rules()?.enforced().all(|policy| policy.allow.read_outside);
    let configured =
        setting.config.sandbox.read.iter().filter(|_| allowed).filter_map(|path| path.canonical().ok());
    let mut open = palisade_sandbox::system_paths(&root).into_iter().map(|(path, _)| path).chain(configured);
    Ok((!open.any(|open| path.starts_with(open))).then(|| Target::Outside(path.display().to_string())))
}

pub(crate) fn run(setting: &Setting, kind: Explained, subject: &str) -> Result<Status> {
    let (words, host) = (palisade_platform::shell::command(subject), Host::parse(subject, Some(443)));
    let host = || {
        host.as_ref().ok_or_else(|| usage(anyhow!("{subject:?} is not like example.com or example.com:8443")))
    };
    let level = || anyhow::Ok(setting.sandbox().abilities()?.level());
    let path = if let Explained::Secret | Explained::Read = kind { closed(setting, subject)? } else { None };
    let (file, mut notes) = (Target::Path("file".into()), Vec::new());
    let input = Input { gesture: Gesture::Press("enter".to_owned()), window: None };
    let actions = match kind {
        Explained::Tool if subject == "desktop.screenshot" => vec![Action::Call(subject), Action::Look],
        Explained::Tool if subject.starts_with("desktop.") => {
            notes.push("all input is judged alike, and this is for one key");
            vec![Action::Call(subject), Action::Input(&input)]
        }
        Explained::Tool => {
            let toolbox = setting.toolbox()?;
            let tool = toolbox.tools().into_iter().find(|tool| tool.name == subject);
            notes.extend(tool.is_none().then_some("no tool here has that name"));
            // One that starts programs still runs where it cannot write.
            let effects = tool.map(|tool| tool.manifest().effects.clone()).unwrap_or_default();
            let writes = effects.contains(&Effect::Write) && !effects.contains(&Effect::Execute);
            [Action::Call(subject)].into_iter().chain(writes.then_some(Action::Write(&file))).collect()
        }
        Explained::Command if level()?.is_some() => vec![Action::Call("shell"), Action::Spawn(&words)],
        Explained::Command | Explained::Outside => vec![Action::Call("shell"), Action::Outside(&words)],
        Explained::Host | Explained::PrivateHost => {
            let (host, assumed) =
                (host()?, if let Explained::Host = kind { Reach::Public } else { Reach::Private });
            let reach = host.evident_reach().unwrap_or(assumed);
            if level()? == Some(Level::Basic) {
                notes.push("while a command can read a secret file, as at the basic level, only `trusted` opens a host unasked");
            }
            let named = (reach != Reach::Loopback).then_some(Action::Connect(host));
            named
                .into_iter()
                .chain((reach != Reach::Public).then_some(Action::Resolved { host, reach }))
                .collect()
        }
        Explained::Port => vec![Action::Port(subject.parse().context("that is no port").map_err(usage)?)],
        Explained::Socket => vec![Action::Socket(subject.as_ref())],
        Explained::Secret | Explained::Read => match &path {
            Some(Target::Secret(path)) => vec![Action::Reveal(path)],
            Some(Target::Outside(path)) => vec![Action::ReadOutside(Path::new(path))],
            _ => Vec::new(),
        },
        Explained::Hook => vec![Action::Hook(subject)],
        Explained::McpServer => vec![Action::McpServer(subject)],
    };
    let authority = Authority {
        profile: setting.profile(None)?,
        grant: Grant {
            capabilities: [Capability::Workspace, Capability::Process, Capability::Desktop].into(),
            ..Grant::default()
        },
        effects: [Effect::Read, Effect::Write, Effect::Execute, Effect::External].into(),
    };
    let loss = match kind {
        Explained::Command => {
            let first =
                review::folders::site(setting, Workspace::open(&wiring::root()?, &setting.home.reserved())?);
            first
                .chronicle
                .as_ref()
                .and_then(|chronicle| chronicle.irreversible(&words, first.workspace.root()))
        }
        _ => None,
    };
    let (stored, reviewing) = (setting.project()?.grants()?.all(), review::mode(setting) != Review::Off);
    let approvals = Approvals { stored, reviewing, loss, ..Approvals::default() };
    let rules = setting.rulebook.rules()?;
    let verdicts: Vec<_> =
        actions.into_iter().map(|action| rules.decide(&authority, &approvals, action)).collect();
    let strictest = verdicts.iter().map(|verdict| &verdict.decision).max_by_key(|decision| match decision {
        Decision::Allow(rule) => u8::from(rule.is_some()),
        Decision::Ask(_) => 2,
        Decision::Deny(_) => 3,
    });
    let (mut text, status) = match strictest.unwrap_or(&Decision::Allow(None)) {
        Decision::Allow(None) => {
            ("allow: it is inside the fence, and no rule refuses it".to_owned(), Status::Done)
        }
        Decision::Allow(Some(rule)) => (format!("allow: by {rule}"), Status::Done),
        Decision::Ask(need) => (format!("ask: {need} needs approval; {}", need.way_out()), Status::Refused),
        Decision::Deny(denial) => (format!("deny: {denial}"), Status::Refused),
    };
    text.extend(
        verdicts
            .iter()
            .flat_map(|verdict| &verdict.reported)
            .map(|denial| format!("\nreport only: {denial}")),
    );
    text.extend(notes.into_iter().map(|note| format!("\nnote: {note}")));
    draw::print(&text)?;
    Ok(status)
}
