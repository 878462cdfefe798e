//! Downloads a model from the Hugging Face hub, or a mirror of it. That happens only when the user asks.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::Url;

use crate::home::Home;
use crate::plugin;
use crate::status::usage;
use crate::wiring::{self, Setting};

const HUB: &str = "https://huggingface.co";
/// The hub's own clients take a mirror from it.
const MIRROR: &str = "HF_ENDPOINT";
const CONFIG: &str = "config.json";
/// A smaller file is there before its progress could be read.
const LARGE_BYTES: u64 = 16 << 20;

/// The models for one purpose.
pub(crate) struct Kind {
    pub(crate) example: &'static str,
    /// The setting that names one.
    pub(crate) key: &'static str,
    /// Each with the most bytes that it may have, the smallest first.
    pub(crate) files: fn() -> Vec<(&'static str, u64)>,
    /// The one that a model can lack.
    pub(crate) optional: &'static str,
    /// Spares the user the rest of a model that cannot be run.
    pub(crate) check_config: fn(&[u8]) -> Result<()>,
}

pub(crate) enum Progress<'a> {
    Began {
        file: &'a str,
        host: &'a str,
    },
    /// Of a large file, in megabytes.
    Got {
        done: u64,
        total: u64,
    },
}

/// For a command.
pub(crate) fn on_stderr(progress: Progress<'_>) {
    match progress {
        Progress::Began { file, host } => wiring::tell([format!("Downloading {file} from {host}…")]),
        Progress::Got { done, total } if io::stderr().is_terminal() => {
            let end = if done == total { '\n' } else { '\r' };
            // The download goes on without its terminal.
            let _ = write!(io::stderr(), "  {done} of {total} MB{end}");
        }
        Progress::Got { .. } => {}
    }
}

impl Kind {
    /// Where the model that the hub calls `OWNER/NAME` is kept.
    pub(crate) fn folder(&self, home: &Home, name: &str) -> Result<PathBuf> {
        let is_plain = |part: &str| {
            (1..=96).contains(&part.len())
                && !part.starts_with('.')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let Self { example, key, .. } = self;
        ensure!(
            name.split_once('/').is_some_and(|(owner, model)| is_plain(owner) && is_plain(model)),
            "{name:?} is not a model's name, such as {example}; a folder in {key} starts with / or ~/"
        );
        Ok(home.cache.join("models").join(name.to_ascii_lowercase()))
    }

    pub(crate) async fn download(
        &self,
        setting: &Setting,
        name: &str,
        report: impl Fn(Progress<'_>),
    ) -> Result<()> {
        let folder = self.folder(&setting.home, name).map_err(usage)?;
        let hub = palisade_secrets::variable(MIRROR).unwrap_or(HUB.to_owned());
        // So that a download that is cut short never passes for a model.
        let owner = folder.parent().unwrap_or(&folder);
        palisade_store::create_folder(owner)?;
        let unwritable = || format!("cannot write in {}", owner.display());
        let partial = tempfile::tempdir_in(owner).with_context(unwritable)?;
        for (file, max_bytes) in (self.files)() {
            let url = Url::parse(&format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/')));
            let url = url.map_err(|_| usage(anyhow!("{MIRROR} must be an address, such as {HUB}")))?;
            report(Progress::Began { file, host: url.host_str().unwrap_or_default() });
            let (path, told) = (partial.path().join(file), Cell::new(0));
            palisade_store::create_folder(path.parent().unwrap_or(&path))?;
            let mut written = File::create(&path).with_context(unwritable)?;
            let progress = |done: u64, total: Option<u64>| {
                let done = done / 1_000_000;
                if let Some(total) = total.filter(|&total| total > LARGE_BYTES && told.replace(done) != done)
                {
                    report(Progress::Got { done, total: total / 1_000_000 });
                }
            };
            let exists = plugin::stream(setting, &url, max_bytes, &mut written, progress).await;
            let exists = exists.with_context(|| format!("cannot download {file} of {name}"))?;
            written.sync_all().with_context(unwritable)?;
            drop(written);
            if !exists {
                ensure!(
                    file == self.optional,
                    "the hub has no {file} of {name}; check the name, and that the model is public"
                );
                std::fs::remove_file(&path).with_context(unwritable)?;
            } else if file == CONFIG {
                (self.check_config)(&std::fs::read(&path)?).with_context(|| format!("cannot use {name}"))?;
            }
        }
        let removed = if folder.exists() { std::fs::remove_dir_all(&folder) } else { Ok(()) };
        removed
            .and_then(|()| std::fs::rename(partial.path(), &folder))
            .with_context(|| format!("cannot write {}", folder.display()))
    }
}
