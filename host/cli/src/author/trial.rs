//! Runs a plugin's cases in the real host, under the user's rules, with a temporary workspace and store.

use std::sync::Arc;

use anyhow::{Context, Result};
use palisade_author::Case;
use palisade_runtime::{Invocation, Manifest, Outcome, Resolved, Scope};
use palisade_store::SessionId;

use super::sorted;
use crate::draw::print;
use crate::plugin::held;
use crate::signals::Signals;
use crate::status::Status;
use crate::wiring::{self, Setting};

pub(super) async fn run(setting: &Setting, packed: Vec<u8>, cases: Vec<Case>) -> Result<Status> {
    let (built, toolbox) = (held::built(setting, packed)?, palisade_catalogue::toolbox());
    let Manifest { name, tools, .. } = built.plugin.manifest.clone();
    held::put(&toolbox, built)?;
    let base = tempfile::tempdir_in(setting.home.scratch()).context("cannot make a temporary workspace")?;
    let (runtime, profile) = (setting.runtime()?, setting.profile(None)?);
    // What the cases store, such as the plugin's state, goes with `base`. Only the audit log is the user's.
    let [work, data, cache] = ["work", "data", "cache"].map(|name| base.path().join(name));
    palisade_store::create_folder(&work)?;
    let surroundings = setting.surroundings_at(&work, &data, &cache)?;
    let workspace = surroundings.workspace.root();
    // A scope for each call, or else the first result would count as untrusted text, and later
    // requests would need a user's approval.
    let session = SessionId::fresh();
    let scope = || {
        Arc::new(Scope::new(Arc::clone(&surroundings), session.clone(), profile, None, Default::default()))
    };
    let cancel = Signals::all()?.cancelling();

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
