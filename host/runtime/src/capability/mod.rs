//! One file per WIT interface. Each function resolves what it was given, passes `Gate::permit`,
//! and only then acts.

mod files;
pub(crate) mod kept;
pub(crate) mod process;
mod report;
mod start;
mod tree;

impl crate::bindings::palisade::plugin::types::Host for crate::call::Call {}
