#![allow(unused, clippy::all)]
use anyhow::Result;

use crate::{arguments::Options, status::Status, wiring::Setting};

#[derive(Debug, Default, serde::Deserialize)]
pub(crate) struct Settings {}

pub(crate) fn tap(
    setting: &Setting,
    parts: &std::sync::Arc<palisade_agent::Parts>,
    agent: &mut palisade_agent::Handle,
) {
}
pub(crate) fn flush() {}
