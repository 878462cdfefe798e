//! An editor can send the text of whatever file is open, which must not be a way around the fence.

use std::path::{Component, Path, PathBuf};

use palisade_platform::path::Canonical;
use palisade_policy::protected;
use palisade_runtime::Site;

/// With the links followed in as much of it as exists. A buffer need not have been saved.
pub(crate) fn resolved(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    Some(existing.canonical().ok().filter(|_| is_plain)?.iter().chain(rest).collect())
}

/// Why the text of the file at an absolute path stays here, if it does. A link is judged by both of its names.
pub(crate) fn withheld(site: &Site, path: &Path) -> Option<String> {
    let (root, real) = (site.workspace.root(), resolved(path));
    let named =
        path.parent().and_then(resolved).zip(path.file_name()).map(|(folder, name)| folder.join(name));
    let names = || [&real, &named].into_iter().flatten();
    if names().any(|path| site.workspace.reserved().iter().any(|own| path.starts_with(own))) {
        return Some("it is one of Palisade's own files.".to_owned());
    }
    // By its name alone too, as the buffer can hold what the saved file does not.
    let is_secret = |path: &PathBuf| {
        path.file_name().is_some_and(|name| protected::may_be_secret(&name.to_string_lossy()))
            || path.strip_prefix(root).is_ok_and(|name| site.is_secret(name))
    };
    if names().any(is_secret) {
        return Some("it is a secret file.".to_owned());
    }
    let veil = site.workspace.veil?(root);
    let is_hidden = names().any(|path| path.starts_with(root) && veil.hides(path, false).is_some());
    is_hidden.then(|| veil.remarks().join(" "))
}
