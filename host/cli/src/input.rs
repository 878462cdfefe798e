//! Input from files and pipes, within a limit of size, and from the user's editor.

use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use palisade_platform::{program, terminal};
use palisade_secrets::variable;
use palisade_workflow::mention::Mentions;

/// The longest message to the model.
pub(crate) const MAX_PROMPT_BYTES: usize = 1 << 20;

/// Fails if so many bytes are more than the limit.
pub(crate) fn check_size(bytes: u64, max_bytes: usize) -> Result<()> {
    let (count, unit) = if max_bytes < 1 << 20 { (max_bytes >> 10, "KiB") } else { (max_bytes >> 20, "MiB") };
    ensure!(bytes <= max_bytes as u64, "it is larger than {count} {unit}");
    Ok(())
}

/// Room is made at once for the size that is expected, as growing by doubling can take twice the limit.
fn bounded(reader: impl Read, expected: u64, max_bytes: usize) -> Result<Vec<u8>> {
    check_size(expected, max_bytes)?;
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    reader.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, max_bytes).map(|()| bytes)
}

pub(crate) fn file(path: &Path, max_bytes: usize) -> Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    bounded(&file, file.metadata()?.len(), max_bytes)
}

/// As UTF-8 with no byte-order mark. A mark selects UTF-16, which is what `>` writes in Windows PowerShell.
pub(crate) fn decoded(reader: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// All of the standard input, as text.
pub(crate) fn standard(max_bytes: usize) -> Result<String> {
    let read = || {
        let bytes = bounded(decoded(io::stdin()), 0, max_bytes)?;
        ensure!(
            !bytes.contains(&0),
            "it is binary, or UTF-16 with no byte-order mark, and must be UTF-8 text"
        );
        Ok(String::from_utf8_lossy(&bytes).into_owned())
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

/// The first word, if a message starts like a `/command`. A path starts a message, as in "/etc is full".
pub(crate) fn command_in(message: &str) -> Option<&str> {
    let (word, rest) = message.split_once(char::is_whitespace).unwrap_or((message, ""));
    let is_name = word.strip_prefix('/')?.chars().all(|c| c.is_alphabetic() || c == '-');
    (is_name && (rest.is_empty() || !Path::new(word).exists())).then_some(word)
}

/// Fails if it does.
pub(crate) fn refuse_command(message: &str, way_out: &str) -> Result<()> {
    let Some(word) = command_in(message) else { return Ok(()) };
    bail!("{word:.60} is no command here; {way_out}. If it is a message, start it with another word")
}

/// Whether there is a user to ask.
pub(crate) fn is_attended() -> bool {
    !is_piped() && io::stdout().is_terminal()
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

#[test]
fn a_limit_is_stated_in_a_unit_that_it_fills() {
    let refusal = |max_bytes| check_size(1 << 30, max_bytes).unwrap_err().to_string();
    assert_eq!([64 << 10, 1 << 20].map(refusal), ["it is larger than 64 KiB", "it is larger than 1 MiB"]);
}
