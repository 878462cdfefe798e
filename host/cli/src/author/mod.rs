//! `palisade plugin new`, `build` and `test`.

use anyhow::Result;

use crate::status::Status;
use crate::wiring::Setting;

#[derive(clap::Subcommand)]
pub(crate) enum Action {}

pub(crate) async fn run(_: &Setting, action: Action) -> Result<Status> {
    match action {}
}
