//! Values from the environment, from files and from programs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use palisade_platform::path::Canonical;
use palisade_platform::{pipe, program};
use wait_timeout::ChildExt;

/// Long enough to unlock a password manager.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);
const MAX_PRINTED_BYTES: usize = 16 << 10;

/// An environment variable, unless it is blank.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A file's text, with no byte-order mark. A mark selects UTF-16, which `>` writes in Windows PowerShell.
pub fn text_in(path: &Path, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        let (count, unit) =
            if max_bytes < 1 << 20 { (max_bytes >> 10, "KiB") } else { (max_bytes >> 20, "MiB") };
        return Err(io::Error::other(format!("it is larger than {count} {unit}")));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A file that holds one value, trimmed. What cannot be decoded is refused, as it would be sent changed.
pub fn value_in(path: &Path, max_bytes: u64) -> io::Result<String> {
    let text = text_in(path, max_bytes)?;
    if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return Err(io::Error::other("it is not text; save it as UTF-8"));
    }
    Ok(text.trim().to_owned())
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
    printed(unconfined(program, workspace).args(arguments).envs(variables))
        .map_err(|error| format!("{program}: {error}"))
}

fn printed(command: &mut Command) -> io::Result<String> {
    let no_value = || io::Error::other(format!("it must print a value of up to {MAX_PRINTED_BYTES} bytes"));
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let (mut bytes, mut length, start) = ([0; MAX_PRINTED_BYTES + 1], 0, Instant::now());
    let status = loop {
        let status = child.wait_timeout(Duration::from_millis(100))?;
        // One read takes all that is there, and does not wait for an agent that it has left running.
        length += pipe::read_within(&mut output, &mut bytes[length..], Duration::ZERO)?.unwrap_or(0);
        let failure = match status {
            _ if length > MAX_PRINTED_BYTES => no_value(),
            Some(status) => break status,
            None if start.elapsed() > PATIENCE => io::Error::other(format!("it did not end in {PATIENCE:?}")),
            None => continue,
        };
        child.kill().and_then(|()| child.wait())?;
        return Err(failure);
    };
    match encoding_rs::UTF_8.decode(&bytes[..length]).0.trim() {
        _ if !status.success() => Err(io::Error::other(format!("{status}; run it yourself to see why"))),
        "" => Err(no_value()),
        text => Ok(text.to_owned()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_fills_its_pipe_is_told_the_limit() {
        let error = printed(&mut Command::new("yes")).unwrap_err();
        assert_eq!(error.to_string(), "it must print a value of up to 16384 bytes");
    }

    #[test]
    fn a_byte_order_mark_is_no_part_of_what_a_program_prints() {
        for bytes in [r"\357\273\277ab\r\n", r"\377\376a\000b\000"] {
            assert_eq!(printed(Command::new("printf").arg(bytes)).unwrap(), "ab");
        }
    }
}
