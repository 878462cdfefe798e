#![allow(unused, clippy::all)]
use anyhow::Result;

use crate::{arguments::Options, status::Status, wiring::Setting};

#[derive(Debug, Default, serde::Deserialize)]
pub(crate) struct Settings {}

#[derive(clap::Args)]
pub(crate) struct Arguments {}

pub(crate) fn run(options: Options, arguments: Arguments) -> Result<Status> {
    anyhow::bail!("unwritten")
}
