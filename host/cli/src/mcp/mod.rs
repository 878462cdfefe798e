//! `palisade mcp`, and loading the servers' tools.

use std::path::Path;

use anyhow::Result;
use palisade_runtime::Toolbox;

use crate::folder::Claim;
use crate::status::Status;
use crate::wiring::Setting;

#[derive(clap::Subcommand)]
pub(crate) enum Action {}

pub(crate) async fn run(_: &Setting, action: Action) -> Result<Status> {
    match action {}
}

/// Returns what to tell the user.
pub(crate) fn load(_: &Setting, _: &Toolbox) -> Vec<String> {
    Vec::new()
}

/// The project's servers.
pub(crate) fn claims(_: &Path) -> Vec<Claim> {
    Vec::new()
}
