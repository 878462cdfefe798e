//! What a task takes along from the process that adds it, so that it never runs wider than that would.

use anyhow::{Result, anyhow};
use palisade_drive::Choice;
use palisade_policy::Profile;
use palisade_queue::Terminal;

use crate::arguments::Arguments;
use crate::choose;
use crate::status::usage;
use crate::wiring::Setting;

/// They say which programs and files are used, and hold no secret.
const PLAIN: [&str; 8] = [
    "CONDA_PREFIX",
    "HOME",
    "JAVA_HOME",
    "PALISADE_LANDLOCK_ABI",
    "PALISADE_LSP",
    "PATH",
    "RUSTUP_TOOLCHAIN",
    "VIRTUAL_ENV",
];
/// A session starts in another folder, where a relative one would be another path.
const PATHS: [&str; 2] = ["PALISADE_HOME", palisade_http::EXTRA_CAS];
/// The flags that a team's task has as its choice, and those that mean nothing on another machine.
const SENT: [&str; 6] = ["--mode", "--model", "--offline", "--profile", "--reasoning", "--review"];
const LOCAL: [&str; 3] = ["--base-url", "--provider", "--syntax"];

fn text(value: impl Into<std::ffi::OsString>) -> Result<String> {
    value
        .into()
        .into_string()
        .map_err(|value| usage(anyhow!("{value:?} is not UTF-8, which a task's flags and paths must be")))
}

fn name(flag: &str) -> &str {
    flag.split_once('=').map_or(flag, |(name, _)| name)
}

/// `left_out` names the flags that are for this process alone.
pub(super) fn of(setting: &Setting, left_out: &[&str]) -> Result<Terminal> {
    let flags = Arguments::driver_without(left_out)?.flags.into_iter().map(text).collect::<Result<_>>()?;
    let mut terminal = Terminal {
        flags,
        policy: setting.rulebook.extra_path().map(text).transpose()?,
        ..Terminal::default()
    };
    for (name, value) in std::env::vars_os() {
        let Some(name) = name.into_string().ok().filter(|name| name != Terminal::POLICY && !value.is_empty())
        else {
            continue;
        };
        let is_plain = |value: &&str| {
            PLAIN.contains(&name.as_str())
                || name.starts_with("XDG_")
                || Terminal::is_address(&name) && !value.contains(['@', '?'])
        };
        if PATHS.contains(&name.as_str()) {
            terminal.variables.insert(name, text(std::path::absolute(value)?)?);
        } else if let Some(value) = value.to_str().filter(is_plain) {
            terminal.variables.insert(name, value.to_owned());
        } else {
            terminal.inherited.push(name);
        }
    }
    Ok(terminal)
}

/// The provider that a key here would choose. A runner that lacks that key must not go on to another's.
pub(super) fn keyed_provider(setting: &Setting) -> Option<String> {
    // The session reports what is wrong with the choice of a model.
    let (directory, wanted) = choose::wanted(setting).ok().filter(|(_, wanted)| wanted.provider.is_none())?;
    directory.by_key(wanted.model.as_deref()).map(|provider| format!("--provider={provider}"))
}

/// What a team's worker is asked for, as it has flags and a config of its own.
pub(super) fn wishes(setting: &Setting, profile: Profile) -> Choice {
    let Setting { options, config, .. } = setting;
    Choice {
        model: options.model.clone().filter(|_| options.provider.is_none() && options.base_url.is_none()),
        effort: options.models.reasoning.map(|effort| effort.to_string()),
        mode: options.course.mode.or(config.mode),
        review: Some(crate::review::mode(setting).to_string()),
        profile: Some(profile),
        language: None,
    }
}

/// What a task from here would go without on another machine.
pub(super) fn unsendable(terminal: &Terminal) -> Option<&str> {
    let mut flags = terminal.flags.iter().map(|flag| name(flag));
    let flag = flags.find(|name| !SENT.contains(name) && !LOCAL.contains(name));
    flag.or(terminal.policy.as_ref().map(|_| Terminal::POLICY))
}
