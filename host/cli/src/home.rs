//! Where Palisade keeps its own files.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;

pub(crate) struct Home {
    pub(crate) config: PathBuf,
    pub(crate) credentials: PathBuf,
    pub(crate) data: PathBuf,
    pub(crate) cache: PathBuf,
}

impl Home {
    pub(crate) fn find() -> Result<Self> {
        let (settings, data, cache) = match variable("PALISADE_HOME") {
            Some(home) => {
                let home = std::path::absolute(home)?;
                (home.clone(), home.join("data"), home.join("cache"))
            }
            None => {
                let xdg = Xdg::new().context("there is no home folder; set PALISADE_HOME")?;
                let [settings, data, cache] =
                    [xdg.config_dir(), xdg.data_dir(), xdg.cache_dir()].map(|base| base.join("palisade"));
                (settings, writable(data, "data")?, writable(cache, "cache")?)
            }
        };
        Ok(Self {
            config: settings.join("config.toml"),
            credentials: settings.join("credentials.toml"),
            data,
            cache,
        })
    }

    /// Where commands get their temp folders. Compilers and test runners run what they put there.
    pub(crate) fn scratch(&self) -> PathBuf {
        let usual = std::env::temp_dir();
        #[cfg(target_os = "linux")]
        if rustix::fs::statvfs(&usual)
            .is_ok_and(|found| found.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC))
            && let own = self.cache.join("tmp")
            && palisade_store::create_folder(&own).is_ok()
        {
            return own;
        }
        usual
    }

    /// What no tool or command may touch.
    pub(crate) fn reserved(&self) -> Vec<PathBuf> {
        vec![self.config.clone(), self.credentials.clone(), self.data.clone(), self.cache.join("code")]
    }
}

/// The folder, or one in the temp folder if the home folder is read-only.
fn writable(usual: PathBuf, part: &str) -> Result<PathBuf> {
    let nearest = usual.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("/"));
    if rustix::fs::access(nearest, rustix::fs::Access::WRITE_OK).is_ok() {
        return Ok(usual);
    }
    let user = rustix::process::geteuid().as_raw();
    let spare = std::env::temp_dir().join(format!("palisade-of-{user}"));
    palisade_store::create_folder(&spare)
        .with_context(|| format!("{} is read-only; set PALISADE_HOME", nearest.display()))?;
    let found = spare.symlink_metadata()?;
    ensure!(
        found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0,
        "{} is read-only, and {} is not yours alone; set PALISADE_HOME",
        nearest.display(),
        spare.display()
    );
    if part == "data" {
        let (nearest, spare) = (nearest.display(), spare.display());
        crate::wiring::tell([format!(
            "{nearest} is read-only, so sessions and the audit log go to {spare}. PALISADE_HOME moves them."
        )]);
    }
    Ok(spare.join(part))
}

/// An environment variable, unless it is blank.
pub(crate) fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}
