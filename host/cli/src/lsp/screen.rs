//! Which of an editor's files may go to a model.

use std::path::{Component, Path, PathBuf};

use palisade_policy::protected;
use palisade_runtime::Site;
use palisade_workflow::Ignores;

/// With the links followed in as much of it as exists. A buffer need not have been saved.
fn resolved(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    Some(existing.canonicalize().ok().filter(|_| is_plain)?.iter().chain(rest).collect())
}

/// The file's name in the workspace, or why its text stays here. A link is judged by both of its names.
pub(super) fn admit(site: &Site, path: &Path) -> Result<String, String> {
    let (root, withheld) =
        (site.workspace.root(), |why: &str| format!("{} is not sent: {why}", path.display()));
    let outside = || withheld(&format!("it is outside the workspace, {}.", root.display()));
    let real = resolved(path).ok_or_else(outside)?;
    let name = real.strip_prefix(root).map_err(|_| outside())?;
    let named =
        path.parent().and_then(resolved).zip(path.file_name()).map(|(folder, name)| folder.join(name));
    let names = || [Some(&real), named.as_ref()].into_iter().flatten().filter(|path| path.starts_with(root));

    // An editor that was started there takes it for the workspace, with all the logins that it holds.
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    if home.is_some_and(|home| home.starts_with(root)) {
        return Err(withheld("the workspace holds your home folder. Open a project's own folder."));
    }
    let is_reserved = site.workspace.reserved().iter().any(|own| real.starts_with(own));
    if is_reserved || name.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        return Err(withheld("it is one of Palisade's or git's own files."));
    }
    // By its name alone too, as the buffer can hold what the saved file does not.
    let sounds_secret = |path: &PathBuf| {
        path.file_name().is_some_and(|name| protected::may_be_secret(&name.to_string_lossy()))
    };
    if names().any(sounds_secret) || site.is_secret(name) {
        return Err(withheld("it is a secret file."));
    }
    let veil = Ignores::at(root);
    if names().any(|path| veil.hides(path, false).is_some()) {
        return Err(withheld(&veil.remarks().join(" ")));
    }
    Ok(name.display().to_string())
}
