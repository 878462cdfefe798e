//! Values from the environment and from programs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use palisade_platform::path::Canonical;
use palisade_platform::{pipe, program};
use wait_timeout::ChildExt;

/// Long enough to unlock a password manager.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);
/// Less than a pipe holds, so a program never waits for its output to be read.
const MAX_BYTES: u64 = 16 << 10;

/// An environment variable, unless it is blank.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Whether the agent could change what is at this absolute path.
pub fn leads_into(workspace: &Path, path: &Path) -> bool {
    let real = |part: &Path| part.canonical().is_ok_and(|real| real.starts_with(workspace));
    path.is_absolute() && path.ancestors().any(real)
}

/// A program to run as the user, with no sandbox. It starts in `/`, and its variables lack each place in
/// the workspace, such as an activated `.venv` on `PATH`.
pub fn unconfined(program: &str, workspace: &Path) -> Command {
    let outside = |(name, value): (OsString, OsString)| {
        let (inside, kept): (Vec<_>, Vec<_>) =
            std::env::split_paths(&value).partition(|part| leads_into(workspace, part));
        match inside.is_empty() {
            true => Some((name, value)),
            false => Some((name, std::env::join_paths(&kept).ok().filter(|_| !kept.is_empty())?)),
        }
    };
    let variables = Vec::from_iter(std::env::vars_os().filter_map(outside));
    let path = variables.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let mut command = Command::new(program::resolve(program, path.map(|(_, value)| &**value)));
    command.current_dir("/").env_clear().envs(variables);
    command
}

/// What a program prints. It runs as the user, with no sandbox, so it gets nothing from where the agent can write.
pub fn command(words: &[String], workspace: &Path) -> Result<String, String> {
    command_with(words, &BTreeMap::new(), workspace)
}

pub(crate) fn command_with(
    words: &[String],
    variables: &BTreeMap<String, String>,
    workspace: &Path,
) -> Result<String, String> {
    let places = variables.values().flat_map(|value| value.split(program::PATH_SEPARATOR));
    let mut named =
        words.iter().flat_map(|word| [word, word.split_once('=').unwrap_or_default().1]).chain(places);
    let (program, arguments) = words.split_first().ok_or("its command is empty")?;
    if let Some(word) = named.find(|word| leads_into(workspace, &Path::new("/").join(word))) {
        return Err(format!("{word} is in the workspace, where the agent can change it; move it out"));
    }
    let run = || {
        let mut command = unconfined(program, workspace);
        let mut child = command
            .args(arguments)
            .envs(variables)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let Some(status) = child.wait_timeout(PATIENCE)? else {
            child.kill().and_then(|()| child.wait())?;
            return Err(std::io::Error::other(format!("it did not end in {PATIENCE:?}")));
        };
        // One read takes all that is there, and does not wait for an agent that it has left running.
        let (mut output, mut bytes) =
            (child.stdout.take().ok_or(std::io::ErrorKind::BrokenPipe)?, [0; MAX_BYTES as usize + 1]);
        let length = pipe::read_within(&mut output, &mut bytes, Duration::ZERO)?.unwrap_or(0);
        match String::from_utf8_lossy(&bytes[..length]).trim() {
            _ if !status.success() => {
                Err(std::io::Error::other(format!("{status}; run it yourself to see why")))
            }
            text if text.is_empty() || length as u64 > MAX_BYTES => {
                Err(std::io::Error::other(format!("it must print a value of up to {MAX_BYTES} bytes")))
            }
            text => Ok(text.to_owned()),
        }
    };
    run().map_err(|error| format!("{program}: {error}"))
}
