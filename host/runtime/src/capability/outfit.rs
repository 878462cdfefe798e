//! What comes with a plugin besides its code: files for `palisade:plugin/assets`, and what its
//! programs get that others do not.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::bindings::palisade::plugin::assets::Host;
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;

/// What one plugin's programs get.
#[derive(Default)]
pub struct Provided {
    /// Where they start, if not in the workspace.
    pub folder: Option<PathBuf>,
    /// Whether no program or library of the workspace's may be found in place of theirs.
    pub apart: bool,
    /// Canonical paths to read.
    pub readable: Vec<PathBuf>,
    /// Variables, in place of any with the same names.
    pub variables: Vec<(String, OsString)>,
    /// Variables that hold secrets, each with the secret's name. The user has to agree to each.
    pub secrets: Vec<(String, String)>,
}

/// What comes with a plugin. An error names the cause and the way out.
pub trait Outfit: Send + Sync {
    /// Called before each program starts. Only this plugin's programs can use `private`, which
    /// lasts. `scratch` does not exist at first, lasts for this run, and no program can change it.
    fn provide(&self, private: &Path, scratch: &Path) -> Result<Provided, String>;

    /// The names of its files.
    fn assets(&self) -> Result<Vec<String>, String> {
        Ok(Vec::new())
    }

    /// One of them, if it is there.
    fn asset(&self, _path: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(None)
    }
}

pub(super) fn failed(cause: String) -> Error {
    Error::new(ErrorKind::Failed, cause)
}

impl Host for Call {
    async fn names(&mut self) -> Answer<Vec<String>> {
        let outfit = self.invocation.tool.plugin.outfit.as_ref();
        Ok(outfit.map_or(Ok(Vec::new()), |outfit| outfit.assets()).map_err(failed))
    }

    async fn read(&mut self, name: String) -> Answer<Option<Vec<u8>>> {
        let outfit = self.invocation.tool.plugin.outfit.as_ref();
        Ok(outfit.map_or(Ok(None), |outfit| outfit.asset(&name)).map_err(failed))
    }
}
