//! Input from files and pipes, within a limit of size, and from the user's editor.

use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use palisade_platform::{program, terminal};
use palisade_secrets::variable;
use palisade_workflow::mention::Mentions;

/// The longest message to the model.
pub(crate) const MAX_PROMPT_BYTES: usize = 1 << 20;

fn bounded(reader: impl Read, max_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= max_bytes, "it is larger than {} MiB", max_bytes >> 20);
    Ok(bytes)
}

pub(crate) fn file(path: &Path, max_bytes: usize) -> Result<Vec<u8>> {
    bounded(std::fs::File::open(path)?, max_bytes)
}

/// All of the standard input, as text.
pub(crate) fn standard(max_bytes: usize) -> Result<String> {
    let read = || {
        let bytes = bounded(io::stdin(), max_bytes)?;
        ensure!(!bytes.contains(&0), "it is binary or UTF-16, and must be UTF-8 text");
        Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
    };
    read().context("cannot use the piped input")
}

/// The files that a message names, in a workspace. Fails if the message cannot be sent as it is.
pub(crate) fn mentions(message: &str, root: &Path) -> Result<Mentions> {
    ensure!(
        message.len() <= MAX_PROMPT_BYTES,
        "A message has at most 1 MiB. Save the text in a file, and name that"
    );
    let is_folder = |path: &str| {
        let path = crate::config::absolute(path.into()).unwrap_or_else(|_| root.join(path));
        path.metadata().ok().map(|found| found.is_dir())
    };
    Ok(Mentions::of(message, is_folder)?)
}

/// Fails if a message starts like a `/command`. A path starts a message, as in "/etc is full".
pub(crate) fn refuse_command(message: &str, way_out: &str) -> Result<()> {
    let (word, rest) = message.split_once(char::is_whitespace).unwrap_or((message, ""));
    let is_name =
        word.strip_prefix('/').is_some_and(|name| name.chars().all(|c| c.is_alphabetic() || c == '-'));
    ensure!(
        !is_name || !rest.is_empty() && Path::new(word).exists(),
        "{word:.60} is no command here; {way_out}. If it is a message, start it with another word"
    );
    Ok(())
}

pub(crate) fn is_piped() -> bool {
    !io::stdin().is_terminal()
}

/// Whether input, or its end, arrives in time.
pub(crate) fn arrives_within(time: Duration) -> Result<bool> {
    Ok(terminal::arrives_within(time)?)
}

/// Opens a file in `$VISUAL` or `$EDITOR`, and waits.
pub(crate) fn edit(path: &Path) -> Result<()> {
    let editor = variable("VISUAL").or(variable("EDITOR")).unwrap_or(program::USUAL_EDITOR.to_owned());
    let words = shell_words::split(&program::splittable(&editor))?;
    let (program, arguments) = words.split_first().context("the editor's name is empty")?;
    let status = program::command(program).args(arguments).arg(path).status();
    let status = status.with_context(|| format!("cannot run {program}; set EDITOR"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
