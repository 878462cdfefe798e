//! A file that an editor can have a buffer for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use palisade_agent::Desk;
use palisade_platform::fs::{MetadataExt, Stat};
use palisade_runtime::Site;

use crate::drive::changes;

pub(super) const MAX_BYTES: u64 = 4 << 20;

/// An ordinary file of the workspace: no secret, and nothing that would run outside the fence.
#[derive(Clone)]
pub(super) struct Place {
    site: Arc<Site>,
    pub(super) name: PathBuf,
}

impl Place {
    pub(super) fn of(desk: &Desk, path: &str) -> Option<Self> {
        let (name, _) = desk.scope.foresee_change(path, false)?;
        Some(Self { site: changes::site(&desk.scope, &name)?, name })
    }

    pub(super) fn absolute(&self) -> PathBuf {
        self.site.workspace.root().join(&self.name)
    }

    /// Its text, and when that changed. A file that is not UTF-8 cannot be compared with a buffer.
    pub(super) fn read(&self) -> Result<(String, SystemTime)> {
        let file = self.site.workspace.open_path(&self.name)?;
        let found = file.status()?;
        let changed = Duration::new(found.ctime().try_into()?, found.ctime_nsec().try_into()?);
        Ok((changes::text(file, MAX_BYTES)?, SystemTime::UNIX_EPOCH + changed))
    }

    pub(super) fn stand_ins(&self) -> MutexGuard<'_, BTreeMap<PathBuf, PathBuf>> {
        self.site.workspace.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
