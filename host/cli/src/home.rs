//! Where Palisade keeps its own files.

use std::path::PathBuf;

use anyhow::{Context, Result};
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
                (settings, data, cache)
            }
        };
        Ok(Self {
            config: settings.join("config.toml"),
            credentials: settings.join("credentials.toml"),
            data,
            cache,
        })
    }

    /// What no tool or command may touch.
    pub(crate) fn reserved(&self) -> Vec<PathBuf> {
        vec![self.config.clone(), self.credentials.clone(), self.data.clone(), self.cache.join("code")]
    }
}

/// An environment variable, unless it is blank.
pub(crate) fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}
