//! `palisade undo`, and what the REPL's commands share with it.

mod dialogue;

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use palisade_agent::Session;
use palisade_platform::path::Canonical;
use palisade_runtime::{Chronicle, Site, Surroundings, Workspace};
use palisade_store::Project;
pub(crate) use palisade_undo::Settings;
use palisade_undo::{Folder, History, Recorder};

use crate::status::Status;
use crate::wiring::{self, Setting};
use dialogue::Done;
pub(crate) use dialogue::{Choice, Way, carry_out, show};
use palisade_words::t;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Put back even what has changed since. `--redo` brings that back
    #[arg(long, conflicts_with = "keep")]
    force: bool,
    /// Leave what has changed since, and put back the rest
    #[arg(long)]
    keep: bool,
    /// Take back the last undo
    #[arg(long)]
    redo: bool,
    /// Show the changes that would be taken back, and leave them
    #[arg(long, visible_alias = "dry-run", conflicts_with_all = ["force", "keep"])]
    diff: bool,
}

pub(crate) async fn run(setting: &Setting, arguments: Arguments) -> Result<Status> {
    let surroundings = setting.surroundings()?;
    let status = take_back(setting, &surroundings, &arguments);
    wiring::tell(surroundings.close());
    status
}

fn take_back(setting: &Setting, surroundings: &Surroundings, arguments: &Arguments) -> Result<Status> {
    let history = history(setting, surroundings)?;
    let (way, plan) = match history.turns().last() {
        _ if arguments.redo => {
            (Way::Redo, history.plan_redo(None)?.ok_or(anyhow!(t!("undo-folder-no-redo")))?)
        }
        Some(turn) if let Some(plan) = history.plan(&turn.session, turn.number..=turn.number)? => {
            (Way::Undo, plan)
        }
        _ if setting.config.undo.commands => bail!(t!("undo-folder-nothing")),
        _ => bail!(t!("undo-folder-nothing-uncovered")),
    };
    if arguments.diff {
        return show(&history, &plan).map(|()| Status::Done);
    }
    let choice = if arguments.force {
        Choice::Force
    } else if arguments.keep {
        Choice::Keep
    } else {
        Choice::Ask
    };
    let session = surroundings.project.sessions()?.into_iter().find(|id| id.to_string() == plan.session);
    let Some(done) = carry_out(history, plan, way, choice, "palisade undo --redo")? else {
        return Ok(Status::Interrupted);
    };
    if let Some((id, note)) = session.zip(done.note)
        && let Err(error) =
            Session::open(&surroundings.project, id).and_then(|mut session| session.tell(note))
    {
        wiring::tell([format!(
            "That session's model is not told of this, so say it in your next message there ({error})."
        )]);
    }
    Ok(if done.is_whole { Status::Done } else { Status::Failed })
}

/// Takes back a session's last turn or last undo, with nobody to ask. Where there is a doubt nothing changes, unless
/// `keep` says to put back the rest. Returns what to tell the user too.
pub(crate) fn unasked(
    setting: &Setting,
    surroundings: &Surroundings,
    session: &str,
    way: Way,
    keep: bool,
) -> Result<(String, Done)> {
    let history = history(setting, surroundings)?;
    let last = history.turns().iter().filter(|turn| turn.session == session).map(|turn| turn.number).max();
    let (plan, command) = match (way, last.unwrap_or(0)) {
        (Way::Redo, _) => (
            history.plan_redo(Some(session))?.context("this session has no undo to take back")?,
            "/undo redo",
        ),
        (Way::Undo, last) => {
            let nothing = || format!("this session has no changes to files{}", uncovered(setting));
            (history.plan(session, last..=last)?.with_context(nothing)?, "/undo")
        }
    };
    if let Some(risks) = dialogue::risks(&plan).filter(|_| !keep) {
        bail!(
            "{risks}\nNothing is changed. `{command} keep` leaves what is in doubt and puts back the rest."
        );
    }
    let (choice, mut lines) = (if keep { Choice::Keep } else { Choice::Ask }, Vec::new());
    let done = dialogue::apply(history, plan, way, choice, "/undo redo", |_, line| {
        lines.push(crate::draw::spelled(line));
        Ok(())
    })?;
    Ok((lines.join("\n"), done))
}

/// What to add where there seems to be nothing to undo.
fn uncovered(setting: &Setting) -> &'static str {
    if setting.config.undo.commands { "" } else { "; commands are not covered, as undo.commands is off" }
}

fn folder(setting: &Setting, workspace: &Workspace, project: &Project) -> Folder {
    let (root, reserved) = (workspace.root().to_owned(), workspace.reserved().to_vec());
    let reserved = [reserved, Vec::from_iter(setting.home.cache.canonical())].concat();
    Folder { root, reserved, project: project.clone(), settings: setting.config.undo }
}

pub(crate) fn chronicle(
    setting: &Setting,
    workspace: &Workspace,
    project: &Project,
) -> Option<Arc<dyn Chronicle>> {
    setting.config.undo.commands.then(|| Arc::new(Recorder::new(folder(setting, workspace, project))) as _)
}

/// That of the project's folder, and of all that have been added to its sessions.
pub(crate) fn history(setting: &Setting, surroundings: &Surroundings) -> Result<History> {
    let mut sites = surroundings.sites();
    wiring::tell(sites.iter().flat_map(|site| &site.chronicle).flat_map(|chronicle| chronicle.catch_up()));
    for root in Site::added_to(&surroundings.project) {
        // One that has gone, or now leads elsewhere, has nothing to put back.
        let workspace =
            surroundings.workspace.beside(&root).ok().filter(|workspace| workspace.root() == root);
        if let Some(workspace) = workspace.filter(|_| !sites.iter().any(|site| site.workspace.root() == root))
        {
            sites.push(Arc::new(crate::review::folders::site(setting, workspace)));
        }
    }
    let folders = sites.iter().map(|site| folder(setting, &site.workspace, &site.project)).collect();
    let history = History::open(folders, move |index, path| sites[index].is_trigger(path))?;
    wiring::tell(history.notices.clone());
    Ok(history)
}
