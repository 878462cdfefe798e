#![allow(unused, clippy::all)]
use anyhow::Result;

use crate::{arguments::Options, status::Status, wiring::Setting};

pub(crate) async fn run(options: Options) -> Result<Status> {
    anyhow::bail!("unwritten")
}
