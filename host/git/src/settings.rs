//! Git's settings, with the user's own told apart from what a repository, and so a stranger, can set.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use palisade_platform::path::Canonical;
use palisade_policy::git_config;

/// The variables that say who the user is to git, and where their settings are. Commands get them too.
pub const VARIABLES: [&str; 6] = [
    "EMAIL",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_NAME",
    "GIT_COMMITTER_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_CONFIG_GLOBAL",
];
const MAX_FILES: usize = 64;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// What git reads of the user's. It stops at a file of settings that it cannot open.
#[derive(Default)]
pub struct UserFiles {
    /// The files of settings, those that they include, and the hooks and patterns that they name. Canonical.
    pub paths: Vec<PathBuf>,
    /// All that the files of settings say.
    pub text: String,
}

/// A path as git takes it in a setting.
pub(crate) fn expanded(value: &str) -> PathBuf {
    value.strip_prefix("~/").zip(std::env::home_dir()).map_or(value.into(), |(rest, home)| home.join(rest))
}

impl UserFiles {
    /// Nothing that is in the workspace is followed, as a command could have written it.
    pub fn find(workspace: &Path) -> Self {
        let home = std::env::home_dir().and_then(|home| home.canonical().ok());
        let real = |path: &Path| {
            let inside = |part: &Path| part.canonical().is_ok_and(|real| real.starts_with(workspace));
            let real =
                path.canonical().ok().filter(|_| path.is_absolute() && !path.ancestors().any(inside))?;
            Some(real).filter(|real| !home.as_ref().is_some_and(|home| home.starts_with(real)))
        };
        let named =
            |value: &str| expanded(value.split(" #").next().unwrap_or(value).trim_matches([' ', '\t', '"']));
        let mut pending = Vec::from(["~/.gitconfig", "~/.config/git/config"].map(expanded));
        pending.extend(std::env::var_os("GIT_CONFIG_GLOBAL").map(PathBuf::from));
        let mut found = Self::default();
        while let Some(file) = pending.pop().filter(|_| found.paths.len() < MAX_FILES) {
            if !file.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES) {
                continue;
            }
            let bytes = std::fs::read(&file).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            found.text += &format!("{text}\n");
            let Some(path) = real(&file).filter(|path| !found.paths.contains(path)) else { continue };
            let (hooks, included) = git_config::references(&bytes);
            pending.extend(included.iter().map(|value| file.with_file_name("").join(named(value))));
            let patterns = text.lines().filter_map(|line| line.split_once('=')).filter(|(key, _)| {
                ["excludesfile", "attributesfile"].iter().any(|name| key.trim().eq_ignore_ascii_case(name))
            });
            let others = hooks.as_deref().into_iter().chain(patterns.map(|(_, value)| value.trim()));
            found.paths.extend(others.filter_map(|value| real(&named(value))).chain([path]));
        }
        found
    }
}

/// A key, in lower case but for its subsection, and its value.
type Entry = (String, String);

/// The settings that hold in one repository, in git's order: the last one counts.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Settings {
    own: Vec<Entry>,
    /// The repository's, and those in a file that commands can write.
    foreign: Vec<Entry>,
    /// Whether any of the second kind is among the user's.
    pub(crate) exposed: bool,
}

impl Settings {
    /// Reads `git config --list --null --show-scope --show-origin`.
    pub(crate) fn parse(listing: &str, is_writable: impl Fn(&Path) -> bool) -> Self {
        let (mut settings, fields) = (Self::default(), Vec::from_iter(listing.split('\0')));
        for &[scope, origin, entry] in fields.as_chunks().0 {
            let Some(file) = origin.strip_prefix("file:") else { continue };
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            let is_users = matches!(scope, "system" | "global");
            let is_exposed = is_users && is_writable(file.as_ref());
            settings.exposed |= is_exposed;
            let list = if is_users && !is_exposed { &mut settings.own } else { &mut settings.foreign };
            list.push((key.to_owned(), value.to_owned()));
        }
        settings
    }

    /// For whatever names a program.
    pub(crate) fn own(&self, key: &str) -> Option<&str> {
        self.own.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// For what a repository may choose too.
    pub(crate) fn any(&self, key: &str) -> Option<&str> {
        let foreign = self.foreign.iter().rev().find(|(name, _)| name == key);
        foreign.map(|(_, value)| value.as_str()).or_else(|| self.own(key))
    }

    /// The user's own in a section, each with the last part of its key.
    pub(crate) fn section<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, &'a Entry)> {
        let inside = self.own.iter().filter(move |(key, _)| key.split('.').next() == Some(name));
        inside.map(|entry| (entry.0.rsplit('.').next().unwrap_or_default(), entry))
    }

    /// What to add to an error, if the repository sets any of these and has not been obeyed.
    pub(crate) fn ignored(&self, starts: &[&str]) -> String {
        let mut keys = self.foreign.iter().map(|(key, _)| key);
        let key = keys.find(|key| starts.iter().any(|start| key.starts_with(start)));
        // A subsection is an address, which can hold a login.
        let short = key.and_then(|key| key.split('.').next().zip(key.rsplit('.').next()));
        short.map_or(String::new(), |(section, name)| {
            format!(
                "\nThe repository's own {section}.{name} is ignored here. The user can put it in ~/.gitconfig, \
                 under an includeIf for this folder."
            )
        })
    }
}

/// The variables that give git these settings, above any file's.
pub(crate) fn variables(entries: impl IntoIterator<Item = Entry>) -> Vec<(String, OsString)> {
    let pairs = entries.into_iter().enumerate().flat_map(|(index, (key, value))| {
        [(format!("GIT_CONFIG_KEY_{index}"), key.into()), (format!("GIT_CONFIG_VALUE_{index}"), value.into())]
    });
    let mut variables: Vec<_> = pairs.collect();
    variables.push(("GIT_CONFIG_COUNT".to_owned(), (variables.len() / 2).to_string().into()));
    variables
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_no_command_can_write_names_a_program() {
        let listing = "global\0file:/home/.gitconfig\0gpg.program\nmine\0global\0file:/work/dotfile\0core.sshcommand\nx\0\
                       local\0file:.git/config\0gpg.program\ntheirs\0local\0file:.git/config\0commit.gpgsign\0";
        let settings = Settings::parse(listing, |path| path.starts_with("/work"));
        assert_eq!(["gpg.program", "core.sshcommand"].map(|key| settings.own(key)), [Some("mine"), None]);
        assert_eq!((settings.any("commit.gpgsign"), settings.exposed), (Some("true"), true));
    }
}
