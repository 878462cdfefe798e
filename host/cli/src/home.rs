//! Where Palisade keeps its own files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;
use palisade_platform::WINDOWS;
use palisade_platform::fs::{MetadataExt, is_own, link_status};
use palisade_platform::places::{self, is_noexec};
use palisade_secrets::variable;

pub(crate) struct Home {
    pub(crate) config: PathBuf,
    pub(crate) credentials: PathBuf,
    /// The user's MCP servers.
    pub(crate) mcp: PathBuf,
    /// The user's own notes.
    pub(crate) memory: PathBuf,
    /// The user's own skills.
    pub(crate) skills: PathBuf,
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
            memory: settings.join("memory"),
            skills: settings.join("skills"),
            mcp: settings.join("mcp.json"),
            data,
            cache,
        })
    }

    /// Where commands get their temp folders. Compilers and test runners run what they put there.
    pub(crate) fn scratch(&self) -> PathBuf {
        let usual = places::short_temp();
        let spare = [
            Some(self.cache.join("tmp")),
            variable("XDG_RUNTIME_DIR").map(PathBuf::from),
            Some("/var/tmp".into()),
        ];
        let usable = |folder: &PathBuf| palisade_store::create_folder(folder).is_ok() && !is_noexec(folder);
        is_noexec(&usual).then(|| spare.into_iter().flatten().find(usable)).flatten().unwrap_or(usual)
    }

    /// What no tool or command may touch.
    pub(crate) fn reserved(&self) -> Vec<PathBuf> {
        vec![
            self.config.clone(),
            self.credentials.clone(),
            self.mcp.clone(),
            self.memory.clone(),
            self.data.clone(),
            self.cache.join("code"),
        ]
    }
}

/// The folder, or one in the temp folder if the home folder is read-only.
fn writable(usual: PathBuf, part: &str) -> Result<PathBuf> {
    let nearest = usual.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("/"));
    if places::is_writable(nearest) {
        return Ok(usual);
    }
    let spare = places::own_temp("palisade");
    palisade_store::create_folder(&spare)
        .with_context(|| format!("{} is read-only; set PALISADE_HOME", nearest.display()))?;
    let found = link_status(&spare)?;
    ensure!(
        found.is_dir() && is_own(&found) && (WINDOWS || found.mode() & 0o077 == 0),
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
