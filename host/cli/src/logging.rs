//! The log file, and `-v`.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use palisade_platform::fs::OpenOptionsExt;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Past this, the file becomes `palisade.log.1`, in place of the one before.
const MAX_BYTES: u64 = 4 << 20;

/// Opened by the first line, so that a run with nothing to say pays nothing.
struct LogFile {
    path: PathBuf,
    file: Option<File>,
}

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                self.path
                    .parent()
                    .map(palisade_store::create_folder)
                    .transpose()
                    .map_err(io::Error::other)?;
                OpenOptions::new().append(true).create(true).mode(0o600).open(&self.path)?
            }
        };
        file.write_all(line)?;
        if file.metadata()?.len() < MAX_BYTES {
            self.file = Some(file);
        } else if self.path.metadata()?.len() >= MAX_BYTES {
            // Otherwise another Palisade has moved it already.
            std::fs::rename(&self.path, self.path.with_extension("log.1"))?;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) fn start(data: &Path, verbose: bool) {
    // A log that cannot be written must not get in the way of the work.
    let layer = || tracing_subscriber::fmt::layer().log_internal_errors(false);
    let file = layer().with_writer(Mutex::new(LogFile { path: data.join("palisade.log"), file: None }));
    let screen = verbose.then(|| layer().with_writer(io::stderr));
    let own = Targets::new().with_target("palisade", if verbose { Level::DEBUG } else { Level::INFO });
    tracing_subscriber::registry().with(file.and_then(screen)).with(own).init();
}
