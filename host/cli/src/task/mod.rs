#![allow(unused, clippy::all)]
use anyhow::Result;

use crate::{arguments::Options, status::Status, wiring::Setting};

#[derive(Debug, Default, serde::Deserialize)]
pub(crate) struct Settings {}

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    List,
}
#[derive(clap::Args)]
pub(crate) struct Worker {}

pub(crate) async fn run(setting: Setting, action: Action) -> Result<Status> {
    anyhow::bail!("unwritten")
}
pub(crate) async fn work(setting: Setting, arguments: Worker) -> Result<Status> {
    anyhow::bail!("unwritten")
}
