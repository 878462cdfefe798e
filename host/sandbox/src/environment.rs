//! The environment that a command gets: a list of harmless variables, and nothing else.

use std::ffi::OsString;
use std::path::Path;

use palisade_platform::path::{Canonical, is_within};
use palisade_policy::Host;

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

const INHERITED: [&str; 21] = [
    "CC",
    "CPATH",
    "CXX",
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
    "SHELL",
    "TZ",
    "USER",
];

/// Variables that name a file of trusted CAs. Commands can also read those.
pub(crate) const CERTIFICATES: [&str; 8] = [
    "CARGO_HTTP_CAINFO",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

/// Variables that name a mirror. One that holds a login is not passed on.
const MIRRORS: [&str; 9] = [
    "GOFLAGS",
    "GONOSUMDB",
    "GOSUMDB",
    "NPM_CONFIG_REGISTRY",
    "PIP_EXTRA_INDEX_URL",
    "PIP_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "npm_config_registry",
];

/// The user's files whose lines name a mirror: the file, the key, and the variable that says the same.
const MIRROR_FILES: [(&str, &str, &str); 3] = [
    (".config/pip/pip.conf", "index-url", "PIP_INDEX_URL"),
    (".npmrc", "registry", "npm_config_registry"),
    (".pip/pip.conf", "index-url", "PIP_INDEX_URL"),
];

/// Nobody is there to page, edit or type a password. With no `SHELL`, bash looks the user up, and its
/// two supervised connections to `nscd` are an eighth of a short command's time.
const FIXED: [(&str, &str); 13] = [
    // Or each commit would leave a process in the background.
    ("GIT_CONFIG_COUNT", "2"),
    ("GIT_CONFIG_KEY_0", "maintenance.autoDetach"),
    ("GIT_CONFIG_VALUE_0", "false"),
    ("GIT_CONFIG_KEY_1", "gc.autoDetach"),
    ("GIT_CONFIG_VALUE_1", "false"),
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("NO_COLOR", "1"),
    ("PAGER", "cat"),
    ("PYTHONUNBUFFERED", "1"),
    ("SHELL", "/bin/sh"),
    ("TERM", "dumb"),
    // Or `npm test` would ask for the registry, to look for a newer npm.
    ("npm_config_update_notifier", "false"),
];

/// Whether a variable is a key or the company proxy's, which only the host uses.
pub fn is_for_host_alone(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    name.ends_with("_API_KEY") || name.ends_with("_PROXY")
}

/// Takes what is under a folder out of the variables that say where programs and libraries are found.
pub fn keep_out_of(folder: &Path, environment: &mut Vec<(String, OsString)>) {
    let outside = |path: &std::path::PathBuf| {
        !is_within(path, folder)
            && !path.canonical().is_ok_and(|real| path.is_absolute() && real.starts_with(folder))
    };
    environment.retain_mut(|(name, value)| {
        if !name.ends_with("PATH") && !TOOLCHAIN_HOMES.contains(&name.as_str()) {
            return true;
        }
        *value = std::env::join_paths(std::env::split_paths(value).filter(outside)).unwrap_or_default();
        !value.is_empty()
    });
}

/// The environment for a command with this temp folder, these package caches and this proxy. The
/// user's config can name `extra` variables to pass on.
pub fn environment(
    temp: &Path,
    caches: &Path,
    proxy: Option<&str>,
    extra: &[String],
) -> Vec<(String, OsString)> {
    let mut variables: Vec<(&str, OsString)> = FIXED.map(|(name, value)| (name, value.into())).into();
    variables.extend(crate::caches::variables(caches));
    mirror_settings().for_each(|setting| variables.push(setting));
    // A folder's name can have an @ too, as directory accounts' homes do.
    let has_login = |url: &str| url.split(',').any(|url| url.starts_with("http") && url.contains('@'));
    variables.retain(|(_, value)| !has_login(&value.to_string_lossy()));
    variables.push(("TMPDIR", temp.into()));
    if let Some(proxy) = proxy {
        variables.extend(
            ["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"].map(|name| (name, proxy.into())),
        );
        variables
            .extend(["NO_PROXY", "no_proxy"].map(|name| (name, "localhost,127.0.0.1,::1,0.0.0.0".into())));
        variables.push(("NODE_USE_ENV_PROXY", "1".into()));
    }
    let names = INHERITED
        .into_iter()
        .chain(TOOLCHAIN_HOMES)
        .chain(CERTIFICATES)
        .chain(extra.iter().map(String::as_str));
    variables.extend(names.filter_map(inherit));
    variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn inherit(name: &str) -> Option<(&str, OsString)> {
    Some((name, std::env::var_os(name)?))
}

fn mirror_settings() -> impl Iterator<Item = (&'static str, OsString)> {
    MIRROR_FILES.into_iter().filter_map(mirror_in_file).chain(MIRRORS.into_iter().filter_map(inherit))
}

/// The hosts of the user's package mirrors.
pub fn mirrors() -> Vec<Host> {
    let cargo =
        std::fs::read_to_string(crate::caches::Users::find().cargo.join("config.toml")).unwrap_or_default();
    // A git index is on a host that serves all sorts of things.
    let cargo = cargo.lines().filter(|line| line.contains("sparse+") && !line.trim_start().starts_with('#'));
    let settings =
        mirror_settings().chain(inherit("GOPROXY")).filter_map(|(_, value)| value.into_string().ok());
    let host = |word: &str| {
        let url = url::Url::parse(word.trim_start_matches("sparse+")).ok()?;
        Host::parse(url.host_str()?, url.port_or_known_default())
    };
    let texts: Vec<String> = settings.chain(cargo.map(str::to_owned)).collect();
    texts.iter().flat_map(|text| text.split([' ', ',', '|', '"', '\''])).filter_map(host).collect()
}

/// Those files are closed to commands, as they also hold tokens.
fn mirror_in_file<'a>((file, key, variable): (&str, &str, &'a str)) -> Option<(&'a str, OsString)> {
    let bytes = std::fs::read(std::env::home_dir()?.join(file)).ok()?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut settings = text.lines().filter_map(|line| line.split_once('='));
    let (_, value) = settings.find(|(name, _)| name.trim() == key)?;
    Some((variable, value.trim().into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn npm_is_told_not_to_look_for_its_own_updates() {
        let variables = environment(Path::new("temp"), Path::new("caches"), None, &[]);
        assert!(variables.contains(&("npm_config_update_notifier".to_owned(), "false".into())));
    }
}
