//! Runs a plugin's cases in the real host, under the user's rules, with a temporary workspace and store.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use palisade_author::Case;
use palisade_runtime::{
    Code, Commands, Invocation, Manifest, Outcome, Plugin, Resolved, Scope, Surroundings, Toolbox, Workspace,
};
use palisade_store::{Audit, Digest, Project, SessionId};
use tokio_util::sync::CancellationToken;

use super::{print, sorted};
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};

/// What the cases store, such as the plugin's state, goes with `base`. Only the audit log is the user's.
fn surroundings(setting: &Setting, base: &Path) -> Result<Arc<Surroundings>> {
    palisade_store::create_folder(&base.join("work"))?;
    let workspace = Workspace::open(&base.join("work"), &setting.home.reserved())?;
    let project = Project::new(&base.join("data"), workspace.root());
    let commands = Commands {
        sandbox: setting.sandbox(),
        level: setting.level(),
        readable: setting.config.sandbox.read.iter().filter_map(|path| path.canonicalize().ok()).collect(),
        variables: setting.config.sandbox.env.clone(),
        caches: base.join("caches"),
    };
    let book = Arc::clone(&setting.rulebook);
    let rulebook = Box::new(move || book.rules().map_err(|error| format!("nothing runs, as {error:#}")));
    let (audit, vault) = (Audit::new(&setting.home.data), Arc::clone(&setting.secrets));
    Ok(Arc::new(Surroundings::new(workspace, project, audit, commands, rulebook, vault)?))
}

/// As for `--plugin`: the admin policy has its say, and then it gets all that it asks for.
fn load(setting: &Setting, packed: Vec<u8>) -> Result<Plugin> {
    let (manifest, digest) =
        (Manifest::of(&packed).context("cannot load the plugin").map_err(usage)?, Digest::of(&packed));
    setting.rulebook.enforce(&format!("the plugin {}", manifest.name), |policy| {
        palisade_packages::against(policy, &digest, None, || Some(packed.clone()))
    })?;
    let (grant, code) = (manifest.requested()?, Code::new(digest, None, move || Ok(packed.clone())));
    Ok(Plugin::new(manifest, code).from_source("a test").granted(grant))
}

pub(super) async fn run(setting: &Setting, packed: Vec<u8>, cases: Vec<Case>) -> Result<Status> {
    let (plugin, toolbox) = (load(setting, packed)?, Toolbox::default());
    let Manifest { name, tools, .. } = plugin.manifest().clone();
    toolbox.put(plugin)?;
    let base = tempfile::tempdir_in(setting.home.scratch()).context("cannot make a temporary workspace")?;
    let (runtime, profile) = (setting.runtime()?, setting.profile(None)?);
    let surroundings = surroundings(setting, base.path())?;
    let workspace = surroundings.workspace.root();
    // A scope for each call, or else the first result would count as untrusted text, and later
    // requests would need a user's approval.
    let session = SessionId::fresh();
    let scope = || {
        Arc::new(Scope::new(Arc::clone(&surroundings), session.clone(), profile, None, Default::default()))
    };
    let (cancel, mut signals) = (CancellationToken::new(), Signals::all()?);
    let stop = cancel.clone();
    tokio::spawn(async move {
        signals.next().await;
        stop.cancel();
    });

    let all = async {
        let mut passed = 0;
        for (turn, case) in (1..).zip(&cases) {
            case.prepare(workspace).map_err(sorted)?;
            let differences = match toolbox
                .resolve(&format!("{name}.{}", case.tool), case.arguments.clone().into())
            {
                Resolved::Run(tool, arguments) => {
                    let invocation =
                        Invocation { tool, arguments, turn, id: "case".to_owned(), observer: Arc::new(drop) };
                    let result = runtime.call(&scope(), invocation, &cancel).await;
                    if result.outcome == Outcome::Interrupted && cancel.is_cancelled() {
                        return Ok(Status::Interrupted);
                    }
                    case.differences(&result, workspace)
                }
                // Not a result: a case that expects a failure would pass on a misspelt name.
                Resolved::Answered(_) => {
                    let names = Vec::from_iter(tools.iter().map(|tool| &tool.name));
                    vec![format!("{name} has no tool named {:?}; it has {names:?}", case.tool)]
                }
            };
            passed += usize::from(differences.is_empty());
            print(&format!("{:6} {}", if differences.is_empty() { "ok" } else { "FAILED" }, case.name))?;
            differences.iter().try_for_each(|line| print(&format!("       {line}")))?;
        }
        print(&format!("{passed} of {} passed.", cases.len()))?;
        Ok(if passed == cases.len() { Status::Done } else { Status::Failed })
    };
    let status = all.await;
    wiring::tell(surroundings.close());
    status
}
