//! Finds and runs a language's tools.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use palisade_platform::program;

use crate::{Error, Result};

/// A tool, and the command that installs it.
pub(crate) struct Program {
    pub(crate) name: &'static str,
    pub(crate) install: &'static str,
}

impl Program {
    /// Runs in the plugin's folder, and is the one in `own` if that has it.
    pub(crate) fn command(&self, folder: &Path, own: Option<impl AsRef<Path>>) -> Command {
        let own = own.and_then(|own| program::at(folder.join(own).join(self.name)));
        let mut command = own.map_or_else(|| program::command(self.name), Command::new);
        command.current_dir(folder).stdin(Stdio::null()).stderr(Stdio::inherit());
        command
    }

    /// Returns what it prints, unless the command sends that elsewhere.
    pub(crate) fn run(&self, command: &mut Command) -> Result<String> {
        let output = command.output().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                Error::Missing { what: self.name.to_owned(), install: self.install.to_owned() }
            }
            _ => Error::io(self.name)(error),
        })?;
        if !output.status.success() {
            return Err(Error::Failed(self.name.to_owned()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
