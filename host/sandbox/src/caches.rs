//! Package caches. The user's are read-only, so commands write to caches of Palisade's, one set per
//! project, which nothing outside the sandbox uses. Those start as links into the user's.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;

/// A cache that is larger is linked in part, and the rest is downloaded again.
const MAX_ENTRIES: usize = 200_000;
const MAX_COPIED_BYTES: u64 = 1 << 20;

/// The files that tell which of the user's caches a workspace can use.
pub const MANIFESTS: [&str; 2] = ["Cargo.toml", "package.json"];

/// Each variable, and its folder in the project's caches.
const FOLDERS: [(&str, &str); 8] = [
    ("CARGO_HOME", "cargo"),
    ("GOMODCACHE", "go/mod"),
    ("GOPATH", "go"),
    ("GRADLE_USER_HOME", "gradle"),
    ("XDG_CACHE_HOME", "cache"),
    ("XDG_DATA_HOME", "data"),
    ("XDG_STATE_HOME", "state"),
    ("npm_config_cache", "npm"),
];

/// The user's own caches.
pub(crate) struct Users {
    pub(crate) cargo: PathBuf,
    pub(crate) npm: PathBuf,
    pub(crate) go: PathBuf,
}

impl Users {
    pub(crate) fn find() -> Self {
        let home = std::env::home_dir().unwrap_or_else(|| "/nonexistent".into());
        let set = |name, usual: PathBuf| {
            std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute()).unwrap_or(usual)
        };
        Self {
            cargo: set("CARGO_HOME", home.join(".cargo")),
            npm: set("npm_config_cache", home.join(".npm")).join("_cacache"),
            go: set("GOMODCACHE", set("GOPATH", home.join("go")).join("pkg/mod")).join("cache/download"),
        }
    }
}

pub(crate) fn variables(caches: &Path) -> Vec<(&'static str, OsString)> {
    let mut variables = FOLDERS.map(|(name, folder)| (name, caches.join(folder).into())).to_vec();
    // Go reads a cache's download folder as a proxy.
    let (go, next) =
        (Users::find().go, std::env::var("GOPROXY").unwrap_or("https://proxy.golang.org,direct".to_owned()));
    variables
        .push(("GOPROXY", if go.is_dir() { format!("file://{},{next}", go.display()) } else { next }.into()));
    variables
}

/// Links in what the user's caches have, for the kinds of project that the workspace holds.
pub fn seed_caches(caches: &Path, has: impl Fn(&str) -> bool) -> io::Result<()> {
    // Commands can leave symlinks in here, which must not lead the host elsewhere.
    let (own, users) = (Dir::open_ambient_dir(caches, cap_std::ambient_authority())?, Users::find());
    let mut wanted: Vec<(PathBuf, String)> =
        ["bin", "config.toml"].map(|part| (users.cargo.join(part), format!("cargo/{part}"))).into();
    if has("Cargo.toml") {
        wanted.extend(
            ["registry/cache", "registry/index", "git/db"]
                .map(|part| (users.cargo.join(part), format!("cargo/{part}"))),
        );
    }
    if has("package.json") {
        wanted.extend(
            ["content-v2", "index-v5"].map(|part| (users.npm.join(part), format!("npm/_cacache/{part}"))),
        );
    }
    own.create_dir_all("cargo")?;
    wanted
        .into_iter()
        .filter(|(from, _)| from.exists())
        .try_for_each(|(from, to)| link(&own, &from, to.as_ref(), &mut { MAX_ENTRIES }))
}

fn link(own: &Dir, from: &Path, to: &Path, budget: &mut usize) -> io::Result<()> {
    *budget = budget.saturating_sub(1);
    let metadata = from.symlink_metadata()?;
    if metadata.is_dir() {
        own.create_dir_all(to)?;
        for entry in from.read_dir()? {
            let name = entry?.file_name();
            if *budget > 0 {
                link(own, &from.join(&name), &to.join(&name), budget)?;
            }
        }
        return Ok(());
    }
    // These are rewritten in place, which a link to a read-only file would not allow.
    let rewritten =
        to.starts_with("npm/_cacache/index-v5") || to.starts_with("cargo/git") || to.ends_with("config.json");
    match own.symlink_metadata(to) {
        Ok(_) => Ok(()),
        Err(_) if rewritten && metadata.is_file() && metadata.len() <= MAX_COPIED_BYTES => {
            own.write(to, std::fs::read(from)?)
        }
        Err(_) => palisade_platform::fs::cap::symlink(own, from, to),
    }
}
