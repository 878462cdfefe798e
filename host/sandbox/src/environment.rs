//! The environment that a command gets: a list of harmless variables, and nothing else.

use std::ffi::OsString;
use std::path::Path;

/// Variables that name a toolchain's folder. Commands can also read those folders.
pub(crate) const TOOLCHAIN_HOMES: [&str; 12] = [
    "ASDF_DATA_DIR",
    "CONDA_PREFIX",
    "DOTNET_ROOT",
    "GOROOT",
    "JAVA_HOME",
    "NVM_DIR",
    "PYENV_ROOT",
    "RBENV_ROOT",
    "RUSTUP_HOME",
    "SDKMAN_DIR",
    "VIRTUAL_ENV",
    "VOLTA_HOME",
];

const INHERITED: [&str; 22] = [
    "CARGO_HOME",
    "CC",
    "CPATH",
    "CXX",
    "GOPATH",
    "HOME",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_COLLATE",
    "LC_CTYPE",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "LOGNAME",
    "NODE_PATH",
    "PATH",
    "PKG_CONFIG_PATH",
    "PYENV_VERSION",
    "PYTHONPATH",
    "RUSTUP_TOOLCHAIN",
    "TZ",
    "USER",
];

/// Nobody is there to page, edit or type a password.
const FIXED: [(&str, &str); 6] = [
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("NO_COLOR", "1"),
    ("PAGER", "cat"),
    ("PYTHONUNBUFFERED", "1"),
    ("TERM", "dumb"),
];

/// The environment for a command whose temp folder is `scratch`. The user's config can name
/// `extra` variables to pass on.
pub fn environment(scratch: &Path, extra: &[String]) -> Vec<(String, OsString)> {
    let fixed = FIXED.into_iter().map(|(name, value)| (name, value.into()));
    // The user's own caches are not writable.
    let private = [("TMPDIR", scratch.into()), ("XDG_CACHE_HOME", scratch.join("cache").into())];
    let names = INHERITED.into_iter().chain(TOOLCHAIN_HOMES).chain(extra.iter().map(String::as_str));
    let inherited = names.filter_map(|name| Some((name, std::env::var_os(name)?)));
    fixed.chain(private).chain(inherited).map(|(name, value)| (name.to_owned(), value)).collect()
}
