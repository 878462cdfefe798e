//! Running the programs that do the work.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// What it prints, without the space around it.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

pub(crate) fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
}

pub(crate) fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments).arg("--locked");
    command
}

pub(crate) fn git(arguments: &[&str]) -> Result<String> {
    run(Command::new("git").args(arguments))
}
