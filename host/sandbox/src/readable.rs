//! What every command can use outside its workspace: the system, toolchains and git's settings.

use std::path::{Path, PathBuf};

use palisade_platform::path::Canonical;
use palisade_policy::Access;

use crate::caches::Users;
use crate::environment::{CERTIFICATES, TOOLCHAIN_HOMES};

const DEVICES: [&str; 5] = ["/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"];

/// Landlock keeps a command from other processes' memory and environment under `/proc`.
const SYSTEM: [&str; 21] = [
    "/Applications/Xcode.app",
    "/Library/Apple",
    "/Library/Developer",
    "/Library/Frameworks",
    "/Library/Java",
    "/System/Library",
    "/private/var/db/timezone",
    "/private/var/select",
    "/bin",
    "/etc",
    "/gnu/store",
    "/home/linuxbrew",
    "/lib",
    "/lib64",
    "/nix",
    "/opt",
    "/proc",
    "/sbin",
    "/snap",
    "/sys",
    "/usr",
];

/// Toolchains, package caches and git's settings. No credential file is under any of them.
const UNDER_HOME: [&str; 21] = [
    ".asdf",
    ".bun",
    ".config/git/attributes",
    ".config/git/config",
    ".config/git/ignore",
    ".gitconfig",
    ".gitignore",
    ".gitignore_global",
    ".local/lib",
    ".local/share/fnm",
    ".local/share/mise",
    ".local/share/pipx",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".m2/repository",
    ".nvm",
    ".pyenv",
    ".rbenv",
    ".rustup",
    ".sdkman",
    ".volta",
];

const UNDER_CARGO_HOME: [&str; 4] = ["bin", "config.toml", "git", "registry"];

/// The canonical paths that commands get besides the workspace and their temp folder.
pub fn system_paths(workspace: &Path) -> Vec<(PathBuf, Access)> {
    let home = std::env::home_dir().and_then(|home| home.canonical().ok());
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let caches = Users::find();

    let mut found: Vec<PathBuf> = SYSTEM.iter().map(PathBuf::from).collect();
    found.extend(home.iter().flat_map(|home| UNDER_HOME.map(|path| home.join(path))));
    found.extend(UNDER_CARGO_HOME.map(|path| caches.cargo.join(path)));
    found.extend([caches.npm, caches.go]);
    found.extend(TOOLCHAIN_HOMES.into_iter().chain(CERTIFICATES).filter_map(variable));
    found.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    found.extend(repository(workspace).map(Path::to_owned));
    found.extend(repository(workspace).and_then(git_folder));

    let mut paths: Vec<PathBuf> = found
        .iter()
        // A command could turn a path in the workspace into a link to anywhere.
        .filter(|path| path.is_absolute() && !path.starts_with(workspace))
        .filter_map(|path| path.canonical().ok())
        .filter(|path| !home.as_ref().is_some_and(|home| home.starts_with(path)))
        .collect();
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));

    let devices = DEVICES.iter().map(|device| (device.into(), Access::Write));
    paths.into_iter().map(|path| (path, Access::Read)).chain(devices).collect()
}

/// The repository that the workspace is part of, unless that is the whole home folder.
pub fn repository(workspace: &Path) -> Option<&Path> {
    let home = std::env::home_dir().and_then(|home| home.canonical().ok());
    let root = workspace.ancestors().find(|folder| folder.join(".git").exists());
    root.filter(|root| !home.is_some_and(|home| home.starts_with(root)))
}

/// The git folder of a linked worktree or a submodule, which lies outside it.
pub fn git_folder(root: &Path) -> Option<PathBuf> {
    let text = |file: &Path| std::fs::read_to_string(Some(file).filter(|file| file.is_file())?).ok();
    let follow = |from: &Path, to: &str| from.join(to.trim()).canonical().ok();
    let pointer = root.join(".git");
    let own = follow(root, text(&pointer)?.strip_prefix("gitdir: ")?).filter(|own| !own.starts_with(root))?;
    // A command can rewrite the pointer, but cannot make another repository point back at it.
    match own.parent().filter(|folder| folder.ends_with("worktrees")) {
        Some(worktrees) => (follow(&own, &text(&own.join("gitdir"))?)? == pointer)
            .then(|| Some(worktrees.parent()?.to_owned()))?,
        None => {
            let config = text(&own.join("config")).filter(|_| own.iter().any(|part| part == "modules"))?;
            let tree = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
            (follow(&own, tree)? == root).then_some(own)
        }
    }
}
