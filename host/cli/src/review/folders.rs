//! Which further folders a session can have. Only the user names one: no config does.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use palisade_platform::path::Canonical;
use palisade_policy::protected;
use palisade_runtime::{Site, Surroundings, Workspace};
use palisade_store::Project;

use crate::status::usage;
use crate::undo;
use crate::wiring::{self, Setting};

const MAX_FOLDERS: usize = 16;

/// Opens a folder and adds it to a session's, unless it is among them. Returns its canonical path.
pub(crate) fn add(
    setting: &Setting,
    surroundings: &Surroundings,
    folders: &mut Vec<PathBuf>,
    path: &Path,
) -> Result<PathBuf> {
    let failed = || format!("cannot add the folder {}", path.display());
    let root = path.canonical().with_context(failed).map_err(usage)?;
    if folders.contains(&root) {
        return Ok(root);
    }
    let workspace = check(surroundings, folders, &root).with_context(failed).map_err(usage)?;
    setting.rulebook.allow(&format!("adding the folder {}", root.display()), |policy| {
        (!policy.allow.further_folders).then_some("allow.further_folders")
    })?;
    if !surroundings.sites().iter().any(|site| site.workspace.root() == root) {
        let site = site(setting, workspace);
        let overlap =
            wiring::overlap_notice(&site.workspace).map(|notice| format!("In {}: {notice}", root.display()));
        wiring::tell(site.recover().into_iter().chain(overlap));
        site.chronicle.iter().for_each(|chronicle| chronicle.warm());
        surroundings.open(site).with_context(failed)?;
    }
    folders.push(root.clone());
    Ok(root)
}

fn check(surroundings: &Surroundings, folders: &[PathBuf], root: &Path) -> Result<Workspace> {
    ensure!(root.is_dir(), "it is not a folder");
    ensure!(root.to_str().is_some(), "its path is not UTF-8");
    ensure!(folders.len() < MAX_FOLDERS, "a session can have {MAX_FOLDERS} further folders");
    for other in folders.iter().map(PathBuf::as_path).chain([surroundings.workspace.root()]) {
        ensure!(!root.starts_with(other), "the session has it already, in {}", other.display());
        ensure!(
            !other.starts_with(root),
            "it holds {}, which the session has; start Palisade there instead",
            other.display()
        );
    }
    // Triggers are known by the folders above them, which would be out of sight.
    let is_trigger = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let is_git = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        is_git || name.eq_ignore_ascii_case(".git") || protected::is_trigger(&name)
    };
    ensure!(!root.ancestors().any(is_trigger), "what is in it would later run outside the sandbox");
    Ok(surroundings.workspace.beside(root)?)
}

/// A further folder as a project of its own, so that undo works there too.
pub(crate) fn site(setting: &Setting, workspace: Workspace) -> Site {
    let project = Project::new(&setting.home.data, workspace.root());
    let chronicle = undo::chronicle(setting, &workspace, &project);
    Site::new(workspace, project, chronicle)
}

/// Those of a resumed session's folders that it can still have. The user is told of the others.
pub(crate) fn regain(setting: &Setting, surroundings: &Surroundings, earlier: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for path in earlier {
        let mut again = || {
            ensure!(
                !path.canonical().is_ok_and(|root| root != *path),
                "{} now leads elsewhere",
                path.display()
            );
            add(setting, surroundings, &mut folders, path)
        };
        wiring::tell(again().err().map(|error| format!("The session goes on without a folder: {error:#}")));
    }
    folders
}

/// Repairs what a killed Palisade's commands had changed in any folder that it could have had.
pub(crate) fn recover(data: &Path, first: &Site) -> Vec<String> {
    let opened =
        Site::added_to(&first.project).into_iter().filter_map(|root| first.workspace.beside(&root).ok());
    let recover = |workspace: Workspace| {
        let project = Project::new(data, workspace.root());
        Site::new(workspace, project, None).recover()
    };
    first.recover().into_iter().chain(opened.flat_map(recover)).collect()
}
