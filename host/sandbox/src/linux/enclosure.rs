//! Confinement by mounts alone, for Landlock's first ABI. Any rule set there refuses to move a file
//! between folders, which compilers and package managers do all the time. So a program gets a root
//! that has nothing in it but what it may use.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use palisade_policy::{Access, Confinement};
use rustix::mount::{self, MountFlags, UnmountFlags};

use super::namespaces::{self, READ_ONLY, SHARED_MEMORY, attach, context, detached};

/// Any folder that is sure to exist will do, as all that is needed of it has been taken by then.
const SITE: &str = "/dev";

/// A program that cannot write its folder has little to move. And a path that is closed inside an
/// open one may not exist yet, when no mount can keep it closed.
pub(super) fn suits(confinement: &Confinement, folder: &Path) -> bool {
    let overlaps = |open: &Path| {
        confinement.closed.iter().any(|closed| closed.starts_with(open) || open.starts_with(closed))
    };
    confinement.access(folder) == Access::Write
        && confinement.open.iter().all(|(open, _)| open.parent().is_some() && !overlaps(open))
}

/// Without Landlock, this is what keeps a program out of other commands' memory and files under `/proc`.
pub(super) fn separate() -> io::Result<()> {
    namespaces::unshare_as_user(0)
}

pub(super) fn enter(confinement: &Confinement, extras: &[&Path]) -> io::Result<()> {
    // The mounts that pinned these go with the old root.
    confinement.pinned.iter().try_for_each(|path| namespaces::cover(path, path, 0))?;
    let open =
        confinement.open.iter().filter(|(_, access)| *access != Access::None).map(|(path, _)| path.as_path());
    let shared = Some(SHARED_MEMORY.as_ref()).filter(|_| namespaces::has_own_shared_memory(confinement));
    let mut paths: Vec<&Path> = open.chain(extras.iter().copied()).chain(shared).collect();
    paths.retain(|path| path.symlink_metadata().is_ok_and(|found| !found.is_symlink()));
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    let trees =
        paths.iter().map(|path| Ok((detached(path)?, path.is_dir()))).collect::<io::Result<Vec<_>>>()?;
    // Such as `/bin` and `/dev/stdout`. They lead only to what is in here.
    let folders: BTreeSet<&Path> = paths.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    let entries = folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    let links: Vec<(PathBuf, PathBuf)> =
        entries.filter_map(|entry| Some((entry.path().read_link().ok()?, entry.path()))).collect();

    context("make a root", mount::mount("tmpfs", SITE, "tmpfs", MountFlags::NOSUID, c"mode=0755"))?;
    std::env::set_current_dir(SITE)?;
    let inside = |path: &Path| Path::new(".").join(path.strip_prefix("/").unwrap_or(path));
    folders.iter().try_for_each(|folder| std::fs::create_dir_all(inside(folder)))?;
    links.iter().try_for_each(|(target, path)| std::os::unix::fs::symlink(target, inside(path)))?;
    for (path, (_, is_folder)) in paths.iter().zip(&trees) {
        if *is_folder { std::fs::create_dir(inside(path)) } else { std::fs::write(inside(path), "") }?;
    }
    namespaces::restrict(std::fs::File::open(".")?, READ_ONLY)?;
    paths.iter().zip(trees).try_for_each(|(path, (tree, _))| attach(tree, &inside(path)))?;
    context("change the root", rustix::process::pivot_root(".", "."))?;
    context("drop the old root", mount::unmount(".", UnmountFlags::DETACH))
}
