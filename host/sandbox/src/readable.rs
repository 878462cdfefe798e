//! What every command can use outside its workspace: the system, toolchains and git's settings.

use std::path::{Path, PathBuf};

use palisade_policy::Access;

use crate::environment::TOOLCHAIN_HOMES;

const DEVICES: [&str; 5] = ["/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"];

/// Landlock keeps a command from other processes' memory and environment under `/proc`.
const SYSTEM: [&str; 13] = [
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
const UNDER_HOME: [&str; 22] = [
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
    "go/pkg/mod",
];

const UNDER_CARGO_HOME: [&str; 4] = ["bin", "config.toml", "git", "registry"];

/// The canonical paths that commands get besides the workspace and their temp folder. The user's
/// config can name `extra` ones to read.
pub fn system_paths(workspace: &Path, extra: &[PathBuf]) -> Vec<(PathBuf, Access)> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let cargo_home = variable("CARGO_HOME").or(home.as_ref().map(|home| home.join(".cargo")));

    let mut found: Vec<PathBuf> = SYSTEM.iter().map(PathBuf::from).collect();
    found.extend(home.iter().flat_map(|home| UNDER_HOME.map(|path| home.join(path))));
    found.extend(cargo_home.iter().flat_map(|home| UNDER_CARGO_HOME.map(|path| home.join(path))));
    found.extend(TOOLCHAIN_HOMES.into_iter().filter_map(variable));
    found.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    found.extend(repository(workspace));

    let mut paths: Vec<PathBuf> = found
        .iter()
        // A command could turn a path in the workspace into a link to anywhere.
        .filter(|path| path.is_absolute() && !path.starts_with(workspace))
        .filter_map(|path| path.canonicalize().ok())
        .filter(|path| !home.as_ref().is_some_and(|home| home.starts_with(path)))
        .chain(extra.iter().filter_map(|path| path.canonicalize().ok()))
        .collect();
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));

    let devices = DEVICES.iter().map(|device| (device.into(), Access::Write));
    paths.into_iter().map(|path| (path, Access::Read)).chain(devices).collect()
}

/// The repository that the workspace is part of, and, for a linked worktree, its shared git folder.
fn repository(workspace: &Path) -> Vec<PathBuf> {
    let Some(root) = workspace.ancestors().find(|folder| folder.join(".git").exists()) else {
        return Vec::new();
    };
    let pointer = root.join(".git");
    let shared = || {
        let follow = |file: &Path, from: &Path| {
            let text = std::fs::read_to_string(Some(file).filter(|file| file.is_file())?).ok()?;
            from.join(text.trim().trim_start_matches("gitdir: ")).canonicalize().ok()
        };
        let own = follow(&pointer, root).filter(|own| !own.starts_with(workspace))?;
        // A command can rewrite the pointer, but cannot make a folder outside point back at it.
        (follow(&own.join("gitdir"), &own)? == pointer).then(|| follow(&own.join("commondir"), &own))?
    };
    [root.to_owned()].into_iter().chain(shared()).collect()
}
