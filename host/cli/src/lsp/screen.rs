//! Which of an editor's files may go to a model.

use std::path::Path;

use palisade_platform::path::{Canonical, slashed};
use palisade_runtime::Site;

use crate::drive::screen::{resolved, withheld};

/// The file's name in the workspace, or why its text stays here.
pub(super) fn admit(site: &Site, path: &Path) -> Result<String, String> {
    let (root, refusal) =
        (site.workspace.root(), |why: &str| format!("{} is not sent: {why}", path.display()));
    let outside = || refusal(&format!("it is outside the workspace, {}.", root.display()));
    let real = resolved(path).ok_or_else(outside)?;
    let name = real.strip_prefix(root).map_err(|_| outside())?;

    // An editor that was started there takes it for the workspace, with all the logins that it holds.
    let home = std::env::home_dir().and_then(|home| home.canonical().ok());
    if home.is_some_and(|home| home.starts_with(root)) {
        return Err(refusal("the workspace holds your home folder. Open a project's own folder."));
    } else if name.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        return Err(refusal("it is one of git's own files."));
    }
    withheld(site, path).map_or_else(|| Ok(slashed(name).into_owned()), |why| Err(refusal(&why)))
}
