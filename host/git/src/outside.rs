//! The user's programs that hold keys. They run outside the sandbox, and are given nothing of the repository's to obey.

use std::io;
use std::process::{Output, Stdio};
use std::time::Duration;

use palisade_platform::child::Apart;
use palisade_runtime::{Error, ErrorKind};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::Result;
use crate::cell::Repository;
use crate::settings::expanded;

/// Long enough to touch a key, or to answer a dialogue.
const PATIENCE: Duration = Duration::from_secs(120);
const MAX_OUTPUT_MIB: u64 = 1;
const MAX_QUOTED_CHARS: usize = 2000;

/// Refuses a setting that names something which the agent could replace.
pub(crate) fn vet(repository: &Repository, line: &str) -> Result<()> {
    let words =
        line.split([' ', '!', '"', '\'', '=', ';']).map(|word| expanded(&word.replace("$HOME/", "~/")));
    match words.filter(|path| path.is_absolute()).find(|path| repository.is_writable(path)) {
        Some(path) => Err(Error::new(
            ErrorKind::Denied,
            format!(
                "Git's settings name {}, which is in the workspace, so it does not run outside the sandbox. \
                 The user can move it out.",
                path.display()
            ),
        )),
        None => Ok(()),
    }
}

/// It has no terminal, as the REPL is reading that. So it asks by a window of its own, or fails.
pub(crate) fn command(repository: &Repository, program: &str) -> Command {
    let mut command =
        Command::from(palisade_secrets::unconfined(program, repository.surroundings.workspace.root()));
    let mut path = Vec::from_iter(std::env::var_os("PATH").map(|path| ("PATH".to_owned(), path)));
    for site in repository.surroundings.sites() {
        palisade_sandbox::keep_out_of(site.workspace.root(), &mut path);
    }
    command.envs(path).env_remove("GPG_TTY").env_remove("GIT_DIR").env("GIT_TERMINAL_PROMPT", "0");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command.as_std_mut().own_session();
    command
}

/// A command line from the user's settings, which further arguments are added to as they are.
pub(crate) fn shell(repository: &Repository, line: &str) -> Result<Command> {
    vet(repository, line)?;
    let mut command = command(repository, "sh");
    command.args(["-c", &format!("{line} \"$@\""), line]);
    Ok(command)
}

/// Runs one to its end. `name` is what an error calls it.
pub(crate) async fn run(command: &mut Command, name: &str, input: &[u8]) -> Result<Output> {
    let finish = async {
        let mut child = command.spawn()?;
        let stdin = child.stdin.take();
        let feed = async move {
            if let Some(mut stdin) = stdin {
                // One that does not read it says why by its status.
                drop(stdin.write_all(input).await);
            }
            io::Result::Ok(())
        };
        let (stdout, stderr) = (all_of(child.stdout.take()), all_of(child.stderr.take()));
        let ((), stdout, stderr, status) = tokio::try_join!(feed, stdout, stderr, child.wait())?;
        io::Result::Ok(Output { status, stdout, stderr })
    };
    match tokio::time::timeout(PATIENCE, finish).await {
        Ok(ended) => {
            ended.map_err(|error| Error::new(ErrorKind::Failed, format!("Cannot run {name}: {error}.")))
        }
        Err(_) => Err(Error::new(ErrorKind::TimedOut, format!("{name} did not end in {PATIENCE:?}."))),
    }
}

async fn all_of(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let (most, mut bytes) = (MAX_OUTPUT_MIB << 20, Vec::new());
    if let Some(pipe) = pipe
        && pipe.take(most + 1).read_to_end(&mut bytes).await? as u64 > most
    {
        return Err(io::Error::other(format!("it has written more than {MAX_OUTPUT_MIB} MiB")));
    }
    Ok(bytes)
}

/// The start of what a program has said.
pub(crate) fn quoted(said: &[u8]) -> String {
    format!("{:.MAX_QUOTED_CHARS$}", String::from_utf8_lossy(said).replace('\r', "").trim())
}

#[cfg(unix)]
#[tokio::test]
async fn a_program_that_never_stops_writing_is_given_up() {
    let mut command = Command::new("yes");
    let error = run(command.stdout(Stdio::piped()).kill_on_drop(true), "it", b"").await.unwrap_err();
    assert_eq!(error.message, "Cannot run it: it has written more than 1 MiB.");
}
