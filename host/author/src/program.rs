//! Finds and runs a language's tools.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{Error, Result};

/// A tool, and the command that installs it.
pub(crate) struct Program {
    pub(crate) name: &'static str,
    pub(crate) install: &'static str,
}

impl Program {
    /// Runs in the plugin's folder, and is the one in `own` if that has it.
    pub(crate) fn command(&self, folder: &Path, own: Option<impl AsRef<Path>>) -> Command {
        let own = own.map(|own| folder.join(own).join(self.name)).filter(|path| path.exists());
        let mut command = Command::new(own.unwrap_or(self.name.into()));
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
