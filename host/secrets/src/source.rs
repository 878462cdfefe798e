//! Values from the environment and from programs.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

/// Long enough to unlock a password manager.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);
/// Less than a pipe holds, so a program never waits for its output to be read.
const MAX_BYTES: u64 = 16 << 10;

pub(crate) fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// It runs as the user, with no sandbox, so it starts where the agent can have left nothing for it.
pub(crate) fn command(words: &[String]) -> Result<String, String> {
    let (program, arguments) = words.split_first().ok_or("its command is empty")?;
    let run = || {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn()?;
        let Some(status) = child.wait_timeout(PATIENCE)? else {
            child.kill().and_then(|()| child.wait())?;
            return Err(std::io::Error::other(format!("it did not end in {PATIENCE:?}")));
        };
        // One read takes all that is there, and does not wait for an agent that it has left running.
        let (mut output, mut bytes) =
            (child.stdout.take().ok_or(std::io::ErrorKind::BrokenPipe)?, [0; MAX_BYTES as usize + 1]);
        rustix::io::ioctl_fionbio(&output, true)?;
        let length = output.read(&mut bytes).unwrap_or(0);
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
