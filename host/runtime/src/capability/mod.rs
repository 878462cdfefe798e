//! One file per WIT interface. Each function resolves what it was given, passes `Gate::permit`,
//! and only then acts.

pub(crate) mod code;
pub(crate) mod config;
pub(crate) mod desktop;
mod files;
pub(crate) mod git;
pub(crate) mod http;
pub(crate) mod kept;
pub mod net;
pub(crate) mod notes;
pub(crate) mod outfit;
pub(crate) mod process;
mod report;
mod secrets;
mod service;
pub(crate) mod start;
mod state;
pub mod subagents;
mod tree;
pub(crate) mod wasi;

impl crate::bindings::palisade::plugin::types::Host for crate::call::Call {}
